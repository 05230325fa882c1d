"""McCaskill's partition function, and the sums over its pair probabilities.

Positions count from 1, and tables are indexed [j, i]. Every weight is multiplied by one scale
for each base that it covers, chosen so that the best structure weighs 1.
"""

from typing import NamedTuple

import numpy as np

from mirscan.errors import InputError
from mirscan.folding.energies import NO_NEIGHBOUR, SMALLEST_HAIRPIN
from mirscan.folding.partition import interior
from mirscan.folding.partition.interior import MARGIN, Sweep, clear, dot, summing, summing_inline
from mirscan.folding.partition.loops import (
    TABULATED_SHAPES,
    Loops,
    facing,
    loops_as_weights,
    special_hairpin,
    stem,
    tabulated_by_words,
    thermal_energy,
)
from mirscan.limits import LARGEST_WINDOW
from mirscan.sequence.alphabet import LETTER_COUNT, N, Ragged

SHORTEST_SPAN = SMALLEST_HAIRPIN + 1
NEGLIGIBLE = 1e-12  # pairs less probable than this are not worth a logarithm


class Ensembles(NamedTuple):
    free_energy: np.ndarray  # G, in kcal/mol
    entropy: np.ndarray  # Q, the sum of -p log2(p) over all pairs
    diversity: np.ndarray  # D, the sum of p (1 - p): half of ViennaRNA's ensemble diversity


class _Sequence(NamedTuple):
    letters: np.ndarray  # with an N at each end
    partners: np.ndarray  # [letter]: the positions that can pair with it
    partner_counts: np.ndarray  # [j]: how many of those lie far enough before j
    scales: np.ndarray  # [number of bases]
    words: np.ndarray  # [5' gap, i]: the letters that a tabulated loop sees there


class _Sums(NamedTuple):
    """Inside: the weight of all that a range can hold. Outside: of all that can surround it."""

    paired: np.ndarray  # i pairs with j
    stems: np.ndarray  # part of a multiloop, with at least one stem
    one_stem: np.ndarray  # [i], for the current column only
    more_stems: np.ndarray
    exterior: np.ndarray  # [j]: the bases up to j inside, those after j outside


def ensembles(sequences: Ragged, mfe: np.ndarray, temperature: float = 37.0) -> Ensembles:
    """As `RNAfold -p` gives them. `mfe`, in kcal/mol, only sets the scale."""
    longest = int(sequences.lengths.max(initial=0))
    if longest > LARGEST_WINDOW:
        raise InputError(
            f"a sequence has {longest:,} nt, and the partition function takes at most "
            f"{LARGEST_WINDOW:,}; remove it or choose other features"
        )
    weights = loops_as_weights(temperature)._replace(tabulated=tabulated_by_words(temperature))
    thermal, side = thermal_energy(temperature), longest + 2
    sequence = _Sequence(
        letters=np.empty(side, np.uint8),
        partners=np.empty((LETTER_COUNT, side), np.uint16),  # unsigned indices need no sign test
        partner_counts=np.empty(side, np.int64),
        scales=np.empty(side + MARGIN),
        words=np.empty((SHORTEST_SPAN, side), np.uint16),
    )
    inside, outside = (_Sums(*np.empty((2, side, side)), *np.empty((3, side))) for _ in range(2))
    sweep = interior.new_sweep(weights, longest)
    results = np.empty((3, len(mfe)))
    _fill_rows(weights, *sequences, mfe / thermal, sequence, sweep, inside, outside, results)
    if not np.isfinite(results).all():
        length = sequences.lengths[~np.isfinite(results).all(axis=0)][0]
        raise InputError(
            f"the partition function overflows on a sequence of {length:,} nt; "
            "shorten it or choose other features"
        )
    return Ensembles(mfe - thermal * results[0], results[1], results[2])


