"""Computing a named feature set for a run's hairpins, or for the sequences of a FASTA file."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mirscan.errors import InputError
from mirscan.features import context
from mirscan.features.batch import Batch
from mirscan.features.parameters import Value
from mirscan.features.sets import check_input_size, compute_features, resolve_parameters
from mirscan.sequence.fasta import read_sequences
from mirscan.stages.extract import opened, require_hairpins
from mirscan.workspace.executors import Workers
from mirscan.workspace.folder import Run
from mirscan.workspace.parts import PartStore, Share

DEFINITION = 1  # raise this whenever a feature's value changes, so that caches are not reused
ROWS_AT_ONCE = 5_000

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class FeatureChoice:
    name: str = "anchored"
    parameters: Mapping[str, Value] = field(default_factory=dict)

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
        spans = run.hairpins.read_all(["start", "end"])
        lengths = pc.subtract(spans["end"], spans["start"]).to_numpy()
        check_input_size(choice.name, choice.parameters, lengths)
    workers.run(partial(_compute_part, run.path, run.hairpins.key, choice), missing, "features")
    logger.info("features: %s", store.folder)
    return store


def features_of_file(path: Path, choice: FeatureChoice, temperature: float) -> Iterator[pa.Table]:
    """Tables with an `id` and then one column a feature, in the file's order."""
    records = read_sequences(path)
    check_input_size(
        choice.name, choice.parameters, pc.binary_length(records["sequence"]).to_numpy()
    )
    for chunk in records.to_batches(ROWS_AT_ONCE):
        try:
            batch = Batch.from_sequences(chunk["sequence"], temperature)
            values = compute_features(choice.name, batch, choice.parameters)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        yield values.add_column(0, "id", chunk["name"])


def as_matrix(values: pa.Table) -> np.ndarray:
    """Every column but `id`, as float32."""
    columns = values.drop_columns("id") if "id" in values.column_names else values
    return np.stack([column.to_numpy() for column in columns], axis=1, dtype=np.float32)


def _compute_part(path: Path, key: str, choice: FeatureChoice, part: int) -> None:
    run = opened(path, key)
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
    run.require_bases(part)
    margin = context.REACH + run.settings.window
    start, end = run.region(part)
    shift = run.genome.origins(hairpins["chrom"]) - (start - margin)
    columns = context.context(
        run.genome.packed(start - margin, end + margin),
        hairpins["start"].to_numpy() + shift,
        hairpins["end"].to_numpy() + shift,
        hairpins["strand"].to_numpy() == "-",
    )
    return columns | {f"{context.PREFIX}views": hairpins["views"].to_numpy()}
