"""iMiRNA-SSF's features and SVM, on a mixture of negatives like the paper's."""

from dataclasses import replace

import numpy as np

from mirscan.classifiers.model import Model
from mirscan.classifiers.ssf.files import save
from mirscan.classifiers.ssf.recipe import METHODS
from training import human_sets
from training.held_out import families_of

FILE, INPUTS = "classify_ssf.npz", human_sets.INPUTS
SEEN = (
    "1,612 human precursors, against 1,612 coding-region hairpins, 721 of miRBoost's negatives and "
    "721 hairpins of the example genome's first 300 kb."
)
LEFT_OUT = "Other species, and the rest of the example genome. No human family is held out."

PAPER_MIXTURE, PAPER_WEIGHT = ("positives", "xue", "mirboost", "genome_small"), 2


def build(data, output):
    sets, recipe = (
        human_sets.human_sets(data),
        replace(METHODS["ssf"], positive_weight=PAPER_WEIGHT),
    )
    features = np.vstack([recipe.matrix(sets[name]["sequence"]) for name in PAPER_MIXTURE])
    truth = np.arange(len(features)) < len(sets["positives"])
    save(Model(human_sets.SPECIES, recipe, recipe.fit(features, truth)), output)
    return families_of(sets["positives"])
