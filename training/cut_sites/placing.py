"""The trees that choose among the sites of a plant's hairpin."""

import numpy as np
import xgboost

from mirscan.duplex.counts import site_counts, start_of_3p
from mirscan.duplex.model import PLACED_GAP, PLACED_SITES
from mirscan.trees import BoostedTrees

ROUNDS = 300
TREES = {"max_depth": 4, "eta": 0.08, "max_bin": 32, "base_score": 0, "nthread": 1}
TREES |= {"colsample_bytree": 0.3, "min_child_weight": 3, "reg_lambda": 30}
CREDITS = np.array([1, 0.15, 0.05, 0])  # by how far an arm's start is from the annotated one


def fit_placing(examples, weights, model):
    """The sites of each example compete, and those nearest to its annotated arms must win."""
    duplexes = examples.duplexes
    sites, close = model.close_sites(duplexes, PLACED_SITES[model.kingdom], PLACED_GAP)
    sites = sites.take(close & (weights[:, None] > 0))
    starts = np.column_stack([sites.start, start_of_3p(duplexes, sites)])
    credits = CREDITS.take(abs(starts - examples.starts[sites.row]), mode="clip").sum(axis=1)
    used = np.bincount(sites.row, credits)[sites.row] > 0
    booster = xgboost.train(
        TREES,
        xgboost.DMatrix(site_counts(duplexes, sites.take(used))),
        ROUNDS,
        obj=_competition(sites.row[used], credits[used], weights),
    )
    trees = vars(BoostedTrees.from_xgboost(booster))
    return {f"placing/{name}": values for name, values in trees.items()}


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
