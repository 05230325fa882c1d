"""Results replace only what the same command wrote under that prefix."""

import subprocess
from pathlib import Path

import pytest


@pytest.fixture
def evaluate_line(predict_line):
    return predict_line.replace("predict", "evaluate")


@pytest.mark.parametrize("suffix", [".fa", ".gff3", ".tsv", ".json", ".families.tsv"])
def test_a_users_file_stops_the_command_before_any_work(here, refusal, contents, suffix):
    Path(f"worm{suffix}").write_text(">I\nACGT\n")
    before = contents(here)
    for line in ("predict -o done", "run genome.fa -o new"):
        message = refusal(f"{line} --positives positives.fa --prefix worm")
        assert f"worm{suffix}: " in message and "--prefix" in message
    assert contents(here) == before


def test_a_result_that_the_user_changed_is_kept(here, call, refusal, predict_line):
    assert call(f"{predict_line} --prefix worm").status == 0
    assert call(f"{predict_line} --prefix worm --top 7").status == 0
    table = Path("worm.tsv").read_text()
    assert table.count("\n") == 8
    Path("worm.tsv").write_text(table + "my notes\n")
    assert "worm.tsv: " in refusal(f"{predict_line} --prefix worm")
    assert Path("worm.tsv").read_text().endswith("my notes\n")


def test_a_rerun_after_a_failure_among_the_renames(here, call, predict_line, monkeypatch):
    assert call(predict_line).status == 0
    rename = Path.replace

    def fail_at_bed(draft, target):
        if target.suffix == ".bed":
            raise OSError(5, "lost")
        return rename(draft, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", fail_at_bed)
        assert call(f"{predict_line} --top 7").status == 1
    assert call(f"{predict_line} --top 9").status == 0
    assert Path("done/candidates.bed").read_text().count("\n") == 9


@pytest.mark.parametrize(
    "line",
    [
        "predict -o done --prefix done/plan",
        "predict -o done --prefix done/hairpins/x",
        "run genome.fa -o new --prefix new/plan",
    ],
)
def test_the_runs_own_files_are_no_place_for_results(here, refusal, contents, line):
    before = contents(here)
    assert "its own data" in refusal(f"{line} --positives positives.fa", 2)
    assert contents(here) == before


def test_a_genome_on_standard_input_is_not_overwritten(here, launch):
    before = Path("genome.fa").read_bytes()
    with Path("genome.fa").open() as genome:
        process = launch("run - --positives positives.fa --prefix genome", stdin=genome)
        assert b"genome.fa: this input would be overwritten" in process.communicate()[1]
    assert Path("genome.fa").read_bytes() == before


def test_predict_and_evaluate_can_share_a_config(
    here, call, refusal, rows, predict_line, evaluate_line
):
    Path("my.toml").write_text('prefix = "worm"')
    for line in (predict_line, evaluate_line):
        assert call(f"{line} --config my.toml").status == 0
    assert "worm.tsv: " in refusal(f"{evaluate_line} --prefix worm")
    assert rows("worm.tsv")[0]["status"] == "known"
    assert rows("worm.evaluation.tsv")[0]["loci"] == "3"


def test_a_prefix_that_ends_in_a_slash_is_a_folder(here, call, predict_line):
    assert call(f"{predict_line} --prefix results/").status == 0
    assert Path("results/candidates.tsv").exists() and not list(here.glob("results.*"))
    subprocess.run(["sha256sum", "-c", ".candidates.predict.sha256"], cwd="results", check=True)
