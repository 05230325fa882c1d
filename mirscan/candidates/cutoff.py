"""Where the list ends, and what a list of each length would find and get wrong."""

import logging
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.special import pdtrc

from mirscan.arrays import with_columns
from mirscan.candidates.groups import clusters
from mirscan.candidates.schema import Recall, RecallPoint
from mirscan.ranking.errors import ErrorRates
from mirscan.ranking.protocol import Classification, LogOdds, Ranking
from mirscan.sequence.genome import Genome

CHANCE = 0.001  # that as many loci would pass in a genome without genes
CURVE_POINTS = 24
GENES = "The list holds the known and conserved genes"

logger = logging.getLogger(__name__)


class Length(NamedTuple):
    """Where the user wants the list to end, if not at the default."""

    top: int | None = None
    recall: float | None = None

    def least_loci(self, ranking: Ranking) -> int:
        """So many are sure to reach that far."""
        if self.recall and isinstance(ranking, LogOdds):
            end = max(ranking.errors.score_for(self.recall), ranking.errors.floor)
            return int((ranking.scores >= end).sum())
        return self.top or 0


class Cut(NamedTuple):
    ranked: pa.Table  # the loci with their LISTING columns
    reason: str
    recall: Recall


class _End(NamedTuple):
    score: float  # the least that is listed
    reason: str


def cut_off(genome: Genome, loci: pa.Table, ranking: Ranking | None, wish: Length) -> Cut:
    scores, certain, repeat = (loci[name].to_numpy() for name in ("score", "certain", "repeat"))
    competing, novel = ~certain & ~repeat, loci["status"].to_numpy() == "novel"
    rates = dict.fromkeys(("recall", "false_calls"), pa.nulls(len(loci)))
    match ranking:
        case LogOdds(errors=errors):
            rivals = scores[competing]
            end = (
                _end_at_recall(errors, wish.recall)
                if wish.recall
                else _default_end(errors, rivals, certain.any())
            )
            last = scores[: wish.top].min(initial=np.inf) if wish.top else end.score
            recall = _recall(errors, rivals, last if np.isfinite(last) else None)
            rates = {
                "recall": pa.array(errors.recall(scores), mask=~novel),
                "false_calls": pa.array(_false_calls(errors, rivals, scores), mask=~novel),
            }
        case Classification(method=method):
            end = _End(np.nextafter(0, 1), f"{GENES}, and every locus above {method}'s threshold.")
            recall = Recall(
                f"Recall cannot be estimated from one fit of {method}; run `mirscan evaluate`."
            )
        case _:
            why = "has too few hairpins to rank" if ranking else "was not scanned for new ones"
            end = _End(np.inf, f"{GENES}; the genome {why}.")
            recall = Recall("Recall of new genes cannot be estimated without a ranking.")
    if wish.top and len(loci):
        end = end._replace(
            reason=f"{GENES}, and the best {wish.top:,} loci of every tier, as asked."
        )
    if confirmed := (certain & novel).sum():
        end = end._replace(
            reason=f"{end.reason} Reads confirm {confirmed:,} novel loci, all listed."
        )
    listed = certain | (competing & (scores >= end.score))
    first = clusters(genome.spans(loci), genome.tracks(loci), listed)
    listing = {
        "rank": np.arange(1, len(loci) + 1),
        "tier": np.where(listed, "listed", np.where(repeat, "repeat", "below")),
        "cluster": loci["id"].take(pa.array(first, mask=first < 0)),
    }
    return Cut(with_columns(loci, listing | rates), end.reason, recall)


def _default_end(errors: ErrorRates, scores: np.ndarray, has_genes: bool) -> _End:
    passing, expected = (scores >= errors.cutoff).sum(), errors.false_calls(np.array(errors.cutoff))
    if has_genes or (passing and pdtrc(passing - 1, expected) <= CHANCE):
        return _End(
            errors.cutoff, f"{GENES}, and the novel loci that score {errors.cutoff} or more."
        )
    why = "no gene is conserved, and no more loci score well than would by chance"
    return _End(np.inf, f"The list is empty: {why}.")


def _end_at_recall(errors: ErrorRates, wanted: float) -> _End:
    if (score := errors.score_for(wanted)) >= errors.floor:
        return _End(score, f"The list ends where recall reaches {wanted:.0%}, as asked.")
    reached = errors.recall(np.array(errors.floor))
    logger.warning("predict: recall can be measured only up to %.2f; listing that far", reached)
    reason = f"The list ends where recall can no longer be measured, short of {wanted:.0%}."
    return _End(errors.floor, reason)


def _listed(scores: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """How many of the descending scores reach each end."""
    return np.searchsorted(-scores, -ends, side="right")


def _false_calls(errors: ErrorRates, scores: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Far down, a genome can have many more calls than others had, and they are not genes."""
    upper = ends.clip(max(errors.hopeless, errors.floor))
    above = _listed(scores, upper)
    return (np.minimum(errors.false_calls(upper), above) + _listed(scores, ends) - above).round(1)


def _recall(errors: ErrorRates, scores: np.ndarray, end: float | None) -> Recall:
    measurable = scores[scores >= errors.floor]
    sizes = np.unique(np.geomspace(1, len(measurable) + 1, CURVE_POINTS).astype(int))[:-1]
    at_cutoff = None if end is None else _points(errors, scores, np.array([end]))[0]
    return Recall(errors.note, at_cutoff, _points(errors, scores, measurable[sizes - 1]))


def _points(errors: ErrorRates, scores: np.ndarray, ends: np.ndarray) -> list[RecallPoint]:
    columns = (
        _listed(scores, ends),
        errors.recall(ends),
        *errors.recall_interval(ends),
        ends.round(2),
        _false_calls(errors, scores, ends),
    )
    return list(map(RecallPoint, *(column.tolist() for column in columns), strict=True))
