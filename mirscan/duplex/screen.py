"""A quick score for every site of every hairpin: the smallest network, as table look-ups."""

import numpy as np

from mirscan.duplex.networks import TRAITS, Weights
from mirscan.duplex.sites import BELOW, STRIP, Duplexes, Sites
from mirscan.folding.vectors import LANES, aligned_zeros, item, kernel, load, maximum, store

UNITS = LANES
SCALE = 500  # the hidden units are summed as 16-bit whole numbers
WIDTH = len(STRIP)
LENGTH_BINS, LOOP_BINS = np.r_[44:80:3, 80:241:20], np.r_[4:16:2, 16:61:15]


class Screen:
    def __init__(self, weights: Weights) -> None:
        by_token = TRAITS @ weights["strips"].reshape(2, WIDTH, TRAITS.shape[1], UNITS)
        self._by_token = aligned_zeros(by_token.shape, np.int16)
        self._by_token[:] = (SCALE * by_token).round()
        by_size = weights["precursor"][:, None] + weights["loop"] + weights["bias"]
        self._by_size = (SCALE * by_size).round().astype(np.int16)
        self._out, self._offset = weights["out"] / SCALE, weights["offset"]

    def scores(self, duplexes: Duplexes, sites: Sites) -> np.ndarray:
        scores, hidden = np.empty(len(sites.row), np.float32), np.empty(UNITS, np.int16)
        inputs = duplexes.tokens, sites.start, sites.facing, binned_lengths(duplexes, sites)
        _score(*inputs, self._by_token, self._by_size, self._out, hidden, scores)
        return scores + self._offset


def binned_lengths(duplexes: Duplexes, sites: Sites) -> np.ndarray:
    loops = np.digitize(duplexes.stems.tip_end - duplexes.stems.tip_start, LOOP_BINS)
    bin_of_length = np.digitize(np.arange(LENGTH_BINS[-1] + 1), LENGTH_BINS)
    lengths = bin_of_length.take(sites.facing - sites.start, mode="clip")
    return np.column_stack([lengths, loops[sites.row]])


@kernel
def _score(
    tokens: np.ndarray,
    starts: np.ndarray,
    facings: np.ndarray,
    lengths: np.ndarray,
    by_token: np.ndarray,
    by_size: np.ndarray,
    out: np.ndarray,
    hidden: np.ndarray,
    scores: np.ndarray,
) -> None:
    for site in range(len(scores)):
        five, three = starts[site] - BELOW, facings[site] + BELOW
        units = load(by_size, (lengths[site, 0], lengths[site, 1], 0))
        for step in range(WIDTH):
            one, other = item(tokens, (five + step,)), item(tokens, (three - step,))
            units = units + (
                load(by_token, (0, step, one, 0)) + load(by_token, (1, step, other, 0))
            )
        store(hidden, (0,), maximum(units, 0))
        total = np.float32(0)
        for unit in range(UNITS):
            total += np.float32(hidden[unit]) * out[unit]
        scores[site] = total
