"""Fitting CART, XGBoost or a logistic regression, and copying the result into plain arrays."""

import json
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import xgboost
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from mirscan.models.xgem.predictors import LEAF, BoostedTrees, Linear, Predictor, Tree
from mirscan.sequence.alphabet import offsets_of

Settings = Mapping[str, Any]


def fit(
    learner: str,
    settings: Settings,
    features: np.ndarray,
    truth: np.ndarray,
    weights: np.ndarray | None = None,
) -> Predictor:
    fitters: dict[str, Callable[..., Predictor]]
    fitters = {"logistic": fit_logistic, "cart": fit_cart, "xgboost": fit_xgboost}
    return fitters[learner](settings, features, truth, weights)


def fit_logistic(
    settings: Settings, features: np.ndarray, truth: np.ndarray, weights: np.ndarray | None = None
) -> Linear:
    mean, spread = features.mean(axis=0, dtype=float), features.std(axis=0, dtype=float)
    spread[spread == 0] = 1
    model = LogisticRegression(C=1 / settings["penalty"], max_iter=1000)
    model.fit((features - mean) / spread, truth, weights)
    slopes = model.coef_[0] / spread
    return Linear(slopes, np.array(model.intercept_[0] - slopes @ mean))


def fit_cart(
    settings: Settings, features: np.ndarray, truth: np.ndarray, weights: np.ndarray | None = None
) -> Tree:
    model = DecisionTreeClassifier(
        splitter=settings["splitter"],
        max_depth=settings["depth"],
        max_features=min(settings["max_features"], features.shape[1]),
        random_state=0,
    )
    tree = model.fit(features, truth, weights).tree_
    # scikit-learn also sends a value that equals the threshold to the left.
    threshold = np.nextafter(tree.threshold, np.inf)
    children = tree.children_left, tree.children_right
    return Tree(np.array([0]), tree.feature, threshold, *children, tree.value[:, 0, 1])


def fit_xgboost(
    settings: Settings, features: np.ndarray, truth: np.ndarray, weights: np.ndarray | None = None
) -> BoostedTrees:
    parameters = {
        "objective": "binary:logistic",
        "eta": settings["rate"],
        "max_depth": settings["depth"],
        "lambda": settings["penalty"],
        # These two were XGBoost's defaults when the paper was written.
        "tree_method": "exact",
        "base_score": 0.5,
        "nthread": 1,
    }
    data = xgboost.DMatrix(features, truth, weight=weights, nthread=1)
    saved = json.loads(xgboost.train(parameters, data, settings["trees"]).save_raw("json"))
    return _join_trees(saved["learner"]["gradient_booster"]["model"]["trees"])


def _join_trees(trees: list[dict[str, list]]) -> BoostedTrees:
    feature, conditions, left, right = (
        np.array([number for tree in trees for number in tree[key]])
        for key in ("split_indices", "split_conditions", "left_children", "right_children")
    )
    sizes = np.array([len(tree["left_children"]) for tree in trees])
    roots, is_leaf = offsets_of(sizes)[:-1], left == LEAF
    shift = np.where(is_leaf, 0, np.repeat(roots, sizes))
    # XGBoost compares in single precision, and keeps a leaf's value in place of its threshold.
    threshold = np.where(is_leaf, 0, conditions.astype(np.float32))
    value = np.where(is_leaf, conditions, 0)
    return BoostedTrees(roots, feature, threshold, left + shift, right + shift, value)
