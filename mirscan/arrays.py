"""Small operations that NumPy and Arrow lack."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

BLOCK_ROWS = 4096


def first_of_each(groups: np.ndarray, *keys: np.ndarray) -> np.ndarray:
    """For each group, in ascending order, the index that sorts first by the keys."""
    order = np.lexsort((*keys[::-1], groups))
    return order[np.unique(groups[order], return_index=True)[1]]


def ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """The quotient, or 0 where the denominator is not positive."""
    return np.where(denominator > 0, numerator, 0) / np.where(denominator > 0, denominator, 1)


def with_columns(table: pa.Table, columns: Mapping[str, object]) -> pa.Table:
    """Each column replaces the one of its name, or else is appended."""
    return pa.table({**dict(zip(table.column_names, table.columns, strict=True)), **columns})


def blocks(rows: int, size: int = BLOCK_ROWS) -> list[slice]:
    return [slice(start, min(start + size, rows)) for start in range(0, rows, size)]


def place_in_group(groups: np.ndarray, *keys: np.ndarray) -> np.ndarray:
    """For each row, how many of its group sort before it by the keys, or else come before it."""
    order = np.lexsort((*keys[::-1], groups))
    places = np.empty(len(groups), np.int64)
    places[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return places


def best_of_each(groups: np.ndarray, scores: np.ndarray, count: int) -> np.ndarray:
    """A row for each group from 0: the indices of its `count` best scores, padded with -1."""
    best = np.full((groups.max(initial=-1) + 1, count), -1)
    places = place_in_group(groups, -scores)
    kept = np.flatnonzero(places < count)
    best[groups[kept], places[kept]] = kept
    return best


def best_rows(scores: np.ndarray, count: int) -> np.ndarray:
    """In ascending order. Ties at the end go to the earlier rows."""
    if count >= len(scores):
        return np.arange(len(scores))
    least = np.partition(scores, -count)[-count]
    above = np.flatnonzero(scores > least)
    return np.union1d(above, np.flatnonzero(scores == least)[: count - len(above)])
