"""Whether related genomes keep a hairpin as they would keep a microRNA precursor."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mirscan.evidence.protocol import Finding, Query, Source
from mirscan.evidence.relatives.counterparts import MOST_COPIES, find_counterparts
from mirscan.folding.engines import Engine, load_engine
from mirscan.homology.alignment import UNALIGNED, align_rows
from mirscan.sequence.alphabet import N, Ragged, encode, from_text
from mirscan.sequence.fasta import read_records
from mirscan.sequence.genome import Genome
from mirscan.sequence.structure import UNPAIRED, pair_table
from mirscan.sequence.words import row_of_letters

LEAST_IDENTICAL = 30  # bases; a shorter likeness arises by chance
MOST_CHANGES = (1, 4)  # in the better-kept arm, and in the other
KEPT_PAIRS = 0.8  # of those that the arms make
KEPT_ENERGY = 0.75
ARM_RATE = 0.25  # how fast a precursor's arms change, against the rest of it
MOST_DIVERGENCE = 0.25  # beyond this, bases differ because they failed to align
# More would lift poor hairpins in conserved sequence over young precursors, which relatives lack.
BASE_SUPPORT, MOST_SUPPORT = 0.25, 1.5

SCHEMA = pa.schema(
    [
        ("relatives_found", pa.int64()),
        ("relative_identity", pa.float64()),
        ("arms_kept", pa.bool_()),
        ("fold_kept", pa.bool_()),
        ("support", pa.float64()),
    ]
)


class Relatives(Source):
    def __init__(self, paths: Sequence[Path], genome: Genome) -> None:
        self._scratch = TemporaryDirectory(prefix="mirscan-")
        self._paths = [self._rereadable(path, number) for number, path in enumerate(paths)]

    def _rereadable(self, path: Path, number: int) -> Path:
        """A pipe can be read only once, so it is copied."""
        if path.is_file():
            next(read_records(path))
            return path
        with (copy := Path(self._scratch.name, f"{number}.fa")).open("w") as handle:
            handle.writelines(f">relative\n{record.letters}\n" for record in read_records(path))
        return copy

    def assess(self, query: Query) -> Finding:
        examined = query.hairpins["examined"].to_numpy()
        hairpins, arms = query.hairpins.filter(examined), query.arms.spans[examined]
        kept = conservation(self._paths, hairpins, arms, query.temperature)
        return Finding.of(kept.take(pa.array(np.cumsum(examined) - 1, mask=~examined)))


class _Verdict(NamedTuple):
    """What one relative says of each hairpin."""

    found: np.ndarray
    identity: np.ndarray
    arms_kept: np.ndarray
    fold_kept: np.ndarray
    support: np.ndarray


def conservation(
    paths: Sequence[Path], hairpins: pa.Table, arms: np.ndarray, temperature: float
) -> pa.Table:
    """Row for row; `arms[row]` holds the start and end of the 5p and the 3p arm in `sequence`.

    Relatives are not independent witnesses, so each row describes its most telling one.
    """
    if not (len(hairpins) and paths):
        nothing = np.zeros(len(hairpins))
        columns = [nothing, pa.nulls(len(hairpins)), nothing, nothing, nothing]
        return pa.table(columns, names=SCHEMA.names).cast(SCHEMA)
    shortlist = _Shortlist(hairpins, arms)
    verdicts = [shortlist.compare(path, load_engine("vector", temperature)) for path in paths]
    each = _Verdict(*map(np.column_stack, zip(*verdicts, strict=True)))
    order = np.lexsort((each.identity, each.fold_kept, each.arms_kept, each.support))
    best = _Verdict(*(column[np.arange(len(hairpins)), order[:, -1]] for column in each))
    identity = pa.array(best.identity.round(3), mask=~best.found)
    return pa.table(
        [each.found.sum(axis=1), identity, best.arms_kept, best.fold_kept, best.support],
        schema=SCHEMA,
    )


class _Shortlist:
    """The hairpins' letters laid end to end, and what is known of each letter."""

    def __init__(self, hairpins: pa.Table, arms: np.ndarray) -> None:
        self.sequences = encode(hairpins["sequence"])
        self.partners = pair_table(*from_text(hairpins["structure"]))
        self.mfe = hairpins["mfe"].to_numpy()
        self.row = row_of_letters(self.sequences)
        self.position = np.arange(len(self.row)) - self.sequences.offsets[self.row]
        self.in_arm = [
            (self.position >= start[self.row]) & (self.position < end[self.row])
            for start, end in arms.transpose(1, 2, 0)
        ]
        self.in_arms = self.in_arm[0] | self.in_arm[1]

    def count(self, letters: np.ndarray) -> np.ndarray:
        return np.bincount(self.row[letters], minlength=len(self.mfe))

    def compare(self, path: Path, engine: Engine) -> _Verdict:
        windows, words, copies = find_counterparts(path, self.sequences)
        facing = align_rows(self.sequences, windows, np.flatnonzero(words))
        theirs = windows.values[windows.offsets[self.row] + facing]
        same = (facing != UNALIGNED) & (theirs == self.sequences.values) & (theirs != N)
        identical = self.count(same)
        found = identical >= LEAST_IDENTICAL

        changes = np.sort(np.column_stack([self.count(arm & ~same) for arm in self.in_arm]))
        arms_kept = found & (changes <= MOST_CHANGES).all(axis=1)
        fold_kept = self._keeps_fold(windows, facing, found, engine)
        # The odds are halved because neighbouring bases do not change independently.
        support = (BASE_SUPPORT + self._arm_odds(same).clip(0) / 2).clip(max=MOST_SUPPORT)
        support *= arms_kept & fold_kept & (copies <= MOST_COPIES)
        identity = found * identical / self.sequences.lengths
        return _Verdict(found, identity, arms_kept, fold_kept, support)

    def _arm_odds(self, same: np.ndarray) -> np.ndarray:
        """The log odds that the arms change more slowly than the rest, and not at its rate."""
        rest = ~self.in_arms
        rate = (self.count(rest & ~same) / self.count(rest).clip(1)).clip(max=MOST_DIVERGENCE)
        kept, changed = self.count(self.in_arms & same), self.count(self.in_arms & ~same)
        return changed * np.log(ARM_RATE) + kept * np.log((1 - ARM_RATE * rate) / (1 - rate))

    def _keeps_fold(
        self, windows: Ragged, facing: np.ndarray, found: np.ndarray, engine: Engine
    ) -> np.ndarray:
        aligned = (facing != UNALIGNED) & found[self.row]
        arm_pairs = self.in_arms & (self.partners != UNPAIRED)
        opposite = facing[self.sequences.offsets[self.row] + self.partners]
        testable = arm_pairs & aligned & (opposite != UNALIGNED)
        needed = (KEPT_PAIRS * self.count(arm_pairs)).clip(1)
        worth_folding = self.count(testable) >= needed
        testable &= worth_folding[self.row]

        stretches = self._stretches(facing, aligned & worth_folding[self.row])
        structures, energies = engine.fold(windows, stretches)
        row = self.row[testable]
        start = stretches[row, 1]
        partner = pair_table(*structures)[structures.offsets[row] + facing[testable] - start]
        kept = np.bincount(row[partner == opposite[testable] - start], minlength=len(found))
        return (kept >= needed) & (energies / 100 <= KEPT_ENERGY * self.mfe)

    def _stretches(self, facing: np.ndarray, aligned: np.ndarray) -> np.ndarray:
        """Where each whole hairpin lies in its window; empty if no letter is `aligned`."""
        shifts = (facing - self.position)[aligned]
        rows, first, counts = np.unique(self.row[aligned], return_index=True, return_counts=True)
        stretches = np.zeros((len(self.mfe), 3), np.int64)
        stretches[:, 0] = np.arange(len(stretches))
        stretches[rows, 1] = shifts[first]
        stretches[rows, 2] = shifts[first + counts - 1] + self.sequences.lengths[rows]
        return stretches
