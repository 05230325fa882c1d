"""iMiRNA-SSF's 98 features (Chen et al. 2016)."""

import numpy as np

from mirscan.features.batch import Batch
from mirscan.features.counting import Columns, named
from mirscan.features.triplets import xue_triplets
from mirscan.features.words import word_frequencies, word_names
from mirscan.folding.engines import load_engine
from mirscan.sequence.shuffle import shuffles_of_row


def ssf(batch: Batch, shuffles: int, seed: int) -> Columns:
    stability = {"mfe": batch.mfe, "p_value": p_values(batch, shuffles, seed)}
    return xue_triplets(batch) | stability | trigrams(batch)


def trigrams(batch: Batch) -> Columns:
    return named(word_names(3, "trigram_"), word_frequencies(batch.codes, 3))


def p_values(batch: Batch, shuffles: int = 999, seed: int = 0) -> np.ndarray:
    """randfold's (R + 1)/(N + 1), where R of N shuffles fold at least as stably."""
    engine = load_engine("vector", batch.temperature)
    as_stable = [
        np.count_nonzero(engine.energies(shuffles_of_row(batch.codes, row, shuffles, seed)) <= mfe)
        for row, mfe in enumerate(np.rint(100 * batch.mfe))
    ]
    return (np.array(as_stable) + 1) / (shuffles + 1)
