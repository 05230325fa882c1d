"""The ways in which each hairpin could be cut, and the one to report."""

from typing import NamedTuple

import numpy as np

from mirscan.arrays import blocks

NEAR = 2  # bases
# How much an end that is only near the truth counts beside an exact one.
NEAR_CREDIT = frozendict(animal=0.0, plant=3.0)
CHOICES_AT_ONCE = 1024


class PredictedArms(NamedTuple):
    spans: np.ndarray  # by hairpin and side, from its first base; they may pass its ends
    guides: np.ndarray  # the side


class Choices(NamedTuple):
    """Both are by hairpin, choice and side."""

    scores: np.ndarray  # the log odds of that duplex, with that side as its guide
    spans: np.ndarray  # as in `PredictedArms`

    def likeliest(self, kingdom: str) -> PredictedArms:
        """The duplex, and the guide, that are expected to get most 5' ends right."""
        count, width, _ = self.scores.shape
        best = np.zeros(count, np.int64)
        for block in blocks(count, CHOICES_AT_ONCE // width):
            expected = _right_ends(self.scores[block], self.spans[block, ..., 0], kingdom)
            best[block] = expected.reshape(len(expected), -1).argmax(axis=1)
        choices, guides = np.divmod(best, 2)
        return PredictedArms(self.spans[np.arange(count), choices].astype(np.int64), guides)


def _right_ends(scores: np.ndarray, starts: np.ndarray, kingdom: str) -> np.ndarray:
    """What each choice and guide can expect. The guide's own end counts for most."""
    odds = np.exp(scores - scores.max(axis=(1, 2), keepdims=True))
    starts = np.moveaxis(starts, 2, 0)
    apart = abs(starts[..., None] - starts[..., None, :])
    credit = (apart == 0) + np.float32(NEAR_CREDIT[kingdom]) * (apart <= NEAR)
    right = credit @ odds  # by side, hairpin, choice and true guide
    as_guide = np.stack([right[0, ..., 0], right[1, ..., 1]], axis=-1)
    return as_guide + right.sum(axis=(0, 3))[..., None] / 2
