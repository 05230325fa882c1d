"""The energy of one loop, read from the letters without any filled table."""

import numpy as np

from mirscan.folding.energies import LARGEST_LOOP
from mirscan.folding.model import FORWARDS, KINDS, OUTER, Model
from mirscan.folding.vectors import inlined
from mirscan.sequence.alphabet import LETTER_COUNT


@inlined
def interior_energy(codes: np.ndarray, i: int, j: int, p: int, q: int, model: Model) -> int:
    """Of the stack, bulge or interior loop between the pair (i, j) and the pair (p, q) in it."""
    five_gap, three_gap = min(p - i - 1, LARGEST_LOOP), min(j - q - 1, LARGEST_LOOP)
    term = model.loop_term[five_gap, three_gap]
    energy = model.loop_shape[five_gap, three_gap] + _term(codes, term, i, j, model)
    return energy + _term(codes, term + KINDS, p, q, model) if term >= OUTER else energy


@inlined
def _term(codes: np.ndarray, term: int, i: int, j: int, model: Model) -> int:
    direction, row_length, column_length = model.term_words[term]
    step = 1 if direction == FORWARDS else -1
    index = 0
    for offset in range(column_length):
        index = index * LETTER_COUNT + codes[j - step * offset]
    for offset in range(row_length):
        index = index * LETTER_COUNT + codes[i + step * offset]
    return model.term_energies[model.term_starts[term] + index]
