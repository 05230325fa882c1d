"""Every file of a prediction, written together."""

import json
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path
from typing import TextIO

from mirscan.candidates.schema import SUMMARY_FORMAT, SUMMARY_VERSION, Prediction, Summary
from mirscan.output.gff3 import write_gff3
from mirscan.output.multiqc import write_multiqc
from mirscan.output.naming import described, described_loci, named_arms, named_loci
from mirscan.output.report import write_report
from mirscan.output.tables import write_bed, write_fasta, write_tsv

SUFFIXES: tuple[str, ...] = (".tsv", ".bed", ".fa", ".mature.fa", ".gff3", ".json", ".html")
SUFFIXES += (".positives.tsv", ".families.tsv", ".summary_mqc.yaml", COUNTS := ".counts.tsv")


def write_prediction(
    prediction: Prediction, path_of: Callable[[str], Path], name_prefix: str | None
) -> None:
    """Write a file for each of the SUFFIXES; the counts only if there were reads."""
    candidates = prediction.candidates.sort_by("rank")
    loci = named_loci(candidates, name_prefix)
    arms = named_arms(loci)
    with ExitStack() as closing:
        files = {
            suffix: closing.enter_context(path_of(suffix).open("w", encoding="utf-8", newline="\n"))
            for suffix in SUFFIXES
            if suffix != COUNTS or prediction.counts is not None
        }
        write_tsv([candidates], files[".tsv"])
        write_bed(candidates.sort_by("chrom"), files[".bed"])
        write_fasta(described_loci(loci), files[".fa"])
        write_fasta(described(arms, arms["role"], arms["source"]), files[".mature.fa"])
        write_gff3(loci, arms, files[".gff3"])
        _write_summary(prediction.summary, files[".json"])
        write_report(replace(prediction, candidates=candidates), name_prefix, files[".html"])
        write_tsv([prediction.positives], files[".positives.tsv"])
        write_tsv([prediction.families], files[".families.tsv"])
        write_multiqc(prediction.summary, files[".summary_mqc.yaml"])
        if prediction.counts is not None:
            write_tsv([prediction.counts], files[COUNTS])


def _write_summary(summary: Summary, handle: TextIO) -> None:
    tagged = {"format": SUMMARY_FORMAT, "version": SUMMARY_VERSION} | asdict(summary)
    handle.write(json.dumps(tagged, indent=2, allow_nan=False) + "\n")
