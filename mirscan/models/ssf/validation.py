"""Cross-validation, and the measures that the paper reports."""

from typing import NamedTuple

import numpy as np
from sklearn.metrics import matthews_corrcoef

from mirscan.models.metrics import auroc
from mirscan.models.ssf.examples import is_positive
from mirscan.models.ssf.learners import fit
from mirscan.models.ssf.predictors import BOUNDARY
from mirscan.models.ssf.recipes import Recipe


class Trial(NamedTuple):
    """A fit without one fold, and on the positives and one set of negatives, or all for None."""

    recipe: Recipe
    negatives: int | None
    fold: int


class Measures(NamedTuple):
    positives: int
    negatives: int
    accuracy: float
    sensitivity: float
    specificity: float
    mcc: float
    auroc: float


class Dataset(NamedTuple):
    features: np.ndarray
    source: np.ndarray
    fold: np.ndarray

    @property
    def truth(self) -> np.ndarray:
        return is_positive(self.source)

    def trials(self, recipe: Recipe, negatives: int | None = None) -> list[Trial]:
        return [Trial(recipe, negatives, fold) for fold in np.unique(self.fold).tolist()]

    def run(self, trial: Trial) -> np.ndarray:
        """Scores for the whole fold, including the sets that the model did not learn from."""
        tested = self.fold == trial.fold
        learnt = ~tested
        if trial.negatives is not None:
            learnt &= self.truth | (self.source == trial.negatives)
        predictor = fit(trial.recipe, self.features[learnt], self.truth[learnt])
        return predictor.scores(self.features[tested])

    def by_row(self, scores_by_fold: list[np.ndarray]) -> np.ndarray:
        scores = np.empty(len(self.fold))
        scores[np.argsort(self.fold, kind="stable")] = np.concatenate(scores_by_fold)
        return scores

    def measure(self, scores: np.ndarray, sources: list[int]) -> Measures:
        chosen = np.isin(self.source, sources)
        truth, called = self.truth[chosen], scores[chosen] > BOUNDARY
        return Measures(
            int(truth.sum()),
            int((~truth).sum()),
            (called == truth).mean(),
            called[truth].mean(),
            1 - called[~truth].mean(),
            matthews_corrcoef(truth, called),
            auroc(truth, scores[chosen]),
        )
