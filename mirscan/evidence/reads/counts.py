"""The reads of the loci that are written: counted by arm and library, and laid along each locus."""

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from mirscan.arrays import blocks
from mirscan.evidence.reads.piles import HAIRPINS_AT_ONCE, pile_up
from mirscan.sequence.genome import Genome
from mirscan.sequencing.placed import PlacedReads


def count_arms(
    reads: PlacedReads, genome: Genome, arms: pa.Table, listed: np.ndarray
) -> np.ndarray:
    """Whole numbers, by arm and library. A read counts once, if its middle lies in any arm.

    It is shared evenly among the arms that it fits: among the `listed` ones, if there are any.
    """
    fits = [np.zeros((2, 0), np.int64)]
    for block in blocks(len(arms), HAIRPINS_AT_ONCE):
        piles = pile_up(reads, genome, arms[block])
        fits.append(np.array([block.start + piles.row, piles.read])[:, ~piles.antisense])
    arm, read = np.concatenate(fits, axis=1)
    kept = listed[arm] | ~np.isin(read, read[listed[arm]])
    distinct, column, uses = np.unique(read[kept], return_inverse=True, return_counts=True)
    shares = csr_array((1 / uses[column], (arm[kept], column)), (len(arms), len(distinct)))
    shares.sum_duplicates()
    _, paralogues = connected_components(shares @ shares.T, directed=False)
    return _rounded((shares @ reads.counts(distinct)).toarray(), paralogues)


def _rounded(counts: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each group's sum is whole, and rounding the running sums keeps it."""
    order, whole = np.argsort(groups, kind="stable"), np.zeros(counts.shape, np.int64)
    totals = np.floor(np.cumsum(counts[order], axis=0).round(4) + 0.5)
    whole[order] = np.diff(totals, axis=0, prepend=0)
    return whole


def read_profiles(reads: PlacedReads, genome: Genome, loci: pa.Table) -> pa.Table:
    """Each locus's reads by place and strand, from its first base, in all libraries together."""
    keys, parts = ["row", "start", "end", "antisense"], []
    for block in blocks(max(len(loci), 1), HAIRPINS_AT_ONCE):
        piles = pile_up(reads, genome, loci[block])
        columns = block.start + piles.row, piles.start, piles.end, piles.antisense, piles.shares
        table = pa.table(columns, names=[*keys, "reads"])
        parts.append(table.group_by(keys, use_threads=False).aggregate([("reads", "sum")]))
    found = pa.concat_tables(parts).sort_by([(key, "ascending") for key in keys])
    places = {key: found[key] for key in keys[1:]}
    return pa.table({"id": loci["id"].take(found["row"]), **places, "reads": found["reads_sum"]})
