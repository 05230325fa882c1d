"""The default ranker: screen every hairpin, score a shortlist in full, and adapt to the genome."""

from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
import pyarrow as pa
from scipy.special import expit

from mirscan.arrays import first_of_each, with_columns
from mirscan.duplex.model import FILE, kingdom_of, seen_families, shipped_model, within
from mirscan.hairpins.places import places_at
from mirscan.hairpins.scanned import Scan
from mirscan.homology.hits import arms_of, extent
from mirscan.homology.homology import Homology
from mirscan.ranking.errors import ErrorRates
from mirscan.ranking.protocol import LogOdds, Ranker, Resources
from mirscan.ranking.sites import neighbours, terms
from mirscan.ranking.sites.adaptation import adapt
from mirscan.ranking.sites.shortlist import screen_part, shortlist_part
from mirscan.reference.matures import LENGTH
from mirscan.reference.reference import Reference
from mirscan.sequence.composition import is_vertebrate
from mirscan.sequence.genome import Genome
from mirscan.sequence.intervals import leaders, same_places
from mirscan.sequence.packing import letters_of
from mirscan.weights import checksum

DEFINITION = 4  # raise this whenever the shortlist changes, so that caches are not reused
# The default list ends at the score that lets this many false calls through in the training
# genomes. Many of a plant's there are undescribed genes. A virus is so small, and so dense with
# genes, that it can afford more.
FALSE_PER_MB = frozendict(animal=0.6, plant=1.5, virus=3.0)
# So far down, nearly every call is false, and their number shows how error-prone a genome is.
GAUGE_PER_MB, GAUGE_PSEUDOCOUNT = 8, 5
# Recall is measured on the genome's own known genes if the model has seen few of their families.
FEWEST_UNSEEN_FAMILIES, LEAST_UNSEEN_SHARE = 30, 0.8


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

    def fit_and_score(
        self, reference: Reference, homology: Homology, negative_rows: np.ndarray
    ) -> LogOdds:
        clade = homology.require_clade(reference)
        if (kingdom := kingdom_of(clade)) not in self._shortlists:
            self._shortlists[kingdom] = load_shortlist(self.scan, self.resources, kingdom)
        shortlist, genome = self._shortlists[kingdom], self.scan.genome
        genes = homology.genes.filter(~self.excluded(homology.genes))
        gene_at, examples = _genes_among(genome, shortlist, genes)
        rows = shortlist.table["row"].to_numpy()
        weights = within(shipped_model(kingdom).weights, "weights")
        background = (gene_at < 0) & ~self.excluded(
            places_at(genome, shortlist.spans, shortlist.table["track"].to_numpy() % 2)
        )
        unlabelled = background & ~np.isin(rows, negative_rows)

        parts = terms.weigh(shortlist.measures, weights)
        numbers = np.r_[np.unique(genes["family"], return_inverse=True)[1], -1]
        families, shipped = (
            numbers[np.where(examples, gene_at, -1)],
            np.sum([*parts.values()], axis=0),
        )
        parts["likeness"] = adapt(
            shortlist.table, shortlist.measures, shipped, families, background, kingdom
        )
        if "cluster" in weights:
            seeds = _known_seeds(reference, homology.plausible)
            trust = expit(sum(parts.values())) * unlabelled
            company = self._company(shortlist, genes, gene_at, seeds, trust)
            parts |= terms.weigh(shortlist.measures | company, weights)
        scores = np.sum(list(parts.values()), axis=0)

        errors = _error_rates(
            shortlist, scores, unlabelled, _held_out(scores, gene_at, genes, kingdom), clade
        )
        # The other hairpins follow the shortlist's better three quarters, in the screen's order.
        everything = shortlist.screened + np.float32(
            np.quantile(scores, 0.25) - np.delete(shortlist.screened, rows).max(initial=-30)
        )
        everything[rows] = scores
        return LogOdds(everything, negative_rows, rows, parts, errors)

    def _company(
        self,
        shortlist: Shortlist,
        genes: pa.Table,
        gene_at: np.ndarray,
        seeds: np.ndarray,
        trust: np.ndarray,
    ) -> dict[str, np.ndarray]:
        """The measures of seeds and clusters. A gene is credited with neither by its own family."""
        table = shortlist.table
        seed = neighbours.seed_odds(neighbours.seeds_of(table), seeds)
        spans = np.r_[shortlist.spans, extent(arms_of(genes))]
        tracks = np.r_[table["track"].to_numpy(), self.scan.genome.tracks(genes)]
        trust = np.r_[trust, np.ones(len(genes))]
        kin = np.r_[np.full(len(table), -1), np.unique(genes["family"], return_inverse=True)[1]]
        family = np.r_[kin[len(table) :], -2][gene_at]
        cluster = neighbours.cluster_odds(table, spans, tracks, trust, (family, kin))
        return {"seed": seed * (gene_at < 0), "cluster": cluster}


