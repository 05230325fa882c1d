"""The energy model, rearranged for the kernel.

A *term* is an energy of the pair (i, j) that depends only on a few letters at i, its *row word*,
and a few at j, its *column word*. Its table is indexed by those two words.
"""

from functools import cache
from itertools import count
from typing import NamedTuple

import numpy as np

from mirscan.folding.energies import (
    GENERIC,
    LARGEST_LOOP,
    SHAPE_OF_KIND,
    SMALL_SHAPES,
    SMALLEST_HAIRPIN,
    LoopEnergies,
    loop_energies,
    loop_kind,
)
from mirscan.folding.vectors import INFINITY, LANES, aligned_zeros, inlined
from mirscan.sequence.alphabet import LETTER_COUNT, LETTERS, offsets_of

# Terms, in order: the small loops; a loop's outer and inner pair, by kind; then one each.
KINDS = len(SHAPE_OF_KIND)
OUTER = len(SMALL_SHAPES)
INNER = OUTER + KINDS
HAIRPIN, CLOSING, BRANCH, EXTERIOR, TERMS = range(INNER + KINDS, INNER + KINDS + 5)

# A word is read forwards or backwards from its position, and is at most this long.
FORWARDS, BACKWARDS = range(2)
LONGEST_WORD = 4
WORDS = LETTER_COUNT**LONGEST_WORD
SHORTEST_SPAN = SMALLEST_HAIRPIN + 1  # of j - i

# By kind of loop. The size from which a loop counts as long affects speed, not results.
NARROWEST_GAP = (0, 1, 2, 2)
LONG = (10, 7, LARGEST_LOOP + 1, 12)


class Model(NamedTuple):
    pair_type: np.ndarray
    term_energies: np.ndarray  # every term's table of [column word, row word], end to end
    term_starts: np.ndarray
    term_words: np.ndarray  # [term]: row direction, row word length, column word length
    first_alike: np.ndarray  # [term, column word]: the first word with the same energies
    loop_term: np.ndarray  # [5' gap, 3' gap]: a small loop's term, or else OUTER + kind
    loop_shape: np.ndarray  # [5' gap, 3' gap]: what the terms leave out
    loop_floor: np.ndarray  # [5' gap, 3' gap]: the lowest energy that any letters give
    generic_shape: np.ndarray  # [3' gap, 5' gap]: `loop_shape` if generic, or else infinity
    slope: int  # the least that a long loop costs more for each further base
    long_floor: np.ndarray  # [kind]: with the slope, a lower bound on long, lopsided shapes
    hairpin_descending: np.ndarray  # by size, largest first, then a vector of infinities
    triloop_closing: np.ndarray
    special_loops: np.ndarray  # a hash table of `special_key`s
    special_energies: np.ndarray
    exterior_stem: np.ndarray
    lowest_safe: int  # infinity plus any higher energy is still worse than every hairpin loop


class _Term(NamedTuple):
    energies: np.ndarray
    words: tuple[int, int, int]


@cache
def build_model(temperature: float, lane: type) -> Model:
    loops = loop_energies(temperature)
    terms = _terms(loops)
    loop_term, loop_shape, loop_floor = _loop_tables(loops)
    slope = _slope(loops.loop_shape)
    special_loops, special_energies = _special_tables(loops.special_hairpins)
    return Model(
        pair_type=loops.pair_type.astype(np.uint8),
        term_energies=np.concatenate([term.energies.ravel() for term in terms]).astype(np.int16),
        term_starts=offsets_of(np.array([term.energies.size for term in terms])),
        term_words=np.array([term.words for term in terms]),
        first_alike=np.array([_first_alike(term) for term in terms], np.uint16),
        loop_term=loop_term,
        loop_shape=loop_shape.astype(lane),
        loop_floor=loop_floor,
        generic_shape=_generic_shape(loop_term, loop_shape, lane),
        slope=slope,
        long_floor=np.array([_long_floor(loop_shape, kind, slope) for kind in range(KINDS)], lane),
        hairpin_descending=np.r_[loops.hairpin_size[::-1], [INFINITY[lane]] * LANES].astype(lane),
        triloop_closing=loops.triloop_closing.copy(),
        special_loops=special_loops,
        special_energies=special_energies,
        exterior_stem=loops.exterior_stem,
        lowest_safe=-INFINITY[lane] // 12 * 11,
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


def _generic_shape(loop_term: np.ndarray, loop_shape: np.ndarray, lane: type) -> np.ndarray:
    five, three = np.nonzero(loop_term == OUTER + GENERIC)
    table = aligned_zeros((LARGEST_LOOP + 1, LANES), lane)
    table[:] = INFINITY[lane]
    fits = five + three <= LARGEST_LOOP
    table[three, five] = np.where(fits, loop_shape[five, three], INFINITY[lane])
    return table


def _slope(loop_shape: np.ndarray) -> int:
    """The least cost per base of growing a nearly long generic loop equally on both sides."""
    return min(
        int(loop_shape[gap + step, size - gap + step] - loop_shape[gap, size - gap]) // (2 * step)
        for size in (LONG[GENERIC] - 2, LONG[GENERIC] - 1)
        for gap in range(NARROWEST_GAP[GENERIC], size // 2 + 1)
        for step in range(1, (LARGEST_LOOP - size) // 2 + 1)
    )


def _long_floor(loop_shape: np.ndarray, kind: int, slope: int) -> int:
    """The lowest that a long, lopsided shape or one grown from it costs, less the slope."""
    least_asymmetry = LONG[kind] - 2 * NARROWEST_GAP[kind]
    energies = (
        loop_shape[narrow, wide] - slope * (narrow + wide - LONG[kind])
        for narrow in range(LARGEST_LOOP)
        for wide in range(narrow + least_asymmetry, LARGEST_LOOP - narrow + 1)
        if loop_kind(narrow, wide) == kind
    )
    return min(energies, default=0)


def _first_alike(term: _Term) -> np.ndarray:
    """Words count as alike only if they start with the same base, which decides what pairs."""
    rows = term.energies.reshape(LETTER_COUNT ** term.words[2], -1)
    first: dict[tuple[int, bytes], int] = {}
    alike = [
        first.setdefault((word * LETTER_COUNT // len(rows), row.tobytes()), word)
        for word, row in enumerate(rows)
    ]
    return np.pad(alike, (0, WORDS - len(alike)))


@inlined
def special_key(size: int, head: int, tail: int) -> int:
    """The longest words inward from both ends spell out any special hairpin."""
    return (size * WORDS + head) * WORDS + tail


def _special_tables(hairpins: dict[str, int]) -> tuple[np.ndarray, np.ndarray]:
    """Keys and energies, in the smallest table in which no two keys share a remainder."""
    keys = np.array(
        [special_key(len(loop) - 2, _word(loop), _word(loop[::-1])) for loop in hairpins]
    )
    size = next(size for size in count(1) if len(set(keys % size)) == len(keys))
    table = np.zeros((2, size), np.int32)
    table[:, keys % size] = keys, list(hairpins.values())
    return table[0], table[1]


def _word(letters: str) -> int:
    return int("".join(str(LETTERS.index(x)) for x in letters[:LONGEST_WORD]), LETTER_COUNT)
