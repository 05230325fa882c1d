"""Fitting each kind of learner, and copying the result into plain arrays."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import xgboost
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from mirscan.classifiers.predictors import Linear, Predictor, SupportVectors
from mirscan.trees import BoostedTrees, Forest, Tree


class Examples(NamedTuple):
    features: np.ndarray
    truth: np.ndarray
    weights: np.ndarray | None = None


def fit(learner: str, examples: Examples, **settings: Any) -> Predictor:
    return LEARNERS[learner](examples, **settings)


def _logistic(examples: Examples, penalty: float) -> Linear:
    features, truth, weights = examples
    mean, spread = features.mean(axis=0, dtype=float), features.std(axis=0, dtype=float)
    spread[spread == 0] = 1
    model = LogisticRegression(alpha=penalty, max_iter=1000)
    model.fit((features - mean) / spread, truth, weights)
    slopes = model.coef_[0] / spread
    return Linear(slopes, np.array(model.intercept_[0] - slopes @ mean))


def _svm(examples: Examples, cost: float, gamma: float) -> SupportVectors:
    features, truth, weights = examples
    scaler, machine = MinMaxScaler((-1, 1)), SVC(C=cost, gamma=gamma)
    machine.fit(scaler.fit_transform(features.astype(float)), truth, weights)
    fitted = machine.dual_coef_[0], np.array(gamma), np.array(machine.intercept_[0])
    return SupportVectors(features[machine.support_], scaler.scale_, *fitted)


def _cart(examples: Examples, splitter: str, depth: int, max_features: int) -> Tree:
    most = min(max_features, examples.features.shape[1])
    tree = DecisionTreeClassifier(
        splitter=splitter, max_depth=depth, max_features=most, random_state=0
    )
    return Tree.from_scikit_learn([tree.fit(*examples)])


def _forest(examples: Examples, trees: int, leaf: int, seed: int) -> Forest:
    # scikit-learn's own forest draws rows by their weight, which can leave a tree with one class.
    (features, truth, weights), fitted = examples, []
    for each in np.random.RandomState(seed).randint(2**31 - 1, size=trees):
        drawn = np.random.RandomState(each).randint(len(truth), size=len(truth))
        counts = np.bincount(drawn, minlength=len(truth))
        tree = DecisionTreeClassifier(max_features="sqrt", min_samples_leaf=leaf, random_state=each)
        fitted.append(tree.fit(features, truth, counts * (1 if weights is None else weights)))
    return Forest.from_scikit_learn(fitted)


def _xgboost(
    examples: Examples, trees: int, rate: float, depth: int, penalty: float = 1, **native: Any
) -> BoostedTrees:
    parameters = {"objective": "binary:logistic", "base_score": 0.5, "nthread": 1} | native
    parameters |= {"eta": rate, "max_depth": depth, "lambda": penalty}
    data = xgboost.DMatrix(examples.features, examples.truth, weight=examples.weights, nthread=1)
    return BoostedTrees.from_xgboost(xgboost.train(parameters, data, trees))


LEARNERS: dict[str, Callable[..., Predictor]] = {
    "logistic": _logistic,
    "svm": _svm,
    "cart": _cart,
    "forest": _forest,
    "xgboost": _xgboost,
}
