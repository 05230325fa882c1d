"""Features that only a shortlist can afford. Each function returns one row a hairpin."""

import numpy as np
import pyarrow as pa

from mirscan.arrays import ratio
from mirscan.features.sites import BULGED, POSITIONS, STATES, WOBBLED, Sites
from mirscan.features.words import word_counts
from mirscan.folding.engines import load_engine
from mirscan.folding.partition.ensemble import ensembles
from mirscan.hairpins.embed import MARGIN
from mirscan.sequence.alphabet import Ragged, encode, gather
from mirscan.sequence.shuffle import shuffles
from mirscan.sequence.words import NO_WORD, row_of_letters, words_of

# Ranges of a site's state tokens: the lower stem, the duplex and the upper stem, on each arm.
STATE_RANGES = (
    (1, 7),
    (7, 20),
    (20, 31),
    (31, 42),
    (20, 42),
    (42, 50),
    (7, 42),
    (50, 55),
    (55, 77),
    (77, 90),
    (90, 102),
)
DUPLEX_STATES = np.r_[20:42, 56:78]
LOWER_STEM, LONGEST_ARM, SHUFFLES = 12, 45, 6
UPSTREAM_REACHES = (400, 100)
SHARED_WORD = 12


def site_features(tokens: np.ndarray) -> np.ndarray:
    """How well the stem pairs in and around the predicted duplex."""
    states = tokens[:, :POSITIONS] % STATES
    paired = [(states[:, low:high] >= WOBBLED).sum(axis=1) for low, high in STATE_RANGES]
    flaws = [(states[:, DUPLEX_STATES] == state).sum(axis=1) for state in (BULGED, WOBBLED)]
    return np.column_stack([*paired, *flaws, tokens[:, POSITIONS:]])


def stability(extended: pa.ChunkedArray, sites: Sites, temperature: float) -> np.ndarray:
    """The predicted precursor with its lower stem, beside its ensemble and its shuffles."""
    engine, sequences = load_engine("vector", temperature), encode(extended)
    bare, stem, wide = (_around_site(sequences, sites, more) for more in (0, LOWER_STEM, MARGIN))
    energy = engine.energies(stem) / 100
    ensemble = ensembles(stem, energy, temperature)
    shuffled = engine.energies(shuffles(stem, SHUFFLES)).reshape(-1, SHUFFLES).mean(axis=1) / 100
    bare_energy = engine.energies(bare) / 100
    return np.column_stack(
        [
            energy,
            energy - ensemble.free_energy,
            ensemble.entropy / stem.lengths,
            ensemble.diversity,
            energy - shuffled,
            (energy - shuffled) / np.sqrt(2 - shuffled),
            bare_energy,
            energy - bare_energy,
            engine.energies(wide) / 100 - energy,
        ]
    )


def _around_site(extended: Ragged, sites: Sites, more: int) -> Ragged:
    """Both arms from `more` bases below the site, without the middle of a long hairpin."""
    origins = extended.offsets[:-1] + MARGIN
    start, end = origins + sites.start_5p, origins + np.maximum(sites.facing, sites.start_5p) + 1
    arm = np.minimum(LONGEST_ARM, (end - start + 1) // 2)
    starts = np.column_stack([start - more, np.maximum(start + arm, end - arm)]).ravel()
    arms = gather(extended.values, starts, np.column_stack([start + arm, end + more]).ravel())
    return Ragged(arms.values, arms.offsets[::2].copy())


def upstream_words(surrounded: pa.Array) -> np.ndarray:
    """Dinucleotide counts before each hairpin, given with the longest reach on each side."""
    codes, offsets = encode(surrounded)
    starts = offsets[:-1] + max(UPSTREAM_REACHES)
    return np.hstack([word_counts(gather(codes, starts - r, starts), 2) for r in UPSTREAM_REACHES])


def shared_words(sequences: Ragged, places: np.ndarray) -> np.ndarray:
    """The mean log2 of how many `places` have each word: high in a diverged repeat family."""
    words, rows = words_of(sequences, SHARED_WORD), row_of_letters(sequences)
    words, rows = words[words != NO_WORD], rows[words != NO_WORD]
    distinct, holders = np.unique(np.unique(words << 32 | places[rows]) >> 32, return_counts=True)
    sums = np.bincount(rows, np.log2(holders)[np.searchsorted(distinct, words)], len(places))
    return ratio(sums, sequences.lengths)
