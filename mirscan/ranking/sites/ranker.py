"""The default ranker: screen every hairpin, score a shortlist in full, and adapt to the genome."""

from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
import pyarrow as pa
from scipy.special import expit

from mirscan.arrays import first_of_each, with_columns
from mirscan.duplex.model import FILE, kingdom_of, shipped_model, within
from mirscan.homology.hits import arms_of, extent
from mirscan.homology.homology import Homology
from mirscan.ranking.errors import ErrorRates
from mirscan.ranking.protocol import LogOdds, Ranker
from mirscan.ranking.sites import neighbours, terms
from mirscan.ranking.sites.adaptation import adapt
from mirscan.ranking.sites.shortlist import screen_part, shortlist_part
from mirscan.reference.matures import LENGTH
from mirscan.reference.reference import Reference
from mirscan.sequence.genome import Genome
from mirscan.sequence.intervals import leaders, same_places
from mirscan.sequence.packing import letters_of
from mirscan.weights import checksum

DEFINITION = 1  # raise this whenever the shortlist changes, so that caches are not reused
# The default list ends at the score that lets this many false calls through in the training
# genomes. A virus is so small, and so dense with genes, that it can afford more.
FALSE_PER_MB = frozendict(animal=0.5, plant=0.5, virus=3.0)
# So far down, nearly every call is false, and their number shows how error-prone a genome is.
GAUGE_PER_MB, GAUGE_PSEUDOCOUNT = 8, 20
FEWEST_OWN_FAMILIES = 30  # to measure recall on the genome's own known genes
NEGATIVE_COST = 30


@dataclass(frozen=True)
class Shortlist:
    """All that does not depend on the reference."""

    table: pa.Table  # with `row` counted through the whole run
    measures: dict[str, np.ndarray]
    screened: np.ndarray  # every hairpin's rough score
    megabases: float  # without N

    @cached_property
    def spans(self) -> np.ndarray:
        return neighbours.cut_spans(self.table)


@dataclass
class SiteRanker(Ranker):
    _shortlists: dict[str, Shortlist] = field(default_factory=dict)

    def fit_and_score(self, reference: Reference, homology: Homology, negative_rows: np.ndarray) -> LogOdds:
        clade = homology.require_clade(reference)
        kingdom, genes = kingdom_of(clade), homology.genes
        shortlist, shipped = self._shortlist(kingdom), shipped_model(kingdom).weights
        weights, calibration = within(shipped, "weights"), within(shipped, "calibration")
        gene_at, examples = _genes_among(self.scan.genome, shortlist, genes)

        parts = terms.weigh(shortlist.measures, weights)
        if kingdom == "animal":  # in plants, adapting does more harm than good
            families = np.r_[np.unique(genes["family"], return_inverse=True)[1], -1][np.where(examples, gene_at, -1)]
            parts["likeness"] = _adapted(shortlist, sum(parts.values()), families, gene_at < 0)
            parts |= terms.weigh(self._company(shortlist, reference, homology, sum(parts.values()), gene_at), weights)
        scores = np.sum(list(parts.values()), axis=0)

        errors = _error_rates(shortlist, scores, gene_at, genes, calibration, clade)
        rows = shortlist.table["row"].to_numpy()
        # The other hairpins follow the shortlist's better three quarters, in the screen's order.
        everything = shortlist.screened + np.float32(np.quantile(scores, 0.25) - np.delete(shortlist.screened, rows).max(initial=-30))
        everything[rows] = scores
        everything[negative_rows] -= NEGATIVE_COST
        return LogOdds(everything, rows, parts, errors)

    def _shortlist(self, kingdom: str) -> Shortlist:
        if kingdom not in self._shortlists:
            key, genome = [DEFINITION, kingdom, checksum(FILE)], self.scan.genome
            screened = self.resources.by_part("screen", key, partial(_screen, kingdom))
            described = self.resources.by_part("shortlist", key, partial(_describe, kingdom, self.scan.settings.temperature), screened)
            parts = zip(screened.first_rows, described.parts(), strict=False)
            table = pa.concat_tables(with_columns(part, {"row": first + part["row"].to_numpy()}) for first, (_, part) in parts).combine_chunks()
            megabases = sum(np.count_nonzero(letters_of(genome.packed(*self.scan.region(part)))) for part in range(len(screened.first_rows) - 1)) / 1e6
            scores = np.concatenate([part["score"].to_numpy() for _, part in screened.parts(["score"])])
            self._shortlists[kingdom] = Shortlist(table, terms.measure(table), scores, megabases)
        return self._shortlists[kingdom]

    def _company(self, shortlist: Shortlist, reference: Reference, homology: Homology, scores: np.ndarray, gene_at: np.ndarray) -> dict[str, np.ndarray]:
        """The measures of seeds and clusters. A gene is credited with neither by its own family."""
        genes, table = homology.genes, shortlist.table
        seed = neighbours.seed_odds(neighbours.seeds_of(table), _known_seeds(reference, homology.plausible))
        spans = np.r_[shortlist.spans, extent(arms_of(genes))]
        tracks = np.r_[table["track"].to_numpy(), self.scan.genome.tracks(genes)]
        trust = np.r_[expit(scores) * (gene_at < 0), np.ones(len(genes))]
        kin = np.r_[np.full(len(table), -1), np.unique(genes["family"], return_inverse=True)[1]]
        own = np.r_[kin[len(table) :], -2][gene_at]
        return {"seed": seed * (gene_at < 0)} | neighbours.neighbours(table, spans, tracks, trust, (own, kin))


