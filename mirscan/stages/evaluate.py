"""Cross-validation on the user's own genome: hide known loci, rank, and see where they fall."""

import logging
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pyarrow as pa

from mirscan.candidates.cutoff import Length, cut_off
from mirscan.candidates.loci import LocusFinder
from mirscan.duplex.model import seen_families
from mirscan.errors import InputError
from mirscan.evaluation import Outcome, Truth, curves, measures, outcome_of
from mirscan.evidence.protocol import Evidence
from mirscan.output.curves import draw_curves
from mirscan.output.tables import write_tsv
from mirscan.ranking.protocol import LogOdds, load_ranker
from mirscan.reference.reference import Reference
from mirscan.settings import PredictSettings
from mirscan.stages.extract import require_hairpins
from mirscan.stages.genes import find_genes
from mirscan.stages.resources import RunResources
from mirscan.workspace.executors import Workers
from mirscan.workspace.folder import Run
from mirscan.workspace.outputs import Outputs

SUFFIXES = (".tsv", ".curves.tsv", ".png")
RANKED_LOCI = 20_000

logger = logging.getLogger(__name__)


def evaluate(
    run: Run,
    workers: Workers,
    settings: PredictSettings,
    reference: Reference,
    evidence: Evidence,
    outputs: Outputs,
    experiment: str,
) -> pa.Table:
    """The table of measures, which is also the first of the outputs."""
    require_hairpins(run)
    scan, resources = run.scan, RunResources(run, workers, settings.aligner)
    homology = find_genes(run, workers, reference, settings)
    truth = Truth(scan, reference, homology)
    if (families := len(set(truth.families[truth.counted]))) < 2:
        raise InputError(
            f"{reference.name}: cross-validation needs two families in this genome, "
            f"and {families} match; supply this species' precursors"
        )
    ranker, outcomes = load_ranker(scan, resources, settings, evidence.excluded), defaultdict(list)
    finder = LocusFinder(scan.genome, scan.settings.temperature, homology, evidence)
    for number, trial in enumerate(truth.trials(experiment, resources.negative_rows(reference)), 1):
        logger.info("evaluate: round %d, %s; %d hidden", number, trial.name, trial.hidden.sum())
        ranking = ranker.rank(reference, trial.homology, trial.negative_rows)
        loci = replace(finder, homology=trial.homology).with_ranking(scan, ranking, RANKED_LOCI)
        ranked = cut_off(scan.genome, loci.table, ranking, Length()).ranked
        # Hiding a family from the positives does not take it out of the shipped model.
        seen = np.isin(truth.families, seen_families()) & isinstance(ranking, LogOdds)
        for name, chosen in ((trial.name, ~seen), (f"{trial.name}, seen in training", seen)):
            if (part := trial._replace(hidden=trial.hidden & chosen)).hidden.any():
                outcomes[name].append(outcome_of(scan.genome, truth, part, ranking, ranked))
    if not outcomes:
        raise InputError(f"{reference.name}: too few loci match for the experiment {experiment}")
    return _write(outcomes, outputs)


def _write(outcomes: dict[str, list[Outcome]], outputs: Outputs) -> pa.Table:
    measured = pa.Table.from_pylist([{"test": k} | measures(v) for k, v in outcomes.items()])
    drawn = {name: curves(folds) for name, folds in outcomes.items()}
    points = [pa.table({"test": [name] * len(c["recall"])} | c) for name, c in drawn.items()]
    with outputs.drafts() as draft:
        for suffix, tables in ((".tsv", [measured]), (".curves.tsv", points)):
            with draft(suffix).open("w") as handle:
                write_tsv(tables, handle)
        draw_curves(drawn, draft(".png"))
    return measured