@summing
def _fill_rows(
    weights: Loops,
    codes: np.ndarray,
    offsets: np.ndarray,
    log_scales: np.ndarray,
    sequence: _Sequence,
    sweep: Sweep,
    inside: _Sums,
    outside: _Sums,
    results: np.ndarray,
) -> None:
    for row in range(len(log_scales)):
        length = offsets[row + 1] - offsets[row]
        _load(weights, codes[offsets[row] : offsets[row + 1]], log_scales[row], sequence)

        _clear_sums(inside, length)
        interior.start_sweep(sweep, length, sequence.scales)
        inside.exterior[0] = 1
        for j in range(1, length + 1):
            _close_pairs(weights, sequence, length, j, sweep, inside)
            _add_stems(weights, sequence, j, inside)

        _clear_sums(outside, length)
        interior.start_sweep(sweep, length, sequence.scales)
        # With this start, a pair's inside and outside sums multiply to its probability.
        outside.exterior[length] = 1 / inside.exterior[length]
        entropy = diversity = 0.0
        for j in range(length, SHORTEST_SPAN, -1):
            _surround_stems(weights, sequence, j, inside, outside)
            sums = _surround_pairs(weights, sequence, length, j, sweep, inside, outside)
            entropy, diversity = entropy + sums[0], diversity + sums[1]
        results[0, row] = np.log(inside.exterior[length])
        results[1, row], results[2, row] = entropy, diversity


@summing
def _load(weights: Loops, codes: np.ndarray, log_scale: float, sequence: _Sequence) -> None:
    letters, partners, partner_counts, scales, _ = sequence
    length = len(codes)
    letters[0] = letters[length + 1] = N
    for i in range(length):
        letters[i + 1] = codes[i]
    for letter in range(LETTER_COUNT):
        count = 0
        for j in range(1, length + 1):
            i = j - SHORTEST_SPAN
            if i > 0 and weights.pair_type[letters[i], letter] > 0:
                partners[letter, count] = i
                count += 1
            if letters[j] == letter:
                partner_counts[j] = count
    for gap in range(len(sequence.words)):
        for i in range(1, length - gap):
            sequence.words[gap, i] = _word(letters, i, i + 1 + gap, 1)
    for bases in range(length + MARGIN):
        scales[bases] = np.exp(log_scale * bases / max(length, 1))


@summing_inline
def _word(letters: np.ndarray, first: int, last: int, step: int) -> int:
    word = 0
    for position in (first, first + step, last - step, last):
        word = LETTER_COUNT * word + letters[position]
    return word


@summing
def _clear_sums(sums: _Sums, length: int) -> None:
    for j in range(length + 2):
        clear(sums.paired[j], length + 2)
        clear(sums.stems[j], j + 1)
        sums.one_stem[j] = sums.more_stems[j] = sums.exterior[j] = 0


@summing_inline
def _hairpin(weights: Loops, letters: np.ndarray, i: int, j: int) -> float:
    special, size = special_hairpin(weights, letters, i, j), j - i - 1
    if special >= 0:
        return weights.special_hairpins[special]
    if size == SMALLEST_HAIRPIN:
        pair = weights.pair_type[letters[i], letters[j]]
        return weights.hairpin_size[size] * weights.triloop_closing[pair]
    return weights.hairpin_size[size] * facing(weights, weights.hairpin_mismatch, letters, i, j)


@summing_inline
def _exterior(weights: Loops, letters: np.ndarray, length: int, i: int, j: int) -> float:
    before = letters[i - 1] if i > 1 else NO_NEIGHBOUR
    after = letters[j + 1] if j < length else NO_NEIGHBOUR
    return weights.exterior_stem[weights.pair_type[letters[i], letters[j]], before, after]


@summing_inline
def _cross_tabulated_loops(
    weights: Loops, sequence: _Sequence, j: int, paired: np.ndarray, outwards: bool
) -> None:
    """Carry sums across small loops, to the pairs of column j or from them."""
    letters, partners, partner_counts, scales, words = sequence
    for shape in range(len(TABULATED_SHAPES)):
        five, three = TABULATED_SHAPES[shape, 0], TABULATED_SHAPES[shape, 1]
        table = weights.tabulated[shape, _word(letters, j, j - 1 - three, -1)]
        outer, inner, scale = paired[j], paired[j - 1 - three], scales[five + three + 2]
        for i in partners[letters[j], : partner_counts[j]]:
            weight = table[words[five, i]] * scale
            if outwards:
                outer[i] += weight * inner[i + 1 + five]
            else:
                inner[i + 1 + five] += weight * outer[i]


