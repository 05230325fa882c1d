"""Grouping related precursors, so that a family is held out or weighted as one."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numba import njit
from scipy.cluster.hierarchy import DisjointSet

from mirscan.sequence.alphabet import Ragged
from mirscan.sequence.words import NO_WORD, both_strands, count_bits, row_of_letters, words_of

WORD = 20
MIN_TRIPLETS = 9  # different ones in a word; simple repeats would link unrelated families
STRONG_LINK = 30  # shared words
# Weaker links may not grow a group past this many precursors, or this share of them all.
GROUP_LIMIT, GROUP_SHARE = 100, 0.03
ROW_BITS = 63 - 2 * WORD


def family_groups(names: pa.Table, sequences: Ragged) -> np.ndarray:
    """A group number for each precursor, counted from 0 in order of first appearance.

    Precursors are joined by a `family` in `names`, or by long words on either strand.
    """
    family = number_labels(names["family"])
    sizes = np.bincount(family).tolist()
    limit = max(GROUP_LIMIT, GROUP_SHARE * len(family))
    groups = DisjointSet(range(len(sizes)))
    for one, other, shared in _links(family, sequences).tolist():
        size = sizes[groups[one]] + sizes[groups[other]]
        if (shared >= STRONG_LINK or size <= limit) and groups.merge(one, other):
            sizes[groups[one]] = size
    roots = np.array([groups[number] for number in range(len(sizes))], np.int64)
    return number_labels(pa.array(roots[family]))


def number_labels(labels: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """Equal labels get equal numbers, counted from 0 in order of first appearance."""
    return pc.index_in(labels, labels.unique()).to_numpy().astype(np.int64)


def telling_words(sequences: Ragged, length: int = WORD) -> np.ndarray:
    """The long word at each letter, the same from either strand, or NO_WORD if it is simple."""
    return _complex_words(words_of(both_strands(sequences), length), length)


def _links(family: np.ndarray, sequences: Ragged) -> np.ndarray:
    """Two families and how many words link them, strongest first."""
    words = telling_words(sequences)
    usable = words != NO_WORD
    entries = np.sort(words[usable] << ROW_BITS | family[row_of_letters(sequences)[usable]])
    entries = entries[np.diff(entries, prepend=-1) != 0]
    word, owner = np.divmod(entries, 1 << ROW_BITS)
    # Linking each owner of a word to its first one keeps the number of links linear.
    is_first = np.diff(word, prepend=-1) != 0
    first_owner = owner[is_first][np.cumsum(is_first) - 1]
    pairs, shared = np.unique((first_owner << ROW_BITS | owner)[~is_first], return_counts=True)
    links = np.column_stack([*np.divmod(pairs, 1 << ROW_BITS), shared])
    return links[np.argsort(-shared, kind="stable")]


@njit(cache=True)
def _complex_words(two_strands: np.ndarray, length: int) -> np.ndarray:
    """For each forward word that is no simple repeat, the lesser of it and its mirror image."""
    words = np.full(len(two_strands) // 2, NO_WORD, np.int64)
    for at in range(len(words)):
        triplets = 0
        for shift in range(0, 2 * (length - 2), 2):
            triplets |= 1 << (two_strands[at] >> shift & 63)
        if two_strands[at] != NO_WORD and count_bits(triplets) >= MIN_TRIPLETS:
            words[at] = min(two_strands[at], two_strands[len(two_strands) - length - at])
    return words
