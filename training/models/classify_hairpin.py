"""The default model of `mirscan classify`. Prints its cross-validation."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from mirscan.classifiers.ssf.recipe import METHODS
from mirscan.classifiers.ssf.training import Protocol
from mirscan.output.tables import write_tsv
from mirscan.stages.classify import Files, train
from mirscan.workspace.executors import Workers
from training import human_sets
from training.held_out import families_of

FILE, INPUTS = "classify_hairpin.npz", human_sets.INPUTS
SEEN = (
    "1,612 human precursors, against 1,612 coding-region hairpins, 721 of miRBoost's negatives and "
    "1,612 hairpins of the example genome's first 300 kb."
)
LEFT_OUT = "Other species, and the rest of the example genome. No human family is held out."


def build(data, output):
    sets = human_sets.human_sets(data)
    with TemporaryDirectory() as scratch:
        positives, *negatives = (
            human_sets.write_fasta(sets[name], Path(scratch, f"{name}.fa"))
            for name in ("positives", "xue", "mirboost", "genome")
        )
        files = Files(positives, negatives, output)
        measures = train(files, human_sets.SPECIES, METHODS["hairpin"], Protocol(), Workers())
    write_tsv([measures], sys.stdout)
    return families_of(sets["positives"])
