"""From given precursors and matures to profiles, and from profiles to hits."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

from mirscan.reference import matching
from mirscan.reference.known import Known
from mirscan.reference.matures import LENGTH, locate_matures
from mirscan.reference.members import Relatives, describe_members
from mirscan.reference.names import describe_names
from mirscan.reference.profiles import build_profiles, pack_letters
from mirscan.reference.shipped import shipped_profiles
from mirscan.sequence.alphabet import encode
from mirscan.sequence.words import words_of

LET_7 = "UGAGGUAGUAGGUUGUAUAGUU"


@pytest.fixture
def rna():
    generator = np.random.default_rng(3)
    return lambda length: "".join(generator.choice(list("ACGU"), length))


def table(entries):
    names = [header.split()[0] for header in entries]
    return pa.table({"name": names, "header": list(entries), "sequence": list(entries.values())})


def changed(sequence, positions):
    other = dict(zip("ACGU", "GUAC", strict=True))
    return "".join(other[x] if i in positions else x for i, x in enumerate(sequence))


def star_of(mature):
    """With an overhang of two bases at each 3' end."""
    return changed(mature[:-2], {9})[::-1].translate(str.maketrans("ACGU", "UGCA")) + "CA"


def hairpin(mature, loop=14):
    return "CC" + mature + "A" * loop + star_of(mature) + "CC"


def members_of(precursors, matures):
    known = Known(table(precursors), Path("given.fa"))
    return describe_members(known, table(matures), Relatives())[0]


def test_given_matures_are_placed_in_their_own_species(rna):
    precursors = table({f"{x}-let-7": rna(5) + LET_7 + rna(50) for x in ("aaa", "bbb")})
    species = describe_names(precursors)["species"]
    found = locate_matures(precursors, species, table({"empty": "", "aaa-let-7-5p": LET_7}))
    assert found.to_pylist() == [{"precursor": 0, "mature": 1, "start": 5, "end": 27}]
    assert len(locate_matures(precursors, species, table({"mine": LET_7}))) == 2


@pytest.mark.parametrize(
    ("five", "three", "guide"),
    [
        ("aaa-miR-1", None, 1),
        (None, "aaa-miR-1", -1),
        ("aaa-miR-1*", None, -1),
        ("aaa-miR-1", "aaa-miR-1*", 1),
        ("Aaa-Mir-1_5p*", "Aaa-Mir-1_3p", -1),
        ("aaa-miR-1-star", "aaa-miR-1", -1),
        ("aaa-miR-1-5p MIMAT0020301", "aaa-miR-1-3p MIMAT0000003", -1),
        ("aaa-miR-1-5p MIMAT0000003", "aaa-miR-1-3p MIMAT0000004", 0),
    ],
)
def test_the_names_tell_the_guide_and_the_star_pairs_with_it(five, three, guide):
    given = {name: arm for name, arm in ((five, LET_7), (three, star_of(LET_7))) if name}
    members = members_of({"aaa-mir-1": hairpin(LET_7)}, given)
    assert members.guides.tolist() == [guide]
    assert members.spans.tolist() == [[[2, 24], [38, 60]]]


def test_alike_members_share_a_profile_and_another_seed_gets_its_own():
    matures = [LET_7, LET_7, changed(LET_7, {18}), changed(LET_7, {3})]
    names = [f"{code}-let-7" for code in ("aaa", "bbb", "ccc", "ddd")]
    loops = 14, 20, 11, 14
    members = members_of(
        dict(zip(names, map(hairpin, matures, loops, strict=True), strict=True)),
        dict(zip(names, matures, strict=True)),
    )
    profiles, profile = build_profiles(members)
    assert profile.tolist() == [0, 0, 0, 1]
    assert profiles.distances.tolist() == [[33, 42], [36, 36]]
    assert profiles.consensus[0, 0] == pack_letters(encode([LET_7[:LENGTH]]).values)
    assert profiles.genera_of_family == {"let-7": {"aaa", "bbb", "ccc", "ddd"}}
    assert profiles.subset(np.array([False, True])).genera_of_family == {"let-7": {"ddd"}}


def test_a_hit_says_where_and_how_alike(rna):
    profiles = build_profiles(members_of({"aaa-let-7": hairpin(LET_7)}, {"aaa-let-7": LET_7}))[0]
    matcher = matching.ProfileMatcher(profiles, np.ones(1, bool))

    def guide_bits(gene, loop=14):
        hits = matcher.search(encode([rna(300) + gene + rna(300)]).values)
        assert hits.starts.tolist() == [[302, 324 + loop]] * len(hits.starts)
        return hits.bits[:, 0].max(initial=0)

    exact = guide_bits(hairpin(LET_7))
    assert guide_bits(hairpin(LET_7, 25), 25) == exact
    outside_seed, in_seed = (guide_bits(hairpin(changed(LET_7, {base}))) for base in (10, 4))
    assert exact > outside_seed > in_seed > 0
    assert guide_bits(LET_7 + "A" * 100) == 0  # a target, which has no star


def test_a_gene_is_found_once_wherever_a_block_ends(rna, monkeypatch):
    profiles = build_profiles(members_of({"aaa-let-7": hairpin(LET_7)}, {"aaa-let-7": LET_7}))[0]
    matcher = matching.ProfileMatcher(profiles, np.ones(1, bool))
    letters = encode([rna(400) + hairpin(LET_7, 30) + rna(400)]).values
    whole = matcher.search(letters)
    assert len(whole.profile)
    for size in range(380, 500):
        monkeypatch.setattr(matching, "BLOCK", size)
        assert all(map(np.array_equal, matcher.search(letters), whole, strict=True))


def test_the_index_proposes_what_comparing_every_word_does():
    generator, arms = np.random.default_rng(0), shipped_profiles().consensus.ravel()[::9]
    letters = (arms[:, None] >> 2 * np.arange(LENGTH)[::-1] & 3).astype(np.uint8) + 1
    text = letters[generator.integers(len(arms), size=200)].ravel()
    text = np.where(generator.random(len(text)) < 0.22, generator.integers(1, 5, len(text)), text)
    text[::500] = 0
    lenient = generator.random(len(arms)) < 0.5

    windows = np.lib.stride_tricks.sliding_window_view(text, LENGTH)
    differs = windows[:, None] != letters
    has_key = [~differs[..., first : first + size].any(axis=2) for first, size in matching.KEYS]
    allowed = np.where(has_key[0] & lenient, matching.WIDE_GUIDE_MISMATCHES, matching.MISMATCHES)
    alike = np.any(has_key, axis=0) & (differs.sum(axis=2) <= allowed)
    expected = np.argwhere(alike & windows.all(axis=1)[:, None]).tolist()

    words = words_of(encode(["".join("NACGU"[code] for code in text)]), LENGTH)
    found = matching._find_anchors(words, matching._index(arms, lenient))
    assert sorted(map(list, found)) == expected and len(expected) > 100


def test_simple_words_are_less_surprising_and_the_chances_are_honest():
    words = np.random.default_rng(0).integers(4**LENGTH, size=5000)
    bits = np.array([matching.surprisal(word) for word in words])
    assert np.exp2(2 * LENGTH - bits).mean() == pytest.approx(1, abs=0.2)
    assert matching.surprisal(pack_letters(encode(["UG" * 10 + "U"]).values)) < np.median(bits) - 15
