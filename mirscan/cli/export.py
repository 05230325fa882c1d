"""The command that prints parts of a run, or of its results, in other formats."""

import sys
from pathlib import Path
from typing import Any

import click

from mirscan.cli import options
from mirscan.limits import LONGEST_FLANK
lazy from mirscan.stages import export as hairpins, export_loci as results
lazy from mirscan.workspace.folder import Run
lazy from mirscan.workspace.outputs import resolve_prefix

OF_RESULTS = ("locus", "loci", "flank", "locus_tag", "prefix", "name_prefix")


@click.command()
@options.out_option
@click.option(
    "--format",
    "file_format",
    type=click.Choice(["bed", "fasta", "fold", "antisense", "ncbi"]),
    default="bed",
    help="fold is RNAfold's format, antisense the arms' probes, and ncbi a GFF3 for GenBank.",
)
@click.option(
    "--locus", metavar="NAME", multiple=True, help="A locus's id or name, or a family. Repeatable."
)
@click.option("--loci", type=options.INPUT_FILE, help="A list of those, or rows of the TSV file.")
@click.option(
    "--flank",
    metavar="N",
    type=click.IntRange(0, LONGEST_FLANK),
    help="Bases to add on each side of a locus, for bed and fasta.",
)
@click.option("--locus-tag", metavar="PREFIX", help="For ncbi: the genome's registered prefix.")
@click.option("--prefix", type=click.Path(), help="Of the results.  [default: OUT/candidates]")
@click.option("--name-prefix", help="A species code for the loci's names.")
@click.option("--windows", metavar="NAME[:START-END]", help="This region's windows instead.")
def export(out: Path, file_format: str, windows: str | None, **values: Any) -> None:
    """Print chosen loci, a GFF3 for NCBI, all hairpins, or a region's windows.

    Without --locus or --loci, bed, fasta and fold give every hairpin of the scan, antisense gives
    every locus, and ncbi the genes that homology or reads vouch for.
    """
    given = {name for name in OF_RESULTS if values[name] not in (None, ())}
    _check(file_format, windows, given)
    if windows is not None:
        return hairpins.export_windows(Run(out), windows, file_format, sys.stdout)
    if not given and file_format not in ("antisense", "ncbi"):
        return hairpins.export_hairpins(Run(out), file_format, sys.stdout)
    prefix = resolve_prefix(values["prefix"], out, "candidates")
    choice = results.Choice(prefix, values["locus"], values["loci"], values["name_prefix"])
    if file_format == "antisense":
        return results.export_antisense(choice, sys.stdout)
    if file_format == "ncbi":
        return results.export_ncbi(choice, values["locus_tag"], sys.stdout)
    return results.export_loci(Run(out), choice, file_format, values["flank"] or 0, sys.stdout)


def _check(file_format: str, windows: str | None, given: set[str]) -> None:
    needs_results = file_format in ("antisense", "ncbi")
    if windows is not None and (given or needs_results):
        raise click.UsageError("--windows goes only with --format bed, fasta or fold")
    if "flank" in given and file_format not in ("bed", "fasta"):
        raise click.UsageError("--flank goes only with --format bed or fasta")
    if "locus_tag" in given and file_format != "ncbi":
        raise click.UsageError("--locus-tag goes only with --format ncbi")
    if given and not needs_results and not given & {"locus", "loci"}:
        raise click.UsageError("choose loci with --locus or --loci; --loci PREFIX.tsv takes all")
