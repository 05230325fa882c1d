"""Profiles of the animal families of MirGeneDB, and of the plant families of miRBase."""

import re
from collections import Counter, defaultdict

import numpy as np
import pyarrow as pa

from mirscan.reference.known import Known
from mirscan.reference.matching import ProfileMatcher
from mirscan.reference.members import Relatives, describe_members, like_shipped
from mirscan.reference.profiles import Members, build_profiles
from mirscan.reference.shipped import FILE
from mirscan.sequence.alphabet import Ragged, gather
from mirscan.sequence.fasta import read_sequences
from training import mirbase
from training.cut_sites.examples import CURATED

PRECURSORS, MATURES = "mirgenedb/precursors.fa.gz", "mirgenedb/mature.fa.gz"
INPUTS = PRECURSORS, MATURES, CURATED, mirbase.HAIRPINS, mirbase.MATURES
SEEN = "Every family that two or more genera have: MirGeneDB's of animals, and miRBase's of plants."
LEFT_OUT = (
    "Plant entries whose mature has no partner, or is unlike its family's in every other genus."
)

FEWEST_GENERA = 2
# miRBase numbers these apart, though their matures differ by a base or two.
PLANT_SYNONYMS = {"MIR157": "MIR156", "MIR165": "MIR166", "MIR170": "MIR171"}
SYNONYM_BITS, SYNONYM_SHARE = 36, 0.6  # of a match, and of a name's entries that must have one
CURATED_BITS = 70  # an entry that matches so well is the very gene that MirGeneDB has renamed

__all__ = ["FILE", "INPUTS", "LEFT_OUT", "SEEN", "build"]


def build(data, output):
    everything, matures = (
        Known.read(data / mirbase.HAIRPINS),
        read_sequences(data / mirbase.MATURES),
    )
    genera = _genera_of_codes(data, everything)
    curated = Known.read(data / PRECURSORS)
    animals = describe_members(curated, _with_stars(data), Relatives(genera=genera), predict=False)[
        0
    ]
    plants = everything.subset(everything.column("clade") == "plant")
    plants = describe_members(plants, matures, Relatives(synonyms=PLANT_SYNONYMS), predict=False)[0]
    profiles = build_profiles(_shared(_joined(animals, plants)))[0]

    matcher = ProfileMatcher(profiles, np.ones(len(profiles), bool))
    synonyms, gene_names = _names_in_mirbase(everything, profiles, matcher)
    arrays = {
        f"profiles/{k}": v for k, v in (profiles.arrays() | {"gene_names": gene_names}).items()
    }
    names = {"synonyms": synonyms | PLANT_SYNONYMS, "genera": genera}
    arrays |= {f"names/{kind}": np.array(sorted(pairs.items())) for kind, pairs in names.items()}
    with output.open("wb") as handle:
        np.savez_compressed(handle, **arrays)
    return sorted(set(profiles.families))


def _genera_of_codes(data, everything):
    """MirGeneDB's codes keep their capital, since miRBase gives some to other species."""
    headers = read_sequences(data / CURATED)["header"].to_pylist()
    curated = {header[:3]: re.search(r" species=([A-Za-z]+)", header)[1] for header in headers}
    named = zip(
        everything.column("species").tolist(), everything.column("genus").tolist(), strict=True
    )
    return curated | {code: genus for code, genus in named if code and genus}


def _with_stars(data):
    """MirGeneDB's file of matures lacks the stars, which the flanked precursors show."""
    stars = [
        {
            "name": f"{record['name']}_{arm}*",
            "header": "",
            "sequence": record["sequence"][int(first) - 1 : int(last)],
        }
        for record in read_sequences(data / CURATED).to_pylist()
        for arm, first, last in re.findall(r" ([35]p)\*=(\d+)-(\d+)", record["header"])
    ]
    return pa.concat_tables([read_sequences(data / MATURES), pa.Table.from_pylist(stars)])


def _joined(one, other):
    codes = Ragged(
        np.r_[one.codes.values, other.codes.values],
        np.r_[one.codes.offsets, one.codes.offsets[-1] + other.codes.offsets[1:]],
    )
    return Members(codes, *(np.concatenate(pair) for pair in zip(one[1:], other[1:], strict=True)))


def _shared(members):
    holders = defaultdict(set)
    for family, genus in zip(
        members.families[members.placed], members.genera[members.placed], strict=True
    ):
        holders[family].add(genus)
    kept = members.placed & np.array(
        [len(holders[family]) >= FEWEST_GENERA for family in members.families]
    )
    starts, ends = members.codes.offsets[:-1][kept], members.codes.offsets[1:][kept]
    return Members(
        gather(members.codes.values, starts, ends), *(column[kept] for column in members[1:])
    )


def _names_in_mirbase(everything, profiles, matcher):
    """The family of each other name in miRBase, and what it mostly calls each profile's gene."""
    families, plant = everything.column("family"), everything.column("clade") == "plant"
    rows, _, profile, bits = like_shipped(everything, families, plant, profiles, matcher)
    renamed = set(families[rows[(bits >= CURATED_BITS) & ~plant[rows]]].tolist())
    rows, profile = rows[bits >= SYNONYM_BITS], profile[bits >= SYNONYM_BITS]
    entries, shipped = Counter(families.tolist()), set(profiles.families.tolist())
    links = Counter(zip(families[rows].tolist(), profiles.families[profile].tolist(), strict=True))
    matched = Counter(families[rows].tolist())
    synonyms = {
        name: family
        for (name, family), count in links.items()
        if name not in shipped
        and count >= SYNONYM_SHARE * (matched if name in renamed else entries)[name]
        and re.fullmatch(r"(mir-|MIR|l..-|iab-)\d+", name)
    }
    votes = defaultdict(Counter)
    for name, index in zip(families[rows].tolist(), profile.tolist(), strict=True):
        if synonyms.get(name, name) == profiles.families[index] and not profiles.plant[index]:
            votes[index][name] += 1
    names = [
        max(sorted(votes[index]), key=votes[index].get, default=own)
        for index, own in enumerate(profiles.families.tolist())
    ]
    return synonyms, np.array(names)
