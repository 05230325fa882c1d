"""A scanned genome, as the steps after extraction see it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from mirscan.sequence.genome import Genome
from mirscan.sequence.intervals import is_minus, same_places
from mirscan.settings import ScanSettings


@dataclass(frozen=True)
class PartedTable:
    """A row for each hairpin. There can be too many to hold, so it is read a part at a time."""

    read: Callable[[int, list[str] | None], pa.Table]  # these columns of a part, or all
    first_rows: np.ndarray  # of each part, then the number of rows

    def __len__(self) -> int:
        return int(self.first_rows[-1])

    def parts(self, columns: list[str] | None = None) -> Iterator[tuple[int, pa.Table]]:
        """Each part's first row, and the part."""
        for part, first_row in enumerate(self.first_rows[:-1]):
            yield first_row, self.read(part, columns)

    def take(self, rows: np.ndarray, columns: list[str] | None = None) -> pa.Table:
        """Some rows, given in ascending order."""
        cuts = np.searchsorted(rows, self.first_rows)
        return pa.concat_tables(
            self.read(part, columns).take(rows[cuts[part] : cuts[part + 1]] - first_row)
            for part, first_row in enumerate(self.first_rows[:-1])
            if part == 0 or cuts[part] < cuts[part + 1]
        ).combine_chunks()


@dataclass(frozen=True)
class Scan:
    """Everywhere, a hairpin is named by its `row` in `hairpins`."""

    genome: Genome
    hairpins: PartedTable
    settings: ScanSettings
    region: Callable[[int], tuple[int, int]]  # of the genome's axis, that holds a part's loops

    def rows_at(
        self, spans: np.ndarray, minus: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each span's index with each hairpin at its place, on its strand if that is given."""
        found = [np.zeros((2, 0), np.int64)]
        for number, (first_row, part) in enumerate(
            self.hairpins.parts(["chrom", "start", "end", "strand"])
        ):
            index, row = same_places(spans, self.genome.spans(part, self.region(number)))
            same = np.True_ if minus is None else minus[index] == is_minus(part)[row]
            found.append(np.array([index, first_row + row])[:, np.broadcast_to(same, len(row))])
        index, row = np.hstack(found)
        return index, row
