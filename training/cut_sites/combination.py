"""The weights of the score's parts, and what a score means, from the planted genomes.

Every hairpin is scored by the network that saw neither its family nor its part of the genome. The
small model of mirtrons is the exception: it has seen all.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from mirscan.arrays import with_columns
from mirscan.duplex.sites import duplexes_of
from mirscan.ranking.sites import neighbours, terms
from mirscan.ranking.sites.shortlist import screen_part, shortlist_part
from mirscan.sequence.alphabet import Ragged
from mirscan.sequence.composition import is_vertebrate
from mirscan.sequence.intervals import is_minus, leaders, same_places, spans_of
from mirscan.sequence.words import NO_WORD, words_of
from training.cut_sites.ensemble import FOLDS, fold_of_family, fold_of_place

NEW_GENES_PER_MB = 0.3  # a score is the log odds of a gene, in a genome with this many to find
# Those that help on real chromosomes; the first carries the intercept. Clusters and seeds are
# traits of animals, and a plant's cut site adds nothing to its whole stem.
WEIGHED = frozendict(
    animal=("cut_site", "entropy", "look_alikes", "high_copy", "seed", "cluster"),
    plant=("stem", "beyond_shuffles", "entropy", "high_copy", "repeated", "repeated_far", "frame"),
)
CLIPPED_SHARE = 0.005  # of the genes, at each end of a measure's range
UNCLIPPED = frozendict(cut_site=(-30, 30), cluster=(0, 5))  # these are log odds already
MOST_FALSE_PER_MB = 40  # that the calibration reaches


class Shortlisted(NamedTuple):
    name: str
    table: pa.Table
    measures: dict
    gene: np.ndarray  # the planted gene that each hairpin is a view of, on either strand, or -1
    is_example: np.ndarray  # the best view of a gene, on its strand
    families: np.ndarray  # of all planted genes
    megabases: float


def shortlist_genome(genome, model, examples):
    run, tables = genome.run, []
    in_genome = model.with_prior(is_vertebrate(run.genome))
    for part in run.parts:
        hairpins = run.hairpins.read(part)
        inputs = run.genome, hairpins, run.region(part)
        screened = screen_part(*inputs, model)
        table = shortlist_part(*inputs, in_genome, screened, run.settings.temperature)
        hairpins = hairpins.take(table["row"])
        duplexes = duplexes_of(run.genome, hairpins)
        members = model.pooled_scores(duplexes, model.cuts(duplexes), run.settings.temperature)
        tables.append(
            (
                with_columns(table, {"minus": is_minus(hairpins)}),
                np.stack([members, model.stem_scores(hairpins)], axis=2),
            )
        )
    table, members = pa.concat_tables(t for t, _ in tables), np.concatenate([m for _, m in tables])

    gene, families = np.full(len(table), -1), genome.genes["family"].to_numpy().astype(str)
    row, planted = same_places(neighbours.cut_spans(table), spans_of(genome.genes))
    gene[row] = planted
    folds = np.where(
        gene < 0,
        fold_of_place(table["cut_start"].to_numpy(), model.kingdom),
        fold_of_family(families, model.kingdom)[gene],
    )
    table = with_columns(
        table, dict(zip(("cut_site", "stem"), members[np.arange(len(table)), folds].T, strict=True))
    )
    measures = terms.measure(table)
    measures["seed"] = _seed_odds(table, folds, examples, model.kingdom)
    views = np.flatnonzero((gene >= 0) & ~table["minus"].to_numpy())
    views = views[np.argsort(-measures["cut_site"][views])]
    is_example = np.isin(np.arange(len(table)), views[np.unique(gene[views], return_index=True)[1]])
    return Shortlisted(
        genome.name, table, measures, gene, is_example, families, run.plan.bases / 1e6
    )


def _seed_odds(table, folds, examples, kingdom):
    """Each fold knows the seeds of the other folds' curated families."""
    letters, seeds = examples.duplexes.letters, neighbours.seeds_of(table)
    words = words_of(Ragged(letters, examples.duplexes.offsets), neighbours.SEED)[
        (examples.starts + 1).clip(0, len(letters) - 1)
    ]
    guides = np.column_stack([examples["guide_5p"], examples["guide_3p"]]) & (words != NO_WORD)
    weights, odds = guides * examples.weights(examples["curated"], 1)[:, None], np.zeros(len(table))
    for fold in range(FOLDS[kingdom]):
        others = weights * (fold_of_family(examples["family"], kingdom) != fold)[:, None]
        known = neighbours.count_seeds(words, others)
        odds[folds == fold] = neighbours.seed_odds(seeds, known)[folds == fold]
    return odds


