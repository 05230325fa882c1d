"""Pairs and letters counted in bands of the stem around a site, for trees to judge.

A plant's duplex can lie anywhere in a long stem, and its ends are poorly annotated. What marks it
is how it pairs and what it is made of beside the rest of the stem, which counts show best.
"""

import math

import numpy as np

from mirscan.duplex.sites import BULGED, PAIRED, TOKENS, WOBBLED, Duplexes, Sites
from mirscan.sequence.alphabet import LETTER_COUNT, A, C, G, U

# From the site: the duplex, then wide bands, then narrow ones that tile the stem.
EDGES = np.array([-20, -15, -10, -5, -2, 2, 9, 13, 17, 21, 26, 31, 36, 42])
BANDS = np.r_[[[0, 19], [-2, 21], [-15, 0], [21, 36]], np.column_stack([EDGES[:-1], EDGES[1:]])]
WIDE_BANDS = 4
LAST_PAIRED = 18  # of a 21-nt arm: it faces the other arm's first base
NAMED_BASES = np.array([-1, 0, 1, 18, 20])  # of each arm

_STATE, _LETTER = np.arange(TOKENS) // LETTER_COUNT**2, np.arange(TOKENS) % LETTER_COUNT
COUNTED = np.column_stack(
    [
        np.isin(_STATE, (WOBBLED, PAIRED)),
        _STATE == BULGED,
        np.isin(_LETTER, (C, G)),
        _STATE == WOBBLED,
        *(letter == _LETTER for letter in (A, G, U)),
    ]
)
IN_NARROW_BANDS = 3  # the first ones


def start_of_3p(duplexes: Duplexes, sites: Sites) -> np.ndarray:
    return duplexes.opposite[sites.start + LAST_PAIRED]


def site_counts(duplexes: Duplexes, sites: Sites) -> np.ndarray:
    """A row for each site."""
    bands, whole = _in_bands(duplexes, sites)
    both, distances = bands.sum(axis=1), duplexes.distances(sites)
    starts = np.column_stack([sites.start, start_of_3p(duplexes, sites)])
    letters = duplexes.letters.take(starts[..., None] + NAMED_BASES, mode="clip")
    columns = (
        bands[:, :, 0],
        bands[:, :, 1:, 0],
        both[:, :WIDE_BANDS],
        both[:, WIDE_BANDS:, :IN_NARROW_BANDS],
        both[:, 0] / (2 * np.diff(BANDS[0])) - whole,
        letters[..., None] == [A, C, G, U],
        (duplexes.letters[starts] == U).any(axis=1),
        distances[:, :3],
        distances[:, :3].sum(axis=1),
        sites.facing - starts[:, 1],
    )
    flat = [column.reshape(len(starts), math.prod(column.shape[1:])) for column in columns]
    return np.hstack(flat, dtype=np.float32)


def _in_bands(duplexes: Duplexes, sites: Sites) -> tuple[np.ndarray, np.ndarray]:
    """The counts by site, side, band and kind, and each kind's share of the site's whole stem."""
    running = np.zeros((len(duplexes.tokens) + 1, COUNTED.shape[1]), np.int32)
    np.cumsum(COUNTED[duplexes.tokens], axis=0, out=running[1:])
    five, three = sites.start[:, None, None] + BANDS, sites.facing[:, None, None] + 1 - BANDS
    low, high = (duplexes.offsets[sites.row + step, None, None, None] for step in (0, 1))
    ends = np.stack([five, three[..., ::-1]], axis=1).clip(low, high)
    stems = (duplexes.origins + np.array([duplexes.stems.start, duplexes.stems.end])).T[sites.row]
    whole = np.diff(running[stems], axis=1)[:, 0] / np.diff(stems).clip(1)
    return np.diff(running[ends], axis=3)[:, :, :, 0], whole
