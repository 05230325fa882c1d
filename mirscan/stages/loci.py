"""From a ranking of hairpins to a ranked table of loci, with everything known about each."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mirscan.arrays import ratio
from mirscan.evidence.annotation import excluded, overlap_columns
from mirscan.evidence.reads import read_evidence
from mirscan.evidence.relatives import conservation
from mirscan.features.batch import Batch
from mirscan.hairpins.embed import MARGIN
from mirscan.homology.seeds import seed_log_odds
from mirscan.models.duplex import find_duplexes
from mirscan.results import arms as arm_sources
from mirscan.results.arms import Arms, within_hairpins
from mirscan.results.loci import copy_groups
from mirscan.results.schema import ARMS
from mirscan.sequence.alphabet import encode
from mirscan.sequence.copies import COPIES_OF_LEVEL
from mirscan.sequence.intervals import is_minus, leaders, spans_of
from mirscan.sequence.packing import is_masked, levels_of
from mirscan.stages.evidence import Evidence
from mirscan.stages.homologs import find_homology
from mirscan.stages.ranking import Ranking, best_rows
from mirscan.stages.study import Study, rows_of

FEWEST_EXAMINED = 3_000
HAIRPINS_FOR_A_LOCUS = 2


@dataclass(frozen=True)
class Loci:
    """`table` is in rank order, and has working columns beside those of the candidates."""

    table: pa.Table
    rows: np.ndarray  # the hairpins that were considered, ascending
    locus_of_row: np.ndarray  # an index into `table`


def find_loci(study: Study, ranking: Ranking, evidence: Evidence, wanted: int) -> Loci:
    """At least `wanted` loci, if the genome has so many.

    Only the examined hairpins can gain from homology, so a longer list extends a shorter one.
    """
    examined = _examined_rows(study, ranking, evidence)
    count = HAIRPINS_FOR_A_LOCUS * wanted
    while True:
        rows = np.union1d(examined, best_rows(ranking.scores, count)) if wanted else examined
        loci = _loci_among(study, ranking, evidence, rows, examined)
        if len(loci.table) >= wanted or count >= len(ranking.scores):
            return loci
        count *= 2


def _examined_rows(study: Study, ranking: Ranking, evidence: Evidence) -> np.ndarray:
    size = len(ranking.shortlist.rows) if ranking.shortlist else int((ranking.scores > 0).sum())
    best = best_rows(ranking.scores, max(size, FEWEST_EXAMINED))
    named = rows_of(study.best_matches), rows_of(study.sure_hits), evidence.rows_with_reads
    return np.unique(np.concatenate([best, *named]))


def _loci_among(
    study: Study, ranking: Ranking, evidence: Evidence, rows: np.ndarray, examined: np.ndarray
) -> Loci:
    run = study.run
    # A match's other views are not loci of their own, nor is its mirror image without reads.
    mirrors = rows_of(study.relevant_matches.filter(pc.field("label") == "mirror"))
    spared = np.r_[rows_of(study.best_matches), np.intersect1d(mirrors, evidence.rows_with_reads)]
    redundant = np.setdiff1d(rows_of(study.relevant_matches), spared)
    rows = np.setdiff1d(rows, np.r_[redundant, study.negative_rows])
    hairpins = run.take(run.hairpins, rows)
    if evidence.regions is not None:
        kept = ~excluded(evidence.regions, hairpins)
        rows, hairpins = rows[kept], hairpins.filter(kept)
    table = _describe(study, ranking, evidence, rows, hairpins, np.isin(rows, examined))

    scores = table["score"].to_numpy()
    by_score = np.argsort(-scores, kind="stable")
    # A known locus is shown by its own hairpin, whatever the others there score.
    turns = np.argsort(by_score) - len(rows) * (table["status"].to_numpy() == "known")
    leader = leaders(_stem_spans(study, hairpins), turns)
    order = by_score[leader[by_score] == by_score]
    position = np.zeros(len(rows), np.int64)
    position[order] = np.arange(len(order))
    return Loci(_with_copies(study, table.take(order)), rows, position[leader])


def _describe(
    study: Study,
    ranking: Ranking,
    evidence: Evidence,
    rows: np.ndarray,
    hairpins: pa.Table,
    examined: np.ndarray,
) -> pa.Table:
    clade, sequences = study.relevance.clade, encode(hairpins["sequence"])
    homology = find_homology(study, rows, hairpins, examined, ranking.standing(rows))
    hinted = homology.arms["sequence"].to_numpy(), homology.arms["side"].to_numpy()
    hints = np.full((len(rows), 2), -1)
    hints[hinted] = homology.arms["start"]
    extended = hairpins.append_column("extended", study.run.genome.around(hairpins, MARGIN))
    duplexes = find_duplexes(extended, clade, hints)
    arms = Arms.predicted(duplexes.sites, sequences, clade)
    arms.correct(
        *hinted, spans_of(homology.arms), arm_sources.HOMOLOGY, homology.arms["bits"].to_numpy()
    )

    gains = {"homology": homology.worth, "seed": _seed_worth(study, extended, arms, examined)}
    optional = _optional_evidence(study, evidence, hairpins, arms, examined)
    gains |= {name: table["support"].fill_null(0).to_numpy() for name, table in optional.items()}
    # The paper's method keeps its own scores.
    gained = np.sum(list(gains.values()), axis=0) * (ranking.shortlist is not None)
    columns = {
        "row": rows,
        "examined": examined,
        "score": (ranking.scores[rows] + gained).round(4),
        "evidence": sum((gains[name] for name in optional), np.zeros(len(rows))),
        **{name: hairpins[name] for name in hairpins.column_names},
        **{f"gain_{name}": gain for name, gain in gains.items()},
        **homology.columns,
        **arms.columns(hairpins),
    }
    for table in optional.values():
        columns |= {
            f"optional_{name}": table[name] for name in table.column_names if name != "support"
        }
    if evidence.annotations is not None:
        columns["optional_overlaps"] = overlap_columns(evidence.annotations, hairpins)["overlaps"]
    return pa.table(columns)


def _seed_worth(study: Study, hairpins: pa.Table, arms: Arms, examined: np.ndarray) -> np.ndarray:
    worth = np.zeros(len(hairpins))
    if study.relevance.clade != "plant":
        sequences, starts = (
            encode(hairpins["extended"].filter(examined)),
            arms.spans[examined, :, 0],
        )
        known = study.known.codes, study.regions, study.kinship
        worth[examined] = seed_log_odds(*known, sequences, starts + MARGIN)
    return worth


def _optional_evidence(
    study: Study, evidence: Evidence, hairpins: pa.Table, arms: Arms, examined: np.ndarray
) -> dict[str, pa.Table]:
    """Tables with a `support` column. Reads also correct the arms."""
    tables = {}
    if evidence.libraries:
        reads = read_evidence(evidence.libraries, hairpins, study.relevance.clade)
        for side, arm in enumerate(ARMS):
            ends = [f"start_{arm}", f"end_{arm}"]
            rows = np.flatnonzero(reads[ends[0]].is_valid())
            found = reads.take(rows)
            spans = within_hairpins(
                np.column_stack([found[end] for end in ends]), hairpins.take(rows)
            )
            depths = found[f"reads_{arm}"].to_numpy()
            arms.correct(rows, np.full(len(rows), side), spans, arm_sources.READS, depths)
            reads = reads.drop_columns(ends)
        tables["reads"] = reads
    if relatives := [relative.path for relative in evidence.relatives]:
        temperature = study.run.settings.temperature
        kept = conservation(relatives, hairpins.filter(examined), arms.spans[examined], temperature)
        tables["relatives"] = kept.take(pa.array(np.cumsum(examined) - 1, mask=~examined))
    return tables


def _stem_spans(study: Study, hairpins: pa.Table) -> np.ndarray:
    """Loci are told apart by their main stems, since a hairpin's ends may cover a neighbour."""
    stems = Batch(hairpins).main_stems
    inside = np.column_stack([stems.start, np.maximum(stems.end, stems.start + 1)])
    start, end = study.run.genome.spans(hairpins).T[:, :, None]
    return np.where(is_minus(hairpins)[:, None], end - inside[:, ::-1], start + inside)


def _with_copies(study: Study, loci: pa.Table) -> pa.Table:
    packed, offsets = study.run.genome.packed_rows(loci)
    levels = levels_of(packed)
    masked, level_sum, words = (
        np.add.reduceat(values, offsets[:-1], dtype=np.int64)
        for values in (is_masked(packed), levels, levels > 0)
    )
    by_words = np.interp(ratio(level_sum, words), np.arange(len(COPIES_OF_LEVEL)), COPIES_OF_LEVEL)
    examined, first = np.flatnonzero(loci["examined"]), np.arange(len(loci))
    compared = loci.select(["chrom", "start", "end", "sequence"]).take(examined)
    founders = copy_groups(encode(compared["sequence"]), study.run.genome.spans(compared))
    first[examined] = examined[founders]
    columns = {
        "group": loci["id"].take(first),
        "copies": np.maximum(np.bincount(first)[first], by_words.round().astype(np.int64)),
        "masked": (masked / np.diff(offsets)).round(2),
    }
    return pa.table(dict(zip(loci.column_names, loci.columns, strict=True)) | columns)
