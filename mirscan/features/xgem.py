"""XGEM's encodings (Min et al. 2022). Its fifth is `triplets.whole_triplets`."""

from itertools import product

import numpy as np

from mirscan.arrays import ratio
from mirscan.features import words
from mirscan.features.batch import Batch
from mirscan.features.counting import UNCOUNTED, Columns, named, shifted, tally
from mirscan.sequence.alphabet import LETTER_COUNT, LETTERS

# A base, followed by its partner if it has one.
STATES = ("A", "A-U", "C", "C-G", "G", "G-C", "G-U", "U", "U-A", "U-G")
STATE_ENERGIES = np.array([0, -2, 0, -3, 0, -3, -1, 0, -2, -1])


def kmer(batch: Batch, k: int) -> Columns:
    return named(words.word_names(k, "kmer_"), words.word_frequencies(batch.codes, k))


def mismatch(batch: Batch, k: int, mismatches: int) -> Columns:
    counts = words.mismatch_counts(batch.codes, k, mismatches)
    return named(words.word_names(k, "mismatch_"), counts)


def subsequence(batch: Batch, k: int, decay: float) -> Columns:
    weights = words.subsequence_weights(batch.codes, k, decay)
    return named(words.word_names(k, "subsequence_"), weights)


def psedsspc(batch: Batch, distance: int, lags: int, weight: float) -> Columns:
    """Pseudo distance structure status pair composition."""
    states = _state_table()[batch.codes.values, batch.partner_letters]
    state_pairs = [_count_state_pairs(batch, states, gap) for gap in range(1, 1 + distance)]
    correlations = {
        f"theta_{lag}": weight * _energy_correlation(batch, states, lag)
        for lag in range(1, 1 + lags)
    }
    columns = named((f"state_{s}" for s in STATES), tally(states, batch.offsets, len(STATES)))
    for gap, counts in enumerate(state_pairs, start=1):
        columns |= named((f"states_{a}_{b}_{gap}" for a, b in product(STATES, STATES)), counts)
    total = 1 + sum(correlations.values())
    return {name: values / total for name, values in (columns | correlations).items()}


def _state_table() -> np.ndarray:
    table = np.full((LETTER_COUNT, LETTER_COUNT), UNCOUNTED, np.int16)
    for index, state in enumerate(STATES):
        table[LETTERS.index(state[0]), LETTERS.index(state[2:] or "N")] = index
    return table


def _count_state_pairs(batch: Batch, states: np.ndarray, gap: int) -> np.ndarray:
    later = shifted(states, batch.offsets, gap, UNCOUNTED)
    classes = np.where((states >= 0) & (later >= 0), len(STATES) * states + later, UNCOUNTED)
    return tally(classes, batch.offsets, len(STATES) ** 2)


def _energy_correlation(batch: Batch, states: np.ndarray, lag: int) -> np.ndarray:
    """The mean squared difference in energy between positions `lag` apart."""
    squares = np.subtract.outer(STATE_ENERGIES, STATE_ENERGIES).ravel() ** 2
    counts = _count_state_pairs(batch, states, lag)
    return ratio(counts @ squares, counts.sum(axis=1))
