"""The table of mature sequences that several genera share."""

import numpy as np
import pyarrow as pa

from mirscan.classifiers.xgem.conservation import KnownMatures, count_genera
from mirscan.reference.matures import LENGTH, locate_matures, sources_of
from mirscan.reference.names import describe_names
from mirscan.sequence.alphabet import encode
from mirscan.sequence.fasta import read_sequences
from mirscan.sequence.words import NO_WORD, row_of_letters, words_of
from training.held_out import families_of
from training.mirbase import HAIRPINS, MATURES

FILE, INPUTS = "conserved_matures.npz", (HAIRPINS, MATURES)
SEEN = "The first 21 bases of every mature that is alike in two or more genera."
LEFT_OUT = "Mus, since a new candidate has no entry of its own to match."

FEWEST_GENERA = 2


def conserved_matures(precursors: pa.Table, matures: pa.Table, without: str) -> KnownMatures:
    """The matures that several genera share, not counting the genus `without`."""
    names, sequences = describe_names(precursors), encode(precursors["sequence"])
    regions = locate_matures(precursors, names["species"], matures)
    row = regions["precursor"].to_numpy()
    words = words_of(sequences, LENGTH)[sequences.offsets[row] + regions["start"].to_numpy()]
    counted = ~np.isin(names["genus"].to_numpy()[row], ["", without]) & (words != NO_WORD)
    pairs = np.unique(np.column_stack([words, sources_of(names)[row]])[counted], axis=0)
    known = KnownMatures(*pairs.T.copy())
    shared = count_genera(known.words, known) >= FEWEST_GENERA
    return KnownMatures(known.words[shared], known.genera[shared])


def build(data, output):
    precursors, matures = (read_sequences(data / name) for name in INPUTS)
    known = conserved_matures(precursors, matures, without="Mus")
    with output.open("wb") as handle:
        np.savez_compressed(handle, words=known.words, genera=known.genera.astype(np.int16))
    sequences = encode(precursors["sequence"])
    holders = row_of_letters(sequences)[np.isin(words_of(sequences, LENGTH), known.words)]
    return families_of(precursors.take(np.unique(holders)))
