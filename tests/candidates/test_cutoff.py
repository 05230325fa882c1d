from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest

from mirscan.candidates.cutoff import Length, cut_off
from mirscan.ranking.errors import ErrorRates
from mirscan.ranking.protocol import Classification, LogOdds
from mirscan.sequence.intervals import spans_of

GENOME = SimpleNamespace(spans=spans_of, tracks=lambda loci: np.zeros(len(loci)))
# One false call at a score of 2, and e times as many for each point less.
FALSE = 2 - np.log(np.arange(2000) + 0.5)
GENES = np.array([6, 4.5, 3, 1, -np.inf])
ERRORS = ErrorRates(GENES, np.arange(5), FALSE, 1.0, 2.5, "A note.")
NOTHING = np.zeros(0)
LOG_ODDS = LogOdds(NOTHING, NOTHING, NOTHING, {}, ERRORS)
VERDICT = Classification(NOTHING, NOTHING, "a method")


def loci(scores, genes=(), repeats=()):
    rows = np.arange(len(scores))
    columns = {"id": rows.astype(str), "start": rows * 50_000, "end": rows * 50_000 + 80}
    columns |= {"score": np.array(scores, float), "repeat": np.isin(rows, repeats)}
    is_gene = np.isin(rows, genes)
    return pa.table(columns | {"certain": is_gene, "status": np.where(is_gene, "known", "novel")})


LOCI = loci([5, 4, 3, 2, -1, -2], genes=[5], repeats=[1])


@pytest.mark.parametrize(
    ("ranking", "wish", "tiers"),
    [
        (LOG_ODDS, Length(), "listed repeat listed below below listed"),
        (LOG_ODDS, Length(top=1), "listed repeat listed below below listed"),
        (LOG_ODDS, Length(recall=0.4), "listed repeat below below below listed"),
        (LOG_ODDS, Length(recall=0.8), "listed repeat listed listed below listed"),
        (VERDICT, Length(), "listed repeat listed listed below listed"),
        (None, Length(), "below repeat below below below listed"),
    ],
)
def test_tiers(ranking, wish, tiers):
    assert cut_off(GENOME, LOCI, ranking, wish).ranked["tier"].to_pylist() == tiers.split()


def test_the_summary_gives_both_rates_at_the_end_of_the_list():
    cut = cut_off(GENOME, LOCI, LOG_ODDS, Length())
    point = cut.recall.at_cutoff
    assert (point.novel_loci, point.recall, point.score) == (2, 0.6, 2.5)
    assert point.false_calls == pytest.approx(np.exp(-0.5), abs=0.2)
    assert cut.ranked["recall"].to_pylist() == [0.2, 0.4, 0.6, 0.6, 0.8, None]
    assert cut.ranked["false_calls"].to_pylist()[-2:] == [4, None]  # no more than there are calls


def test_a_glut_of_poor_loci_is_not_taken_for_genes():
    ranking = replace(LOG_ODDS, errors=replace(ERRORS, hopeless=1))
    scores = np.r_[np.full(10, 5), np.linspace(0.9, -9, 500)]
    false = cut_off(GENOME, loci(scores), ranking, Length()).ranked["false_calls"].to_numpy()
    assert (np.arange(1, 511) - false)[10:] == pytest.approx(10 - np.e, abs=0.5)


def test_a_recall_that_cannot_be_reached_is_said_to_be():
    cut = cut_off(GENOME, LOCI, LOG_ODDS, Length(recall=1))
    assert "short of 100%" in cut.reason and cut.recall.at_cutoff.recall == 0.8


@pytest.mark.parametrize(("passing", "listed"), [(0, 0), (2, 0), (12, 12)])
def test_without_genes_the_list_must_be_longer_than_chance_makes_it(passing, listed):
    cut = cut_off(GENOME, loci([3] * passing + [0]), LOG_ODDS, Length())
    assert cut.ranked["tier"].to_pylist().count("listed") == listed


def test_recall_counts_lost_genes():
    assert ERRORS.recall(np.array([7, 6, 3, -100])).tolist() == [0, 0.2, 0.6, 0.8]
    assert [ERRORS.score_for(recall) for recall in (0.2, 0.5, 0.8, 0.9)] == [6, 3, 1, -np.inf]


def test_false_calls_scale_with_the_genome_and_go_on_beyond_the_best_that_was_seen():
    scores = np.array([-5.0, -2, 0, 2, 4])
    expected = replace(ERRORS, scale=30.0).false_calls(scores) / (30 * np.exp(2 - scores))
    assert expected[:2] == pytest.approx(1, abs=0.02)
    assert expected[2:] == pytest.approx(1, abs=0.3)


def test_the_interval_is_wider_when_genes_come_in_families():
    genes = np.repeat(np.arange(20.0), 5)
    apart, together = (
        replace(ERRORS, genes=genes, families=families).recall_interval(np.array(10))
        for families in (np.arange(100), genes)
    )
    assert together[0] < apart[0] < 0.5 < apart[1] < together[1]
