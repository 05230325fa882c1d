"""The run folder: its plan, and the name of everything in it."""

import json
import zlib
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from functools import cached_property, lru_cache
from hashlib import sha256
from pathlib import Path

import numpy as np

from mirscan.drafts import published
from mirscan.errors import InputError, UsageError
from mirscan.hairpins.scanned import PartedTable, Scan
from mirscan.sequence.alphabet import offsets_of
from mirscan.sequence.genome import Genome
from mirscan.settings import ScanSettings
from mirscan.workspace.parts import PartStore

FORMAT_VERSION = 1
PLAN, GENOME = "plan.json", "genome"
GENOME_FILES = "files.txt"  # their names stay out of the plan, on which every key depends
STRETCH = 12_000_000  # bases, for which it pays to index a reference anew
FOLDERS = (GENOME, "hairpins", "features", "labels", "genes", "decoys")


@dataclass(frozen=True)
class Plan:
    genome_checksum: str
    bases: int
    records: int
    masked: bool
    settings: ScanSettings
    part_size: int
    part_checksums: list[int]  # of each part's packed bases
    format_version: int = FORMAT_VERSION

    @classmethod
    def read(cls, path: Path) -> Plan:
        try:
            fields = json.loads(path.read_text())
            if fields["format_version"] > FORMAT_VERSION:
                raise InputError(f"{path}: written by a later mirscan; upgrade to open it")
            return cls(**fields | {"settings": ScanSettings(**fields["settings"])})
        except KeyError, TypeError, UsageError, ValueError:
            raise InputError(f"{path}: damaged, or not mirscan's; use another --out") from None

    def write(self, path: Path) -> None:
        with published(path) as draft:
            draft.write_text(json.dumps(asdict(self), indent=2) + "\n")


def digest(*values: object) -> str:
    """A short key that changes whenever any of the values does."""
    return sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:12]


def checksum_bases(genome: Genome, start: int, end: int) -> int:
    return zlib.crc32(genome.packed(start, end).data)


class Run:
    """An existing run folder."""

    def __init__(self, path: Path) -> None:
        if not (path / PLAN).is_file():
            raise InputError(f"{path}: no run here; start one with `mirscan extract GENOME`")
        self.path = path
        self.plan = Plan.read(path / PLAN)
        self.settings = self.plan.settings
        self.genome = Genome(path / GENOME, (self.plan.records, self.plan.bases))
        self.parts = range(len(self.plan.part_checksums))

    def __reduce__(self) -> tuple[Callable[[Path, str], Run], tuple[Path, str]]:
        """A run reaches a worker as its path, which must not depend on the working folder."""
        return _reopened, (self.path.absolute(), self.hairpins.key)

    @property
    def genome_files(self) -> list[str]:
        """The names of those that the run began with. mirscan 0.1.0 kept none."""
        path = self.genome.folder / GENOME_FILES
        return path.read_text("utf-8", "replace").splitlines() if path.exists() else []

    def region(self, part: int) -> tuple[int, int]:
        """The stretch of the genome's axis in which a part's hairpins have their loops."""
        return part * self.plan.part_size, (part + 1) * self.plan.part_size

    def genome_intact(self, parts: Iterable[int] | None = None) -> bool:
        """Whether the records, and the bases of these parts or of all, are as they were packed."""
        try:
            return len(self.genome.records) > 0 and all(
                checksum_bases(self.genome, *self.region(part)) == self.plan.part_checksums[part]
                for part in (self.parts if parts is None else parts)
            )
        except InputError, OSError:
            return False

    def require_genome(self, parts: Iterable[int] | None = None) -> None:
        if not self.genome_intact(parts):
            raise self.genome.damage()

    def around(self, part: int) -> range:
        """Work on a part also reads a little of its neighbours."""
        return self.parts[max(0, part - 1) : part + 2]

    @cached_property
    def hairpins(self) -> PartStore:
        return PartStore(self.path / "hairpins", digest(asdict(self.plan)), len(self.parts))

    @cached_property
    def first_rows(self) -> np.ndarray:
        """Where each part starts when hairpins are numbered through the run, then their count."""
        return offsets_of(np.array([self.hairpins.rows(part) for part in self.parts]))

    @property
    def scan(self) -> Scan:
        hairpins = PartedTable(self.hairpins.read, self.first_rows)
        return Scan(self.genome, hairpins, self.settings, self.region)

    def derived(self, kind: str, name: str, *inputs: object) -> PartStore:
        """A cache of parts that follow from the hairpins and from `inputs`."""
        key = digest(self.hairpins.key, *inputs)
        return PartStore(self.path / kind / f"{name}-{key}", key, len(self.parts))

    @property
    def only_annotated(self) -> bool:
        return (self.path / "genes").exists() and not self.hairpins.folder.exists()

    @property
    def stretches(self) -> int:
        return -(-(self.plan.bases + self.plan.records) // STRETCH)

    def searched(self, name: str, *inputs: object) -> PartStore:
        """A cache of stretches that follow from the genome and from `inputs`, whatever the scan."""
        key = digest(self.plan.genome_checksum, self.settings.temperature, name, *inputs)
        return PartStore(self.path / "genes" / f"{name}-{key}", key, self.stretches)


@lru_cache(maxsize=1)
def _reopened(path: Path, key: str) -> Run:
    """A worker keeps its run open between parts; `key` tells it from another at that path."""
    run = Run(path)
    if run.hairpins.key != key:
        raise InputError(f"{path}: a worker sees a different run here; use a shared, unused --out")
    return run
