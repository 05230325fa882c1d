"""Finding the place in another genome that shares most words with each hairpin."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mirscan.arrays import first_of_each
from mirscan.homology.alignment import SLACK, places_of
from mirscan.homology.builtin import WORD, WordProposer
from mirscan.homology.rule import Proposals
from mirscan.sequence.alphabet import CODE_OF_ASCII, COMPLEMENT, N, Ragged, gather, offsets_of
from mirscan.sequence.fasta import read_records
from mirscan.sequence.words import NO_WORD, both_strands, words_of

CHUNK = 500_000
COMMONEST_WORD = 100  # occurrences among the hairpins; commoner words are repeats
COPY_WORDS = 4  # a place that shares fewer may do so by chance
MOST_COPIES = 20  # a hairpin with more is a repeat, and the search for it ends


class Counterparts(NamedTuple):
    """Row for row with the hairpins."""

    windows: Ragged  # the best place and its SLACK, on the hairpin's strand
    words: np.ndarray  # shared with that place; 0 if there is none
    copies: np.ndarray


def find_counterparts(path: Path, sequences: Ragged) -> Counterparts:
    count, offsets = len(sequences.lengths), offsets_of(sequences.lengths + 2 * SLACK)
    best = Counterparts(
        Ragged(np.zeros(offsets[-1], np.uint8), offsets), np.zeros(count, int), np.zeros(count, int)
    )
    letters, margin = _without_common_words(sequences), int(best.windows.lengths.max())
    for number, text in enumerate(_chunks(path, margin)):
        if number & (number - 1) == 0:  # indexing is slow, and most repeats show early
            letters[np.repeat(best.copies > MOST_COPIES, sequences.lengths)] = N
            proposer = WordProposer(both_strands(Ragged(letters, sequences.offsets)))
        unseeded = np.ones(len(text), bool)
        unseeded[margin : len(text) - margin + WORD - 1] = False
        _keep_best(best, text, proposer.propose(text, unseeded))
    return best


def _without_common_words(sequences: Ragged) -> np.ndarray:
    """An N at the start of a word takes it out of the index."""
    words = words_of(sequences, WORD)
    counts = np.bincount(words[words != NO_WORD], minlength=1)
    common = (words != NO_WORD) & (counts[words] > COMMONEST_WORD)
    return np.where(common, np.uint8(N), sequences.values)


def _chunks(path: Path, margin: int) -> Iterator[np.ndarray]:
    """The records joined by Ns, in pieces that each see `margin` bases of their neighbours."""
    waiting, size = bytearray(b"N" * margin), CHUNK + 2 * margin
    for record in read_records(path):
        for start in range(0, len(record.letters), CHUNK):
            waiting += record.letters[start : start + CHUNK].encode()
            while len(waiting) >= size:
                yield CODE_OF_ASCII[np.frombuffer(waiting[:size], np.uint8)]
                del waiting[:CHUNK]
        waiting += b"N" * SLACK
    yield CODE_OF_ASCII[np.frombuffer(waiting + b"N" * margin, np.uint8)]


def _keep_best(best: Counterparts, text: np.ndarray, proposals: Proposals) -> None:
    count = len(best.words)
    row, diagonal, words = places_of(proposals)
    mirrored = row >= count
    hairpin = np.where(mirrored, 2 * count - 1 - row, row)
    # A stem is its own reverse complement, so one copy can show on both strands.
    copies = np.bincount(row[words >= COPY_WORDS], minlength=2 * count)
    best.copies[:] += np.maximum(copies[:count], copies[count:][::-1])

    chosen = first_of_each(hairpin, -words)
    chosen = chosen[words[chosen] > best.words[hairpin[chosen]]]
    best.words[hairpin[chosen]] = words[chosen]
    lengths = best.windows.lengths[hairpin[chosen]]
    along = gather(np.arange(lengths.max(initial=0)), np.zeros_like(lengths), lengths).values
    start, length, flipped, origin = (
        np.repeat(column, lengths)
        for column in (
            diagonal[chosen] - SLACK,
            lengths,
            mirrored[chosen],
            best.windows.offsets[hairpin[chosen]],
        )
    )
    best.windows.values[origin + along] = np.where(
        flipped, COMPLEMENT[text[start + length - 1 - along]], text[start + along]
    )
