"""The first pass of the default classifier: quick trees over every hairpin, a part at a time."""

from concurrent.futures import Executor

import numpy as np
import pyarrow as pa

from mirscan.features.sets import as_matrix
from mirscan.models.ranking.genome_model import LEAST_FAMILIES
from mirscan.models.ranking.learners import Trees, log_odds
from mirscan.models.ranking.priors import context_prior, mirror_prior, stem_prior
from mirscan.models.ranking.sequence_model import intrinsic, trust_in
from mirscan.stages.examples import Foreign, Own
from mirscan.workspace.folder import Run
from mirscan.workspace.parts import PartStore

FOREIGN_TREES = Trees(rounds=70, depth=6, rate=0.2, column_share=0.3)
OWN_TREES = Trees(rounds=80, depth=4, rate=0.1, column_share=0.15)


def screen(
    run: Run, store: PartStore, foreign: Foreign, own: Own, background: pa.Table, threads: Executor
) -> np.ndarray:
    """A score for every hairpin of the run."""
    examples = intrinsic(foreign.hairpins.features), foreign.weights, intrinsic(background)
    fitting = threads.submit(FOREIGN_TREES.fit, *examples)
    own_trees = None
    if own.families >= LEAST_FAMILIES:
        positives = as_matrix(run.take(store, own.rows))
        own_trees = OWN_TREES.fit(positives, own.weights, as_matrix(background))
    foreign_trees, trust = fitting.result(), trust_in(len(np.unique(foreign.groups)))

    def score_part(part: int) -> np.ndarray:
        features = store.read(part)
        scores = trust * log_odds(foreign_trees, intrinsic(features)) + context_prior(features)
        scores += (1 - trust) * stem_prior(features) + mirror_prior(features)
        if own_trees:
            scores += own.trust * log_odds(own_trees, as_matrix(features))
        return scores.astype(np.float32)

    return np.concatenate(list(threads.map(score_part, run.parts)))
