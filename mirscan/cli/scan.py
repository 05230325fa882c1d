"""Commands that turn a genome into hairpins."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from mirscan.cli import options
from mirscan.settings import ScanSettings

if TYPE_CHECKING:
    from mirscan.workspace.folder import Run
    from mirscan.workspace.parts import Share


@click.command()
@click.argument("genomes", nargs=-1, required=True, type=options.INPUT_FILE)
@options.out_option
@options.config_option
@options.scan_options
def plan(genomes: tuple[Path, ...], out: Path, **settings: Any) -> None:
    """Pack the genome and print its part count, before a job array."""
    click.echo(len(start_or_resume(genomes, out, settings).parts))


@click.command()
@click.argument("genomes", nargs=-1, type=options.INPUT_FILE)
@options.run_options
@options.part_option
@options.engine_option
@options.scan_options
def extract(
    genomes: tuple[Path, ...], out: Path, threads: int, share: "Share", engine: str, **settings: Any
) -> None:
    """Window and fold a genome, and cut out its hairpins.

    GENOMES are FASTA files, plain or compressed, or - for standard input. Leave them out to
    continue a planned run.
    """
    from mirscan.stages import extract as stage
    from mirscan.workspace.executors import Workers

    run = start_or_resume(genomes, out, settings)
    with Workers(threads) as workers:
        stage.extract(run, workers, share, engine)


def start_or_resume(genomes: tuple[Path, ...], out: Path, values: dict[str, Any]) -> "Run":
    from mirscan.stages import plan as stage
    from mirscan.workspace.folder import Run

    if genomes:
        return stage.plan(genomes, out, options.build(ScanSettings, values))
    source = click.get_current_context().get_parameter_source
    given = {
        name: values[name]
        for name in vars(ScanSettings())
        if source(name) is not ParameterSource.DEFAULT
    }
    run = Run(out)
    stage.require_settings(run, given)
    return run