@summing
def _close_pairs(
    weights: Loops, sequence: _Sequence, length: int, j: int, sweep: Sweep, inside: _Sums
) -> None:
    """Column j of the inside pairs, and the exterior up to j."""
    letters, partners, partner_counts, scales, _ = sequence
    interior.start_column(sweep, length, j, 1, j - SHORTEST_SPAN)
    if j > SHORTEST_SPAN:
        _cross_tabulated_loops(weights, sequence, j, inside.paired, True)
    exterior = inside.exterior[j - 1] * scales[1]
    for i in partners[letters[j], : partner_counts[j]]:
        closing = stem(weights, weights.multiloop_closing, letters, j, i)
        total = inside.paired[j, i] + closing * scales[2] * inside.more_stems[i + 1]
        total += _hairpin(weights, letters, i, j) * scales[j - i + 1]
        inward = interior.pair_factors(weights, letters, i, j)
        total += interior.sum_loops(sweep, length, i, j, inward)
        outward = interior.pair_factors(weights, letters, j, i)
        interior.record_pair(sweep, length, i, j, total, outward)
        inside.paired[j, i] = total
        exterior += inside.exterior[i - 1] * total * _exterior(weights, letters, length, i, j)
    inside.exterior[j] = exterior


@summing
def _add_stems(weights: Loops, sequence: _Sequence, j: int, inside: _Sums) -> None:
    """Extend the multiloop parts to j, which is either unpaired or the end of their last stem."""
    letters, partners, partner_counts, scales, _ = sequence
    for i in range(j):
        inside.more_stems[i] *= scales[1]
    for k in partners[letters[j], : partner_counts[j]]:
        branch = inside.paired[j, k] * stem(weights, weights.multiloop_stem, letters, k, j)
        inside.stems[j, k] = branch  # held here until the loop below
        _add_multiple(inside.more_stems, branch, inside.stems[k - 1, :k])
    alone = 0.0
    for i in range(j - 1, 0, -1):
        alone = alone * scales[1] + inside.stems[j, i]
        inside.one_stem[i] = inside.one_stem[i] * scales[1] + alone
        inside.stems[j, i] = inside.one_stem[i] + inside.more_stems[i]


@summing
def _surround_stems(
    weights: Loops, sequence: _Sequence, j: int, inside: _Sums, outside: _Sums
) -> None:
    """`_add_stems` in reverse: what surrounds each pair of column j as a multiloop's stem."""
    letters, partners, partner_counts, scales, _ = sequence
    alone = 0.0
    for i in range(1, j):
        outside.more_stems[i] += outside.stems[j, i]
        outside.one_stem[i] = outside.one_stem[i] * scales[1] + outside.stems[j, i]
        alone = alone * scales[1] + outside.one_stem[i]
        outside.stems[j, i] = alone  # now what surrounds a first stem that starts at i
    for k in partners[letters[j], : partner_counts[j]]:
        branch = stem(weights, weights.multiloop_stem, letters, k, j)
        after_others = dot(inside.stems[k - 1, :k], outside.more_stems)
        outside.paired[j, k] += branch * (outside.stems[j, k] + after_others)
        _add_multiple(outside.stems[k - 1], branch * inside.paired[j, k], outside.more_stems[:k])
    for i in range(j):
        outside.more_stems[i] *= scales[1]


@summing
def _surround_pairs(
    weights: Loops,
    sequence: _Sequence,
    length: int,
    j: int,
    sweep: Sweep,
    inside: _Sums,
    outside: _Sums,
) -> tuple[float, float]:
    """`_close_pairs` in reverse. Returns column j's share of Q and of D."""
    letters, partners, partner_counts, scales, _ = sequence
    mirror = length + 1
    interior.start_column(sweep, length, mirror - j, mirror - j + SHORTEST_SPAN, length)
    outside.exterior[j - 1] += outside.exterior[j] * scales[1]
    entropy = diversity = 0.0
    for i in partners[letters[j], : partner_counts[j]]:
        exterior = outside.exterior[j] * _exterior(weights, letters, length, i, j)
        outside.exterior[i - 1] += exterior * inside.paired[j, i]
        total = outside.paired[j, i] + exterior * inside.exterior[i - 1]
        outward = interior.pair_factors(weights, letters, j, i)
        total += interior.sum_loops(sweep, length, mirror - i, mirror - j, outward)
        inward = interior.pair_factors(weights, letters, i, j)
        interior.record_pair(sweep, length, mirror - i, mirror - j, total, inward)
        outside.paired[j, i] = total
        closing = stem(weights, weights.multiloop_closing, letters, j, i)
        outside.more_stems[i + 1] += total * closing * scales[2]
        probability = total * inside.paired[j, i]
        diversity += probability * (1 - probability)
        if probability > NEGLIGIBLE:
            entropy -= probability * np.log2(probability)
    _cross_tabulated_loops(weights, sequence, j, outside.paired, False)
    return entropy, diversity


@summing_inline
def _add_multiple(target: np.ndarray, factor: float, source: np.ndarray) -> None:
    for index in range(len(source)):
        target[index] += factor * source[index]
