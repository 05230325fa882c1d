"""How much a hairpin looks like a whole short intron. Such *mirtrons* need no lower stem."""

import numpy as np

from mirscan.sequence.alphabet import COMPLEMENT, LETTER_COUNT, LETTERS

SHORTEST_ARM, LONGEST_ARM = 24, 41  # from the loop's middle to a splice site
MOST_LEAD, MOST_LAG = 1, 6  # of the 5' arm's length against the 3' arm's
REQUIRED = 100


def _motif(*positions: dict[str, float]) -> np.ndarray:
    weights = np.zeros((len(positions), LETTER_COUNT), np.float32)
    for row, position in zip(weights, positions, strict=True):
        row[[LETTERS.index(letter) for letter in position]] = list(position.values())
    return weights


# G|GURAGU, and a run of pyrimidines before UUNYAG|.
DONOR = _motif(
    {"G": 0.5}, {"G": REQUIRED}, {"U": REQUIRED}, {"A": 1, "G": 1}, {"A": 1}, {"G": 1.5}, {"U": 1}
)
ACCEPTOR = _motif(
    *[{"C": 1 / 3, "U": 1 / 3}] * 10,
    {"C": 1 / 3, "U": 5 / 6},
    {"C": 1 / 3, "U": 4 / 3},
    {},
    {"C": REQUIRED + 1, "U": REQUIRED},
    {"A": REQUIRED},
    {"G": REQUIRED},
)
REQUIRED_LETTERS = 5


def intron_scores(letters: np.ndarray, loops: np.ndarray, minus: np.ndarray) -> np.ndarray:
    """The best pair of splice sites that face each other across each loop: 0, or up to 11.5."""
    reach, arms = LONGEST_ARM + 1, np.arange(SHORTEST_ARM, LONGEST_ARM + 1)
    around = letters[loops[:, None] + np.arange(-reach, reach + 1)]
    around[minus] = COMPLEMENT[around[minus, ::-1]]
    donors = _scores(DONOR, around, reach - arms - 1)
    acceptors = _scores(ACCEPTOR, around, reach + arms + 1 - len(ACCEPTOR))
    paired = [
        acceptors[:, arm] + donors[:, max(0, arm - MOST_LAG) : arm + MOST_LEAD + 1].max(axis=1)
        for arm in range(len(arms))
    ]
    return (np.max(paired, axis=0) - REQUIRED_LETTERS * REQUIRED).clip(0).round(1)


def _scores(motif: np.ndarray, around: np.ndarray, starts: np.ndarray) -> np.ndarray:
    return np.sum([row[around[:, starts + step]] for step, row in enumerate(motif)], axis=0)
