"""The star that a mature would pair with, found without folding."""

import numpy as np
from numba import njit

from mirscan.duplex.sites import OVERHANG
from mirscan.sequence.alphabet import LETTER_COUNT, A, C, G, U

PAIRED_BASES = 20  # of a mature: the rest overhangs
GC_SCORE, AU_SCORE, GU_SCORE, MISMATCH_SCORE, BULGE_SCORE = 4, 3, 1, -3, -6
PAIR_SCORES = np.full((LETTER_COUNT, LETTER_COUNT), MISMATCH_SCORE, np.int32)
PAIR_SCORES[[G, C, A, U, G, U], [C, G, U, A, U, G]] = np.repeat([GC_SCORE, AU_SCORE, GU_SCORE], 2)
PLACE_BITS = 16  # a cell holds its score, above the place at which its path began
BULGE = BULGE_SCORE << PLACE_BITS


@njit(cache=True)
def find_star(letters: np.ndarray, mature: int, low: int, high: int) -> tuple[int, int, int]:
    """The score, start and end of the best partner within `letters[low:high]`."""
    low, high = max(low, 0), min(high, len(letters), low + (1 << PLACE_BITS) - 1)
    if high - low < PAIRED_BASES // 2 or not 0 <= mature <= len(letters) - PAIRED_BASES:
        return MISMATCH_SCORE * PAIRED_BASES, low, low
    # Cell c holds the best path that has used the letters from `high - c` up.
    cells = np.arange(high - low + 1)
    for letter in letters[mature : mature + PAIRED_BASES]:
        scores, diagonal = PAIR_SCORES[letter], cells[0]
        cells[0] += MISMATCH_SCORE << PLACE_BITS
        latest = cells[0]  # read back from the array, it would hold up every step
        for c in range(1, len(cells)):
            paired = diagonal + (scores[letters[np.uint64(high - c)]] << PLACE_BITS)
            diagonal = cells[c]
            latest = max(paired, diagonal + BULGE, latest + BULGE)
            cells[c] = latest
    last = cells.argmax()
    first = cells[last] & (1 << PLACE_BITS) - 1
    return cells[last] >> PLACE_BITS, int(high - last), high - first + OVERHANG
