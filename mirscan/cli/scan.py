"""Commands that turn a genome into hairpins."""

import sys
from pathlib import Path
from typing import Any

import click

from mirscan.cli import options
from mirscan.settings import ScanSettings
lazy from mirscan.stages import extract as extract_stage, plan as plan_stage, status as status_stage
lazy from mirscan.stages.fold import fold_file
lazy from mirscan.workspace.executors import Workers
lazy from mirscan.workspace.folder import Run
lazy from mirscan.workspace.parts import Share
lazy from mirscan.workspace.requests import log_requests


@click.command()
@click.argument("genomes", nargs=-1, required=True, type=options.INPUT_FILE)
@options.out_option
@options.config_option
@options.scan_options
def plan(genomes: tuple[Path, ...], out: Path, **settings: Any) -> None:
    """Pack the genome and print its part count, before a job array.

    Advice on what to ask of the scheduler goes to standard error.
    """
    run = plan_stage.plan(genomes, out, options.build(ScanSettings, settings))
    click.echo(len(run.parts))
    log_requests(run.plan)


@click.command()
@click.argument("genomes", nargs=-1, type=options.INPUT_FILE)
@options.run_options
@options.scheduler_option
@options.part_option
@options.engine_option
@options.scan_options
def extract(genomes: tuple[Path, ...], out: Path, share: Share, **values: Any) -> None:
    """Window and fold a genome, and cut out its hairpins.

    GENOMES are FASTA files, plain or compressed, or - for standard input. Leave them out to
    continue a planned or annotated run.
    """
    with Workers(values["threads"], values["scheduler"]) as workers:
        if genomes:
            run = plan_stage.plan(genomes, out, options.build(ScanSettings, values))
        else:
            run = plan_stage.begin_scan(Run(out), options.given_settings())
        extract_stage.extract(run, workers, share, values["engine"])


@click.command()
@options.out_option
@click.option("--verify", is_flag=True, help="Read every byte, to find damaged parts.")
def status(out: Path, verify: bool) -> int:
    """Show what a run has done. Exits with 1 if any part is missing."""
    found = status_stage.status(Run(out), verify)
    click.echo("\n".join(found.lines))
    return 0 if found.complete else 1


@click.command()
@click.argument("sequences", type=options.INPUT_FILE, default="-")
@options.threads_option
@options.engine_option
@options.temperature_option
def fold(sequences: Path, threads: int, engine: str, temperature: float) -> None:
    """Fold sequences, and print them as RNAfold does."""
    with Workers(threads) as workers:
        sys.stdout.writelines(fold_file(sequences, workers, engine, temperature))
