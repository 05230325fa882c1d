"""Clear stacks of reads, and the hairpins that each could have been cut from."""

import numpy as np
import pyarrow as pa
from numba import njit

from mirscan.arrays import best_of_each, first_of_each
from mirscan.duplex.pairing import find_star
from mirscan.evidence.reads.products import between
from mirscan.hairpins.places import fold_places, places_at
from mirscan.sequence.alphabet import encode
from mirscan.sequence.genome import Genome
from mirscan.sequence.intervals import in_genome, is_minus, overlapping, spans_of
from mirscan.sequencing.placed import PlacedReads, Placements

LEAST_COPIES, STACK_LENGTHS = 3, (19, 25)
# Of the reads that start within CROWD bases of a stack, this share must start within SLACK.
SLACK, CROWD, LEAST_SHARE = 3, 15, 0.5
SHORTEST_LOOP = 3
REACH = frozendict(animal=85, plant=350)  # from a mature to its star's far end
LOWER_STEM = 15
LEAST_STAR_SCORE = frozendict(animal=12, plant=34)  # plants' duplexes have few mismatches
PARTNERS = 2  # other stacks that are tried as a stack's star


def find_stacks(reads: PlacedReads, genome: Genome, least: int) -> pa.Table:
    """Of each stack of at least so many reads, the commonest one's place and `copies`, in order."""
    parts = [np.zeros((0, 4), np.int64)]
    for piece in reads.pieces():
        parts += (_stacks_on(piece, minus, least) for minus in (False, True))
    found = np.concatenate(parts)
    found = found[np.lexsort(found.T[::-1])]
    spans, minus, copies = found[:, :2], found[:, 2].astype(bool), found[:, 3]
    this, that = overlapping(*[spans[:, :1] + np.array([0, CROWD])] * 2)
    rivals = minus[this] == minus[that]
    best = that[rivals][first_of_each(this[rivals], -copies[that[rivals]], that[rivals])]
    kept = best == np.arange(len(best))
    return places_at(genome, spans[kept], minus[kept]).append_column("copies", [copies[kept]])


def _stacks_on(piece: Placements, minus: bool, least: int) -> np.ndarray:
    chosen = piece.minus == minus
    start, length, copies = piece.start[chosen], piece.templated[chosen], piece.pooled[chosen]
    deep = np.flatnonzero((copies >= LEAST_COPIES) & between(length, STACK_LENGTHS))
    totals = np.append(0, np.cumsum(copies))

    def within(reach: int) -> np.ndarray:
        low, high = np.searchsorted(start, [start[deep] - reach, start[deep] + reach + 1])
        return totals[high] - totals[low]

    deep = deep[(within(SLACK) >= LEAST_SHARE * within(CROWD)) & (within(CROWD) >= least)]
    ends = start[deep] + length[deep]
    return np.column_stack([start[deep], ends, np.full(len(deep), minus), copies[deep]])


def fold_stacks(genome: Genome, stacks: pa.Table, kingdom: str, temperature: float) -> pa.Table:
    """A hairpin for the best partner on each side of a stack, and for the stacks beside it."""
    spans, minus, reach = genome.spans(stacks), is_minus(stacks), REACH[kingdom]
    letters, offsets = encode(genome.around(stacks, reach))
    partners = _best_partners(letters, offsets, reach)
    row, side = np.nonzero(partners[..., 0] >= LEAST_STAR_SCORE[kingdom])
    stars = in_genome(partners[row, side, 1:] - reach, spans[row], minus[row])
    this, that = _neighbours(genome, stacks, reach)
    row, stars = np.append(row, this), np.concatenate([stars, spans[that]])
    starts = np.minimum(spans[row, 0], stars[:, 0]) - LOWER_STEM
    ends = np.maximum(spans[row, 1], stars[:, 1]) + LOWER_STEM
    bounds = genome.bounds[genome.record_at(spans[row, 0])].T
    places = np.unique(np.column_stack([*np.clip([starts, ends], *bounds), minus[row]]), axis=0)
    return fold_places(genome, places[:, :2], places[:, 2].astype(bool), temperature)


def _neighbours(genome: Genome, stacks: pa.Table, reach: int) -> tuple[np.ndarray, np.ndarray]:
    """Each stack, with the deepest others on its strand that are within reach."""
    spans, tracks = genome.spans(stacks), genome.tracks(stacks)
    this, that = overlapping(spans + np.array([-reach, reach]), spans)
    gaps = np.maximum(spans[that, 0] - spans[this, 1], spans[this, 0] - spans[that, 1])
    kept = (tracks[this] == tracks[that]) & (gaps >= SHORTEST_LOOP)
    kept &= gaps + np.diff(spans_of(stacks))[that, 0] <= reach
    this, that = this[kept], that[kept]
    best = best_of_each(this, stacks["copies"].to_numpy()[that], PARTNERS)
    return this[best[best >= 0]], that[best[best >= 0]]


@njit(cache=True)
def _best_partners(letters: np.ndarray, offsets: np.ndarray, reach: int) -> np.ndarray:
    """By stack and side, the score, start and end. A row has `reach` letters on each side."""
    found = np.zeros((len(offsets) - 1, 2, 3), np.int64)
    for row in range(len(found)):
        window = letters[offsets[row] : offsets[row + 1]]
        found[row, 0] = find_star(window, reach, 0, reach - SHORTEST_LOOP)
        found[row, 1] = find_star(window, reach, len(window) - reach + SHORTEST_LOOP, len(window))
    return found
