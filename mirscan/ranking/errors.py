"""What a list that ends at a score misses, and how many false calls it holds."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

RESAMPLES = 400
TAIL = 10  # false calls; beyond the best of them, their number falls off exponentially


@dataclass(frozen=True)
class ErrorRates:
    genes: np.ndarray  # the scores of real genes whose families the models had not seen
    families: np.ndarray  # of those genes
    false: np.ndarray  # the best scores of false calls in other genomes, descending
    scale: float  # how many false calls this genome has for each of those
    cutoff: float  # where the default list ends
    note: str  # a sentence on what the recall rests on
    hopeless: float = -np.inf  # every call below this score counts as false

    @property
    def floor(self) -> float:
        """The lowest score at which both rates are known."""
        return float(self.false[-1])

    def recall(self, scores: np.ndarray) -> np.ndarray:
        """The share of real genes that score at least so high."""
        return (self._reaching(scores) / len(self.genes)).round(3)

    def recall_interval(self, scores: np.ndarray) -> np.ndarray:
        """Its ends, at 90%, from resampling families."""
        return self._intervals[:, self._reaching(scores)]

    def score_for(self, recall: float) -> float:
        return float(np.sort(self.genes)[::-1][int(np.ceil(recall * len(self.genes) - 1e-9)) - 1])

    def false_calls(self, scores: np.ndarray) -> np.ndarray:
        """How many are expected to score at least so high, down to the floor."""
        start, counts = self.false[TAIL], np.arange(len(self.false), 0, -1)
        beyond = TAIL * np.exp((start - scores).clip(max=0) / np.mean(self.false[:TAIL] - start))
        within = np.interp(scores, self.false[::-1], counts)
        return self.scale * np.where(scores > start, beyond, within)

    def _reaching(self, scores: np.ndarray) -> np.ndarray:
        return len(self.genes) - np.searchsorted(np.sort(self.genes), scores)

    @cached_property
    def _intervals(self) -> np.ndarray:
        member = np.unique(self.families, return_inverse=True)[1][np.argsort(-self.genes)]
        count = member.max() + 1
        draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES)[
            :, member
        ]
        shares = np.pad(draws.cumsum(axis=1), ((0, 0), (1, 0))) / draws.sum(axis=1, keepdims=True)
        return np.quantile(shares, [0.05, 0.95], axis=0).round(3)
