"""Work that a ranker asks for, done part by part and kept in the run folder."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import pyarrow as pa

from mirscan.features.parameters import Value
from mirscan.hairpins.scanned import PartedTable
from mirscan.homology.search import Aligner
from mirscan.ranking.protocol import PartStep, rows_of
from mirscan.reference.known import Known
from mirscan.reference.reference import Reference
from mirscan.sequence.alphabet import offsets_of
from mirscan.stages.features import FeatureChoice, features
from mirscan.stages.label import label, read_labels
from mirscan.workspace.executors import Workers
from mirscan.workspace.folder import Run
from mirscan.workspace.node import usable_memory
from mirscan.workspace.parts import PartStore


@dataclass
class RunResources:
    run: Run
    workers: Workers
    aligner: Aligner | None

    def __post_init__(self) -> None:
        self.memory = usable_memory()

    def features(self, name: str, parameters: Mapping[str, Value]) -> PartedTable:
        store = features(self.run, self.workers, FeatureChoice(name, parameters))
        return PartedTable(store.read, self.run.first_rows)

    def labels(self, known: Known) -> pa.Table:
        return read_labels(self.run, label(self.run, self.workers, known, self.aligner))

    def negative_rows(self, reference: Reference) -> np.ndarray:
        return (
            rows_of(self.labels(reference.negatives))
            if reference.negatives
            else np.zeros(0, np.int64)
        )

    def by_part(self, name: str, key: object, step: PartStep, *inputs: PartedTable) -> PartedTable:
        store = self.run.derived("features", name, name, key).absolute()
        self.workers.run(partial(_write_part, self.run, store, step, inputs), store.missing(), name)
        return PartedTable(store.read, offsets_of(np.array([*map(store.rows, self.run.parts)])))


def _write_part(
    run: Run, store: PartStore, step: PartStep, inputs: tuple[PartedTable, ...], part: int
) -> None:
    earlier = (table.read(part, None) for table in inputs)
    store.write(part, step(run.genome, run.hairpins.read(part), run.region(part), *earlier))
