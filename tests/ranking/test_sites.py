"""The parts of the default ranker that look beyond one hairpin."""

import numpy as np
import pyarrow as pa
import pytest
from sklearn.metrics import roc_auc_score

from mirscan.duplex.model import shipped_model, within
from mirscan.duplex.sites import STRIP
from mirscan.ranking.sites import neighbours, terms
from mirscan.ranking.sites.adaptation import FEWEST_FAMILIES, adapt

COUNT = 900
SHIPPED = np.random.default_rng(5).normal(size=COUNT) / 10


def shortlist(strips, starts):
    arrays = {"strips": strips.reshape(len(strips), -1)}
    arrays |= dict.fromkeys(("upstream", "distances"), np.zeros((len(strips), 2)))
    columns = {
        name: pa.FixedSizeListArray.from_arrays(values.ravel(), values.shape[1])
        for name, values in arrays.items()
    }
    return pa.table(columns | {"cut_start": starts, "cut_end": starts + 60})


def random_strips(count):
    return np.random.default_rng(0).integers(1, 5, (count, 2, len(STRIP)), np.uint8)


def adapted(families, shift):
    """The first 80 hairpins differ from the others by `shift` in five measures."""
    generator, rows = np.random.default_rng(1), np.arange(COUNT)
    measures = {str(x): generator.normal(size=COUNT) + shift * (rows < 80) for x in range(5)}
    families = np.r_[families, np.full(COUNT - len(families), -1)]
    table = shortlist(random_strips(COUNT), rows * 10_000)
    return adapt(table, measures, SHIPPED, families, families < 0)


def test_adaptation_lifts_the_hairpins_that_are_like_the_genes():
    assert roc_auc_score(np.arange(40, COUNT) < 80, adapted(np.arange(40), 2)[40:]) > 0.9


def test_a_gene_gains_nothing_from_having_been_an_example():
    assert roc_auc_score(np.arange(COUNT) < 40, adapted(np.arange(40), 0)) < 0.65


def test_adaptation_lets_no_more_unlabelled_hairpins_past_any_score():
    scores = SHIPPED + adapted(np.arange(40), 2)
    assert np.allclose(np.sort(scores[40:]), np.sort(SHIPPED[40:]))
    assert (scores[40:] != SHIPPED[40:]).mean() > 0.9


@pytest.mark.parametrize("telling", ["flanks", "shares"])
def test_adaptation_learns_from_words_in_the_flanks_and_from_hidden_units(telling):
    generator, rows = np.random.default_rng(2), np.arange(COUNT)
    table = shortlist(random_strips(COUNT), rows * 10_000)
    for name, kind in (("flanks", np.uint8), ("shares", np.float16)):
        values = generator.poisson(4 + 3 * (name == telling) * (rows[:, None] < 80), (COUNT, 50))
        values = values / 10 if name == "shares" else values
        column = pa.FixedSizeListArray.from_arrays(values.astype(kind).ravel(), 50)
        table = table.append_column(name, column)
    families, measures = np.where(rows < 40, rows, -1), {"noise": generator.normal(size=COUNT)}
    added = adapt(table, measures, SHIPPED, families, families < 0)
    assert roc_auc_score(rows[40:] < 80, added[40:]) > 0.9


def test_too_few_families_adapt_nothing():
    assert not adapted(np.arange(40) % (FEWEST_FAMILIES - 1), 2).any()


def test_a_neighbour_counts_on_its_strand_within_reach_and_not_for_its_family():
    starts = np.array([0, 500, 5000, 900, 50_000, 700])
    table = pa.table({"cut_start": starts, "cut_end": starts + 60, "track": [0, 0, 0, 1, 0, 0]})
    families = np.array([-2, -2, -2, -2, -2, 7]), np.array([7])
    odds = neighbours.cluster_odds(table, np.array([[0, 60]]), np.zeros(1), np.ones(1), families)
    assert odds[1] > odds[2] > 0 and not odds[[0, 3, 4, 5]].any()


def test_look_alikes_count_places_and_not_views():
    strips = random_strips(3)[[0, 0, 0, 0, 1, 1, 2]]
    starts = np.array([0, 1, 2, 3, 9, 9, 20]) * 10_000
    found = neighbours.look_alikes(shortlist(strips, starts))
    assert found == pytest.approx([2] * 4 + [0] * 3)


def test_a_known_seed_counts_on_its_own_arm_only():
    seeds = np.full((3, 2, 3), 7)
    seeds[0, 0, 1] = seeds[1, 1, 1] = 99
    known = neighbours.count_seeds(np.array([[99, 99]]), np.array([[1.0, 0.0]]))
    same_arm, other_arm, neither = neighbours.seed_odds(seeds, known)
    assert same_arm > other_arm == neither == 0


def test_a_part_sums_its_weighted_measures_and_goes_no_further_than_their_range():
    weights = {"stem": [[0, 10], [0, 5]], "entropy": [[0, 1], [1, -1]], "frame": [[0, 1], [0, 1]]}
    measures = {"stem": np.array([4, 50]), "entropy": np.array([0, 1]), "seed": np.ones(2)}
    parts = terms.weigh(measures, weights)
    assert list(parts) == ["fold"] and parts["fold"].tolist() == [3, 4]


@pytest.mark.parametrize("kingdom", ["animal", "plant"])
def test_the_shipped_score_rises_with_the_stem_and_falls_with_copies(kingdom):
    weights = within(shipped_model(kingdom).weights, "weights")
    rises = {name: np.diff(values)[0] for name, (_, values) in weights.items()}
    assert min(rises[name] for name in rises.keys() & {"cut_site", "stem"}) > 0
    assert max(rises[name] for name in rises.keys() & terms.MEASURES["repeat"]) < 0
    assert rises["high_copy"] < -1
