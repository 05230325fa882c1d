"""The log odds that a pile of reads was cut from a microRNA's precursor: a logistic regression."""

import json
from functools import cache

import numpy as np

from mirscan.arrays import first_of_each
from mirscan.duplex.model import shipped_model
from mirscan.duplex.sites import OVERHANG
from mirscan.evidence.reads.products import Products, between
from mirscan.sequence.alphabet import U
from mirscan.weights import WEIGHTS

FILE = "reads.json"
# In plants, most reads of 23 and 24 nt are siRNAs.
USUAL_LENGTHS = frozendict(animal=(21, 23), plant=(20, 22))
LONGEST_USUAL_LOOP = frozendict(animal=25, plant=300)
DEEP, DEEP_STAR = 300, 10  # more reads than these tell no more
WORST_CUT = -10.0
OVERLAPPING = 12  # reads whose starts are closer than this compete for one arm


def measure(products: Products, kingdom: str) -> dict[str, np.ndarray]:
    """Each measure is higher for a microRNA."""
    return _of_reads(products, kingdom) | _of_hairpin(products, kingdom)


def log_odds(measures: dict[str, np.ndarray], kingdom: str) -> np.ndarray:
    weights = shipped_weights()[kingdom]
    return weights["intercept"] + np.sum([weights[name] * measures[name] for name in measures], 0)


@cache
def shipped_weights() -> dict[str, dict[str, float]]:
    return json.loads((WEIGHTS / FILE).read_text())


def _of_reads(products: Products, kingdom: str) -> dict[str, np.ndarray]:
    piles, depth = products.piles, products.depths[products.mature]
    shifts = products.shifts[..., 0]
    shift = shifts[np.arange(len(shifts)), products.side[piles.row]]
    star = np.log1p(products.depths[products.star].clip(max=DEEP_STAR))
    dominant = products.dominant[products.mature]

    def share(chosen: np.ndarray, among: np.ndarray) -> np.ndarray:
        return (products.total(chosen & among) + 0.5) / (products.total(among) + 1)

    def purity(chosen: np.ndarray, among: np.ndarray) -> np.ndarray:
        return -np.log(1.02 - share(chosen, among))

    usual = between(piles.end - piles.start, USUAL_LENGTHS[kingdom])
    return {
        "depth": np.log(depth.clip(1, DEEP)),
        "same_start": purity(shift == 0, shift < OVERLAPPING),
        "in_duplex": purity(products.in_duplex, products.near),
        "one_strand": purity(~piles.antisense, products.near),
        "usual_length": share(usual, shift <= 1),
        "templated": np.log(share(~piles.tailed, shift == 0)),
        "few_places": -np.log(piles.places[dominant]),
        "star": star * products.has_star(),
        "exact_star": star * products.has_star((OVERHANG, OVERHANG)),
    }


def _cut_site(products: Products, kingdom: str) -> np.ndarray:
    """The score of the cut that the reads show, give or take a base."""
    scores, rows = np.full(len(products), WORST_CUT), np.flatnonzero(products.is_paired)
    if len(rows):
        model, duplexes = shipped_model(kingdom), products.duplexes
        starts = products.spans[rows, 0, :1] + np.arange(-1, 2)
        sites = duplexes.sites_at(np.repeat(rows, 3), starts.ravel())
        best = first_of_each(sites.row, -model.screen.scores(duplexes, sites))
        scores[rows] = model.site_scores(duplexes, sites.take(best)).mean(axis=1)
    return scores.clip(WORST_CUT)


def _of_hairpin(products: Products, kingdom: str) -> dict[str, np.ndarray]:
    duplexes, spans = products.duplexes, products.spans
    loop = (spans[:, 1, 0] - spans[:, 0, 1]).clip(LONGEST_USUAL_LOOP[kingdom])
    first = duplexes.letters.take(duplexes.origins + spans[*products.mature, 0], mode="clip")
    return {
        "cut_site": _cut_site(products, kingdom),
        "paired": -products.mismatches.clip(3, 12).astype(np.float64),
        "energy": (-products.hairpins["mfe"].to_numpy() / products.sizes).clip(max=0.45),
        "short_loop": -np.log(loop / LONGEST_USUAL_LOOP[kingdom]),
        "starts_with_u": (first == U).astype(np.float64),
    }
