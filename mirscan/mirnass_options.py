"""miRNAss's settings. The command line imports this at start-up, so it loads no NumPy."""

import math
from dataclasses import dataclass

from mirscan.errors import UsageError

SCALINGS = ("relief", "whitening", "none")
OBJECTIVES = ("gmean", "gmeasure", "f1", "none")
DEFAULT_EIGENVECTORS = 400


@dataclass(frozen=True, slots=True)
class MirnassOptions:
    neighbours: int = 10  # per row, in the graph and in ReliefF
    penalty: float = 1.0  # the weight of missing a label, against smoothness on the graph
    scaling: str = "relief"  # without negatives, relief is whitening
    objective: str = "gmean"  # what the threshold maximises on the labelled rows
    negative_share: float = 0.05  # of the presumed negatives, drawn when none is given
    positive_share: float | None = None  # expected among all rows; None estimates it
    eigenvectors: int | None = None  # None means a fifth of the rows, at most 400
    seed: int = 0

    def __post_init__(self) -> None:
        _check_whole("neighbours", self.neighbours, least=1)
        _check_between("penalty", self.penalty, math.inf)
        _check_choice("scaling", self.scaling, SCALINGS)
        _check_choice("objective", self.objective, OBJECTIVES)
        _check_between("negative_share", self.negative_share, 1)
        if self.positive_share is not None:
            _check_between("positive_share", self.positive_share, 1)
        if self.eigenvectors is not None:
            _check_whole("eigenvectors", self.eigenvectors, least=1)
        _check_whole("seed", self.seed, least=0)

    def neighbours_for(self, rows: int) -> int:
        return max(1, min(self.neighbours, rows // 4))

    def eigenvectors_for(self, rows: int) -> int:
        wanted = self.eigenvectors or min(DEFAULT_EIGENVECTORS, round(rows / 5))
        return max(1, min(wanted, rows // 2))


def _check_whole(name: str, value: object, least: int) -> None:
    if isinstance(value, bool) or not isinstance(value, int) or value < least:
        raise UsageError(f"{name} is {value!r}; give a whole number of at least {least}")


def _check_between(name: str, value: object, limit: float) -> None:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value < limit:
        bound = f" and below {limit}" if math.isfinite(limit) else ""
        raise UsageError(f"{name} is {value!r}; give a finite number above 0{bound}")


def _check_choice(name: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise UsageError(f"{name} is {value!r}; choose one of {', '.join(choices)}")
