"""What the matches tell of a genome: its own species, its kingdom and its lineage."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pyarrow as pa
import pytest

from mirscan.errors import InputError
from mirscan.homology.lineage import expected_families, find_lineage, of_another_branch
from mirscan.homology.species import find_kingdom, find_own_species
from mirscan.reference.reference import Reference
from mirscan.reference.shipped import shipped_profiles
from mirscan.reference.taxonomy import lineages
from mirscan.settings import Taxa

MEMBERS = SimpleNamespace(species=np.repeat(["cel", "dme"], 6), families=np.tile(list("abcdef"), 2))


def own_species(identities, repeated=()):
    rows = np.r_[np.arange(len(identities)), np.repeat(repeated, 50).astype(int)]
    matches = pa.table({"precursor": rows, "identity": np.array(identities, float)[rows]})
    return find_own_species(MEMBERS, np.ones(12), matches)


def test_exact_matches_name_the_species_and_a_relatives_do_not():
    assert own_species([1, 1, 1, 1]) == "cel"
    assert own_species([1, 1, 1, 0.95, 0.94, 0.96]) is None
    assert own_species([]) is None


def test_copies_of_repeats_do_not_tell_against_the_own_species():
    identities = [1, 1, 1, 0.85, 0.9, 0.96]
    assert own_species(identities, repeated=[5]) == "cel"
    assert own_species(identities) is None


def test_a_better_studied_sister_is_not_the_own_species():
    assert own_species([1, 1, 1, 0.99, 0.99, 0.99, 1, 1, 1, 1]) == "dme"


@pytest.mark.parametrize(
    ("animals", "plants", "kingdom"),
    [(3, 0, "animal"), (1, 5, "plant"), (2, 2, None), (0, 0, None)],
)
def test_a_kingdom_needs_a_clear_lead(animals, plants, kingdom):
    families = np.arange(animals + plants)
    assert find_kingdom(families, families >= animals, 1) == kingdom


def test_options_choose_among_the_positives(tmp_path, precursors):
    names = ["cel-mir-1", "dme-mir-2", "ath-MIR156", "osa-MIR160"]
    path = Path(tmp_path, "given.fa")
    path.write_text("".join(map(">{}\n{}\n".format, names, precursors.values(), strict=False)))

    def species(**options):
        return Reference.read(path, None, None, Taxa(**options)).positives.members.species.tolist()

    assert species(clade="virus") == ["cel", "dme"]
    assert species(clade="plant") == ["ath", "osa"]
    assert species(species=("osa",), own_species="cel") == ["cel", "osa"]
    with pytest.raises(InputError, match="--species"):
        species(species=("hsa",))
    with pytest.raises(InputError, match="--own-species"):
        species(own_species="hsa")


@pytest.mark.parametrize(
    ("genus", "clade"),
    [
        ("Homo", "Catarrhini"),
        ("Danio", "Teleostei"),
        ("Gallus", "Archosauria"),
        ("Drosophila", "Holometabola"),
        ("Caenorhabditis", "Nematoda"),
        ("Oryza", "Poaceae"),
    ],
)
def test_most_of_a_genus_families_and_a_stray_one_tell_its_clade(genus, clade):
    holders = shipped_profiles().genera_of_family
    own = sorted(family for family, genera in holders.items() if genus in genera)
    stray = next(
        name for name in sorted(holders) if of_another_branch(holders[name], lineages()[genus])
    )
    found = {family for number, family in enumerate(own) if number % 10} | {stray}
    lineage = find_lineage(found, holders)
    assert clade in lineage and lineage == lineages()[genus][: len(lineage)]
    expected = expected_families(lineage, holders)
    assert stray not in expected and len(expected.keys() & own) >= 0.8 * len(expected) > 10


def test_no_family_tells_no_lineage():
    holders = shipped_profiles().genera_of_family
    assert find_lineage(set(), holders) == () and expected_families((), holders) == {}
