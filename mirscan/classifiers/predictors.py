"""Fitted models as plain arrays, which score from 0 to 1 without the library that fitted them."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit

from mirscan.trees import BoostedTrees, Forest, Tree


@dataclass(frozen=True)
class SupportVectors:
    vectors: np.ndarray  # unscaled, because ratios of small counts compress well
    scale: np.ndarray  # of each feature; a shift would not change the distances
    weights: np.ndarray
    gamma: np.ndarray
    intercept: np.ndarray

    def scores(self, features: np.ndarray) -> np.ndarray:
        distances = cdist(features * self.scale, self.vectors * self.scale, "sqeuclidean")
        return expit((np.exp(-self.gamma * distances) * self.weights).sum(axis=1) + self.intercept)

    def is_valid(self, width: int) -> bool:
        count = len(self.weights)
        shapes = [array.shape for array in vars(self).values()]
        return shapes == [(count, width), (width,), (count,), (), ()]


@dataclass(frozen=True)
class Linear:
    weights: np.ndarray
    intercept: np.ndarray

    def scores(self, features: np.ndarray) -> np.ndarray:
        return expit((features * self.weights).sum(axis=1) + self.intercept)

    def is_valid(self, width: int) -> bool:
        return self.weights.shape == (width,) and self.intercept.shape == ()


type Predictor = Linear | SupportVectors | Tree
PREDICTOR_OF_LEARNER: dict[str, type[Predictor]] = {
    "logistic": Linear,
    "svm": SupportVectors,
    "cart": Tree,
    "forest": Forest,
    "xgboost": BoostedTrees,
}
