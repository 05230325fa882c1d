"""What the rest of the genome says of a hairpin: its look-alikes, its cluster and its seed."""

import numpy as np
import pyarrow as pa

from mirscan.arrays import blocks, ratio
from mirscan.duplex.sites import BELOW, STRIP
from mirscan.ranking.sites.description import array_of
from mirscan.sequence.alphabet import COMPLEMENT, LETTER_COUNT, Ragged
from mirscan.sequence.intervals import overlapping, shared_length
from mirscan.sequence.words import NO_WORD, words_of

COMPARED = slice(BELOW - 12, BELOW + 30)  # of a strip: the lower stem, the duplex and a little more
CHANCE_WORD_SHARE = 0.25  # words are just long enough that no more than this share occurs
PLACE_BITS, PLACE = 27, 3000  # hairpins within one such stretch are not each other's look-alikes
# Two reaches, and the share of new genes whose nearest neighbour lies within each but no closer.
CLUSTER_SHARES = frozendict({1000: 0.2, 10_000: 0.08})
LEAST_TRUST, LEAST_CHANCE = 0.01, 0.01  # false hairpins cluster too
LARGEST_OVERLAP = 5  # of two precursors that are neighbours, and not views of one stem
SEED = 6  # bases 2 to 7
# Where a seed may start, from the site and from the base that faces it, and how likely that is.
SEED_STARTS = {0: 0.15, 1: 0.7, 2: 0.15}, {-17: 0.2, -18: 0.6, -19: 0.2}
SHARE_WITH_KNOWN_SEED, SEED_PSEUDOCOUNT = 0.3, 5


def cut_spans(shortlist: pa.Table) -> np.ndarray:
    return np.column_stack([shortlist["cut_start"], shortlist["cut_end"]])


def look_alikes(shortlist: pa.Table) -> np.ndarray:
    """The mean log2 of how many places have each word. Old transposons show only in this way."""
    letters = _letters(shortlist, COMPARED)
    length = int(np.clip(np.log2(2 * letters.size / CHANCE_WORD_SHARE + 1) // 2, 10, 17))
    words = np.empty((len(letters), 2 * (letters.shape[2] - length + 1)), np.int64)
    for block in blocks(len(letters)):
        words[block] = _on_either_strand(letters[block], length)
    # A cut can lie before the genome's first base.
    places = shortlist["cut_start"].to_numpy().clip(0)[:, None] // PLACE
    # Asked for counts, NumPy sorts, which is several times as quick as its hashing.
    holders = np.unique(words << PLACE_BITS | places, return_counts=True)[0] >> PLACE_BITS
    means = np.zeros(len(words))
    for block in blocks(len(words)):
        some, is_word = words[block], words[block] != NO_WORD
        counts = np.searchsorted(holders, some, side="right") - np.searchsorted(holders, some)
        means[block] = ratio((np.log2(counts) * is_word).sum(axis=1), is_word.sum(axis=1))
    return means


def _on_either_strand(letters: np.ndarray, length: int) -> np.ndarray:
    """For each hairpin, the lesser of each word and its reverse complement."""
    forward, reverse = (_words(each, length) for each in (letters, COMPLEMENT[letters[..., ::-1]]))
    return np.minimum(forward, reverse[..., ::-1]).reshape(len(letters), -1)


def _words(letters: np.ndarray, length: int) -> np.ndarray:
    """Along the last axis."""
    words = words_of(Ragged(letters.ravel(), np.array([0, letters.size])), length)
    return words.reshape(letters.shape)[..., : 1 - length]


def cluster_odds(
    shortlist: pa.Table,
    spans: np.ndarray,
    tracks: np.ndarray,
    trust: np.ndarray,
    families: tuple[np.ndarray, np.ndarray] | None = None,
) -> np.ndarray:
    """The log of how much likelier the neighbours on its strand are for a gene than by chance.

    The neighbours are the given precursors, each with the chance that it is real.
    With the `families` of the hairpins and of the precursors, none counts for its own.
    """
    own, furthest = cut_spans(shortlist), max(CLUSTER_SHARES)
    trusted = np.flatnonzero(trust >= LEAST_TRUST)
    row, other = overlapping(own, spans[trusted] + np.array([-furthest, furthest]))
    other = trusted[other]
    gaps = -shared_length(own[row], spans[other])
    beside = (gaps >= -LARGEST_OVERLAP) & (shortlist["track"].to_numpy()[row] == tracks[other])
    beside &= families[0][row] != families[1][other] if families else True
    odds, nearer = np.zeros(len(own)), np.zeros(len(own))
    for reach, share in CLUSTER_SHARES.items():
        best = np.zeros(len(own))
        np.maximum.at(best, row, trust[other] * (beside & (gaps <= reach)))
        gain, nearer = best - nearer, best
        odds += share * gain / (gain.sum() / max(len(own), 1) + LEAST_CHANCE)
    return np.log1p(odds / (1 - sum(CLUSTER_SHARES.values())))


def seeds_of(shortlist: pa.Table) -> np.ndarray:
    """By hairpin, side and each of the SEED_STARTS."""
    origins = BELOW, len(STRIP) - 1 - BELOW
    starts = np.array([list(each) for each in SEED_STARTS]) + np.array(origins)[:, None]
    letters = _letters(shortlist, slice(None))[
        :, [[[0]], [[1]]], starts[..., None] + np.arange(SEED)
    ]
    return _words(letters, SEED)[..., 0]


def count_seeds(seeds: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The summed weight of each seed of each side. Both arguments have a column for each side."""
    return np.array([np.bincount(seeds[:, x].clip(0), weights[:, x], 4**SEED) for x in (0, 1)])


def seed_odds(seeds: np.ndarray, known: np.ndarray) -> np.ndarray:
    """The log of how much likelier a hairpin's seeds are in a miRNA than in the other hairpins.

    Families that have drifted beyond recognition often keep their seed, and its arm. `known`
    weighs each seed of each side.
    """
    background = np.bincount(seeds[seeds != NO_WORD], minlength=4**SEED) + SEED_PSEUDOCOUNT
    odds = ratio(known, known.sum()) / (background / background.sum())
    chances = np.array([list(starts.values()) for starts in SEED_STARTS])
    expected = (odds[[[0], [1]], seeds] * (seeds != NO_WORD) * chances).sum(axis=(1, 2))
    return np.log1p(SHARE_WITH_KNOWN_SEED / (1 - SHARE_WITH_KNOWN_SEED) * expected)


def _letters(shortlist: pa.Table, part: slice) -> np.ndarray:
    """By hairpin and side, each from 5' to 3'."""
    strips = array_of(shortlist, "strips").reshape(-1, 2, len(STRIP))[..., part] % LETTER_COUNT
    return np.stack([strips[:, 0], strips[:, 1, ::-1]], axis=1)
