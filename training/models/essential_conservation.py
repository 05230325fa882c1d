"""The default model of `mirscan essential`. Prints its cross-validation."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from mirscan.classifiers.xgem.training import Protocol
from mirscan.output.tables import write_tsv
from mirscan.sequence.fasta import read_sequences
from mirscan.stages.essential import Request, train
from mirscan.workspace.executors import Workers
from training.held_out import families_of
from training.human_sets import write_fasta
from training.mouse import FOLDER, SPECIES, read_unlabelled

FILE = "essential_conservation.json"
NAMES = "ru_essential", "mouse_remaining", "independent_essential", "independent_nonessential"
INPUTS = [f"{FOLDER}/{name}.fa" for name in NAMES]
SEEN = "85 essential mouse precursors against 1,045 unlabelled ones, through conserved_matures.npz."
LEFT_OUT = "XGEM's independent set of 8 and 8."


def build(data, output):
    unlabelled = read_unlabelled(data / FOLDER)
    with TemporaryDirectory() as scratch:
        others = write_fasta(unlabelled, Path(scratch, "unlabelled.fa"))
        request = Request(SPECIES, Protocol())
        write_tsv([train(data / INPUTS[0], others, output, request, Workers())], sys.stdout)
    return families_of(read_sequences(data / INPUTS[0]), unlabelled)
