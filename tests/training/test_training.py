import gzip
import json
import threading
from functools import partial
from hashlib import sha256
from http.server import HTTPServer, SimpleHTTPRequestHandler
from urllib.parse import urlsplit

import pyarrow as pa
import pytest

from mirscan.weights import WEIGHTS
from training import download, mirbase, rebuild
from training.held_out import held_out_families, may_be_learnt
from training.sources import SOURCES, Source

MANIFEST = json.loads((WEIGHTS / "manifest.json").read_text())
ENTRY = """ID   cel-let-7         standard; RNA; CEL; 14 BP.
XX
AC   MI0000001;
XX
DE   Caenorhabditis elegans let-7 stem-loop
XX
FH   Key             Location/Qualifiers
FT   miRNA           2..9
FT                   /accession="MIMAT0000001"
FT                   /product="cel-let-7-5p"
FT                   /evidence=experimental
FT   modified_base   4
FT                   /mod_base=i
XX
SQ   Sequence 14 BP; 2 A; 3 C; 4 G; 0 T; 5 other;
     uacacugugg aucc                                                  14
//
"""


@pytest.fixture
def served(tmp_path, monkeypatch):
    """A folder, and the local address at which it is served."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (folder := tmp_path / "served").mkdir()
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    ) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_the_command_fetches_and_converts_every_source(served, tmp_path, monkeypatch, capsys):
    (folder, address), local, data = served, {}, tmp_path / "data"
    fetched = {name: source for name, source in SOURCES.items() if source.url}
    for name, source in fetched.items():
        path = folder / urlsplit(source.url).path.lstrip("/")
        content = (ENTRY * 2 if ".dat" in path.name else ">a\r\nACGU\r\n").encode()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)
        local[name] = source._replace(url=address + urlsplit(source.url).path)
    monkeypatch.setattr(download, "SOURCES", SOURCES | local)
    with pytest.raises(SystemExit, match=r"^0$"):
        download.main([str(data)])
    assert {str(p.relative_to(data)) for p in data.rglob("*") if p.is_file()} == set(fetched)
    header = ">cel-let-7 MI0000001 Caenorhabditis elegans let-7 stem-loop"
    assert (
        gzip.decompress((data / mirbase.HAIRPINS).read_bytes()).decode()
        == f"{header}\nUACACUGUGGAUCC\n" * 2
    )
    matures = mirbase.read_matures(data).select(["hairpin", "mature", "start", "end"]).to_pylist()
    assert [tuple(row.values()) for row in matures] == [("cel-let-7", "cel-let-7-5p", 2, 9)] * 2
    printed = capsys.readouterr().out
    assert printed.count("not the copy that the shipped weights saw") == len(fetched)
    assert printed.count("no address serves it") == len(SOURCES) - len(fetched)


def test_a_failure_leaves_no_file_and_costs_the_others_nothing(served, tmp_path):
    (folder, address), data = served, tmp_path / "data"
    (folder / "page").write_text("<html>moved</html>")
    (folder / "cut").write_bytes(gzip.compress(b">a\nACGU\n")[:-9])
    (folder / "good").write_text(">a\nACGU\n")
    sources = {name: Source(f"{address}/{name}", "") for name in ("absent", "page", "cut", "good")}
    failures = download.download(data, sources)
    assert [line.split(":")[0] for line in failures] == ["absent", "page", "cut"]
    assert [path.name for path in data.iterdir()] == ["good"]
    (data / "good").write_text("mine")
    assert download.download(data, {"good": sources["good"]}) == []
    assert (data / "good").read_text() == "mine"


def test_the_manifest_describes_exactly_the_shipped_files():
    shipped = {path.name for path in WEIGHTS.glob("*.*")} - {"__init__.py", "manifest.json"}
    models = [rebuild.model_named(name) for name in rebuild.MODELS]
    assert shipped == set(MANIFEST) == {model.FILE for model in models}
    for model in models:
        entry = MANIFEST[model.FILE]
        assert entry["sha256"] == sha256((WEIGHTS / model.FILE).read_bytes()).hexdigest()
        assert (entry["seen"], entry["left_out"]) == (model.SEEN, model.LEFT_OUT)
        assert set(entry["inputs"]) == set(model.INPUTS) <= set(SOURCES)


def test_no_weights_for_new_genes_have_seen_a_held_out_family():
    seen = {file: set(entry["families"]) for file, entry in MANIFEST.items()}
    assert len(seen["cut_sites.npz"]) > 500 and len(seen["reads.json"]) > 100
    assert seen["families.npz"] & held_out_families() >= {"let-7", "MIR159"}
    # Profiles find only the families that they hold, and no scan uses the papers' classifiers.
    assert {file for file, names in seen.items() if names & held_out_families()} == {
        "families.npz",
        "classify_hairpin.npz",
        "classify_ssf.npz",
        "conserved_matures.npz",
        "essential_conservation.json",
        "essential_xgem.json",
    }


def test_the_held_out_families_include_the_sealed_ones(reference_data):
    rows = (reference_data / "known/sealed_families.tsv").read_text().splitlines()[1:]
    assert set() < {row.split("\t")[0] for row in rows} <= held_out_families()


def test_what_resembles_a_held_out_gene_is_not_learnt_either(precursors):
    let_7, other = (precursors[f"hsa-{name}"].replace("T", "U") for name in ("let-7b", "mir-21"))
    mature = "UGAGGUAGUAGGUUGUGUGGUU"
    entries = [
        ("let-7", let_7, [mature]),
        ("renamed", let_7, []),
        ("alike", other, [mature[:10] + "CC" + mature[12:]]),
        ("unrelated", other, ["UAGCUUAUCAGACUGAUGUUGA"]),
    ]
    table = pa.table(list(zip(*entries, strict=True)), names=["family", "precursor", "guides"])
    assert may_be_learnt(table).tolist() == [False, False, False, True]


def test_a_rebuild_repeats_a_shipped_file_and_its_entry(reference_data, tmp_path):
    rebuild.main([str(reference_data), "conserved_matures", "--into", str(tmp_path)])
    name = "conserved_matures.npz"
    assert json.loads((tmp_path / "manifest.json").read_text()) == {name: MANIFEST[name]}


@pytest.mark.parametrize(
    ("model", "remedy"), [("conserved_matures", "training.download"), ("cut_sites", "assemble")]
)
def test_a_rebuild_without_the_data_says_how_to_get_it(tmp_path, capsys, model, remedy):
    with pytest.raises(SystemExit):
        rebuild.main([str(tmp_path), model, "--into", str(tmp_path)])
    assert remedy in capsys.readouterr().err and not list(tmp_path.iterdir())
