"""Hairpins of shuffled pieces of the genome: what chance alone produces."""

from collections.abc import Iterable
from functools import partial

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
    letters = _letters(run, ((at, at + PIECE) for at in starts))
    if len(letters) < SMALLEST_POOL:  # nearly all of the genome is N
        letters = _letters(run, map(run.region, run.parts))[: POOL_PIECES * PIECE]
    return np.resize(letters, max(len(letters), SMALLEST_POOL))


def _letters(run: Run, regions: Iterable[tuple[int, int]]) -> np.ndarray:
    pieces = (letters_of(run.genome.packed(*region)) for region in regions)
    return np.concatenate([letters[letters != N] for letters in pieces])


def decoys(run: Run, workers: Workers) -> pa.Table:
    store = _store(run)
    workers.run(partial(_scan_part, run), store.missing(), "decoys")
    return store.read_all()


def _store(run: Run) -> PartStore:
    store = run.derived("decoys", "shuffled", DEFINITION)
    count = min(max(run.plan.bases // BASES_FOR_A_PART, FEWEST_PARTS), MOST_PARTS)
    return PartStore(store.folder, store.key, count)


def _scan_part(run: Run, part: int) -> None:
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
