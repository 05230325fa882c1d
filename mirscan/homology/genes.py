"""From hits and matches to genes: one for each place, each with its ends, its arms and its name."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mirscan.arrays import first_of_each, with_columns
from mirscan.hairpins.places import fold_places, places_at
from mirscan.homology.hits import (
    ARM_COLUMNS,
    LONGEST_FOLDED,
    arm_columns,
    arms_of,
    extent,
    fold_hits,
    total_bits,
)
from mirscan.homology.species import EXACT
from mirscan.reference.matures import LENGTH
from mirscan.reference.profiles import Profiles
from mirscan.reference.reference import Positives, Reference
from mirscan.sequence.alphabet import Ragged, decode, encode, gather
from mirscan.sequence.genome import Genome
from mirscan.sequence.intervals import (
    in_genome,
    leaders,
    overlapping,
    same_places,
    shared_length,
    spans_of,
)
from mirscan.sequence.words import LOW_BITS, NO_WORD, row_of_letters, words_of

MOST_INEXACT_PLACES = 2  # of a known precursor that has no exact one
EXACT_ARM_BITS = 38.0
KNOWN_ODDS = 25.0  # what being the very gene adds, so that known genes lead the list
LARGEST_OVERLAP = 10  # of two neighbours
ANTISENSE_BITS, ANTISENSE_GENERA = 66, 3  # a mirror image matches too, but not as well as this
STRAND_CUT_SITE = 0.7
# MirGeneDB marks the few genes that lie opposite a better-known one, and so match its mirror image.
ANTISENSE_MARK, ANTISENSE_COST = r"-as(_|$)", 6
SHORTEST_LOCUS, LONGEST_LOCUS = 44, 1000

# What a hit and a known precursor have in common. Positions are on the genome's axis.
FOUND = pa.schema(
    [
        *((name, pa.int64()) for name in ("profile", "precursor", "low", "high", *ARM_COLUMNS)),
        ("minus", pa.bool_()),
        ("known", pa.bool_()),
        ("placed", pa.bool_()),  # whether the arms are more than a rough guess
        ("guide", pa.float64()),  # as in `Members`
        ("bits", pa.float64()),
        ("odds", pa.float64()),
        ("cut_site", pa.float64()),
    ]
)


def homologs(hits: pa.Table, odds: np.ndarray, profiles: Profiles) -> pa.Table:
    """FOUND."""
    columns = {"precursor": pa.nulls(len(hits)), "known": np.zeros(len(hits), bool), "odds": odds}
    columns |= {"guide": profiles.guides[hits["profile"].to_numpy()], "bits": total_bits(hits)}
    return with_columns(hits, columns).select(FOUND.names).cast(FOUND)


def known_genes(
    genome: Genome,
    reference: Reference,
    positives: Positives,
    matches: pa.Table,
    temperature: float,
) -> pa.Table:
    """FOUND, for the `matches` of the genome's own species that are the very genes."""
    members, matches = positives.members, _exact(matches)
    precursor, minus, places = (
        matches["precursor"].to_numpy(),
        matches["minus"].to_numpy(),
        spans_of(matches),
    )
    inside = members.spans[precursor]
    inside[:, 1] += (np.diff(places)[:, 0] - members.codes.lengths[precursor])[
        :, None
    ]  # a gap in the loop
    arms = np.stack([in_genome(inside[:, side], places, minus) for side in (0, 1)], axis=1)
    guides, given = members.guides[precursor], positives.given[precursor]
    is_guide = np.column_stack([guides >= 0, guides <= 0]) & members.placed[precursor, None]
    intact = np.column_stack(
        [_holds_arm(genome, positives, precursor, arms, minus, side) for side in (0, 1)]
    )
    whole = (intact | ~is_guide).all(axis=1) & (np.diff(extent(arms))[:, 0] <= LONGEST_FOLDED)

    bits = np.where(given | is_guide, EXACT_ARM_BITS, 0)
    columns = {"precursor": precursor, "profile": positives.profile[precursor], "minus": minus}
    columns |= {
        "low": places[:, 0],
        "high": places[:, 1],
        "bits_5p": bits[:, 0],
        "bits_3p": bits[:, 1],
    }
    columns |= {"placed": members.placed[precursor]}
    found = pa.table(columns | {"index": np.arange(len(arms))} | arm_columns(arms)).filter(whole)
    found = fold_hits(genome, found, reference.profiles, temperature).sort_by("index")
    fixed = (given | is_guide)[whole, :, None]
    columns = {
        "known": np.ones(len(found), bool),
        "guide": guides[whole],
        "bits": np.full(len(found), 2 * EXACT_ARM_BITS),
        "odds": KNOWN_ODDS
        + matches["identity"].to_numpy()[whole]
        + given[whole].any(axis=1) / 2
        + members.weights[precursor[whole]],
    }
    found = with_columns(found, columns | arm_columns(np.where(fixed, arms[whole], arms_of(found))))
    return found.select(FOUND.names).cast(FOUND)


