"""Finding sorted words in the genome, which streams past them.

A Bloom filter of the words' seeds, their first 18 bases, picks the positions at which one may
start. The genome's own words there, its contexts, are sorted, so a read's places are one range
of them, and a million places are counted as quickly as one.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Protocol

import numpy as np
from numba import njit

from mirscan.sequence.alphabet import N, gather
from mirscan.sequence.packing import letters_of
from mirscan.sequencing.words import (
    LENGTH_BITS,
    LENGTH_MASK,
    LONGEST,
    LONGEST_TAIL,
    SHORTEST,
    WORD_BITS,
)

PART = 2**16  # bases that are read at once
CONTEXTS = 1_000_000  # that are sorted at once
PLACES = 1_000_000  # that are listed at once
SEED_SHIFT = WORD_BITS - 2 * SHORTEST
MIXER = 0x2545F4914F6CDD1D


class Genome(Protocol):
    @property
    def size(self) -> int: ...

    def packed(self, start: int, end: int) -> np.ndarray:
        """Packed bases, with N between records and beyond either end of the axis."""


class Matches(NamedTuple):
    """What is known of each word so far. A site is twice a 5' end's position, plus 1 if minus."""

    templated: np.ndarray  # the longest match
    places: np.ndarray  # of that length
    first_site: np.ndarray

    @classmethod
    def at_least(cls, templated: np.ndarray) -> Matches:
        return cls(templated.astype(np.uint8), *np.zeros((2, len(templated)), np.int64))


def search(
    words: np.ndarray, genome: Genome, regions: np.ndarray, matches: Matches, most: float = np.inf
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Update `matches` with the places whose seeds start in the regions, which are in order.

    Yields those places as (row of the word, site, templated length), until a word has more than
    `most`. A longer match further on outdates a place, so compare with `matches` at the end.
    """
    for contexts, sites in _contexts(words, genome, regions):
        rows, lows, highs = found = np.empty((3, len(words)), np.int32)
        count = _match(words, contexts, sites, *matches, rows, lows, highs)
        found = found[:, :count].compress(matches.places[rows[:count]] <= most, axis=1)
        totals = np.cumsum(found[2] - found[1])
        cuts = np.flatnonzero(np.diff(totals // PLACES)) + 1
        for rows, lows, highs in np.split(found, cuts, axis=1):
            if len(rows):
                repeated = np.repeat(rows, highs - lows)
                yield repeated, gather(sites, lows, highs).values, matches.templated[repeated]


def _contexts(
    words: np.ndarray, genome: Genome, regions: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Batches of sorted contexts, with their sites."""
    bloom = np.zeros(1 << max(15, (len(words) // 4).bit_length()), np.int64)
    _fill(bloom, words)
    batch: list[tuple[np.ndarray, np.ndarray]] = []
    count = 0
    for start, end in _parts(regions.tolist()):
        batch += _candidates(bloom, genome, start, end)
        count += len(batch[-1][0]) + len(batch[-2][0])
        if count >= CONTEXTS or end == regions[-1, 1]:
            contexts, sites = map(np.concatenate, zip(*batch, strict=True))
            batch, count, order = [], 0, np.argsort(contexts)
            yield contexts[order], sites[order]


def _candidates(
    bloom: np.ndarray, genome: Genome, start: int, end: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """For each strand of a part, the contexts that pass the filter, and their sites."""
    bases = letters_of(genome.packed(start - LONGEST, end + LONGEST))
    plus, minus = np.empty((2, len(bases)), np.int64)
    _walk(bases, False, plus)
    _walk(bases, True, minus)
    # The two strands' seeds that cover the same bases are looked up together.
    plus, minus = plus[LONGEST:-LONGEST], minus[LONGEST + SHORTEST - 1 :]
    passed = np.empty((2, end - start), np.bool_)
    _screen(bloom, plus, minus, np.empty(end - start, np.int64), passed)
    hits, reverse_hits = map(np.flatnonzero, passed)
    yield plus[hits], 2 * (start + hits)
    yield minus[reverse_hits], 2 * (start + reverse_hits + SHORTEST - 1) + 1


def _parts(regions: Iterable[list[int]]) -> Iterator[tuple[int, int]]:
    for start, end in regions:
        yield from ((at, min(at + PART, end)) for at in range(start, end, PART))


@njit(cache=True, inline="always")
def _cell(bloom: np.ndarray, seed: int, reverse: int) -> int:
    return min(seed, reverse) * MIXER >> 36 & len(bloom) - 1


@njit(cache=True, inline="always")
def _bits(seed: int) -> int:
    mixed = seed * MIXER
    return 1 << (mixed >> 18 & 63) | 1 << (mixed >> 24 & 63) | 1 << (mixed >> 30 & 63)


@njit(cache=True, _nrt=False)
def _fill(bloom: np.ndarray, words: np.ndarray) -> None:
    for word in words:
        seed, reverse = word >> SEED_SHIFT, 0
        for base in range(SHORTEST):
            reverse = reverse << 2 | ~seed >> 2 * base & 3
        bloom[_cell(bloom, seed, reverse)] |= _bits(seed)


@njit(cache=True, _nrt=False)
def _walk(bases: np.ndarray, minus: bool, contexts: np.ndarray) -> None:
    """The context of each base on one strand, built from 3' to 5'. An N ends it."""
    at, step, complement = (0, 1, 3) if minus else (len(bases) - 1, -1, 0)
    letters = length = 0
    for _ in range(len(bases)):
        code = bases[np.uint64(at)]
        letters = letters >> 2 | (code - 1 & 3 ^ complement) << 2 * (LONGEST - 1)
        length += 1
        if code == N:
            letters = length = 0
        contexts[np.uint64(at)] = letters << LENGTH_BITS | min(length, LONGEST)
        at += step


@njit(cache=True, _nrt=False)
def _screen(
    bloom: np.ndarray, plus: np.ndarray, minus: np.ndarray, cells: np.ndarray, passed: np.ndarray
) -> None:
    for at in range(len(cells)):
        cells[at] = _cell(bloom, plus[at] >> SEED_SHIFT, minus[at] >> SEED_SHIFT)
    for at in range(len(cells)):  # in a loop this short, the CPU waits for many cells at once
        cells[at] = bloom[np.uint64(cells[at])]
    for strand, contexts in enumerate((plus, minus)):
        for at in range(len(cells)):
            missing = _bits(contexts[at] >> SEED_SHIFT) & ~cells[at]
            passed[strand, at] = (missing == 0) & (contexts[at] & LENGTH_MASK >= SHORTEST)


@njit(cache=True, _nrt=False)
def _match(
    words: np.ndarray,
    contexts: np.ndarray,
    sites: np.ndarray,
    templated: np.ndarray,
    places: np.ndarray,
    first_site: np.ndarray,
    rows: np.ndarray,
    lows: np.ndarray,
    highs: np.ndarray,
) -> int:
    """List the words that match as far as ever before, each with its range of contexts."""
    count = begin = end = 0
    for row in range(len(words)):
        word = words[row]
        while begin < len(contexts) and contexts[begin] >> SEED_SHIFT < word >> SEED_SHIFT:
            begin += 1
        while end < len(contexts) and contexts[end] >> SEED_SHIFT <= word >> SEED_SHIFT:
            end += 1
        if begin == end:
            continue
        length = word & LENGTH_MASK
        for size in range(length, max(SHORTEST, length - LONGEST_TAIL, templated[row]) - 1, -1):
            shift = WORD_BITS - 2 * size
            low = _bisect(contexts, word >> shift << shift | size, begin, end)
            high = _bisect(contexts, (word >> shift) + 1 << shift, low, end)
            if low == high:
                continue
            if size > templated[row]:
                templated[row], places[row], first_site[row] = size, 0, sites[low]
                for site in sites[low:high]:
                    first_site[row] = min(first_site[row], site)
            places[row] += high - low
            rows[count], lows[count], highs[count] = row, low, high
            count += 1
            break
    return count


@njit(cache=True, _nrt=False)
def _bisect(values: np.ndarray, value: int, low: int, high: int) -> int:
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if values[middle] < value else (low, middle)
    return low
