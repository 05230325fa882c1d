"""Aligning diverged hairpins to their places in a genome, base for base.

Biopython's aligner has no band, and takes over ten times as long.
"""

import numpy as np
from numba import njit

from mirscan.homology.builtin import WordProposer
from mirscan.homology.rule import Proposals
from mirscan.sequence.alphabet import N, Ragged, gather
from mirscan.sequence.words import both_strands

UNALIGNED = -1
# Long gaps are cheap, because loops gain and lose whole stretches.
MATCH, MISMATCH, GAP_OPEN, GAP_BASE = 2, -3, 5, 1
SLACK = 40  # bases kept on each side of a place, for insertions
MOST_PLACES = 30  # of one sequence in a text; more show a repeat


def local_matches(sequences: Ragged, text: np.ndarray, least_score: int) -> tuple[np.ndarray, ...]:
    """Each one's sequence, whether it is reversed, its span of the text and its score."""
    rows, count = both_strands(sequences), len(sequences.lengths)
    row, diagonal, _ = places_of(WordProposer(rows).propose(text, np.zeros(len(text), bool)))
    starts, ends = diagonal - SLACK, diagonal + rows.lengths[row] + SLACK
    kept = (np.bincount(row)[row] <= MOST_PLACES) & (starts >= 0) & (ends <= len(text))
    row, starts, windows = row[kept], starts[kept], gather(text, starts[kept], ends[kept])
    found = _best_stretches(gather(rows.values, rows.offsets[row], rows.offsets[row + 1]), windows)
    good = found[:, 0] >= least_score
    row, minus = row[good], row[good] >= count
    return (
        np.where(minus, 2 * count - 1 - row, row),
        minus,
        (found[:, 1:] + starts[:, None])[good],
        found[good, 0],
    )


def places_of(proposals: Proposals) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Row, middle diagonal and number of words of each run of nearby diagonals."""
    order = np.lexsort((proposals.diagonal, proposals.row))
    row, diagonal = proposals.row[order], proposals.diagonal[order]
    first = np.flatnonzero((np.diff(row, prepend=-1) > 0) | (np.diff(diagonal, prepend=0) > SLACK))
    words = np.diff(first, append=len(row))
    return row[first], diagonal[first + words // 2], words


@njit(cache=True)
def _best_stretches(sequences: Ragged, windows: Ragged) -> np.ndarray:
    """The score of each row's alignment, and its start and end in the window."""
    found = np.zeros((len(sequences.offsets) - 1, 3), np.int64)
    for row in range(len(found)):
        sequence = sequences.values[sequences.offsets[row] : sequences.offsets[row + 1]]
        window = windows.values[windows.offsets[row] : windows.offsets[row + 1]]
        scores, facing = _fill(sequence, window), np.full(len(sequence), UNALIGNED, np.int32)
        _trace(scores, sequence, window, facing)
        found[row, 0], found[row, 2] = scores.max(), facing.max() + 1
        found[row, 1] = facing[(facing != UNALIGNED).argmax()]
    return found


@njit(cache=True)
def align_rows(sequences: Ragged, windows: Ragged, rows: np.ndarray) -> np.ndarray:
    """The position in its window that each letter of these rows faces, or UNALIGNED.

    Alignments are local. A sequence may slide within its window, but not out of it.
    """
    facing = np.full(len(sequences.values), UNALIGNED, np.int32)
    for row in rows:
        start, end = sequences.offsets[row], sequences.offsets[row + 1]
        sequence = sequences.values[start:end]
        window = windows.values[windows.offsets[row] : windows.offsets[row + 1]]
        _trace(_fill(sequence, window), sequence, window, facing[start:end])
    return facing


@njit(cache=True)
def _fill(sequence: np.ndarray, window: np.ndarray) -> np.ndarray:
    """Gotoh's scores. Cell (i + 1, lane) ends at letter i and window position i + lane."""
    lanes = len(window) - len(sequence) + 1
    scores = np.zeros((len(sequence) + 1, lanes), np.int32)
    skipping_letters = np.zeros(lanes + 1, np.int32)
    for i, letter in enumerate(sequence):
        skipping_window = 0
        for lane in range(lanes):
            paired = scores[i, lane] + _pair_score(letter, window[i + lane])
            score = max(0, paired, skipping_letters[lane + 1], skipping_window)
            scores[i + 1, lane] = score
            skipping_window = max(skipping_window, score - GAP_OPEN) - GAP_BASE
            skipping_letters[lane] = max(skipping_letters[lane + 1], score - GAP_OPEN) - GAP_BASE
    return scores


@njit(cache=True)
def _trace(scores: np.ndarray, sequence: np.ndarray, window: np.ndarray, out: np.ndarray) -> None:
    lanes = scores.shape[1]
    best = scores.argmax()
    i, lane = best // lanes, best % lanes
    while scores[i, lane] > 0:
        score = scores[i, lane]
        if score == scores[i - 1, lane] + _pair_score(sequence[i - 1], window[i - 1 + lane]):
            i -= 1
            out[i] = i + lane
            continue
        for gap in range(1, lanes):
            before = score + GAP_OPEN + gap * GAP_BASE
            if gap <= lane and scores[i, lane - gap] == before:
                lane -= gap
                break
            if gap <= i and lane + gap < lanes and scores[i - gap, lane + gap] == before:
                i, lane = i - gap, lane + gap
                break


@njit(cache=True, inline="always")
def _pair_score(one: int, other: int) -> int:
    return MATCH if one == other != N else MISMATCH
