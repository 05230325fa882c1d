"""A plant's arms and strands, from all its best hairpins together.

One long stem offers many duplexes, and its mirror image as many more. But paralogues keep their
mature while the rest of the stem drifts, so a guide is likelier if another locus could yield it.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import logsumexp

from mirscan.arrays import blocks
from mirscan.duplex.choices import Choices, PredictedArms
from mirscan.duplex.model import CutModel
from mirscan.duplex.sites import duplexes_of
from mirscan.sequence.alphabet import Ragged
from mirscan.sequence.genome import Genome
from mirscan.sequence.intervals import overlapping
from mirscan.sequence.words import NO_WORD, words_of

# Guides are compared in pieces. With one changed, 6 of these 21 masks still agree; with two, 1.
PIECES, PIECE = 7, 3
_PIECE_BITS = (4**PIECE - 1) << 2 * PIECE * np.arange(PIECES)
MASKS = ~_PIECE_BITS[np.array(np.triu_indices(PIECES, 1))].sum(axis=0)
PLACE_BITS = 63 - 2 * PIECES * PIECE
LEAST_CHANCE = 1e-5  # of a guide that is compared at all
DOUBLING_SUPPORT = 0.01  # the share of a paralogue that doubles a guide's odds
SCORE_SHARE = 0.5  # of a hairpin's own score, beside its duplexes', in the choice of a strand


def pooled_arms(
    genome: Genome, hairpins: pa.Table, model: CutModel
) -> tuple[PredictedArms, np.ndarray]:
    """Also each hairpin's log odds of being the true one among those at its place."""
    found = [_choices(genome, hairpins[block], model) for block in blocks(len(hairpins))]
    scores, spans, words = map(np.concatenate, zip(*found, strict=True))
    scores += SCORE_SHARE * hairpins["score"].to_numpy()[:, None, None]
    scores += np.log1p(support(scores, words, _places(genome, hairpins)) / DOUBLING_SUPPORT)
    return Choices(scores, spans).likeliest(model.kingdom), logsumexp(scores, axis=(1, 2))


def _choices(genome: Genome, hairpins: pa.Table, model: CutModel) -> tuple[np.ndarray, ...]:
    """With each arm's word."""
    duplexes = duplexes_of(genome, hairpins)
    scores, spans = model.choices(duplexes)
    words = words_of(Ragged(duplexes.letters, duplexes.offsets), PIECES * PIECE)
    return scores, spans, words[spans[..., 0] + duplexes.origins[:, None, None]]


def _places(genome: Genome, hairpins: pa.Table) -> np.ndarray:
    """Hairpins that overlap are at one place. So are exact copies, which tell nothing new."""
    sequences, rows = hairpins["sequence"].combine_chunks(), np.arange(len(hairpins))
    this, that = overlapping(*[genome.spans(hairpins)] * 2)
    links = np.r_[this, rows], np.r_[that, pc.index_in(sequences, sequences)]
    return connected_components(coo_array((np.ones(len(links[0])), links)), directed=False)[1]


def support(scores: np.ndarray, words: np.ndarray, places: np.ndarray) -> np.ndarray:
    """How many other places are expected to have a guide like each word. Each place has one."""
    totals = np.full(places.max() + 1, -np.inf, np.float32)
    np.logaddexp.at(totals, places, logsumexp(scores, axis=(1, 2)))
    chances = np.exp(scores - totals[places, None, None])
    compared = (chances >= LEAST_CHANCE) & (words != NO_WORD)
    keys = words[compared] << PLACE_BITS | places[compared.nonzero()[0]]
    keys, key_of = np.unique(keys, return_inverse=True)
    shares, elsewhere = np.bincount(key_of, chances[compared]), np.zeros(len(keys))
    for masked in (keys & (mask << PLACE_BITS | 2**PLACE_BITS - 1) for mask in MASKS):
        elsewhere += _total_of_equals(masked >> PLACE_BITS, shares)
        elsewhere -= _total_of_equals(masked, shares)
    supports = np.zeros(scores.shape, np.float32)
    supports[compared] = elsewhere[key_of] / len(MASKS)
    return supports


def _total_of_equals(keys: np.ndarray, values: np.ndarray) -> np.ndarray:
    groups = np.unique(keys, return_inverse=True)[1]
    return np.bincount(groups, values)[groups]
