"""Triplet elements: a base, and whether it and its two neighbours are paired.

Each tool counts them over other positions, so the variants are not interchangeable.
"""

from itertools import product

import numpy as np

from mirscan.arrays import ratio
from mirscan.features.batch import Batch
from mirscan.features.counting import UNCOUNTED, Columns, named, shares, shifted, tally
from mirscan.sequence.alphabet import LETTERS, A, N

PATTERNS = ["".join(states) for states in product(".(", repeat=3)]
XUE_ORDER = [base + pattern for base in "AGCU" for pattern in PATTERNS]
MIRNAFE_ORDER = [base + pattern for pattern in reversed(PATTERNS) for base in "ACGU"]


def xue_triplets(batch: Batch) -> Columns:
    """Triplet-SVM's and iMiRNA-SSF's: without the hairpin loops and the dangling ends."""
    positions, outline = batch.positions, batch.outline
    inside = (positions >= batch.spread(outline.paired_start)) & (
        positions < batch.spread(outline.paired_end)
    )
    return _columns(shares(_count(batch, inside & ~batch.in_hairpin_loop, XUE_ORDER)), XUE_ORDER)


def whole_triplets(batch: Batch) -> Columns:
    """XGEM's: every position."""
    counts = _count(batch, np.ones_like(batch.paired), XUE_ORDER)
    return _columns(ratio(counts, batch.lengths[:, None]), XUE_ORDER)


def arm_triplets(batch: Batch) -> Columns:
    """miRNAfe's: the windows within one arm, or all windows unless there is just one loop."""
    outside_arms = batch.in_hairpin_loop & batch.spread(batch.outline.loop_count == 1)
    for_neighbours = [shifted(outside_arms, batch.offsets, step, True) for step in (-1, 1)]
    counted = ~(outside_arms | for_neighbours[0] | for_neighbours[1])
    return _columns(shares(_count(batch, counted, MIRNAFE_ORDER)), MIRNAFE_ORDER)


def paired_triplets(batch: Batch) -> Columns:
    """HuntMi's: only the bases that are paired, like both of their neighbours."""
    counts = _count(batch, batch.paired, [f"{base}(((" for base in "AUGC"])
    return named((f"tri_{base}" for base in "AUGC"), ratio(counts, batch.lengths[:, None] - 1))


def _count(batch: Batch, counted: np.ndarray, elements: list[str]) -> np.ndarray:
    paired, letters = batch.paired.astype(np.int16), batch.codes.values.astype(np.int16)
    before, after = (shifted(paired, batch.offsets, step, 0) for step in (-1, 1))
    classes = 8 * (letters - A) + 4 * before + 2 * paired + after
    counts = tally(np.where(counted & (letters != N), classes, UNCOUNTED), batch.offsets, 32)
    return counts[:, [8 * (LETTERS.index(e[0]) - A) + PATTERNS.index(e[1:]) for e in elements]]


def _columns(matrix: np.ndarray, elements: list[str]) -> Columns:
    return named((f"triplet_{element}" for element in elements), matrix)
