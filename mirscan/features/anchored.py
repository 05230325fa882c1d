"""Features measured from the loop, because that is where Drosha and Dicer measure from.

The main stem is read as a ladder of *rungs*, one a pair. A rung's *height* is its distance from
the middle of the loop, averaged over the arms. Bands of height are described one by one.
"""

import numpy as np

from mirscan.arrays import ratio
from mirscan.features.batch import Batch
from mirscan.features.counting import Columns, named
from mirscan.features.shape import PAIR_CLASS
from mirscan.features.words import word_names
from mirscan.folding.evaluate import interior_energy
from mirscan.folding.model import Model, build_model
from mirscan.folding.vectors import inlined, kernel
from mirscan.hairpins.stems import PAIR_WORTH, outward
from mirscan.sequence.alphabet import A, C, N
from mirscan.sequence.structure import UNPAIRED

# A large or forked tip counts as an ordinary loop, so that the stem below it keeps its heights.
LARGEST_HALF_LOOP = 9
DUPLEX, CORE = 22, 35
FIXED_BANDS = ((0, 14), (8, 31), (0, 44), (31, 44), (44, 60), (60, 110))
BAND_NAMES = [f"band_{low}_{high}" for low, high in FIXED_BANDS]
BAND_NAMES += ["duplex", "core", "below_duplex", "above_duplex"]
MEASURES = ["pairs", "gu", "gc", "mismatches", "bulges", "asymmetry", "gap", "helix", "energy"]
MEASURE_COUNT = len(MEASURES)
CORE_NAMES = [
    *word_names(1, "core_"),
    *word_names(1, "core_unpaired_"),
    *word_names(1, "core_5p_"),
    *word_names(2, "core_"),
    "core_distinct_triplets",
    "core_ac_mismatches",
]
NAMES = [f"{band}_{measure}" for band in BAND_NAMES for measure in MEASURES]
NAMES += ["duplex_height", "core_height", "stem_height", *CORE_NAMES]

FIVE, THREE, HEIGHT, PAIR, FIVE_GAP, THREE_GAP, ENERGY, QUALITY = range(8)  # a rung's fields
GC_PAIR, GU_PAIR = 1, 2


