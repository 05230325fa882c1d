"""Mirtrons: short introns that fold into precursors, and so need no cut by Microprocessor.

They lack the lower stem by which the networks know a site, so they have a model of their own: a
logistic regression on the splice sites and the duplex.
"""

from typing import NamedTuple, Self

import numpy as np

from mirscan.arrays import first_of_each
from mirscan.duplex.networks import Weights
from mirscan.duplex.sites import BULGED, OVERHANG, WOBBLED, Duplexes, Sites
from mirscan.sequence.alphabet import LETTER_COUNT, A, C, G, U

SHORTEST, DUPLEX, BASE_OF_DUPLEX, LOWER_STEM = 50, 20, 6, 11
OVERHANGS = OVERHANG + np.array([-1, 0, 1])
# From the intron's first base, and from its end: the rest of GURAGU, and what comes before AG.
DONOR, ACCEPTOR, PYRIMIDINE_TRACT = np.arange(2, 6), np.arange(-7, -3), np.arange(-17, -7)
NO_INTRON = -15.0  # the least log odds
LIKELY = -7.0  # about 3 hairpins in each Mb score so high
GUIDE_SIDE = 1  # the 5p arm starts with G, which Argonaute avoids


class Introns(NamedTuple):
    """Ordered by hairpin. Positions are indices into the tokens."""

    sites: Sites
    ends: np.ndarray

    def take(self, chosen: np.ndarray) -> Self:
        return type(self)(self.sites.take(chosen), self.ends[chosen])


def possible_introns(duplexes: Duplexes, sites: Sites) -> Introns:
    """Where GUR at a site faces YAG, with about the overhang that Dicer needs."""
    letters = duplexes.letters
    for step, allowed in enumerate(([G], [U], [A, G])):
        sites = sites.take(np.flatnonzero(np.isin(letters[sites.start + step], allowed)))
    ends = sites.facing[:, None] + 1 + OVERHANGS
    spliced = (letters[ends - 1] == G) & (letters[ends - 2] == A)
    spliced &= np.isin(letters[ends - 3], (C, U)) & (ends - sites.start[:, None] >= SHORTEST)
    return Introns(sites.take(spliced.nonzero()[0]), ends[spliced])


def intron_traits(duplexes: Duplexes, introns: Introns) -> np.ndarray:
    """A row for each intron. Counts are scaled to vary about as much as the other traits."""
    letters, (_, starts, facing), ends = duplexes.letters, *introns
    motifs = letters[np.hstack([starts[:, None] + DONOR, ends[:, None] + ACCEPTOR])]
    steps = np.arange(DUPLEX)
    states = duplexes.tokens[[starts[:, None] + steps, facing[:, None] - steps]] // LETTER_COUNT**2
    counts = (
        np.isin(letters[ends[:, None] + PYRIMIDINE_TRACT], (C, U)).sum(axis=1),
        duplexes.paired(starts, DUPLEX).clip(12, 19),
        duplexes.paired(starts, BASE_OF_DUPLEX),
        duplexes.paired(starts - LOWER_STEM - 1, LOWER_STEM) / 2,
        (states == BULGED).sum(axis=(0, 2)).clip(0, 6),
        (states[0] == WOBBLED).sum(axis=1),
        (ends - starts).clip(SHORTEST, 57) / 2,
        (ends - starts).clip(60, 100) / 5,
    )
    present = [motifs == letter for letter in (A, C, G, U)]
    exact = ends - facing - 1 == OVERHANG
    return np.column_stack([*present, exact, np.transpose(counts) / 1.5]).astype(np.float32)


def best_introns(weights: Weights, duplexes: Duplexes, sites: Sites) -> tuple[Introns, np.ndarray]:
    """Of each hairpin that has any, and the log odds that it is a new mirtron."""
    introns = possible_introns(duplexes, sites)
    odds = intron_traits(duplexes, introns) @ weights["slopes"] + weights["offset"]
    best = first_of_each(introns.sites.row, -odds)
    return introns.take(best), odds[best]
