import numpy as np
import pyarrow as pa
import pytest

from mirscan.duplex.counts import BANDS, site_counts, start_of_3p
from mirscan.duplex.model import shipped_model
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
    together, alone = (
        [site_counts(each, each.sites("plant")) for each in map(duplexes_of, batches)]
        for batches in ([sequences], [[sequence] for sequence in sequences])
    )
    assert np.array_equal(np.vstack(together), np.vstack(alone))


def test_most_matures_of_unseen_plant_families_are_placed(reference_data):
    """MIR171 and MIR395 are among the families that no model of new genes may learn from."""
    mirbase = reference_data / "mirbase"
    matures = {r.name.upper(): r.letters for r in read_records(mirbase / "mature.fa.gz")}
    records = [
        r
        for r in read_records(mirbase / "hairpin.fa.gz")
        if r.name[4:10] in ("MIR171", "MIR395") and r.name.upper() in matures
    ]
    starts = np.array([r.letters.find(matures[r.name.upper()]) for r in records])
    spans = shipped_model("plant").arms(duplexes_of([r.letters for r in records])).spans
    assert len(records) > 200
    assert np.mean(abs(spans[..., 0] - starts[:, None]).min(axis=1) <= 2) > 0.6
