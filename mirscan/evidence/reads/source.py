"""Small-RNA libraries as a source of evidence."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa

from mirscan.arrays import blocks
from mirscan.duplex.arms import ARMS, PREDICTION, READS, Arms, Placement
from mirscan.duplex.model import kingdom_of
from mirscan.evidence.protocol import Finding, Query, Source
from mirscan.evidence.reads.bams import is_aligned, read_alignments
from mirscan.evidence.reads.stacks import find_stacks, fold_stacks
from mirscan.evidence.reads.verdicts import LEAST_DEPTH, SHOWN, arm_spans, judge
from mirscan.sequence.genome import Genome
from mirscan.sequencing.flanks import NO_PROBES, Probes
from mirscan.sequencing.libraries import Library, read_library
from mirscan.sequencing.placed import place_libraries
from mirscan.sequencing.shelves import SortedTable
from mirscan.settings import PredictSettings

STACKS_AT_ONCE = 20_000
# The odds at which the reads say nothing either way, and the most that they can take or add.
NEUTRAL, SUPPORT = -2.0, (-8.0, 15.0)


class Reads(Source):
    def __init__(self, paths: Sequence[Path], genome: Genome, adapter: str | None = None) -> None:
        self._genome, self._proposed = genome, dict[tuple[float, str], pa.Table | None]()
        self.placed = place_libraries(paths, genome, adapter, self._read)

    @classmethod
    def open(cls, paths: Sequence[Path], genome: Genome, settings: PredictSettings) -> Self:
        return cls(paths, genome, settings.adapter)

    def proposed(self, genome: Genome, temperature: float, clade: str) -> pa.Table | None:
        """The best hairpin at each stack that it confirms."""
        if (key := (temperature, kingdom_of(clade))) not in self._proposed:
            self._proposed[key] = self._confirmed(*key)
        return self._proposed[key]

    def assess(self, query: Query) -> Finding:
        verdicts, _ = judge(self.placed, self._genome, query.hairpins, kingdom_of(query.clade))
        columns = {name: verdicts[name] for name in SHOWN}
        confirmed = verdicts["confirmed"].to_numpy()
        return Finding(columns, _support(verdicts), _placements(verdicts, query.arms), confirmed)

    def _read(
        self, path: Path, name: str, adapter: str | None, tallies: SortedTable, number: int
    ) -> tuple[Library, Probes]:
        if is_aligned(path):
            return read_alignments(path, name, self._genome, tallies, number), NO_PROBES
        return read_library(path, name, adapter, tallies, number)

    def _confirmed(self, temperature: float, kingdom: str) -> pa.Table | None:
        reads, genome, parts = self.placed, self._genome, []
        stacks = find_stacks(reads, genome, LEAST_DEPTH)
        for block in blocks(len(stacks), STACKS_AT_ONCE):
            hairpins = fold_stacks(genome, stacks[block], kingdom, temperature)
            parts.append(hairpins.filter(judge(reads, genome, hairpins, kingdom)[1]))
        return pa.concat_tables(parts) if parts else None


def _support(verdicts: pa.Table) -> np.ndarray:
    """Too few reads to confirm a hairpin count in part. Enough that fail to do so add nothing."""
    support = (verdicts["log_odds"].fill_null(NEUTRAL).to_numpy() - NEUTRAL).clip(*SUPPORT)
    share = np.maximum(verdicts["depth_5p"], verdicts["depth_3p"]) / LEAST_DEPTH
    unconfirmed = np.where(share < 1, share * support, np.minimum(support, 0))
    return np.where(verdicts["confirmed"], np.maximum(support, -NEUTRAL), unconfirmed).round(4)


def _placements(verdicts: pa.Table, arms: Arms) -> list[Placement]:
    """The dominant reads; and for a predicted star, the place that faces a mature so found."""
    spans, sides = arm_spans(verdicts), verdicts["side"].to_numpy()
    placed, depths = (
        np.column_stack([verdicts[f"{name}_{arm}"] for arm in ARMS]) for name in ("placed", "depth")
    )
    every = np.arange(len(spans))
    moved = placed[every, sides] & verdicts["paired"].to_numpy()
    moved &= ~placed[every, 1 - sides] & (arms.sources[every, 1 - sides] == PREDICTION)
    starred, stars = every[moved], 1 - sides[moved]
    rows, read = np.nonzero(placed)
    return [
        Placement(starred, stars, spans[starred, stars], np.zeros(len(stars)), PREDICTION),
        Placement(rows, read, spans[rows, read], depths[rows, read], READS),
    ]
