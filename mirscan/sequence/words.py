"""Short words as integers, and an index of where each occurs."""

from typing import NamedTuple

import numpy as np
from numba import njit

from mirscan.sequence.alphabet import N, Ragged, reverse_complement

NO_WORD = -1
LOW_BITS = 0x1555555555555555  # one of the two of each base


class WordIndex(NamedTuple):
    """Word w occurs at `places[starts[w]:starts[w + 1]]`."""

    starts: np.ndarray
    places: np.ndarray


@njit(cache=True)
def words_of(sequences: Ragged, length: int) -> np.ndarray:
    """The word that starts at each letter, two bits a base with the first base highest.

    It is NO_WORD where it would hold an N or run past the end of its sequence.
    """
    words = np.full(len(sequences.values), NO_WORD, np.int64)
    mask = (1 << 2 * length) - 1
    for row in range(len(sequences.offsets) - 1):
        word = run = 0
        for at in range(sequences.offsets[row], sequences.offsets[row + 1]):
            code = sequences.values[at]
            run = 0 if code == N else run + 1
            word = (word << 2 | (code - 1) & 3) & mask
            if run >= length:
                words[at - length + 1] = word
    return words


@njit(cache=True)
def index_words(words: np.ndarray, length: int) -> WordIndex:
    starts = np.zeros(4**length + 1, np.int32)
    for word in words:
        if word != NO_WORD:
            starts[word] += 1
    for word in range(1, len(starts)):
        starts[word] += starts[word - 1]
    places = np.empty(starts[-1], np.int32)
    for at in range(len(words) - 1, -1, -1):
        if words[at] != NO_WORD:
            starts[words[at]] -= 1
            places[starts[words[at]]] = at
    return WordIndex(starts, places)


@njit(cache=True, inline="always")
def count_bits(bits: int) -> int:
    """The number of set bits; the compiler makes this one instruction."""
    count = 0
    while bits:
        bits &= bits - 1
        count += 1
    return count


def both_strands(sequences: Ragged) -> Ragged:
    """The n sequences, then their reverse complements: row 2n - 1 - r mirrors row r."""
    values, offsets = sequences
    return Ragged(
        np.concatenate([values, reverse_complement(values)]),
        np.concatenate([offsets, 2 * offsets[-1] - offsets[-2::-1]]),
    )


def row_of_letters(sequences: Ragged) -> np.ndarray:
    return np.repeat(np.arange(len(sequences.lengths), dtype=np.int32), sequences.lengths)


@njit(cache=True, inline="always")
def count_mismatches(one: int, other: int) -> int:
    different = one ^ other
    return count_bits((different | different >> 1) & LOW_BITS)
