"""Geometry for the report: hairpins, their reads, their places, and the curve of recall."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import RNA

from mirscan.arrays import place_in_group
from mirscan.candidates.schema import RecallPoint
from mirscan.sequence.alphabet import offsets_of
from mirscan.sequence.intervals import spans_of

MOST_TRACKS = 30
MOST_READS = 6  # drawn singly under each half of a hairpin, so that a rare star shows too


def hairpin_layout(structure: str) -> list[int]:
    """The x and y steps from each letter to the next, which are shorter to store than positions.

    The hairpin lies on its side, with its loop on the right and its 5' arm on top.
    """
    # ViennaRNA appends one point that belongs to no letter.
    points = np.array([(point.X, point.Y) for point in RNA.naview_xy_coordinates(structure)])[:-1]
    points -= points.mean(axis=0)
    _, axes = np.linalg.eigh(points.T @ points)
    y, x = (points @ axes).T
    if x[0] + x[-1] > 0:
        x = -x
    # The area enclosed is positive if the chain runs clockwise on a screen.
    if x[:-1] @ y[1:] < y[:-1] @ x[1:]:
        y = -y
    corners = np.rint(np.column_stack([x - x.min(), y - y.min()])).astype(np.int64)
    return np.diff(corners, axis=0, prepend=0).ravel().tolist()


def genome_map(records: pa.Table, loci: pa.Table) -> tuple[list[dict], list[list[int]]]:
    """The tracks of the genome's picture, and each locus's track and position on it.

    The longest records get a track each, and the rest lie end to end on one more.
    """
    lengths = records["length"].to_numpy()
    own = np.sort(np.argsort(-lengths, kind="stable")[:MOST_TRACKS])
    tracks = records.select(["name", "length"]).take(own).to_pylist()
    track = np.full(len(records), len(own))
    track[own] = np.arange(len(own))
    is_pooled = track == len(own)
    starts = offsets_of(lengths * is_pooled)
    if is_pooled.any():
        name = f"{is_pooled.sum():,} more"
        tracks.append({"name": name, "length": int(starts[-1]), "pooled": True})
    record = pc.index_in(loci["chrom"], records["name"]).to_numpy()
    positions = loci["start"].to_numpy() + starts[record] * is_pooled[record]
    return tracks, np.column_stack([track[record], positions]).tolist()


def read_piles(reads: pa.Table, loci: pa.Table) -> list[dict | None]:
    """For each locus that has reads, their depth on each strand and the commonest of them."""
    owners = pc.index_in(reads["id"], loci["id"]).fill_null(len(loci)).to_numpy()
    columns = [reads[name].to_numpy() for name in ("start", "end", "antisense", "reads")]
    rows = np.column_stack(columns).astype(np.float64)
    order = np.lexsort((*rows.T[::-1], owners))
    bounds = np.searchsorted(owners[order], np.arange(len(loci) + 1))
    piles, lengths = np.split(rows[order], bounds)[1:-1], np.diff(spans_of(loci))[:, 0]
    return list(map(_pile, piles, lengths, strict=True))


def _pile(reads: np.ndarray, length: int) -> dict | None:
    if not len(reads):
        return None
    half = (reads[:, :2].sum(axis=1) > length).astype(np.int64)
    is_antisense, counts = reads[:, 2] > 0, reads[:, 3]
    return {
        "sense": _depth_steps(reads[~is_antisense]),
        "antisense": _depth_steps(reads[is_antisense]),
        "commonest": reads[place_in_group(half, -counts) < MOST_READS].round(2).tolist(),
        "total": counts.sum().round(2).item(),
        "distinct": len(reads),
    }


def _depth_steps(reads: np.ndarray) -> list[list[float]]:
    """Each position at which the depth changes, with the depth from there on."""
    positions, step = np.unique(reads[:, :2].T.ravel(), return_inverse=True)
    changes = np.bincount(step, np.r_[reads[:, 3], -reads[:, 3]])
    return np.column_stack([positions, changes.cumsum().round(2) + 0.0]).tolist()


@dataclass(frozen=True)
class RecallPlot:
    """Positions in the plot's own pixels, with the length of the list on a logarithmic axis."""

    curve: list[RecallPoint]
    width: int = 540
    height: int = 120

    @cached_property
    def decades(self) -> float:
        return math.log10(max(10, *(point.novel_loci for point in self.curve)))

    @property
    def ticks(self) -> list[int]:
        return [10**power for power in range(int(self.decades) + 1)]

    @property
    def line(self) -> str:
        return self._path([(point.novel_loci, point.recall) for point in self.curve])

    @property
    def band(self) -> str:
        upper = [(point.novel_loci, point.high) for point in self.curve]
        lower = [(point.novel_loci, point.low) for point in reversed(self.curve)]
        return self._path(upper + lower)

    def x(self, loci: int) -> float:
        return round(self.width * min(1, math.log10(max(1, loci)) / self.decades), 1)

    def y(self, recall: float) -> float:
        return round(self.height * (1 - recall), 1)

    def _path(self, points: list[tuple[int, float]]) -> str:
        return " ".join(f"{self.x(loci)},{self.y(recall)}" for loci, recall in points)
