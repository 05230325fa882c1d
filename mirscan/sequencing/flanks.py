"""Bases beside the insert that are not the RNA's: random bases, UMIs, barcodes and poly-A.

Reads of one RNA differ in their random bases, which shows without a genome, and those are cut.
Whatever is left shows when pieces of the reads are placed, and the library is then refused.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from mirscan.errors import InputError
from mirscan.sequence.alphabet import LETTER_COUNT, A, N, Ragged, offsets_of
from mirscan.sequence.words import words_of
from mirscan.sequencing.words import LONGEST, LONGEST_TAIL, NO_WORD, SHORTEST, pack_words

MOST_RANDOM = 20  # bases, at both ends together
LONGEST_INSERT = LONGEST + MOST_RANDOM
POLY_A = "A" * 10
ANCHOR = 12  # bases that reads of one RNA share
RNAS = 30  # the commonest are compared
FEWEST_REPEATS = 12
# The chance that two reads of one RNA agree in a base: about 0.3 if it is random, and above 0.5
# even where half the reads have another base.
RANDOM = 0.45
PROBED = 1_000  # inserts
MARGIN = 10  # votes


class Probes(NamedTuple):
    """The shortest word at each base of a library's commonest inserts, a row for each."""

    words: np.ndarray
    lengths: np.ndarray


NO_PROBES = Probes(np.zeros((0, 1), np.int64), np.zeros(0, np.int64))


def as_matrix(rows: Ragged, width: int) -> np.ndarray:
    """A row for each sequence, cut or filled with N to `width`."""
    columns = np.arange(width)
    positions = np.where(columns < rows.lengths[:, None], rows.offsets[:-1, None] + columns, -1)
    return np.append(rows.values, np.uint8(N))[positions]


def kmers_of(matrix: np.ndarray, length: int) -> np.ndarray:
    """The k-mer that starts at each cell, or a negative number."""
    rows = Ragged(matrix.ravel(), offsets_of(np.full(len(matrix), matrix.shape[1])))
    return words_of(rows, length).reshape(matrix.shape)


def poly_a_error(path: Path) -> InputError:
    return InputError(
        f"{path}: a poly-A library (SMARTer, CATS or D-Plex), in which an RNA's own last As "
        "cannot be told from the added ones; trim it as the kit's maker advises"
    )


def check_not_poly_a(path: Path, inserts: np.ndarray) -> None:
    tailed = (kmers_of(inserts, len(POLY_A))[:, SHORTEST:] == 0).any(axis=1) & (inserts[:, 0] != N)
    if 3 * tailed.sum() > len(inserts):
        raise poly_a_error(path)


def random_bases(inserts: np.ndarray, lengths: np.ndarray) -> tuple[int, int]:
    """How many there are before and after the RNA, in a sample of reads without adapters."""
    keys = kmers_of(inserts, ANCHOR)[:, : MOST_RANDOM + 1] * (LONGEST_INSERT + 1) + lengths[:, None]
    rnas = _commonest(max(keys.T, key=_equal_pairs))  # this anchor has no random base in it
    sizes = np.array([len(rows) for rows in rnas])
    if sizes.sum() - len(rnas) < FEWEST_REPEATS:
        return 0, 0
    reads = [inserts[rows, : lengths[rows[0]]] for rows in rnas]
    before, after = (
        int(np.argmax(np.average(agreement, axis=0, weights=sizes) >= RANDOM))
        for agreement in ([_agreement(each[:, ::way]) for each in reads] for way in (1, -1))
    )
    length = np.average([each.shape[1] for each in reads], weights=sizes)
    if before + after > MOST_RANDOM or length - before - after < SHORTEST - 2:
        return 0, 0  # the anchor was shared by chance, or is an adapter
    return before, after if after > 1 else 0  # one varied base is an ordinary tail


def _equal_pairs(keys: np.ndarray) -> int:
    uses = np.unique(keys[keys >= 0], return_counts=True)[1]
    return int(uses @ (uses - 1))


def _commonest(keys: np.ndarray) -> list[np.ndarray]:
    values, uses = np.unique(keys[keys >= 0], return_counts=True)
    top = np.argsort(-uses, stable=True)[:RNAS]
    return [np.flatnonzero(keys == value) for value in values[top][uses[top] > 1]]


def _agreement(reads: np.ndarray) -> np.ndarray:
    """In each of the first columns, the chance that two of the reads have the same base."""
    votes = np.array([(reads == code).sum(axis=0) for code in range(A, LETTER_COUNT)])
    total = votes.sum(axis=0)
    same = ((votes * (votes - 1)).sum(axis=0) + 0.25) / (total * (total - 1) + 1)
    return np.append(same, np.ones(MOST_RANDOM))[: MOST_RANDOM + 2]


def probes_of(inserts: np.ndarray, lengths: np.ndarray) -> Probes:
    rows = np.ascontiguousarray(inserts).view(f"V{inserts.shape[1]}").ravel()
    _, firsts, uses = np.unique(rows, return_index=True, return_counts=True)
    # Among equals the order of the bases must not decide, or all would start with A.
    shuffled = np.random.default_rng(0).permutation(len(firsts))
    chosen = firsts[np.lexsort((shuffled, -uses))[:PROBED]]
    columns = np.arange(inserts.shape[1] - SHORTEST + 1)
    starts = (chosen[:, None] * inserts.shape[1] + columns).ravel()
    words = pack_words(inserts.ravel(), starts, starts + SHORTEST).reshape(-1, len(columns))
    words[columns + SHORTEST > lengths[chosen, None]] = NO_WORD
    return Probes(words, lengths[chosen])


def foreign_bases(probes: Probes, placed: np.ndarray) -> tuple[int, int]:
    """How many bases at each end of the inserts are, as a rule, not in the genome.

    `placed` says which probes are. Each RNA has one vote, by its commonest read.
    """
    owners, words = np.nonzero(placed)[0], probes.words[placed]
    seen_before = np.delete(owners, np.unique(words, return_index=True)[1])
    rows = np.setdiff1d(owners, seen_before)
    last = placed.shape[1] - 1 - placed[rows, ::-1].argmax(axis=1)
    before, after = _usual(placed[rows].argmax(axis=1)), probes.lengths[rows] - SHORTEST - last
    return before, _usual(after) if _usual(after) > LONGEST_TAIL else 0


def _usual(lengths: np.ndarray) -> int:
    """The length that clearly prevails, or 0. Chance matches are spread over all lengths."""
    votes = np.bincount(lengths, minlength=1)
    prevails = votes.max() >= max(0.4 * len(lengths), 2 * votes[0] + MARGIN)
    return int(votes.argmax()) if prevails else 0
