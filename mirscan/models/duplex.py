"""Which site of a hairpin is cut: a softmax over its sites, with one weight for each token."""

import json
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mirscan.arrays import first_of_each
from mirscan.features.sites import TOKEN_SIZES, Ladders, Sites
from mirscan.sequence.alphabet import offsets_of

WEIGHTS = files("mirscan.models") / "duplex.json"
FIRST_WEIGHT = offsets_of(np.array(TOKEN_SIZES))
SITES_AT_ONCE = 20_000
SHARE_BY_DISTANCE = {1: 0.8, 2: 0.6}
COST_OF_MISSING_A_HINT = 3  # for each base


class Duplexes(NamedTuple):
    """The likeliest site of each hairpin."""

    sites: Sites
    tokens: np.ndarray
    score: np.ndarray  # the highest of any site
    total: np.ndarray  # the log of the summed odds of all sites


@cache
def _weights(clade: str) -> np.ndarray:
    """Viruses of animals use their hosts' enzymes."""
    return np.array(
        json.loads(WEIGHTS.read_text())["plant" if clade == "plant" else "animal"], "f4"
    )


def find_duplexes(hairpins: pa.Table, clade: str, hints: np.ndarray | None = None) -> Duplexes:
    """`hairpins` has `sequence`, `structure` and `extended`.

    `hints` holds, for each, where the 5p and the 3p mature are known to start, or -1.
    """
    ladders = Ladders(hairpins)
    sites, firsts = ladders.sites(), FIRST_WEIGHT[:-1].astype(np.int16)
    scores = np.empty(len(sites.row), np.float32)
    for start in range(0, len(scores), SITES_AT_ONCE):
        chunk = np.arange(start, min(start + SITES_AT_ONCE, len(scores)))
        scores[chunk] = _weights(clade).take(ladders.tokens(sites.take(chunk)) + firsts).sum(axis=1)
    if hints is not None:
        hinted = hints[sites.row].T
        misses = abs(hinted - [sites.start_5p, sites.start_3p]) * (hinted >= 0)
        scores -= COST_OF_MISSING_A_HINT * misses.sum(axis=0).clip(max=20)
    best = scores[first_of_each(sites.row, -scores)]
    odds = np.exp(scores - best[sites.row])
    chosen = sites.take(first_of_each(sites.row, -_pooled(odds, sites.row)))
    return Duplexes(
        chosen, ladders.tokens(chosen), best, best + np.log(np.bincount(sites.row, odds))
    )


def _pooled(odds: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """A site among likely neighbours is nearer the truth than a lone, slightly likelier one."""
    pooled = odds.copy()
    for distance, share in SHARE_BY_DISTANCE.items():
        shared = share * (rows[distance:] == rows[:-distance])
        pooled[distance:] += shared * odds[:-distance]
        pooled[:-distance] += shared * odds[distance:]
    return pooled
