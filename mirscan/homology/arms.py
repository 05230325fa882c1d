"""Conserved mature sequences that lie where a mature must: in a hairpin's paired arm."""

import numpy as np
import pyarrow as pa

from mirscan.homology.mature_search import MatureSearcher
from mirscan.sequence.alphabet import encode, from_text, gather
from mirscan.sequence.structure import CLOSE, OPEN

LEAST_PAIRED = 14


def arm_hits(searcher: MatureSearcher, hairpins: pa.Table, min_bits: float) -> pa.Table:
    """The searcher's hits, with `side`: 0 in the hairpin's 5' arm and 1 in its 3' arm."""
    hits = searcher.search(encode(hairpins["sequence"]), min_bits)
    brackets, offsets = from_text(hairpins["structure"].take(hits["sequence"]))
    starts, ends = (offsets[:-1] + hits[name].to_numpy() for name in ("start", "end"))
    covered = gather(brackets, starts, ends)
    owner = np.repeat(np.arange(len(hits)), covered.lengths)
    opening, closing = (np.bincount(owner, covered.values == x, len(hits)) for x in (OPEN, CLOSE))
    in_arm = abs(opening - closing) >= LEAST_PAIRED
    return hits.append_column("side", pa.array((closing > opening).astype(np.int64))).filter(in_arm)
