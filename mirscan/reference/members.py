"""The arms and the guide strand of each known precursor, from the best source that has them.

The sources are, in order: a given mature, a shipped family, and the model of cut sites.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numba import njit

from mirscan.arrays import blocks, first_of_each, ratio
from mirscan.duplex.pairing import find_star
from mirscan.duplex.stars import (
    LONGEST_FOLDED,
    duplexes_holding,
    fold_bare,
    paired_stars,
    rough_arms,
)
from mirscan.reference.known import Known
from mirscan.reference.matching import SUPPORT_BITS, ProfileMatcher
from mirscan.reference.matures import LENGTH, locate_matures
from mirscan.reference.profiles import Members, Profiles
from mirscan.sequence.alphabet import Ragged, encode
from mirscan.sequence.intervals import shared_length, spans_of

LONGEST_ANIMAL_MEDIAN = 120  # tells the kingdom of precursors whose names do not
ARM_LENGTHS = 19, 25
SNAPPED = 3  # a star that ends this near its precursor's end was cut there
RELATIVE_BITS = 34  # of a shipped profile's match; less will do within the entry's own family
NAMED_FAMILY_BITS = 14
MINOR_WEIGHT = 0.05
COMPARED_NAME = 32  # characters
ACCESSION = re.compile(r"\bMIMAT(\d+)")
NUMBERED_TOGETHER = 3  # accessions this close were given at once, and tell nothing


class Relatives(NamedTuple):
    """What is already known, which is nothing while the shipped families are being built."""

    profiles: Profiles | None = None
    matcher: ProfileMatcher | None = None
    synonyms: Mapping[str, str] = frozendict()
    genera: Mapping[str, str] = frozendict()


def describe_members(
    known: Known, matures: pa.Table | None, relatives: Relatives, predict: bool = True
) -> tuple[Members, np.ndarray]:
    """The members, and which of each one's arms are given matures."""
    named_families, clades = known.column("family"), known.column("clade")
    families = _one_name_each(known, relatives.synonyms)
    is_long = np.median(known.codes.lengths) > LONGEST_ANIMAL_MEDIAN
    plant = (clades == "plant") | ((clades == "") & is_long)

    spans, given, told, by_number = _given_arms(known, matures, plant)
    placed, guides = given.any(axis=1), told.copy()
    if relatives.profiles and relatives.matcher:
        rows, found, profile, _ = like_shipped(
            known, families, plant, relatives.profiles, relatives.matcher
        )
        spans[rows[~placed[rows]]] = found[~placed[rows]]
        placed[rows] = True
        guides[rows] = np.where(
            told[rows] == 0, np.sign(relatives.profiles.guides[profile]), told[rows]
        )
    guides = _by_family(np.where(guides == 0, by_number, guides), families) * placed
    for kingdom, chosen in (("animal", ~plant), ("plant", plant)):
        rows = np.flatnonzero(chosen & ~placed & predict)
        for block in blocks(len(rows)):
            spans[rows[block]] = rough_arms(
                encode(known.table["sequence"].take(rows[block])), kingdom
            )
    names, species = known.table["name"].to_numpy().astype(str), known.column("species")
    genera = _genera(known, relatives.genera)
    is_minor = pc.match_substring_regex(known.table["name"], r"-(as|v[2-9])(_|$)").to_numpy()
    weights = np.where(is_minor, MINOR_WEIGHT, 1)
    return Members(
        known.codes,
        names,
        families,
        named_families,
        species,
        genera,
        plant,
        spans,
        placed,
        guides,
        weights,
    ), given


def is_curated(names: pa.ChunkedArray) -> np.ndarray:
    """MirGeneDB's, which alone capitalises like this."""
    return pc.match_substring_regex(
        names, r"^[A-Z][a-z]{2}-(Mir-|Let-|Bantam|Iab-|Novel-)"
    ).to_numpy()


def _one_name_each(known: Known, synonyms: Mapping[str, str]) -> np.ndarray:
    families = known.column("family")
    renamed = np.array([synonyms.get(family, family) for family in families.tolist()])
    return np.where(is_curated(known.table["name"]), families, renamed)


def _genera(known: Known, genus_of_code: Mapping[str, str]) -> np.ndarray:
    """A species of no known genus is a genus of its own."""
    species = known.column("species")
    codes = np.where(is_curated(known.table["name"]), np.strings.capitalize(species), species)
    looked_up = np.array([genus_of_code.get(code, code) for code in codes.tolist()])
    return np.where(known.column("genus") == "", looked_up, known.column("genus"))


