"""The energy model loop by loop, either as energies, which add, or as weights, which multiply."""

from functools import cache
from typing import NamedTuple

import numpy as np

from mirscan.folding.energies import (
    LARGEST_LOOP,
    LARGEST_SPECIAL_HAIRPIN,
    NO_NEIGHBOUR,
    SMALL_SHAPES,
    TWO_BY_THREE,
    loop_energies,
    loop_kind,
)
from mirscan.folding.vectors import inlined
from mirscan.sequence.alphabet import LETTER_COUNT, LETTERS

GAS_CONSTANT = 1.98717e-3  # kcal/(mol K), to ViennaRNA's digits
ZERO_CELSIUS = 273.15
SMOOTHING_UNIT = 0.1  # kcal/mol

# Loops of these shapes are looked up whole.
TABULATED_SHAPES = np.array([*SMALL_SHAPES, (2, 3), (3, 2)], np.uint8)


class Loops(NamedTuple):
    """Indexed like `LoopEnergies`, whose fields of the same names these are."""

    pair_type: np.ndarray
    loop_kind: np.ndarray  # [5' gap, 3' gap]
    special_words: np.ndarray  # the special hairpins' letters, as digits after a leading 1
    tabulated: np.ndarray  # `small_loops` for each of TABULATED_SHAPES
    loop_shape: np.ndarray
    loop_mismatch: np.ndarray
    hairpin_size: np.ndarray
    hairpin_mismatch: np.ndarray
    triloop_closing: np.ndarray
    special_hairpins: np.ndarray
    multiloop_closing: np.ndarray  # [type (j, i), j - 1, i + 1], with the pair's stem term
    multiloop_stem: np.ndarray
    exterior_stem: np.ndarray


def thermal_energy(temperature: float) -> float:
    """RT in kcal/mol, at a temperature in Celsius."""
    return GAS_CONSTANT * (temperature + ZERO_CELSIUS)


@cache
def loops_as_energies(temperature: float) -> Loops:
    """In kcal/mol."""
    model = loop_energies(temperature)
    mismatch = model.loop_mismatch[TWO_BY_THREE]
    outer, inner, a, b, c, d = np.ix_(*map(np.arange, model.small_loops[0, 0].shape))
    two_by_three = model.loop_shape[2, 3] + mismatch[outer, a, b] + mismatch[inner, d, c]
    tabulated = [model.small_loops.get(tuple(shape), two_by_three) for shape in TABULATED_SHAPES]
    energies = (
        np.stack(tabulated),
        model.loop_shape,
        model.loop_mismatch,
        model.hairpin_size,
        model.hairpin_mismatch,
        model.triloop_closing,
        np.array(list(model.special_hairpins.values())),
        model.multiloop_closing + model.multiloop_stem,
        model.multiloop_stem,
        model.exterior_stem,
    )
    gaps = range(LARGEST_LOOP + 1)
    digits = ["".join(str(LETTERS.index(x)) for x in loop) for loop in model.special_hairpins]
    return Loops(
        model.pair_type.astype(np.uint8, order="C"),
        np.array([[loop_kind(five, three) for three in gaps] for five in gaps]),
        np.array([int("1" + word, LETTER_COUNT) for word in digits]),
        *(np.ascontiguousarray(table) / 100 for table in energies),
    )


@cache
def loops_as_weights(temperature: float) -> Loops:
    """Boltzmann factors."""
    energies = _smooth_dangles(loops_as_energies(temperature))
    weights = (np.exp(-table / thermal_energy(temperature)) for table in energies[3:])
    return Loops(*energies[:3], *weights)


def _smooth_dangles(energies: Loops) -> Loops:
    """ViennaRNA's partition function rounds off the corner where dangles are capped at zero."""
    bare = energies.exterior_stem[:, NO_NEIGHBOUR, NO_NEIGHBOUR, None, None]
    gain = (bare - energies.exterior_stem) / SMOOTHING_UNIT
    joint = np.sqrt(3) / 2  # where the curve meets the straight line
    curve = (np.sin(gain + np.pi / 6 - joint) + 1) ** 2 / (3 * joint)
    bonus = np.where(gain < joint, curve - gain, 0) * SMOOTHING_UNIT
    bonus[:, NO_NEIGHBOUR, NO_NEIGHBOUR] = 0
    # Stems in multiloops have the same dangles as exterior ones.
    inner_bonus = bonus[:, :LETTER_COUNT, :LETTER_COUNT]
    return energies._replace(
        exterior_stem=energies.exterior_stem - bonus,
        multiloop_stem=energies.multiloop_stem - inner_bonus,
        multiloop_closing=energies.multiloop_closing - inner_bonus,
    )


@cache
def tabulated_by_words(temperature: float) -> np.ndarray:
    """Weights by [shape, word (j, j - 1, q + 1, q), word (i, i + 1, p - 1, p)], for speed."""
    weights = loops_as_weights(temperature)
    j, before_j, after_q, q, i, after_i, before_p, p = np.indices([LETTER_COUNT] * 8, sparse=True)
    outer, inner = weights.pair_type[i, j], weights.pair_type[q, p]
    contexts = outer, inner, after_i, before_j, before_p, after_q
    tables = [table[contexts] for table in weights.tabulated.astype(np.float32)]
    return np.stack(tables).reshape(len(tables), LETTER_COUNT**4, LETTER_COUNT**4)


@inlined
def facing(loops: Loops, table: np.ndarray, letters: np.ndarray, i: int, j: int) -> float:
    """A pair's term in the loop that lies after i and before j; swap them for the loop outside."""
    return table[loops.pair_type[letters[i], letters[j]], letters[i + 1], letters[j - 1]]


@inlined
def stem(loops: Loops, table: np.ndarray, letters: np.ndarray, i: int, j: int) -> float:
    """A pair's term in the loop that lies before i and after j."""
    return table[loops.pair_type[letters[i], letters[j]], letters[i - 1], letters[j + 1]]


@inlined
def special_hairpin(loops: Loops, letters: np.ndarray, i: int, j: int) -> int:
    """The index of the special hairpin that (i, j) closes, or -1."""
    if j - i - 1 <= LARGEST_SPECIAL_HAIRPIN:
        word = 1
        for position in range(i, j + 1):
            word = LETTER_COUNT * word + letters[position]
        for index in range(len(loops.special_words)):
            if loops.special_words[index] == word:
                return index
    return -1
