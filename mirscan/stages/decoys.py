"""Hairpins of shuffled pieces of the genome: what chance alone produces."""

from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa

from mirscan.folding.engines import load_engine
from mirscan.hairpins.embed import MARGIN
from mirscan.hairpins.scan import find_hairpins
from mirscan.sequence.alphabet import N, decode, gather
from mirscan.sequence.intervals import spans_of
from mirscan.sequence.packing import letters_of
from mirscan.sequence.shuffle import shuffles
from mirscan.sequence.windows import tile
from mirscan.stages.extract import opened
from mirscan.workspace.executors import Workers
from mirscan.workspace.folder import Run
from mirscan.workspace.parts import PartStore

DEFINITION = 1  # raise this whenever decoys change, so that caches are not reused
POOL_PIECES, PIECE = 250, 1000
FEWEST_PARTS, MOST_PARTS, BASES_FOR_A_PART = 2, 12, 10_000_000
SMALLEST_POOL = 10_000


def sample_genome(run: Run) -> np.ndarray:
    """Letters from evenly spaced places, without N. A tiny genome is repeated."""
    starts = np.unique(np.linspace(0, run.genome.size, POOL_PIECES, endpoint=False).astype(int))
    letters = letters_of(np.concatenate([run.genome.packed(at, at + PIECE) for at in starts]))
    letters = letters[letters != N]
    return np.resize(letters, max(len(letters), SMALLEST_POOL))


def decoys(run: Run, workers: Workers) -> pa.Table:
    store = _store(run)
    workers.run(partial(_scan_part, run.path, run.hairpins.key), store.missing(), "decoys")
    return store.read_all()


def _store(run: Run) -> PartStore:
    store = run.derived("decoys", "shuffled", DEFINITION)
    count = min(max(run.plan.bases // BASES_FOR_A_PART, FEWEST_PARTS), MOST_PARTS)
    return PartStore(store.folder, store.key, count)


def _scan_part(path: Path, key: str, part: int) -> None:
    run = opened(path, key)
    pool = np.resize(sample_genome(run), POOL_PIECES * PIECE)
    starts = np.arange(POOL_PIECES) * PIECE
    codes = np.pad(shuffles(gather(pool, starts, starts + PIECE), 1, seed=part).values, MARGIN)
    record = np.array([[MARGIN, len(codes) - MARGIN]])
    windows = tile(record, run.settings.window, run.settings.step)
    engine = load_engine("vector", run.settings.temperature)
    hairpins = find_hairpins(codes, *windows, run.settings, engine)
    extended = gather(codes, *(spans_of(hairpins) + np.array([-MARGIN, MARGIN])).T)
    kept = hairpins.select(["sequence", "structure", "mfe"])
    _store(run).write(part, kept.append_column("extended", decode(extended)))
