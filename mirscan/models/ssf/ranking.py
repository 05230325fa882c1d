"""Ranking features by information gain."""

import numpy as np
import pyarrow as pa
from scipy.special import entr


def rank_features(features: pa.Table, truth: np.ndarray) -> pa.Table:
    """`feature` and `gain`, best first."""
    gains = [information_gain(column.to_numpy(), truth) for column in features.columns]
    ranking = pa.table({"feature": features.column_names, "gain": gains})
    return ranking.sort_by([("gain", "descending")])


def information_gain(values: np.ndarray, truth: np.ndarray) -> float:
    """The bits that the feature's best threshold tells about the class."""
    order = np.argsort(values, kind="stable")
    below = np.flatnonzero(np.diff(values[order])) + 1
    positives_below = np.cumsum(truth[order])[below - 1]
    count, positives = len(truth), truth.sum()
    whole = _bits(positives, count)
    split = _bits(positives_below, below) + _bits(positives - positives_below, count - below)
    return float((whole - split.min(initial=whole)) / count)


def _bits(positives: np.ndarray, count: np.ndarray | int) -> np.ndarray:
    share = positives / count
    return count * (entr(share) + entr(1 - share)) / np.log(2)
