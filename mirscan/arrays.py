"""Small operations on arrays that NumPy lacks."""

import numpy as np


def first_of_each(groups: np.ndarray, *keys: np.ndarray) -> np.ndarray:
    """For each group, in ascending order, the index that sorts first by the keys."""
    order = np.lexsort((*keys[::-1], groups))
    return order[np.unique(groups[order], return_index=True)[1]]


def ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """The quotient, or 0 where the denominator is not positive."""
    return np.where(denominator > 0, numerator, 0) / np.where(denominator > 0, denominator, 1)
