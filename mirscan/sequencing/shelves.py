"""Tables kept in temporary files, so that memory does not grow with the number of libraries."""

import weakref
from collections.abc import Callable, Iterator
from itertools import pairwise
from tempfile import TemporaryFile

import numpy as np

from mirscan.errors import scratch_failure
from mirscan.sequence.alphabet import gather

SAMPLING = 256  # rows for each key that stays in memory

type Columns = tuple[np.ndarray, ...]


class Shelf:
    """Tables in the order in which they were added. The file goes when the shelf does."""

    def __init__(self) -> None:
        try:
            self._file = TemporaryFile(buffering=0)  # noqa: SIM115
        except OSError as error:
            raise scratch_failure(error) from None
        weakref.finalize(self, self._file.close)
        self._tables: list[list[tuple[int, int, np.dtype]]] = []
        self._size = 0

    def add(self, *columns: np.ndarray) -> None:
        """No column may be empty."""
        self._tables.append([])
        for column in columns:
            self._tables[-1].append((self._size, column.nbytes, column.dtype))
            unwritten = np.ascontiguousarray(column).data.cast("B")
            try:
                self._file.seek(self._size)
                while unwritten:
                    unwritten = unwritten[self._file.write(unwritten) :]
            except OSError as error:
                raise scratch_failure(error) from None
            self._size += column.nbytes + -column.nbytes % 8

    def __getitem__(self, table: int) -> Columns:
        """The columns, mapped afresh: their pages leave memory when they are dropped."""
        extents = self._tables[table]
        first, end = extents[0][0], sum(extents[-1][:2])
        mapped = np.asarray(np.memmap(self._file, mode="r", offset=first, shape=end - first))
        return tuple(mapped[start - first :][:size].view(kind) for start, size, kind in extents)

    def __iter__(self) -> Iterator[Columns]:
        return (self[table] for table in range(len(self._tables)))


class SortedTable:
    """Rows that are added in any order, and read in the order of their first column, the key."""

    def __init__(self, *kinds: type) -> None:
        self._shelf, self._kinds = Shelf(), kinds
        self._samples: list[np.ndarray] = []

    def add(self, *columns: np.ndarray) -> None:
        if len(keys := columns[0]):
            keys, *others = _in_order((keys, *map(narrowed, columns[1:])))
            self._shelf.add(keys, *others)
            self._samples.append(np.append(keys[::SAMPLING], keys[-1]))

    def pieces(self, size: int) -> Iterator[Columns]:
        """All rows, about `size` at a time. Rows of one key stay together."""
        if not self._samples:
            return
        sample = np.sort(np.concatenate(self._samples))
        for low, high in pairwise([*np.unique(sample[:: -(-size // SAMPLING)]), sample[-1] + 1]):
            yield self._rows(low, high, lambda column, first, last: column[first:last].copy())

    def within(self, spans: np.ndarray) -> Columns:
        """The rows whose keys lie in half-open spans, which are in order and do not overlap."""
        return self._rows(spans[:, 0], spans[:, 1], lambda *slices: gather(*slices).values)

    def _rows(self, lows: np.ndarray, highs: np.ndarray, take: Callable) -> Columns:
        parts: list[Columns] = [tuple(np.zeros(0, kind) for kind in self._kinds)]
        for run, sample in enumerate(self._samples):
            if np.any((lows <= sample[-1]) & (highs > sample[0])):
                columns = self._shelf[run]
                bounds = np.searchsorted(columns[0], lows), np.searchsorted(columns[0], highs)
                parts.append(tuple(take(column, *bounds) for column in columns))
        merged = tuple(map(np.concatenate, zip(*parts, strict=True)))
        parts.clear()
        return _in_order(merged, stable=True)  # the stable sort is quick on sorted runs


def narrowed(column: np.ndarray) -> np.ndarray:
    """Whole numbers, none negative, in the smallest signed type that holds them."""
    if column.dtype.kind != "i":
        return column
    return column.astype(np.min_scalar_type(-1 - int(column.max())), copy=False)


def _in_order(columns: Columns, stable: bool = False) -> Columns:
    keys = columns[0]
    if np.all(keys[:-1] <= keys[1:]):
        return columns
    order = np.argsort(keys, stable=stable)
    return tuple(column[order] for column in columns)
