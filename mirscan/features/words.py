"""Counts of short words: exact, with mismatches, and with gaps. A word never contains N."""

from itertools import product

import numpy as np
from numba import njit

from mirscan.arrays import ratio
from mirscan.features.counting import tally
from mirscan.sequence.alphabet import A, N, Ragged
from mirscan.sequence.words import words_of

BASES = "ACGU"


def word_names(k: int, prefix: str = "") -> list[str]:
    return [prefix + "".join(letters) for letters in product(BASES, repeat=k)]


def word_counts(sequences: Ragged, k: int) -> np.ndarray:
    return tally(words_of(sequences, k), sequences.offsets, 4**k)


def word_frequencies(sequences: Ragged, k: int) -> np.ndarray:
    return ratio(word_counts(sequences, k), sequences.lengths[:, None] - k + 1)


def mismatch_counts(sequences: Ragged, k: int, mismatches: int) -> np.ndarray:
    """For each word, the number of windows that differ from it in at most `mismatches` letters."""
    exact = word_counts(sequences, k).reshape(-1, *[4] * k)
    by_distance = [exact] + [np.zeros_like(exact) for _ in range(mismatches)]
    # Let one letter after another vary, which avoids a 4^k by 4^k table of neighbours.
    for axis in range(1, k + 1):
        for distance in range(mismatches, 0, -1):
            nearer = by_distance[distance - 1]
            by_distance[distance] += nearer.sum(axis, keepdims=True) - nearer
    return np.sum(by_distance, axis=0).reshape(-1, 4**k)


def subsequence_weights(sequences: Ragged, k: int, decay: float) -> np.ndarray:
    """Occurrences of each word with gaps allowed: 1 if contiguous, else `decay` to the span."""
    weights = np.zeros((len(sequences.lengths), 4**k))
    _add_spans(*sequences, k, float(decay), weights)
    return weights + (1 - decay**k) * word_counts(sequences, k)


@njit(cache=True)
def _add_spans(
    codes: np.ndarray, offsets: np.ndarray, k: int, decay: float, weights: np.ndarray
) -> None:
    for row in range(len(weights)):
        # prefixes[n, w]: the occurrences of the n-letter word w, weighed by their span up to here.
        prefixes = np.zeros((k + 1, 4**k))
        prefixes[0, 0] = 1
        for letter in codes[offsets[row] : offsets[row + 1]]:
            for size in range(k - 1, -1, -1):
                for word in range(4**size):
                    extended = decay * prefixes[size, word]
                    if letter != N:
                        prefixes[size + 1, 4 * word + letter - A] += extended
                    if size > 0:
                        prefixes[size, word] = extended
        for word in range(4**k):
            weights[row, word] = prefixes[k, word]
