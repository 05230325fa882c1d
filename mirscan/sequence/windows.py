"""Where windows lie. Intervals are rows (start, end), in the genome's running coordinates."""

import numpy as np

from mirscan.sequence.alphabet import offsets_of


def tile(
    records: np.ndarray, size: int, step: int, region: tuple[int, int] | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """Windows through to each record's last base, and the record that each belongs to.

    The grid starts at the record's start, so `region` selects windows but never moves them.
    """
    starts, ends = records.T
    first = np.zeros_like(starts)
    last = np.maximum(0, -((starts + size - ends) // step))
    if region is not None:
        first = np.maximum(first, (region[0] - size - starts) // step + 1)
        last = np.minimum(last, (region[1] - 1 - starts) // step)
    counts = np.maximum(0, last - first + 1)
    owner = np.repeat(np.arange(len(records)), counts)
    number = np.arange(len(owner)) - offsets_of(counts)[owner] + first[owner]
    window_starts = starts[owner] + number * step
    return np.column_stack([window_starts, np.minimum(window_starts + size, ends[owner])]), owner
