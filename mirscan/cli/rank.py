"""Commands that describe, label and rank a run's hairpins."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from mirscan.cli import options
from mirscan.cli.options import INPUT_FILE, combined, setting
from mirscan.settings import (
    CLADES,
    EVIDENCE,
    EXPERIMENTS,
    METHODS,
    OBJECTIVES,
    SCALINGS,
    MirnassOptions,
    PredictSettings,
    ScanSettings,
)
lazy from mirscan import api
lazy from mirscan.output.tables import write_tsv
lazy from mirscan.ranking.mirnass.table import classify_table
lazy from mirscan.reference.known import Known
lazy from mirscan.stages import features as features_stage, label as label_stage
lazy from mirscan.workspace.executors import Workers
lazy from mirscan.workspace.outputs import resolve_prefix
lazy from mirscan.workspace.parts import Share

FROM_CONFIG = click.core.ParameterSource.DEFAULT_MAP


def _evidence_options(affects_ranks: bool) -> Iterator[options.Decorator]:
    for name, option in EVIDENCE.items():
        if option.affects_ranks == affects_ranks:
            flag, text = f"--{option.flag}", f"{option.help} Repeatable."
            yield click.option(flag, name, type=INPUT_FILE, multiple=True, help=text)


def _split_codes(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(code.strip().lower() for text in given for code in text.split(",") if code.strip())


positives_option = click.option(
    "--positives",
    type=INPUT_FILE,
    help="Known precursors, as FASTA.  [default: the shipped families]",
)
negatives_option = click.option(
    "--negatives", type=INPUT_FILE, help="Other known RNAs (tRNA, rRNA, snoRNA), as FASTA."
)
aligner_option = click.option(
    "--aligner",
    type=click.Choice(["blast", "builtin"]),
    help="[default: the run's first, or else blast if it is on the PATH]",
)
prefix_option = click.option(
    "--prefix",
    type=click.Path(),
    help="Of the results, or a folder/ for them.  [default: OUT/candidates]",
)
set_options = combined(
    click.option(
        "--set",
        "feature_set",
        default="anchored",
        help="Features: anchored, fs1, fs2, mirank, ssf, kmer, mismatch, subsequence, triplet or "
        "psedsspc.",
    ),
    options.pairs_option("--parameter", "parameters", "Of the feature set. Repeatable."),
)
mirnass_options = combined(
    setting("--neighbours", MirnassOptions, "miRNAss: neighbours of each row."),
    setting("--penalty", MirnassOptions, "miRNAss: the weight of the labels."),
    setting("--scaling", MirnassOptions, "miRNAss: of features.", type=click.Choice(SCALINGS)),
    setting(
        "--objective", MirnassOptions, "miRNAss: of the threshold.", type=click.Choice(OBJECTIVES)
    ),
    setting("--negative-share", MirnassOptions, "miRNAss: the share drawn as negatives."),
    setting("--positive-share", MirnassOptions, "miRNAss: the expected share.", type=float),
    setting("--eigenvectors", MirnassOptions, "miRNAss: how many; at most 400 if unset.", type=int),
    setting("--seed", MirnassOptions, "miRNAss: for the drawn negatives."),
    setting(
        "--costs", PredictSettings, "miRNAss: of a positive and a negative.", nargs=2, type=float
    ),
)
gene_options = combined(
    click.option("--mature", type=INPUT_FILE, help="The positives' mature sequences, as FASTA."),
    click.option("--clade", type=click.Choice(CLADES), help="[default: told from the matches]"),
    click.option(
        "--species",
        metavar="CODES",
        multiple=True,
        callback=_split_codes,
        help="Learn only from these, such as cel,cbr.",
    ),
    click.option(
        "--own-species",
        metavar="CODE",
        type=str.lower,
        help="The genome's species among the positives, or none.  [default: told from the matches]",
    ),
    aligner_option,
    *_evidence_options(affects_ranks=True),
    click.option(
        "--adapter",
        metavar="BASES",
        help="The reads' 3' adapter, or none.  [default: found in each library]",
    ),
)
learning_options = combined(
    gene_options,
    negatives_option,
    setting("--method", PredictSettings, "mirnass is the paper's.", type=click.Choice(METHODS)),
)
writing_options = combined(
    prefix_option,
    click.option("--name-prefix", help="A species code for the genes' names, such as cel."),
    *_evidence_options(affects_ranks=False),
)
listing_options = combined(
    writing_options,
    click.option("--top", type=int, help="Write the best N loci of every tier, and every gene."),
    click.option("--recall", type=float, help="End the list at this recall, from 0 to 1."),
)


def _predict_settings(values: dict[str, Any]) -> PredictSettings:
    mirnass = options.build(MirnassOptions, values)
    return options.build(PredictSettings, values | {"mirnass": mirnass})


@click.command()
@click.argument("genomes", nargs=-1, required=True, type=INPUT_FILE)
@positives_option
@options.run_options
@writing_options
@gene_options
@options.scan_options
def annotate(genomes: tuple[Path, ...], out: Path, threads: int, **values: Any) -> None:
    """Find the known and conserved genes, without folding the genome.

    The options of a scan serve a later one in the same folder.
    """
    naming, scan = (values["prefix"], values["name_prefix"]), options.build(ScanSettings, values)
    chosen = scan if scan != ScanSettings() else None
    api.annotate(genomes, _predict_settings(values), out, *naming, threads, chosen)


@click.command()
@click.argument("sequences", type=INPUT_FILE, required=False)
@options.run_options
@options.scheduler_option
@options.part_option
@set_options
def features(sequences: Path | None, out: Path, threads: int, share: Share, **values: Any) -> None:
    """Compute features for a run's hairpins, or print them for the SEQUENCES of a FASTA file."""
    choice = features_stage.FeatureChoice(values["feature_set"], values["parameters"])
    with Workers(threads, values["scheduler"]) as workers:
        if sequences:
            write_tsv(features_stage.features_of_file(sequences, workers, choice), sys.stdout)
        else:
            features_stage.features(options.open_run(out), workers, choice, share)


