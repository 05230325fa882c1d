"""A read as one integer: two bits a base, first base highest, then its length.

Words sort as their sequences do, so the words that start alike lie together.
"""

import numpy as np
from numba import njit

from mirscan.sequence.alphabet import N

SHORTEST, LONGEST = 18, 28  # the inserts that are placed
LONGEST_TAIL = 3
LENGTH_BITS = 5
LENGTH_MASK = (1 << LENGTH_BITS) - 1
WORD_BITS = 2 * LONGEST + LENGTH_BITS
NO_WORD = -1


def pack_words(codes: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The word of each `codes[start:end]`, or NO_WORD if it has an N or is too short or long."""
    words = np.empty(len(starts), np.int64)
    _pack(codes, starts, ends, words)
    return words


@njit(cache=True, _nrt=False)
def _pack(codes: np.ndarray, starts: np.ndarray, ends: np.ndarray, words: np.ndarray) -> None:
    for row in range(len(words)):
        length = ends[row] - starts[row]
        word, valid = 0, SHORTEST <= length <= LONGEST
        for at in range(starts[row], ends[row] if valid else 0):
            word = word << 2 | codes[np.uint64(at)] - 1 & 3
            valid &= codes[np.uint64(at)] != N
        words[row] = word << WORD_BITS - 2 * length | length if valid else NO_WORD


def lengths_of(words: np.ndarray) -> np.ndarray:
    return words & LENGTH_MASK


def group_starts(keys: np.ndarray) -> np.ndarray:
    """Where each run of equal keys starts."""
    return np.flatnonzero(np.append(len(keys) > 0, keys[1:] != keys[:-1]))
