"""The known and conserved genes of a genome, and what they tell of it."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from mirscan.errors import InputError
from mirscan.homology import verdict
from mirscan.homology.genes import describe_genes, homologs, known_genes, one_for_each_place
from mirscan.homology.hits import arms_of, extent
from mirscan.homology.lineage import find_lineage, of_another_branch
from mirscan.homology.species import find_kingdom, find_own_species
from mirscan.reference.reference import Reference, of_clade
from mirscan.reference.shipped import shipped_profiles
from mirscan.reference.taxonomy import Lineage, lineages
from mirscan.sequence.composition import is_vertebrate
from mirscan.sequence.genome import Genome
from mirscan.sequence.intervals import same_places
from mirscan.settings import NO_SPECIES, Taxa

CLEAR_ODDS = 3.0  # genes this clear tell the clade and the lineage
FEWEST_MATCHED_FAMILIES = 4  # to tell the kingdom by repeats and young entries alone
KINGDOMS = frozendict(animal=("Eukaryota", "Metazoa"), plant=("Eukaryota", "Viridiplantae"))


class Search(NamedTuple):
    """What the search of the genome found, before any verdict."""

    hits: pa.Table  # of profiles
    matches: pa.Table  # of whole positives


@dataclass(frozen=True)
class Homology:
    clade: str | None  # None if nothing tells
    own_species: str | None  # "" if it is among the positives, but their names do not say which
    lineage: Lineage
    genes: pa.Table  # as `describe_genes` gives them
    repeats: np.ndarray  # spans of the genome's axis that are copies of a family's transposon
    matches: pa.Table
    plausible: np.ndarray  # for each profile: whether the lineage could have its family
    kinship: np.ndarray  # for each profile, as `verdict.kinship` gives it
    relevant: np.ndarray  # for each positive that is a member: whether it is of this clade
    withheld: np.ndarray  # for each: whether a cross-validation pretends that it was not given

    def require_clade(self, reference: Reference) -> str:
        if self.clade is None:
            raise InputError(
                f"{reference.name}: too few of its families match this genome to tell what kind it "
                "is; pass --clade animal, plant or virus, or supply closer relatives"
            )
        return self.clade

    def told_only(self, genes: np.ndarray, profiles: np.ndarray, positives: np.ndarray) -> Self:
        """As if the reference had held no more than these."""
        narrowed = {"plausible": self.plausible & profiles, "relevant": self.relevant & positives}
        return replace(self, genes=self.genes.filter(genes), withheld=~positives, **narrowed)


def find_homology(
    genome: Genome, reference: Reference, search: Search, taxa: Taxa, temperature: float
) -> Homology:
    profiles, (hits, matches) = reference.profiles, search
    odds = verdict.log_odds(hits, reference)
    repeat = verdict.transposon_copies(hits, odds, reference, genome.size)
    clear = (odds >= CLEAR_ODDS) & ~repeat
    clear = one_for_each_place(homologs(hits.filter(clear), odds[clear], profiles), profiles)[
        "profile"
    ].to_numpy()

    own_species = _own_species(reference, matches, taxa)
    clade = taxa.clade or _clade(genome, reference, matches, own_species, clear)
    of_kingdom = profiles.plant == (clade == "plant") if clade else np.ones(len(profiles), bool)
    lineage = _lineage(reference, own_species, clade, clear[of_kingdom[clear]])
    elsewhere = {
        family: of_another_branch(genera, lineage)
        for family, genera in reference.genera_of_family.items()
    }
    plausible = of_kingdom & ~np.array([elsewhere[family] for family in profiles.families.tolist()])

    profile = hits["profile"].to_numpy()
    # Where the genome's own genes are given, what is left of its relatives' is mostly decayed.
    kinship = verdict.kinship(hits.filter(~repeat), profiles, reference.breadth) * (
        own_species is None
    )
    odds = verdict.log_odds(hits, reference, kinship)
    odds -= verdict.ANOTHER_BRANCH * ~(plausible | (kinship == 1))[profile]
    odds -= verdict.OVERLOOKED * (own_species is not None)
    repeats = extent(arms_of(hits.filter(repeat & verdict.is_copy(hits))))
    # miRBase gives the genes that arose from one transposon many family names.
    copies = same_places(extent(arms_of(hits)), repeats)[0]
    repeat[copies] |= ~reference.curated[profile[copies]]
    accepted = (odds >= 0) & of_kingdom[profile] & ~repeat
    found = one_for_each_place(homologs(hits.filter(accepted), odds[accepted], profiles), profiles)
    found, relevant = [verdict.without_surplus(found, reference, kinship)], np.zeros(0, bool)
    if positives := reference.positives:
        is_own = positives.members.species == own_species
        relevant = (
            is_own
            | bool(taxa.species)
            | of_clade(positives.clades, positives.members.species, clade or "")
        )
        own_matches = matches.filter(is_own[matches["precursor"].to_numpy()])
        found.append(known_genes(genome, reference, positives, own_matches, temperature))
    genes = describe_genes(
        genome,
        reference,
        one_for_each_place(pa.concat_tables(found), profiles),
        matches,
        temperature,
    )
    return Homology(
        clade,
        own_species,
        lineage,
        genes,
        repeats,
        matches,
        plausible,
        kinship,
        relevant,
        np.zeros_like(relevant),
    )


def _own_species(reference: Reference, matches: pa.Table, taxa: Taxa) -> str | None:
    if taxa.own_species == NO_SPECIES or not (positives := reference.positives):
        return None
    return taxa.own_species or find_own_species(
        positives.members, reference.breadth[positives.profile], matches
    )


def _clade(
    genome: Genome,
    reference: Reference,
    matches: pa.Table,
    own_species: str | None,
    clear: np.ndarray,
) -> str | None:
    """By the genome's own entries, or else its conserved genes, other matches or letters."""
    profiles, positives = reference.profiles, reference.positives
    conserved = clear[reference.breadth[clear] > 1]
    votes = [(profiles.families[conserved], profiles.plant[conserved], 1)]
    if positives:
        members, matched = positives.members, matches["precursor"].to_numpy()
        if own_species is not None:
            first = np.argmax(members.species == own_species)
            return str(positives.clades[first]) or ("plant" if members.plant[first] else "animal")
        least = min(FEWEST_MATCHED_FAMILIES, len(reference.genera_of_family))
        votes.append((members.families[matched], members.plant[matched], least))
    kingdom = next(filter(None, (find_kingdom(*vote) for vote in votes)), None)
    return kingdom or ("animal" if not profiles.plant.all() and is_vertebrate(genome) else None)


def _lineage(
    reference: Reference, own_species: str | None, clade: str | None, clear: np.ndarray
) -> Lineage:
    """The shipped families tell it, since they are curated and miRBase's are uneven."""
    if clade not in KINGDOMS:
        return ()
    if reference.positives and own_species:
        members = reference.positives.members
        if (genus := members.genera[np.argmax(members.species == own_species)]) in lineages():
            return lineages()[genus]
    found = set(reference.profiles.families[clear].tolist())
    return max(KINGDOMS[clade], find_lineage(found, shipped_profiles().genera_of_family), key=len)
