"""The shipped model of cut sites: how like a precursor a hairpin is, and where its arms lie."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.special import logsumexp

from mirscan.arrays import best_of_each, blocks
from mirscan.duplex.choices import Choices, PredictedArms
from mirscan.duplex.counts import site_counts
from mirscan.duplex.mirtrons import GUIDE_SIDE, LIKELY, NO_INTRON, Introns, best_introns
from mirscan.duplex.networks import (
    AROUND_3P,
    SPACINGS,
    TRAITS,
    SiteInputs,
    arm_network,
    ramps,
    site_inputs,
    site_network,
    site_units,
)
from mirscan.duplex.refolding import refold
from mirscan.duplex.screen import Screen
from mirscan.duplex.sites import OVERHANG, Duplexes, Sites
from mirscan.features.anchored import anchored
from mirscan.features.batch import Batch
from mirscan.trees import BoostedTrees
from mirscan.weights import load_arrays, manifest_entry

FILE = "cut_sites.npz"
SITES_AT_ONCE = 64  # their inputs then stay in the CPU's cache
ARM_SITES_AT_ONCE = TREE_SITES_AT_ONCE = 256
# The screen's best sites of each hairpin get the larger networks. Plants' sites are less certain.
RANKED_SITES, PLACED_SITES = 3, frozendict(animal=6, plant=24)
ROUGHLY_PLACED_SITES = 2
RANKED_GAP, PLACED_GAP = 1.5, 5.0
REFOLDED_KINGDOM = "animal"  # a second fold adds nothing in plants
ARM_LENGTHS = frozendict(animal=(21, 23), plant=(21, 22))
# Of the say in where the arms lie; the arms' network has the rest.
SECOND_OPINION_SHARE = frozendict(animal=0.45, plant=0.75)
# Short introns are rare in vertebrates, so mirtrons are a 30th of the share that they are in flies.
VERTEBRATE_MIRTRON_COST = 3.4
ARM_BINS, LOOP_BINS = np.arange(18, 27), np.arange(6, 44, 2)


class Cuts(NamedTuple):
    """Row for row with the hairpins."""

    scores: np.ndarray  # by member of the ensemble: the log of the summed odds of the sites
    sites: Sites  # the best

    def take(self, rows: np.ndarray) -> Cuts:
        return Cuts(self.scores[rows], self.sites.take(rows))


class CutModel:
    """`weights` maps names such as `site/bias` to arrays, whose first axis is an ensemble's."""

    def __init__(self, kingdom: str, weights: Mapping[str, np.ndarray]) -> None:
        self.kingdom, self.weights = kingdom, weights
        self.screen = Screen(*self._members("screen"))
        self._splicing = within(weights, "mirtron")

    def with_prior(self, vertebrate: bool) -> CutModel:
        """With the prior odds of a mirtron in that kind of genome."""
        if not (self._splicing and vertebrate):
            return self
        offset = self._splicing["offset"] - np.float32(VERTEBRATE_MIRTRON_COST)
        return CutModel(self.kingdom, {**self.weights, "mirtron/offset": offset})

    def screened(self, duplexes: Duplexes) -> dict[str, np.ndarray]:
        """A rough `score` for each hairpin, and its `mirtron_odds`."""
        sites = duplexes.sites(self.kingdom)
        odds = np.exp(self.screen.scores(duplexes, sites), dtype=np.float64)
        scores = np.log(np.bincount(sites.row, odds, len(duplexes))).astype(np.float32)
        return {"score": scores} | self.mirtron_odds(duplexes, sites)

    def mirtron_odds(self, duplexes: Duplexes, sites: Sites) -> dict[str, np.ndarray]:
        """Each hairpin's log odds as `mirtron`, if the kingdom has a model of them."""
        if not self._splicing:
            return {}
        introns, odds = best_introns(self._splicing, duplexes, sites)
        scores = np.full(len(duplexes), NO_INTRON, np.float32)
        scores[introns.sites.row] = odds.clip(NO_INTRON)
        return {"mirtron": scores}

    def best_sites(self, duplexes: Duplexes, count: int) -> tuple[Sites, np.ndarray]:
        """By the screen, `count` for each hairpin, and its scores, which are -inf for padding."""
        sites = duplexes.sites(self.kingdom)
        scores = self.screen.scores(duplexes, sites)
        best = best_of_each(sites.row, scores, count)
        return sites.take(np.where(best < 0, best[:, :1], best)), np.where(
            best < 0, -np.inf, scores[best]
        )

    def close_sites(self, duplexes: Duplexes, count: int, gap: float) -> tuple[Sites, np.ndarray]:
        """The best sites, and which of them screen within `gap` of their hairpin's top."""
        sites, screened = self.best_sites(duplexes, count)
        return sites, screened >= screened[:, :1] - gap

    def site_scores(self, duplexes: Duplexes, sites: Sites) -> np.ndarray:
        """The sites' own axes, then the ensemble's."""
        flat, members = Sites(*map(np.ravel, sites)), self._members("site")
        scores = np.empty((len(flat.row), len(members)), np.float32)
        for block in blocks(len(scores), SITES_AT_ONCE):
            inputs = _site_inputs(duplexes, flat.take(np.r_[block]))
            scores[block] = np.transpose([site_network(member, inputs) for member in members])
        return scores.reshape(*sites.row.shape, len(members))

    def site_shares(self, duplexes: Duplexes, sites: Sites) -> np.ndarray:
        """What each hidden unit of each member adds to each site's score."""
        inputs = _site_inputs(duplexes, sites)
        return np.hstack([site_units(each, inputs) * each["out"] for each in self._members("site")])

    def cuts(self, duplexes: Duplexes) -> Cuts:
        sites, close = self.close_sites(duplexes, RANKED_SITES, RANKED_GAP)
        scores = np.full((*close.shape, len(self.weights["site/out"])), -np.inf, np.float32)
        scores[close] = self.site_scores(duplexes, sites.take(close))
        best = np.arange(len(duplexes)), scores.mean(axis=2).argmax(axis=1)
        return Cuts(logsumexp(scores, axis=1), Sites(*(column[best] for column in sites)))

    def pooled_scores(self, duplexes: Duplexes, cuts: Cuts, temperature: float) -> np.ndarray:
        """By member: the log of the mean odds of the scan's fold and of a fresh one."""
        if self.kingdom != REFOLDED_KINGDOM:
            return cuts.scores
        again = self.cuts(refold(duplexes, cuts.sites, temperature).duplexes)
        return np.logaddexp(cuts.scores, again.scores) - np.float32(np.log(2))

    def careful_arms(self, duplexes: Duplexes, temperature: float) -> PredictedArms:
        """An animal's: from a fresh fold, or by splicing."""
        cuts = self.cuts(duplexes)
        fresh = refold(duplexes, cuts.sites, temperature)
        spans, guides = self.arms(fresh.duplexes)
        spans += fresh.shifts[:, None, None]
        introns, odds = best_introns(self._splicing, duplexes, duplexes.sites(self.kingdom))
        cut_odds = np.interp(cuts.scores.mean(axis=1), *self.weights["weights/cut_site"])
        introns = introns.take(odds > cut_odds[introns.sites.row].clip(LIKELY))
        rows = introns.sites.row
        spans[rows], guides[rows] = self.spliced_arms(duplexes, introns), GUIDE_SIDE
        return PredictedArms(spans, guides)

    def spliced_arms(self, duplexes: Duplexes, introns: Introns) -> np.ndarray:
        """Splicing gives the outer ends, so only Dicer's cut is left to place."""
        sites = Sites(*(column[:, None] for column in introns.sites))
        spans = self._choices(duplexes, sites, np.zeros(sites.row.shape)).likeliest(self.kingdom)[0]
        spans[:, 1, 1] = introns.ends - duplexes.origins[introns.sites.row]
        return spans

    def stem_scores(self, hairpins: pa.Table) -> np.ndarray:
        """By member: the log odds by the whole stem, most of which a long hairpin's site misses."""
        trees, members = BoostedTrees(**within(self.weights, "stem")), len(self.weights["site/out"])
        leaves = trees.leaf_values(stem_features(hairpins))
        return leaves.reshape(len(hairpins), members, len(trees.roots) // members).sum(
            axis=2, dtype=np.float32
        )

    def arms(self, duplexes: Duplexes, roughly: bool = False) -> PredictedArms:
        return self.choices(duplexes, roughly).likeliest(self.kingdom)

    def choices(self, duplexes: Duplexes, roughly: bool = False) -> Choices:
        count = ROUGHLY_PLACED_SITES if roughly else PLACED_SITES[self.kingdom]
        sites, close = self.close_sites(duplexes, count, RANKED_GAP if roughly else PLACED_GAP)
        rated = np.full(close.shape, -np.inf, np.float32)
        rated[close] = self._second_opinion(duplexes, sites.take(close))
        return self._choices(duplexes, sites, rated)

    def _choices(self, duplexes: Duplexes, sites: Sites, rated: np.ndarray) -> Choices:
        """Each row of `sites` holds one hairpin's, and `rated` the second opinion on them."""
        shape = *rated.shape, len(SPACINGS[self.kingdom]), 2
        scores, starts = np.empty(shape, np.float32), np.empty(shape, np.int64)
        starts[..., 0], members = sites.start[..., None], self._members("arm")
        for block in blocks(len(rated), ARM_SITES_AT_ONCE // rated.shape[1]):
            inputs = arm_inputs(duplexes, sites.take(np.r_[block]), self.kingdom)
            traits = TRAITS[inputs.strips], inputs.ramps, TRAITS[inputs.at_3p], inputs.sizes
            scores[block] = np.mean([arm_network(member, *traits) for member in members], axis=0)
            starts[block, ..., 1] = inputs.starts_3p
        # The second opinion knows nothing of the guide, so it has no say in that.
        scores += SECOND_OPINION_SHARE[self.kingdom] * (
            rated[..., None, None] - np.logaddexp.reduce(scores, -1, keepdims=True)
        )
        starts = starts.reshape(len(rated), shape[1] * shape[2], 2)
        ends = duplexes.opposite[starts[..., ::-1]] + OVERHANG + 1
        ends = starts + (ends - starts).clip(*ARM_LENGTHS[self.kingdom])
        spans = np.stack([starts, ends], 3) - duplexes.origins[sites.row[:, :1, None, None]]
        return Choices(scores.reshape(starts.shape), spans.astype(np.int16))

    def _second_opinion(self, duplexes: Duplexes, sites: Sites) -> np.ndarray:
        """Log odds among a hairpin's sites: by trees if there are any, or else by their network."""
        if not (arrays := within(self.weights, "placing")):
            return self.site_scores(duplexes, sites).mean(axis=1)
        trees, scores = BoostedTrees(**arrays), np.empty(len(sites.row))
        counts = site_counts(duplexes, sites)
        for block in blocks(len(scores), TREE_SITES_AT_ONCE):
            scores[block] = trees.leaf_values(counts[block]).sum(axis=1)
        return scores

    def _members(self, network: str) -> list[dict[str, np.ndarray]]:
        arrays = within(self.weights, network)
        return [dict(zip(arrays, each, strict=True)) for each in zip(*arrays.values(), strict=True)]


def _site_inputs(duplexes: Duplexes, sites: Sites) -> SiteInputs:
    return site_inputs(TRAITS[duplexes.strips(sites)], ramps(duplexes.distances(sites)))


class ArmInputs(NamedTuple):
    strips: np.ndarray
    ramps: np.ndarray
    at_3p: np.ndarray
    sizes: np.ndarray
    starts_3p: np.ndarray


def arm_inputs(duplexes: Duplexes, sites: Sites, kingdom: str) -> ArmInputs:
    starts_3p = sites.facing[..., None] - SPACINGS[kingdom]
    ends_5p = duplexes.opposite[starts_3p] + OVERHANG
    places = np.stack([starts_3p[..., None] + AROUND_3P, ends_5p[..., None] - AROUND_3P], axis=-2)
    arm, loop = ends_5p - sites.start[..., None], starts_3p - ends_5p + OVERHANG
    return ArmInputs(
        duplexes.strips(sites),
        ramps(duplexes.distances(sites)),
        duplexes.tokens.take(places, mode="clip"),
        np.stack([np.digitize(arm, ARM_BINS), np.digitize(loop, LOOP_BINS)], axis=-1),
        starts_3p,
    )


def stem_features(hairpins: pa.Table) -> np.ndarray:
    return np.column_stack(list(anchored(Batch(hairpins)).values())).astype(np.float32)


def within(arrays: Mapping[str, np.ndarray], folder: str) -> dict[str, np.ndarray]:
    """Those whose names start with `folder/`, without it."""
    inside = (name for name in arrays if name.startswith(f"{folder}/"))
    return {name.removeprefix(f"{folder}/"): arrays[name] for name in inside}


def kingdom_of(clade: str) -> str:
    """Viruses of animals use their hosts' enzymes."""
    return "plant" if clade == "plant" else "animal"


@cache
def shipped_model(kingdom: str) -> CutModel:
    return CutModel(kingdom, load_arrays(FILE, f"{kingdom}/"))


@cache
def seen_families() -> np.ndarray:
    """Those from which the shipped model has learnt."""
    return np.array(manifest_entry(FILE)["families"])
