"""The command that sets several genomes' results side by side."""

import sys
from pathlib import Path

import click

from mirscan.cli import options
lazy from mirscan.output.tables import write_tsv
lazy from mirscan.stages import compare as compare_stage


@click.command()
@click.argument("summaries", nargs=-1, required=True, type=options.INPUT_FILE)
@click.option("--html", type=options.OUTPUT_FILE, help="Also write a page with their picture.")
def compare(summaries: tuple[Path, ...], html: Path | None) -> None:
    """Print the copies of each family in each genome.

    SUMMARIES are candidates.json files, or the run folders that hold them. Each column is named
    by the part of its path that differs from the others'.
    """
    write_tsv([compare_stage.compare(summaries, html)], sys.stdout)
