"""Extra windows across the seams where a long hairpin would be cut in both neighbours."""

import numpy as np
from numba import njit

from mirscan.sequence.alphabet import A, C, G, N, U

REACH = 150  # how far a bridge runs beyond the overlap, on each side
# Ungapped complementarity: about a dozen pairs in a row, which few seams reach by chance.
GC_SCORE, AU_SCORE, GU_SCORE, MISMATCH_SCORE = 4, 3, 1, -6
LEAST_SCORE = 40


def bridge_windows(codes: np.ndarray, windows: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """A window around each overlap that lies between the two arms of a likely stem."""
    neighbours = np.flatnonzero(owners[:-1] == owners[1:])
    left, right = windows[neighbours], windows[neighbours + 1]
    starts = np.maximum(left[:, 0], right[:, 0] - REACH)
    ends = np.minimum(right[:, 1], left[:, 1] + REACH)
    scores = _best_helices(codes, np.column_stack([starts, right[:, 0], left[:, 1], ends]))
    return np.column_stack([starts, ends])[scores >= LEAST_SCORE]


def _pair_scores() -> np.ndarray:
    scores = np.full((U + 1, U + 1), MISMATCH_SCORE, np.int16)
    scores[[G, C, A, U, G, U], [C, G, U, A, U, G]] = np.repeat([GC_SCORE, AU_SCORE, GU_SCORE], 2)
    return scores


PAIR_SCORES = _pair_scores()


@njit(cache=True)
def _best_helices(codes: np.ndarray, seams: np.ndarray) -> np.ndarray:
    """The best helix that joins what precedes each overlap to what follows it."""
    best = np.zeros(len(seams), np.int64)
    against = np.empty((len(PAIR_SCORES), REACH), np.int16)
    for seam in range(len(seams)):
        start, overlap_start, overlap_end, end = seams[seam]
        if (codes[start:overlap_start] == N).all():
            continue
        for letter in range(len(PAIR_SCORES)):
            for j in range(end - overlap_end):
                against[letter, j] = PAIR_SCORES[letter, codes[end - 1 - j]]
        diagonals = np.zeros(2 * REACH, np.int16)
        for i in range(start, overlap_start):
            running, scores = diagonals[overlap_start - i :], against[codes[i]]
            highest = 0
            for j in range(end - overlap_end):
                running[j] = max(0, running[j] + scores[j])
                highest = max(highest, running[j])
            best[seam] = max(best[seam], highest)
    return best
