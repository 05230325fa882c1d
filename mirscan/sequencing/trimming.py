"""Cutting the 3' adapter off, by cutadapt's default rules.

The adapter may run past the read's end, and may have one mismatch or gap in ten bases. Of
several occurrences the first is taken.
"""

import numpy as np
from numba import njit

from mirscan.sequence.alphabet import CODE_OF_ASCII, LETTER_COUNT, Ragged, encode, offsets_of

LONGEST_ADAPTER = 60  # a bit for each base; further bases are ignored
BASES_PER_ERROR = 10
SEED = 10


def insert_lengths(reads: Ragged, adapter: str, overlap: int) -> np.ndarray:
    """How much of each ASCII read precedes `overlap` or more bases of the adapter."""
    if not adapter:
        return reads.lengths
    codes = encode([adapter[:LONGEST_ADAPTER]]).values
    rows_of_letter = np.zeros(LETTER_COUNT, np.int64)
    np.add.at(rows_of_letter, codes[::-1], 1 << np.arange(len(codes)))
    lengths = np.empty(len(reads.offsets) - 1, np.int64)
    _locate(reads, codes, rows_of_letter, min(overlap, len(codes)), lengths)
    return lengths


def prefixes(reads: Ragged, lengths: np.ndarray) -> Ragged:
    """The letter codes of the first `lengths` bases of each ASCII read."""
    offsets = offsets_of(lengths)
    codes = np.empty(offsets[-1], np.uint8)
    _copy_codes(*reads, codes, offsets)
    return Ragged(codes, offsets)


@njit(cache=True, _nrt=False)
def _copy_codes(letters: np.ndarray, starts: np.ndarray, codes: np.ndarray, to: np.ndarray) -> None:
    for row in range(len(to) - 1):
        read, insert = letters[starts[row] :], codes[to[row] : to[row + 1]]
        for at in range(len(insert)):
            insert[at] = CODE_OF_ASCII[read[at]]


@njit(cache=True, _nrt=False)
def _locate(
    reads: Ragged, adapter: np.ndarray, rows: np.ndarray, overlap: int, lengths: np.ndarray
) -> None:
    """Most reads hold the adapter without an error, and need no alignment."""
    size, seed = min(SEED, len(adapter)), 0
    for at in range(size):
        seed = seed << 4 | adapter[at]
    for row in range(len(lengths)):
        read = reads.values[reads.offsets[row] : reads.offsets[row + 1]]
        start = _find_seed(read, seed, size)
        if start < 0 or _mismatches(read[start:], adapter):
            start = _align(read, adapter, rows, overlap)
        lengths[row] = start


@njit(cache=True, _nrt=False)
def _find_seed(read: np.ndarray, seed: int, size: int) -> int:
    window = 0
    for at in range(len(read)):
        window = window << 4 | CODE_OF_ASCII[read[at]]
        if window & (1 << 4 * size) - 1 == seed:
            return at + 1 - size
    return -1


@njit(cache=True, _nrt=False)
def _mismatches(read: np.ndarray, adapter: np.ndarray) -> int:
    count = 0
    for at in range(min(len(read), len(adapter))):
        count += CODE_OF_ASCII[read[at]] != adapter[at]
    return count


@njit(cache=True, _nrt=False)
def _align(read: np.ndarray, adapter: np.ndarray, rows_of_letter: np.ndarray, overlap: int) -> int:
    """Myers's (1999) bit-vector edit distance, run backwards to give the errors of each start."""
    size, best, best_errors = len(adapter), len(read), 0
    # The rows at which a column rises or falls by one. It starts flat: overhang is free.
    rises = falls = errors = 0
    for start in range(len(read) - 1, -1, -1):
        equal = rows_of_letter[CODE_OF_ASCII[read[start]]]
        level = ((equal & rises) + rises ^ rises) | equal | falls
        gains, losses = falls | ~(level | rises), rises & level
        errors += (gains >> size - 1 & 1) - (losses >> size - 1 & 1)
        rises, falls = losses << 1 | ~(level | gains << 1), gains << 1 & level
        covered = min(size, len(read) - start)
        if errors * BASES_PER_ERROR > covered or covered < overlap:
            continue
        is_better = best == len(read) or best - start > size // 2 or errors < best_errors
        if not is_better and errors == best_errors:  # a mismatch is likelier than a gap
            starts_with_mismatch = CODE_OF_ASCII[read[start]] != adapter[0]
            is_better = starts_with_mismatch or errors == _mismatches(read[start:], adapter)
        if is_better:
            best, best_errors = start, errors
    return best
