"""The workflow and the files that describe the project to other tools."""

import gzip
import re
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def test_the_workflow_annotates_assemblies_and_compares_them(human, tool, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    mir_1, mir_133 = human[250_000:253_000], human[260_000:264_000]
    (folder := Path("my genomes")).mkdir()
    (folder / "it's one.fa").write_text(f">a\n{mir_1}\n")
    (folder / "two.v2.fna.gz").write_bytes(gzip.compress(f">a\n{mir_1}\n>b\n{mir_133}\n".encode()))
    (folder / "it's one.fa.fai").write_text("an index")
    Path("my options.toml").write_text('name-prefix = "abc"\n')
    settings = "--config", f"genomes={folder}", "options=my options.toml"
    tool("snakemake", "-s", ROOT / "configs/Snakefile", "--cores", "1", *settings)
    table = Path("results/families.tsv").read_text()
    assert table == "family\tit's one\ttwo.v2\nmir-1\t1\t1\nmir-133\t0\t1\n"
    assert "mir-133 in two.v2: 1" in Path("results/families.html").read_text(encoding="utf-8")
    assert "Name=abc-mir-1;" in Path("results/two.v2/candidates.gff3").read_text()
    report = Path("results/two.v2/candidates.html").read_text(encoding="utf-8")
    assert "annotated in two.v2.fna.gz (7,000 bp in 2 sequences)" in report


def test_versions_agree_with_the_package():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert f"\nversion: {project['version']}\n" in (ROOT / "CITATION.cff").read_text()
    python = re.search(r"- python=(\S+)", (ROOT / "configs/environment.yml").read_text())[1]
    assert project["requires-python"] == f">={python}"
