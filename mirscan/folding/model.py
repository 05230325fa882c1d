"""The energy model, rearranged for the kernel.

A *term* is an energy of the pair (i, j) that depends only on a few letters at i, its *row word*,
and a few at j, its *column word*. Its table is indexed by those two words.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from mirscan.folding.energies import (
    GENERIC,
    LARGEST_LOOP,
    SHAPE_OF_KIND,
    SMALL_SHAPES,
    LoopEnergies,
    loop_energies,
    loop_kind,
)
from mirscan.folding.vectors import INFINITY, LANES
from mirscan.sequence.alphabet import LETTER_COUNT, LETTERS, offsets_of

# Terms, in order: the small loops; a loop's outer and inner pair, by kind; then one each.
KINDS = len(SHAPE_OF_KIND)
OUTER = len(SMALL_SHAPES)
INNER = OUTER + KINDS
HAIRPIN, CLOSING, BRANCH, EXTERIOR, TERMS = range(INNER + KINDS, INNER + KINDS + 5)

# A word is read forwards or backwards from its position, and is at most this long.
FORWARDS, BACKWARDS = range(2)
LONGEST_WORD = 4
LARGEST_SPECIAL_HAIRPIN = 6
BITS_PER_LETTER = 3


class Model(NamedTuple):
    pair_type: np.ndarray
    term_energies: np.ndarray  # every term's table of [column word, row word], end to end
    term_starts: np.ndarray
    term_words: np.ndarray  # [term]: row direction, row word length, column word length
    loop_term: np.ndarray  # [5' gap, 3' gap]: a small loop's term, or else OUTER + kind
    loop_shape: np.ndarray  # [5' gap, 3' gap]: what the terms leave out
    loop_floor: np.ndarray  # [5' gap, 3' gap]: the lowest energy that any letters give
    generic_size: np.ndarray  # [unpaired bases]
    generic_asymmetry: np.ndarray  # [difference between the gaps]
    hairpin_descending: np.ndarray  # by size, largest first, then a vector of infinities
    triloop_closing: np.ndarray
    special_loops: np.ndarray  # letters packed after a leading 1
    special_energies: np.ndarray
    exterior_stem: np.ndarray


class _Term(NamedTuple):
    energies: np.ndarray
    words: tuple[int, int, int]


@cache
def build_model(temperature: float, lane: type) -> Model:
    loops = loop_energies(temperature)
    terms = _terms(loops)
    loop_term, loop_shape, loop_floor = _loop_tables(loops)
    generic_size, generic_asymmetry = _split_generic(loops.loop_shape, INFINITY[lane])
    return Model(
        pair_type=loops.pair_type.astype(np.uint8),
        term_energies=np.concatenate([term.energies.ravel() for term in terms]).astype(np.int16),
        term_starts=offsets_of(np.array([term.energies.size for term in terms])),
        term_words=np.array([term.words for term in terms]),
        loop_term=loop_term,
        loop_shape=loop_shape.astype(lane),
        loop_floor=loop_floor,
        generic_size=generic_size.astype(lane),
        generic_asymmetry=generic_asymmetry.astype(lane),
        hairpin_descending=np.r_[loops.hairpin_size[::-1], [INFINITY[lane]] * LANES].astype(lane),
        triloop_closing=loops.triloop_closing.copy(),
        special_loops=np.array([_packed(loop) for loop in loops.special_hairpins], np.int32),
        special_energies=np.array(list(loops.special_hairpins.values()), np.int32),
        exterior_stem=loops.exterior_stem,
    )


def _letters(row_length: int, column_length: int) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Index arrays that span a term's table. Each word starts with the paired base."""
    axes = list(np.indices((LETTER_COUNT,) * (column_length + row_length), sparse=True))
    return axes[column_length:], axes[:column_length]


def _terms(loops: LoopEnergies) -> list[_Term]:
    (i, beside_i), (j, beside_j) = _letters(2, 2)
    pair, reversed_pair = loops.pair_type[i, j], loops.pair_type[j, i]
    inward, outward = (FORWARDS, 2, 2), (BACKWARDS, 2, 2)
    closing = loops.multiloop_closing + loops.multiloop_stem[reversed_pair, beside_j, beside_i]
    return [
        *(_small_loop_term(loops, shape) for shape in SMALL_SHAPES),
        *(_Term(table[pair, beside_i, beside_j], inward) for table in loops.loop_mismatch),
        *(
            _Term(table[reversed_pair, beside_j, beside_i], outward)
            for table in loops.loop_mismatch
        ),
        _Term(loops.hairpin_mismatch[pair, beside_i, beside_j], inward),
        _Term(closing, inward),
        _Term(loops.multiloop_stem[pair, beside_i, beside_j], outward),
        _Term(loops.exterior_stem[pair, beside_i, beside_j], outward),
    ]


def _small_loop_term(loops: LoopEnergies, shape: tuple[int, int]) -> _Term:
    row, column = _letters(shape[0] + 2, shape[1] + 2)
    outer, inner = loops.pair_type[row[0], column[0]], loops.pair_type[column[-1], row[-1]]
    energies = loops.small_loops[shape][outer, inner, row[1], column[1], row[-2], column[-2]]
    return _Term(energies, (FORWARDS, len(row), len(column)))


def _loop_tables(loops: LoopEnergies) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    gaps = range(LARGEST_LOOP + 1)
    kinds = np.array([[loop_kind(five, three) for three in gaps] for five in gaps])
    term, shape = OUTER + kinds, loops.loop_shape.copy()
    floor = shape + 2 * loops.loop_mismatch.min(axis=(1, 2, 3))[kinds]
    for index, small in enumerate(SMALL_SHAPES):
        term[small], shape[small], floor[small] = index, 0, loops.small_loops[small].min()
    return term, shape, floor


def _split_generic(loop_shape: np.ndarray, infinity: int) -> tuple[np.ndarray, np.ndarray]:
    """Separate a generic loop's energy into one part for size and one for asymmetry."""
    half = LARGEST_LOOP // 2
    even = [loop_shape[half - shift, half + shift] for shift in range(half - 1)]
    # The penalty is linear up to a cap, so odd differences follow from the even ones.
    step, cap = (even[1] - even[0]) // 2, even[-1] - even[0]
    asymmetry = np.minimum(step * np.arange(LARGEST_LOOP + 1), cap)
    size = np.full(LARGEST_LOOP + 1, infinity)
    for total in range(sum(SHAPE_OF_KIND[GENERIC]), LARGEST_LOOP + 1):
        size[total] = loop_shape[total // 2, total - total // 2] - asymmetry[total % 2]
    return size, asymmetry


def _packed(loop: str) -> int:
    word = 1
    for letter in loop:
        word = word << BITS_PER_LETTER | LETTERS.index(letter)
    return word
