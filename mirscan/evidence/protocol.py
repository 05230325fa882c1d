"""What a source of evidence can do. A new one is a subclass, and a line in `PredictSettings`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa

from mirscan.duplex.arms import Arms, Placement
from mirscan.sequence.genome import Genome
from mirscan.settings import EVIDENCE, PredictSettings


class Query(NamedTuple):
    hairpins: pa.Table  # with `status` and `examined`; a costly source may pass over the others
    arms: Arms
    clade: str
    temperature: float


class Finding(NamedTuple):
    """Row for row with the query."""

    columns: Mapping[str, Any] = frozendict()  # for the candidates' table
    support: np.ndarray | None = None  # log-odds, which add to the score
    placements: Sequence[Placement] = ()
    confirmed: np.ndarray | bool = False  # such a locus is listed, however it ranks

    @classmethod
    def of(cls, table: pa.Table, placements: Sequence[Placement] = ()) -> Self:
        """From a table whose `support` is null where there is none."""
        columns = {name: table[name] for name in table.column_names if name != "support"}
        return cls(columns, table["support"].fill_null(0).to_numpy(), placements)


class Source:
    """Each method does nothing unless it is overridden."""

    def __init__(self, paths: Sequence[Path], genome: Genome) -> None:
        """Check the files here, so that a bad one stops the run before its long work."""

    @classmethod
    def open(cls, paths: Sequence[Path], genome: Genome, settings: PredictSettings) -> Self:
        """For a source that has settings of its own."""
        return cls(paths, genome)

    def proposed(self, genome: Genome, temperature: float, clade: str) -> pa.Table | None:
        """Hairpins that deserve a look, whether or not they were cut, from `fold_places`."""
        return None

    def excluded(self, places: pa.Table) -> np.ndarray:
        return np.zeros(len(places), bool)

    def assess(self, query: Query) -> Finding:
        return Finding()


@dataclass(frozen=True)
class Evidence:
    """All the sources that the user gave."""

    sources: Mapping[str, Source]

    @classmethod
    def open(cls, settings: PredictSettings, genome: Genome) -> Self:
        return cls(
            {
                name: resolve_name(f"mirscan.evidence.{option.source}").open(
                    paths, genome, settings
                )
                for name, option in EVIDENCE.items()
                if (paths := getattr(settings, name))
            }
        )

    def proposed(self, genome: Genome, temperature: float, clade: str) -> list[pa.Table]:
        found = (source.proposed(genome, temperature, clade) for source in self.sources.values())
        return [hairpins for hairpins in found if hairpins]

    def excluded(self, places: pa.Table) -> np.ndarray:
        masks = (source.excluded(places) for source in self.sources.values())
        return np.any([np.zeros(len(places), bool), *masks], axis=0)

    def assess(self, query: Query) -> Finding:
        """What the sources say together. This corrects the query's arms."""
        supports, scored, flags = [], dict[str, Any](), dict[str, Any]()
        confirmed = np.zeros(len(query.hairpins), bool)
        for source in self.sources.values():
            finding = source.assess(query)
            for placement in finding.placements:
                query.arms.correct(placement)
            if finding.support is not None:
                supports.append(finding.support)
            confirmed |= finding.confirmed
            (flags if finding.support is None else scored).update(finding.columns)
        return Finding(
            scored | flags, np.sum(supports, axis=0) if supports else None, (), confirmed
        )
