"""Zuker's recursions, a column at a time and a vector of rows at a time.

Given the 3' end j, every pair (i, j) depends only on earlier columns, so rows are independent.
`row` is the i of a vector's first lane.
"""

import numpy as np

from mirscan.folding.energies import (
    BULGE,
    GENERIC,
    LARGEST_LOOP,
    ONE_BY_MANY,
    SMALL_SHAPES,
    SMALLEST_HAIRPIN,
    TWO_BY_THREE,
)
from mirscan.folding.model import (
    BITS_PER_LETTER,
    BRANCH,
    CLOSING,
    HAIRPIN,
    INNER,
    KINDS,
    LARGEST_SPECIAL_HAIRPIN,
    OUTER,
    Model,
)
from mirscan.folding.profiles import lay_out_profiles, profile, term_energy
from mirscan.folding.tables import RECENT_COLUMNS, Tables
from mirscan.folding.vectors import (
    LANES,
    Lanes,
    infinite,
    inlined,
    item,
    kernel,
    last_below,
    load,
    maximum,
    minimum,
    store,
)

SHORTEST_SPAN = SMALLEST_HAIRPIN + 1  # of j - i


@kernel
def fill(codes: np.ndarray, model: Model, tables: Tables) -> bool:
    """Fill the tables for one sequence. Returns False if its energies outgrow the lanes."""
    # Infinity plus any energy above this floor is still worse than every hairpin loop.
    floor = tables.step_mask[0] // 12 * 11
    lay_out_profiles(codes, model, tables)
    _clear(len(codes), tables)
    for j in range(len(codes)):
        end = (j - SHORTEST_SPAN + LANES) // LANES * LANES
        _start_with_hairpins(codes, j, end, model, tables)
        for row in range(0, end, LANES):
            _close_pairs(codes[j], row, j, model, tables)
        _extend_multiloops(codes[j], j, end, tables)
        _seal_column(j, end, tables)
        if tables.branches[j, 0] < floor:
            return False
    return True


@inlined
def hairpin_energy(codes: np.ndarray, i: int, j: int, model: Model, tables: Tables) -> int:
    size = j - i - 1
    if size <= LARGEST_SPECIAL_HAIRPIN:
        word = 1
        for position in range(i, j + 1):
            word = word << BITS_PER_LETTER | item(codes, (position,))
        for special in range(len(model.special_loops)):
            if model.special_loops[special] == word:
                return model.special_energies[special]
    energy = model.hairpin_descending[_hairpin_index(size, model)]
    if size == SMALLEST_HAIRPIN:
        return energy + model.triloop_closing[model.pair_type[codes[i], codes[j]]]
    return energy + term_energy(tables, HAIRPIN, i, j)


@inlined
def _hairpin_index(size: int, model: Model) -> int:
    return len(model.hairpin_descending) - LANES - 1 - size


@inlined
def _hide_after(last: int, row: int, tables: Tables) -> Lanes:
    """A mask that hides the rows after `last`."""
    return load(tables.step_mask, (max(0, LANES - 1 - (last - row)),))


@inlined
def _enclosed_index(kind: int, i: int, j: int) -> tuple[int, int, int]:
    # Each kind is shifted so that its most frequent load, at i + 1 + its 5' gap, is aligned.
    shift = 1 + min(kind, 2)
    return j & (RECENT_COLUMNS - 1), kind, LANES - shift + i


@inlined
def _inner(tables: Tables, kind: int, row: int, j: int, five_gap: int, three_gap: int) -> Lanes:
    """The pairs that (row.., j) would enclose across a loop of this shape."""
    return load(tables.enclosed, _enclosed_index(kind, row + 1 + five_gap, j - 1 - three_gap))


@inlined
def _either_way(tables: Tables, kind: int, row: int, j: int, short: int, long: int) -> Lanes:
    return minimum(
        _inner(tables, kind, row, j, short, long), _inner(tables, kind, row, j, long, short)
    )


@inlined
def _clear(length: int, tables: Tables) -> None:
    for row in range(0, length + LANES, LANES):
        store(tables.forks, (row,), infinite(tables.forks))
        for size in range(LARGEST_LOOP + 1):
            store(tables.generic, (size, row), infinite(tables.generic))


@inlined
def _start_with_hairpins(codes: np.ndarray, j: int, end: int, model: Model, tables: Tables) -> None:
    for row in range(0, end, LANES):
        by_size = load(model.hairpin_descending, (_hairpin_index(j - row - 1, model),))
        store(tables.paired, (j, row), by_size + profile(tables, HAIRPIN, row, j))
    for i in range(max(0, j - 1 - LARGEST_SPECIAL_HAIRPIN), j - SMALLEST_HAIRPIN):
        tables.paired[j, i] = hairpin_energy(codes, i, j, model, tables)


