"""How often each stretch of a genome recurs, from a sample of its words, on either strand."""

import numpy as np
from numba import njit

from mirscan.sequence.alphabet import N
from mirscan.sequence.packing import LETTER_BITS, LEVEL_SHIFT

# A base's level is the index of its word's count here. Level 0 marks words outside the sample.
COPIES_OF_LEVEL = np.array([0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 160, 255])
MOST_SAMPLED_WORDS = 800_000_000  # 2.4 GB of table
PROBES = 16


class WordCounts:
    """A hash table of 8-bit fingerprints and 8-bit counts."""

    def __init__(self, genome_size: int) -> None:
        # Short words survive divergence; these are just long enough to be rare by chance.
        self.word_length = int(np.clip(np.ceil(np.log2(genome_size + 1) / 2) + 3, 14, 22))
        self._sampling = max(2, 1 << int(np.ceil(np.log2(1 + genome_size / MOST_SAMPLED_WORDS))))
        self._table = np.zeros(genome_size * 3 // (2 * self._sampling) + 1024 + PROBES, np.uint16)

    def add(self, packed: np.ndarray) -> None:
        _, hashes = _sample_words(packed, self.word_length, self._sampling)
        _add(self._table, hashes)

    def with_levels(self, packed: np.ndarray) -> np.ndarray:
        """A copy in which each sampled word's first base carries its level."""
        starts, hashes = _sample_words(packed, self.word_length, self._sampling)
        level_of_count = np.searchsorted(COPIES_OF_LEVEL, np.arange(256), side="right") - 1
        marked = packed.copy()
        marked[starts] |= (
            level_of_count.astype(np.uint8)[_counts(self._table, hashes)] << LEVEL_SHIFT
        )
        return marked


@njit(cache=True)
def _sample_words(packed: np.ndarray, length: int, sampling: int) -> tuple[np.ndarray, np.ndarray]:
    starts, hashes = np.empty(len(packed), np.int64), np.empty(len(packed), np.int64)
    forward = reverse = run = count = 0
    for position in range(len(packed)):
        letter = packed[position] & LETTER_BITS
        run = 0 if letter == N else run + 1
        bits = (letter - 1) & 3
        forward = (forward << 2 | bits) & ((1 << 2 * length) - 1)
        reverse = reverse >> 2 | (3 - bits) << 2 * (length - 1)
        mixed = min(forward, reverse) * 0x2545F4914F6CDD1D
        mixed = (mixed ^ mixed >> 29) * 0x5851F42D4C957F2D
        mixed = (mixed ^ mixed >> 32) & (2**63 - 1)
        starts[count], hashes[count] = position - length + 1, mixed
        count += (run >= length) & (mixed & (sampling - 1) == 0)
    return starts[:count], hashes[:count]


@njit(cache=True, inline="always")
def _find(table: np.ndarray, word_hash: int) -> tuple[int, int]:
    """The word's slot, or else an empty or the last probed one, and the word's fingerprint."""
    fingerprint = word_hash >> 16 & 0xFF00
    slot = (word_hash >> 32) * (len(table) - PROBES) >> 31
    for _ in range(PROBES - 1):
        if table[slot] == 0 or table[slot] & 0xFF00 == fingerprint:
            break
        slot += 1
    return slot, fingerprint


@njit(cache=True)
def _add(table: np.ndarray, hashes: np.ndarray) -> None:
    for word_hash in hashes:
        slot, fingerprint = _find(table, word_hash)
        if table[slot] == 0 or table[slot] & 0xFF00 == fingerprint:
            table[slot] = fingerprint | min(255, (table[slot] & 0xFF) + 1)


@njit(cache=True)
def _counts(table: np.ndarray, hashes: np.ndarray) -> np.ndarray:
    counts = np.empty(len(hashes), np.uint8)
    for index in range(len(hashes)):
        slot, fingerprint = _find(table, hashes[index])
        counts[index] = table[slot] & 0xFF if table[slot] & 0xFF00 == fingerprint else 1
    return counts
