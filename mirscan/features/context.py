"""What surrounds a hairpin in its genome: repeats, composition, reading frames, splice sites."""

from typing import NamedTuple

import numpy as np

from mirscan.arrays import ratio
from mirscan.features.complexity import STOP_CODONS
from mirscan.features.counting import Columns
from mirscan.features.introns import intron_scores
from mirscan.sequence.alphabet import (
    COMPLEMENT,
    LETTER_COUNT,
    A,
    C,
    G,
    N,
    Ragged,
    U,
    offsets_of,
    reverse_complement,
)
from mirscan.sequence.packing import is_masked, letters_of, levels_of
from mirscan.sequence.words import words_of

PREFIX = "context_"
REACH = 10_000  # no feature looks further than this from a hairpin
LONGEST_HALF_FRAME = 500
WORD_OVERHANG = 16  # a word that starts in the last bases lies mostly outside
HIGH_LEVEL = 6  # eight copies or more
UPSTREAM = 400
# Upstream of a precursor, the transcribed strand is rich in pyrimidines.
SLANT_OF_PAIR = np.zeros((LETTER_COUNT, LETTER_COUNT), np.int8)
SLANT_OF_PAIR[[C, U, C, A, G, A], [U, C, C, G, A, A]] = [3, 3, 3, -3, -3, -1]


class Places(NamedTuple):
    """Hairpins, as indices into a stretch of the genome that extends REACH beyond them all."""

    starts: np.ndarray
    ends: np.ndarray
    loops: np.ndarray
    minus: np.ndarray
    records: np.ndarray  # the (start, end) of each one's record

    def total(self, values: np.ndarray, lows: np.ndarray, highs: np.ndarray) -> np.ndarray:
        """Sums over ranges, which stop at the record's ends."""
        running = offsets_of(values)
        return running[highs.clip(*self.records.T)] - running[lows.clip(*self.records.T)]


def context(packed: np.ndarray, places: Places) -> Columns:
    letters, middles = letters_of(packed), (places.starts + places.ends) // 2
    columns = _copies(packed, places) | _composition(letters, places)
    forward = _open_frames(letters, middles)
    reverse = _open_frames(reverse_complement(letters), len(letters) - middles)
    masked = places.total(is_masked(packed), places.starts, places.ends)
    columns |= {
        "upstream_pyrimidines": _upstream_pyrimidines(letters, places),
        "frame_sense": np.where(places.minus, reverse, forward),
        "frame_antisense": np.where(places.minus, forward, reverse),
        "frame": np.maximum(forward, reverse),
        "intron": intron_scores(letters, places.loops, places.minus),
        "masked": _percent(masked, places.ends - places.starts),
    }
    return {PREFIX + name: values for name, values in columns.items()}


def _percent(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return (100 * ratio(part, whole)).round()


def _copies(packed: np.ndarray, places: Places) -> Columns:
    levels = levels_of(packed)
    margins = {"": 0, "_near": 100, "_far": 500, "_region": REACH}
    reaches = np.array(list(margins.values()))[:, None]
    ranges = places.starts - reaches, places.ends - WORD_OVERHANG + reaches
    words = places.total(levels > 0, *ranges)
    measures = {
        "copy_level": ratio(places.total(levels, *ranges), words).round(1),
        "repeated": _percent(places.total(levels > 1, *ranges), words),
        "high_copy": _percent(places.total(levels >= HIGH_LEVEL, *ranges), words),
    }
    return {
        name + suffix: values[index]
        for name, values in measures.items()
        for index, suffix in enumerate(margins)
    }


def _composition(letters: np.ndarray, places: Places) -> Columns:
    starts, ends, sign = places.starts, places.ends, np.where(places.minus, -1, 1)
    margins = {"near": 60, "far": 400}
    flanks = np.array([[[starts - m, ends], [starts, ends + m]] for m in margins.values()])
    counts = [places.total(letters == x, flanks[:, 0], flanks[:, 1]).sum(1) for x in (A, C, G, U)]
    columns = {}
    for name, (a, c, g, u) in zip(margins, np.swapaxes(counts, 0, 1), strict=True):
        columns[f"gc_{name}"] = _percent(g + c, a + c + g + u)
        columns[f"u_skew_{name}"] = sign * _percent(u - a, a + u)
        columns[f"c_skew_{name}"] = sign * _percent(c - g, c + g)
    # Codons make a letter recur three bases on more often than two or four.
    echoes = np.zeros(len(letters), np.int8)
    for lag in range(1, 13):
        echoes += (letters == np.roll(letters, -lag)) * np.int8(-1 if lag % 3 else 2)
    excess = places.total(echoes * (letters != N), starts - 60, ends + 60) / 4
    return columns | {"periodicity": _percent(excess, ends - starts + 120)}


def _upstream_pyrimidines(letters: np.ndarray, places: Places) -> np.ndarray:
    following = np.roll(letters, -1)
    forward = SLANT_OF_PAIR[letters, following]
    reverse = SLANT_OF_PAIR[COMPLEMENT[following], COMPLEMENT[letters]]
    slant = np.where(
        places.minus,
        places.total(reverse, places.ends, places.ends + UPSTREAM),
        places.total(forward, places.starts - UPSTREAM, places.starts),
    )
    return (100 * slant / (3 * UPSTREAM)).round()


def _open_frames(letters: np.ndarray, middles: np.ndarray) -> np.ndarray:
    """The longest run without a stop codon that passes each position, in tens of bases."""
    codons = words_of(Ragged(letters, np.array([0, len(letters)])), 3)
    stops = np.flatnonzero(np.isin(codons, STOP_CODONS) | (codons < 0))
    longest = np.zeros(len(middles), np.int64)
    for frame in range(3):
        in_frame = np.r_[0, stops[stops % 3 == frame], len(letters)]
        after = np.searchsorted(in_frame, middles)
        behind, ahead = middles - in_frame[after - 1], in_frame[after] - middles
        longest = np.maximum(
            longest, np.minimum(behind, LONGEST_HALF_FRAME) + np.minimum(ahead, LONGEST_HALF_FRAME)
        )
    return longest // 10
