"""Fitted decision trees as plain arrays, which score without the library that fitted them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import expit

LEAF = -1


@dataclass(frozen=True)
class Tree:
    """Nodes in parallel arrays. A row goes left if its feature is below the threshold."""

    roots: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    left: np.ndarray  # LEAF at a leaf
    right: np.ndarray
    value: np.ndarray

    @classmethod
    def from_scikit_learn(cls, classifiers: Sequence[Any]) -> Self:
        trees = [classifier.tree_ for classifier in classifiers]
        feature, threshold, left, right, value = (
            np.concatenate([getattr(tree, name) for tree in trees])
            for name in ("feature", "threshold", "children_left", "children_right", "value")
        )
        roots, left, right = _renumbered([tree.node_count for tree in trees], left, right)
        # scikit-learn also sends a value that equals the threshold to the left.
        return cls(roots, feature, np.nextafter(threshold, np.inf), left, right, value[:, 0, 1])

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

    def is_valid(self, width: int) -> bool:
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


class Forest(Tree):
    """Trees that vote."""

    def scores(self, features: np.ndarray) -> np.ndarray:
        return self.leaf_values(features).mean(axis=1)


class BoostedTrees(Tree):
    """Trees whose leaves add up to log odds."""

    @classmethod
    def from_xgboost(cls, *boosters: Any) -> Self:
        saved = (json.loads(booster.save_raw("json")) for booster in boosters)
        trees = [
            tree for each in saved for tree in each["learner"]["gradient_booster"]["model"]["trees"]
        ]
        feature, conditions, left, right = (
            np.array([number for tree in trees for number in tree[key]])
            for key in ("split_indices", "split_conditions", "left_children", "right_children")
        )
        sizes = [len(tree["left_children"]) for tree in trees]
        roots, left, right = _renumbered(sizes, left, right)
        # XGBoost compares in single precision, and keeps a leaf's value in place of its threshold.
        threshold = np.where(left == LEAF, 0, conditions.astype(np.float32))
        return cls(roots, feature, threshold, left, right, np.where(left == LEAF, conditions, 0))

    def scores(self, features: np.ndarray) -> np.ndarray:
        return self.scores_by_tree(features)[:, -1]

    def scores_by_tree(self, features: np.ndarray) -> np.ndarray:
        """Column t is what the first t + 1 trees would score."""
        return expit(self.leaf_values(features).cumsum(axis=1))


def _within(values: np.ndarray, start: int | np.ndarray, end: int) -> bool:
    return bool(((start <= values) & (values < end)).all())


def _renumbered(sizes: list[int], left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, ...]:
    """The roots and children of trees that are laid end to end."""
    roots = np.cumsum([0, *sizes[:-1]])
    shift = np.where(left == LEAF, 0, np.repeat(roots, sizes))
    return roots, left + shift, right + shift
