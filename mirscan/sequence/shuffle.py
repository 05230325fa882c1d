"""Uniform shuffles that keep every dinucleotide count (Altschul and Erickson 1985).

A sequence is a walk through a graph whose vertices are letters and whose edges are its
dinucleotides, and a shuffle is another walk over all the edges. Such a walk never gets stuck
if the edges by which it last leaves each letter form a tree that leads to the final letter.
"""

import numpy as np
from numba import njit

from mirscan.sequence.alphabet import LETTER_COUNT, Ragged, offsets_of


def shuffles(sequences: Ragged, count: int, seed: int = 0) -> Ragged:
    """`count` consecutive rows for each sequence, which depend only on it and on `seed`."""
    offsets = offsets_of(np.repeat(sequences.lengths, count))
    values = np.empty(offsets[-1], np.uint8)
    _shuffle_rows(*sequences, count, np.uint64(seed), values)
    return Ragged(values, offsets)


def shuffles_of_row(sequences: Ragged, row: int, count: int, seed: int = 0) -> Ragged:
    """One sequence's shuffles, for callers that cannot hold those of a whole batch."""
    codes = sequences.values[sequences.offsets[row] : sequences.offsets[row + 1]]
    return shuffles(Ragged(codes, np.array([0, len(codes)])), count, seed)


@njit(cache=True)
def _advance(state: np.uint64) -> np.uint64:
    """SplitMix64's counter. Numba's own generator is slower, and its state is global."""
    return state + np.uint64(0x9E3779B97F4A7C15)


@njit(cache=True)
def _mix(state: np.uint64) -> np.uint64:
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


@njit(cache=True)
def _below(state: np.uint64, limit: int) -> np.int64:
    return np.int64(((_mix(state) >> np.uint64(32)) * np.uint64(limit)) >> np.uint64(32))


@njit(cache=True)
def _shuffle_rows(
    codes: np.ndarray, offsets: np.ndarray, count: int, seed: np.uint64, shuffled: np.ndarray
) -> None:
    for row in range(len(offsets) - 1):
        sequence = codes[offsets[row] : offsets[row + 1]]
        if len(sequence) == 0:
            continue
        state = _mix(seed)
        for letter in sequence:
            state = _mix(_advance(state) ^ np.uint64(letter))
        successors, degrees = _list_edges(sequence)
        scratch = np.empty(LETTER_COUNT, np.int64)
        for copy in range(count):
            start = count * offsets[row] + copy * len(sequence)
            walk = shuffled[start : start + len(sequence)]
            walk[0] = sequence[0]
            state = _draw_last_exits(successors, degrees, sequence[-1], scratch, state)
            state = _walk(successors, degrees, sequence[-1], scratch, state, walk)


@njit(cache=True)
def _list_edges(sequence: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    successors = np.empty((LETTER_COUNT, len(sequence)), np.uint8)
    degrees = np.zeros(LETTER_COUNT, np.int64)
    for position in range(len(sequence) - 1):
        letter = sequence[position]
        successors[letter, degrees[letter]] = sequence[position + 1]
        degrees[letter] += 1
    return successors, degrees


@njit(cache=True)
def _draw_last_exits(
    successors: np.ndarray, degrees: np.ndarray, final: int, exits: np.ndarray, state: np.uint64
) -> np.uint64:
    """Move the edges of a uniform tree (Wilson's algorithm) to the front of each letter's list."""
    in_tree = 1 << final
    for first in range(LETTER_COUNT):
        if degrees[first] == 0:
            continue
        letter = first
        while not (in_tree >> letter) & 1:
            state = _advance(state)
            exits[letter] = _below(state, degrees[letter])
            letter = successors[letter, exits[letter]]
        letter = first
        while not (in_tree >> letter) & 1:
            in_tree |= 1 << letter
            following = successors[letter, exits[letter]]
            successors[letter, exits[letter]] = successors[letter, 0]
            successors[letter, 0] = following
            letter = following
    return state


@njit(cache=True)
def _walk(
    successors: np.ndarray,
    degrees: np.ndarray,
    final: int,
    unused: np.ndarray,
    state: np.uint64,
    walk: np.ndarray,
) -> np.uint64:
    """Take each letter's edges from the back of its list, shuffling all but its last exit."""
    for letter in range(LETTER_COUNT):
        unused[letter] = degrees[letter]
    letter = walk[0]
    for position in range(1, len(walk)):
        state = _advance(state)
        last = unused[letter] - 1
        reserved = int(letter != final)
        chosen = min(reserved + _below(state, last + 1 - reserved), last)
        following = successors[letter, chosen]
        successors[letter, chosen] = successors[letter, last]
        successors[letter, last] = following
        unused[letter] = last
        walk[position] = letter = following
    return state