def _screen(kingdom: str, genome: Genome, hairpins: pa.Table, region: tuple[int, int]) -> pa.Table:
    return screen_part(genome, hairpins, region, shipped_model(kingdom))


def _describe(kingdom: str, temperature: float, genome: Genome, hairpins: pa.Table, region: tuple[int, int], screened: pa.Table) -> pa.Table:
    return shortlist_part(genome, hairpins, region, shipped_model(kingdom), screened, temperature)


def _genes_among(genome: Genome, shortlist: Shortlist, genes: pa.Table) -> tuple[np.ndarray, np.ndarray]:
    """The gene that each hairpin lies at, or -1, and which are the genes' best on their strands."""
    row, gene = same_places(shortlist.spans, extent(arms_of(genes)))
    gene_at, examples = np.full(len(shortlist.table), -1), np.zeros(len(shortlist.table), bool)
    gene_at[row] = gene
    row = np.unique(row)
    row = row[shortlist.table["track"].to_numpy()[row] == genome.tracks(genes)[gene_at[row]]]
    examples[row[first_of_each(gene_at[row], -shortlist.measures["cut_site"][row])]] = True
    return gene_at, examples


def _adapted(shortlist: Shortlist, scores: np.ndarray, families: np.ndarray, unlabelled: np.ndarray) -> np.ndarray:
    """The correction, moved so that a score means what it did at the gauge's depth."""
    added = adapt(shortlist.table, shortlist.measures, scores, families, unlabelled)
    if not added.any():
        return added
    depth = min(int(2 * GAUGE_PER_MB * shortlist.megabases) + GAUGE_PSEUDOCOUNT, unlabelled.sum() // 2)
    before, after = (np.sort(each[unlabelled])[-depth] for each in (scores, scores + added))
    return added + before - after


def _known_seeds(reference: Reference, plausible: np.ndarray) -> np.ndarray:
    """Each family that the lineage could have counts once."""
    profiles = reference.profiles
    family = np.unique(profiles.families, return_inverse=True)[1]
    weights = plausible * profiles.placed / np.bincount(family)[family]
    seeds = profiles.consensus >> 2 * (LENGTH - 1 - neighbours.SEED) & 4**neighbours.SEED - 1
    return neighbours.count_seeds(seeds, weights[:, None] * (np.arange(2) == profiles.guide_sides[:, None]))


def _error_rates(shortlist: Shortlist, scores: np.ndarray, gene_at: np.ndarray, genes: pa.Table, calibration: dict[str, np.ndarray], clade: str) -> ErrorRates:
    false, megabases = calibration["false"], float(calibration["megabases"])
    gauge = false[int(GAUGE_PER_MB * megabases)]
    deep = np.flatnonzero((gene_at < 0) & (scores >= gauge))
    loci = len(np.unique(leaders(shortlist.spans[deep], -scores[deep])))
    proneness = (loci + GAUGE_PSEUDOCOUNT) / (GAUGE_PER_MB * shortlist.megabases + GAUGE_PSEUDOCOUNT)
    rates = false, proneness * shortlist.megabases / megabases, float(false[int(FALSE_PER_MB[clade] * megabases)])

    known, held_out = genes["known"].to_numpy(), np.full(len(genes), -np.inf)
    np.maximum.at(held_out, gene_at[gene_at >= 0], scores[gene_at >= 0])
    families = genes["family"].to_numpy()[known].astype(str)
    if len(set(families)) >= FEWEST_OWN_FAMILIES:
        held_out, origin = held_out[known], "this genome's known genes"
    else:
        held_out, families = calibration["genes"], calibration["families"]
        origin = f"genes of other {kingdom_of(clade)}s, planted in real DNA"
    note = (
        f"Recall is estimated from {origin}: {len(held_out):,} in {len(set(families)):,} families, "
        "each scored without homology by models that had not seen its family."
    )
    return ErrorRates(held_out, families, *rates, note)
