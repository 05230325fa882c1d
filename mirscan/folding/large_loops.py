"""Bulges and interior loops other than the small shapes, for a vector of closing pairs.

Short loops are all tried. Long ones seldom win, so they are tried only where a lower bound on
their energy beats the best found so far.
"""

from mirscan.folding.energies import BULGE, GENERIC, LARGEST_LOOP, ONE_BY_MANY, TWO_BY_THREE
from mirscan.folding.model import INNER, KINDS, LONG, NARROWEST_GAP, OUTER, SHORTEST_SPAN, Model
from mirscan.folding.profiles import pair_mask, profile, term_energy
from mirscan.folding.tables import EARLIER_END, GROWING, LATER_START, RECENT_COLUMNS, Tables
from mirscan.folding.vectors import (
    LANES,
    Lanes,
    highest_bit,
    infinite,
    inlined,
    item,
    lanes_below,
    load,
    maximum,
    minimum,
    minimum_onwards,
    smallest,
    store,
)

SMALLEST_GENERIC = 6  # 2x2 is a small shape, and 2x3 a kind of its own


@inlined
def close_short_loops(best: Lanes, row: int, j: int, model: Model, tables: Tables) -> None:
    """Store the pairs (row.., j), given the best of other loops, and note where doubt remains."""
    bulge, one_by_many = _short_lopsided(row, j, model, tables)
    two_by_three = _either_way(TWO_BY_THREE, 2, 3, row, j, model, tables)
    generic, generic_bound = _short_generic_and_bound(row, j, model, tables)
    best = minimum(best, bulge + _outer(BULGE, row, j, tables))
    best = minimum(best, one_by_many + _outer(ONE_BY_MANY, row, j, tables))
    best = minimum(best, two_by_three + _outer(TWO_BY_THREE, row, j, tables))
    best = minimum(best, generic + _outer(GENERIC, row, j, tables))
    mask = pair_mask(row, j, tables)
    store(tables.paired, (j, row), maximum(best, mask))

    for kind, bound in (
        (BULGE, _lopsided_bound(BULGE, row, j, model, tables)),
        (ONE_BY_MANY, _lopsided_bound(ONE_BY_MANY, row, j, model, tables)),
        (GENERIC, generic_bound),
    ):
        lowest = maximum(bound + _outer(kind, row, j, tables), mask)
        tables.doubts[kind, row // LANES] = lanes_below(lowest, best)


@inlined
def close_long_loops(row: int, j: int, model: Model, tables: Tables) -> None:
    """Settle the doubts about the pairs (row.., j)."""
    for kind in range(ONE_BY_MANY + 1):
        if item(tables.doubts, (kind, row // LANES)):
            long = maximum(_long_lopsided(kind, row, j, model, tables), pair_mask(row, j, tables))
            store(tables.paired, (j, row), minimum(load(tables.paired, (j, row)), long))
    doubts = item(tables.doubts, (GENERIC, row // LANES))
    while doubts:
        lane = highest_bit(doubts)
        doubts ^= 1 << lane
        energy = _best_generic(row + lane, j, model, tables)
        tables.paired[j, row + lane] = min(item(tables.paired, (j, row + lane)), energy)


@inlined
def record_inner_pairs(j: int, end: int, model: Model, tables: Tables) -> None:
    """Enter column j, whose pairs lie before row `end`, in `enclosed`."""
    later = infinite(tables.paired)
    for row in range(end - LANES, -1, -LANES):
        paired, lowest = load(tables.paired, (j, row)), infinite(tables.paired)
        for kind in range(KINDS):
            inner = paired + profile(tables, INNER + kind, row, j)
            store(tables.enclosed, _index(kind, row, j), inner)
            lowest = minimum(lowest, inner)
        earlier = load(tables.enclosed, _index(EARLIER_END, row, j - 1)) + model.slope
        store(tables.enclosed, _index(EARLIER_END, row, j), minimum(lowest, earlier))
        store(tables.enclosed, _index(LATER_START, row, j), minimum(minimum_onwards(lowest), later))
        later = minimum(later, smallest(lowest))


@inlined
def _outer(kind: int, row: int, j: int, tables: Tables) -> Lanes:
    return profile(tables, OUTER + kind, row, j)


@inlined
def _index(layer: int, i: int, j: int) -> tuple[int, int, int]:
    return layer, j & (RECENT_COLUMNS - 1), i


@inlined
def _inner(layer: int, five_gap: int, three_gap: int, row: int, j: int, tables: Tables) -> Lanes:
    """The pairs that (row.., j) would enclose across a loop of this shape."""
    return load(tables.enclosed, _index(layer, row + 1 + five_gap, j - 1 - three_gap))


@inlined
def _either_way(
    kind: int, narrow: int, wide: int, row: int, j: int, model: Model, tables: Tables
) -> Lanes:
    """The better of a shape and its mirror image, less the closing pair's term."""
    one_way = _inner(kind, narrow, wide, row, j, tables)
    other_way = _inner(kind, wide, narrow, row, j, tables)
    return minimum(one_way, other_way) + item(model.loop_shape, (narrow, wide))


@inlined
def _lopsided_bound(kind: int, row: int, j: int, model: Model, tables: Tables) -> Lanes:
    """A lower bound on the long loops in which one gap is as narrow as their kind allows."""
    narrow, wide = NARROWEST_GAP[kind], LONG[kind] - NARROWEST_GAP[kind]
    wide_five = _inner(LATER_START, wide, narrow, row, j, tables)
    wide_three = _inner(EARLIER_END, narrow, wide, row, j, tables)
    return minimum(wide_five, wide_three) + item(model.long_floor, (kind,))


@inlined
def _short_lopsided(row: int, j: int, model: Model, tables: Tables) -> tuple[Lanes, Lanes]:
    """The best short bulge and 1xn loop."""
    bulge = one_by_many = infinite(tables.paired)
    for wide in range(2, LONG[BULGE]):
        bulge = minimum(bulge, _either_way(BULGE, 0, wide, row, j, model, tables))
    for wide in range(3, LONG[ONE_BY_MANY] - 1):
        one_by_many = minimum(one_by_many, _either_way(ONE_BY_MANY, 1, wide, row, j, model, tables))
    return bulge, one_by_many


@inlined
def _long_lopsided(kind: int, row: int, j: int, model: Model, tables: Tables) -> Lanes:
    narrow, best = NARROWEST_GAP[kind], infinite(tables.paired)
    for size in range(LONG[kind], largest_loop(row, j) + 1):
        best = minimum(best, _either_way(kind, narrow, size - narrow, row, j, model, tables))
    return best + _outer(kind, row, j, tables)


@inlined
def _short_generic_and_bound(row: int, j: int, model: Model, tables: Tables) -> tuple[Lanes, Lanes]:
    """The best short generic loop, and a lower bound on the long ones.

    A loop keeps its asymmetry when both gaps grow by one (Lyngsø et al. 1999). So a long loop is
    either lopsided, or has grown from a long or nearly long one under (i + 1, j - 1).
    """
    short = nearly_long = infinite(tables.paired)
    for narrow in range(2, (LONG[GENERIC] + 1) // 2):
        for wide in range(max(narrow, SMALLEST_GENERIC - narrow), LONG[GENERIC] - narrow):
            inner = _either_way(GENERIC, narrow, wide, row, j, model, tables)
            if narrow + wide + 2 >= LONG[GENERIC]:
                nearly_long = minimum(nearly_long, inner)
            else:
                short = minimum(short, inner)
    grown = _inner(GROWING, 0, 0, row, j, tables) + 2 * model.slope
    bound = minimum(grown, _lopsided_bound(GENERIC, row, j, model, tables))
    store(tables.enclosed, _index(GROWING, row, j), minimum(bound, nearly_long))
    return minimum(short, nearly_long), bound


@inlined
def _best_generic(i: int, j: int, model: Model, tables: Tables) -> int:
    """The best generic loop that one pair closes. Here the lanes are 5' gaps."""
    best = infinite(tables.paired)
    for three_gap in range(2, largest_loop(i, j) - 1):
        inner = _inner(GENERIC, 0, three_gap, i, j, tables)
        best = minimum(best, inner + load(model.generic_shape, (three_gap, 0)))
    return smallest(best) + term_energy(tables, OUTER + GENERIC, i, j)


@inlined
def largest_loop(i: int, j: int) -> int:
    return min(LARGEST_LOOP, j - i - 2 - SHORTEST_SPAN)
