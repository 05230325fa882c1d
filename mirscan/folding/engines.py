"""Folding batches of sequences, with the vector kernel or with ViennaRNA.

A *stretch* is a row (sequence, start, end) of an integer array, and folds as it would alone. The
vector kernel fills each sequence once for all of its stretches, if they are listed together.
"""

from typing import NamedTuple

import numpy as np
import RNA

from mirscan.errors import InputError, MirscanError
from mirscan.folding.batches import fold_batch
from mirscan.folding.model import build_model
from mirscan.folding.tables import allocate_tables
from mirscan.limits import LONGEST_FOLD
from mirscan.sequence.alphabet import Ragged, decode, from_text, offsets_of


class Folds(NamedTuple):
    structures: Ragged  # dot-bracket, as ASCII
    energies: np.ndarray  # whole numbers of 0.01 kcal/mol


def whole(sequences: Ragged) -> np.ndarray:
    """One stretch for each sequence, from end to end."""
    lengths = sequences.lengths
    return np.column_stack([np.arange(len(lengths)), np.zeros_like(lengths), lengths])


class ViennaEngine:
    def __init__(self, temperature: float) -> None:
        self.temperature = temperature

    def fold(self, sequences: Ragged, stretches: np.ndarray | None = None) -> Folds:
        texts, model = decode(sequences).to_pylist(), RNA.md(temperature=self.temperature)
        folds = [
            RNA.fold_compound(texts[row][start:end], model).mfe() if end > start else ("", 0.0)
            for row, start, end in (whole(sequences) if stretches is None else stretches)
        ]
        energies = np.array([round(100 * energy) for _, energy in folds], dtype=np.int32)
        return Folds(from_text(structure for structure, _ in folds), energies)

    def energies(self, sequences: Ragged) -> np.ndarray:
        return self.fold(sequences).energies


class VectorEngine:
    def __init__(self, temperature: float) -> None:
        self.temperature = temperature

    def fold(self, sequences: Ragged, stretches: np.ndarray | None = None) -> Folds:
        stretches = whole(sequences) if stretches is None else stretches
        offsets = offsets_of(stretches[:, 2] - stretches[:, 1])
        return self._run(sequences, stretches, Ragged(np.empty(offsets[-1], np.uint8), offsets))

    def energies(self, sequences: Ragged) -> np.ndarray:
        return self._run(sequences, whole(sequences), from_text([])).energies

    def _run(self, sequences: Ragged, stretches: np.ndarray, structures: Ragged) -> Folds:
        energies = np.zeros(len(stretches), np.int32)
        waiting = stretches[:, 2] > stretches[:, 1]
        # Narrow lanes are twice as fast, and hold all but the most stable sequences.
        for lane in (np.int16, np.int32):
            if not waiting.any():
                break
            longest = int(sequences.lengths[stretches[waiting, 0]].max())
            if longest > LONGEST_FOLD:
                raise InputError(f"cannot fold {longest:,} nt; the limit is {LONGEST_FOLD:,}")
            model = build_model(self.temperature, lane)
            tables = allocate_tables(longest, model)
            fold_batch(sequences, stretches, model, tables, waiting, energies, structures)
        return Folds(structures, energies)


Engine = VectorEngine | ViennaEngine


def load_engine(name: str = "vector", temperature: float = 37.0) -> Engine:
    return ViennaEngine(temperature) if name == "vienna" else VectorEngine(temperature)


def verify(engine: Engine, sequences: Ragged) -> None:
    """Stop unless ViennaRNA folds these sequences exactly as the engine does."""
    ours, theirs = engine.fold(sequences), ViennaEngine(engine.temperature).fold(sequences)
    same_structures = np.array_equal(ours.structures.values, theirs.structures.values)
    if not (same_structures and np.array_equal(ours.energies, theirs.energies)):
        raise MirscanError(
            f"the folding kernel disagrees with ViennaRNA {RNA.__version__} on this machine; "
            "pass --engine vienna, and please report this"
        )
