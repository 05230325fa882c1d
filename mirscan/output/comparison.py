"""The families of several genomes, side by side: as a table, and as a page with their picture."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from mirscan.candidates.schema import Completeness
from mirscan.output.pages import natural_order, render

FAMILIES_IN_A_BAND = 56
SHADES = (1, 2, 3, 5, 10)  # the fewest copies that get each


@dataclass(frozen=True)
class Compared:
    """What a comparison takes from one genome's summary."""

    name: str
    reference: str
    reference_checksum: str
    completeness: Completeness
    families: dict[str, int]


def copies_table(genomes: Sequence[Compared]) -> pa.Table:
    """`family`, for each that any genome has, and a column of copies for each genome."""
    families = sorted({name for genome in genomes for name in genome.families}, key=_by_name)
    columns = {
        genome.name: pa.array([genome.families.get(name, 0) for name in families], pa.int64())
        for genome in genomes
    }
    return pa.table({"family": pa.array(families, pa.string())} | columns)


def share_a_reference(genomes: Sequence[Compared]) -> bool:
    return len({genome.reference_checksum for genome in genomes}) == 1


def comparison_page(genomes: Sequence[Compared]) -> str:
    return render(
        "comparison.html",
        ["elements.js", "saving.js"],
        genomes=genomes,
        one_reference=share_a_reference(genomes),
        families=_by_spread(genomes),
        band_size=FAMILIES_IN_A_BAND,
        shades=SHADES,
        shade=lambda copies: bisect_right(SHADES, copies),
    )


def _by_spread(genomes: Sequence[Compared]) -> list[str]:
    """The most widespread families first. Those that the same genomes share come together."""
    holders = Counter(name for genome in genomes for name in genome.families)

    def key(name: str) -> tuple:
        return -holders[name], [name not in genome.families for genome in genomes], _by_name(name)

    return sorted(holders, key=key)


def _by_name(name: str) -> tuple:
    return natural_order(name), name
