"""Pairs, helices and hairpin loops, read from dot-bracket structures."""

from typing import NamedTuple

import numpy as np
from numba import njit

from mirscan.features.counting import UNCOUNTED, tally
from mirscan.sequence.alphabet import LETTER_COUNT, A, C, G, Ragged, U
from mirscan.sequence.structure import CLOSE, OPEN

PAIR_NAMES = ("AU", "GC", "GU")
PAIR_CLASS = np.full((LETTER_COUNT, LETTER_COUNT), UNCOUNTED, np.int16)
PAIR_CLASS[[A, U, G, C, G, U], [U, A, C, G, U, G]] = [0, 0, 1, 1, 2, 2]


class Helices(NamedTuple):
    """Maximal runs of stacked pairs, by row and then from the 5' end."""

    row: np.ndarray
    start: np.ndarray  # the outermost pair, as positions in the row
    end: np.ndarray
    pairs: np.ndarray


class Outline(NamedTuple):
    """Landmarks of each structure. Ranges are half-open, and empty where nothing is paired."""

    paired_start: np.ndarray  # from the first "(" to the last ")"
    paired_end: np.ndarray
    loop_start: np.ndarray  # the hairpin loop that most pairs enclose; the first of equals
    loop_end: np.ndarray
    loop_count: np.ndarray
    largest_loop: np.ndarray


def count_pairs(sequences: Ragged, partner_letters: np.ndarray) -> np.ndarray:
    """The numbers of AU, GC and GU pairs in each row."""
    return tally(PAIR_CLASS[sequences.values, partner_letters], sequences.offsets, 3) // 2


def find_helices(partners: np.ndarray, positions: np.ndarray, offsets: np.ndarray) -> Helices:
    opens = partners > positions
    stacked = opens & np.roll(opens, 1) & (np.roll(partners, 1) == partners + 1)
    outermost = np.flatnonzero(opens & ~stacked)
    innermost = np.flatnonzero(opens & ~np.roll(stacked, -1))
    rows = np.searchsorted(offsets, outermost, side="right") - 1
    return Helices(rows, positions[outermost], partners[outermost], innermost - outermost + 1)


def find_outline(structures: Ragged) -> tuple[Outline, np.ndarray]:
    """The outlines, and for each position whether it lies in a hairpin loop."""
    landmarks = np.zeros((len(Outline._fields), len(structures.lengths)), np.int32)
    in_loop = np.zeros(len(structures.values), bool)
    _trace_outlines(*structures, Outline(*landmarks), in_loop)
    return Outline(*landmarks), in_loop


@njit(cache=True)
def _trace_outlines(
    brackets: np.ndarray, offsets: np.ndarray, outline: Outline, in_loop: np.ndarray
) -> None:
    for row in range(len(offsets) - 1):
        start, depth, deepest, loop_start = offsets[row], 0, 0, 0
        for position in range(offsets[row + 1] - start):
            if brackets[start + position] == OPEN:
                if depth == 0 and deepest == 0:
                    outline.paired_start[row] = position
                depth += 1
                loop_start = position + 1
            elif brackets[start + position] == CLOSE:
                if loop_start > 0:
                    in_loop[start + loop_start : start + position] = True
                    outline.loop_count[row] += 1
                    outline.largest_loop[row] = max(
                        outline.largest_loop[row], position - loop_start
                    )
                if depth > deepest:
                    deepest = depth
                    outline.loop_start[row], outline.loop_end[row] = loop_start, position
                outline.paired_end[row] = position + 1
                depth -= 1
                loop_start = 0
