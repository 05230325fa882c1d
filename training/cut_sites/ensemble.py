"""One kingdom's networks. Each member leaves out a fold of the families and of the genomes."""

import zlib

import numpy as np
import pyarrow as pa
import xgboost

from mirscan.duplex.model import PLACED_SITES, CutModel, stem_features
from mirscan.duplex.screen import binned_lengths
from mirscan.duplex.sites import duplexes_of
from mirscan.ranking.sites.shortlist import screen_part
from mirscan.sequence.intervals import overlapping, spans_of
from mirscan.trees import BoostedTrees
from training.cut_sites.examples import ONE_ARM
from training.cut_sites.placing import fit_placing
from training.cut_sites.splicing import fit_mirtrons
lazy from training.cut_sites import fitting  # needs JAX

FOLDS = frozendict(animal=4, plant=3)
ARM_MEMBERS = 2
FOLD_BLOCK = 20_000  # bases of a genome that share a fold
# Arabidopsis lyrata is too like the test chromosome to be learnt by heart.
BACKGROUNDS = frozendict(animal=("hsa21", "hsa22", "bna"), plant=("bna", "hsa22"))
RANDOM_PARTS, RANDOM_SITES = 8, 0.1  # one part in so many, and this share of its sites
HARD_HAIRPINS, HARD_SITES = 0.04, 2
STEM_HAIRPINS, STEM_POSITIVE_MASS, STEM_ROUNDS, LOWER_STEM = 0.015, 0.25, 150, 14
STEM_TREES = {
    "objective": "binary:logistic",
    "base_score": 0.5,
    "max_depth": 4,
    "eta": 0.1,
    "max_bin": 32,
    "nthread": 1,
}
STEM_TREES |= {"colsample_bytree": 0.2, "subsample": 0.7, "min_child_weight": 5, "reg_lambda": 10}
MAMMAL_WEIGHT, ONE_GENUS_WEIGHT = 2, 0.5
SITE_POWER, ARM_POWER = 0.5, 0.6  # of a family's size, which divides its members' weights


def fold_of_family(families, kingdom):
    return np.array([zlib.crc32(family.encode()) for family in families]) % FOLDS[kingdom]


def fold_of_place(starts, kingdom):
    return starts // FOLD_BLOCK % FOLDS[kingdom]


def fit_networks(kingdom, examples, mirrors, genomes):
    """The weights of a `CutModel`."""
    genomes = [genome for genome in genomes if genome.name in BACKGROUNDS[kingdom]]
    for_sites, for_arms = _mixtures(kingdom, examples)
    screen = fitting.fit_screen(
        examples, for_sites, _gathered(genomes, kingdom, RANDOM_PARTS, _random_sites)
    )
    model = CutModel(kingdom, _stacked("screen", [screen]))
    rivals = model.best_sites(examples.duplexes, PLACED_SITES[kingdom] + 2)[0]
    hard = _gathered(genomes, kingdom, 1, lambda *part: _hard_sites(model, *part))
    opposed = fitting.Opposed.of(mirrors, model)
    folds, sites = fold_of_family(examples["family"], kingdom), []
    for fold in range(FOLDS[kingdom]):
        weights = for_sites * (folds != fold)
        sites.append(
            fitting.fit_sites(
                examples,
                weights / weights.sum(),
                rivals,
                opposed,
                hard.take(hard.folds != fold),
                fold,
            )
        )
    arms = [
        fitting.fit_arms(examples, for_arms, rivals, kingdom, seed) for seed in range(ARM_MEMBERS)
    ]
    stems = _fit_stems(kingdom, examples, for_sites, genomes, model)
    weights = model.weights | _stacked("site", sites) | _stacked("arm", arms) | stems
    if kingdom == "plant":
        return weights | fit_placing(examples, mirrors, for_arms, model)
    return weights | fit_splicing(examples, genomes)


def fit_splicing(examples, genomes):
    background = (duplexes_of(genome, hairpins) for genome, hairpins, _ in _parts(genomes, 1))
    return fit_mirtrons(examples, background, sum(g.run.plan.bases for g in genomes) / 1e6)


