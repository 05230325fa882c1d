"""The entropy of folding, from how a structure's free energy changes with temperature."""

import numpy as np
from numba import njit

from mirscan.features.batch import Batch
from mirscan.folding.energies import LARGEST_LOOP, NO_NEIGHBOUR, SMALLEST_HAIRPIN
from mirscan.folding.partition.loops import (
    TABULATED_SHAPES,
    Loops,
    facing,
    loops_as_energies,
    special_hairpin,
    stem,
)

STEP = 10.0  # kelvins to either side


def folding_entropies(batch: Batch) -> np.ndarray:
    """In cal/(mol K)."""
    colder, warmer = (structure_energies(batch, batch.temperature + step) for step in (-STEP, STEP))
    return 1000 * (colder - warmer) / (2 * STEP)


def structure_energies(batch: Batch, temperature: float) -> np.ndarray:
    """The free energy of each row's own structure, in kcal/mol."""
    return _energies(loops_as_energies(temperature), *batch.codes, batch.partners)


@njit(cache=True)
def _energies(
    loops: Loops, codes: np.ndarray, offsets: np.ndarray, pair_table: np.ndarray
) -> np.ndarray:
    energies = np.zeros(len(offsets) - 1)
    for row in range(len(energies)):
        letters = codes[offsets[row] : offsets[row + 1]]
        partners = pair_table[offsets[row] : offsets[row + 1]]
        exterior_from = 0
        for i, j in enumerate(partners):
            if j > i:
                energies[row] += _closed_loop(loops, letters, partners, i, j)
            if j > i >= exterior_from:
                before = letters[i - 1] if i > 0 else NO_NEIGHBOUR
                after = letters[j + 1] if j + 1 < len(letters) else NO_NEIGHBOUR
                pair = loops.pair_type[letters[i], letters[j]]
                energies[row] += loops.exterior_stem[pair, before, after]
                exterior_from = j
    return energies


@njit(cache=True)
def _closed_loop(loops: Loops, letters: np.ndarray, partners: np.ndarray, i: int, j: int) -> float:
    branches, as_multiloop = 0, stem(loops, loops.multiloop_closing, letters, j, i)
    p = q = position = i + 1
    while position < j:
        if partners[position] > position:
            p, q = position, partners[position]
            branches += 1
            as_multiloop += stem(loops, loops.multiloop_stem, letters, p, q)
            position = q
        position += 1
    if branches == 0:
        return _hairpin_loop(loops, letters, i, j)
    return _interior_loop(loops, letters, i, j, p, q) if branches == 1 else as_multiloop


@njit(cache=True)
def _hairpin_loop(loops: Loops, letters: np.ndarray, i: int, j: int) -> float:
    special, size = special_hairpin(loops, letters, i, j), j - i - 1
    if special >= 0:
        return loops.special_hairpins[special]
    if size == SMALLEST_HAIRPIN:
        pair = loops.pair_type[letters[i], letters[j]]
        return loops.hairpin_size[size] + loops.triloop_closing[pair]
    return loops.hairpin_size[size] + facing(loops, loops.hairpin_mismatch, letters, i, j)


@njit(cache=True)
def _interior_loop(loops: Loops, letters: np.ndarray, i: int, j: int, p: int, q: int) -> float:
    five, three = p - i - 1, j - q - 1
    if five + three > LARGEST_LOOP:
        raise ValueError("an interior loop is larger than folding allows")
    for shape in range(len(TABULATED_SHAPES)):
        if TABULATED_SHAPES[shape, 0] == five and TABULATED_SHAPES[shape, 1] == three:
            outer = loops.pair_type[letters[i], letters[j]]
            inner = loops.pair_type[letters[q], letters[p]]
            table = loops.tabulated[shape, outer, inner]
            return table[letters[i + 1], letters[j - 1], letters[p - 1], letters[q + 1]]
    mismatch = loops.loop_mismatch[loops.loop_kind[five, three]]
    pairs = facing(loops, mismatch, letters, i, j) + facing(loops, mismatch, letters, q, p)
    return loops.loop_shape[five, three] + pairs
