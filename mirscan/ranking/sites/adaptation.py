"""What this genome's own genes have in common that its other hairpins lack.

A Gaussian process corrects the shipped score, by logistic regression of the genes against the
unlabelled hairpins. With few genes its prior keeps the correction near 0. Each hairpin is scored
as if it, and for a gene its whole family, had been left out of the fit.
"""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
from scipy.linalg import cho_factor, cho_solve, solve_triangular
from scipy.special import expit

from mirscan.arrays import best_rows, blocks, place_in_group
from mirscan.duplex.networks import BAND_WEIGHTS, TRAITS
from mirscan.duplex.sites import BELOW, STRIP
from mirscan.ranking.sites.description import array_of

FEWEST_FAMILIES, MOST_OF_A_FAMILY, MOST_GENES = 5, 8, 600
MOST_ROWS, BACKGROUND_CENTRES = 30_000, 200
# How far the correction may bend. A plant's conserved genes are too unlike its young ones for much.
AMPLITUDES = frozendict(animal=3.0, plant=0.7)
MEASURE_SPREAD, SLOPE_SPREAD = 0.2, 0.3  # of the weight of each measure, and of the score itself
WORD_SPREAD, SHARE_SPREAD = 0.06, 0.6  # of a word in the flanks, and of a hidden unit's share
SHARE_COMPONENTS = 48  # the members' units say much the same
NEWTON_STEPS = 8
# In log odds. After a step that is small enough, the next would be a tenth of it.
LARGEST_STEP, SMALL_ENOUGH_STEP = 4, 0.5
PAIRED_TRAIT = 15


