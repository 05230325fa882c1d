import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from mirscan import evaluation


def test_pooled_precision_is_scikit_learns():
    true = np.random.default_rng(0).random(500) < np.linspace(0.5, 0, 500)
    above = evaluation.false_calls_above(np.where(true, np.cumsum(true) - 1, -1), true.sum())
    outcome = evaluation.Outcome(above, above / 500, above < 10, 10, 0.99)
    expected = average_precision_score(true, -np.arange(500))
    assert evaluation.measures([outcome])["average_precision"] == pytest.approx(expected)


def test_a_call_must_fit_its_locus():
    calls = np.array([[100, 180], [150, 230], [0, 600], [990, 1070]])
    found = evaluation.locus_of_calls(calls, np.array([[100, 180], [1000, 1100]]))
    assert found.tolist() == [0, -1, -1, 1]
