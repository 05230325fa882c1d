"""FS2: miRNAfe's features (Yones et al. 2015). The last six are this project's choice."""

import numpy as np

from mirscan.arrays import ratio
from mirscan.features.batch import Batch
from mirscan.features.counting import Columns, named, shares
from mirscan.features.huntmi import energy_per_loop
from mirscan.features.shape import PAIR_NAMES
from mirscan.features.triplets import arm_triplets
from mirscan.features.words import word_frequencies, word_names
from mirscan.folding.partition.loops import thermal_energy

FEWEST_STEM_PAIRS = 4


def fs2(batch: Batch) -> Columns:
    helices = batch.helices
    is_stem = helices.pairs >= FEWEST_STEM_PAIRS
    stems = np.bincount(helices.row[is_stem], minlength=len(batch))
    stem_pairs = np.bincount(helices.row, helices.pairs * is_stem, minlength=len(batch))
    longest = np.zeros(len(batch), helices.pairs.dtype)
    np.maximum.at(longest, helices.row, helices.pairs)
    return {
        **_composition(batch),
        **_pairing(batch, stems),
        **arm_triplets(batch),
        **_stability(batch, stems),
        "stem_number": stems,
        "avg_bp_stem": ratio(stem_pairs, stems),
        "longest_stem_length": longest,
        "terminal_loop_length": batch.outline.largest_loop,
        "dD": ratio(batch.ensemble.diversity, batch.lengths),
        "mfei3": energy_per_loop(batch),
    }


def _composition(batch: Batch) -> Columns:
    bases = named(word_names(1, "nt_"), ratio(batch.base_counts, batch.lengths[:, None]))
    return {
        **bases,
        **named(word_names(2, "dinucleotide_"), word_frequencies(batch.codes, 2)),
        "gc_content": batch.gc_content,
        "gc_ratio": ratio(bases["nt_G"], bases["nt_C"]),
        "sequence_length": batch.lengths,
    }


def _pairing(batch: Batch, stems: np.ndarray) -> Columns:
    pairs, proportions = batch.pair_counts.sum(axis=1), shares(batch.pair_counts)
    return {
        "bp_number": pairs,
        "dP": ratio(pairs, batch.lengths),
        **named((f"bp_{pair}" for pair in PAIR_NAMES), proportions),
        **named((f"bp_stem_{pair}" for pair in PAIR_NAMES), ratio(proportions, stems[:, None])),
    }


def _stability(batch: Batch, stems: np.ndarray) -> Columns:
    mfe, ensemble, energy_per_base = batch.mfe, batch.ensemble, ratio(batch.mfe, batch.lengths)
    probability = np.exp((ensemble.free_energy - mfe) / thermal_energy(batch.temperature))
    return {
        "mfe": mfe,
        "efe": ensemble.free_energy,
        "ensemble_frequency": probability,
        "diversity": 2 * ensemble.diversity,
        "mfe_efe_difference": ratio(abs(mfe - ensemble.free_energy), batch.lengths),
        "dQ": ratio(2 * ensemble.entropy, batch.lengths),
        "dG": energy_per_base,
        "mfei1": ratio(energy_per_base, batch.gc_content),
        "mfei2": ratio(energy_per_base, stems),
        "mfei4": ratio(mfe, batch.pair_counts.sum(axis=1)),
    }
