"""A run folder that mirscan 0.1.0 wrote must open whole in every release.

It is of three pieces of the example genome, and lacks only its cache of decoys:

    mirscan run genome.fa --positives positives.fa -o run --aligner builtin
    mirscan evaluate --positives positives.fa -o run
"""

import json
import shutil
import tarfile
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path

import pytest

ARCHIVE = Path(__file__).parents[1] / "data/run-0.1.0.tar.xz"
# What 0.1.0 printed for `export --format fold`.
HAIRPINS = "806b6aa9d6a5368bf400c741228b79c91028a04e91158181953693fa1895d34b"


@pytest.fixture(autouse=True)
def unpacked(tmp_path, monkeypatch):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "1")


def test_it_opens_whole_and_nothing_is_redone(call, contents, tmp_path):
    before = contents(tmp_path)
    assert call("status -o run --verify").status == 0
    assert call("extract genome.fa -o run").status == 0
    assert sha256(call("export -o run --format fold").out.encode()).hexdigest() == HAIRPINS
    assert contents(tmp_path) == before
    name, _, rank, *_ = call("score positives.fa -o run").out.splitlines()[1].split("\t")
    assert name == "hsa-mir-1-1" and int(rank) <= 5
    assert contents(tmp_path).items() >= before.items()


@pytest.mark.parametrize("command", ["annotate genome.fa", "predict"])
def test_it_needs_no_positives_any_more(call, rows, command):
    assert call(f"{command} -o run").status == 0
    assert {"mir-1", "mir-133"} <= {row["family"] for row in rows("run/candidates.tsv")}


def test_its_results_are_replaced_by_a_rerun(call, rows):
    def known():
        return {row["id"] for row in rows("run/candidates.tsv") if row["status"] == "known"}

    before, options = known(), "-o run --positives positives.fa --method mirnass --set mirank"
    assert call(f"predict {options}").status == call(f"evaluate {options}").status == 0
    assert known() == before and len(before) == 3
    summary = json.loads(Path("run/candidates.json").read_text())
    assert summary["mirscan_version"] == version("mirscan") != "0.1.0"


def test_a_users_file_among_its_results_is_still_told_apart(refusal):
    shutil.copy("genome.fa", "run/candidates.fa")
    assert "candidates.fa: " in refusal("predict -o run --positives positives.fa")
    shutil.copy("run/candidates.tsv", "picked.tsv")
    assert "picked.tsv: " in refusal("predict -o run --positives positives.fa --prefix picked")
