"""A paragraph for a paper's methods. It says only what this run did."""

from collections.abc import Iterator

from mirscan.candidates.schema import Summary

NOUNS = {"known": "known gene", "homolog": "homolog", "novel": "novel candidate"}
RANKED_BY = {"mirnass": "miRNAss (Yones et al. 2018)"}
USE_OF_INPUT = {
    "mature": "The known precursors' arms were taken from {}.",
    "negatives": "Matches to the other RNAs in {} were not counted as candidates.",
    "exclude": "The regions in {} were excluded.",
    "annotation": "Overlaps with the features in {} were flagged.",
    "reads": "Small-RNA reads from {} were used to support loci and to place their arms.",
    "relative": "Conservation was assessed in {}.",
}


def methods_paragraph(summary: Summary) -> str:
    return " ".join(_sentences(summary))


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or f'{one}s'}"


def _sentences(summary: Summary) -> Iterator[str]:
    versions, reference = summary.versions, summary.positives
    yield (
        f"MicroRNA genes were annotated in {_listed(summary.genome_files) or 'the genome'} "
        f"({summary.bases:,} bp in {counted(summary.records, 'sequence')}) "
        f"with mirscan {summary.mirscan_version}."
    )
    yield (
        f"Known and conserved genes were found with profiles built from {reference.file}, "
        f"whose checksum begins {reference.checksum[:12]}."
    )
    if blast := versions.get("BLAST+"):
        yield f"Known precursors were matched with BLAST+ {blast}."
    yield (
        f"Hairpins were folded at {summary.settings['temperature']:g} °C "
        f"with the energy model of ViennaRNA {versions['ViennaRNA']}."
    )
    if summary.hairpins is not None:
        yield _scan(summary)
    for option, names in summary.inputs.items():
        if option in USE_OF_INPUT:
            yield USE_OF_INPUT[option].format(_listed(names))
    yield from _outcome(summary)


def _scan(summary: Summary) -> str:
    settings = summary.settings
    ranker = RANKED_BY.get(str(summary.method), "mirscan's model of microRNA processing")
    window, overlap = settings["window"], settings["overlap"]
    folded = (
        f"both strands were folded at inverted repeats that span up to half of {window} nt"
        if settings["rule"] == "fast"
        else f"both strands were folded in {window}-nt windows that overlapped by {overlap} nt"
    )
    return (
        f"To find new genes, {folded}, and the {summary.hairpins:,} hairpins found were "
        f"ranked by {ranker}."
    )


def _outcome(summary: Summary) -> Iterator[str]:
    counts, completeness = summary.counts, summary.completeness
    kinds = [counted(counts[status], noun) for status, noun in NOUNS.items() if counts[status]]
    yield f"The list holds {_listed(kinds) or 'no locus'}."
    if end := summary.recall.at_cutoff:
        yield (
            f"It ends at a score of {end.score:g}, which an estimated {end.recall:.0%} of real "
            "genes reach without homology."
        )
    if completeness.share is not None:
        yield (
            f"Of the {counted(completeness.expected, 'family', 'families')} expected in "
            f"{completeness.lineage[-1]}, the genome has {completeness.found:,} "
            f"({completeness.share:.0%})."
        )


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
