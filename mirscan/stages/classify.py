"""Judging precursors as real or pseudo."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from mirscan.errors import UsageError
from mirscan.features.batch import Batch
from mirscan.limits import LARGEST_WINDOW
from mirscan.models.ssf.description import describe
from mirscan.models.ssf.model import SHIPPED, Model, load
from mirscan.stages.precursors import read_precursors, split_by_work
from mirscan.workspace.executors import Workers

# miRBase's shortest precursors have 39 nt, and no candidate is longer than a window.
SHORTEST, LONGEST = 35, LARGEST_WINDOW
# In sequences of 100 nt; folding work grows with about the square of the length.
CELLS_AT_ONCE = 500_000
# Below this there is no hairpin. The models have seen nothing like it, and an SVM may say real.
FEWEST_PAIRS = 10
COLUMNS = ("name", "class", "score", "mfe", "p_value", "model", "trained_on", "structure")


def classify(
    path: Path, model_name: str, threshold: float, p_value: bool, workers: Workers
) -> Iterator[str]:
    """Pieces of a TSV table with a row for each sequence, in the file's order."""
    if model_name not in SHIPPED and not Path(model_name).exists():
        raise UsageError(f"--model {model_name!r} is neither a file nor {' or '.join(SHIPPED)}")
    precursors = read_precursors(path, SHORTEST, LONGEST)
    model = load(SHIPPED.get(model_name, Path(model_name)))
    if not p_value and "p_value" in model.recipe.features:
        raise UsageError(f"--model {model_name!r} needs the P-value; leave out --no-p-value")
    label = " ".join(Path(model_name).name.split())
    task = partial(_classify_part, model, label, threshold, p_value)
    yield "\t".join(COLUMNS) + "\n"
    yield from workers.map(task, split_by_work(precursors, CELLS_AT_ONCE), "classify")


def _classify_part(
    model: Model, label: str, threshold: float, p_value: bool, precursors: pa.Table
) -> str:
    batch = Batch.from_sequences(precursors["sequence"])
    groups = model.recipe.features
    features = describe(batch, (*groups, "p_value") if p_value else groups)
    rows = zip(
        precursors["name"].to_pylist(),
        np.where(batch.pair_counts.sum(axis=1) < FEWEST_PAIRS, 0, model.scores(features)),
        batch.mfe,
        [f"{p:.3f}" for p in features["p_value"].to_numpy()] if p_value else ["NA"] * len(batch),
        batch.table["structure"].to_pylist(),
        strict=True,
    )
    return "".join(
        f"{name}\t{'real' if score > threshold else 'pseudo'}\t{score:.4f}\t{mfe:.2f}\t{p}\t"
        f"{label}\t{model.species}\t{structure}\n"
        for name, score, mfe, p, structure in rows
    )
