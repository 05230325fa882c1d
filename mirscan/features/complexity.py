"""HuntMi's two signs that a sequence is no precursor: low complexity and an open frame."""

import numpy as np
from numba import njit

from mirscan.features.words import word_names
from mirscan.sequence.alphabet import Ragged
from mirscan.sequence.words import words_of

DUST_WINDOW = 64
DUST_THRESHOLD = 2.5
STOP_CODONS = tuple(word_names(3).index(codon) for codon in ("UAA", "UAG", "UGA"))


def dust_masked(sequences: Ragged) -> np.ndarray:
    """The number of bases that symmetric DUST masks in each row."""
    return _dust(words_of(sequences, 3), sequences.offsets)


def longest_frames(sequences: Ragged) -> np.ndarray:
    """Each row's longest forward run of codons, up to and including the one that stops it."""
    return _longest_frames(words_of(sequences, 3), sequences.offsets)


@njit(cache=True, error_model="numpy")
def _dust(words: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    masked = np.zeros(len(offsets) - 1, np.int64)
    counts = np.zeros(64, np.int32)
    # best[n]: the top score within the n + 1 words from `start`, carried over from start + 1.
    best = np.zeros(DUST_WINDOW - 2)
    for row in range(len(masked)):
        is_masked = np.zeros(offsets[row + 1] - offsets[row], np.bool_)
        for start in range(offsets[row + 1] - 1, offsets[row] - 1, -1):
            counts[:] = 0
            repeats, without_first, reach = 0, 0.0, 0
            for extra in range(len(best)):
                word = words[start + extra]
                if word < 0:  # an N, or the end of the row
                    break
                repeats += counts[word]
                counts[word] += 1
                if extra == 0:
                    continue
                score, inside = repeats / extra, max(without_first, best[extra - 1])
                if score > DUST_THRESHOLD and score >= inside:
                    reach = extra + 3
                without_first, best[extra] = best[extra], max(score, inside)
            is_masked[start - offsets[row] :][:reach] = True
        masked[row] = is_masked.sum()
    return masked


@njit(cache=True)
def _longest_frames(codons: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    longest = np.zeros(len(offsets) - 1, np.int64)
    for row in range(len(longest)):
        for frame in range(3):
            run = 0
            for position in range(offsets[row] + frame, offsets[row + 1], 3):
                run += 1
                if codons[position] < 0 or codons[position] in STOP_CODONS:
                    longest[row] = max(longest[row], run)
                    run = 0
            # HuntMi overlooks a run that is still open at the very end of the third frame.
            if frame < 2:
                longest[row] = max(longest[row], run)
    return longest
