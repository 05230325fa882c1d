"""The paper's classifier, over all of a run's hairpins at once."""

import numpy as np

from mirscan.errors import InputError
from mirscan.features.sets import as_matrix
from mirscan.models.mirnass.classifier import classify, estimate_memory
from mirscan.models.mirnass.graph import Graph, build_graph
from mirscan.models.mirnass.spectrum import Spectrum, build_spectrum
from mirscan.stages.features import FeatureChoice, features
from mirscan.stages.ranking import Ranking
from mirscan.stages.study import Study, rows_of
from mirscan.workspace.executors import Workers
from mirscan.workspace.node import usable_memory


class MirnassRanker:
    """Without negatives the graph does not depend on the labels, so it is built only once."""

    def __init__(self) -> None:
        self._matrix: np.ndarray | None = None
        self._graph: tuple[Graph, Spectrum] | None = None

    def __call__(self, study: Study, workers: Workers) -> Ranking:
        settings, labels = study.settings, _labels(study)
        if self._matrix is None:
            self._matrix = _load_features(study, workers)
        if self._graph is None or (labels < 0).any():
            graph = build_graph(self._matrix, labels, settings.mirnass)
            self._graph = graph, build_spectrum(graph, settings.mirnass)
        protected = rows_of(study.matches)
        result = classify(self._matrix, labels, settings.mirnass, *self._graph, protected=protected)
        return Ranking(result.scores.astype(np.float32))


def _labels(study: Study) -> np.ndarray:
    if not len(study.placed):
        raise InputError(
            f"{study.known.path}: none matches a hairpin of this genome, and miRNAss learns only "
            "from matches; supply this species' precursors or use the default method"
        )
    labels = np.zeros(study.run.first_rows[-1])
    positive_cost, negative_cost = study.settings.costs
    labels[rows_of(study.placed)], labels[study.negative_rows] = positive_cost, -negative_cost
    return labels


def _load_features(study: Study, workers: Workers) -> np.ndarray:
    run, settings = study.run, study.settings
    _require_memory(study, columns=1)
    store = features(run, workers, FeatureChoice(settings.feature_set, settings.parameters))
    columns = store.read(0).num_columns - 1
    _require_memory(study, columns)
    matrix = np.empty((run.first_rows[-1], columns), np.float32)
    for part in run.parts:
        matrix[run.first_rows[part] : run.first_rows[part + 1]] = as_matrix(store.read(part))
    return matrix


def _require_memory(study: Study, columns: int) -> None:
    rows = int(study.run.first_rows[-1])
    needed, available = estimate_memory(rows, columns, study.settings.mirnass), usable_memory()
    if needed > available:
        raise InputError(
            f"{study.run.path}: miRNAss needs about {needed / 1e9:.1f} GB for {rows:,} hairpins, "
            f"and this job has {available / 1e9:.1f}; ask for more or use the default method"
        )
