"""Finding where a precursor could be without folding, by aligning a strand with itself.

A *helix* starts at a loop and grows outwards by pairs, mismatches and bulged bases. Its *span* is
the distance between its two ends, and its *centre* lies halfway. Helices of one span depend only
on shorter ones, so a vector of centres is scored at a time.
"""

from typing import NamedTuple

import numpy as np

from mirscan.folding.references import by_reference
from mirscan.folding.vectors import (
    LANES,
    Lanes,
    aligned_zeros,
    highest_negative,
    inlined,
    item,
    kernel,
    lanes_above,
    lanes_equal,
    load,
    maximum,
    overwritten,
    store,
)
from mirscan.sequence.alphabet import LETTER_COUNT, A, C, G, N, Ragged, U, gather, offsets_of
from mirscan.sequence.windows import tile

# Lowering this finds more precursors, and takes longer: see benchmarks/speed/sieve.py.
LEAST_SCORE = 160
# Chance pairs grow with the share of G and C. Past this one, a piece needs 2 more for each 1%.
PLAIN_GC_SHARE, SCORE_FOR_GC_SHARE = 0.4, 200

# A pair earns the points of both its letters: 20 for G-C, 13 for A-U and, at a cost, 4 for G-U.
# Stacking energies would favour whatever is rich in G and C, and do worse.
POINTS_OF_LETTER = np.array([0, 6, 10, 10, 7])
WOBBLE, MISMATCH, BULGE = -13, -21, -40
LOOP_SPANS, LOOP_SCORES = (4, 10, 20, 40, 80), (-48, 0, 0, -110, -170)
# Simple repeats pair well by chance. Each of their letters loses points, once so many in a row
# have matched the letter one period before. Twelve stands for all the periods that divide it.
REPEAT_PERIODS_AND_RUNS, REPEAT = ((1, 3), (12, 5)), -10

# A piece takes in the lower stem, which is often too weak to add to the score.
FLANK, SHORTEST_PIECE = 10, 96

TILE = 4096  # centres, few enough for the nearest cache
# One number holds both a letter's code and its points: see `_facing`.
CODE_STEP, ABOVE_ANY_PAIR = 256, 21
VALUE_OF_LETTER = (np.arange(LETTER_COUNT) * CODE_STEP + POINTS_OF_LETTER).astype(np.int16)
LOWEST = np.iinfo(np.int16).min


class _Helices(NamedTuple):
    """The best helix at each centre. Both are 0 where none reaches the least score."""

    scores: np.ndarray
    spans: np.ndarray


class _Tile(NamedTuple):
    letters: np.ndarray  # as their values
    latest: np.ndarray  # [whether the span is odd, centre]: the scores of the last two spans
    scores: np.ndarray  # as in `_Helices`
    spans: np.ndarray


