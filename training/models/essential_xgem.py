"""XGEM as published. Prints its cross-validation."""

import sys

from mirscan.classifiers.xgem.training import Protocol
from mirscan.output.tables import write_tsv
from mirscan.sequence.fasta import read_sequences
from mirscan.stages.essential import Request, train
from mirscan.workspace.executors import Workers
from training.held_out import families_of
from training.mouse import FOLDER, SPECIES

FILE = "essential_xgem.json"
INPUTS = f"{FOLDER}/ru_essential.fa", f"{FOLDER}/ru_nonessential.fa"
SEEN = "85 essential and 88 non-essential mouse precursors."
LEFT_OUT = "XGEM's independent set of 8 and 8."


def build(data, output):
    request = Request(SPECIES, Protocol("paper"), "mismatch")
    write_tsv([train(*(data / name for name in INPUTS), output, request, Workers())], sys.stdout)
    return families_of(*(read_sequences(data / name) for name in INPUTS))
