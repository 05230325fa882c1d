"""Zuker's recursions, a column at a time and a vector of rows at a time.

Given the 3' end j, every pair (i, j) depends only on earlier columns, so rows are independent.
`row` is the i of a vector's first lane.
"""

import numpy as np

from mirscan.folding.energies import LARGEST_SPECIAL_HAIRPIN, SMALL_SHAPES, SMALLEST_HAIRPIN
from mirscan.folding.large_loops import (
    close_long_loops,
    close_short_loops,
    largest_loop,
    record_inner_pairs,
)
from mirscan.folding.model import (
    BACKWARDS,
    BRANCH,
    CLOSING,
    FORWARDS,
    HAIRPIN,
    LONGEST_WORD,
    SHORTEST_SPAN,
    Model,
    special_key,
)
from mirscan.folding.profiles import hide_after, lay_out_profiles, pair_mask, profile, term_energy
from mirscan.folding.tables import LAYERS, RECENT_COLUMNS, Tables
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
    store,
)


@inlined
def fill(codes: np.ndarray, model: Model, tables: Tables) -> bool:
    """Fill the tables for one sequence. Returns False if its energies outgrow the lanes."""
    lay_out_profiles(codes, model, tables)
    _clear(len(codes), tables)
    for j in range(len(codes)):
        end = (j - SHORTEST_SPAN + LANES) // LANES * LANES
        _start_with_hairpins(codes, j, end, model, tables)
        for row in range(end - LANES, -1, -LANES):
            close_short_loops(_best_other_loop(row, j, tables), row, j, model, tables)
        for row in range(end - LANES, -1, -LANES):
            close_long_loops(row, j, model, tables)
        record_inner_pairs(j, end, model, tables)
        _extend_multiloops(j, end, tables)
        _seal_column(j, end, tables)
        if tables.branches[j, 0] < model.lowest_safe:
            return False
    return True


@inlined
def hairpin_energy(codes: np.ndarray, i: int, j: int, model: Model, tables: Tables) -> int:
    size = j - i - 1
    if size <= LARGEST_SPECIAL_HAIRPIN:
        head = item(tables.words, (FORWARDS, LONGEST_WORD, i))
        key = special_key(size, head, item(tables.words, (BACKWARDS, LONGEST_WORD, j)))
        special = np.uint32(key) % np.uint32(len(model.special_loops))
        if model.special_loops[special] == key:
            return model.special_energies[special]
    energy = model.hairpin_descending[_hairpin_index(size, model)]
    if size == SMALLEST_HAIRPIN:
        return energy + model.triloop_closing[model.pair_type[codes[i], codes[j]]]
    return energy + term_energy(tables, HAIRPIN, i, j)


@inlined
def _hairpin_index(size: int, model: Model) -> int:
    return len(model.hairpin_descending) - LANES - 1 - size


@inlined
def _clear(length: int, tables: Tables) -> None:
    """Loads from `enclosed` run up to two vectors past a column's last pair."""
    for row in range(0, length + 2 * LANES, LANES):
        store(tables.forks, (row,), infinite(tables.forks))
        for column in range(LAYERS * RECENT_COLUMNS):
            index = column // RECENT_COLUMNS, column % RECENT_COLUMNS, row
            store(tables.enclosed, index, infinite(tables.forks))


@inlined
def _start_with_hairpins(codes: np.ndarray, j: int, end: int, model: Model, tables: Tables) -> None:
    for row in range(end - LANES, -1, -LANES):
        by_size = load(model.hairpin_descending, (_hairpin_index(j - row - 1, model),))
        store(tables.paired, (j, row), by_size + profile(tables, HAIRPIN, row, j))
    for i in range(max(0, j - 1 - LARGEST_SPECIAL_HAIRPIN), j - SMALLEST_HAIRPIN):
        tables.paired[j, i] = hairpin_energy(codes, i, j, model, tables)


@inlined
def _best_other_loop(row: int, j: int, tables: Tables) -> Lanes:
    """The best hairpin, small shape or multiloop that the pairs (row.., j) close."""
    best = load(tables.paired, (j, row))
    for term in range(len(SMALL_SHAPES)):
        five_gap, three_gap = SMALL_SHAPES[term]
        if five_gap + three_gap <= largest_loop(row, j):
            inner = load(tables.paired, (j - 1 - three_gap, row + 1 + five_gap))
            best = minimum(best, inner + profile(tables, term, row, j))
    # Until `_extend_multiloops` has run, `forks` is still column j - 1.
    return minimum(best, load(tables.forks, (row + 1,)) + profile(tables, CLOSING, row, j))


@inlined
def _extend_multiloops(j: int, end: int, tables: Tables) -> None:
    """Unpaired bases are free, so column j is column j - 1 improved by the stems that end at j.

    A stem (k, j) can improve a row i < k only if it improves row k itself, and few do: otherwise
    row k's best could stand in for that stem, behind whatever lies in i..k - 1, at no more cost.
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
        stems = maximum(stems, pair_mask(row, j, tables))
        while lanes_below(stems, branches):
            k = row + highest_bit(lanes_below(stems, branches))
            energy = item(tables.paired, (j, k)) + term_energy(tables, BRANCH, k, j)
            tables.stem_starts[count], tables.stem_energies[count] = k, energy
            count += 1
            if k > 0:
                forks = minimum(forks, load(tables.branches, (k - 1, row)) + energy)
            alone = maximum(hide_after(k, row, tables), energy)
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