def _given_arms(
    known: Known, matures: pa.Table | None, plant: np.ndarray
) -> tuple[np.ndarray, ...]:
    """Spans, which of them were given, and the guide as the names and as the accessions tell it."""
    count = len(known)
    spans, given = np.zeros((count, 2, 2), np.int64), np.zeros((count, 2), bool)
    if matures is None:
        return spans, given, np.zeros(count), np.zeros(count)
    found = _two_best(locate_matures(known.table, known.names["species"], matures), known, matures)
    rows, places = found["precursor"].to_numpy(), spans_of(found)
    stars, sides = _find_stars(known.codes, rows, places)
    paired = np.bincount(rows, minlength=count)[rows] == 2
    sides[paired] = (places[:, 0] * 2 > np.bincount(rows, places[:, 0])[rows])[paired]
    # A long hairpin can have a second stretch that pairs as well, so there its fold decides.
    long = np.flatnonzero(plant[rows] & ~paired & (known.codes.lengths[rows] <= LONGEST_FOLDED))
    hairpins, arms = (
        fold_bare(known.table["sequence"].take(rows[long])),
        (places[long], sides[long]),
    )
    folded, fits = paired_stars(duplexes_holding(hairpins, *arms), *arms)
    stars[long[fits]] = folded[fits]
    spans[rows, 1 - sides] = stars
    spans[rows, sides], given[rows, sides] = places, True

    used, towards = matures.take(found["mature"]), 1 - 2 * sides
    is_star = pc.match_substring_regex(used["name"], r"\*|[-_]star$").to_numpy()
    told = np.sign(np.bincount(rows, towards * np.where(is_star, -1, 1), count))
    # The arm that miRBase numbered long before the other is the one that was found first.
    numbers = [int(x[1]) if (x := ACCESSION.search(h)) else 0 for h in used["header"].to_pylist()]
    lead = np.bincount(rows, -towards * np.array(numbers, np.int64) * paired, count)
    return spans, given, told, np.sign(lead) * (abs(lead) >= NUMBERED_TOGETHER)


def _two_best(found: pa.Table, known: Known, matures: pa.Table) -> pa.Table:
    """A precursor can hold its paralogues' matures too. Its own are those most like it in name."""
    rows, places = found["precursor"].to_numpy(), spans_of(found)
    ours, theirs = (
        pc.utf8_lower(table["name"]).to_numpy().astype(f"U{COMPARED_NAME}")[found[column]]
        for table, column in ((known.table, "precursor"), (matures, "mature"))
    )
    same = (ours.view(np.uint32) == theirs.view(np.uint32)).reshape(-1, COMPARED_NAME)
    likeness = same.cumprod(axis=1, dtype=np.uint8).sum(axis=1, dtype=np.int64)
    keys = -likeness, found["mature"].to_numpy()
    best = first_of_each(rows, *keys)
    leader = best[np.searchsorted(rows[best], rows)]
    # The other arm of a palindrome is only a paralogue's mature if its name is less alike.
    apart = np.flatnonzero(
        (shared_length(places, places[leader]) <= 0) & (likeness >= likeness[leader] - 3)
    )
    return found.take(np.r_[best, apart[first_of_each(rows[apart], *(key[apart] for key in keys))]])


@njit(cache=True)
def _find_stars(
    codes: Ragged, rows: np.ndarray, matures: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each mature's star, and its own side."""
    stars, sides = np.empty_like(matures), np.empty(len(rows), np.int64)
    for index, row in enumerate(rows):
        letters, (start, end) = (
            codes.values[codes.offsets[row] : codes.offsets[row + 1]],
            matures[index],
        )
        at = min(start, len(letters) - LENGTH)
        after, before = find_star(letters, at, end, len(letters)), find_star(letters, at, 0, start)
        sides[index] = before[0] > after[0] or len(letters) - end < LENGTH // 2 < start
        _, first, last = before if sides[index] else after
        first = max(0, last - (end - start)) if last - first > ARM_LENGTHS[1] else first
        if sides[index] and first <= SNAPPED and end == len(letters):
            first = 0
        stars[index] = first, max(last, first + ARM_LENGTHS[0])
    return stars, sides


def like_shipped(
    known: Known,
    families: np.ndarray,
    plant: np.ndarray,
    profiles: Profiles,
    matcher: ProfileMatcher,
) -> tuple[np.ndarray, ...]:
    """The precursors that match a profile, with their arms' spans, the profile and the bits."""
    # An arm at the very end must still have a whole word, and no hit may span two precursors.
    padded = encode(pc.binary_join_element_wise(known.table["sequence"], "AAAN", ""))
    hits = matcher.search(padded.values)
    rows, others = np.searchsorted(padded.offsets, hits.starts.T, side="right") - 1
    bits = hits.bits.clip(0).sum(axis=1) + NAMED_FAMILY_BITS * (
        profiles.families[hits.profile] == families[rows]
    )
    accepted = np.flatnonzero(
        (rows == others) & (bits >= RELATIVE_BITS) & (profiles.plant[hits.profile] == plant[rows])
    )
    best = accepted[
        first_of_each(
            rows[accepted], -(bits + SUPPORT_BITS * profiles.support[hits.profile])[accepted]
        )
    ]
    starts, profile = hits.starts[best] - padded.offsets[rows[best], None], hits.profile[best]
    return (
        rows[best],
        np.stack([starts, starts + profiles.lengths[profile]], axis=2),
        profile,
        bits[best],
    )


def _by_family(guides: np.ndarray, families: np.ndarray) -> np.ndarray:
    """Where an entry does not tell, its family's vote counts, though for less."""
    family = np.unique(families, return_inverse=True)[1]
    votes = ratio(np.bincount(family, guides), np.bincount(family, abs(guides)))
    return np.where(guides == 0, votes[family] / 2, guides)
