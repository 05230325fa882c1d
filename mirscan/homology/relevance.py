"""Which of the user's positives say something about this genome."""

from dataclasses import dataclass

import numpy as np

from mirscan.errors import InputError
from mirscan.homology.known import Known

EXACT = 0.985  # identity; allows one base of difference between assemblies
OWN_EXACT_SHARE = 0.8  # of a species' families that match at all
DECISIVE_FAMILIES, DECISIVE_LEAD = 2, 3
LONGEST_ANIMAL_MEDIAN = 120
CONSERVED_GENERA = 3


@dataclass(frozen=True)
class Relevance:
    clade: str
    own_species: str | None  # "" if it is the genome's but the names do not say which it is
    relevant: np.ndarray  # for each positive


def restrict(known: Known, clade: str | None, species: tuple[str, ...]) -> np.ndarray:
    """The positives that the user's flags allow."""
    present = known.column("species")
    for code in species:
        if code not in present:
            raise InputError(f"{known.path}: no name starts with '{code}-'; check --species")
    if species:
        return np.isin(present, species)
    allowed = _of_clade(known, clade) if clade else np.ones(len(known), bool)
    if not allowed.any():
        raise InputError(f"{known.path}: it has no {clade} precursor; check --clade")
    return allowed


def judge_relevance(
    known: Known,
    identity: np.ndarray,
    conserved: np.ndarray,
    clade: str | None,
    species: tuple[str, ...],
) -> Relevance:
    """`identity` is each positive's best match, and `conserved` marks those with a mature hit."""
    allowed = restrict(known, clade, species)
    own = _own_species(known, identity * allowed)
    is_own = known.column("species") == own
    clade = clade or _clade(known, is_own if is_own.any() else allowed, (identity > 0) | conserved)
    return Relevance(clade, own, allowed if species else _of_clade(known, clade) | is_own)


def _of_clade(known: Known, clade: str) -> np.ndarray:
    """Viruses are processed by their hosts' enzymes, and unnamed sequences are the user's own."""
    clades = known.column("clade")
    unnamed = (clades == "") & ((known.column("species") == "") | (clades == "").all())
    return (clades == clade) | unnamed | ((clades == "animal") & (clade == "virus"))


def _families_by(labels: np.ndarray, known: Known, chosen: np.ndarray) -> dict[str, int]:
    pairs = set(zip(labels[chosen].tolist(), known.groups[chosen].tolist(), strict=True))
    names, counts = np.unique([label for label, _ in pairs], return_counts=True)
    return dict(zip(names.tolist(), counts.tolist(), strict=True))


def _own_species(known: Known, identity: np.ndarray) -> str | None:
    """A relative matches exactly here and there; the genome's own species does so throughout."""
    species = known.column("species")
    exact, matched = (_families_by(species, known, identity >= least) for least in (EXACT, 0.01))
    offered = _families_by(species, known, np.ones(len(known), bool))
    convincing = [
        code
        for code, count in exact.items()
        if count >= OWN_EXACT_SHARE * matched[code]
        and (count >= min(3, offered[code]) or len(offered) == 1)
        and count == max(exact.values())
    ]
    return max(convincing, key=offered.__getitem__, default=None)


def _clade(known: Known, allowed: np.ndarray, found: np.ndarray) -> str:
    clades = known.column("clade")
    offered = set(clades[allowed].tolist()) - {""}
    if not offered:
        return "plant" if np.median(known.codes.lengths) > LONGEST_ANIMAL_MEDIAN else "animal"
    if len(offered) == 1:
        return offered.pop()
    # Families of one species alone are often repeats or fragments that any genome matches.
    votes = _families_by(clades, known, found & allowed & (known.genera > 1) & (clades != ""))
    (best, winner), (second, _) = sorted([(n, c) for c, n in votes.items()] + [(0, "")] * 2)[:-3:-1]
    if best < max(DECISIVE_FAMILIES, DECISIVE_LEAD * second):
        raise InputError(
            f"{known.path}: its matches do not tell what kind of genome this is; "
            "pass --clade animal, plant or virus"
        )
    return winner
