"""Where in the tree of clades a genome belongs, and so which families it should have.

A family arises once and is seldom lost, so the youngest families that a genome has tell its clade.
"""

from collections import Counter
from collections.abc import Collection, Mapping

import numpy as np

from mirscan.reference.profiles import Profiles
from mirscan.reference.taxonomy import Lineage, common_lineage, descends, lineages

# A clade's own families must be found at this share of the rate of the older ones, at least.
LEAST_RELATIVE_RATE = 0.4
MANY_FAMILIES = 25  # among so many, one family may be a mistake, and cannot vouch for a clade
WELL_STUDIED = 20  # families; a genus with fewer says nothing by lacking one
NEAREST_SPECIES = 5

type Holders = Mapping[str, Collection[str]]  # the genera of each family


def find_lineage(found: Collection[str], holders: Holders) -> Lineage:
    """That of the clade whose families, and its ancestors', explain most of those found."""
    origins = {family: common_lineage(genera) for family, genera in holders.items()}
    arisen, present = Counter(origins.values()), Counter(origins[f] for f in found if f in origins)
    least, explained = 1 if len(found) < MANY_FAMILIES else 2, dict[Lineage, int]({(): 0})
    for clade, count in present.items():
        older = [clade[:depth] for depth in range(1, len(clade))]
        inherited, possible = (sum(counts[each] for each in older) for counts in (present, arisen))
        if count >= least and count * possible >= LEAST_RELATIVE_RATE * inherited * arisen[clade]:
            explained[clade] = inherited + count
    best = [clade for clade, count in explained.items() if count == max(explained.values())]
    return tuple(level[0] for level in zip(*best, strict=False) if len(set(level)) == 1)


def of_another_branch(genera: Collection[str], lineage: Lineage) -> bool:
    """Whether a family arose on another branch."""
    origin = common_lineage(genera)
    return not (descends(lineage, origin) or descends(origin, lineage))


def expected_families(lineage: Lineage, holders: Holders) -> dict[str, int]:
    """Those as old as the clade that half of its genera have, each with how many do."""
    studied = Counter(genus for genera in holders.values() for genus in genera)
    kin = _nearest({genus for genus, count in studied.items() if count >= WELL_STUDIED}, lineage)
    counts = {family: len(kin.intersection(genera)) for family, genera in holders.items()}
    return {
        family: count
        for family, count in counts.items()
        if lineage
        and 2 * count >= len(kin) > 0
        and descends(lineage, common_lineage(holders[family]))
    }


def nearest_species(profiles: Profiles, matched: np.ndarray, lineage: Lineage) -> dict[str, str]:
    """The genus by code of the clade's species that hold most of the `matched` profiles."""
    kin = _nearest(set(profiles.holder_genera.tolist()), lineage) or set(profiles.holder_genera)
    held = np.isin(profiles.holder_profiles, matched) & np.isin(profiles.holder_genera, list(kin))
    named = zip(
        profiles.holder_species[held].tolist(), profiles.holder_genera[held].tolist(), strict=True
    )
    counts = Counter(sorted(pair for pair in named if pair[0]))
    # A piece of a genome can match dozens of species alike, and then none is named.
    tied = max(sorted(counts.values())[:-NEAREST_SPECIES], default=0)
    return dict(pair for pair, count in counts.most_common() if count > tied)


def _nearest(genera: set[str], lineage: Lineage) -> set[str]:
    """Those in the smallest clade of the lineage that has any."""
    for depth in range(len(lineage), 0, -1):
        if found := {g for g in genera if descends(lineages().get(g, ()), lineage[:depth])}:
            return found
    return set()
