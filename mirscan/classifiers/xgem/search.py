"""The paper's parameter search: a grid for the encoding, then the learner's settings in turn."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any, cast

import numpy as np

from mirscan.classifiers.validation import Spread, Validation
from mirscan.classifiers.xgem.encodings import feature_matrix
from mirscan.classifiers.xgem.recipe import LEARNER_SETTINGS, Recipe
from mirscan.features.batch import Batch
from mirscan.features.parameters import Value
from mirscan.trees import BoostedTrees


def _steps(first: float, last: float, step: float) -> list[float]:
    return np.arange(first, last + step / 2, step).round(2).tolist()


ENCODING_GRIDS: dict[str, dict[str, Sequence[Value]]] = {
    "conservation": {"of": ("family", "seed", "both")},
    "kmer": {"k": range(1, 7)},
    "mismatch": {"k": range(1, 7), "mismatches": range(6)},
    "subsequence": {"k": range(2, 5), "decay": _steps(0.1, 0.9, 0.1)},
    "psedsspc": {"distance": range(1, 11), "lags": range(1, 21), "weight": _steps(0.1, 0.9, 0.1)},
}


def learner_grid(learner: str, width: int) -> Mapping[str, Sequence[Value]]:
    """The values of each setting, in the order in which the settings are tuned."""
    grids: dict[str, dict[str, Sequence[Value]]] = {
        "logistic": {"penalty": (100.0, 10.0, 1.0, 0.1, 0.01)},
        "cart": {
            "splitter": ("best", "random"),
            "depth": range(3, 11),
            "max_features": range(min(3, width), width + 1),
        },
        "xgboost": {
            "trees": range(50, 501, 10),
            "rate": _steps(0.1, 0.5, 0.02),
            "depth": range(3, 11),
            "penalty": _steps(0, 2, 0.1),
        },
    }
    return grids[learner]


def encoding_grid(encoding: str, fixed: Mapping[str, Value]) -> list[dict[str, Any]]:
    grid = ENCODING_GRIDS.get(encoding, {})
    axes = [[fixed[name]] if name in fixed else values for name, values in grid.items()]
    points: list[dict[str, Any]] = [dict(zip(grid, row, strict=True)) for row in product(*axes)]
    # With as many mismatches as letters, every word would match everywhere.
    return [p for p in points if "mismatches" not in p or p["mismatches"] < p["k"]] or points


@dataclass(frozen=True)
class Search:
    """Of equally good values, the first wins."""

    batch: Batch
    validation: Validation

    def best(self, recipe: Recipe, fixed: Iterable[str], spread: Spread) -> Recipe:
        """The recipe, with every setting tuned but the `fixed` ones."""
        kept = {name: recipe.settings[name] for name in fixed}
        recipe = recipe.changed(self._best_encoding(recipe, kept, spread))
        # Settings whose turn has not come are at their defaults.
        defaults = {name: kind.default for name, kind in LEARNER_SETTINGS[recipe.learner].items()}
        recipe = recipe.changed(defaults | kept)
        for name, values in learner_grid(recipe.learner, self._features(recipe).shape[1]).items():
            if name in kept:
                continue
            trials = [recipe.changed({name: value}) for value in values]
            merits = self._by_trees(trials) if name == "trees" else spread(self.merit, trials, name)
            recipe = trials[np.argmax(list(merits))]
        return recipe

    def merit(self, recipe: Recipe) -> float:
        scores = self.validation.scores(recipe, self._features(recipe))
        measures, _ = self.validation.measures(scores)
        return measures.accuracy if recipe.learner == "cart" else measures.auroc

    def _best_encoding(
        self, recipe: Recipe, kept: Mapping[str, Value], spread: Spread
    ) -> dict[str, Value]:
        points = encoding_grid(recipe.encoding, kept)
        if len(points) == 1:
            return points[0]
        # The paper chose its encodings with a single tree, and boosted them afterwards.
        judge = Recipe.of(recipe.encoding, "cart") if recipe.learner == "xgboost" else recipe
        merits = spread(self.merit, [judge.changed(point) for point in points], recipe.encoding)
        return points[np.argmax(list(merits))]

    def _by_trees(self, trials: list[Recipe]) -> list[float]:
        """Fewer trees are the start of more, so the last trial's fit serves for all."""
        counts = np.array([trial.settings["trees"] for trial in trials])
        scorer = partial(_scores_after, trials[-1], counts)
        scores = self.validation.held_out(scorer, self._features(trials[-1]))
        return [self.validation.measures(one)[0].auroc for one in np.moveaxis(scores, 2, 0)]

    def _features(self, recipe: Recipe) -> np.ndarray:
        return feature_matrix(recipe.encoding, self.batch, recipe.settings)


def _scores_after(
    recipe: Recipe, counts: np.ndarray, features: np.ndarray, truth: np.ndarray, tested: np.ndarray
) -> np.ndarray:
    return cast(BoostedTrees, recipe.fit(features, truth)).scores_by_tree(tested)[:, counts - 1]
