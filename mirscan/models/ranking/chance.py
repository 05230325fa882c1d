"""How many hairpins would score this well in a genome of shuffled sequence."""

from dataclasses import dataclass

import numpy as np

TAIL = 150  # decoys; fewer give a slope so uncertain that noise can pass for evidence
MOST_CHANCE_SHARE = 0.25


@dataclass(frozen=True)
class Chance:
    """Decoys are too few to reach the best scores, so their tail is continued exponentially."""

    start: float
    scale: float
    count: float  # expected above `start`, in the whole genome

    @classmethod
    def fit(cls, decoy_scores: np.ndarray, hairpins: int) -> "Chance":
        best = np.sort(decoy_scores)[-TAIL - 1 :]
        if len(best) <= TAIL:
            return cls(0.0, 1.0, 0.0)
        scale = float(np.mean(best[1:] - best[0])) + 1e-6
        return cls(float(best[0]), scale, TAIL * hairpins / len(decoy_scores))

    def list_size(self, scores: np.ndarray) -> int:
        """The most loci of which chance explains at most a quarter."""
        expected = self.count * np.exp(
            ((self.start - np.sort(scores)[::-1]) / self.scale).clip(max=50)
        )
        ranks = np.arange(1, len(scores) + 1)
        return int(ranks[expected <= MOST_CHANCE_SHARE * ranks].max(initial=0))
