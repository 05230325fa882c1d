"""The hairpins from which loci are chosen: the genes, the best ranked, and those with evidence.

Each table has a hairpin's columns, a `status`, a `score` and whichever parts of it apply.
"""

import numpy as np
import pyarrow as pa

from mirscan.arrays import best_rows, with_columns
from mirscan.duplex.arms import HOMOLOGY, Arms, Placement
from mirscan.hairpins.places import COLUMNS
from mirscan.hairpins.scanned import Scan
from mirscan.homology.hits import arms_of
from mirscan.ranking.protocol import Classification, LogOdds, Ranking
from mirscan.sequence.genome import Genome
from mirscan.sequence.intervals import is_minus, on_strand, same_places

# A homolog that only just passes is about as likely real as a novel locus with this score.
HOMOLOG_SCORE = 2.0
FEWEST_EXAMINED, EXAMINED_PER_MB = 1_000, 15
OF_A_GENE = ["status", "family", "match", "identity", "matched", "name"]


def gene_hairpins(genes: pa.Table, scan: Scan | None, ranking: Ranking | None) -> pa.Table:
    columns = {"examined": np.ones(len(genes), bool)}
    if scan and isinstance(ranking, Classification):
        scores = np.full(len(genes), ranking.scores.min(), np.float64)
        gene, row = scan.rows_at(scan.genome.spans(genes), is_minus(genes))
        np.maximum.at(scores, gene, ranking.scores[row])
        columns["score"] = scores
    else:
        columns["score"] = columns["score_homology"] = HOMOLOG_SCORE + genes["odds"].to_numpy()
    return with_columns(genes.select([*COLUMNS, *OF_A_GENE]), columns)


def place_genes(genome: Genome, genes: pa.Table, arms: Arms) -> None:
    """Give the first of the arms, which are the genes', the places that their matches tell."""
    rows = np.flatnonzero(genes["placed"])
    genes = genes.take(rows)
    guides, places, minus = genes["guide"].to_numpy(), genome.spans(genes), is_minus(genes)
    for side, sign in enumerate((1, -1)):
        spans = on_strand(arms_of(genes)[:, side], places, minus)
        strengths = np.where(guides == 0, arms.strengths[rows, side], sign * guides)
        arms.correct(Placement(rows, np.full(len(rows), side), spans, strengths, HOMOLOGY))


def ranked_hairpins(scan: Scan, ranking: Ranking, count: int) -> pa.Table:
    """At least so many. Only the `examined` gain from evidence, so long lists extend short ones."""
    least = max(FEWEST_EXAMINED, EXAMINED_PER_MB * scan.genome.bases // 1_000_000)
    if isinstance(ranking, Classification):
        least = max(least, int((ranking.scores > 0).sum()))
    elif isinstance(ranking, LogOdds):
        least = max(least, int((ranking.scores >= ranking.errors.cutoff).sum()))
    rows = np.setdiff1d(best_rows(ranking.scores, max(least, count)), ranking.negative_rows)
    columns = {
        "status": pa.repeat("novel", len(rows)),
        "examined": np.isin(rows, best_rows(ranking.scores, least)),
        "score": ranking.scores[rows].astype(np.float64),
    }
    if isinstance(ranking, LogOdds):
        absent, at = ~np.isin(rows, ranking.shortlist), np.searchsorted(ranking.shortlist, rows)
        for part, values in ranking.parts.items():
            columns[f"score_{part}"] = pa.array(values, pa.float64()).take(
                pa.array(at, mask=absent)
            )
    return with_columns(scan.hairpins.take(rows, COLUMNS), columns)


def proposed_hairpins(genome: Genome, proposed: pa.Table, ranked: pa.Table | None) -> pa.Table:
    """Each scores as the best examined hairpin at its place does, or else as the worst of all."""
    scores = np.zeros(len(proposed))
    if ranked and (examined := ranked.filter(ranked["examined"])):
        scores += examined["score"].to_numpy().min()
        this, that = same_places(genome.spans(proposed), genome.spans(examined))
        same = is_minus(proposed)[this] == is_minus(examined)[that]
        np.maximum.at(scores, this[same], examined["score"].to_numpy()[that[same]])
    columns = {"status": pa.repeat("novel", len(scores)), "examined": np.ones(len(scores), bool)}
    return with_columns(proposed.select(COLUMNS), columns | {"score": scores})
