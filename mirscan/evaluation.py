"""Experiments that hide a genome's known loci, and their folds pooled as if they were one scan."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mirscan.hairpins.scanned import Scan
from mirscan.homology.homology import Homology
from mirscan.metrics import average_precision, precisions
from mirscan.ranking.protocol import LogOdds, Ranking
from mirscan.reference.reference import Reference
from mirscan.sequence.genome import Genome
from mirscan.sequence.intervals import same_places, shared_length

FOLDS = 5
POSITIVE_COUNTS = (1, 2, 4, 8, 16, 32, 64, 128)
LABELLED_PERCENTAGES = range(20, 0, -2)


class Trial(NamedTuple):
    name: str  # trials of one name are pooled
    homology: Homology  # what the ranker is told
    hidden: np.ndarray  # for each gene
    negative_rows: np.ndarray


class Truth:
    """The genes. Those that count are the known ones, or all if none is known."""

    def __init__(self, scan: Scan, reference: Reference, homology: Homology) -> None:
        self._hairpins, self._reference, self._homology = len(scan.hairpins), reference, homology
        genes = homology.genes
        known = genes["known"].to_numpy()
        self.counted = known if known.any() else ~known
        self.spans, self.families = scan.genome.spans(genes), genes["family"].to_numpy().astype(str)
        self.gene_of_row, self.rows = scan.rows_at(self.spans)

    def trials(self, experiment: str, negative_rows: np.ndarray) -> Iterator[Trial]:
        experiments = {
            "families": self._by_family,
            "few-positives": self._few_positives,
            "few-labels": self._few_labels,
        }
        return experiments[experiment](negative_rows)

    def _by_family(self, negative_rows: np.ndarray) -> Iterator[Trial]:
        names = np.random.default_rng(0).permutation(np.unique(self.families[self.counted]))
        positives = self._reference.positives
        members = positives.members.families if positives else np.zeros(0, str)
        for withheld in (names[fold::FOLDS] for fold in range(min(FOLDS, len(names)))):
            lists = self.families, self._reference.profiles.families, members
            told = [~np.isin(each, withheld) for each in lists]
            yield Trial(
                "new families",
                self._homology.told_only(*told),
                self.counted & ~told[0],
                negative_rows,
            )

    def _few_positives(self, negative_rows: np.ndarray) -> Iterator[Trial]:
        for count in POSITIVE_COUNTS:
            yield from self._with_only(f"{count} positives", count, negative_rows)

    def _few_labels(self, _: np.ndarray) -> Iterator[Trial]:
        """As in the paper, the same share of the other hairpins is labelled negative."""
        others = np.setdiff1d(np.arange(self._hairpins), self.rows)
        others = np.random.default_rng(0).permutation(others)
        for percentage in LABELLED_PERCENTAGES:
            negative_rows = np.sort(others[: len(others) * percentage // 100])
            count = max(1, self.counted.sum() * percentage // 100)
            yield from self._with_only(f"{percentage}% labelled", count, negative_rows)

    def _with_only(self, name: str, count: int, negative_rows: np.ndarray) -> Iterator[Trial]:
        """One seeded draw; a smaller one is part of every larger one."""
        genes, positives = self._homology.genes, self._reference.positives
        cut = np.intersect1d(self.gene_of_row, np.flatnonzero(self.counted))
        drawn = np.random.default_rng(0).permutation(cut)[:count]
        told, chosen = np.isin(np.arange(len(genes)), drawn), genes.take(drawn)
        profiles = np.isin(np.arange(len(self._reference.profiles)), chosen["profile"])
        members = np.isin(positives.members.names if positives else [], chosen["match"].to_pylist())
        if len(drawn) == count and (hidden := self.counted & ~told).any():
            yield Trial(
                name, self._homology.told_only(told, profiles, members), hidden, negative_rows
            )


@dataclass(frozen=True)
class Outcome:
    """One fold. The arrays have an entry for each hidden locus, infinite if it was never found."""

    false_above: np.ndarray  # false calls that outrank it
    false_share_above: np.ndarray  # of all other hairpins
    listed: np.ndarray  # whether the default list holds it
    false_listed: int
    specificity: float  # by hairpin


def outcome_of(
    genome: Genome, truth: Truth, trial: Trial, ranking: Ranking, ranked: pa.Table
) -> Outcome:
    count = len(truth.spans)
    found = locus_of_calls(genome.spans(ranked), truth.spans)
    listed = found[ranked["tier"].to_numpy() == "listed"]
    false_listed = int((listed < 0).sum())

    others = np.sort(np.delete(ranking.scores, np.union1d(truth.rows, trial.negative_rows)))
    best = np.full(count, -np.inf)
    np.maximum.at(best, truth.gene_of_row, ranking.scores[truth.rows])
    shares = np.where(best > -np.inf, 1 - np.searchsorted(others, best) / len(others), np.inf)
    false_hairpins = false_listed if isinstance(ranking, LogOdds) else (others > 0).sum()
    return Outcome(
        false_above=false_calls_above(found, count)[trial.hidden],
        false_share_above=shares[trial.hidden],
        listed=np.isin(np.flatnonzero(trial.hidden), listed),
        false_listed=false_listed,
        specificity=1 - false_hairpins / len(others),
    )


def locus_of_calls(calls: np.ndarray, loci: np.ndarray) -> np.ndarray:
    """Each call's best locus, which shares half of the shorter and a quarter of the longer."""
    call, locus = same_places(calls, loci)
    longer = np.maximum(np.diff(calls[call]), np.diff(loci[locus]))[:, 0]
    share = shared_length(calls[call], loci[locus]) / longer
    order = np.argsort(share, kind="stable")
    order = order[share[order] >= 0.25]
    found = np.full(len(calls), -1)
    found[call[order]] = locus[order]  # the last, and so the best, remains
    return found


def false_calls_above(found: np.ndarray, loci: int) -> np.ndarray:
    """For each locus, the false calls before its first one. `found` is in rank order."""
    above = np.full(loci, np.inf)
    np.minimum.at(above, found[found >= 0], np.cumsum(found < 0)[found >= 0])
    return above


def curves(folds: list[Outcome]) -> dict[str, np.ndarray]:
    false = np.sort(np.concatenate([fold.false_above for fold in folds]))
    shares = np.sort(np.concatenate([fold.false_share_above for fold in folds]))
    return {
        "recall": np.arange(1, len(false) + 1) / len(false),
        "precision": precisions(false),
        "false_calls": false,
        "false_positive_rate": shares.clip(max=1),
    }


def measures(folds: list[Outcome]) -> dict[str, float | None]:
    """G-mean is the paper's: it counts only loci that have a hairpin. The rest count all."""
    pooled = curves(folds)
    count, listed = len(pooled["recall"]), sum(int(fold.listed.sum()) for fold in folds)
    extracted = sum(int(np.isfinite(fold.false_share_above).sum()) for fold in folds)
    false_listed = np.mean([fold.false_listed for fold in folds])
    specificity = np.mean([fold.specificity for fold in folds])
    at_half = pooled["false_calls"][(count - 1) // 2]
    return {
        "loci": count,
        "average_precision": average_precision(pooled["false_calls"]),
        "false_at_50_recall": int(at_half) if np.isfinite(at_half) else None,
        "auroc": float(1 - pooled["false_positive_rate"].mean()),
        "list_recall": listed / count,
        "list_false_calls": round(false_listed),
        "f1": float(2 * listed / (listed + count + false_listed)),
        "g_mean": float(np.sqrt(min(1, listed / max(1, extracted)) * specificity)),
    }
