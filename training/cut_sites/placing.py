"""The trees that choose among the sites of a plant's hairpin, on both its strands."""

import numpy as np
import xgboost

from mirscan.duplex.counts import site_counts, start_of_3p
from mirscan.duplex.model import PLACED_GAP, PLACED_SITES
from mirscan.trees import BoostedTrees

ROUNDS = 300
TREES = {"max_depth": 4, "eta": 0.08, "max_bin": 32, "base_score": 0, "nthread": 1}
TREES |= {"colsample_bytree": 0.3, "min_child_weight": 3, "reg_lambda": 30}
CREDITS = np.array([1, 0.15, 0.05, 0])  # by how far an arm's start is from the annotated one


def fit_placing(examples, mirrors, weights, model):
    """Each example's sites compete with its mirror image's. Those nearest its arms must win."""
    duplexes = examples.duplexes
    rows, sites = _close_sites(model, duplexes, np.where(weights > 0, np.arange(len(weights)), -1))
    others, opposed = _close_sites(model, mirrors.duplexes, np.where(weights > 0, mirrors.rows, -1))
    starts = np.column_stack([sites.start, start_of_3p(duplexes, sites)])
    credits = CREDITS.take(abs(starts - examples.starts[rows]), mode="clip").sum(axis=1)
    rows, credits = np.r_[rows, others], np.r_[credits, np.zeros(len(others))]
    counts = np.r_[site_counts(duplexes, sites), site_counts(mirrors.duplexes, opposed)]
    used = np.bincount(rows, credits)[rows] > 0
    booster = xgboost.train(
        TREES,
        xgboost.DMatrix(counts[used]),
        ROUNDS,
        obj=_competition(rows[used], credits[used], weights),
    )
    trees = vars(BoostedTrees.from_xgboost(booster))
    return {f"placing/{name}": values for name, values in trees.items()}


def _close_sites(model, duplexes, hairpins):
    """Each one's example, and the sites. `hairpins` has each example's, or -1."""
    sites, close = model.close_sites(duplexes, PLACED_SITES[model.kingdom], PLACED_GAP)
    close = close[hairpins] & (hairpins >= 0)[:, None]
    return close.nonzero()[0], sites.take(hairpins).take(close)


def _competition(rows, credits, weights):
    weights = weights[rows] / weights[np.unique(rows)].mean()

    def shares(values):
        return values / np.bincount(rows, values)[rows]

    def slopes(scores, _):
        chances = shares(np.exp(scores - scores.max()))
        # Of two annotated ends that disagree, the one that the trees can explain counts more.
        wanted = shares(np.sqrt(chances) * credits)
        return weights * (chances - wanted), weights * (chances * (1 - chances)).clip(1e-5)

    return slopes
