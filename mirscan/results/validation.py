"""Pooling the folds of a cross-validation, as if one scan had to find every hidden locus."""

from dataclasses import dataclass

import numpy as np

from mirscan.sequence.intervals import same_places, shared_length


@dataclass(frozen=True)
class Outcome:
    """One fold. The arrays have an entry for each hidden locus, infinite if it was never found."""

    false_above: np.ndarray  # false calls that outrank it
    false_share_above: np.ndarray  # of all other hairpins
    listed: np.ndarray  # whether the default list holds it
    false_listed: int
    specificity: float  # by hairpin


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
    found = np.arange(1, len(false) + 1)
    return {
        "recall": found / len(false),
        "precision": found / (found + false),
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
        "average_precision": float(pooled["precision"].mean()),
        "false_at_50_recall": int(at_half) if np.isfinite(at_half) else None,
        "auroc": float(1 - pooled["false_positive_rate"].mean()),
        "list_recall": listed / count,
        "list_false_calls": round(false_listed),
        "f1": float(2 * listed / (listed + count + false_listed)),
        "g_mean": float(np.sqrt(min(1, listed / max(1, extracted)) * specificity)),
    }
