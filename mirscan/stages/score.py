"""Scoring sequences by their stems alone, and ranking them against any run."""

import json
import logging
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mirscan.duplex.model import CutModel, kingdom_of, shipped_model, within
from mirscan.duplex.sites import Duplexes
from mirscan.errors import InputError
from mirscan.hairpins.embed import FLANK, embed
from mirscan.limits import LARGEST_WINDOW
from mirscan.ranking.sites import terms
from mirscan.ranking.sites.description import fold_measures
from mirscan.ranking.sites.ranker import load_shortlist
from mirscan.reference.known import SHORTEST
from mirscan.sequence.alphabet import N
from mirscan.sequence.composition import is_vertebrate
from mirscan.sequence.intervals import leaders
from mirscan.sequence.precursors import read_precursors
from mirscan.settings import ScanSettings
from mirscan.stages.resources import RunResources
from mirscan.workspace.executors import Workers
from mirscan.workspace.folder import Run

SEQUENCES_AT_ONCE = 5_000
INTRINSIC = ("cut_site", "mirtron", "fold")

logger = logging.getLogger(__name__)


class Background(NamedTuple):
    """What a run contributes, so that a sequence scores as it would there."""

    model: CutModel
    settings: ScanSettings
    rivals: np.ndarray  # the ascending scores of its shortlisted loci


def score(path: Path, out: Path, prefix: Path, clade: str | None) -> pa.Table:
    """One row a sequence, in the file's order. `rank` needs a prediction at the prefix."""
    batches = read_precursors(path, SHORTEST, LARGEST_WINDOW).to_batches(SEQUENCES_AT_ONCE)
    told, is_ranked = _earlier(Path(f"{prefix}.json"))
    model = shipped_model(kingdom_of(clade or told or "animal"))
    if is_ranked:
        background = _of_run(Run(out), model)
    else:
        logger.info("score: %s model; no ranks, as predict wrote no %s.json", model.kingdom, prefix)
        background = Background(model, ScanSettings(), np.zeros(0))
    return pa.concat_tables(_scored(batch, background) for batch in batches)


def _earlier(path: Path) -> tuple[str | None, bool]:
    """The clade in any summary there, and whether its genome was scanned."""
    if not path.exists():
        return None, False
    try:
        summary = json.loads(path.read_text())
        return summary["positives"]["clade"], summary["hairpins"] is not None
    except KeyError, TypeError, ValueError:
        raise InputError(f"{path}: damaged, or not mirscan's; use another --prefix") from None


def _of_run(run: Run, model: CutModel) -> Background:
    with Workers() as workers:
        shortlist = load_shortlist(run.scan, RunResources(run, workers, None), model.kingdom)
    scores = _intrinsic(shortlist.measures, model)
    rivals = np.sort(scores[np.unique(leaders(shortlist.spans, -scores))])
    # The fast rule skips weak stems to save time, but each given sequence is owed a score.
    settings = replace(run.settings, rule="nested") if run.settings.rule == "fast" else run.settings
    return Background(model.with_prior(is_vertebrate(run.genome)), settings, rivals)


def _intrinsic(measures: dict[str, np.ndarray], model: CutModel) -> np.ndarray:
    parts = terms.weigh(measures, within(model.weights, "weights"))
    return np.sum([parts[name] for name in INTRINSIC if name in parts], axis=0).round(3)


def _scored(records: pa.RecordBatch, background: Background) -> pa.Table:
    """All but `name` is null for a record that has no hairpin."""
    model, settings, rivals = background
    cut = embed(records["sequence"], np.full(FLANK, N, np.uint8), settings)
    duplexes = Duplexes(cut)
    cuts = model.cuts(duplexes)
    cut_site = model.pooled_scores(duplexes, cuts, settings.temperature).mean(axis=1)
    measures = {"cut_site": cut_site, "stem": model.stem_scores(cut).mean(axis=1)}
    measures |= model.mirtron_odds(duplexes, duplexes.sites(model.kingdom))
    scores = _intrinsic(measures | fold_measures(duplexes, cuts.sites, settings.temperature), model)
    outranked = np.searchsorted(rivals, scores, side="right")
    ranks = pa.array(len(rivals) - outranked + 1, mask=outranked == 0)
    folds = {"mfe": cut["mfe"], "hairpin": cut["sequence"], "structure": cut["structure"]}
    index = np.full(len(records), -1)
    index[cut["source"].to_numpy()] = np.arange(len(cut))
    found = pa.table({"score": scores, "rank": ranks} | folds)
    return found.take(pa.array(index, mask=index < 0)).add_column(0, "name", records["name"])
