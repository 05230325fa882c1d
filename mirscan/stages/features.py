"""Computing a named feature set for a run's hairpins, or for the sequences of a FASTA file."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mirscan.features import context
from mirscan.features.batch import Batch
from mirscan.features.parameters import Value
from mirscan.features.sets import check_input_size, compute_features, resolve_parameters
from mirscan.limits import LARGEST_WINDOW
from mirscan.sequence.intervals import is_minus
from mirscan.sequence.precursors import read_precursors
from mirscan.stages.extract import require_hairpins
from mirscan.workspace.executors import Workers
from mirscan.workspace.folder import Run
from mirscan.workspace.parts import PartStore, Share

DEFINITION = 1  # raise this whenever a feature's value changes, so that caches are not reused
ROWS_AT_ONCE = 5_000

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class FeatureChoice:
    name: str = "anchored"
    parameters: Mapping[str, Value] = frozendict()

    def __post_init__(self) -> None:
        resolve_parameters(self.name, self.parameters)

    def store(self, run: Run) -> PartStore:
        resolved = resolve_parameters(self.name, self.parameters)
        return run.derived("features", self.name, DEFINITION, self.name, resolved)


def features(
    run: Run, workers: Workers, choice: FeatureChoice, share: Share = Share()
) -> PartStore:
    """Write the parts that are missing. Each has an `id` and then one column a feature."""
    require_hairpins(run, share)
    store = choice.store(run)
    missing = store.missing(share.of(run.parts))
    if missing and choice.parameters:
        spans = pa.concat_tables(run.hairpins.read(part, ["start", "end"]) for part in missing)
        lengths = pc.subtract(spans["end"], spans["start"]).to_numpy()
        check_input_size(choice.name, choice.parameters, lengths)
    workers.run(partial(_compute_part, run, choice), missing, "features")
    logger.info("features: %s", store.folder)
    return store


def features_of_file(path: Path, workers: Workers, choice: FeatureChoice) -> Iterator[pa.Table]:
    """Tables with an `id` and then one column a feature, in the file's order."""
    records = read_precursors(path, 1, LARGEST_WINDOW)
    lengths = pc.binary_length(records["sequence"]).to_numpy()
    check_input_size(choice.name, choice.parameters, lengths)
    chunks = np.array_split(np.arange(len(records)), len(records) // ROWS_AT_ONCE + 1)
    return workers.map(partial(_compute_chunk, choice), [*map(records.take, chunks)], "features")


def _compute_chunk(choice: FeatureChoice, records: pa.Table) -> pa.Table:
    batch = Batch.from_sequences(records["sequence"])
    return compute_features(choice.name, batch, choice.parameters).add_column(
        0, "id", records["name"]
    )


def _compute_part(run: Run, choice: FeatureChoice, part: int) -> None:
    hairpins = run.hairpins.read(part)
    batches = (
        Batch(hairpins.slice(first, ROWS_AT_ONCE), run.settings.temperature)
        for first in range(0, max(1, len(hairpins)), ROWS_AT_ONCE)
    )
    values = pa.concat_tables(compute_features(choice.name, b, choice.parameters) for b in batches)
    if choice.name == "anchored":
        for name, column in _context(run, part, hairpins).items():
            values = values.append_column(name, pa.array(column.astype(np.float32)))
    choice.store(run).write(part, values.add_column(0, "id", hairpins["id"]))


def _context(run: Run, part: int, hairpins: pa.Table) -> dict[str, np.ndarray]:
    run.require_genome(run.around(part))
    margin = context.REACH + run.settings.window
    start, end = run.region(part)
    spans, low = run.genome.spans(hairpins, (start, end)), start - margin
    records = run.genome.bounds[run.genome.record_at(spans[:, 0])]
    starts, ends = (spans - low).T
    loops = starts + pc.subtract(hairpins["loop"], hairpins["start"]).to_numpy()
    places = context.Places(starts, ends, loops, is_minus(hairpins), records - low)
    high = end + margin if len(hairpins) else start  # a run of N then costs nothing
    columns = context.context(run.genome.packed(low, high), places)
    return columns | {f"{context.PREFIX}views": hairpins["views"].to_numpy()}
