"""Whether a hit is a gene. Its rank in the genome, and the length of any list, play no part."""

import numpy as np
import pyarrow as pa

from mirscan.arrays import first_of_each, place_in_group, ratio
from mirscan.homology.hits import arms_of, bits_of, extent, guide_sides, total_bits
from mirscan.reference.profiles import Profiles
from mirscan.reference.reference import Reference
from mirscan.sequence.intervals import leaders

# Log odds for each unit, in animals and in plants, whose cut sites say less. The threshold is set
# on chance hits, which `benchmarks/accuracy/conserved.py` counts.
GUIDE_BIT, STAR_BIT, CUT_SITE, THRESHOLD = (0.32, 0.27), (0.3, 0.2), (1.25, 0.6), (15.5, 13.5)
PAIRED_BASE, ENOUGH_PAIRED = 0.25, 17
LOG_GENERA, ENOUGH_GENERA = (2.6, 1.3), 20
LOG_COPIES, ENOUGH_COPIES = 1.5, 6
LOG_SUPPORT, ANOTHER_BRANCH = 0.5, 3
OVERLOOKED = 4  # the cost of a gene that the positives lack, though they hold this species' others
# A close relative's young genes are as likely here as those of a family in this many genera.
KINSHIP_GENERA = (6, 20)
KIN_BITS, KIN_PSEUDOCOUNT, FULL_KINSHIP = 48, 10, 0.3

# A transposon leaves many poor or alike copies, of which both arms match.
FEWEST_COPIES, COPY_ARM_BITS, NEAR_EXACT_BITS = 5, 14, 69
BASES_FOR_A_CHANCE_COPY = 200_000_000  # so that a large genome's chance hits condemn no family
REPEAT_COPIES, TYPICAL_COPIES, REPEAT_MASKED = 12, 4, 0.5
MOST_GENES_FROM_A_TRANSPOSON = 4


def log_odds(hits: pa.Table, reference: Reference, kinship: np.ndarray | int = 0) -> np.ndarray:
    """That each is a gene of its profile's family, if the genome's lineage has that family."""
    profiles, breadth = reference.profiles, reference.breadth
    profile, rows = hits["profile"].to_numpy(), np.arange(len(hits))
    bits, guide = bits_of(hits), guide_sides(hits, profiles)
    # Entries are copied from species to species in miRBase, so there breadth vouches for less.
    genera = breadth.clip(max=ENOUGH_GENERA) ** np.where(reference.curated, 1, 0.5)
    genera = np.maximum(genera, np.take(KINSHIP_GENERA, profiles.plant * 1) ** kinship)
    measures = (
        (GUIDE_BIT, bits[rows, guide]),
        (STAR_BIT, bits[rows, 1 - guide]),
        (CUT_SITE, hits["cut_site"].to_numpy()),
        (PAIRED_BASE, (hits["paired"].to_numpy() - ENOUGH_PAIRED).clip(max=0)),
        (LOG_GENERA, np.log(genera[profile])),
        (LOG_COPIES, -np.log(hits["copies"].to_numpy().clip(max=ENOUGH_COPIES))),
        (LOG_SUPPORT, hits["support"].to_numpy() - np.log(breadth[profile]) / 2),
        (THRESHOLD, -1),
    )
    kingdom = profiles.plant[profile] * 1
    return np.sum([np.resize(weights, 2)[kingdom] * values for weights, values in measures], axis=0)


def kinship(hits: pa.Table, profiles: Profiles, breadth: np.ndarray) -> np.ndarray:
    """For each profile, from 0 to 1: how freely this genome shares its holders' young genes.

    That is measured against their old genes, since the genome may be only a piece.
    """
    matched = np.zeros(len(profiles), bool)
    matched[hits["profile"].to_numpy()[total_bits(hits) >= KIN_BITS]] = True
    family = np.unique(profiles.families, return_inverse=True)[1]
    species = np.unique(profiles.holder_species, return_inverse=True)[1]
    held = first_of_each(species * len(profiles) + family[profiles.holder_profiles])
    profile, holder = profiles.holder_profiles[held], species[held]
    found = np.bincount(family, matched)[family[profile]] > 0
    young, old = (
        np.bincount(holder, found & chosen) / (np.bincount(holder, chosen) + KIN_PSEUDOCOUNT)
        for chosen in (breadth[profile] == 1, breadth[profile] > 1)
    )
    enough = np.bincount(holder, found & (breadth[profile] == 1)) >= FEWEST_COPIES
    kinships = np.zeros(len(profiles))
    np.maximum.at(
        kinships, profiles.holder_profiles, (enough * ratio(young, old) / FULL_KINSHIP)[species]
    )
    return kinships.clip(max=1)


def transposon_copies(
    hits: pa.Table, odds: np.ndarray, reference: Reference, bases: int
) -> np.ndarray:
    """Which hits are copies of a repeat. Genes arise from those, so a few close ones stay."""
    profiles, profile, bits = reference.profiles, hits["profile"].to_numpy(), total_bits(hits)
    copies, masked = hits["copies"].to_numpy(), hits["masked"].to_numpy()
    family = np.unique(profiles.families, return_inverse=True)[1][profile]
    spans = extent(arms_of(hits))
    # One hit for each family and place, whichever the strand.
    apart = family[:, None] * (spans.max(initial=0) + 1)
    leader = leaders(spans + apart, -odds)
    counted = (leader == np.arange(len(hits))) & is_copy(hits)

    def by_family(chosen: np.ndarray | np.bool_) -> np.ndarray:
        return np.bincount(family, counted & chosen)[family]

    places, telltale = (
        by_family(np.True_),
        (odds < 0) | (copies >= TYPICAL_COPIES) | (masked >= REPEAT_MASKED),
    )
    fewest = FEWEST_COPIES + bases // BASES_FOR_A_CHANCE_COPY
    is_transposon = (places >= fewest) & (2 * by_family(telltale) >= places)
    near_exact = (bits >= NEAR_EXACT_BITS) & (odds >= 0)
    spared = (
        near_exact
        & (by_family(near_exact) <= MOST_GENES_FROM_A_TRANSPOSON)
        & reference.curated[profile]
    )
    is_repeat = (is_transposon | (masked >= REPEAT_MASKED)) & ~spared | (copies >= REPEAT_COPIES)
    return is_repeat & ~reference.ancient[profile]


def is_copy(hits: pa.Table) -> np.ndarray:
    return bits_of(hits).min(axis=1) >= COPY_ARM_BITS


def without_surplus(found: pa.Table, reference: Reference, kinship: np.ndarray) -> pa.Table:
    """A close relative vouches for no more genes of a young family than it has itself."""
    family = np.unique(reference.profiles.families, return_inverse=True)[1]
    vouched = np.bincount(family, (kinship > 0) & ~reference.curated)[family[found["profile"]]]
    places = place_in_group(family[found["profile"]], -found["odds"].to_numpy())
    return found.filter((vouched == 0) | (places < vouched))