def promising_pieces(codes: np.ndarray, records: np.ndarray, longest_span: int) -> np.ndarray:
    """A (start, end) around each helix that scores well, and better than any centred in it."""
    helices = _best_helices(codes, records, longest_span)
    centres = np.flatnonzero(helices.spans > 0)
    peaks = np.empty(len(centres), bool)
    _mark_peaks(centres, helices, peaks)
    centres = centres[peaks]
    reach = np.maximum(helices.spans[centres] // 2 + FLANK, SHORTEST_PIECE // 2)
    bounds = records[np.searchsorted(records[:, 0], centres, side="right") - 1]
    pieces = np.column_stack([centres - reach, centres + reach + 1]).clip(*bounds.T[:, :, None])
    excess = np.maximum(0, _gc_shares(gather(codes, *pieces.T)) - PLAIN_GC_SHARE)
    return pieces[helices.scores[centres] >= LEAST_SCORE + SCORE_FOR_GC_SHARE * excess]


def _gc_shares(sequences: Ragged) -> np.ndarray:
    strong_before = offsets_of((sequences.values == G) | (sequences.values == C))
    return np.diff(strong_before[sequences.offsets]) / sequences.lengths


def _best_helices(codes: np.ndarray, records: np.ndarray, longest_span: int) -> _Helices:
    # Bulges can move a helix's centre by this much, and its ends lie as far again from there.
    margin = (longest_span // 2 // LANES + 1) * LANES
    size = TILE + 4 * (margin + LANES)
    letters, scores, spans = aligned_zeros((3, size), np.int16)
    work = _Tile(letters, aligned_zeros((2, size), np.int16), scores, spans)
    loops = np.interp(np.arange(longest_span + 1), LOOP_SPANS, LOOP_SCORES).astype(np.int16)
    tiles, owners = tile(records, TILE, TILE)
    found = _Helices(*np.zeros((2, len(codes)), np.int16))
    _score_tiles(codes, tiles, records[owners], margin, loops, LEAST_SCORE, work, found)
    return found


@kernel
def _score_tiles(
    codes: np.ndarray,
    tiles: np.ndarray,
    records: np.ndarray,
    margin: int,
    loops: np.ndarray,
    least_score: int,
    work: _Tile,
    found: _Helices,
) -> None:
    """Each tile has a row in `records`, beyond which nothing pairs."""
    work = by_reference(work)
    for index in range(len(tiles)):
        start, end = tiles[index, 0], tiles[index, 1]
        record_start, record_end = records[index, 0], records[index, 1]
        origin = start - 2 * margin - LANES  # of `work`, in `codes`
        first = max(start - margin, record_start) - origin
        last = min(end + margin, record_end) - origin
        record, count = codes[record_start:record_end], last + margin + LANES
        if _read_letters(record, origin - record_start, count, work.letters):
            _devalue_repeats(count, work.letters)
            _align(first, last, loops[: len(record)], least_score, work)
            _copy(work.scores[start - origin :], found.scores[start:end])
            _copy(work.spans[start - origin :], found.spans[start:end])


@inlined
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    for at in range(len(target)):
        target[at] = source[at]


@inlined
def _read_letters(record: np.ndarray, start: int, count: int, letters: np.ndarray) -> bool:
    """Read from `start`, which may lie before the record. Returns whether any letter is known."""
    for at in range(0, count, LANES):
        store(letters, (at,), N)
    inside, target, known = record[max(0, start) : start + count], letters[max(0, -start) :], 0
    for at in range(len(inside)):
        target[at] = item(VALUE_OF_LETTER, (inside[at],))
        known |= inside[at]
    return known != N


@inlined
def _devalue_repeats(count: int, letters: np.ndarray) -> None:
    """Going backwards leaves unchanged the letters that are still to be compared."""
    for at in range(count // LANES * LANES, 0, -LANES):
        values = load(letters, (at,))
        for period, run in REPEAT_PERIODS_AND_RUNS:
            repeated = -1
            for back in range(at, at - run, -1):
                repeated &= lanes_equal(load(letters, (back,)), load(letters, (back - period,)))
            values = overwritten(values, repeated, values + REPEAT)
        store(letters, (at,), values)


@inlined
def _align(first: int, last: int, loops: np.ndarray, least_score: int, work: _Tile) -> None:
    """Find the best helix at each of these centres. `loops` has a score for each span."""
    for centre in range(first - LANES, last + LANES, LANES):
        store(work.latest, (0, centre), LOWEST)
        store(work.latest, (1, centre), LOWEST)
        store(work.scores, (centre,), 0)
        store(work.spans, (centre,), 0)
    for span in range(LOOP_SPANS[0], len(loops)):
        loop = item(loops, (span,))
        for centre in range(first, last, LANES):
            _grow(centre, span, loop, least_score, work)


@inlined
def _grow(centre: int, span: int, loop: int, least_score: int, work: _Tile) -> None:
    """Score the helices of this span at a vector of centres."""
    odd, i = span & 1, centre - span // 2
    inner = maximum(load(work.latest, (odd, centre)), loop)
    # One base less, at one end or the other, keeps the centre or moves it by one.
    shorter = maximum(
        load(work.latest, (1 - odd, centre)), load(work.latest, (1 - odd, centre + 2 * odd - 1))
    )
    scores = maximum(inner + _facing(i, i + span, work.letters), shorter + BULGE)
    store(work.latest, (odd, centre), scores)
    good = lanes_above(scores, least_score - 1)
    if good:
        best = load(work.scores, (centre,))
        better = good & lanes_above(scores, best)
        store(work.scores, (centre,), overwritten(best, better, scores))
        store(work.spans, (centre,), overwritten(load(work.spans, (centre,)), better, span))


@inlined
def _facing(i: int, j: int, letters: np.ndarray) -> Lanes:
    """The scores of the letters at i.. and j.., as pairs or mismatches, without a look-up.

    Only A-U and C-G have codes that add up to A + U, and only G-U to G + U. Taking away the right
    sum leaves a score just below zero. A wrong one leaves a number far below it, or above.
    """
    sums = load(letters, (i,)) + load(letters, (j,))
    as_pair = sums + (-(A + U) * CODE_STEP - ABOVE_ANY_PAIR)
    as_wobble = sums + (-(G + U) * CODE_STEP - ABOVE_ANY_PAIR + WOBBLE)
    best = highest_negative(highest_negative(as_pair, as_wobble), MISMATCH - ABOVE_ANY_PAIR)
    return best + ABOVE_ANY_PAIR


@kernel
def _mark_peaks(centres: np.ndarray, helices: _Helices, peaks: np.ndarray) -> None:
    """A helix is judged by its neighbours alone, so that dividing the work changes nothing."""
    for index in range(len(centres)):
        peaks[index] = _is_peak(centres[index], helices)


@inlined
def _is_peak(centre: int, helices: _Helices) -> bool:
    scores = helices.scores
    for distance in range(1, helices.spans[centre] // 2):
        before, after = max(centre - distance, 0), min(centre + distance, len(scores) - 1)
        if scores[before] >= scores[centre] or scores[after] > scores[centre]:
            return False
    return True
