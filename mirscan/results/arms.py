"""The two arms of each hairpin: where they lie, what says so, and which is the mature one."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from mirscan.features.sites import MATURE_LENGTH, Sites
from mirscan.results.schema import ARMS
from mirscan.sequence.alphabet import Ragged, decode, encode, gather
from mirscan.sequence.intervals import is_minus, spans_of

SOURCES = np.array(["prediction", "homology", "reads"])
PREDICTION, HOMOLOGY, READS = range(3)
# Argonaute prefers the strand that starts with U or A, and whose 5' end is loosely paired.
WORTH_OF_FIRST_LETTER = np.array([0, 1, 0, -1, 3])
IS_STRONG = np.array([0, 0, 1, 1, 0])


@dataclass
class Arms:
    """Indexed by hairpin and side. Positions count from the hairpin's first base."""

    spans: np.ndarray
    sources: np.ndarray
    strengths: np.ndarray  # between arms with the same source, the stronger is the mature

    @classmethod
    def predicted(cls, sites: Sites, sequences: Ragged, clade: str) -> Self:
        length = MATURE_LENGTH[clade]
        starts = np.column_stack([sites.start_5p, sites.start_3p])
        starts = np.minimum(starts, (sequences.lengths - length).clip(0)[:, None])
        ends = np.minimum(starts + length, sequences.lengths[:, None])
        first_four = sequences.values[
            (sequences.offsets[:-1, None] + starts)[..., None] + np.arange(4)
        ]
        strengths = (
            WORTH_OF_FIRST_LETTER[first_four[..., 0]] - IS_STRONG[first_four].sum(axis=2) / 2
        )
        return cls(np.stack([starts, ends], axis=2), np.full(starts.shape, PREDICTION), strengths)

    def correct(
        self,
        rows: np.ndarray,
        sides: np.ndarray,
        spans: np.ndarray,
        source: int,
        strengths: np.ndarray,
    ) -> None:
        self.spans[rows, sides], self.sources[rows, sides] = spans, source
        self.strengths[rows, sides] = strengths

    def columns(self, hairpins: pa.Table) -> dict[str, pa.Array]:
        codes, offsets = encode(hairpins["sequence"])
        (start, end), minus = spans_of(hairpins).T[:, :, None], is_minus(hairpins)[:, None]
        rank = self.sources * 1e12 + self.strengths
        columns = {"mature_arm": pa.array(np.array(ARMS)[rank.argmax(axis=1)])}
        for side, arm in enumerate(ARMS):
            spans = self.spans[:, side]
            in_genome = np.where(minus, end - spans[:, ::-1], start + spans)
            columns |= {
                f"start_{arm}": pa.array(in_genome[:, 0]),
                f"end_{arm}": pa.array(in_genome[:, 1]),
                f"sequence_{arm}": decode(gather(codes, *(offsets[:-1, None] + spans).T)),
                f"source_{arm}": pa.array(SOURCES[self.sources[:, side]]),
            }
        return columns


def within_hairpins(spans: np.ndarray, hairpins: pa.Table) -> np.ndarray:
    """Places in the genome, counted instead from each hairpin's first base."""
    start, end = spans_of(hairpins).T[:, :, None]
    return np.where(is_minus(hairpins)[:, None], end - spans[:, ::-1], spans - start)