def _fit_stems(kingdom, examples, weights, genomes, model):
    """Against the hairpins of the same kingdom that the screen likes best."""
    others = pa.concat_tables(
        _best_screened(model, *part, STEM_HAIRPINS)
        for part in _parts([g for g in genomes if g.kingdom == kingdom], 1)
    )
    # An entry that ends just below its duplex does not show its whole stem.
    whole = np.where(
        examples.entries["window"].is_valid(), 3, np.where(examples.flank >= LOWER_STEM, 1, 0.1)
    )
    chosen, weights = weights > 0, weights * whole
    features = np.r_[stem_features(examples.hairpins.filter(chosen)), stem_features(others)]
    weights = np.r_[
        STEM_POSITIVE_MASS * len(others) * weights[chosen] / weights.sum(), np.ones(len(others))
    ]
    folds = np.r_[
        fold_of_family(examples["family"][chosen], kingdom),
        fold_of_place(others["start"].to_numpy(), kingdom),
    ]
    is_gene = np.arange(len(folds)) < chosen.sum()
    boosters = [
        xgboost.train(
            STEM_TREES,
            xgboost.DMatrix(features[seen], is_gene[seen], weight=weights[seen]),
            STEM_ROUNDS,
        )
        for seen in (folds != fold for fold in range(FOLDS[kingdom]))
    ]
    return {
        f"stem/{name}": values
        for name, values in vars(BoostedTrees.from_xgboost(*boosters)).items()
    }


def _mixtures(kingdom, examples):
    """Weights for the sites and for the arms. A star with its overhangs vouches for an entry."""
    curated, misfit, flank = examples["curated"], examples.misfit, examples.flank
    if kingdom == "animal":
        others = ~np.isin(examples["family"], examples["family"][curated])
        for_sites = [
            (
                0.85,
                curated
                * np.where(examples["mammal"], MAMMAL_WEIGHT, 1)
                * np.where(examples["genera"] > 1, 1, ONE_GENUS_WEIGHT),
            ),
            (0.15, others & (misfit <= 1) & (flank >= 5)),
        ]
        for_arms = [(0.5, curated), (0.3, ~curated & (misfit <= 2)), (0.2, misfit == ONE_ARM)]
    else:
        shared = (misfit == ONE_ARM) & (examples["genera"] > 1)
        flanked = examples.entries["window"].is_valid().to_numpy()
        for_sites = [(0.6, misfit <= 2), (0.25, shared), (0.15, flanked)]
        for_arms = [(0.45, misfit <= 1), (0.4, shared), (0.15, flanked)]
    mixtures = (
        sum(share * examples.weights(chosen, power) for share, chosen in parts)
        for parts, power in ((for_sites, SITE_POWER), (for_arms, ARM_POWER))
    )
    return [weights / weights.sum() for weights in mixtures]


def _parts(genomes, step):
    """Each one's genome, its hairpins but for the planted ones, and its region."""
    for genome in genomes:
        for part in genome.run.parts[::step]:
            hairpins = genome.run.hairpins.read(part)
            planted = overlapping(spans_of(hairpins), spans_of(genome.genes))[0]
            yield (
                genome.run.genome,
                hairpins.filter(~np.isin(np.arange(len(hairpins)), planted)),
                genome.run.region(part),
            )


def _gathered(genomes, kingdom, step, choose):
    found = []
    for part in _parts(genomes, step):
        hairpins, duplexes, sites = choose(*part, kingdom)
        folds = fold_of_place(hairpins["start"].to_numpy()[sites.row], kingdom)
        found.append(
            (
                duplexes.strips(sites),
                duplexes.distances(sites),
                binned_lengths(duplexes, sites),
                folds,
            )
        )
    return fitting.Background(*map(np.concatenate, zip(*found, strict=True)))


def _random_sites(genome, hairpins, region, kingdom):
    duplexes = duplexes_of(genome, hairpins)
    sites = duplexes.sites(kingdom)
    return (
        hairpins,
        duplexes,
        sites.take(np.random.default_rng(region).random(len(sites.row)) < RANDOM_SITES),
    )


def _hard_sites(model, genome, hairpins, region, _):
    hairpins = _best_screened(model, genome, hairpins, region, HARD_HAIRPINS)
    duplexes = duplexes_of(genome, hairpins)
    sites, scores = model.best_sites(duplexes, HARD_SITES)
    return hairpins, duplexes, sites.take(scores > -np.inf)


def _best_screened(model, genome, hairpins, region, share):
    scores = screen_part(genome, hairpins, region, model)["score"].to_numpy()
    return hairpins.take(np.argsort(-scores)[: int(share * len(scores))])


def _stacked(network, members):
    """Rounded as they will be stored."""
    arrays = {name: np.stack([member[name] for member in members]) for name in members[0]}
    return {f"{network}/{k}": v.astype(np.float16).astype(np.float32) for k, v in arrays.items()}
