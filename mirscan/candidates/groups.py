"""What loci have to do with each other: copies and clusters."""

import numpy as np
from numba import njit

from mirscan.reference.families import WORD, telling_words
from mirscan.sequence.alphabet import Ragged
from mirscan.sequence.words import NO_WORD, row_of_letters

CLUSTER_GAP = 10_000  # miRBase's definition
SHORT_WORD = 16  # survives divergence, yet is rare by chance among a mammal's best loci


def copy_groups(sequences: Ragged, spans: np.ndarray) -> np.ndarray:
    """For each locus, the first founder elsewhere with which it shares a long word, or itself.

    Only founders recruit. Through chains, a precursor would join any repeat that lay beside it.
    """
    return _founders(_numbered_words(sequences, WORD), sequences.offsets, spans)


def most_holders(sequences: Ragged) -> np.ndarray:
    """For each locus, how many have its commonest short word.

    An old transposon's copies fall into many small groups, but each keeps some of its words.
    """
    words, count = _numbered_words(sequences, SHORT_WORD), len(sequences.lengths)
    pairs = np.unique((words * count + row_of_letters(sequences))[words != NO_WORD])
    word, locus = np.divmod(pairs, count)
    most = np.ones(count, np.int64)
    np.maximum.at(most, locus, np.bincount(word)[word])
    return most


def _numbered_words(sequences: Ragged, length: int) -> np.ndarray:
    words = telling_words(sequences, length)
    return np.where(words == NO_WORD, NO_WORD, np.unique(words, return_inverse=True)[1])


@njit(cache=True)
def _founders(words: np.ndarray, offsets: np.ndarray, spans: np.ndarray) -> np.ndarray:
    founders, holders = np.arange(len(spans)), np.full(len(words), len(spans))
    for locus in range(len(spans)):
        own = words[offsets[locus] : offsets[locus + 1]]
        start, end = spans[locus]
        for word in own:
            holder = locus if word == NO_WORD else holders[word]
            if holder < founders[locus] and (spans[holder, 1] <= start or end <= spans[holder, 0]):
                founders[locus] = holder
        for word in own:
            if word != NO_WORD and founders[locus] == locus:
                holders[word] = min(holders[word], locus)
    return founders


def clusters(spans: np.ndarray, tracks: np.ndarray, members: np.ndarray) -> np.ndarray:
    """For each member with another close by on its track, its cluster's first row; else -1."""
    rows = np.flatnonzero(members)
    rows = rows[np.lexsort((spans[rows, 0], tracks[rows]))]
    apart = (np.diff(tracks[rows]) != 0) | (spans[rows[1:], 0] - spans[rows[:-1], 1] > CLUSTER_GAP)
    first = np.full(len(spans), -1)
    for cluster in np.split(rows, np.flatnonzero(apart) + 1):
        if len(cluster) > 1:
            first[cluster] = cluster.min()
    return first
