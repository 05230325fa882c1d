"""Training a model, measuring it beside length alone, and deciding which verdicts it may give."""

from typing import NamedTuple

import numpy as np

from mirscan.features.batch import Batch
from mirscan.models.xgem.encodings import feature_matrix
from mirscan.models.xgem.learners import fit
from mirscan.models.xgem.model import ESSENTIAL, NON_ESSENTIAL, verdicts
from mirscan.models.xgem.predictors import Predictor
from mirscan.models.xgem.recipe import Recipe
from mirscan.models.xgem.validation import EVEN_ODDS, Measures, Round, cross_validate, measure

PAPER_CUTOFFS = {ESSENTIAL: EVEN_ODDS, NON_ESSENTIAL: EVEN_ODDS}
CAUTIOUS_CUTOFFS = {ESSENTIAL: 0.9, NON_ESSENTIAL: 0.1}
LEAST_RIGHT, FEWEST_CALLS = 0.9, 10


class Trained(NamedTuple):
    predictor: Predictor
    held_out_scores: np.ndarray
    measures: Measures
    length_alone: Measures


class Record(NamedTuple):
    """How a verdict did on held-out sequences, in the mean round."""

    calls: float
    right: float

    @property
    def is_reliable(self) -> bool:
        return self.calls >= FEWEST_CALLS and self.right >= LEAST_RIGHT * self.calls


def train(recipe: Recipe, batch: Batch, truth: np.ndarray, rounds: list[Round]) -> Trained:
    features = feature_matrix(recipe.encoding, batch, recipe.settings)
    scores = cross_validate(recipe, features, truth, rounds)
    baseline = cross_validate(recipe, feature_matrix("length", batch, {}), truth, rounds)
    # A row weighs the share of rounds that used it, which keeps the classes matched.
    weights = np.mean([used for used, _ in rounds], axis=0)
    rows = weights > 0
    predictor = fit(recipe.learner, recipe.settings, features[rows], truth[rows], weights[rows])
    return Trained(
        predictor, scores, measure(scores, truth, rounds), measure(baseline, truth, rounds)
    )


def verdict_records(
    scores: np.ndarray, truth: np.ndarray, rounds: list[Round]
) -> dict[str, tuple[Record, Record]]:
    """Each cautious verdict's record on the matched sequences, and on all of them.

    Matched classes are equal in size, which flatters a verdict for the rarer one.
    """
    given, used = verdicts(scores, CAUTIOUS_CUTOFFS), np.array([used for used, _ in rounds])
    is_right = given == np.where(truth, ESSENTIAL, NON_ESSENTIAL)

    def record(calls: np.ndarray) -> Record:
        return Record(calls.sum() / len(rounds), (calls & is_right).sum() / len(rounds))

    return {
        verdict: (record(used & (given == verdict)), record(given == verdict))
        for verdict in CAUTIOUS_CUTOFFS
    }


def supported_cutoffs(records: dict[str, tuple[Record, Record]]) -> dict[str, float]:
    return {
        verdict: cutoff
        for verdict, cutoff in CAUTIOUS_CUTOFFS.items()
        if all(record.is_reliable for record in records[verdict])
    }
