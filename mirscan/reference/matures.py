"""Given mature sequences: where they lie in the precursors, and how many genera share each."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numba import njit

from mirscan.reference.families import number_labels
from mirscan.reference.names import describe_names
from mirscan.sequence.alphabet import Ragged, encode
from mirscan.sequence.words import NO_WORD, WordIndex, count_mismatches, index_words, words_of

LENGTH = 21  # bases of a mature sequence that are compared
KEY = 7  # the length of the seed, bases 2 to 8
SHARED_MISMATCHES = 3  # outside the seed, for two matures to count as the same
LOCATING_WORD = 10
SHORTEST_MATURE = 15


def locate_matures(precursors: pa.Table, species: pa.ChunkedArray, matures: pa.Table) -> pa.Table:
    """The `precursor`, `mature`, `start` and `end` of each exact copy of a mature in a precursor.

    Both are of one species, unless either is unnamed. The tables are as `read_sequences` gives.
    """
    sequences, letters = encode(precursors["sequence"]), encode(matures["sequence"])
    first_words = np.append(words_of(letters, LOCATING_WORD), NO_WORD)[letters.offsets[:-1]]
    first_words[letters.lengths < SHORTEST_MATURE] = NO_WORD
    codes = ["", *species.to_pylist(), *describe_names(matures)["species"].to_pylist()]
    own, theirs = np.split(number_labels(pa.array(codes))[1:], [len(precursors)])
    index = index_words(first_words, LOCATING_WORD)
    found = _locate(sequences, words_of(sequences, LOCATING_WORD), own, letters, index, theirs)
    precursor, mature, start = np.array(found, np.int64).reshape(-1, 3).T
    columns = precursor, mature, start, start + letters.lengths[mature]
    return pa.table(columns, names=["precursor", "mature", "start", "end"])


def sources_of(names: pa.Table) -> np.ndarray:
    """A number for each genus, or species without one: twelve flies are not twelve witnesses."""
    return number_labels(pc.if_else(pc.equal(names["genus"], ""), names["species"], names["genus"]))


def key_of(words: np.ndarray, first_base: int) -> np.ndarray:
    return words >> 2 * (LENGTH - KEY - first_base) & 4**KEY - 1


def sum_over_sources(words: np.ndarray, sources: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each mature, the sum over sources of the greatest weight of a mature that is like it."""
    order = np.argsort(words)
    by_seed = index_words(key_of(words[order], 1), KEY)
    order = order[by_seed.places]
    sums = np.empty(len(words))
    sums[order] = _sum_by_seed(by_seed.starts, words[order], sources[order], weights[order])
    return sums


@njit(cache=True)
def _sum_by_seed(
    bounds: np.ndarray, words: np.ndarray, sources: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    sums = np.zeros(len(words))
    greatest = np.zeros(sources.max() + 1 if len(sources) else 0)
    for seed in range(len(bounds) - 1):
        first, last = bounds[seed], bounds[seed + 1]
        for one in range(first, last):
            if one > first and words[one] == words[one - 1]:
                sums[one] = sums[one - 1]
                continue
            greatest[:] = 0
            for other in range(first, last):
                if count_mismatches(words[one], words[other]) <= SHARED_MISMATCHES:
                    gain = max(0.0, weights[other] - greatest[sources[other]])
                    greatest[sources[other]] += gain
                    sums[one] += gain
    return sums


@njit(cache=True)
def _locate(
    sequences: Ragged,
    words: np.ndarray,
    species: np.ndarray,
    matures: Ragged,
    index: WordIndex,
    mature_species: np.ndarray,
) -> list[tuple[int, np.int64, int]]:
    """Species 0 is unnamed."""
    found = []
    for row in range(len(species)):
        end = sequences.offsets[row + 1]
        for at in range(sequences.offsets[row], end):
            if words[at] == NO_WORD:
                continue
            for mature in index.places[index.starts[words[at]] : index.starts[words[at] + 1]]:
                if species[row] and mature_species[mature] not in (0, species[row]):
                    continue
                letters = matures.values[matures.offsets[mature] : matures.offsets[mature + 1]]
                if np.array_equal(letters, sequences.values[at : min(at + len(letters), end)]):
                    found.append((row, np.int64(mature), at - sequences.offsets[row]))
    return found
