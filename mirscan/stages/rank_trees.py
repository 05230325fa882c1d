"""The default classifier: screen every hairpin, then look closely at a shortlist."""

import logging
from concurrent.futures import Executor, ThreadPoolExecutor

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from threadpoolctl import threadpool_limits

from mirscan.features import shortlisted
from mirscan.features.context import PREFIX
from mirscan.features.sets import as_matrix
from mirscan.hairpins.embed import MARGIN
from mirscan.models.ranking import genome_model, priors
from mirscan.models.ranking.chance import Chance
from mirscan.models.ranking.sequence_model import HALVES, Described, SequenceModel, trust_in
from mirscan.sequence.alphabet import encode
from mirscan.sequence.intervals import is_minus, same_places
from mirscan.stages import examples
from mirscan.stages.decoys import decoys, sample_genome
from mirscan.stages.features import FeatureChoice, features
from mirscan.stages.ranking import Ranking, Shortlist, best_rows
from mirscan.stages.screen import screen
from mirscan.stages.study import Study
from mirscan.workspace.executors import Workers

SCREENING_BACKGROUND, RANDOM_IN_SHORTLIST = 40_000, 2_000
SHORTLIST_SHARE, SHORTEST_SHORTLIST, LONGEST_SHORTLIST = 0.007, 3_000, 40_000
# A genome with fewer hairpins than this is too small a background, and decoys are added.
SMALL_GENOME = 20_000
HAIRPINS_FOR_A_TRUSTED_ONE = 5_000
BLOCK = 5_000  # hairpins in one block share a half, so that no view of a stem scores another
NEGATIVE_COST = 30
SHARE_YIELDED_TO_OWN = 0.62  # of the general terms' weight, when own precursors are plentiful

logger = logging.getLogger(__name__)


def rank_with_trees(study: Study, workers: Workers) -> Ranking:
    run = study.run
    store, shuffled = features(run, workers, FeatureChoice()), decoys(run, workers)
    count, pool, own = run.first_rows[-1], sample_genome(run), examples.own_examples(study)
    sampled = np.random.default_rng(0).choice(count, min(count, SCREENING_BACKGROUND), False)
    background = run.take(store, np.sort(sampled))
    with threadpool_limits(1), ThreadPoolExecutor(workers.count) as threads:
        foreign = examples.foreign_examples(study, pool, background)
        scores = screen(run, store, foreign, own, background, threads)
        size = int(np.clip(count * SHORTLIST_SHARE, SHORTEST_SHORTLIST, LONGEST_SHORTLIST))
        chosen = best_rows(scores, size), sampled[:RANDOM_IN_SHORTLIST], own.rows
        rows = np.unique(np.concatenate(chosen))
        logger.info("predict: a closer look at %s of %s hairpins", f"{len(rows):,}", f"{count:,}")
        closer = _CloserLook(study, rows, run.take(store, rows), own, threads)
        shortlist = closer.rank(foreign, shuffled, examples.negative_examples(study, pool))
    return Ranking(_merged(scores, shortlist, study.negative_rows), shortlist)


def _merged(screened: np.ndarray, shortlist: Shortlist, negatives: np.ndarray) -> np.ndarray:
    """The other hairpins follow the better half of the shortlist, in the screen's order."""
    close = sum(shortlist.terms.values(), np.zeros(len(shortlist.rows)))
    rest = np.delete(screened, shortlist.rows)
    scores = screened + np.float32(np.median(close) - rest.max(initial=screened.min()))
    scores[shortlist.rows] = close
    scores[negatives] -= NEGATIVE_COST
    return scores


