"""Finding whole known precursors in stretches of a genome."""

import shutil
from typing import Literal

import numpy as np
import pyarrow as pa
from numba import njit

from mirscan.errors import InputError
from mirscan.homology.blast import BlastProposer
from mirscan.homology.builtin import WordProposer
from mirscan.homology.rule import MAX_LENGTH, Proposals, best_at_each_place, judge
from mirscan.sequence.alphabet import Ragged
from mirscan.sequence.words import both_strands

Aligner = Literal["blast", "builtin"]

MAX_PERIOD = 6
REPEAT_MARGIN = 12  # the ends of a microsatellite can still be part of a seed


def default_aligner() -> Aligner:
    return "blast" if shutil.which("blastn") and shutil.which("makeblastdb") else "builtin"


class PrecursorSearcher:
    """Precursors prepared once, to be looked for in many parts. Make one in each process."""

    def __init__(self, precursors: Ragged, aligner: Aligner) -> None:
        self._lengths = precursors.lengths
        if not 0 < self._lengths.max(initial=0) <= MAX_LENGTH:
            raise InputError(
                f"the longest known precursor must have 1 to {MAX_LENGTH:,} bases; "
                "supply precursor sequences"
            )
        self._rows = both_strands(precursors)
        self._proposer = (BlastProposer if aligner == "blast" else WordProposer)(self._rows)

    def search(self, pieces: Ragged) -> pa.Table:
        """Matches as `precursor`, `piece`, `start`, `end`, `strand` and `identity`.

        Positions are 0-based and half-open on the piece's forward strand, and span the whole
        precursor as far as the piece allows. Rows are in order of precursor, piece and start.
        """
        proposals = self._proposer.propose(pieces.values, _inside_microsatellites(pieces.values))
        accepted = judge(self._rows, pieces, _distinct(proposals, pieces))
        row, piece, start, end, identical = accepted.T
        forward = row < len(self._lengths)
        precursor = np.where(forward, row, 2 * len(self._lengths) - 1 - row)
        order = np.lexsort((end, ~forward, start, piece, precursor))
        origin = pieces.offsets[piece]
        columns = precursor, origin + start, origin + end, forward, identical
        best_first = np.argsort(-identical[order], kind="stable")
        kept = order[best_at_each_place(*(column[order] for column in columns), best_first)]
        return pa.table(
            {
                "precursor": precursor.astype(np.int32),
                "piece": piece.astype(np.int32),
                "start": start,
                "end": end,
                "strand": pa.array(np.where(forward, "+", "-"), pa.string()),
                "identity": (identical / self._lengths[precursor]).astype(np.float32),
            }
        ).take(kept)


def _distinct(proposals: Proposals, pieces: Ragged) -> Proposals:
    """One proposal for each row, piece and diagonal."""
    piece = np.searchsorted(pieces.offsets, proposals.anchor, side="right")
    keys = np.stack([proposals.diagonal, piece, proposals.row])
    order = np.lexsort(keys)
    kept = order[np.diff(keys[:, order], prepend=-1).any(axis=0)]
    return Proposals(*(column[kept] for column in proposals))


@njit(cache=True)
def _inside_microsatellites(text: np.ndarray) -> np.ndarray:
    """Where no seed may lie: there, each repeat unit would propose every similar precursor."""
    inside = np.zeros(len(text), np.bool_)
    for period in range(1, MAX_PERIOD + 1):
        run = 0
        for at in range(period, len(text)):
            run = (run + 1) * (text[at] == text[at - period])
            if run + period > 2 * REPEAT_MARGIN:
                inside[at - REPEAT_MARGIN] = True
    return inside
