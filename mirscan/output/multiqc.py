"""A run as one row of a MultiQC table, in MultiQC's format for custom content."""

import json
import re
from typing import TextIO

from mirscan.candidates.schema import Summary

FASTA_SUFFIXES = r"(\.(fa|fas|fasta|fna))?(\.(gz|bgz|bz2|xz|zst))?$"
COUNT = {"format": "{:,.0f}", "min": 0}
HEADERS = {
    "lineage": {"title": "Lineage", "description": "The narrowest clade that the genes tell"},
    "completeness": {
        "title": "Completeness",
        "description": "The share of the lineage's families that were found",
        "suffix": "%",
        "min": 0,
        "max": 100,
    },
    "families": {"title": "Families", "description": "Families found", **COUNT},
    "missing": {"title": "Missing", "description": "Expected families not found", **COUNT},
    "known": {"title": "Known", "description": "Genes already described in the species", **COUNT},
    "homolog": {"title": "Homologs", "description": "Other genes of known families", **COUNT},
    "novel": {"title": "Novel", "description": "Candidates of no known family", **COUNT},
}


def write_multiqc(summary: Summary, handle: TextIO) -> None:
    """MultiQC joins the rows of all files that have this id."""
    content = {
        "id": "mirscan",
        "section_name": "mirscan",
        "description": "finds microRNA genes in genomes.",
        "plot_type": "table",
        "pconfig": {"id": "mirscan_genomes", "namespace": "mirscan", "col1_header": "Genome"},
        "headers": HEADERS,
        "data": {_sample(summary): _row(summary)},
    }
    # JSON is also YAML, and that suffix keeps the file out of `mirscan compare *.json`.
    handle.write(json.dumps(content, indent=2) + "\n")


def _sample(summary: Summary) -> str:
    """Many assemblies are called genome.fa, and MultiQC keeps one row for each name."""
    stem = re.sub(FASTA_SUFFIXES, "", next(iter(summary.genome_files), "genome"), flags=re.I)
    # MultiQC does not escape names.
    return f"{re.sub(r'[^A-Za-z0-9_.-]', '_', stem)}-{summary.genome_checksum[:6]}"


def _row(summary: Summary) -> dict[str, object]:
    completeness = summary.completeness
    row: dict[str, object] = {"families": len(summary.families)}
    row |= {status: summary.counts[status] for status in ("known", "homolog")}
    if summary.hairpins is not None or summary.counts["novel"]:
        row["novel"] = summary.counts["novel"]
    if completeness.lineage:
        row["lineage"] = completeness.lineage[-1]
    if completeness.share is not None:
        row["completeness"] = round(100 * completeness.share, 1)
        row["missing"] = len(completeness.missing)
    return row
