"""What a genome is compared with: the shipped families, or the user's precursors in their place."""

from dataclasses import dataclass, field
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mirscan.errors import InputError, UsageError
from mirscan.reference import shipped
from mirscan.reference.known import SHORTEST, Known
from mirscan.reference.members import Relatives, describe_members
from mirscan.reference.profiles import Members, Profiles, build_profiles
from mirscan.reference.taxonomy import common_lineage, is_ancient
from mirscan.sequence.fasta import read_sequences
from mirscan.settings import NO_SPECIES, Taxa


@dataclass(frozen=True)
class Positives:
    """The user's precursors. Elsewhere, a `precursor` is an index into `members`."""

    file: Known  # all of them
    allowed: np.ndarray  # those that the options leave, which are the members
    members: Members
    given: np.ndarray  # by member and side: whether a given mature is that arm
    profile: np.ndarray  # of each member
    clades: np.ndarray


@dataclass(frozen=True)
class Reference:
    profiles: Profiles
    positives: Positives | None = None
    negatives: Known | None = field(default=None, compare=False)

    @classmethod
    def read(
        cls, positives: Path | None, matures: Path | None, negatives: Path | None, taxa: Taxa
    ) -> Self:
        others = Known.read(negatives, in_pieces=True) if negatives else None
        if positives is None:
            return cls(_shipped_within(taxa), None, others)
        file = Known.read(positives)
        allowed = _allowed(file, taxa)
        known = file if allowed.all() else file.subset(allowed)
        members, given = describe_members(
            known, matures and _read_matures(matures), _shipped_relatives()
        )
        profiles, profile = build_profiles(members)
        return cls(
            profiles,
            Positives(file, allowed, members, given, profile, known.column("clade")),
            others,
        )

    @property
    def name(self) -> str:
        return self.positives.file.path.name if self.positives else shipped.NAME

    @cached_property
    def checksum(self) -> str:
        """Of everything that a search depends on."""
        checksum = sha256(self.positives.file.checksum.encode() if self.positives else b"")
        for array in self.profiles.arrays().values():
            checksum.update(array.tobytes())
        return checksum.hexdigest()

    @cached_property
    def genera_of_family(self) -> dict[str, set[str]]:
        """One species' file does not show that let-7 is ancient, so the shipped holders count."""
        elsewhere = shipped.shipped_profiles().genera_of_family
        own = self.profiles.genera_of_family
        return {family: genera | elsewhere.get(family, set()) for family, genera in own.items()}

    @cached_property
    def breadth(self) -> np.ndarray:
        """For each profile, the genera that have its family."""
        return np.array(
            [len(self.genera_of_family[name]) for name in self.profiles.families.tolist()]
        )

    @cached_property
    def curated(self) -> np.ndarray:
        """For each profile, whether its family is among the shipped ones."""
        return np.isin(self.profiles.families, shipped.shipped_profiles().families)

    @cached_property
    def ancient(self) -> np.ndarray:
        """For each profile, whether its family is spread too widely for any transposon."""
        holders = shipped.shipped_profiles().genera_of_family
        return np.isin(
            self.profiles.families, [f for f in holders if is_ancient(common_lineage(holders[f]))]
        )


def of_clade(clades: np.ndarray, species: np.ndarray, clade: str) -> np.ndarray:
    """Viruses are processed by their hosts' enzymes, and unnamed sequences are the user's own."""
    unnamed = (clades == "") & ((species == "") | (clades == "").all())
    return (clades == clade) | unnamed | ((clades == "animal") & (clade == "virus"))


def _allowed(known: Known, taxa: Taxa) -> np.ndarray:
    present, named = known.column("species"), dict.fromkeys(taxa.species, "--species")
    if taxa.own_species not in (None, NO_SPECIES):
        named[str(taxa.own_species)] = "--own-species"
    for code, flag in named.items():
        if code not in present:
            raise InputError(f"{known.path}: no name starts with '{code}-'; check {flag}")
    if taxa.species:
        return np.isin(present, list(named))
    if not taxa.clade:
        return np.ones(len(known), bool)
    allowed = of_clade(known.column("clade"), present, taxa.clade) | (present == taxa.own_species)
    if not allowed.any():
        raise InputError(f"{known.path}: it has no {taxa.clade} precursor; check --clade")
    return allowed


def _shipped_within(taxa: Taxa) -> Profiles:
    profiles = shipped.shipped_profiles()
    if not taxa.species:
        return profiles
    for code in set(taxa.species) - set(profiles.holder_species):
        raise UsageError(f"the shipped families have no species {code!r}; check --species")
    holders = profiles.holder_profiles[np.isin(profiles.holder_species, taxa.species)]
    return profiles.subset(np.isin(np.arange(len(profiles)), holders))


def _shipped_relatives() -> Relatives:
    names = map(shipped.shipped_names, ("synonyms", "genera"))
    return Relatives(shipped.shipped_profiles(), shipped.shipped_matcher(), *names)


def _read_matures(path: Path) -> pa.Table:
    matures = read_sequences(path)
    if np.median(pc.binary_length(matures["sequence"])) >= SHORTEST:
        raise InputError(f"{path}: most sequences are too long; supply matures, not precursors")
    return matures
