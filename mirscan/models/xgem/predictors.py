"""Fitted models as plain arrays, which score without the library that fitted them."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

LEAF = -1


@dataclass(frozen=True)
class Linear:
    weights: np.ndarray
    intercept: np.ndarray

    def scores(self, features: np.ndarray) -> np.ndarray:
        return expit((features * self.weights).sum(axis=1) + self.intercept)

    def is_sound(self, width: int) -> bool:
        return self.weights.shape == (width,) and self.intercept.shape == ()


@dataclass(frozen=True)
class Tree:
    """Nodes in parallel arrays. A row goes left if its feature is below the threshold."""

    roots: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    left: np.ndarray  # LEAF at a leaf
    right: np.ndarray
    value: np.ndarray

    def scores(self, features: np.ndarray) -> np.ndarray:
        return self.leaf_values(features)[:, 0]

    def leaf_values(self, features: np.ndarray) -> np.ndarray:
        """A column for each root."""
        nodes = np.tile(self.roots, (len(features), 1))
        while (moving := self.left[nodes] != LEAF).any():
            at = nodes[moving]
            below = features[moving.nonzero()[0], self.feature[at]] < self.threshold[at]
            nodes[moving] = np.where(below, self.left[at], self.right[at])
        return self.value[nodes]

    def is_sound(self, width: int) -> bool:
        """Whether every walk stays within the arrays and ends."""
        size, inner = len(self.value), np.flatnonzero(self.left != LEAF)
        by_node = (self.feature, self.threshold, self.left, self.right, self.value)
        indexes = (self.roots, self.feature, self.left, self.right)
        return (
            all(array.shape == (size,) for array in by_node)
            and all(array.dtype.kind == "i" and array.ndim == 1 for array in indexes)
            and len(self.roots) > 0
            and _within(self.roots, 0, size)
            and _within(self.feature[inner], 0, width)
            and _within(self.left[inner], inner + 1, size)
            and _within(self.right[inner], inner + 1, size)
        )


class BoostedTrees(Tree):
    """Trees whose leaves add up to log odds."""

    def scores(self, features: np.ndarray) -> np.ndarray:
        return self.scores_by_tree(features)[:, -1]

    def scores_by_tree(self, features: np.ndarray) -> np.ndarray:
        """Column t is what the first t + 1 trees would score."""
        return expit(self.leaf_values(features).cumsum(axis=1))


def _within(values: np.ndarray, start: int | np.ndarray, end: int) -> bool:
    return bool(((start <= values) & (values < end)).all())


Predictor = Linear | Tree
PREDICTOR_OF_LEARNER: dict[str, type[Predictor]] = {
    "logistic": Linear,
    "cart": Tree,
    "xgboost": BoostedTrees,
}
