import gzip
import io
from pathlib import Path

import pytest
from Bio import bgzf

from mirscan.workspace import packer
from mirscan.workspace.folder import Run


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "no such file"),
        (b"", "empty"),
        (b"<p>&gt;cel-let-7\nACGU</p>", "HTML"),
        (b">p\nMKVLAAGIEF\n", "protein"),
        (gzip.compress(b">a\n" + b"ACGT" * 999)[:-12], "truncated"),
    ],
)
@pytest.mark.parametrize(
    "line", ["run bad.fa --positives positives.fa", "run genome.fa --positives bad.fa"]
)
def test_bad_files_stop_a_run_at_once_and_spare_earlier_work(
    here, refusal, contents, line, content, cause
):
    if content is not None:
        Path("bad.fa").write_bytes(content)
    before = contents(here)
    for out in ("done", "new"):
        message = refusal(f"{line} -o {out}")
        assert "bad.fa: " in message and cause in message
    assert contents(here) == before


def test_genomes_need_distinct_names_and_some_letters(here, refusal):
    assert "'NC_000020.10' occurs twice" in refusal("plan genome.fa genome.fa")
    Path("blank.fa").write_text(">a\nNNNN\n>b\n")
    assert "no A, C, G or T" in refusal("plan blank.fa")


def test_limits_are_enforced(here, refusal, monkeypatch):
    assert "--window must be" in refusal("plan genome.fa --window 3001", 2)
    monkeypatch.setattr(packer, "MOST_RECORDS", 2)
    assert "over 2 records" in refusal("plan genome.fa")
    monkeypatch.setattr(packer, "LONGEST_RECORD", 5000)
    assert "over 5,000 nt" in refusal("plan genome.fa")


@pytest.mark.parametrize("name", ["-", "/dev/stdin"])
def test_a_compressed_genome_can_be_piped(here, launch, name):
    process = launch(f"plan {name} -o piped", stdin=-1)
    assert process.communicate(gzip.compress(Path("genome.fa").read_bytes()))[0] == b"1\n"
    assert Run(Path("piped")).plan.genome_checksum == Run(Path("done")).plan.genome_checksum


def test_bgzip_cut_between_blocks_is_refused_from_standard_input(here, refusal, monkeypatch):
    with bgzf.BgzfWriter("genome.bgz") as writer:
        writer.write(Path("genome.fa").read_bytes())
    monkeypatch.setattr(
        "sys.stdin", io.TextIOWrapper(io.BytesIO(Path("genome.bgz").read_bytes()[:-28]))
    )
    assert "truncated" in refusal("plan -")


@pytest.mark.parametrize(
    "line", ["plan - -", "run - --positives -", "run /dev/stdin --positives -"]
)
def test_standard_input_serves_once(here, refusal, line):
    assert "only one file" in refusal(line, 2)


def test_fold_reads_standard_input_by_default(call, monkeypatch):
    monkeypatch.setattr(
        "sys.stdin", io.TextIOWrapper(io.BytesIO(b">a\nAAATTTTCTCCGGAATATTGATTGAATGAA"))
    )
    assert call("fold --threads 1").out.endswith("( -1.70)\n")


def test_nothing_is_written_beside_or_over_inputs(here, call, contents):
    Path("notes.txt").write_text("mine")
    Path(".notes.txt.draft-1").write_text("also mine")
    before = contents(here)
    assert call("extract genome.fa -o .").status == 0
    after = contents(here)
    assert {name: after[name] for name in before} == before
    assert {Path(name).parts[0] for name in after.keys() - before} == {
        "plan.json",
        "genome",
        "hairpins",
    }


@pytest.mark.parametrize(
    "name", ["genome", "genome/chr1.fa", "hairpins/mine.fa", "labels", "plan.json"]
)
def test_foreign_files_in_the_way_are_left_alone(here, refusal, contents, name):
    Path("mine", name).parent.mkdir(parents=True)
    Path("mine", name).write_text("{}")
    assert "use another --out" in refusal("extract genome.fa -o mine")
    assert contents(here / "mine") == {name: b"{}"}


def test_a_config_serves_every_stage_and_flags_override_it(here, call):
    lines = "window = 300", "overlap = 50", "min_pairs = 20", "top = 5", "species = []", "out='set'"
    Path("my.toml").write_text("\r\n".join(lines), "utf-8-sig")
    assert call("plan genome.fa --config my.toml --overlap 60").status == 0
    settings = Run(Path("set")).settings
    assert (settings.window, settings.overlap, settings.min_pairs) == (300, 60, 20)


def test_configs_add_up(here, call):
    Path("one.toml").write_text("window = 300\noverlap = 50")
    Path("two.toml").write_text("overlap = 60")
    assert call("plan genome.fa --config one.toml --config fast --config two.toml").status == 0
    settings = Run(Path("mirscan_out")).settings
    assert (settings.window, settings.rule, settings.overlap) == (300, "fast", 60)


@pytest.mark.parametrize(
    "text",
    ["windw = 1", "window = 1.5", "window = [1, 2]", "window = []", "[window]\na = 1", "window 1"],
)
def test_bad_configs_are_usage_errors(here, refusal, text):
    Path("my.toml").write_text(text)
    refusal("plan genome.fa --config my.toml", 2)


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        ("--mature positives.fa", 1, "supply matures"),
        ("--own-species cel", 1, "--own-species"),
        ("--method mirnass --set typo", 2, "no feature set"),
        ("--method mirnass --recall 0.5", 2, "cannot estimate recall"),
    ],
)
def test_mistaken_options_are_refused_before_any_work(here, refusal, options, status, cause):
    assert cause in refusal(f"run genome.fa --positives positives.fa -o new {options}", status)
    assert not (here / "new").exists()
