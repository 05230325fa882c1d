"""The one rule that accepts a match, whichever aligner proposed its place."""

from typing import NamedTuple

import numpy as np
from numba import njit

from mirscan.sequence.alphabet import N, Ragged

MIN_IDENTITY_PERCENT = 90  # of the alignment's columns
MIN_COVERAGE_PERCENT = 80  # of the precursor
PENALTY = 3  # for a mismatch or a gap's base, against 1 for an identical base
BAND = 12  # how far gaps may carry an alignment from the proposed diagonal

# A cell packs its path's score, identical bases, first row and first lane, highest first.
# `max` then carries them all along, and no traceback is needed.
LANE_BITS, FIELD_BITS = 8, 18
MAX_LENGTH = (1 << FIELD_BITS) - 1
IDENTICAL_SHIFT = LANE_BITS + FIELD_BITS
SCORE_SHIFT = IDENTICAL_SHIFT + FIELD_BITS
SAME = (1 << SCORE_SHIFT) + (1 << IDENTICAL_SHIFT)
DIFFERENT = -PENALTY << SCORE_SHIFT
LANES = 2 * BAND + 1


class Proposals(NamedTuple):
    """Places to look at. Positions count along all the pieces laid end to end."""

    row: np.ndarray  # in `both_strands(precursors)`
    diagonal: np.ndarray  # where the row's first base would lie
    anchor: np.ndarray  # a position inside the similar stretch, which tells the piece


@njit(cache=True)
def judge(rows: Ragged, pieces: Ragged, proposals: Proposals) -> np.ndarray:
    """Row, piece, start, end and identical bases of each proposal that is accepted."""
    accepted = np.empty((len(proposals.row), 5), np.int64)
    count = 0
    for index, row in enumerate(proposals.row):
        piece = np.searchsorted(pieces.offsets, proposals.anchor[index], side="right") - 1
        start, end, identical = _judge_place(
            rows.values[rows.offsets[row] : rows.offsets[row + 1]],
            pieces.values[pieces.offsets[piece] : pieces.offsets[piece + 1]],
            proposals.diagonal[index] - pieces.offsets[piece],
        )
        if identical:
            # Assigning the whole row would take two seconds longer to compile.
            for column, value in enumerate((np.int64(row), piece, start, end, identical)):
                accepted[count, column] = value
            count += 1
    return accepted[:count]


@njit(cache=True)
def _judge_place(precursor: np.ndarray, piece: np.ndarray, diagonal: int) -> tuple[int, int, int]:
    length = len(precursor)
    path, last_row, last_lane = _align(precursor, piece, diagonal)
    identical = path >> IDENTICAL_SHIFT & MAX_LENGTH
    columns = identical + (identical - (path >> SCORE_SHIFT)) // PENALTY
    first_row = path >> LANE_BITS & MAX_LENGTH
    if (
        100 * identical < MIN_IDENTITY_PERCENT * columns
        or 100 * (last_row + 1 - first_row) < MIN_COVERAGE_PERCENT * length
    ):
        return 0, 0, 0
    start = diagonal - BAND + (path & (1 << LANE_BITS) - 1)
    end = diagonal - BAND + last_lane + length
    for row in range(max(0, -start), first_row):
        identical += precursor[row] == piece[start + row] != N
    for row in range(last_row + 1, min(length, len(piece) - end + length)):
        identical += precursor[row] == piece[end - length + row] != N
    return max(start, 0), min(end, len(piece)), identical


@njit(cache=True)
def _align(precursor: np.ndarray, piece: np.ndarray, diagonal: int) -> tuple[int, int, int]:
    """Banded Smith-Waterman: the best path, with the row and lane at which it ends."""
    length = len(precursor)
    score_percent = MIN_IDENTITY_PERCENT - PENALTY * (100 - MIN_IDENTITY_PERCENT)
    needed = length * MIN_COVERAGE_PERCENT * score_percent // 10_000
    cells = np.zeros(LANES + 1, np.int64)
    best, best_row, best_lane = 0, -1, 0
    for row in range(length):
        left = row_best = 0
        for lane in range(LANES):
            at = diagonal - BAND + lane + row
            same = 0 <= at < len(piece) and piece[at] == precursor[row] != N
            before = cells[lane] if cells[lane] >> SCORE_SHIFT > 0 else row << LANE_BITS | lane
            from_above = max(before + (SAME if same else DIFFERENT), cells[lane + 1] + DIFFERENT)
            left = cells[lane] = max(from_above, left + DIFFERENT)
            row_best = max(row_best, left)
        if row_best >> SCORE_SHIFT > best >> SCORE_SHIFT:
            best, best_row, best_lane = row_best, row, int(cells.argmax())
        reachable = max(row_best >> SCORE_SHIFT, 0) + length - 1 - row
        if reachable < max(needed, best >> SCORE_SHIFT):
            break
    return best, best_row, best_lane


@njit(cache=True)
def best_at_each_place(
    precursor: np.ndarray,
    start: np.ndarray,
    end: np.ndarray,
    forward: np.ndarray,
    identical: np.ndarray,
    best_first: np.ndarray,
) -> np.ndarray:
    """Which matches stay when those of one precursor overlap by over half.

    The best stays, and its mirror image if they tie. Matches come sorted by precursor and start.
    """
    kept = np.zeros(len(precursor), np.bool_)
    beaten = np.zeros(len(precursor), np.bool_)
    for one in best_first:
        if beaten[one]:
            continue
        kept[one] = True
        length = end[one] - start[one]
        for step in (-1, 1):
            other = one + step
            while (
                0 <= other < len(precursor)
                and precursor[other] == precursor[one]
                and abs(start[other] - start[one]) < length
            ):
                shared = min(end[one], end[other]) - max(start[one], start[other])
                tied = forward[other] != forward[one] and identical[other] == identical[one]
                beaten[other] |= 2 * shared > length and not tied
                other += step
    return kept
