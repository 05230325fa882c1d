"""Proposing places from shared words, with no outside program."""

import numpy as np
from numba import njit

from mirscan.homology.rule import Proposals
from mirscan.sequence.alphabet import N, Ragged
from mirscan.sequence.words import NO_WORD, WordIndex, index_words, row_of_letters, words_of

WORD = 12
STRIDE = 4  # so every exact match of 15 bases is seen
MISMATCH = 2
DROP = 8
MIN_SCORE = 20  # of a word extended without gaps


class WordProposer:
    def __init__(self, rows: Ragged) -> None:
        self._rows = rows
        self._row_of_letter = row_of_letters(rows)
        self._index = index_words(words_of(rows, WORD), WORD)

    def propose(self, text: np.ndarray, unseeded: np.ndarray) -> Proposals:
        seedable = Ragged(np.where(unseeded, np.uint8(N), text), np.array([0, len(text)]))
        words = words_of(seedable, WORD)[::STRIDE]
        anchors = np.flatnonzero(words != NO_WORD)
        words = words[anchors]
        # Gathered in bulk, these reads from a large table overlap instead of stalling in turn.
        first, last = self._index.starts[words], self._index.starts[words + 1]
        found = _extend_words(
            self._rows, self._row_of_letter, self._index, text, anchors * STRIDE, first, last
        )
        return Proposals(*np.array(found, np.int64).reshape(-1, 3).T.copy())


@njit(cache=True)
def _extend_words(
    rows: Ragged,
    row_of_letter: np.ndarray,
    index: WordIndex,
    text: np.ndarray,
    anchors: np.ndarray,
    first: np.ndarray,
    last: np.ndarray,
) -> list[tuple[int, int, int]]:
    """Row, diagonal and anchor of each word that extends to a good score."""
    found = []
    letters = rows.values
    for number, anchor in enumerate(anchors):
        for entry in range(first[number], last[number]):
            place = index.places[entry]
            before = _gain(letters, text, place - 1, anchor - 1, -1)
            after = _gain(letters, text, place + WORD, anchor + WORD, 1)
            if before + WORD + after >= MIN_SCORE:
                row = row_of_letter[place]
                found.append((row, anchor - (place - rows.offsets[row]), anchor))
    return found


@njit(cache=True, inline="always")
def _gain(letters: np.ndarray, text: np.ndarray, place: int, at: int, step: int) -> int:
    """The best score reached by walking one way, up to what any word needs."""
    score = best = 0
    while 0 <= place < len(letters) and 0 <= at < len(text):
        score += 1 if letters[place] == text[at] else -MISMATCH
        best = max(best, score)
        if best - score >= DROP or best >= MIN_SCORE - WORD:
            break
        place += step
        at += step
    return best
