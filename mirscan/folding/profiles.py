"""Turning look-ups into profiles, so that the fill only loads and adds.

A profile holds one term's energy for every row i, given the letters at j. Columns with the same
letters share it. Rows that cannot pair with j keep old values, which the fill masks.
"""

import numpy as np

from mirscan.folding.model import BACKWARDS, FORWARDS, LONGEST_WORD, SHORTEST_SPAN, TERMS, Model
from mirscan.folding.tables import Tables
from mirscan.folding.vectors import LANES, Lanes, inlined, item, load, maximum, prefetch
from mirscan.sequence.alphabet import LETTER_COUNT, N

BUNDLE = 8  # rows


@inlined
def lay_out_profiles(codes: np.ndarray, model: Model, tables: Tables) -> None:
    _read_words(codes, tables.words)
    _list_partners(codes, model, tables)
    used = 0
    for term in range(TERMS):
        used = _lay_out_term(codes, term, used, model, tables)


@inlined
def profile(tables: Tables, term: int, row: int, j: int) -> Lanes:
    """A term's energies for the pairs (row, j), (row + 1, j) and so on."""
    slot = item(tables.slots, (j, term))
    prefetch(tables.profiles, (slot, row - LANES))  # the fill goes towards row 0
    return load(tables.profiles, (slot, row))


@inlined
def term_energy(tables: Tables, term: int, i: int, j: int) -> int:
    return item(tables.profiles, (item(tables.slots, (j, term)), i))


@inlined
def pair_mask(row: int, j: int, tables: Tables) -> Lanes:
    """A mask that hides the rows that cannot pair with j."""
    unpairable = load(tables.unpairable, (item(tables.words, (FORWARDS, 1, j)), row))
    return maximum(unpairable, hide_after(j - SHORTEST_SPAN, row, tables))


@inlined
def hide_after(last: int, row: int, tables: Tables) -> Lanes:
    """A mask that hides the rows after `last`."""
    return load(tables.step_mask, (max(0, LANES - 1 - (last - row)),))


@inlined
def _read_words(codes: np.ndarray, words: np.ndarray) -> None:
    for position in range(len(codes)):
        forwards = backwards = 0
        for step in range(LONGEST_WORD):
            ahead = item(codes, (position + step,)) if position + step < len(codes) else N
            behind = item(codes, (position - step,)) if position >= step else N
            forwards = forwards * LETTER_COUNT + ahead
            backwards = backwards * LETTER_COUNT + behind
            words[FORWARDS, step + 1, position] = forwards
            words[BACKWARDS, step + 1, position] = backwards


@inlined
def _list_partners(codes: np.ndarray, model: Model, tables: Tables) -> None:
    allowed, hidden = tables.step_mask[0], tables.step_mask[-1]
    for letter in range(LETTER_COUNT):
        count = 0
        for i in range(len(codes)):
            pairs = model.pair_type[codes[i], letter] > 0
            tables.unpairable[letter, i] = allowed if pairs else hidden
            tables.partner_counts[letter, i] = count
            tables.partners[letter, count] = i
            count += pairs


@inlined
def _lay_out_term(codes: np.ndarray, term: int, used: int, model: Model, tables: Tables) -> int:
    direction, row_length, column_length = model.term_words[term]
    row_words = tables.words[direction, row_length]
    column_words = tables.words[1 - direction, column_length]
    table_width = LETTER_COUNT**row_length
    for word in range(LETTER_COUNT**column_length):
        tables.slot_of_word[word] = -1
    # Going backwards meets each word first where it needs the most rows.
    for j in range(len(codes) - 1, -1, -1):
        word = item(model.first_alike, (term, item(column_words, (j,))))
        if tables.slot_of_word[word] < 0:
            tables.slot_of_word[word] = used
            energies = model.term_energies[model.term_starts[term] + word * table_width :]
            target, rows = tables.profiles[used], tables.partners[codes[j]]
            # Whole bundles leave the CPU fewer branches to guess; extra rows do no harm.
            index, count = 0, tables.partner_counts[codes[j], j]
            while index < count:
                for _ in range(BUNDLE):
                    i = item(rows, (index,))
                    target[i] = energies[row_words[i]]
                    index += 1
            used += 1
        tables.slots[j, term] = tables.slot_of_word[word]
    return used
