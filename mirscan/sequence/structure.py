"""Dot-bracket structures."""

import numpy as np
from numba import njit

OPEN, CLOSE, DOT = b"()."
UNPAIRED = -1


@njit(cache=True)
def pair_table(brackets: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    """Each position's partner, counted from the start of its row, or UNPAIRED."""
    partners = np.empty(len(brackets), np.int32)
    waiting = np.empty(len(brackets), np.int32)
    for row in range(len(offsets) - 1):
        start, depth = offsets[row], 0
        for position in range(offsets[row + 1] - start):
            partners[start + position] = UNPAIRED
            if brackets[start + position] == OPEN:
                waiting[depth] = position
                depth += 1
            elif brackets[start + position] == CLOSE:
                depth -= 1
                if depth < 0:
                    break
                partners[start + position] = waiting[depth]
                partners[start + waiting[depth]] = position
        if depth != 0:
            raise ValueError("a structure has unbalanced brackets")
    return partners
