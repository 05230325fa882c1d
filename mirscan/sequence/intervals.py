"""Half-open intervals, as the rows (start, end) of an integer array."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numba import njit

from mirscan.sequence.alphabet import gather


def spans_of(table: pa.Table, origins: np.ndarray | int = 0) -> np.ndarray:
    """A table's `start` and `end`, each row moved along by its origin."""
    return np.column_stack([table[name].to_numpy() + origins for name in ("start", "end")])


def is_minus(table: pa.Table) -> np.ndarray:
    return pc.equal(table["strand"], "-").to_numpy()


def in_genome(spans: np.ndarray, places: np.ndarray, minus: np.ndarray) -> np.ndarray:
    """Spans that count from the 5' end of their places, as the places themselves are counted."""
    return places[:, :1] + _flipped(spans, places, minus)


def on_strand(spans: np.ndarray, places: np.ndarray, minus: np.ndarray) -> np.ndarray:
    """The inverse of `in_genome`."""
    return _flipped(spans - places[:, :1], places, minus)


def _flipped(spans: np.ndarray, places: np.ndarray, minus: np.ndarray) -> np.ndarray:
    return np.where(minus[:, None], np.diff(places) - spans[:, ::-1], spans)


def overlapping(these: np.ndarray, those: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The indices of every two intervals that overlap."""
    this, that = _starting_within(these, those, 0)
    other_that, other_this = _starting_within(those, these, 1)  # equal starts count once
    return np.r_[this, other_this], np.r_[that, other_that]


def shared_length(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """Row by row; negative across a gap."""
    return np.minimum(these[:, 1], those[:, 1]) - np.maximum(these[:, 0], those[:, 0])


def same_places(these: np.ndarray, those: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The indices of every two intervals that share half of the shorter."""
    this, that = overlapping(these, those)
    shorter = np.minimum(np.diff(these[this]), np.diff(those[that]))[:, 0]
    same = 2 * shared_length(these[this], those[that]) >= shorter
    return this[same], that[same]


def leaders(
    spans: np.ndarray, preference: np.ndarray, rivals: tuple[np.ndarray, np.ndarray] | None = None
) -> np.ndarray:
    """For each interval, the one that stands for its place: itself, unless a leader is there.

    Intervals take their turn by ascending `preference`, so no chain can merge two neighbours.
    `rivals` are the pairs that cannot both lead, each both ways round; by default `same_places`.
    """
    turn = np.argsort(np.argsort(preference, kind="stable"))
    this, that = rivals or same_places(spans, spans)
    order = np.argsort(turn[this], kind="stable")
    leader = np.arange(len(spans))
    _follow(this[order], that[order], turn, leader)
    return leader


@njit(cache=True)
def _follow(these: np.ndarray, those: np.ndarray, turn: np.ndarray, leader: np.ndarray) -> None:
    for link in range(len(these)):
        this, that = these[link], those[link]
        if leader[this] == this and leader[that] == that and turn[this] < turn[that]:
            leader[that] = this


def _starting_within(
    outer: np.ndarray, inner: np.ndarray, skipped: int
) -> tuple[np.ndarray, np.ndarray]:
    order = np.argsort(inner[:, 0], kind="stable")
    starts = inner[order, 0]
    first = np.searchsorted(starts, outer[:, 0] + skipped)
    found = gather(order, first, np.maximum(first, np.searchsorted(starts, outer[:, 1])))
    return np.repeat(np.arange(len(outer)), found.lengths), found.values
