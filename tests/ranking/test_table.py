import numpy as np
import pytest

from mirscan.cli.main import run
from mirscan.errors import InputError
from mirscan.ranking.mirnass.table import classify_table
from mirscan.settings import MirnassOptions

POINTS = np.random.default_rng(0).normal(size=(120, 2)) + 3 * (np.arange(120) < 40)[:, None]
LABELS = {**dict.fromkeys(range(6), 1), **dict.fromkeys(range(108, 120), -1)}


def write(path, header, rows, separator="\t"):
    path.write_text("".join(separator.join(map(str, row)) + "\n" for row in [header, *rows]))
    return path


def test_labels_in_the_table_or_beside_it_give_the_same_scores(tmp_path):
    rows = [(f"h{i}", *point) for i, point in enumerate(POINTS)]
    labelled = [(*row, LABELS.get(i, "")) for i, row in enumerate(rows)]
    inside = classify_table(
        write(tmp_path / "a.tsv", ["id", "x", "y", "Label"], labelled), None, MirnassOptions()
    )
    labels = write(
        tmp_path / "labels.tsv", ["id", "label"], [(f"h{i}", y) for i, y in LABELS.items()]
    )
    assert (
        classify_table(
            write(tmp_path / "b.csv", ['""', "x", "y"], rows, ","), labels, MirnassOptions()
        )
        == inside
    )
    assert np.mean(inside["predicted"].to_numpy() == (np.arange(120) < 40)) > 0.9


@pytest.mark.parametrize(
    ("header", "row", "message"),
    [
        (["x", "y"], [1, 2], "'label'"),
        (["x", "label"], ["1,5", 1], "column 'x'"),
        (["x", "x"], [1, 1], "same heading"),
    ],
)
def test_bad_tables(tmp_path, header, row, message):
    with pytest.raises(InputError, match=message):
        classify_table(write(tmp_path / "a.tsv", header, [row]), None, MirnassOptions())


def test_mirnass_needs_positives_or_a_table(capsys, tmp_path):
    (tmp_path / "genome.fa").write_text(">a\nACGT\n")
    line = ["run", str(tmp_path / "genome.fa"), "-o", str(tmp_path / "run")]
    assert run([*line, "--method", "mirnass"]) == 2
    assert "--positives" in capsys.readouterr().err


@pytest.mark.parametrize("separator", ["\t", ",", ";"])
def test_a_spreadsheets_empty_rows_and_columns_change_nothing(tmp_path, separator):
    labels = [1, 1, -1, -1, *[0] * 16]
    rows = [["id", "x", "label"], *([f"r{i}", i * i, label] for i, label in enumerate(labels))]
    lines = [separator.join(map(str, row)) for row in rows]
    (tmp_path / "clean.txt").write_text("\n".join(lines))
    (tmp_path / "saved.txt").write_text(f"{separator}\r\n".join([*lines, separator * 2, "  "]))
    clean, saved = (
        classify_table(tmp_path / name, None, MirnassOptions())
        for name in ("clean.txt", "saved.txt")
    )
    assert saved == clean and len(clean) == len(labels)


@pytest.mark.parametrize("rows", ["", "a,1,(1)", "a,,1"])
def test_missing_rows_and_numbers_are_explained(tmp_path, rows):
    (tmp_path / "a.csv").write_text(f"id,x,label\n{rows}")
    with pytest.raises(InputError, match=r"rows below it|must hold a number"):
        classify_table(tmp_path / "a.csv", None, MirnassOptions())