def load_shortlist(scan: Scan, resources: Resources, kingdom: str) -> Shortlist:
    key, temperature = [DEFINITION, kingdom, checksum(FILE)], scan.settings.temperature
    screened = resources.by_part("screen", key, partial(_screen, kingdom))
    describe = partial(_describe, kingdom, is_vertebrate(scan.genome), temperature)
    described = resources.by_part("shortlist", key, describe, screened)
    parts = zip(screened.first_rows, described.parts(), strict=False)
    table = pa.concat_tables(
        with_columns(part, {"row": first + part["row"].to_numpy()}) for first, (_, part) in parts
    ).combine_chunks()
    regions = map(scan.region, range(len(screened.first_rows) - 1))
    bases = sum(np.count_nonzero(letters_of(scan.genome.packed(*region))) for region in regions)
    scores = np.concatenate([part["score"].to_numpy() for _, part in screened.parts(["score"])])
    return Shortlist(table, terms.measure(table), scores, bases / 1e6)


def _screen(kingdom: str, genome: Genome, hairpins: pa.Table, region: tuple[int, int]) -> pa.Table:
    return screen_part(genome, hairpins, region, shipped_model(kingdom))


def _describe(
    kingdom: str,
    vertebrate: bool,
    temperature: float,
    genome: Genome,
    hairpins: pa.Table,
    region: tuple[int, int],
    screened: pa.Table,
) -> pa.Table:
    model = shipped_model(kingdom).with_prior(vertebrate)
    return shortlist_part(genome, hairpins, region, model, screened, temperature)


def _genes_among(
    genome: Genome, shortlist: Shortlist, genes: pa.Table
) -> tuple[np.ndarray, np.ndarray]:
    """The gene that each hairpin lies at, or -1, and which are the genes' best on their strands."""
    row, gene = same_places(shortlist.spans, extent(arms_of(genes)))
    gene_at, examples = np.full(len(shortlist.table), -1), np.zeros(len(shortlist.table), bool)
    gene_at[row] = gene
    row = np.unique(row)
    row = row[shortlist.table["track"].to_numpy()[row] == genome.tracks(genes)[gene_at[row]]]
    examples[row[first_of_each(gene_at[row], -shortlist.measures["cut_site"][row])]] = True
    return gene_at, examples


def _known_seeds(reference: Reference, plausible: np.ndarray) -> np.ndarray:
    """Each family that the lineage could have counts once."""
    profiles = reference.profiles
    family = np.unique(profiles.families, return_inverse=True)[1]
    weights = plausible * profiles.placed / np.bincount(family)[family]
    seeds = profiles.consensus >> 2 * (LENGTH - 1 - neighbours.SEED) & 4**neighbours.SEED - 1
    return neighbours.count_seeds(
        seeds, weights[:, None] * (np.arange(2) == profiles.guide_sides[:, None])
    )


def _held_out(
    scores: np.ndarray, gene_at: np.ndarray, genes: pa.Table, kingdom: str
) -> tuple[np.ndarray, np.ndarray, str]:
    """Scores of real genes that the models had not seen, their families, and whose they are."""
    known, best = genes["known"].to_numpy(), np.full(len(genes), -np.inf)
    np.maximum.at(best, gene_at[gene_at >= 0], scores[gene_at >= 0])
    families = genes["family"].to_numpy().astype(str)
    unseen = known & ~np.isin(families, seen_families())
    if (
        len(set(families[unseen])) >= FEWEST_UNSEEN_FAMILIES
        and unseen.sum() >= LEAST_UNSEEN_SHARE * known.sum()
    ):
        return best[unseen], families[unseen], "this genome's known genes"
    shipped = within(shipped_model(kingdom).weights, "calibration")
    return shipped["genes"], shipped["families"], f"genes of other {kingdom}s, planted in real DNA"


def _error_rates(
    shortlist: Shortlist,
    scores: np.ndarray,
    unlabelled: np.ndarray,
    held_out: tuple[np.ndarray, np.ndarray, str],
    clade: str,
) -> ErrorRates:
    shipped = within(shipped_model(kingdom_of(clade)).weights, "calibration")
    false, megabases = shipped["false"], float(shipped["megabases"])
    gauge = float(false[int(GAUGE_PER_MB * megabases)])
    deep = np.flatnonzero(unlabelled & (scores >= gauge))
    loci = len(np.unique(leaders(shortlist.spans[deep], -scores[deep])))
    proneness = (loci + GAUGE_PSEUDOCOUNT) / (
        GAUGE_PER_MB * shortlist.megabases + GAUGE_PSEUDOCOUNT
    )
    cutoff = round(float(false[int(FALSE_PER_MB[clade] * megabases)]), 1)
    genes, families, origin = held_out
    note = (
        f"Recall is estimated from {origin}: {len(genes):,} in {len(set(families)):,} families, "
        "each scored without homology by networks that had not seen its family."
    )
    return ErrorRates(
        genes, families, false, proneness * shortlist.megabases / megabases, cutoff, note, gauge
    )
