"""A structure as miPred's tree: an edge for each stem, a vertex for each loop between stems."""

from typing import NamedTuple

import numpy as np
from numba import njit

from mirscan.features.shape import Helices


class StemTrees(NamedTuple):
    stems: np.ndarray
    connectivity: np.ndarray  # the Laplacian's second-smallest eigenvalue


def describe_trees(helices: Helices, row_count: int) -> StemTrees:
    """Lone pairs count as unpaired, and a stem runs on through gaps of one base a strand."""
    row, start, end, pairs = (column[helices.pairs > 1] for column in helices)
    gap_5p = start[1:] - (start + pairs)[:-1]
    gap_3p = (end - pairs)[:-1] - end[1:]
    begins = np.ones(len(row), bool)
    begins[1:] = (row[1:] != row[:-1]) | (gap_5p > 1) | (gap_3p > 1) | (gap_3p < 0)
    stems = np.bincount(row[begins], minlength=row_count)
    return StemTrees(stems, _connectivity(stems, end[begins]))


def _connectivity(stems: np.ndarray, ends: np.ndarray) -> np.ndarray:
    firsts = np.cumsum(stems) - stems
    connectivity = np.zeros(len(stems))
    for size in np.unique(stems[stems > 0]):
        rows = np.flatnonzero(stems == size)
        laplacians = _laplacians(ends[firsts[rows, None] + np.arange(size)])
        connectivity[rows] = np.linalg.eigvalsh(laplacians)[:, 1]
    return connectivity


@njit(cache=True)
def _laplacians(ends: np.ndarray) -> np.ndarray:
    """Vertex 0 is the exterior, and vertex v the loop that stem v - 1 leads to."""
    tree_count, stems = ends.shape
    laplacians = np.zeros((tree_count, stems + 1, stems + 1))
    for tree in range(tree_count):
        for vertex in range(1, stems + 1):
            parent = vertex - 1
            while parent > 0 and ends[tree, parent - 1] < ends[tree, vertex - 1]:
                parent -= 1
            laplacians[tree, vertex, parent] = laplacians[tree, parent, vertex] = -1
            laplacians[tree, vertex, vertex] += 1
            laplacians[tree, parent, parent] += 1
    return laplacians