def anchored(batch: Batch) -> Columns:
    stems = batch.main_stems
    values = np.zeros((len(batch), len(NAMES)), np.float32)
    rungs = np.zeros((batch.lengths.max(initial=0) // 2 + 1, 8), np.int64)
    tips = np.column_stack([stems.tip_start - 1, stems.tip_end, stems.pairs])
    model = build_model(batch.temperature, np.int16)
    _describe_all(*batch.codes, batch.partners, tips, model, rungs, values)
    return named(NAMES, values) | {
        "length": batch.lengths,
        "energy_per_base": ratio(batch.mfe, batch.lengths).round(2),
        "tip_length": stems.tip_end - stems.tip_start,
        "forked": stems.forked,
        "stem_pairs": stems.pairs,
        "stem_quality": stems.quality,
        "stem_paired_share": ratio(
            2 * stems.pairs, stems.end - stems.tip_end + stems.tip_start - stems.start
        ).round(2),
    }


@kernel
def _describe_all(
    all_codes: np.ndarray,
    offsets: np.ndarray,
    all_partners: np.ndarray,
    tips: np.ndarray,
    model: Model,
    spare_rungs: np.ndarray,
    values: np.ndarray,
) -> None:
    for row in range(len(values)):
        if tips[row, 2] > 0:
            span = slice(offsets[row], offsets[row + 1])
            codes, partners = all_codes[span], all_partners[span]
            count = _climb(codes, partners, tips[row, 0], tips[row, 1], model, spare_rungs)
            _describe(codes, partners, spare_rungs[:count], values[row])


@inlined
def _climb(
    codes: np.ndarray, partners: np.ndarray, i: int, j: int, model: Model, rungs: np.ndarray
) -> int:
    """List the rungs from the innermost pair outward, each with the loop just inside it."""
    doubled_height = 2 * min((j - i) // 2, LARGEST_HALF_LOOP)
    count = five_gap = three_gap = energy = quality = 0
    while True:
        quality += PAIR_WORTH - five_gap - three_gap - abs(five_gap - three_gap)
        pair = np.int64(PAIR_CLASS[codes[i], codes[j]])
        fields = (i, j, doubled_height // 2, pair, five_gap, three_gap, energy, quality)
        for field in range(len(fields)):
            rungs[count, field] = fields[field]
        count += 1
        outer_i, outer_j = outward(partners, i, j)
        if outer_i < 0 or partners[outer_i] != outer_j:
            return count
        five_gap, three_gap = i - outer_i - 1, outer_j - j - 1
        energy = interior_energy(codes, outer_i, outer_j, i, j, model)
        doubled_height += five_gap + three_gap + 2
        i, j = outer_i, outer_j


@inlined
def _describe(codes: np.ndarray, partners: np.ndarray, rungs: np.ndarray, out: np.ndarray) -> None:
    duplex, core = _best_band(rungs, DUPLEX), _best_band(rungs, CORE)
    moving_bands = (
        (duplex, duplex + DUPLEX),
        (core, core + CORE),
        (duplex + DUPLEX, duplex + DUPLEX + 16),
        (duplex - 16, duplex),
    )
    column = 0
    for low, high in FIXED_BANDS + moving_bands:
        _describe_band(rungs[_within(rungs, low, high)], out[column:])
        column += MEASURE_COUNT
    out[column], out[column + 1], out[column + 2] = duplex, core, rungs[-1, HEIGHT]
    _describe_letters(codes, partners, rungs[_within(rungs, core, core + CORE)], out[column + 3 :])


@inlined
def _within(rungs: np.ndarray, low: int, high: int) -> slice:
    first = last = 0
    for rung in range(len(rungs)):
        first += rungs[rung, HEIGHT] < low
        last += rungs[rung, HEIGHT] < high
    return slice(first, last)


@inlined
def _best_band(rungs: np.ndarray, width: int) -> int:
    """The height at which the best band of this width starts."""
    best_height, best_quality, last = 0, -1, 0
    for first in range(len(rungs)):
        while last + 1 < len(rungs) and rungs[last + 1, HEIGHT] < rungs[first, HEIGHT] + width:
            last += 1
        quality = rungs[last, QUALITY] - rungs[first, QUALITY]
        if quality > best_quality:
            best_height, best_quality = rungs[first, HEIGHT], quality
    return best_height


@inlined
def _describe_band(rungs: np.ndarray, out: np.ndarray) -> None:
    gu = gc = mismatches = bulges = asymmetry = gap = helix = run = energy = 0
    for rung in range(len(rungs)):
        five_gap, three_gap = rungs[rung, FIVE_GAP], rungs[rung, THREE_GAP]
        gu += rungs[rung, PAIR] == GU_PAIR
        gc += rungs[rung, PAIR] == GC_PAIR
        mismatches += min(five_gap, three_gap)
        bulges += five_gap != three_gap
        asymmetry += abs(five_gap - three_gap)
        gap = max(gap, five_gap + three_gap)
        run = run + 1 if five_gap + three_gap == 0 else 1
        helix = max(helix, run)
        energy += rungs[rung, ENERGY]
    measures = (len(rungs), gu, gc, mismatches, bulges, asymmetry, gap, helix, energy // 50)
    for measure in range(len(measures)):
        out[measure] = measures[measure]


@inlined
def _describe_letters(
    codes: np.ndarray, partners: np.ndarray, rungs: np.ndarray, out: np.ndarray
) -> None:
    """Counts over both arms of a band, in the order of CORE_NAMES."""
    bases, unpaired, five_prime, pairs, others = out, out[4:], out[8:], out[12:], out[28:]
    arms = (rungs[-1, FIVE], rungs[0, FIVE]), (rungs[0, THREE], rungs[-1, THREE])
    seen_triplets = 0
    for arm in range(2):
        word = known = 0
        for position in range(arms[arm][0], arms[arm][1] + 1):
            known = 0 if codes[position] == N else known + 1
            if not known:
                continue
            base = codes[position] - A
            word = (word << 2 | base) & 63
            bases[base] += 1
            unpaired[base] += partners[position] == UNPAIRED
            five_prime[base] += arm == 0
            pairs[word & 15] += known >= 2
            others[0] += known >= 3 and not seen_triplets >> word & 1
            seen_triplets |= (known >= 3) << word
    for rung in range(1, len(rungs)):
        if rungs[rung, FIVE_GAP] == rungs[rung, THREE_GAP] == 1:
            facing = codes[rungs[rung, FIVE] + 1], codes[rungs[rung, THREE] - 1]
            others[1] += min(facing) == A and max(facing) == C
