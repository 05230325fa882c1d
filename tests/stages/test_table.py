import numpy as np
import pytest

from mirscan.cli.main import run
from mirscan.errors import InputError
from mirscan.mirnass_options import MirnassOptions
from mirscan.stages.table import classify_table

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


def test_predict_needs_positives_or_a_table(capsys):
    assert run(["predict"]) == 2
    assert "--positives" in capsys.readouterr().err
