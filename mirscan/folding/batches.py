"""The compiled loop over a batch of sequences."""

import numpy as np

from mirscan.folding.fill import fill
from mirscan.folding.model import Model
from mirscan.folding.references import by_reference
from mirscan.folding.tables import Tables
from mirscan.folding.traceback import fill_exterior, trace
from mirscan.folding.vectors import kernel
from mirscan.sequence.alphabet import Ragged


@kernel
def fold_batch(
    sequences: Ragged,
    stretches: np.ndarray,
    model: Model,
    tables: Tables,
    waiting: np.ndarray,
    energies: np.ndarray,
    structures: Ragged,
) -> None:
    """Fold the stretches marked in `waiting`, and unmark those whose energies fit the lanes.

    There is no traceback if `structures` has no room. `tables` serve only these `sequences`.
    """
    model, tables = by_reference(model), by_reference(tables)
    for index in range(len(stretches)):
        if not waiting[index]:
            continue
        row, start, end = stretches[index]
        codes = sequences.values[sequences.offsets[row] : sequences.offsets[row + 1]]
        if row != tables.filled[0]:
            tables.filled[0], tables.fits[0] = row, fill(codes, model, tables)
        if not tables.fits[0]:
            continue
        waiting[index] = False
        energies[index] = fill_exterior(codes, start, end, model, tables)
        if len(structures.values):
            out = structures.values[structures.offsets[index] : structures.offsets[index + 1]]
            trace(codes, start, model, tables, out)
