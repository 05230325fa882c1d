"""The reads that lie on or beside each hairpin."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mirscan.sequence.genome import Genome
from mirscan.sequence.intervals import is_minus, on_strand, overlapping
from mirscan.sequencing.placed import PlacedReads
from mirscan.sequencing.words import LONGEST

HAIRPINS_AT_ONCE = 2_000


class Piles(NamedTuple):
    """A row for each distinct read at each hairpin, counted from the hairpin's first base."""

    row: np.ndarray
    start: np.ndarray
    end: np.ndarray  # without the tail
    antisense: np.ndarray
    tailed: np.ndarray
    read: np.ndarray
    places: np.ndarray
    copies: np.ndarray  # in all libraries, not divided among the places

    @property
    def middle(self) -> np.ndarray:
        return (self.start + self.end) // 2

    @property
    def shares(self) -> np.ndarray:
        return self.copies / self.places

    def take(self, chosen: np.ndarray) -> Piles:
        return Piles(*(column[chosen] for column in self))

    def total(self, chosen: np.ndarray, rows: int, shared: bool = False) -> np.ndarray:
        """The chosen reads of each hairpin."""
        weights = self.shares if shared else self.copies
        return np.bincount(self.row, weights * chosen, rows).astype(np.float64)


def pile_up(reads: PlacedReads, genome: Genome, places: pa.Table, flank: int = 0) -> Piles:
    """The reads whose middles lie within `flank` bases of each place."""
    spans, minus = genome.spans(places), is_minus(places)
    reach = (spans + np.array([-flank, flank])).clip(
        *genome.bounds[genome.record_at(spans[:, 0])].T[:, :, None]
    )
    found = reads.starting_in(reach - np.array([LONGEST, 0]))
    covered = np.column_stack([found.start, found.start + found.templated])
    middles = covered.sum(axis=1)[:, None] // 2
    row, at = overlapping(reach, middles + np.arange(2))
    start, end = on_strand(covered[at], spans[row], minus[row]).T
    antisense = found.minus[at] != minus[row]
    facts = found.tail[at] > 0, found.read[at], found.places[at], found.pooled[at]
    piles = Piles(row, start, end, antisense, *facts)
    return piles.take(np.flatnonzero(~_is_mirrored(piles)))


def _is_mirrored(piles: Piles) -> np.ndarray:
    """A read from a perfect stem also fits the other strand, and is no antisense read for that."""
    mirrored, at = np.zeros(len(piles.row), bool), np.flatnonzero(piles.places > 1)
    distinct, numbers = np.unique(piles.read[at], return_inverse=True)
    keys, antisense = piles.row[at] * len(distinct) + numbers, piles.antisense[at]
    mirrored[at[antisense]] = np.isin(keys[antisense], keys[~antisense])
    return mirrored
