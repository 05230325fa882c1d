"""FS1: the 28 features of HuntMi (Gudyś et al. 2013), under its own names."""

import numpy as np

from mirscan.arrays import ratio
from mirscan.features.batch import Batch
from mirscan.features.complexity import dust_masked, longest_frames
from mirscan.features.counting import UNCOUNTED, Columns, named, shares, tally
from mirscan.features.diversity import diversity_z_scores
from mirscan.features.entropy import folding_entropies
from mirscan.features.shape import PAIR_NAMES
from mirscan.features.triplets import paired_triplets


def fs1(batch: Batch, zd: str) -> Columns:
    length, mfe, ensemble, stems = batch.lengths, batch.mfe, batch.ensemble, batch.trees.stems
    pairs, energy_per_base = batch.pair_counts.sum(axis=1), ratio(mfe, length)
    entropy = folding_entropies(batch)
    by_length = ratio(batch.pair_counts, length[:, None])
    by_stems = ratio(100 * shares(batch.pair_counts), stems[:, None])
    return {
        "G+C": 100 * batch.gc_content,
        "MFEI1": ratio(energy_per_base, 100 * batch.gc_content),
        "MFEI2": ratio(energy_per_base, stems),
        "dG": energy_per_base,
        "dQ": ratio(ensemble.entropy, length),
        "dF": batch.trees.connectivity,
        "zD": diversity_z_scores(batch, exact=zd == "exact"),
        "EAFE": ratio(ensemble.free_energy, length),
        "Diff": ratio(mfe - ensemble.free_energy, length),
        "dS": entropy,
        "dS/L": ratio(entropy, length),
        "Avg_Bp_Stem": ratio(pairs, stems),
        **named((f"{pair}/L" for pair in PAIR_NAMES), by_length),
        **named((f"{pair}/stems" for pair in PAIR_NAMES), by_stems),
        "MFEI3": energy_per_loop(batch),
        "MFEI4": ratio(mfe, pairs),
        "Diversity": ensemble.diversity,
        **paired_triplets(batch),
        "loops": _off_centre(batch),
        "dm": dust_masked(batch.codes) / (length + 1),
        "orf": ratio(longest_frames(batch.codes), length),
    }


def energy_per_loop(batch: Batch) -> np.ndarray:
    return ratio(batch.mfe, batch.lengths * (batch.trees.stems + 1))


def _off_centre(batch: Batch) -> np.ndarray:
    """The share of brackets that face the wrong way for one hairpin with a central loop."""
    start, end = batch.outline.paired_start, batch.outline.paired_end
    half = (end - start) // 2
    in_first_half = batch.positions < batch.spread(start + half)
    misplaced = batch.paired & ((batch.partners > batch.positions) != in_first_half)
    return ratio(tally(np.where(misplaced, 0, UNCOUNTED), batch.offsets, 1)[:, 0], 2 * half)
