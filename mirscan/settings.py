"""The settings that decide which hairpins a genome yields."""

from dataclasses import dataclass

from mirscan.errors import UsageError
from mirscan.limits import LARGEST_WINDOW

RULES = ("nested", "paper")
TEMPERATURES = (0, 100)


@dataclass(frozen=True)
class ScanSettings:
    window: int = 600
    overlap: int = 100
    temperature: float = 37.0
    rule: str = "nested"
    min_length: int = 50
    min_pairs: int = 18

    def __post_init__(self) -> None:
        check_range("--window", self.window, 60, LARGEST_WINDOW)
        check_range("--overlap", self.overlap, 0, self.window * 19 // 20)
        check_range("--temperature", self.temperature, *TEMPERATURES)
        check_range("--min-length", self.min_length, 20, self.window)
        check_range("--min-pairs", self.min_pairs, 5, self.window // 2 - 2)
        if self.rule not in RULES:
            raise UsageError(f"--rule must be one of {', '.join(RULES)}, not {self.rule!r}")

    @property
    def step(self) -> int:
        return self.window - self.overlap


def check_range(option: str, value: float, lowest: float, highest: float) -> None:
    if not lowest <= value <= highest:
        raise UsageError(f"{option} must be from {lowest:,} to {highest:,}, not {value:,}")
