"""The tree of clades. A *lineage* is a tuple of their names, from the root down."""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from itertools import takewhile

type Lineage = tuple[str, ...]


@cache
def lineages() -> dict[str, Lineage]:
    """Of each genus, ending in the genus itself."""
    found, path = dict[str, Lineage](), list[str]()
    for line in files(__package__).joinpath("taxonomy.txt").read_text().splitlines():
        if not line.startswith("#"):
            clade, _, genera = line.partition(":")
            path[len(clade) - len(clade.lstrip()) :] = [clade.strip()]
            found |= {genus: (*path, genus) for genus in genera.split()}
    return found


def common_lineage(genera: Iterable[str]) -> Lineage:
    """Of the last ancestor of those that the tree has; empty if it has none."""
    levels = zip(*(lineages()[genus] for genus in genera if genus in lineages()), strict=False)
    return tuple(level[0] for level in takewhile(lambda level: len(set(level)) == 1, levels))


def descends(lineage: Lineage, ancestor: Lineage) -> bool:
    return lineage[: len(ancestor)] == ancestor


@cache
def is_ancient(clade: Lineage) -> bool:
    """Whether it has more of the tree's genera than the mammals have, as Amniota does."""
    sizes = Counter(name for lineage in lineages().values() for name in lineage)
    return bool(clade) and sizes[clade[-1]] > sizes["Mammalia"]