@click.command()
@click.option("--positives", required=True, type=INPUT_FILE, help="Known precursors, as FASTA.")
@negatives_option
@aligner_option
@options.run_options
@options.scheduler_option
@options.part_option
def label(out: Path, threads: int, share: Share, **values: Any) -> None:
    """Find known RNAs in the genome, and label their hairpins."""
    negatives = values["negatives"] and Known.read(values["negatives"], in_pieces=True)
    files = Known.read(values["positives"]), negatives
    with Workers(threads, values["scheduler"]) as workers:
        for known in filter(None, files):
            label_stage.label(options.open_run(out), workers, known, values["aligner"], share)


@click.command()
@positives_option
@options.run_options
@options.scheduler_option
@listing_options
@learning_options
@set_options
@mirnass_options
@click.option("--table", type=INPUT_FILE, help="Instead of a run: print miRNAss's scores for this.")
@click.option("--labels", type=INPUT_FILE, help="For --table, unless it has a label column.")
def predict(
    out: Path, threads: int, table: Path | None, labels: Path | None, **values: Any
) -> None:
    """Rank a run's hairpins and write the candidates."""
    if (table and values["positives"]) or (labels and not table):
        raise click.UsageError("--table excludes --positives, and --labels needs --table")
    if table:
        settings = _predict_settings(values | {"positives": table, "method": "mirnass"})
        write_tsv([classify_table(table, labels, settings.mirnass, settings.costs)], sys.stdout)
    else:
        options.open_run(out)
        naming = values["prefix"], values["name_prefix"]
        api.predict(_predict_settings(values), out, *naming, threads, values["scheduler"])


@click.command()
@positives_option
@options.run_options
@click.option(
    "--experiment",
    type=click.Choice(EXPERIMENTS),
    default="families",
    help="Hide whole families, or all but a few loci.",
)
@click.option("--prefix", type=click.Path(), help="[default: OUT/evaluation]")
@learning_options
@set_options
@mirnass_options
def evaluate(out: Path, threads: int, experiment: str, prefix: str | None, **values: Any) -> None:
    """Cross-validate a method on this genome's known loci."""
    options.open_run(out)
    if prefix and click.get_current_context().get_parameter_source("prefix") is FROM_CONFIG:
        prefix = f"{resolve_prefix(prefix, out, 'candidates')}.evaluation"  # that one is predict's
    measures = api.evaluate(_predict_settings(values), out, experiment, prefix, threads)
    write_tsv([measures], sys.stdout)


@click.command()
@click.argument("genomes", nargs=-1, required=True, type=INPUT_FILE)
@positives_option
@options.run_options
@options.scheduler_option
@listing_options
@learning_options
@options.engine_option
@options.scan_options
@set_options
@mirnass_options
def run(genomes: tuple[Path, ...], out: Path, threads: int, engine: str, **values: Any) -> None:
    """Extract and predict, in one command."""
    settings = _predict_settings(values), options.build(ScanSettings, values)
    naming = values["prefix"], values["name_prefix"]
    api.run(genomes, *settings, out, *naming, threads, engine, values["scheduler"])


@click.command()
@click.argument("sequences", type=INPUT_FILE)
@options.out_option
@prefix_option
@click.option("--clade", type=click.Choice(CLADES), help="[default: the run's, or else animal]")
def score(sequences: Path, out: Path, prefix: str | None, clade: str | None) -> None:
    """Score sequences as precursors, and rank them against any finished run."""
    write_tsv([api.score(sequences, out, prefix, clade)], sys.stdout)
