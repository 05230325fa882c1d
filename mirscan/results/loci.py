"""What loci have to do with each other: copies and clusters."""

import numpy as np
import pyarrow as pa

from mirscan.homology.families import family_groups
from mirscan.sequence.alphabet import encode

CLUSTER_GAP = 10_000  # miRBase's definition


def copy_groups(loci: pa.Table) -> np.ndarray:
    """For each locus, the first of those with which it shares long words."""
    if not len(loci):
        return np.zeros(0, np.int64)
    groups = family_groups(pa.table({"family": loci["id"]}), encode(loci["sequence"]))
    return np.unique(groups, return_index=True)[1][groups]


def clusters(spans: np.ndarray, tracks: np.ndarray, members: np.ndarray) -> np.ndarray:
    """For each member with another close by on its track, its cluster's first row; else -1."""
    rows = np.flatnonzero(members)
    rows = rows[np.lexsort((spans[rows, 0], tracks[rows]))]
    apart = (np.diff(tracks[rows]) != 0) | (spans[rows[1:], 0] - spans[rows[:-1], 1] > CLUSTER_GAP)
    first = np.full(len(spans), -1)
    for cluster in np.split(rows, np.flatnonzero(apart) + 1):
        if len(cluster) > 1:
            first[cluster] = cluster.min()
    return first
