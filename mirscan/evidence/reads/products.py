"""What each hairpin was cut into: its dominant read, and the star that lies opposite."""

from functools import cached_property

import numpy as np
import pyarrow as pa

from mirscan.arrays import first_of_each
from mirscan.duplex.sites import BULGED, OVERHANG, PAIRED, WOBBLED
from mirscan.duplex.stars import duplexes_holding
from mirscan.evidence.reads.piles import Piles
from mirscan.sequence.alphabet import LETTER_COUNT, from_text
from mirscan.sequence.structure import UNPAIRED, pair_table
from mirscan.sequencing.words import LONGEST

OVERRUN = 4  # how far an arm's read may pass the loop's middle
STAR_REACH = 6  # how far from its expected start a star is looked for
FLANK = 25  # reads this far beyond the duplex still tell of its source
LOOSE_OVERHANGS = 0, 4
LEAST_PAIRED = 0.6  # of a read that belongs to a duplex


class Products:
    """Of hairpins that have `extended`, and a read on their own strand.

    Arrays have a row for each hairpin. Where there are two columns, they are the 5p and the 3p arm.
    """

    def __init__(self, hairpins: pa.Table, piles: Piles) -> None:
        self.hairpins, self.piles, self.rows = hairpins, piles, np.arange(len(hairpins))
        self.sizes = from_text(hairpins["structure"]).lengths
        self.inside = is_inside(piles, self.sizes)
        mature = self._dominant(self.inside & ~piles.antisense)
        matures = np.column_stack([piles.start[mature], piles.end[mature]])
        self.side = _sides(hairpins, matures, self.sizes)
        self.duplexes = duplexes_holding(hairpins, matures, self.side)
        self.loop = (self.duplexes.stems.tip_start + self.duplexes.stems.tip_end) // 2
        self.mature, self.star = (self.rows, self.side), (self.rows, 1 - self.side)

        ends = self._facing(matures[:, 1] - 1 - OVERHANG), self._facing(matures[:, 0])
        self.expected_star = np.column_stack([ends[0], ends[1] + OVERHANG + 1])
        near = abs(piles.start - self.expected_star[piles.row, 0]) <= STAR_REACH
        star = self._dominant(near & self.on_arm[np.arange(len(near)), 1 - self.side[piles.row]])
        self.dominant = self._by_arm(mature, star)  # rows of the piles, or -1
        self.seen = self.dominant >= 0
        self.spans = self._by_arm(matures, self.expected_star)
        read = self.dominant[self.seen]
        self.spans[self.seen] = np.column_stack([piles.start[read], piles.end[read]])
        self.lengths = np.diff(self.spans)[..., 0]

    def __len__(self) -> int:
        return len(self.rows)

    def total(self, chosen: np.ndarray, shared: bool = False) -> np.ndarray:
        """The chosen reads of each hairpin; of each arm, if `chosen` has a column for each."""
        if chosen.ndim == 1:
            return self.piles.total(chosen, len(self), shared)
        return np.column_stack([self.total(column, shared) for column in chosen.T])

    @cached_property
    def on_arm(self) -> np.ndarray:
        """For each read and arm, whether it lies there."""
        piles, loop = self.piles, self.loop[self.piles.row]
        sides = np.column_stack([piles.end <= loop + OVERRUN, piles.start >= loop - OVERRUN])
        return sides & (self.inside & ~piles.antisense)[:, None]

    @cached_property
    def shifts(self) -> np.ndarray:
        """For each read, arm and end, how far it is from the arm's. Antisense reads are far."""
        own = np.column_stack([self.piles.start, self.piles.end])[:, None]
        apart = abs(own - self.spans[self.piles.row]).clip(max=LONGEST).astype(np.int8)
        apart[self.piles.antisense] = LONGEST
        return apart

    @cached_property
    def in_duplex(self) -> np.ndarray:
        """For each read, whether it starts about where an arm does."""
        return self.shifts[..., 0].min(axis=1) <= OVERHANG

    @cached_property
    def near(self) -> np.ndarray:
        """For each read, whether it lies by the duplex or its loop, wherever the hairpin ends."""
        spans, piles = self.spans.reshape(-1, 4), self.piles
        first, last = spans.min(axis=1) - FLANK, spans.max(axis=1) + FLANK
        return (piles.middle >= first[piles.row]) & (piles.middle < last[piles.row])

    @cached_property
    def depths(self) -> np.ndarray:
        """The reads that have each dominant read's 5' end."""
        return self.total(self.shifts[..., 0] == 0) * self.seen

    @cached_property
    def beside_loop(self) -> np.ndarray:
        """Whether the dominant read lies on an arm."""
        return self.on_arm[self.dominant[self.mature], self.side]

    @cached_property
    def overhangs(self) -> np.ndarray:
        facing = np.column_stack([self._facing(self.spans[:, side, 0]) for side in (1, 0)])
        return self.spans[..., 1] - 1 - facing

    @cached_property
    def unpaired(self) -> np.ndarray:
        """Each arm's bases without a partner in the stem, its overhang aside."""
        return self._bases(~np.isin(self._states, (WOBBLED, PAIRED)))

    @cached_property
    def bulged(self) -> np.ndarray:
        return self._bases(self._states == BULGED)

    @property
    def mismatches(self) -> np.ndarray:
        """Positions of the duplex without a pair, on either strand."""
        return self.unpaired[self.mature] + self.bulged[self.star]

    @property
    def is_paired(self) -> np.ndarray:
        lengths = self.lengths[self.mature] - OVERHANG
        return self.beside_loop & (self.unpaired[self.mature] <= (1 - LEAST_PAIRED) * lengths)

    def has_star(self, overhangs: tuple[int, int] = LOOSE_OVERHANGS) -> np.ndarray:
        return self.is_paired & (self.seen & between(self.overhangs, overhangs)).all(axis=1)

    @cached_property
    def _states(self) -> np.ndarray:
        places = (self.duplexes.origins[:, None] + self.spans[..., 0])[..., None]
        tokens = self.duplexes.tokens.take(places + np.arange(LONGEST), mode="clip")
        return tokens // LETTER_COUNT**2

    def _bases(self, chosen: np.ndarray) -> np.ndarray:
        return (chosen & (np.arange(LONGEST) < self.lengths[..., None] - OVERHANG)).sum(axis=2)

    def _facing(self, positions: np.ndarray) -> np.ndarray:
        origins = self.duplexes.origins
        return self.duplexes.opposite.take(origins + positions, mode="clip") - origins

    def _dominant(self, eligible: np.ndarray) -> np.ndarray:
        """Each hairpin's commonest read, or -1. One with a tail serves only for want of others."""
        at, found = np.flatnonzero(eligible), np.full(len(self), -1)
        piles = self.piles.take(at)
        # The 5' end comes from all reads, or a stray read would outweigh a stack of tailed ones.
        order = -piles.copies, piles.tailed, piles.start, piles.end
        best = first_of_each(piles.row, *order)
        found[piles.row[best]] = piles.start[best]
        best = first_of_each(piles.row, piles.start != found[piles.row], piles.tailed, *order)
        found[piles.row[best]] = at[best]
        return found

    def _by_arm(self, mature: np.ndarray, star: np.ndarray) -> np.ndarray:
        both = np.stack([mature, star], axis=1)
        both[self.side == 1] = both[self.side == 1, ::-1]
        return both


def is_inside(piles: Piles, sizes: np.ndarray) -> np.ndarray:
    return (piles.middle >= 0) & (piles.middle < sizes[piles.row])


def between(values: np.ndarray, limits: tuple[int, int]) -> np.ndarray:
    return (values >= limits[0]) & (values <= limits[1])


def _sides(hairpins: pa.Table, matures: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """1 for a mature whose partners mostly come before it."""
    brackets, offsets = from_text(hairpins["structure"])
    positions = (matures[:, :1] + np.arange(LONGEST)).clip(0, sizes[:, None] - 1)
    partners = pair_table(brackets, offsets)[offsets[:-1, None] + positions]
    votes = np.sign(positions - partners) * (partners != UNPAIRED) * (positions < matures[:, 1:])
    return (votes.sum(axis=1) > 0).astype(np.int64)
