"""Measures of a classifier. `truth` is true for positives, and `called` for predicted ones."""

import math

import numpy as np
from sklearn import metrics


def g_mean(truth: np.ndarray, called: np.ndarray) -> float:
    """The geometric mean of sensitivity and specificity."""
    recalls = metrics.recall_score(truth, called, labels=[False, True], average=None)
    return math.sqrt(recalls.prod())


def f1(truth: np.ndarray, called: np.ndarray) -> float:
    return float(metrics.f1_score(truth, called, zero_division=0))


def auroc(truth: np.ndarray, scores: np.ndarray) -> float:
    return float(metrics.roc_auc_score(truth, scores))


def average_precision(truth: np.ndarray, scores: np.ndarray) -> float:
    """The area under the precision-recall curve, without interpolation."""
    return float(metrics.average_precision_score(truth, scores))
