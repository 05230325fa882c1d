"""What surrounds a hairpin in its genome: repeats, composition and reading frames."""

import numpy as np

from mirscan.features.complexity import STOP_CODONS
from mirscan.features.counting import Columns, ratio
from mirscan.features.words import word_codes
from mirscan.sequence.alphabet import COMPLEMENT, A, C, G, N, Ragged, U, offsets_of
from mirscan.sequence.packing import is_masked, letters_of, levels_of

PREFIX = "context_"
REACH = 1000  # no feature looks further than this from a hairpin
WORD_OVERHANG = 16  # a word that starts in the last bases lies mostly outside
HIGH_LEVEL = 6  # eight copies or more


def context(packed: np.ndarray, starts: np.ndarray, ends: np.ndarray, minus: np.ndarray) -> Columns:
    """`packed` must extend REACH bases beyond every hairpin."""
    letters = letters_of(packed)
    columns = _copies(packed, starts, ends) | _composition(letters, starts, ends, minus)
    forward = _open_frames(letters, (starts + ends) // 2)
    reverse = _open_frames(COMPLEMENT[letters[::-1]], len(letters) - (starts + ends) // 2)
    columns["frame_sense"] = np.where(minus, reverse, forward)
    columns["frame_antisense"] = np.where(minus, forward, reverse)
    columns["frame"] = np.maximum(forward, reverse)
    columns["masked"] = _percent(_sums(is_masked(packed), starts, ends), ends - starts)
    return {PREFIX + name: values for name, values in columns.items()}


def _sums(values: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    running = offsets_of(values)
    return running[ends] - running[starts]


def _percent(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return (100 * ratio(part, whole)).round()


def _copies(packed: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> Columns:
    levels = levels_of(packed)
    margins = {"": 0, "_near": 100, "_far": 500}
    spans = np.array([[starts - m, ends - WORD_OVERHANG + m] for m in margins.values()])
    lows, highs = spans[:, 0], spans[:, 1]
    words = _sums(levels > 0, lows, highs)
    measures = {
        "copy_level": ratio(_sums(levels, lows, highs), words).round(1),
        "repeated": _percent(_sums(levels > 1, lows, highs), words),
        "high_copy": _percent(_sums(levels >= HIGH_LEVEL, lows, highs), words),
    }
    return {
        name + suffix: values[index]
        for name, values in measures.items()
        for index, suffix in enumerate(margins)
    }


def _composition(
    letters: np.ndarray, starts: np.ndarray, ends: np.ndarray, minus: np.ndarray
) -> Columns:
    columns = {}
    for name, margin in (("near", 60), ("far", 400)):
        lows, highs = np.array([starts - margin, ends]), np.array([starts, ends + margin])
        a, c, g, u = (_sums(letters == base, lows, highs).sum(axis=0) for base in (A, C, G, U))
        sign = np.where(minus, -1, 1)
        columns[f"gc_{name}"] = _percent(g + c, a + c + g + u)
        columns[f"u_skew_{name}"] = sign * _percent(u - a, a + u)
        columns[f"c_skew_{name}"] = sign * _percent(c - g, c + g)
    # Codons make a letter recur three bases on more often than two or four.
    echoes = [
        _sums((letters == np.roll(letters, -lag)) & (letters != N), starts - 60, ends + 60)
        for lag in range(1, 13)
    ]
    excess = np.mean(echoes[2::3], axis=0) - np.mean(echoes, axis=0)
    return columns | {"periodicity": _percent(3 * excess, ends - starts + 120)}


def _open_frames(letters: np.ndarray, middles: np.ndarray) -> np.ndarray:
    """The longest run without a stop codon that passes each position, in tens of bases."""
    codons = word_codes(Ragged(letters, np.array([0, len(letters)])), 3)
    stops = np.flatnonzero(np.isin(codons, STOP_CODONS) | (codons < 0))
    longest = np.zeros(len(middles), np.int64)
    for frame in range(3):
        in_frame = np.r_[0, stops[stops % 3 == frame], len(letters)]
        after = np.searchsorted(in_frame, middles)
        behind, ahead = middles - in_frame[after - 1], in_frame[after] - middles
        longest = np.maximum(
            longest, np.minimum(behind, REACH // 2) + np.minimum(ahead, REACH // 2)
        )
    return longest // 10
