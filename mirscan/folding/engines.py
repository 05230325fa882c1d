"""Folding batches of sequences, with the vector kernel or with ViennaRNA."""

from typing import NamedTuple

import numpy as np
import RNA

from mirscan.sequence.alphabet import Ragged, decode, from_text


class Folds(NamedTuple):
    structures: Ragged  # dot-bracket, as ASCII
    energies: np.ndarray  # whole numbers of 0.01 kcal/mol


class ViennaEngine:
    def __init__(self, temperature: float) -> None:
        self._model = RNA.md(temperature=temperature)

    def fold(self, sequences: Ragged) -> Folds:
        folds = [RNA.fold_compound(s, self._model).mfe() for s in decode(sequences).to_pylist()]
        energies = np.array([round(100 * energy) for _, energy in folds], dtype=np.int32)
        return Folds(from_text(structure for structure, _ in folds), energies)

    def energies(self, sequences: Ragged) -> np.ndarray:
        return self.fold(sequences).energies


def load_engine(name: str = "vector", temperature: float = 37.0) -> ViennaEngine:
    return ViennaEngine(temperature)
