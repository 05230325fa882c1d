"""The two arms of each hairpin: where they lie, what says so, and which is the mature one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa

from mirscan.arrays import blocks
from mirscan.duplex.choices import PredictedArms
from mirscan.duplex.model import REFOLDED_KINGDOM, CutModel
from mirscan.duplex.sites import Duplexes, duplexes_of
from mirscan.hairpins.places import fold_places
from mirscan.sequence.alphabet import decode, encode, gather
from mirscan.sequence.genome import Genome
from mirscan.sequence.intervals import in_genome, is_minus, on_strand, spans_of

ARMS = ("5p", "3p")
SOURCES = np.array(["prediction", "homology", "reads"])
PREDICTION, HOMOLOGY, READS = range(3)
REFOLDED = ("start", "end", "sequence", "structure", "mfe")


class Placement(NamedTuple):
    """Arms that are known better than by prediction, in the terms of `Arms`."""

    rows: np.ndarray
    sides: np.ndarray
    spans: np.ndarray
    strengths: np.ndarray
    source: int


@dataclass
class Arms:
    """Indexed by hairpin and side. Positions count from the hairpin's first base."""

    spans: np.ndarray
    sources: np.ndarray
    strengths: np.ndarray  # between arms with the same source, the stronger is the mature

    @classmethod
    def predicted(
        cls, genome: Genome, hairpins: pa.Table, model: CutModel, temperature: float
    ) -> Self:
        """Each on its own. Those that are not `examined` only fill a long list, and get less care.

        So do a plant's, since `pooled_arms` places the examined ones again.
        """
        spans, guides = np.zeros((len(hairpins), 2, 2), np.int64), np.zeros(len(hairpins), np.int64)

        def place(chosen: np.ndarray, predict: Callable[[Duplexes], PredictedArms]) -> None:
            rows = np.flatnonzero(chosen)
            for some in (rows[block] for block in blocks(len(rows))):
                spans[some], guides[some] = predict(duplexes_of(genome, hairpins.take(some)))

        examined = hairpins["examined"].to_numpy() & (model.kingdom == REFOLDED_KINGDOM)
        place(examined, partial(model.careful_arms, temperature=temperature))
        # A fresh fold can fall apart into stems that are too short for two arms.
        place(examined & (spans[:, 0, 1] > spans[:, 1, 0]), model.arms)
        place(~examined, partial(model.arms, roughly=True))
        return cls(spans, np.full((len(spans), 2), PREDICTION), np.eye(2)[guides])

    def correct(self, placed: Placement) -> None:
        at = placed.rows, placed.sides
        self.spans[at], self.sources[at] = placed.spans, placed.source
        self.strengths[at] = placed.strengths

    def extents(self, genome: Genome, hairpins: pa.Table) -> np.ndarray:
        """From arm to arm, on the genome's axis."""
        inside = np.column_stack([self.spans[..., 0].min(axis=1), self.spans[..., 1].max(axis=1)])
        return in_genome(inside, genome.spans(hairpins), is_minus(hairpins))

    def enclosed(self, genome: Genome, hairpins: pa.Table, temperature: float) -> pa.Table:
        """The hairpins, each widened and refolded if an arm passes its end. The arms follow."""
        places, minus = genome.spans(hairpins), is_minus(hairpins)
        records = genome.bounds[genome.record_at(places[:, 0])]
        arms = [in_genome(self.spans[:, side], places, minus) for side in (0, 1)]
        arms = [arm.clip(records[:, :1], records[:, 1:]) for arm in arms]
        ends = np.hstack([places, *arms])
        wider = np.column_stack([ends.min(axis=1), ends.max(axis=1)])
        self.spans = np.stack([on_strand(arm, wider, minus) for arm in arms], axis=1)

        changed, order = np.flatnonzero((wider != places).any(axis=1)), np.arange(len(places))
        order[changed] = len(places) + np.arange(len(changed))
        refolded = fold_places(genome, wider[changed], minus[changed], temperature)
        replaced = hairpins.take(changed).drop_columns(REFOLDED)
        for name in REFOLDED:
            replaced = replaced.append_column(name, refolded[name].cast(hairpins[name].type))
        return pa.concat_tables([hairpins, replaced.select(hairpins.column_names)]).take(order)

    def columns(self, hairpins: pa.Table) -> dict[str, pa.Array]:
        """The hairpins must enclose their arms."""
        codes, offsets = encode(hairpins["sequence"])
        rank = self.sources * 1e12 + self.strengths
        columns = {"mature_arm": pa.array(np.array(ARMS)[rank.argmax(axis=1)])}
        for side, arm in enumerate(ARMS):
            spans = self.spans[:, side]
            start, end = in_genome(spans, spans_of(hairpins), is_minus(hairpins)).T
            absent = start >= end  # beyond the end of the record
            letters = decode(gather(codes, *(offsets[:-1, None] + spans).T))
            columns |= {
                f"start_{arm}": pa.array(start, mask=absent),
                f"end_{arm}": pa.array(end, mask=absent),
                f"sequence_{arm}": letters.take(pa.array(np.arange(len(spans)), mask=absent)),
                f"source_{arm}": pa.array(SOURCES[self.sources[:, side]], mask=absent),
            }
        return columns