def _exact(matches: pa.Table) -> pa.Table:
    """A base may differ between assemblies, but then the gene has few copies, none perfect."""
    matches = matches.filter(matches["identity"].to_numpy() >= EXACT)
    precursor, perfect = matches["precursor"].to_numpy(), matches["identity"].to_numpy() == 1
    alone = (np.bincount(precursor, perfect) == 0) & (np.bincount(precursor) <= MOST_INEXACT_PLACES)
    return matches.filter(perfect | alone[precursor])


def _holds_arm(
    genome: Genome,
    positives: Positives,
    precursor: np.ndarray,
    arms: np.ndarray,
    minus: np.ndarray,
    side: int,
) -> np.ndarray:
    codes, (starts, ends) = positives.members.codes, positives.members.spans[precursor, side].T
    starts, ends = (ends.clip(0, codes.lengths[precursor]) for ends in (starts, ends))
    theirs = decode(
        gather(codes.values, codes.offsets[precursor] + starts, codes.offsets[precursor] + ends)
    )
    ours = genome.around(places_at(genome, arms[:, side], minus))
    return np.array(
        [a in b for a, b in zip(theirs.to_pylist(), ours.to_pylist(), strict=True)], bool
    )


def one_for_each_place(found: pa.Table, profiles: Profiles) -> pa.Table:
    """The best wins its place. Two genes may still share one, if each has a strand of its own."""
    spans, minus, known = (
        extent(arms_of(found)),
        found["minus"].to_numpy(),
        found["known"].to_numpy(),
    )
    this, that = overlapping(spans, spans)
    shared, lengths = shared_length(spans[this], spans[that]), np.diff(spans)[:, 0]
    same_place = 2 * shared >= np.minimum(lengths[this], lengths[that])
    profile = found["profile"].to_numpy()
    holders = np.bincount(profiles.holder_profiles, minlength=len(profiles))[profile]
    distinct = known | (
        (found["bits"].to_numpy() >= ANTISENSE_BITS) & (holders >= ANTISENSE_GENERA)
    )
    # Two known genes that mirror each other are so alike that they can share a profile.
    precursor = found["precursor"].fill_null(-1).to_numpy()
    differ = (profile[this] != profile[that]) | (
        known[this] & known[that] & (precursor[this] != precursor[that])
    )
    rivals = np.where(
        minus[this] == minus[that],
        np.where(known[this] & known[that], same_place, shared > LARGEST_OVERLAP),
        same_place & ~(distinct[this] & distinct[that] & differ),
    )
    is_antisense = np.array(
        [bool(re.search(ANTISENSE_MARK, x)) for x in profiles.names[profile]], bool
    )
    # A stem matches a relative from either strand, so the cut site has a greater say between them.
    order = (
        -found["odds"].to_numpy()
        - np.where(known, 1e3, -ANTISENSE_COST * is_antisense)
        - found["cut_site"].to_numpy() * np.where(known, 0.01, STRAND_CUT_SITE)
    )
    return found.filter(
        leaders(spans, order, (this[rivals], that[rivals])) == np.arange(len(found))
    )