def fit_weights(genomes, kingdom):
    """Twice, since how far a neighbour is trusted depends on its own score."""
    weights = _fit([name for name in WEIGHED[kingdom] if name != "cluster"], genomes)
    return _fit(WEIGHED[kingdom], [_with_neighbours(genome, weights) for genome in genomes])


def _with_neighbours(genome, weights):
    parts = terms.weigh(genome.measures, weights)
    trust = expit(sum(part for name, part in parts.items() if name != "cluster"))
    spans, tracks = neighbours.cut_spans(genome.table), genome.table["track"].to_numpy()
    odds = neighbours.cluster_odds(genome.table, spans, tracks, trust)
    return genome._replace(measures=genome.measures | {"cluster": odds})


def _fit(names, genomes):
    used = [genome.is_example | (genome.gene < 0) for genome in genomes]
    pairs = list(zip(genomes, used, strict=True))
    values = np.concatenate(
        [np.column_stack([g.measures[name] for name in names])[u] for g, u in pairs]
    )
    is_gene = np.concatenate([genome.is_example[chosen] for genome, chosen in pairs])
    # A measure counts in full over the range that most hairpins and genes cover, and no further.
    ends = [
        np.quantile(side, [CLIPPED_SHARE, 1 - CLIPPED_SHARE], axis=0)
        for side in (values, values[is_gene])
    ]
    low, high = np.minimum(ends[0][0], ends[1][0]), np.maximum(ends[0][1], ends[1][1])
    for at, name in enumerate(names):
        low[at], high[at] = UNCLIPPED.get(name, (low[at], high[at]))
    centre, spread = np.median(values[is_gene], axis=0), values.clip(low, high).std(axis=0)
    fitted = LogisticRegression(max_iter=1000).fit(
        (values.clip(low, high) - centre) / spread, is_gene
    )
    lines = np.array([low, high]), (np.array([low, high]) - centre) * fitted.coef_[0] / spread
    density = sum(len(genome.families) for genome in genomes) / sum(
        genome.megabases for genome in genomes
    )
    lines[1][:, 0] += fitted.intercept_[0] + np.log(NEW_GENES_PER_MB / density)
    return {
        name: np.array([lines[0][:, at], lines[1][:, at]], np.float32)
        for at, name in enumerate(names)
    }


def outcomes(genome, weights):
    """Each planted gene's score, or minus infinity, and the false loci's, best first."""
    scores = sum(terms.weigh(_with_neighbours(genome, weights).measures, weights).values())
    of_genes, others = np.full(len(genome.families), -np.inf), genome.gene < 0
    np.maximum.at(of_genes, genome.gene[~others], scores[~others])
    leads = leaders(neighbours.cut_spans(genome.table)[others], -scores[others]) == np.arange(
        others.sum()
    )
    return of_genes, -np.sort(-scores[others][leads])


def calibrate(genomes, kingdom):
    """Each genome is scored with weights that were fitted to the others."""
    scored = []
    for genome in genomes:
        weights = fit_weights([other for other in genomes if other is not genome], kingdom)
        scored.append(outcomes(genome, weights))
        of_genes, false = scored[-1]
        recalls = [
            np.mean(of_genes > false[int(rate * genome.megabases)]).round(2) for rate in (0.3, 1, 3)
        ]
        print(
            f"{kingdom}, {genome.name} left out: recall at 0.3, 1 and 3 false calls per Mb",
            *recalls,
        )
    megabases = sum(genome.megabases for genome in genomes)
    families = np.concatenate([genome.families for genome in genomes])
    false = -np.sort(-np.concatenate([false for _, false in scored]))
    return {
        "genes": np.concatenate([of_genes for of_genes, _ in scored]).astype(np.float32),
        "families": np.unique(families, return_inverse=True)[1],
        "false": false[: int(MOST_FALSE_PER_MB * megabases)].astype(np.float32),
        "megabases": np.array(megabases),
    }
