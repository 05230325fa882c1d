"""Profiles of families: the letters of both arms, how far apart they lie, and which is the guide.

A family has one profile for each group of alike members, such as a paralogue's orthologues.
"""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numba import njit

from mirscan.arrays import first_of_each
from mirscan.reference.matures import KEY, LENGTH, key_of
from mirscan.sequence.alphabet import LETTER_COUNT, N, Ragged
from mirscan.sequence.words import count_mismatches

MOST_MISMATCHES = 2, 5  # between a profile's first member and another: in the guide, and the star
FULL = 255  # the stored frequency of a letter that every member has


class Members(NamedTuple):
    """Precursors with their arms. `build_profiles` needs no more than this."""

    codes: Ragged
    names: np.ndarray
    families: np.ndarray
    gene_names: np.ndarray  # what the field calls the gene, such as mir-125 in the family mir-10
    species: np.ndarray  # codes
    genera: np.ndarray
    plant: np.ndarray
    spans: np.ndarray  # by side
    placed: np.ndarray  # whether a mature or a relative placed the arms, and not a prediction
    guides: np.ndarray  # from 1 if the 5p arm is the guide, to -1; 0 if nothing tells
    weights: np.ndarray  # below 1 for a hairpin's minor cuts, and for its antisense gene


@dataclass(frozen=True)
class Profiles:
    """Arrays with a row for each profile, and then with one for each holder of a profile."""

    frequencies: np.ndarray  # by side, base and letter
    lengths: np.ndarray  # by side
    distances: np.ndarray  # the least and the most from the 5p arm's start to the 3p arm's
    tails: np.ndarray  # the most that a member extends before and after its arms
    guides: np.ndarray
    support: np.ndarray  # the log of its members' summed weights
    placed: np.ndarray
    plant: np.ndarray
    families: np.ndarray
    gene_names: np.ndarray
    names: np.ndarray  # of the first member

    holder_profiles: np.ndarray
    holder_species: np.ndarray
    holder_genera: np.ndarray

    def __len__(self) -> int:
        return len(self.names)

    @property
    def guide_sides(self) -> np.ndarray:
        return (self.guides < 0).astype(np.int64)

    @cached_property
    def consensus(self) -> np.ndarray:
        """A word for each side."""
        return pack_letters(self.frequencies.argmax(axis=3) + 1)

    @cached_property
    def genera_of_family(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        families = self.families[self.holder_profiles].tolist()
        for family, genus in zip(families, self.holder_genera.tolist(), strict=True):
            found.setdefault(family, set()).add(genus)
        return found

    def arrays(self) -> dict[str, np.ndarray]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def subset(self, kept: np.ndarray) -> Self:
        held = kept[self.holder_profiles]
        chosen = {k: v[held if k.startswith("holder") else kept] for k, v in self.arrays().items()}
        chosen["holder_profiles"] = (np.cumsum(kept) - 1)[chosen["holder_profiles"]]
        return replace(self, **chosen)


def build_profiles(members: Members) -> tuple[Profiles, np.ndarray]:
    """The profiles, and each member's."""
    letters, sides = arm_letters(members.codes, members.spans[..., 0]), (members.guides < 0) * 1
    words = np.take_along_axis(pack_letters(letters), np.column_stack([sides, 1 - sides]), axis=1)
    family = np.unique(members.families, return_inverse=True)[1]
    kinds = ((family * 2 + sides) * 2 + members.placed) * 4**KEY + key_of(words[:, 0], 1)
    # The commonest sequences found the profiles, so that each lies in the middle of its members.
    _, alike, copies = np.unique(words @ [3, 1], return_inverse=True, return_counts=True)
    order = np.lexsort((-copies[alike], -members.weights, kinds))
    founders = np.empty(len(order), np.int64)
    founders[order] = order[_cluster(kinds[order], words[order])]
    first, profile = np.unique(founders, return_inverse=True)

    def extreme(function: np.ufunc, values: np.ndarray) -> np.ndarray:
        found = values[first]
        function.at(found, profile, values)
        return found.astype(np.int16)

    distances = np.diff(members.spans[..., 0])[:, 0]
    tails = np.column_stack(
        [members.spans[:, 0, 0], members.codes.lengths - members.spans[:, 1, 1]]
    )
    holders = first_of_each(
        profile * len(order) + np.unique(members.species, return_inverse=True)[1]
    )
    return Profiles(
        frequencies=_frequencies(letters, profile),
        lengths=_commonest(np.diff(members.spans)[..., 0], profile).astype(np.int8),
        distances=np.column_stack([extreme(f, distances) for f in (np.minimum, np.maximum)]),
        tails=extreme(np.maximum, tails.clip(0)),
        guides=(np.bincount(profile, members.guides) / np.bincount(profile)).astype(np.float32),
        support=np.log(np.bincount(profile, members.weights)).astype(np.float32),
        placed=members.placed[first],
        plant=members.plant[first],
        families=members.families[first],
        gene_names=_commonest(members.gene_names[:, None], profile)[:, 0],
        names=members.names[first],
        holder_profiles=profile[holders],
        holder_species=members.species[holders],
        holder_genera=members.genera[holders],
    ), profile


def arm_letters(codes: Ragged, starts: np.ndarray) -> np.ndarray:
    """LENGTH letters from each of a row's starts, with N past its ends."""
    at = starts[..., None] + np.arange(LENGTH)
    inside = (at >= 0) & (at < codes.lengths[:, None, None])
    return np.where(inside, codes.values.take(at + codes.offsets[:-1, None, None], mode="clip"), N)


def pack_letters(letters: np.ndarray) -> np.ndarray:
    """The last axis as a word, in which N is A."""
    return (letters.astype(np.int64) - 1).clip(0) @ 4 ** np.arange(LENGTH - 1, -1, -1)


def _frequencies(letters: np.ndarray, profile: np.ndarray) -> np.ndarray:
    cells = (profile[:, None] * 2 * LENGTH + np.arange(2 * LENGTH)) * LETTER_COUNT
    size = (profile.max() + 1) * 2 * LENGTH * LETTER_COUNT
    counts = np.bincount((cells + letters.reshape(len(cells), -1)).ravel(), minlength=size)
    # Twenty mammals that agree should not drown the one that differs.
    weights = np.sqrt(counts.reshape(-1, 2, LENGTH, LETTER_COUNT)[..., 1:], dtype=np.float32) + 1e-4
    return (FULL * weights / weights.sum(axis=3, keepdims=True)).round().astype(np.uint8)


def _commonest(values: np.ndarray, profile: np.ndarray) -> np.ndarray:
    """For each profile and column."""
    columns = []
    for column in values.T:
        numbers = np.unique(column, return_inverse=True)[1]
        _, pair, counts = np.unique(
            profile * len(column) + numbers, return_inverse=True, return_counts=True
        )
        columns.append(column[first_of_each(profile, -counts[pair])])
    return np.column_stack(columns)


@njit(cache=True)
def _cluster(kinds: np.ndarray, words: np.ndarray) -> np.ndarray:
    """Each row's founder: the first of its kind that is like it and has none of its own."""
    founders, so_far, count = np.arange(len(kinds)), np.empty(len(kinds), np.int64), 0
    for row in range(len(kinds)):
        count *= row > 0 and kinds[row] == kinds[row - 1]
        for other in so_far[:count]:
            if (
                count_mismatches(words[row, 0], words[other, 0]) <= MOST_MISMATCHES[0]
                and count_mismatches(words[row, 1], words[other, 1]) <= MOST_MISMATCHES[1]
            ):
                founders[row] = other
                break
        so_far[count] = row
        count += founders[row] == row
    return founders
