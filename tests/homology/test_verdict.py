import numpy as np
import pyarrow as pa
import pytest
from Bio.Seq import reverse_complement

from mirscan.homology.hits import arm_columns
from mirscan.homology.verdict import kinship, log_odds, transposon_copies, without_surplus
from mirscan.reference.reference import Reference
from mirscan.settings import Taxa

CLOSE_HIT = {"bits_5p": 36, "bits_3p": 36, "cut_site": 2, "paired": 19, "copies": 1, "support": 0}
DISTANT_HIT = {"bits_5p": 18, "bits_3p": 18, "cut_site": 0}
OLD_FAMILIES, YOUNG_FAMILIES = 10, 12


@pytest.fixture(scope="module")
def reference():
    return Reference.read(None, None, None, Taxa())


@pytest.fixture(scope="module")
def relatives(tmp_path_factory):
    """Two genera share the old families, and each has young ones that no database knows."""
    generator, records = np.random.default_rng(0), []
    species = ("mmu", "Mus musculus"), ("bta", "Bos taurus")
    holders = [species] * OLD_FAMILIES + [(one,) for one in species] * YOUNG_FAMILIES
    for number, held_by in enumerate(holders, 90_000):
        arm = "".join(generator.choice(list("ACGT"), 30))
        letters = f"{arm}TTCAAGAGA{reverse_complement(arm)}"
        records += [f">{code}-mir-{number} {name}\n{letters}\n" for code, name in held_by]
    path = tmp_path_factory.mktemp("relatives") / "positives.fa"
    path.write_text("".join(records))
    return Reference.read(path, None, None, Taxa())


def hits_of(profiles, **changes):
    columns = {k: np.full(len(profiles), float(v)) for k, v in (CLOSE_HIT | changes).items()}
    return pa.table({"profile": profiles, "placed": np.ones(len(profiles), bool)} | columns)


def odds_of(reference, family, **changes):
    profile = np.argmax(reference.profiles.families == family)
    return log_odds(hits_of([profile], **changes), reference)[0]


@pytest.mark.parametrize(
    "fault", [{"bits_5p": 20}, {"bits_3p": 20}, {"cut_site": -3}, {"paired": 12}, {"copies": 4}]
)
def test_each_fault_lowers_a_hits_odds(reference, fault):
    assert odds_of(reference, "let-7", **fault) < odds_of(reference, "let-7")


def test_a_close_match_is_no_gene_without_a_stem_to_cut(reference):
    one_arm = {"bits_3p": 0, "cut_site": -12, "paired": 5}
    assert odds_of(reference, "let-7", **one_arm) < 0 < odds_of(reference, "let-7")


def test_a_distant_match_is_a_gene_only_of_a_widespread_family(reference):
    rare = reference.profiles.families[np.argmin(reference.breadth + 99 * reference.profiles.plant)]
    assert odds_of(reference, rare, **DISTANT_HIT) < 0 < odds_of(reference, "let-7", **DISTANT_HIT)


def held_by(reference, code):
    return np.unique(reference.profiles.holder_profiles[reference.profiles.holder_species == code])


def test_only_a_species_whose_young_genes_are_found_is_kin(relatives):
    mouse, cow = held_by(relatives, "mmu"), held_by(relatives, "bta")
    profiles, breadth = relatives.profiles, relatives.breadth
    close = kinship(hits_of(mouse), profiles, breadth)
    assert (close[mouse] == 1).all() and not close[np.setdiff1d(cow, mouse)].any()
    assert not kinship(hits_of(np.intersect1d(mouse, cow)), profiles, breadth).any()

    hits = hits_of(np.setdiff1d(mouse, cow))
    assert (log_odds(hits, relatives, close) > log_odds(hits, relatives)).all()


def test_kin_vouch_for_no_more_copies_than_they_have(relatives):
    young = np.argmin(relatives.breadth)
    found = pa.table({"profile": [young] * 3, "odds": [1.0, 5.0, 2.0]})
    kin, strangers = np.ones(len(relatives.profiles)), np.zeros(len(relatives.profiles))
    assert without_surplus(found, relatives, kin)["odds"].to_pylist() == [5]
    assert without_surplus(found, relatives, strangers).equals(found)


@pytest.mark.parametrize(
    ("poor_hits", "bases", "is_repeat"),
    [(8, 60_000_000, True), (8, 3_000_000_000, False), (100, 3_000_000_000, True)],
)
def test_a_family_is_a_transposon_only_if_its_poor_hits_exceed_chance(
    reference, poor_hits, bases, is_repeat
):
    count = 1 + poor_hits
    profile = np.argmax(reference.profiles.families == "mir-1343")
    bits, odds = (np.r_[gene, np.full(poor_hits, other)] for gene, other in ((33, 15), (11, -8)))
    arms = np.arange(count)[:, None] * 10_000 + [0, 22, 40, 62]
    columns = {"profile": np.full(count, profile), "bits_5p": bits, "bits_3p": bits}
    columns |= {"copies": np.ones(count), "masked": np.zeros(count)} | arm_columns(arms)
    assert transposon_copies(pa.table(columns), odds, reference, bases)[0] == is_repeat
