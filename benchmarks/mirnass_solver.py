"""Compare the float32 eigensolver with ARPACK in float64, on one graph and the same labels.

Usage: python benchmarks/mirnass_solver.py RUN/features/SET-KEY [--labels RUN/labels/KEY]
"""

import argparse
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from scipy.sparse.linalg import LinearOperator, eigsh
from scipy.stats import spearmanr
from threadpoolctl import threadpool_limits

from mirscan.mirnass_options import MirnassOptions
from mirscan.models.mirnass.classifier import classify
from mirscan.models.mirnass.graph import Graph, build_graph
from mirscan.models.mirnass.spectrum import (
    Spectrum,
    build_spectrum,
    normalised_adjacency,
    null_vectors,
)

SEEDED_POSITIVES = 200
TOP = 500


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("features", type=Path, help="Parquet files; float columns are features")
    parser.add_argument("--labels", type=Path, help="Parquet files that list positives by id")
    parser.add_argument("--column", help="list only the rows where this column is above 0 or true")
    parser.add_argument("--rows", type=int, default=40_000)
    parser.add_argument("--eigenvectors", type=int)
    return parser.parse_args()


def listed_positives(table: pa.Table, folder: Path, column: str | None) -> np.ndarray:
    """Labels are matched by id where both tables have one, and otherwise row for row."""
    listed = pq.read_table(folder)
    chosen = listed[column].to_numpy() > 0 if column else np.ones(len(listed), bool)
    if "id" in table.column_names and "id" in listed.column_names:
        return pc.is_in(table["id"], listed["id"].filter(chosen)).to_numpy()
    return chosen


def seeded_positives(features: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    """Some of the twentieth of the rows that lie furthest along a random direction."""
    direction = generator.normal(size=features.shape[1]) / (features.std(axis=0) + 1e-9)
    furthest = np.argsort(features @ direction)[-len(features) // 20 :]
    return np.isin(np.arange(len(features)), generator.permutation(furthest)[:SEEDED_POSITIVES])


def read_sample(arguments: argparse.Namespace) -> tuple[np.ndarray, np.ndarray]:
    """Every positive, and as many random other rows as make up the number."""
    generator = np.random.default_rng(0)
    table = pq.read_table(arguments.features)
    features = np.column_stack([each for each in table.columns if pa.types.is_floating(each.type)])
    if arguments.labels:
        positive = listed_positives(table, arguments.labels, arguments.column)
    else:
        positive = seeded_positives(features, generator)
    rows = np.sort(np.argsort(generator.random(len(features)) - positive)[: arguments.rows])
    return features[rows], positive[rows].astype(float)


def exact_spectrum(graph: Graph, like: Spectrum) -> Spectrum:
    walk = normalised_adjacency(graph.adjacency, like.degrees)
    null = null_vectors(like.components, like.degrees)
    deflated = LinearOperator(walk.shape, lambda x: walk @ x - null @ (null.T @ x), dtype=float)
    start = np.random.default_rng(0).normal(size=walk.shape[0])
    with threadpool_limits(1):
        values, vectors = eigsh(deflated, len(like.values), which="LA", v0=start, tol=1e-8)
    return replace(like, values=1 - values[::-1], vectors=vectors[:, ::-1])


@contextmanager
def timed(step: str) -> Iterator[None]:
    started = time.process_time()
    yield
    print(f"{step}: {time.process_time() - started:.1f} CPU seconds")


def main() -> None:
    arguments = parse_arguments()
    features, labels = read_sample(arguments)
    options = MirnassOptions(eigenvectors=arguments.eigenvectors)
    print(f"{len(features)} rows, {features.shape[1]} columns, {labels.sum():.0f} positives")
    with timed("graph"):
        graph = build_graph(features, labels, options)
    with timed("float32 solver"):
        fast = build_spectrum(graph, options)
    with timed("ARPACK"):
        exact = exact_spectrum(graph, fast)
    ours, theirs = (
        classify(features, labels, options, graph, spectrum).raw_scores[labels == 0]
        for spectrum in (fast, exact)
    )
    shared = np.intersect1d(np.argsort(ours)[-TOP:], np.argsort(theirs)[-TOP:])
    print(f"{fast.components.max() + 1} components, {len(fast.values)} eigenvectors")
    print(f"largest eigenvalue error: {np.abs(fast.values - exact.values).max():.1e}")
    print(f"rank correlation of unlabelled scores: {spearmanr(ours, theirs).statistic:.4f}")
    print(f"shared among the top {TOP}: {len(shared)}")


if __name__ == "__main__":
    main()
