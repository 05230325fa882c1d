import re

import numpy as np
import pyarrow as pa
import pytest

from mirscan.duplex.counts import BANDS, site_counts, start_of_3p
from mirscan.duplex.model import CutModel, shipped_model
from mirscan.duplex.sites import Duplexes
from mirscan.duplex.stars import fold_bare
from mirscan.sequence.fasta import read_records

ARM = "GACTGCATCGGATCCTAGCTAGGCTTACGCATGGCAGTCC"
KINDS = 7


def duplexes_of(sequences):
    return Duplexes(fold_bare(pa.array(sequences)))


def test_a_perfect_stem_is_counted_as_by_eye():
    other = ARM[::-1].translate(str.maketrans("ACGT", "TGCA"))
    duplexes = duplexes_of([ARM + "GAAA" + other])
    site = duplexes.sites_at(np.array([0]), np.array([10]))
    five, three = site_counts(duplexes, site)[0, : 2 * KINDS].reshape(2, KINDS)
    for counts, letters in ((five, ARM[10:29]), (three, other[11:30])):
        a, c, g, u = map(letters.count, "ACGT")
        assert counts.tolist() == [19, 0, c + g, 0, a, g, u]
    assert BANDS[0].tolist() == [0, 19]
    assert start_of_3p(duplexes, site) - duplexes.origins == len(ARM) + 4 + 11


@pytest.mark.parametrize("seed", range(3))
def test_neighbours_in_the_batch_change_nothing(seed):
    generator = np.random.default_rng(seed)
    sequences = ["".join(generator.choice(list("ACGT"), n)) for n in generator.integers(40, 300, 9)]

    def at_every_base(duplexes):
        """Such sites are moved inside their hairpin's margins, and bands pass those."""
        rows, starts = np.divmod(np.arange(len(duplexes) * 400), 400)
        return site_counts(duplexes, duplexes.sites_at(rows, starts - 50))

    together, alone = (
        [at_every_base(duplexes_of(batch)) for batch in batches]
        for batches in ([sequences], [[sequence] for sequence in sequences])
    )
    assert np.array_equal(np.vstack(together), np.vstack(alone))


def test_no_hairpins_have_no_arms():
    none = Duplexes(fold_bare(pa.array([ARM])).slice(0, 0))
    assert shipped_model("plant").arms(none).spans.shape == (0, 2, 2)


def test_the_trees_place_more_matures_of_unseen_families_than_the_networks(reference_data):
    """Of Arabidopsis chr1's widespread families, from which no model of new genes may learn."""
    mirbase = reference_data / "mirbase"
    matures = {r.name.upper(): r.letters for r in read_records(mirbase / "mature.fa.gz")}
    records = [
        r
        for r in read_records(mirbase / "hairpin.fa.gz")
        if re.search(r"MIR(156|159|167|169|171|394|395|399)[a-z]?$", r.name)
        and r.name.upper() in matures
    ][::4]
    starts = np.array([r.letters.find(matures[r.name.upper()]) for r in records])
    duplexes, shipped = duplexes_of([r.letters for r in records]), shipped_model("plant")
    networks = {k: v for k, v in shipped.weights.items() if not k.startswith("placing/")}
    with_trees, without = (
        np.mean(abs(model.arms(duplexes).spans[..., 0] - starts[:, None]).min(axis=1) <= 2)
        for model in (shipped, CutModel("plant", networks))
    )
    assert len(records) > 200 and with_trees > max(without, 0.7)
