"""From overlapping hairpins to one row a locus, and what loci have to do with each other."""

import numpy as np
import pyarrow as pa

from mirscan.homology.families import family_groups
from mirscan.sequence.alphabet import encode
from mirscan.sequence.intervals import leaders, shared_length

CLUSTER_GAP = 10_000  # miRBase's definition


def collapse(
    stems: np.ndarray, minus: np.ndarray, scores: np.ndarray, strand_scores: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each hairpin, the one that stands for its locus, and that locus's score.

    The best hairpin gives the score. Its mirror image takes its place if `strand_scores` say so.
    """
    leader = leaders(stems, -scores)
    longer = np.maximum(np.diff(stems), np.diff(stems[leader]))[:, 0]
    mirrors = (minus != minus[leader]) & (2 * shared_length(stems, stems[leader]) >= longer)
    better = np.flatnonzero(mirrors & (strand_scores > strand_scores[leader]))
    better = better[np.argsort(strand_scores[better], kind="stable")]
    shown = np.arange(len(stems))
    shown[leader[better]] = better  # the last of each leader's mirrors is the best
    return shown[leader], scores[leader]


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
