"""miRank's 36 features, from their names in the miRNAss paper."""

import numpy as np

from mirscan.arrays import ratio
from mirscan.features.batch import Batch
from mirscan.features.counting import UNCOUNTED, Columns, tally
from mirscan.features.triplets import xue_triplets


def mirank(batch: Batch) -> Columns:
    loop_start, loop_end = batch.outline.loop_start, batch.outline.loop_end
    arms = np.where(batch.paired, batch.positions >= batch.spread(loop_end), UNCOUNTED)
    paired_5p, paired_3p = tally(arms, batch.offsets, 2).T
    return xue_triplets(batch) | {
        "dG": ratio(batch.mfe, batch.lengths),
        "paired_5p": ratio(paired_5p, loop_start),
        "paired_3p": ratio(paired_3p, batch.lengths - loop_end),
        "loop_share": ratio(loop_end - loop_start, batch.lengths),
    }
