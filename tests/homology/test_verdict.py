import numpy as np
import pyarrow as pa
import pytest

from mirscan.homology.hits import arm_columns
from mirscan.homology.verdict import transposon_copies
from mirscan.reference.reference import Reference
from mirscan.settings import Taxa


@pytest.mark.parametrize(
    ("poor_hits", "bases", "is_repeat"),
    [(8, 60_000_000, True), (8, 3_000_000_000, False), (100, 3_000_000_000, True)],
)
def test_a_family_is_a_transposon_only_if_its_poor_hits_exceed_chance(poor_hits, bases, is_repeat):
    reference, count = Reference.read(None, None, None, Taxa()), 1 + poor_hits
    profile = np.argmax(reference.profiles.families == "mir-1343")
    bits, odds = (np.r_[gene, np.full(poor_hits, other)] for gene, other in ((33, 15), (11, -8)))
    arms = np.arange(count)[:, None] * 10_000 + [0, 22, 40, 62]
    columns = {"profile": np.full(count, profile), "bits_5p": bits, "bits_3p": bits}
    columns |= {"copies": np.ones(count), "masked": np.zeros(count)} | arm_columns(arms)
    assert transposon_copies(pa.table(columns), odds, reference, bases)[0] == is_repeat
