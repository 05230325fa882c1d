"""Where a stem could be cut, and what the enzymes would see there.

A *site* is a base of the 5' arm at which the 5p arm could start. Each base is a *token*: its
letter, the letter that it faces, and how the two pair. A site is seen as two *strips* of tokens,
one along each side of the stem, which both run from the flank towards the loop.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numba import njit

from mirscan.hairpins.embed import MARGIN
from mirscan.hairpins.stems import Stems, main_stems, outward
from mirscan.sequence.alphabet import LETTER_COUNT, G, N, U, encode, from_text, offsets_of
from mirscan.sequence.genome import Genome
from mirscan.sequence.structure import UNPAIRED, pair_table

OVERHANG = 2  # of each arm's 3' end
FLANK, BULGED, MISMATCHED, WOBBLED, PAIRED, LOOP, PAIRED_IN_LOOP = range(STATES := 7)
TOKENS = STATES * LETTER_COUNT**2
UNSEEN = 0  # the token of an N in a flank

BELOW, ABOVE = 28, 36  # how far a strip reaches from its site
STRIP = np.arange(-BELOW, ABOVE)
BEYOND_BASE, SHORTEST_DUPLEX = 6, 14  # sites lie no further out, and no nearer to the loop
FURTHEST_FROM_LOOP = frozendict(animal=50, plant=300)


class Sites(NamedTuple):
    """Ordered by hairpin. Positions are indices into the tokens."""

    row: np.ndarray
    start: np.ndarray
    facing: np.ndarray

    def take(self, chosen: np.ndarray) -> Sites:
        return Sites(*(column[chosen] for column in self))


class Duplexes:
    """One stem of each hairpin, base by base.

    `hairpins` has `structure`, and `extended`: the sequence with MARGIN more on each side.
    """

    def __init__(self, hairpins: pa.Table, stems: Stems | None = None) -> None:
        structures = from_text(hairpins["structure"])
        partners = pair_table(*structures)
        self.stems = main_stems(partners, structures.offsets) if stems is None else stems
        self.letters, self.offsets = encode(hairpins["extended"])
        self.origins = self.offsets[:-1] + MARGIN  # of each hairpin's first base
        tips = np.column_stack([self.stems.tip_start - 1, self.stems.tip_end, self.stems.pairs])
        self.tokens, self.opposite = _face_arms(
            self.letters, self.offsets, partners, structures.offsets, tips
        )

    def __len__(self) -> int:
        return len(self.origins)

    def sites(self, kingdom: str) -> Sites:
        """Every hairpin has at least one."""
        tips = self.stems.tip_start
        first = np.maximum(self.stems.start - BEYOND_BASE, tips - FURTHEST_FROM_LOOP[kingdom])
        counts = np.maximum(1, tips - SHORTEST_DUPLEX - first + 1)
        row = np.repeat(np.arange(len(self)), counts)
        return self.sites_at(row, np.arange(len(row)) + (first - offsets_of(counts)[:-1])[row])

    def sites_at(self, row: np.ndarray, start: np.ndarray) -> Sites:
        """`start` counts from the hairpin's first base."""
        low, high = self.offsets[row], self.offsets[row + 1]
        start = np.clip(self.origins[row] + start, low + BELOW, high - ABOVE)
        return Sites(row, start, self.opposite[start].clip(low + ABOVE, high - BELOW - 1))

    def strips(self, sites: Sites) -> np.ndarray:
        places = [sites.start[..., None] + STRIP, sites.facing[..., None] - STRIP]
        return self.tokens[np.stack(places, axis=-2)]

    def distances(self, sites: Sites) -> np.ndarray:
        """The bases from a site to the loop on each side, in the loop, and to the stem's base."""
        base, tip_start, tip_end = (
            (self.origins + column)[sites.row]
            for column in (self.stems.start, self.stems.tip_start, self.stems.tip_end)
        )
        columns = tip_start - sites.start, sites.facing - tip_end, tip_end - tip_start
        return np.stack([*columns, sites.start - base], axis=-1).astype(np.int16)

    def paired(self, starts: np.ndarray, length: int) -> np.ndarray:
        """How many bases pair in the stem, of `length` from each start."""
        states = self.tokens.take(starts[..., None] + np.arange(length), mode="clip")
        return np.isin(states // LETTER_COUNT**2, (WOBBLED, PAIRED)).sum(axis=-1)


@njit(cache=True)
def _face_arms(
    letters: np.ndarray,
    offsets: np.ndarray,
    partners: np.ndarray,
    partner_offsets: np.ndarray,
    tips: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Each base's token, and the position that it faces, paired or not."""
    tokens, opposite = np.zeros(len(letters), np.uint8), np.zeros(len(letters), np.int32)
    for row in range(len(tips)):
        low, high = offsets[row], offsets[row + 1]
        pairs = partners[partner_offsets[row] : partner_offsets[row + 1]]
        _face_stem(letters[low:high], pairs, tips[row], tokens[low:high], opposite[low:high])
        for at in range(low, high):
            opposite[at] = min(max(low + opposite[at], low), high - 1)
            state = tokens[at]
            facing = N if state == BULGED or state >= LOOP else letters[opposite[at]]
            tokens[at] = (state * LETTER_COUNT + facing) * LETTER_COUNT + letters[at]
    return tokens, opposite


@njit(cache=True, inline="always")
def _face_stem(
    letters: np.ndarray, partners: np.ndarray, tip: np.ndarray, states: np.ndarray, out: np.ndarray
) -> None:
    """Walk from the loop to the stem's base, and straight on through the flanks."""
    i, j = tip[0] + MARGIN, tip[1] + MARGIN
    for at in range(i + 1, j):
        states[at] = LOOP if partners[at - MARGIN] == UNPAIRED else PAIRED_IN_LOOP
        out[at] = i + j - at
    out[i], out[j] = j, i
    while tip[2] > 0:
        states[i] = states[j] = WOBBLED if letters[i] + letters[j] == G + U else PAIRED
        out[i], out[j] = j, i
        outer_i, outer_j = outward(partners, i - MARGIN, j - MARGIN)
        if outer_i < 0 or partners[outer_i] != outer_j:
            break
        five_gap, three_gap = i - MARGIN - outer_i, outer_j + MARGIN - j
        level = min(five_gap, three_gap)
        for step in range(1, five_gap):
            states[i - step] = MISMATCHED if step < level else BULGED
            out[i - step] = j + min(step, level)
        for step in range(1, three_gap):
            states[j + step] = MISMATCHED if step < level else BULGED
            out[j + step] = i - min(step, level)
        i, j = i - five_gap, j + three_gap
    for at in range(i):
        out[at] = i + j - at
    for at in range(j + 1, len(letters)):
        out[at] = i + j - at


def duplexes_of(genome: Genome, hairpins: pa.Table) -> Duplexes:
    return Duplexes(hairpins.append_column("extended", genome.around(hairpins, MARGIN)))
