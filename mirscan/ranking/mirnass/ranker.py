"""The paper's classifier, over all of a run's hairpins at once."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mirscan.errors import InputError, UsageError
from mirscan.features.sets import as_matrix
from mirscan.hairpins.embed import best_at_each
from mirscan.homology.homology import Homology
from mirscan.ranking.mirnass.classifier import classify, estimate_memory
from mirscan.ranking.mirnass.graph import Graph, build_graph
from mirscan.ranking.mirnass.spectrum import Spectrum, build_spectrum
from mirscan.ranking.protocol import Classification, Ranker, rows_of
from mirscan.reference.reference import Reference
from mirscan.sequence.intervals import spans_of


class MirnassRanker(Ranker):
    fewest_hairpins = 8
    # Without negatives the graph does not depend on the labels, so it is built only once.
    _graph: tuple[Graph, Spectrum] | None = None

    def fit_and_score(
        self, reference: Reference, homology: Homology, negative_rows: np.ndarray
    ) -> Classification:
        if not (positives := reference.positives):
            raise UsageError("miRNAss learns only from given precursors; pass --positives")
        matches = self.resources.labels(positives.file)
        learnt = matches.filter(~self.excluded(matches))
        relevant = np.flatnonzero(positives.allowed)[homology.relevant]
        if not len(
            rows := self._best_hairpins(learnt.filter(np.isin(learnt["precursor"], relevant)))
        ):
            raise InputError(
                f"{positives.file.path}: none matches a hairpin of this genome, and miRNAss "
                "learns only from matches; supply this species' precursors or drop --method"
            )
        options, (positive_cost, negative_cost) = self.settings.mirnass, self.settings.costs
        labels = np.zeros(len(self.scan.hairpins))
        labels[rows] = positive_cost
        labels[negative_rows] = -negative_cost
        if self._graph is None or (labels < 0).any():
            graph = build_graph(self._matrix, labels, options)
            self._graph = graph, build_spectrum(graph, options)
        protected = rows_of(
            matches.filter(
                ~np.isin(matches["precursor"], np.flatnonzero(positives.allowed)[homology.withheld])
            )
        )
        result = classify(self._matrix, labels, options, *self._graph, protected=protected)
        return Classification(result.scores.astype(np.float32), negative_rows, "miRNAss")

    def _best_hairpins(self, matches: pa.Table) -> np.ndarray:
        """The row of the one that best fills each match, on its strand."""
        matches = matches.filter(pc.field("label") == "positive").sort_by("row")
        hairpins = self.scan.hairpins.take(matches["row"].to_numpy())
        keys = np.column_stack([self.scan.genome.spans(matches)[:, 0], matches["precursor"]])
        places = np.unique(keys, axis=0, return_inverse=True)[1]
        return rows_of(
            matches.take(best_at_each(places, hairpins, spans_of(hairpins), spans_of(matches)))
        )

    @cached_property
    def _matrix(self) -> np.ndarray:
        self._require_memory(columns=1)
        features = self.resources.features(self.settings.feature_set, self.settings.parameters)
        self._require_memory(columns := features.read(0, None).num_columns - 1)
        matrix = np.empty((len(features), columns), np.float32)
        for first_row, part in features.parts():
            matrix[first_row : first_row + len(part)] = as_matrix(part)
        return matrix

    def _require_memory(self, columns: int) -> None:
        rows, available = len(self.scan.hairpins), self.resources.memory
        if (needed := estimate_memory(rows, columns, self.settings.mirnass)) > available:
            raise InputError(
                f"miRNAss needs about {needed / 1e9:.1f} GB for {rows:,} hairpins, and this job "
                f"has {available / 1e9:.1f}; ask for more or use the default method"
            )