@inlined
def _close_pairs(letter: int, row: int, j: int, model: Model, tables: Tables) -> None:
    largest = min(LARGEST_LOOP, j - row - 2 - SHORTEST_SPAN)
    best = _best_large_loop(row, j, largest, model, tables)
    for term in range(len(SMALL_SHAPES)):
        five_gap, three_gap = SMALL_SHAPES[term]
        if five_gap + three_gap <= largest:
            inner = load(tables.paired, (j - 1 - three_gap, row + 1 + five_gap))
            best = minimum(best, inner + profile(tables, term, row, j))
    best = minimum(best, load(tables.forks, (row + 1,)) + profile(tables, CLOSING, row, j))
    best = minimum(best, load(tables.paired, (j, row)))

    mask = _pair_mask(letter, row, j, tables)
    best = maximum(best, mask)
    store(tables.paired, (j, row), best)
    for kind in range(KINDS):
        as_inner = best + profile(tables, INNER + kind, row, j)
        store(tables.enclosed, _enclosed_index(kind, row, j), as_inner)


@inlined
def _pair_mask(letter: int, row: int, j: int, tables: Tables) -> Lanes:
    too_close = _hide_after(j - SHORTEST_SPAN, row, tables)
    return maximum(load(tables.unpairable, (letter, row)), too_close)


@inlined
def _best_large_loop(row: int, j: int, largest: int, model: Model, tables: Tables) -> Lanes:
    """Bulges and interior loops, in time linear in their size."""
    bulge = one_by_many = generic = infinite(tables.paired)
    # Descending, because `generic` is updated in place from the next smaller size.
    for size in range(largest, 3, -1):
        inner = _either_way(tables, BULGE, row, j, 0, size)
        bulge = minimum(bulge, inner + item(model.loop_shape, (0, size)))
        inner = _either_way(tables, ONE_BY_MANY, row, j, 1, size - 1)
        one_by_many = minimum(one_by_many, inner + item(model.loop_shape, (1, size - 1)))
        inner = _grow_generic(row, j, size, model, tables)
        generic = minimum(generic, inner + item(model.generic_size, (size,)))
    for size in range(2, min(3, largest) + 1):
        inner = _either_way(tables, BULGE, row, j, 0, size)
        bulge = minimum(bulge, inner + item(model.loop_shape, (0, size)))

    best = bulge + profile(tables, OUTER + BULGE, row, j)
    best = minimum(best, one_by_many + profile(tables, OUTER + ONE_BY_MANY, row, j))
    best = minimum(best, generic + profile(tables, OUTER + GENERIC, row, j))
    if largest >= 5:
        inner = _either_way(tables, TWO_BY_THREE, row, j, 2, 3) + model.loop_shape[2, 3]
        best = minimum(best, inner + profile(tables, OUTER + TWO_BY_THREE, row, j))
    return best


@inlined
def _grow_generic(row: int, j: int, size: int, model: Model, tables: Tables) -> Lanes:
    """Lyngsø's recursion: a loop keeps its asymmetry when both gaps grow by one.

    So the best shape is the best of size - 2 under (i + 1, j - 1), or one of two new extremes.
    """
    extremes = _either_way(tables, GENERIC, row, j, 2, size - 2)
    grown = load(tables.generic, (size - 2, row + 1))
    best = minimum(grown, extremes + item(model.generic_asymmetry, (size - 4,)))
    store(tables.generic, (size, row), best)
    return best


@inlined
def _extend_multiloops(letter: int, j: int, end: int, tables: Tables) -> None:
    """Unpaired bases are free, so column j is column j - 1 improved by the stems that end at j.

    A stem (k, j) can improve a row i < k only if it improves row k itself, and few do.
    """
    count = 0
    best_stem = infinite(tables.forks)
    for row in range(end - LANES, -1, -LANES):
        forks = load(tables.forks, (row,))
        for stem in range(count):
            before = load(tables.branches, (item(tables.stem_starts, (stem,)) - 1, row))
            forks = minimum(forks, before + item(tables.stem_energies, (stem,)))
        branches = minimum(minimum(load(tables.branches, (j - 1, row)), best_stem), forks)

        stems = load(tables.paired, (j, row)) + profile(tables, BRANCH, row, j)
        # Infinity plus a stem's bonus must not pass for a stem.
        stems = maximum(stems, _pair_mask(letter, row, j, tables))
        while last_below(stems, branches) >= 0:
            k = row + last_below(stems, branches)
            energy = item(tables.paired, (j, k)) + term_energy(tables, BRANCH, k, j)
            tables.stem_starts[count], tables.stem_energies[count] = k, energy
            count += 1
            if k > 0:
                forks = minimum(forks, load(tables.branches, (k - 1, row)) + energy)
            alone = maximum(_hide_after(k, row, tables), energy)
            branches = minimum(minimum(branches, forks), alone)
            best_stem = minimum(best_stem, energy)
        store(tables.forks, (row,), forks)
        store(tables.branches, (j, row), branches)


@inlined
def _seal_column(j: int, end: int, tables: Tables) -> None:
    """Loads run up to a vector past a column's last pair, and must find infinity there."""
    beyond = infinite(tables.paired)
    store(tables.paired, (j, end), beyond)
    store(tables.branches, (j, end), beyond)
    for kind in range(KINDS):
        store(tables.enclosed, _enclosed_index(kind, end, j), beyond)
