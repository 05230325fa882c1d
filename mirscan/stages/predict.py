"""Listing a run's known and conserved genes, with or without a ranking of its hairpins."""

from dataclasses import asdict, dataclass
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from typing import Self

import pyarrow as pa
import pyarrow.compute as pc

from mirscan.candidates import accounts, summary
from mirscan.candidates.cutoff import Cut, Length, cut_off
from mirscan.candidates.loci import Loci, LocusFinder
from mirscan.candidates.schema import Prediction, Summary
from mirscan.evidence.protocol import Evidence
from mirscan.features.sets import resolve_parameters
from mirscan.homology.homology import Homology
from mirscan.output.naming import check_name_prefix, named_arms, named_loci
from mirscan.output.writers import SUFFIXES, write_prediction
from mirscan.ranking.protocol import Ranking, load_ranker
from mirscan.reference.reference import Reference
from mirscan.settings import PredictSettings
from mirscan.stages.label import choose_aligner
from mirscan.stages.provenance import with_provenance
from mirscan.stages.resources import RunResources
from mirscan.workspace.executors import Workers
from mirscan.workspace.folder import Plan, Run
from mirscan.workspace.outputs import Outputs, resolve_prefix
lazy from mirscan.candidates.expression import with_reads
lazy from mirscan.evidence.reads.source import Reads
lazy from mirscan.sequencing.files import refuse_libraries


@dataclass(frozen=True)
class Request:
    """What the user asks for, checked before any long work."""

    settings: PredictSettings
    reference: Reference
    outputs: Outputs
    name_prefix: str | None

    @classmethod
    def checked(
        cls,
        settings: PredictSettings,
        out: Path,
        prefix: str | PathLike[str] | None,
        name_prefix: str | None,
        genomes: list[Path],
    ) -> Self:
        check_name_prefix(name_prefix)
        if settings.reads:
            refuse_libraries(genomes[1:])
        target, inputs = resolve_prefix(prefix, out, "candidates"), [*genomes, *settings.files]
        # `annotate` writes the same files, so either may replace the other's.
        outputs = Outputs.claim("predict", target, SUFFIXES, out, inputs)
        return cls(settings, read_reference(settings), outputs, name_prefix)


def annotate(run: Run, request: Request, homology: Homology, evidence: Evidence) -> Prediction:
    finder = LocusFinder(run.genome, run.settings.temperature, homology, evidence)
    return _conclude(run, request, finder, None, finder.genes_alone())


def predict(
    run: Run, workers: Workers, request: Request, homology: Homology, evidence: Evidence
) -> Prediction:
    settings, scan = request.settings, run.scan
    resources = RunResources(run, workers, settings.aligner)
    ranker = load_ranker(scan, resources, settings, evidence.excluded)
    ranking = ranker.rank(request.reference, homology, resources.negative_rows(request.reference))
    finder = LocusFinder(run.genome, run.settings.temperature, homology, evidence)
    wanted = Length(settings.top, settings.recall).least_loci(ranking)
    return _conclude(run, request, finder, ranking, finder.with_ranking(scan, ranking, wanted))


def _conclude(
    run: Run, request: Request, finder: LocusFinder, ranking: Ranking | None, loci: Loci
) -> Prediction:
    """End the list, account for the positives and the families, and write everything."""
    settings, reference, homology = request.settings, request.reference, finder.homology
    length = Length(settings.top, settings.recall) if ranking else Length()
    cut = cut_off(run.genome, loci.table, ranking, length)
    candidates = summary.choose_candidates(loci, cut.ranked, length.top)
    families = accounts.count_families(homology, cut.ranked)
    prediction = Prediction(
        candidates,
        _summarise(run.plan, settings, reference, homology, ranking, candidates, families, cut),
        accounts.positive_fates(run.genome, reference, homology, finder.evidence, cut.ranked),
        families,
    )
    if (source := finder.evidence.sources.get("reads")) and isinstance(source, Reads):
        arms = named_arms(named_loci(candidates, None))
        prediction = with_reads(prediction, arms, source.placed, run.genome)
    aligner = choose_aligner(run, settings.aligner) if reference.positives else None
    prediction = with_provenance(prediction, run, aligner)
    with request.outputs.drafts() as draft:
        write_prediction(prediction, draft, request.name_prefix)
    summary.log_outcome(prediction.summary, request.outputs.prefix)
    return prediction


def _summarise(
    plan: Plan,
    settings: PredictSettings,
    reference: Reference,
    homology: Homology,
    ranking: Ranking | None,
    candidates: pa.Table,
    families: pa.Table,
    cut: Cut,
) -> Summary:
    statuses, files = candidates["status"].to_pylist(), settings.optional_files
    counts = {status: statuses.count(status) for status in ("known", "homolog", "novel")}
    found = families.filter(pc.field("found")).sort_by("family")
    return Summary(
        mirscan_version=version("mirscan"),
        genome_checksum=plan.genome_checksum,
        bases=plan.bases,
        records=plan.records,
        hairpins=len(ranking.scores) if ranking else None,
        settings=asdict(plan.settings),
        method=settings.method if ranking else None,
        positives=summary.positives_used(reference, homology),
        counts={"total": len(candidates)} | counts,
        cutoff=cut.reason,
        recall=cut.recall,
        completeness=accounts.completeness(homology, families),
        families=dict(zip(found["family"].to_pylist(), found["loci"].to_pylist(), strict=True)),
        inputs={option: [path.name for path in paths] for option, paths in files.items()},
    )


def read_reference(settings: PredictSettings) -> Reference:
    resolve_parameters(settings.feature_set, settings.parameters)
    return Reference.read(settings.positives, settings.mature, settings.negatives, settings.taxa)
