import numpy as np
import pyarrow as pa
import pytest
import RNA

from mirscan.duplex.model import shipped_model
from mirscan.duplex.refolding import FLANK, refold
from mirscan.duplex.sites import Duplexes
from mirscan.hairpins.embed import MARGIN

MIR_21 = "TAGCTTATCAGACTGATGTTGA"


def views(letters, spans):
    """Each span of the letters, as a scan might have cut it."""
    columns = {
        "structure": [RNA.fold(letters[start:end])[0] for start, end in spans],
        "extended": [letters[start - MARGIN : end + MARGIN] for start, end in spans],
    }
    return Duplexes(pa.table(columns))


@pytest.fixture
def gene(precursors):
    """The letters, and the start of the 5p arm."""
    generator = np.random.default_rng(0)
    before, after = ("".join(generator.choice(list("ACGT"), 100)) for _ in range(2))
    letters = before + precursors["hsa-mir-21"] + after
    return letters, letters.index(MIR_21)


def test_every_view_of_a_site_is_refolded_alike(gene):
    letters, arm = gene
    starts = np.array([100, 103, 106])
    duplexes = views(letters, [(start, 272 - start) for start in starts])
    fresh, shifts = refold(duplexes, duplexes.sites_at(np.arange(3), arm - starts), 37)
    assert (starts + shifts == arm - FLANK).all()
    before = duplexes.strips(duplexes.sites_at(np.arange(3), arm - starts))
    after = fresh.strips(fresh.sites_at(np.arange(3), np.full(3, FLANK)))
    assert (before != before[0]).any() and (after == after[0]).all()


def test_a_neighbour_in_the_batch_changes_nothing(gene):
    letters, _ = gene
    together, alone = views(letters, [(50, 120), (100, 172)]), views(letters, [(100, 172)])
    last, only = (
        refold(each, each.sites_at(np.array([len(each) - 1]), np.array([-6])), 37).duplexes
        for each in (together, alone)
    )
    assert np.array_equal(last.tokens, only.tokens)


def test_arms_count_from_the_hairpin_that_was_given(gene):
    letters, arm = gene
    duplexes = views(letters, [(100, 172), (104, 168)])
    spans = shipped_model("animal").careful_arms(duplexes, 37).spans
    assert (spans[:, 0, 0] + [100, 104]).tolist() == [arm, arm]
