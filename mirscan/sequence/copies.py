"""How often each stretch of a genome recurs, as the packed genome records it."""

import numpy as np

from mirscan.arrays import ratio
from mirscan.sequence.alphabet import Ragged, offsets_of
from mirscan.sequence.packing import is_masked, levels_of

# A base's level is the index of its word's count here. Level 0 marks words outside the sample.
COPIES_OF_LEVEL = np.array([0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 160, 255])


def copies_and_masking(packed: Ragged) -> tuple[np.ndarray, np.ndarray]:
    """For each row of packed bases: its typical word's copies, and its soft-masked share."""
    levels = levels_of(packed.values)
    masked, level_sum, words = (
        np.diff(offsets_of(values)[packed.offsets])
        for values in (is_masked(packed.values), levels, levels > 0)
    )
    copies = np.interp(ratio(level_sum, words), np.arange(len(COPIES_OF_LEVEL)), COPIES_OF_LEVEL)
    return copies.clip(1), ratio(masked, packed.lengths)
