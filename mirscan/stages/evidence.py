"""The user's optional evidence: annotations, excluded regions, reads and related genomes."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

import numpy as np
import pyarrow as pa

from mirscan.evidence.annotation import read_annotations, read_regions
from mirscan.evidence.reads import Libraries, check_libraries, read_stacks
from mirscan.sequence.fasta import read_records
from mirscan.sequence.intervals import is_minus, same_places
from mirscan.settings import PredictSettings
from mirscan.workspace.folder import Run

MOST_STACKS = 20_000


class _Relative:
    """A related genome at a `path` that can be read again and again, as a pipe cannot."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if path.is_file():
            next(read_records(path))
            return
        self._scratch = TemporaryDirectory(prefix="mirscan-")
        self.path = Path(self._scratch.name, "relative.fa")
        with self.path.open("w") as copy:
            copy.writelines(f">relative\n{record.letters}\n" for record in read_records(path))


@dataclass(frozen=True)
class Evidence:
    run: Run
    settings: PredictSettings
    annotations: pa.Table | None
    regions: pa.Table | None
    relatives: list[_Relative]

    @classmethod
    def read(cls, run: Run, settings: PredictSettings) -> Self:
        """Everything is opened here, so that a bad file stops the run before its long work."""
        records = run.genome.records
        if settings.reads:
            check_libraries(settings.reads, records)
        relatives = [_Relative(path) for path in settings.relatives]
        annotations = (
            read_annotations(settings.annotations, records) if settings.annotations else None
        )
        regions = read_regions(settings.exclude, records) if settings.exclude else None
        return cls(run, settings, annotations, regions, relatives)

    @cached_property
    def libraries(self) -> Libraries | None:
        return (
            Libraries(self.settings.reads, self.run.genome.records) if self.settings.reads else None
        )

    @cached_property
    def rows_with_reads(self) -> np.ndarray:
        """The hairpins under the deepest stacks of reads, whatever their scores."""
        found = [np.zeros(0, np.int64)]
        if self.libraries:
            stacks = read_stacks(self.libraries).slice(0, MOST_STACKS)
            spans, minus = self.run.genome.spans(stacks), is_minus(stacks)
            for part in self.run.parts:
                hairpins = self.run.hairpins.read(part, ["chrom", "start", "end", "strand"])
                places = self.run.genome.spans(hairpins, self.run.region(part))
                row, stack = same_places(places, spans)
                found.append(
                    self.run.first_rows[part] + row[is_minus(hairpins)[row] == minus[stack]]
                )
        return np.unique(np.concatenate(found))
