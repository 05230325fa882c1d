"""What a genome's letters alone tell of its kind."""

import numpy as np

from mirscan.sequence.alphabet import C, G, N
from mirscan.sequence.genome import Genome
from mirscan.sequence.packing import letters_of

# Vertebrates have lost most of their CpGs, and plants under half.
MOST_VERTEBRATE_CPG, SAMPLES, SAMPLE, LEAST_SAMPLED = 0.35, 200, 5000, 100_000


def is_vertebrate(genome: Genome) -> bool:
    """By its lack of CpGs, which serves where a piece of a genome has no conserved gene."""
    starts = np.unique(np.linspace(0, genome.size, SAMPLES, endpoint=False) // SAMPLE).astype(int)
    letters = np.concatenate([letters_of(genome.packed(at, at + SAMPLE)) for at in starts * SAMPLE])
    counts, pairs = (
        np.bincount(letters, minlength=G + 1),
        np.sum((letters[:-1] == C) & (letters[1:] == G)),
    )
    bases = len(letters) - counts[N]
    return bool(
        bases >= LEAST_SAMPLED and pairs * bases < MOST_VERTEBRATE_CPG * counts[C] * counts[G]
    )
