"""What became of each positive, and of each family that was found or expected."""

from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mirscan.arrays import first_of_each
from mirscan.candidates.schema import Completeness
from mirscan.evidence.protocol import Evidence
from mirscan.hairpins.places import places_at
from mirscan.homology.homology import Homology
from mirscan.homology.lineage import expected_families
from mirscan.homology.species import EXACT
from mirscan.reference.reference import Reference
from mirscan.reference.shipped import shipped_profiles
from mirscan.sequence.genome import Genome
from mirscan.sequence.intervals import is_minus, same_places, spans_of

FATE_OF_TIER = frozendict(listed="listed", below="below the cut-off", repeat="repeat")
FATES = pa.schema(
    [*((name, pa.string()) for name in ("name", "family", "fate", "id")), ("rank", pa.int64())]
)
FAMILIES = pa.schema(
    [
        ("family", pa.string()),
        ("relatives", pa.int64()),  # genera of the lineage that have it
        ("found", pa.bool_()),
        ("loci", pa.int64()),
        ("best_id", pa.string()),
        ("expected", pa.bool_()),
    ]
)


def positive_fates(
    genome: Genome, reference: Reference, homology: Homology, evidence: Evidence, ranked: pa.Table
) -> pa.Table:
    """A positive with several copies is reported at the one that is most like it."""
    if not reference.positives:
        return FATES.empty_table()
    members, matches = reference.positives.members, homology.matches
    # For a precursor of this very species, an inexact match is a paralogue.
    is_own = members.species[matches["precursor"].to_numpy()] == homology.own_species
    matches = matches.filter(~is_own | (matches["identity"].to_numpy() >= EXACT))
    precursor, spans, minus = (
        matches["precursor"].to_numpy(),
        spans_of(matches),
        matches["minus"].to_numpy(),
    )
    fate, locus = (
        np.full(len(members.names), "not in the genome", object),
        np.full(len(members.names), -1),
    )
    fate[
        np.isin(members.names, ranked.filter(pc.field("matched") == "mature")["match"].to_pylist())
    ] = "mature only"
    fate[precursor] = "no hairpin"
    fate[precursor[same_places(spans, homology.repeats)[0]]] = "repeat"
    fate[precursor[evidence.excluded(places_at(genome, spans, minus))]] = "excluded"

    match, row = same_places(spans, genome.spans(ranked))
    family = ranked["family"].fill_null("").to_numpy()[row]
    # A gene of another family, or on the other strand, is not this one.
    same = (minus[match] == is_minus(ranked)[row]) & (
        (family == "") | (family == members.families[precursor[match]])
    )
    match, row = match[same], row[same]
    best = first_of_each(precursor[match], -matches["identity"].to_numpy()[match], row)
    locus[precursor[match[best]]] = row[best]
    found = ranked.select(["id", "rank", "tier"]).take(pa.array(locus, mask=locus < 0))
    fate[locus >= 0] = [FATE_OF_TIER[tier] for tier in found["tier"].drop_null().to_pylist()]
    columns = [members.names, members.families, fate, found["id"], found["rank"]]
    return pa.table(columns, schema=FATES).filter(homology.relevant)


def count_families(homology: Homology, ranked: pa.Table) -> pa.Table:
    """FAMILIES: the expected ones, most widespread first, and then the others."""
    expected = expected_families(homology.lineage, shipped_profiles().genera_of_family)
    genes = ranked.filter(pc.field("family").is_valid())
    names = genes["family"].to_pylist()
    copies, best = (
        Counter(names),
        dict(zip(names[::-1], genes["id"].to_pylist()[::-1], strict=True)),
    )
    rows = [
        (name, expected.get(name), name in copies, copies[name], best.get(name), name in expected)
        for name in sorted(expected | copies, key=lambda name: (-expected.get(name, 0), name))
    ]
    return pa.Table.from_pylist(
        [dict(zip(FAMILIES.names, row, strict=True)) for row in rows], FAMILIES
    )


def completeness(homology: Homology, families: pa.Table) -> Completeness:
    expected = families.filter(pc.field("expected"))
    missing = expected.filter(~pc.field("found"))["family"].to_pylist()
    found = len(expected) - len(missing)
    share = round(found / len(expected), 3) if expected else None
    return Completeness(list(homology.lineage), len(expected), found, share, missing)
