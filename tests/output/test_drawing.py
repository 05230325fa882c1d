import random

import numpy as np
import pyarrow as pa
import pytest

from mirscan.output import drawing
from mirscan.output.drawing import RecallPlot, genome_map, hairpin_layout, read_piles


def test_the_plot_is_logarithmic(predicted):
    plot = RecallPlot(predicted(0).summary.recall.curve, width=200, height=100)
    assert plot.ticks == [1, 10, 100]
    assert plot.line == "0.0,100 100.0,50.0 200,25.0"


@pytest.mark.parametrize("bulge", range(6))
@pytest.mark.parametrize("side", [0, 1])
def test_hairpins_point_right_with_the_5p_arm_on_top(bulge, side):
    dots = ["." * bulge, ""]
    structure = f"{'(' * 12}{dots[side]}{'(' * 12}......{')' * 12}{dots[1 - side]}{')' * 12}"
    x, y = np.reshape(hairpin_layout(structure), (-1, 2)).cumsum(axis=0).T
    assert len(x) == len(structure)
    assert y[0] < y[-1]
    assert x[0] < 20 < 300 < x[structure.index("......")]


def test_short_records_share_the_last_track(monkeypatch):
    monkeypatch.setattr(drawing, "MOST_TRACKS", 2)
    records = pa.table({"name": list("abcd"), "length": [10, 500, 20, 900]})
    tracks, places = genome_map(records, pa.table({"chrom": list("dcab"), "start": [1, 2, 3, 4]}))
    assert [(track["name"], track["length"]) for track in tracks] == [
        ("b", 500),
        ("d", 900),
        ("2 more", 30),
    ]
    assert places == [[1, 1], [2, 12], [2, 3], [0, 4]]


def test_depth_agrees_with_counting_base_by_base():
    chance = random.Random(0)
    reads = [
        {"id": chance.choice("acx"), "start": start, "end": start + chance.randint(18, 25)}
        | {"antisense": chance.random() < 0.3, "reads": chance.randint(1, 400) / 4}
        for start in chance.choices(range(-5, 60), k=200)
    ]
    piles = read_piles(
        pa.Table.from_pylist(reads),
        pa.table({"id": list("abc"), "start": [100] * 3, "end": [170] * 3}),
    )
    assert piles[1] is None
    for name, pile in zip("ac", piles[::2], strict=True):
        own = [read for read in reads if read["id"] == name]
        for is_3p in (False, True):
            counts = sorted(r["reads"] for r in own if (r["start"] + r["end"] > 70) == is_3p)
            singly = sorted(r[3] for r in pile["commonest"] if (r[0] + r[1] > 70) == is_3p)
            assert singly == counts[-drawing.MOST_READS :]
        for strand in ("sense", "antisense"):
            on_strand = [read for read in own if read["antisense"] == (strand == "antisense")]
            for at in range(-8, 90):
                drawn = [0, *(depth for start, depth in pile[strand] if start <= at)][-1]
                assert drawn == sum(r["reads"] for r in on_strand if r["start"] <= at < r["end"])
