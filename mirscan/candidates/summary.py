"""What users are told: the list and its summary."""

import logging
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mirscan.arrays import with_columns
from mirscan.candidates.loci import Loci
from mirscan.candidates.schema import CANDIDATES, LibrarySummary, PositivesUsed, Summary
from mirscan.homology.homology import Homology
from mirscan.homology.lineage import nearest_species
from mirscan.reference import shipped
from mirscan.reference.reference import Reference

logger = logging.getLogger(__name__)


def choose_candidates(loci: Loci, ranked: pa.Table, top: int | None) -> pa.Table:
    """CANDIDATES and the evidence's columns: the listed loci, or else the `top` and the certain."""
    extra = {name: loci.columns[name] for name in loci.columns.column_names}
    extra["mfe"] = ranked["mfe"].to_numpy().round(2)
    extra |= {
        name: pc.round(ranked[name], 2) for name in CANDIDATES.names if name.startswith("score_")
    }
    table = with_columns(ranked.select(CANDIDATES.names).cast(CANDIDATES), extra)
    if top:
        return table.filter((np.arange(len(table)) < top) | ranked["certain"].to_numpy())
    return table.filter(pc.field("tier") == "listed")


def positives_used(reference: Reference, homology: Homology) -> PositivesUsed:
    """Without positives, the counts are of the shipped profiles."""
    profiles, matched = reference.profiles, homology.genes["profile"].to_numpy()
    counts = len(profiles), homology.plausible.sum(), len(np.unique(matched))
    if reference.positives:
        present = homology.relevant[np.unique(homology.matches["precursor"])]
        counts = len(reference.positives.file), homology.relevant.sum(), present.sum()
    nearest = nearest_species(profiles, matched, homology.lineage)
    return PositivesUsed(
        reference.name,
        reference.checksum,
        sequences=int(counts[0]),
        relevant=int(counts[1]),
        in_genome=int(counts[2]),
        clade=homology.clade,
        own_species=homology.own_species or None,
        nearest_species=list(nearest),
        genera={code: genus for code, genus in nearest.items() if genus},
    )


def log_outcome(summary: Summary, prefix: Path) -> None:
    for line in _outcome(summary, prefix):
        logger.info("%s: %s", "predict" if summary.method else "annotate", line)
    for library in (each for each in summary.libraries if not each.counted):
        logger.warning("%s: no read lies on a gene; is it a library of this species?", library.name)


def _library_line(library: LibrarySummary) -> str:
    adapter = f"adapter {library.adapter}" if library.adapter else "no adapter"
    kit = f" ({library.kit})" if library.kit else ""
    random = ", {} + {} random bases".format(*library.random_bases) * any(library.random_bases)
    commonest = max(library.lengths, key=library.lengths.__getitem__)
    return (
        f"{library.name}: {adapter}{kit}{random}; {library.read:,} reads, "
        f"commonest length {commonest} nt; {library.trimmed:,} trimmed, "
        f"{library.placed:,} placed in the genome, {library.counted:,} counted for an arm"
    )


def _outcome(summary: Summary, prefix: Path) -> Iterator[str]:
    used, families = summary.positives, summary.completeness
    facts = {"clade": used.clade or "unknown", "nearest species": used.nearest()}
    if used.file != shipped.NAME:
        facts["own species"] = used.own_species or "not among the positives, or not named"
    yield "; ".join(f"{name}: {value}" for name, value in facts.items() if value)
    if families.expected:
        clade = families.lineage[-1]
        yield f"Found {families.found:,} of the {families.expected:,} families expected in {clade}."
    yield from map(_library_line, summary.libraries)
    yield summary.cutoff
    if point := summary.recall.at_cutoff:
        interval = f"90% interval: {point.low:.0%}-{point.high:.0%}"
        yield f"{point.recall:.0%} of real new genes are expected to pass ({interval})."
        if point.novel_loci:
            share = f"{point.false_calls:,.1f} of {point.novel_loci:,}"
            yield f"False calls to expect among the novel loci that pass by score alone: {share}."
    counts = (
        f"{number:,} {status}" for status, number in summary.counts.items() if status != "total"
    )
    yield f"{', '.join(counts)} in {prefix}.tsv"