class _CloserLook:
    def __init__(
        self, study: Study, rows: np.ndarray, values: pa.Table, own: examples.Own, threads: Executor
    ) -> None:
        self._run, self._rows, self._own, self._threads = study.run, rows, own, threads
        hairpins, reach = (
            self._run.take(self._run.hairpins, rows),
            max(shortlisted.UPSTREAM_REACHES),
        )
        self._surrounded = self._run.genome.around(hairpins, reach)
        extended = pc.utf8_slice_codeunits(self._surrounded, reach - MARGIN, MARGIN - reach)
        hairpins = hairpins.append_column("extended", extended)
        self._hairpins = Described(hairpins, values, study.relevance.clade)
        self._spans = self._run.genome.spans(hairpins)
        self._positive = np.isin(rows, own.rows)
        self._halves = self._spans[:, 0] // min(BLOCK, self._run.genome.size // 8 + 1) % HALVES
        # A known locus's other views and mirror image are not background, and are held out with it.
        view, example = same_places(self._spans, self._spans[self._positive])
        self._groups = np.full(len(rows), -1)
        for column, values in (
            (self._groups, own.groups),
            (self._halves, genome_model.deal(own.groups, HALVES)),
        ):
            column[view], column[self._positive] = values[example], values
        self._unlabelled = self._groups < 0

    def rank(
        self, foreign: examples.Foreign, shuffled: pa.Table, negatives: pa.Table | None
    ) -> Shortlist:
        model, chance = self._fit_sequence_model(foreign, shuffled, negatives)
        sequence_scores = model.score(self._hairpins, self._halves)
        shared = shortlisted.shared_words(
            encode(self._hairpins.hairpins["sequence"]), self._spans[:, 0] // BLOCK
        )
        terms = {
            "sequence": sequence_scores,
            "context": priors.context_prior(self._hairpins.features),
            "shared_words": -priors.SHARED_WORDS_COST * shared,
        }
        plan = genome_model.splits(self._positive, self._groups, self._halves)
        if self._own.families >= genome_model.LEAST_FAMILIES and all(s.usable for s in plan):
            terms = self._with_own_terms(terms, plan)
        terms["mirror"] = priors.mirror_prior(self._hairpins.features)
        if self._hairpins.clade != "plant":
            terms["cluster"] = self._cluster_term(np.sum(list(terms.values()), axis=0))
        return Shortlist(
            self._rows, self._rows[~self._unlabelled], terms, sequence_scores, model, chance
        )

    def _describe(self, hairpins: pa.Table) -> Described:
        return Described.afresh(hairpins, self._hairpins.clade, self._run.settings.temperature)

    def _fit_sequence_model(
        self, foreign: examples.Foreign, shuffled: pa.Table, negatives: pa.Table | None
    ) -> tuple[SequenceModel, Chance]:
        count, decoy_hairpins = int(self._run.first_rows[-1]), self._describe(shuffled)
        decoy_halves = np.arange(len(shuffled)) * HALVES // max(1, len(shuffled))
        background = [(self._hairpins.matrix[self._unlabelled], self._halves[self._unlabelled])]
        if count < SMALL_GENOME:
            background.append((decoy_hairpins.matrix, decoy_halves))
        if negatives is not None:
            background.append((self._describe(negatives).matrix, np.full(len(negatives), -1)))
        # A family's relatives in other species are held out with it.
        half_of_group = dict(zip(self._own.groups, self._halves[self._positive], strict=True))
        halves = np.array([half_of_group.get(group, -1) for group in foreign.groups])
        matrix, background_halves = map(np.concatenate, zip(*background, strict=True))
        trust = trust_in(len(np.unique(foreign.groups)))
        positives = foreign.hairpins.matrix, foreign.weights, halves
        model = SequenceModel.fit(*positives, matrix, background_halves, trust, self._threads)
        return model, Chance.fit(model.score(decoy_hairpins, decoy_halves), count)

    def _with_own_terms(
        self, general: dict[str, np.ndarray], plan: list[genome_model.Split]
    ) -> dict[str, np.ndarray]:
        described, temperature = self._hairpins, self._run.settings.temperature
        in_context = [name for name in described.features.column_names if name.startswith(PREFIX)]
        total = np.sum(list(general.values()), axis=0)
        columns = [
            described.matrix,
            as_matrix(described.features.select(in_context)),
            shortlisted.upstream_words(self._surrounded),
            shortlisted.stability(
                described.hairpins["extended"], described.duplexes.sites, temperature
            ),
            *general.values(),
            total,
        ]
        matrix, trust = np.column_stack(columns), self._own.trust
        weights = np.zeros(len(matrix))
        weights[self._positive] = self._own.weights
        own = genome_model.genome_terms(matrix, weights, plan, self._threads)
        terms = {name: (1 - SHARE_YIELDED_TO_OWN * trust) * term for name, term in general.items()}
        terms |= {name: trust * term for name, term in own.items()}
        so_far = np.sum(list(terms.values()), axis=0)
        return terms | {"mirnass": trust * genome_model.mirnass_term(matrix, so_far, plan)}

    def _cluster_term(self, scores: np.ndarray) -> np.ndarray:
        eligible = self._unlabelled | self._positive
        ranks = np.argsort(np.argsort(-np.where(eligible, scores, -np.inf), kind="stable"))
        trusted = max(priors.FEWEST_TRUSTED, self._run.first_rows[-1] / HAIRPINS_FOR_A_TRUSTED_ONE)
        tracks = 2 * self._run.genome.record_at(self._spans[:, 0]) + is_minus(
            self._hairpins.hairpins
        )
        trust = (1 - ranks / trusted).clip(0) * eligible
        return priors.cluster_prior(self._spans, tracks, trust, self._groups, self._positive)
