"""The settings of a scan and of a prediction. The command line imports this at start-up."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, NamedTuple

from mirscan.errors import UsageError
from mirscan.limits import LARGEST_WINDOW, LONGEST_LIST

SCALINGS = ("relief", "whitening", "none")
OBJECTIVES = ("gmean", "gmeasure", "f1", "none")
DEFAULT_EIGENVECTORS = 400
RULES = ("nested", "fast", "paper")
# Each is a `ranking.protocol.Ranker`, and is loaded only when it is chosen.
METHODS = frozendict(
    sites="mirscan.ranking.sites.ranker:SiteRanker",
    trees="mirscan.ranking.sites.ranker:SiteRanker",
    mirnass="mirscan.ranking.mirnass.ranker:MirnassRanker",
)
EXPERIMENTS = ("families", "few-positives", "few-labels")
CLADES = ("animal", "plant", "virus")
NO_SPECIES = "none"
TEMPERATURES = (0, 100)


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
        check_choice("scaling", self.scaling, SCALINGS)
        check_choice("objective", self.objective, OBJECTIVES)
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
        check_choice("--rule", self.rule, RULES)

    @property
    def step(self) -> int:
        return self.window - self.overlap


def check_range(option: str, value: float, lowest: float, highest: float) -> None:
    if not lowest <= value <= highest:
        raise UsageError(f"{option} must be from {lowest:,} to {highest:,}, not {value:,}")


type Files = tuple[Path, ...]


class Taxa(NamedTuple):
    """What the user says of the genome and of the positives. The matches tell the rest."""

    clade: str | None = None
    species: tuple[str, ...] = ()
    own_species: str | None = None


class EvidenceOption(NamedTuple):
    flag: str
    source: str  # an `evidence.protocol.Source`, as module:class within `evidence`
    help: str
    affects_ranks: bool = True


def _evidence(flag: str, source: str, help_text: str, ranks: bool = True) -> Any:
    return field(default=(), metadata={"evidence": EvidenceOption(flag, source, help_text, ranks)})


@dataclass(frozen=True)
class PredictSettings:
    """What to learn from, how to rank, and how much to list."""

    positives: Path | None = None  # by default, the shipped families
    mature: Path | None = None
    negatives: Path | None = None
    clade: str | None = None
    species: tuple[str, ...] = ()
    own_species: str | None = None  # a code, or "none"; by default told from the matches
    aligner: Literal["blast", "builtin"] | None = None
    method: str = "sites"
    feature_set: str = "anchored"  # these four are for the method mirnass
    parameters: Mapping[str, str | int | float] = frozendict()
    costs: tuple[float, float] = (1.0, 1.0)  # of missing a positive, and a negative
    mirnass: MirnassOptions = field(default_factory=MirnassOptions)
    top: int | None = None
    recall: float | None = None
    adapter: str | None = None  # of the reads: bases, or "none"; by default found in each library
    # A line here makes a kind of evidence an option. Each sees the arms as the earlier left them.
    annotations: Files = _evidence(
        "annotation",
        "annotation.source:Annotations",
        "GFF3, GTF, BED or RepeatMasker .out, to flag overlaps.",
        ranks=False,
    )
    exclude: Files = _evidence(
        "exclude", "annotation.source:Exclusions", "Regions to leave out, as BED, GFF3 or GTF."
    )
    reads: Files = _evidence(
        "reads", "reads.source:Reads", "A small-RNA library: FASTQ, FASTA or BAM."
    )
    relatives: Files = _evidence(
        "relative", "relatives.source:Relatives", "A related genome, as FASTA."
    )

    def __post_init__(self) -> None:
        check_choice("--method", self.method, tuple(METHODS))
        if self.clade is not None:
            check_choice("--clade", self.clade, CLADES)
        if self.top is not None:
            check_range("--top", self.top, 1, LONGEST_LIST)
        if self.recall is not None:
            check_range("--recall", self.recall, 0.01, 1)
        if self.adapter is not None and not self.reads:
            raise UsageError("--adapter needs --reads")
        if self.top and self.recall:
            raise UsageError("--top and --recall both set the list's length; give one")
        if self.method != "mirnass" and (self.feature_set != "anchored" or self.parameters):
            raise UsageError(
                "the default method has its own features; --set needs --method mirnass"
            )
        if self.method != "mirnass" and (self.mirnass != MirnassOptions() or self.costs != (1, 1)):
            raise UsageError("miRNAss's options need --method mirnass")
        if self.method == "mirnass" and self.recall:
            raise UsageError("the method mirnass cannot estimate recall; use --top instead")
        for flag, value in (
            ("mature", self.mature),
            ("own-species", self.own_species not in (None, NO_SPECIES)),
            ("method mirnass", self.method == "mirnass"),
        ):
            if value and not self.positives:
                raise UsageError(f"--{flag} needs --positives")
        for cost in self.costs:
            check_range("a cost", cost, 0.001, 1000)

    @property
    def taxa(self) -> Taxa:
        return Taxa(self.clade, self.species, self.own_species)

    @property
    def optional_files(self) -> dict[str, tuple[Path, ...]]:
        """By the name of their option."""
        single = {"mature": self.mature, "negatives": self.negatives}
        several = {option.flag: getattr(self, name) for name, option in EVIDENCE.items()}
        given = {option: (path,) for option, path in single.items() if path}
        return given | {option: paths for option, paths in several.items() if paths}

    @property
    def files(self) -> list[Path]:
        others = (path for paths in self.optional_files.values() for path in paths)
        return [*filter(None, [self.positives]), *others]


EVIDENCE: Mapping[str, EvidenceOption] = {
    each.name: each.metadata["evidence"] for each in fields(PredictSettings) if each.metadata
}


def check_choice(option: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise UsageError(f"{option} must be one of {', '.join(choices)}, not {value!r}")
