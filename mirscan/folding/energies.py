"""ViennaRNA's energy model as arrays, in units of 0.01 kcal/mol.

Every number is asked of ViennaRNA. A pair (i, j) encloses a pair (p, q) across a loop whose
*shape* is its unpaired bases on the 5' and 3' sides. Tables are indexed by pair type (0 for
letters that cannot pair) and by letter code.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from itertools import product

import numpy as np
import RNA

from mirscan.limits import LONGEST_FOLD
from mirscan.sequence.alphabet import LETTER_COUNT, N

LARGEST_SPECIAL_HAIRPIN = 6
LARGEST_LOOP = 30
SMALLEST_HAIRPIN = 3
PAIR_TYPES = 7
NO_NEIGHBOUR = LETTER_COUNT  # stands for the base beyond a sequence's end

# These shapes have an energy for every combination of letters.
SMALL_SHAPES = ((0, 0), (1, 0), (0, 1), (1, 1), (1, 2), (2, 1), (2, 2))
# In all other loops, each of the two pairs adds a term of its own, which depends on the kind.
BULGE, ONE_BY_MANY, TWO_BY_THREE, GENERIC = range(4)
SHAPE_OF_KIND = ((0, 2), (1, 3), (2, 3), (3, 3))

_PLAIN_PAIR = 1  # C-G, which carries no terminal penalty


@dataclass(frozen=True)
class LoopEnergies:
    pair_type: np.ndarray  # [5' letter, 3' letter]
    # Per small shape: [type (i, j), type (q, p), letters at i + 1, j - 1, p - 1, q + 1]
    small_loops: dict[tuple[int, int], np.ndarray]
    loop_shape: np.ndarray  # [5' gap, 3' gap], for the other shapes
    # [kind, type (i, j), i + 1, j - 1] and, for the inner pair, [kind, type (q, p), q + 1, p - 1]
    loop_mismatch: np.ndarray
    hairpin_size: np.ndarray  # [unpaired bases]
    hairpin_mismatch: np.ndarray  # [type, i + 1, j - 1], for loops of four or more
    triloop_closing: np.ndarray  # [type], which replaces the mismatch in loops of three
    special_hairpins: dict[str, int]  # whole energies, by the loop with its closing pair
    multiloop_closing: int  # the closing pair also counts as a stem, seen from inside
    multiloop_stem: np.ndarray  # [type, i - 1, j + 1]; unpaired bases are free
    exterior_stem: np.ndarray  # [type, i - 1, j + 1], either of which may be NO_NEIGHBOUR


def loop_kind(five_prime_gap: int, three_prime_gap: int) -> int:
    """The kind of a loop that is not one of the small shapes."""
    shorter, longer = sorted((five_prime_gap, three_prime_gap))
    if shorter < 2:
        return ONE_BY_MANY if shorter else BULGE
    return TWO_BY_THREE if longer == 3 and shorter == 2 else GENERIC


@cache
def loop_energies(temperature: float) -> LoopEnergies:
    details = RNA.md(temperature=temperature)
    parameters = RNA.param(details)

    def plain_loop(shape: tuple[int, int], pair: int = _PLAIN_PAIR, a: int = N, b: int = N) -> int:
        return RNA.E_IntLoop(*shape, pair, _PLAIN_PAIR, a, b, N, N, parameters)

    def hairpin(size: int, pair: int = _PLAIN_PAIR, a: int = N, b: int = N) -> int:
        return RNA.E_Hairpin(size, pair, a, b, "N" * 10, parameters)

    def exterior_stem(pair: int, *neighbours: int) -> int:
        return RNA.E_ExtLoop(
            pair, *(-1 if x == NO_NEIGHBOUR else x for x in neighbours), parameters
        )

    gaps = range(LARGEST_LOOP + 1)
    sizes = range(SMALLEST_HAIRPIN, LONGEST_FOLD)
    return LoopEnergies(
        pair_type=np.array(details.pair)[:LETTER_COUNT, :LETTER_COUNT],
        small_loops={shape: _small_loop(shape, parameters) for shape in SMALL_SHAPES},
        loop_shape=np.array(
            [[plain_loop((a, b)) if a + b <= LARGEST_LOOP else 0 for b in gaps] for a in gaps]
        ),
        loop_mismatch=np.array(
            [_tabulate(partial(plain_loop, shape)) - plain_loop(shape) for shape in SHAPE_OF_KIND]
        ),
        hairpin_size=np.array([0] * SMALLEST_HAIRPIN + [hairpin(size) for size in sizes]),
        hairpin_mismatch=_tabulate(partial(hairpin, 5)) - hairpin(5),
        triloop_closing=_tabulate(partial(hairpin, 3))[:, N, N] - hairpin(3),
        special_hairpins=_special_hairpins(parameters),
        multiloop_closing=parameters.MLclosing,
        multiloop_stem=_tabulate(lambda *context: RNA.E_MLstem(*context, parameters)),
        exterior_stem=_tabulate(exterior_stem, LETTER_COUNT + 1),
    )


def _tabulate(energy: Callable[..., int], letters: int = LETTER_COUNT) -> np.ndarray:
    table = np.zeros((PAIR_TYPES, letters, letters), dtype=np.int64)
    for context in product(range(1, PAIR_TYPES), range(letters), range(letters)):
        table[context] = energy(*context)
    return table


def _small_loop(shape: tuple[int, int], parameters: RNA.param) -> np.ndarray:
    # A gap of one base is described by its first letter alone, and a stack or bulge by none.
    five, three = shape if min(shape) else (0, 0)
    letters = [LETTER_COUNT if used else 1 for used in (five > 0, three > 0, five > 1, three > 1)]
    table = np.zeros((PAIR_TYPES, PAIR_TYPES, *letters), dtype=np.int64)
    pairs = range(1, PAIR_TYPES)
    for outer, inner, a, b, c, d in product(pairs, pairs, *map(range, letters)):
        neighbours = a, b, c if five > 1 else a, d if three > 1 else b
        table[outer, inner, a, b, c, d] = RNA.E_IntLoop(
            *shape, outer, inner, *neighbours, parameters
        )
    return np.broadcast_to(table, (PAIR_TYPES, PAIR_TYPES) + (LETTER_COUNT,) * 4)


def _special_hairpins(parameters: RNA.param) -> dict[str, int]:
    loops = f"{parameters.Triloops} {parameters.Tetraloops} {parameters.Hexaloops}".split()
    return {
        loop: RNA.E_Hairpin(len(loop) - 2, _PLAIN_PAIR, N, N, loop, parameters) for loop in loops
    }
