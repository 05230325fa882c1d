"""A precursor folded afresh around its cut site.

How far a scan's stem reaches below the site, and how it pairs there, depends on the windows that
happened to show it. This fold depends on the site alone.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mirscan.duplex.sites import Duplexes, Sites
from mirscan.folding.engines import load_engine
from mirscan.hairpins.embed import MARGIN
from mirscan.sequence.alphabet import decode, gather, to_text

FLANK = 18  # bases below the site: the lower stem, and the start of the single strands


class Refolded(NamedTuple):
    duplexes: Duplexes
    shifts: np.ndarray  # from each hairpin's first base to that of its new fold


def refold(duplexes: Duplexes, sites: Sites, temperature: float) -> Refolded:
    """Row for row with the sites."""
    starts, ends = sites.start - FLANK, np.maximum(sites.facing, sites.start) + FLANK + 1
    folds = load_engine("vector", temperature).fold(gather(duplexes.letters, starts, ends))
    # Beyond a hairpin's own margins lie another's letters, so N stands there.
    low = np.maximum(starts - MARGIN, duplexes.offsets[sites.row])
    high = np.minimum(ends + MARGIN, duplexes.offsets[sites.row + 1])
    before, after = (
        pc.binary_repeat("N", n) for n in (low - starts + MARGIN, ends + MARGIN - high)
    )
    letters = decode(gather(duplexes.letters, low, high))
    columns = {
        "structure": to_text(folds.structures),
        "extended": pc.binary_join_element_wise(before, letters, after, ""),
    }
    return Refolded(Duplexes(pa.table(columns)), starts - duplexes.origins[sites.row])
