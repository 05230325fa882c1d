"""The networks that judge a site. Each is written once, for NumPy here and for JAX in training.

They take `traits`, which are TRAITS of a site's strips, and `keep`, which drops hidden units
during training. All have one hidden layer, because there are only about 800 families to learn from.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from mirscan.duplex.sites import (
    BELOW,
    FLANK,
    MISMATCHED,
    PAIRED,
    STATES,
    STRIP,
    TOKENS,
    UNSEEN,
    WOBBLED,
)
from mirscan.sequence.alphabet import LETTER_COUNT, A, C, G, U

type Array = Any  # of either library
type Weights = Mapping[str, Array]

LETTER_TRAITS = 8  # the first ones: a base's letter, and the letter that it faces
MOTIF = 5  # bases
# Stretches of a strip, from its site: the flank, the lower stem, the duplex and the upper stem.
BANDS = (-26, -14), (-14, -7), (-11, 0), (0, 11), (11, 22), (0, 22), (22, 34), (-12, 24), (-26, 34)
# From the 3p arm's first base to the one that faces the site.
SPACINGS = frozendict(animal=np.arange(17, 23), plant=np.array([17, 18, 19, 21]))
AROUND_3P = np.arange(-8, 8)
FIVE_PRIME_END = np.arange(-1, 6)  # what Argonaute is shown of each arm


def _traits() -> np.ndarray:
    state, facing, letter = np.unravel_index(np.arange(TOKENS), (STATES, *[LETTER_COUNT] * 2))
    both = (letter + facing) * (letter * facing > 0)
    columns = [
        *((column == base) - 0.25 for column in (letter, facing) for base in (A, C, G, U)),
        *(state == each for each in range(STATES)),
        np.isin(state, (WOBBLED, PAIRED)),
        (state == PAIRED) & np.isin(letter, (C, G)),
        (state == FLANK) & np.isin(both, (A + U, G + U)),  # could pair
        (state == MISMATCHED) & (both == A + C),  # a wobble on the other strand
        np.arange(TOKENS) == UNSEEN,
    ]
    return np.column_stack(columns).astype(np.float32)


def _band_weights() -> np.ndarray:
    inside = np.array([(low <= STRIP) & (high > STRIP) for low, high in BANDS])
    return (inside / np.sqrt(inside.sum(axis=1, keepdims=True))).astype(np.float32)


TRAITS, BAND_WEIGHTS = _traits(), _band_weights()
WINDOW_BANDS = BAND_WEIGHTS[:, MOTIF // 2 : -(MOTIF // 2)].copy()  # by a window's middle
# Seeds would be memorised, so the arms' network sees little of the letters away from the cuts.
FADED = np.ones((len(STRIP), TRAITS.shape[1]), np.float32)
FADED[abs(STRIP - 0.5) > 4, :LETTER_TRAITS] = 0.3


def ramps(distances: np.ndarray) -> np.ndarray:
    """`Duplexes.distances` as inputs that each rise from 0 to 1 over a few bases."""
    five, three, loop, base = np.moveaxis(distances.astype(np.float32), -1, 0)
    steps = [
        (five + three + loop, np.r_[44:80:3, 80:241:20]),
        (loop, np.r_[3:15:3, 15:61:15]),
        (five - three, np.r_[-8:9:4]),
        (base, np.r_[-2:41:3]),
    ]
    rising = [(values[..., None] - knots[:-1]) / np.diff(knots) for values, knots in steps]
    return np.concatenate(rising, axis=-1, dtype=np.float32).clip(0, 1)


def screen_network(weights: Weights, traits: Array, lengths: Array) -> Array:
    """`lengths` holds the precursor's length and the loop's. `screen.py` tabulates this."""
    hidden = _flat(traits, 3) @ weights["strips"] + weights["bias"]
    hidden += weights["precursor"][lengths[:, 0]] + weights["loop"][lengths[:, 1]]
    return hidden.clip(0) @ weights["out"] + weights["offset"]


class SiteInputs(NamedTuple):
    """What the members of an ensemble can share."""

    traits: Array
    windows: Array  # the traits of each MOTIF bases in a row
    bands: Array
    ramps: Array


def site_inputs(traits: Array, ramps: Array) -> SiteInputs:
    shifted = [traits[:, :, at : len(STRIP) - MOTIF + 1 + at] for at in range(MOTIF)]
    windows = traits.__array_namespace__().concat(shifted, axis=-1)
    return SiteInputs(traits, windows, WINDOW_BANDS @ shifted[MOTIF // 2], ramps)


def site_network(weights: Weights, inputs: SiteInputs, keep: Array = 1) -> Array:
    """The log odds that Microprocessor, or a plant's DCL1, cuts at each site."""
    return (site_units(weights, inputs) * keep) @ weights["out"] + weights["offset"]


def site_units(weights: Weights, inputs: SiteInputs) -> Array:
    """The hidden layer of `site_network`."""
    motifs = (_times(inputs.windows, weights["motifs"]) + weights["floor"]).clip(0)
    bands = motifs.__array_namespace__().concat([inputs.bands, WINDOW_BANDS @ motifs], axis=-1)
    hidden = (
        _flat(inputs.traits, 3) @ weights["strips"]
        + _flat(_times(motifs, weights["summary"]), 3) @ weights["placed_motifs"]
        + _flat(bands, 3) @ weights["bands"]
        + inputs.ramps @ weights["ramps"]
        + weights["bias"]
    )
    return hidden.clip(0)


def arm_network(
    weights: Weights, traits: Array, ramps: Array, at_3p: Array, sizes: Array, keep: Array = 1
) -> Array:
    """Log odds by hairpin, site, start of the 3p arm, and which arm is the guide.

    For each start, `at_3p` holds the traits around it and around the 5p arm's end, and `sizes`
    the binned lengths of the 5p arm and of the loop.
    """
    xp = traits.__array_namespace__()
    at_site = _times(_flat(traits * FADED, 3), weights["strips"]) + ramps @ weights["ramps"]
    hidden = at_site[:, :, None] + _times(_flat(at_3p, 3), weights["at_3p"]) + weights["spacing"]
    hidden += weights["arm"][sizes[..., 0]] + weights["loop"][sizes[..., 1]]
    duplex = hidden[..., 0] + (hidden[..., 1:].clip(0) * keep) @ weights["out"]
    # Argonaute judges both 5' ends alike.
    end_5p = _flat(traits[:, :, None, 0, BELOW + FIVE_PRIME_END], 2) @ weights["guide"]
    end_3p = _flat(at_3p[..., 0, FIVE_PRIME_END - AROUND_3P[0], :], 2) @ weights["guide"]
    return xp.stack([duplex + end_5p + weights["lean"], duplex + end_3p], axis=-1)


def _flat(values: Array, axes: int) -> Array:
    return values.reshape(*values.shape[:-axes], np.prod(values.shape[-axes:]))


def _times(values: Array, matrix: Array) -> Array:
    """As one product, which NumPy would otherwise split into thousands."""
    return (values.reshape(-1, len(matrix)) @ matrix).reshape(*values.shape[:-1], matrix.shape[1])
