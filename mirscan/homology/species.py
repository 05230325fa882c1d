"""What kind of genome this is, and whether its own species is among the positives."""

from collections import Counter

import numpy as np
import pyarrow as pa

from mirscan.reference.profiles import Members

EXACT = 0.985  # identity; allows one base of difference between assemblies
EXACT_SHARE = 0.8  # of a species' families that match tellingly
# An inexact match tells against a species unless it looks like a copy of a repeat.
CLOSE, MOST_PLACES, WIDESPREAD_GENERA = 0.93, 2, 10
SHARE_OF_MOST = 0.25  # a few ancient precursors are exact in any relative
DECISIVE_LEAD = 3


def find_own_species(members: Members, breadth: np.ndarray, matches: pa.Table) -> str | None:
    """A relative matches exactly here and there; the genome's own species does so throughout.

    `breadth` is by member. The code is "" if the names do not say which species they are of.
    """
    identity, precursors = np.zeros(len(breadth)), matches["precursor"].to_numpy()
    np.maximum.at(identity, precursors, matches["identity"].to_numpy())
    telling = (identity >= CLOSE) | ((identity > 0) & (breadth >= WIDESPREAD_GENERA))
    telling &= np.bincount(precursors, minlength=len(breadth)) <= MOST_PLACES
    perfect, exact, matched, offered = (
        _families_by_species(members, chosen)
        for chosen in (
            identity == 1,
            identity >= EXACT,
            telling | (identity >= EXACT),
            identity >= 0,
        )
    )
    convincing = [
        code
        for code, count in sorted(exact.items())
        if count >= EXACT_SHARE * matched[code]
        and (count >= min(3, offered[code]) or len(offered) == 1)
        and count >= SHARE_OF_MOST * max(exact.values())
    ]
    # Between sister species, the better-studied one has more exact matches but a lower share.
    return max(
        convincing,
        key=lambda code: (perfect[code] / (matched[code] + 2), offered[code]),
        default=None,
    )


def _families_by_species(members: Members, chosen: np.ndarray) -> Counter[str]:
    pairs = zip(members.species[chosen].tolist(), members.families[chosen].tolist(), strict=True)
    return Counter(code for code, _ in set(pairs))


def find_kingdom(families: np.ndarray, plant: np.ndarray, least: int) -> str | None:
    """The one that has at least `least` of these families, and far more than the other has."""
    animals, plants = (len(set(families[chosen])) for chosen in (~plant, plant))
    if max(animals, plants) < max(least, DECISIVE_LEAD * min(animals, plants)):
        return None
    return "animal" if animals > plants else "plant"
