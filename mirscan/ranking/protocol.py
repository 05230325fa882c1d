"""What a ranker is given, and what it hands on. A new one is a line in `settings.METHODS`."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Protocol

import numpy as np
import pyarrow as pa

from mirscan.features.parameters import Value
from mirscan.hairpins.scanned import PartedTable, Scan
from mirscan.homology.homology import Homology
from mirscan.ranking.errors import ErrorRates
from mirscan.reference.known import Known
from mirscan.reference.reference import Reference
from mirscan.settings import METHODS, PredictSettings

# Given a part's hairpins, its region, and that part of each table that it builds on.
type PartStep = Callable[..., pa.Table]
type Exclusion = Callable[[pa.Table], np.ndarray]  # which places the user wants left out


@dataclass(frozen=True)
class Ranking:
    """Every hairpin's score, by row. A ranker returns one of the two kinds below."""

    scores: np.ndarray
    negative_rows: np.ndarray  # known to be no precursors


@dataclass(frozen=True)
class Classification(Ranking):
    """A method's own verdict. Nothing is added to its scores, and all above 0 are listed."""

    method: str  # as messages name it


@dataclass(frozen=True)
class LogOdds(Ranking):
    """Scores to which evidence adds, in a list that ends at a score."""

    shortlist: np.ndarray  # ascending rows, which were scored in full
    parts: Mapping[str, np.ndarray]  # whose sum is the shortlist's scores
    errors: ErrorRates


class Resources(Protocol):
    """Work that is shared among the workers, and kept for the next prediction."""

    memory: int  # bytes

    def features(self, name: str, parameters: Mapping[str, Value]) -> PartedTable: ...

    def labels(self, known: Known) -> pa.Table:
        """A row for each match of a whole RNA and each hairpin at its place."""

    def by_part(self, name: str, key: object, step: PartStep, *inputs: PartedTable) -> PartedTable:
        """What the step makes of each part. It is reused until `key` changes."""


@dataclass
class Ranker:
    """One serves many references, so it may keep what does not depend on them."""

    scan: Scan
    resources: Resources
    settings: PredictSettings
    excluded: Exclusion
    fewest_hairpins = 1  # with fewer, there is nothing to fit

    def rank(self, reference: Reference, homology: Homology, negative_rows: np.ndarray) -> Ranking:
        """`negative_rows` are the hairpins that are known to be no precursors."""
        if len(self.scan.hairpins) < self.fewest_hairpins:
            return Ranking(np.zeros(len(self.scan.hairpins), np.float32), negative_rows)
        return self.fit_and_score(reference, homology, negative_rows)

    def fit_and_score(
        self, reference: Reference, homology: Homology, negative_rows: np.ndarray
    ) -> Classification | LogOdds:
        raise NotImplementedError


def load_ranker(
    scan: Scan, resources: Resources, settings: PredictSettings, excluded: Exclusion
) -> Ranker:
    return resolve_name(METHODS[settings.method])(scan, resources, settings, excluded)


def rows_of(labels: pa.Table) -> np.ndarray:
    """The hairpins that lie at any of the matches, on either strand."""
    return np.unique(labels["row"].drop_null().to_numpy())