def adapt(
    shortlist: pa.Table,
    measures: dict[str, np.ndarray],
    scores: np.ndarray,
    families: np.ndarray,
    unlabelled: np.ndarray,
    kingdom: str = "animal",
) -> np.ndarray:
    """What to add to each score. `families` numbers those of the genes, and is -1 elsewhere."""
    genes = np.flatnonzero(families >= 0)
    genes = genes[place_in_group(families[genes], -scores[genes]) < MOST_OF_A_FAMILY][:MOST_GENES]
    others = np.flatnonzero(unlabelled)
    others = others[best_rows(scores[others], MOST_ROWS)]
    if len(np.unique(families[genes])) < FEWEST_FAMILIES or len(others) < BACKGROUND_CENTRES:
        return np.zeros(len(scores))

    fitted = np.r_[genes, others]
    points = _points(shortlist, measures, genes, others)
    measured = _standardised([*measures.values()], others)
    centres = points[np.r_[genes, others[:: len(others) // BACKGROUND_CENTRES]]]
    root = np.linalg.cholesky(_similarity(centres, centres) + 1e-3 * np.eye(len(centres)))
    basis = solve_triangular(root, np.eye(len(root)), lower=True).T.astype(np.float32)
    centred = scores - np.median(scores[genes])
    details = _details(shortlist, others) if "flanks" in shortlist.column_names else None

    def design(rows: np.ndarray) -> np.ndarray:
        columns = (
            _similarity(points[rows], centres) @ basis * AMPLITUDES[kingdom],
            MEASURE_SPREAD * measured[rows],
            *(details(rows) if details else ()),
            SLOPE_SPREAD * centred[rows],
            np.full(len(rows), 10),
        )
        return np.column_stack(columns).astype(np.float32)

    weights, left_out = _fit(
        design(fitted), centred[fitted], np.r_[families[genes], np.full(len(others), -1)]
    )
    added, rest = np.zeros(len(scores)), np.setdiff1d(np.arange(len(scores)), fitted)
    added[fitted] = left_out
    for block in blocks(len(rest)):
        added[rest[block]] = design(rest[block]) @ weights
    return _on_the_same_scale(scores + added, scores, unlabelled) - scores


def _details(shortlist: pa.Table, others: np.ndarray) -> Callable[[np.ndarray], list[np.ndarray]]:
    """Linear terms for any rows. They are too many to hold as floats for a whole genome."""
    counts, shares = array_of(shortlist, "flanks"), array_of(shortlist, "shares")
    usual = np.sqrt(counts[others], dtype=np.float32)
    centre, scale = usual.mean(axis=0), WORD_SPREAD / (usual.std(axis=0) + 1e-3)
    usual_share = shares[others].mean(axis=0, dtype=np.float32)
    deviations = shares[others] - usual_share
    components = np.linalg.eigh(deviations.T @ deviations)[1][:, -SHARE_COMPONENTS:]
    return lambda rows: [
        (np.sqrt(counts[rows], dtype=np.float32) - centre) * scale,
        (shares[rows] - usual_share) @ components * SHARE_SPREAD,
    ]


def _on_the_same_scale(adapted: np.ndarray, scores: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Each takes the shipped score of its new rank, for which the error rates were measured."""
    new, old = np.sort(adapted[among]), np.sort(scores[among])
    return np.interp(adapted, new, old) + adapted - adapted.clip(new[0], new[-1])


def _points(
    shortlist: pa.Table, measures: dict[str, np.ndarray], genes: np.ndarray, others: np.ndarray
) -> np.ndarray:
    """Standardised, with more weight on what sets the genes apart."""
    strips = array_of(shortlist, "strips").reshape(-1, 2, len(STRIP))
    sites = np.concatenate([_site_traits(strips[block]) for block in blocks(len(strips))])
    arrays = (array_of(shortlist, name) for name in ("upstream", "distances"))
    points = _standardised([*measures.values(), *arrays, sites], others)
    weights = np.sqrt(abs(points[genes].mean(axis=0) - points[others].mean(axis=0))) + 0.1
    points *= weights / np.linalg.norm(weights)
    return points


def _standardised(columns: list[np.ndarray], others: np.ndarray) -> np.ndarray:
    values = np.column_stack([column.astype(np.float32, copy=False) for column in columns])
    values -= values[others].mean(axis=0)
    values /= values[others].std(axis=0) + 1e-3
    return values.clip(-3, 3, out=values)


def _site_traits(strips: np.ndarray) -> np.ndarray:
    traits = TRAITS[strips]
    bands = BAND_WEIGHTS @ traits[..., np.r_[:4, 9:13, 15:19]]
    columns = (
        bands.sum(axis=1),
        traits[:, 0, BELOW - 16 : BELOW + 28, PAIRED_TRAIT],
        traits[:, :, BELOW - 2 : BELOW + 2, :4],
        traits[:, 1, BELOW + 18 : BELOW + 21, :4],
    )
    return np.hstack([column.reshape(len(strips), -1) for column in columns])


def _similarity(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    return np.exp(2 * these @ those.T - (these**2).sum(axis=1)[:, None] - (those**2).sum(axis=1))


def _fit(
    design: np.ndarray, offsets: np.ndarray, families: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The weights, and each row's correction after one Newton step without it or its family."""
    is_gene, weights = families >= 0, np.zeros(design.shape[1], np.float32)
    weights[-1] = (np.log(is_gene.sum()) - np.log(np.exp(offsets).sum())) / design[0, -1]
    for _ in range(NEWTON_STEPS):
        chances = expit(offsets + design @ weights).astype(np.float32)
        scaled = design * np.sqrt(chances * (1 - chances))[:, None]
        curvature = cho_factor(scaled.T @ scaled + np.eye(len(weights)), lower=True)
        step = cho_solve(curvature, design.T @ (is_gene - chances) - weights).astype(np.float32)
        size = abs(design @ step).max()
        weights += step * min(1, LARGEST_STEP / size)
        if size < SMALL_ENOUGH_STEP:
            break
    added = design @ weights
    chances = expit(offsets + added)
    whitened = solve_triangular(curvature[0].astype(np.float32), design.T, lower=True).T
    errors, curves = is_gene - chances, chances * (1 - chances)
    leverage = np.einsum("ij,ij->i", whitened, whitened)
    left_out = added - leverage * errors / (1 - leverage * curves)
    for family in np.unique(families[is_gene]):
        rows = np.flatnonzero(families == family)
        block = whitened[rows] @ whitened[rows].T
        left_out[rows] = added[rows] - block @ np.linalg.solve(
            np.eye(len(rows)) - curves[rows, None] * block, errors[rows]
        )
    return weights, left_out
