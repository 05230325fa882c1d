"""Sums over interior loops, in time that is linear in the largest loop size.

A loop whose shorter gap is 0, 1 or at least 2 is a bulge, a 1 x n loop or generic, and weighs the
product of one factor for its shape and one for each pair. With the shorter gap fixed, the far
pairs of all loops lie along one row and one column. Generic loops with longer gaps on both
sides come from the sums of the next cell inward, because their asymmetry is the same.

The sums look from (i, j) to larger i and smaller j. The outside pass mirrors its coordinates.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit

from mirscan.folding.energies import BULGE, GENERIC, LARGEST_LOOP, ONE_BY_MANY
from mirscan.folding.partition.loops import Loops, facing

KIND_OF_GAP = (BULGE, ONE_BY_MANY, GENERIC)
GAPS = len(KIND_OF_GAP)
GENERIC_GAP = 2
SMALLEST_EXCESS = 2  # of size over twice the shorter gap; smaller loops are tabulated
EXCESSES = 32
RING = 4  # the columns in use: the current one and one for each gap
MARGIN = EXCESSES + 8

# Sums may be reordered, so that they vectorise, but an overflow must still show as one.
_OPTIONS: dict[str, Any] = {
    "_nrt": False,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract"},
}
summing = njit(cache=True, **_OPTIONS)
_INLINE: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True}
summing_inline = njit(**_OPTIONS, **_INLINE)


class Sweep(NamedTuple):
    """Far pairs' sums, with their own factor included, in both orientations."""

    by_column: np.ndarray  # [gap, j % RING, i]
    by_row: np.ndarray  # [gap, i, -j], with j counted back from the end of the sequence
    generic: np.ndarray  # [i, 2 + excess]: the current column's generic loops, by size
    asymmetry: np.ndarray  # [difference between the gaps]
    sizes: np.ndarray  # [gap, excess]
    scaled_sizes: np.ndarray


def new_sweep(weights: Loops, longest: int) -> Sweep:
    # The most lopsided loops of the largest size show each even asymmetry, and one base less
    # each odd one. Only their ratios matter, since the size's factor makes up the rest.
    shapes = weights.loop_shape
    half = LARGEST_LOOP // 2
    even = shapes[half - np.arange(half - 1), half + np.arange(half - 1)] / shapes[half, half]
    asymmetry = np.maximum(np.sqrt(even[1]) ** np.arange(EXCESSES), even[-1])
    sizes = np.zeros((GAPS, EXCESSES))
    for gap in range(GAPS):
        excesses = np.arange(SMALLEST_EXCESS, LARGEST_LOOP - 2 * gap + 1)
        sizes[gap, excesses] = shapes[gap, gap + excesses]
    sizes[GENERIC_GAP] /= asymmetry
    asymmetry[0] /= 2  # the row and the column share their first cell
    side = longest + MARGIN
    return Sweep(
        np.empty((GAPS, RING, side)),
        np.empty((GAPS, side, side)),
        np.empty((side, 2 + EXCESSES)),
        asymmetry,
        sizes,
        np.empty_like(sizes),
    )


@summing_inline
def clear(values: np.ndarray, count: int) -> None:
    for index in range(count):
        values[index] = 0


@summing_inline
def dot(left: np.ndarray, right: np.ndarray) -> float:
    total = 0.0
    for index in range(len(left)):
        total += left[index] * right[index]
    return total


@summing
def start_sweep(sweep: Sweep, length: int, scales: np.ndarray) -> None:
    for gap in range(GAPS):
        for excess in range(EXCESSES):
            sweep.scaled_sizes[gap, excess] = (
                sweep.sizes[gap, excess] * scales[2 * gap + excess + 2]
            )
        for slot in range(RING):
            clear(sweep.by_column[gap, slot], length + MARGIN)
        for i in range(length + RING):
            clear(sweep.by_row[gap, i], length + MARGIN)
    for i in range(length + RING):
        clear(sweep.generic[i], 2 + EXCESSES)


@summing_inline
def _far_pairs(
    sweep: Sweep, length: int, gap: int, i: int, j: int
) -> tuple[np.ndarray, np.ndarray]:
    p, q = i + 1 + gap, j - 1 - gap
    return sweep.by_column[gap, q % RING, p:], sweep.by_row[gap, p, length + 1 - q :]


@summing
def start_column(sweep: Sweep, length: int, j: int, first: int, last: int) -> None:
    """Bring the generic loops of rows `first` to `last` forward from the previous column."""
    for gap in range(GAPS):
        clear(sweep.by_column[gap, j % RING], length + 1)
    asymmetry = sweep.asymmetry
    for i in range(first, last + 1):
        column, row = _far_pairs(sweep, length, GENERIC_GAP, i, j)
        sums, smaller = sweep.generic[i, 2:], sweep.generic[i + 1]
        for excess in range(len(asymmetry)):
            sums[excess] = smaller[excess] + asymmetry[excess] * (column[excess] + row[excess])


@summing_inline
def sum_loops(
    sweep: Sweep, length: int, i: int, j: int, factors: tuple[float, float, float]
) -> float:
    """The weight of all untabulated loops at (i, j), whose own `factors` are given by gap."""
    bulge_column, bulge_row = _far_pairs(sweep, length, 0, i, j)
    narrow_column, narrow_row = _far_pairs(sweep, length, 1, i, j)
    generic, sizes = sweep.generic[i, 2:], sweep.scaled_sizes
    total = 0.0
    for excess in range(sizes.shape[1]):
        total += (
            factors[0] * (sizes[0, excess] * (bulge_column[excess] + bulge_row[excess]))
            + factors[1] * (sizes[1, excess] * (narrow_column[excess] + narrow_row[excess]))
            + factors[2] * (sizes[2, excess] * generic[excess])
        )
    return total


@summing_inline
def record_pair(
    sweep: Sweep, length: int, i: int, j: int, weight: float, factors: tuple[float, float, float]
) -> None:
    for gap in range(GAPS):
        sweep.by_column[gap, j % RING, i] = weight * factors[gap]
        sweep.by_row[gap, i, length + 1 - j] = weight * factors[gap]


@summing_inline
def pair_factors(weights: Loops, letters: np.ndarray, i: int, j: int) -> tuple[float, float, float]:
    """By gap, a pair's factor in the loop that lies after i and before j."""
    return (
        facing(weights, weights.loop_mismatch[BULGE], letters, i, j),
        facing(weights, weights.loop_mismatch[ONE_BY_MANY], letters, i, j),
        facing(weights, weights.loop_mismatch[GENERIC], letters, i, j),
    )