def describe_genes(
    genome: Genome, reference: Reference, found: pa.Table, matches: pa.Table, temperature: float
) -> pa.Table:
    """FOUND, in the genome's order, with a hairpin's columns and what each gene is called."""
    found, profiles = (
        found.sort_by([("low", "ascending"), ("minus", "ascending")]),
        reference.profiles,
    )
    arms, minus, profile = arms_of(found), found["minus"].to_numpy(), found["profile"].to_numpy()
    spans = np.column_stack(
        [
            np.minimum(found["low"], extent(arms)[:, 0]),
            np.maximum(found["high"], extent(arms)[:, 1]),
        ]
    )
    spans = np.where(np.diff(spans) > LONGEST_LOCUS, extent(arms), spans)
    spans += (SHORTEST_LOCUS + 1 - np.diff(spans)).clip(0) // 2 * [-1, 1]
    hairpins = fold_places(genome, spans, minus, temperature)
    columns = {
        "status": pa.array(np.where(found["known"].to_numpy(), "known", "homolog"), pa.string()),
        "family": pa.array(profiles.families[profile], pa.string()),
        **_best_matches(genome, reference, found, hairpins, matches),
    }
    genes = with_columns(
        hairpins, dict(zip(found.column_names, found.columns, strict=True)) | columns
    )
    return genes.append_column(
        "name", pa.array(_names(genes, profiles.gene_names[profile]), pa.string())
    )


def _best_matches(
    genome: Genome, reference: Reference, found: pa.Table, hairpins: pa.Table, matches: pa.Table
) -> dict[str, object]:
    """A whole precursor of the gene's family if one matches, and otherwise its profile's mature."""
    profiles, profile, places = (
        reference.profiles,
        found["profile"].to_numpy(),
        genome.spans(hairpins),
    )
    # A short mature at the hairpin's end is still compared as a whole word.
    minus, codes = found["minus"].to_numpy(), encode(genome.around(hairpins, LENGTH // 4))
    identity = _likeness(codes, profiles.consensus[profile, profiles.guide_sides[profile]])
    names, whole = profiles.names[profile].astype(object), np.zeros(len(found), bool)
    if reference.positives:
        members, precursor = reference.positives.members, matches["precursor"].to_numpy()
        gene, match = same_places(places, spans_of(matches))
        fits = (minus[gene] == matches["minus"].to_numpy()[match]) & (
            members.families[precursor[match]] == profiles.families[profile[gene]]
        )
        gene, match = gene[fits], match[fits]
        is_other = found["precursor"].fill_null(-1).to_numpy()[gene] != precursor[match]
        best = first_of_each(
            gene, is_other, -matches["identity"].to_numpy()[match], precursor[match]
        )
        gene, match = gene[best], match[best]
        names[gene], identity[gene], whole[gene] = (
            members.names[precursor[match]],
            matches["identity"].to_numpy()[match],
            True,
        )
    matched = pa.array(np.where(whole, "precursor", "mature"), pa.string())
    return {
        "match": pa.array(names, pa.string()),
        "identity": identity.round(3),
        "matched": matched,
    }


def _likeness(sequences: Ragged, matures: np.ndarray) -> np.ndarray:
    """The identity of each sequence's word that is most like its mature."""
    words, rows = words_of(sequences, LENGTH), row_of_letters(sequences)
    changes, fewest = words ^ matures[rows], np.full(len(matures), LENGTH)
    mismatches = np.bitwise_count((changes | changes >> 1) & LOW_BITS)
    np.minimum.at(fewest, rows[words != NO_WORD], mismatches[words != NO_WORD])
    return 1 - fewest / LENGTH


def _names(genes: pa.Table, gene_names: np.ndarray) -> list[str]:
    """A known gene keeps its name. Other paralogues are numbered -o1, -o2 and so on, as MirGeneDB
    numbers those of unresolved orthology, by their record's name and their place in it.
    """
    given = [
        re.sub(r"^[A-Za-z][a-z0-9]{2,6}-(?=[A-Za-z])|_pr[ei]$", "", name)
        for name in genes["match"].to_pylist()
    ]
    known, times = (
        genes["known"].to_numpy(),
        Counter(pc.filter(pa.array(given, pa.string()), genes["known"]).to_pylist()),
    )
    stems = [
        name if is_known and times[name] == 1 else None
        for name, is_known in zip(given, known, strict=True)
    ]
    taken = {name.lower() for name in stems if name}
    copies, numbered = (
        Counter(gene_names[[name is None for name in stems]].tolist()),
        Counter[str](),
    )
    names = list(map(str, stems))
    for row in pc.sort_indices(
        genes, [(key, "ascending") for key in ("chrom", "start", "strand")]
    ).to_pylist():
        if stems[row] is None:
            numbered[stem := str(gene_names[row])] += 1
            names[row] = (
                stem
                if copies[stem] == 1 and stem.lower() not in taken
                else f"{stem}-o{numbered[stem]}"
            )
    return names
