"""What the default classifier learns from: precursors of any species, and this genome's own."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from mirscan.arrays import first_of_each
from mirscan.errors import InputError
from mirscan.hairpins.embed import embed
from mirscan.homology.relevance import CONSERVED_GENERA
from mirscan.models.ranking.sequence_model import Described, gc_weights, trust_in
from mirscan.sequence.intervals import leaders
from mirscan.stages.study import Study

MOST_FOREIGN, MOST_NEGATIVES = 4500, 1500
LOWER_STEM = 14  # bases that an entry needs below its duplex to show the whole stem
SHORTEST_WITH_LOWER_STEM = 85
WEIGHT_OF_DOUBTFUL, WEIGHT_OF_TRUNCATED = 0.03, 0.1
TRUST_IN_HOMOLOGS = 0.55
FULL_WEIGHT_COPIES, MOST_COPIES = 6, 30  # of one family, in the genome


@dataclass(frozen=True)
class Foreign:
    hairpins: Described
    weights: np.ndarray
    groups: np.ndarray


@dataclass(frozen=True)
class Own:
    rows: np.ndarray  # ascending
    weights: np.ndarray
    groups: np.ndarray
    only_homologs: bool

    @property
    def families(self) -> int:
        return len(np.unique(self.groups))

    @property
    def trust(self) -> float:
        """Homologs are all of old families, which new ones resemble only in part."""
        return trust_in(self.families) * (TRUST_IN_HOMOLOGS if self.only_homologs else 1)


def foreign_examples(study: Study, pool: np.ndarray, background: pa.Table) -> Foreign:
    """A sample of the relevant positives, set in flanks from `pool` and cut like any hairpin."""
    known, settings = study.known, study.run.settings
    chosen, weights = _sample_positives(study)
    cut = embed(known.table["sequence"].take(chosen), pool, settings)
    if not len(cut):
        raise InputError(f"{known.path}: none folds into a hairpin; supply miRNA precursors")
    hairpins = Described.afresh(cut, study.relevance.clade, settings.temperature)
    source, start = cut["source"].to_numpy(), cut["start"].to_numpy()
    sites, lengths = hairpins.duplexes.sites, known.codes.lengths[chosen[source]]
    whole = np.minimum(start + sites.start_5p, lengths - 1 - start - sites.facing) >= LOWER_STEM
    weights = weights[source] * np.where(whole, 1, WEIGHT_OF_TRUNCATED)
    return Foreign(
        hairpins, weights * gc_weights(hairpins.features, background), known.groups[chosen[source]]
    )


def _sample_positives(study: Study) -> tuple[np.ndarray, np.ndarray]:
    """Conserved families and near relatives first, and no family in proportion to its size."""
    known, relevant = study.known, np.flatnonzero(study.relevance.relevant)
    groups = known.groups[relevant]
    trust = np.where(known.genera >= CONSERVED_GENERA, 1, WEIGHT_OF_DOUBTFUL) + study.kinship
    length = np.where(known.codes.lengths >= SHORTEST_WITH_LOWER_STEM, 1, WEIGHT_OF_TRUNCATED)
    worth = trust[relevant] / np.sqrt(np.bincount(groups)[groups])
    if len(relevant) <= MOST_FOREIGN:
        return relevant, worth
    chance = worth * length[relevant]
    drawn = np.random.default_rng(0).choice(relevant, MOST_FOREIGN, False, chance / chance.sum())
    return np.sort(drawn), np.ones(MOST_FOREIGN)


def negative_examples(study: Study, pool: np.ndarray) -> pa.Table | None:
    if not (negatives := study.sources.negatives):
        return None
    chosen = np.random.default_rng(0).permutation(len(negatives))[:MOST_NEGATIVES]
    return embed(negatives.table["sequence"].take(chosen), pool, study.run.settings)


def own_examples(study: Study) -> Own:
    """The hairpins at known loci and at sure homologs."""
    known, matches, hits = study.known, study.best_matches, study.sure_hits
    hits = hits.filter(study.relevance.relevant[hits["precursor"].to_numpy()])
    # Where the genome's own precursors are given, their diverged copies are mostly repeats.
    sure = matches["own"].to_numpy() | (study.relevance.own_species is None)
    sure |= known.genera[matches["precursor"].to_numpy()] >= CONSERVED_GENERA
    hits = hits.filter(hits["support"].to_numpy() >= CONSERVED_GENERA)
    found = [table.select(["row", "precursor"]) for table in (matches.filter(sure), hits)]
    rows, precursors = np.hstack([[column.to_numpy() for column in table] for table in found])

    preference = np.arange(len(rows))
    kept = first_of_each(rows, preference)
    kept = kept[_one_for_each_place(study, rows[kept], preference[kept])]
    groups = known.groups[precursors[kept]]
    kept, groups = (column[_place_in_group(groups) < MOST_COPIES] for column in (kept, groups))
    weights = np.minimum(1, FULL_WEIGHT_COPIES / np.bincount(groups)[groups])
    return Own(rows[kept], weights, groups, study.relevance.own_species is None)


def _one_for_each_place(study: Study, rows: np.ndarray, preference: np.ndarray) -> np.ndarray:
    hairpins = study.run.take(study.run.hairpins, rows, ["chrom", "start", "end"])
    return leaders(study.run.genome.spans(hairpins), preference) == np.arange(len(rows))


def _place_in_group(groups: np.ndarray) -> np.ndarray:
    order = np.argsort(groups, kind="stable")
    places = np.empty(len(groups), np.int64)
    places[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return places
