"""The sets against the tables that the original tools wrote."""

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import csv

from mirscan.features.batch import Batch
from mirscan.features.sets import compute_features
from mirscan.sequence.fasta import read_sequences

TABS = csv.ParseOptions(delimiter="\t")


@pytest.fixture(scope="module")
def folder(reference_data):
    return reference_data / "benchmarks"


def test_fs1(folder):
    theirs = csv.read_csv(folder / "reference_features/fs1_huntmi.tsv.gz", parse_options=TABS)
    ours = compute_features("fs1", Batch(theirs))
    assert [name for name in ours.column_names if name != "zD"] == theirs.column_names[4:]
    from_stems = {"MFEI2", "MFEI3", "dF", "Avg_Bp_Stem", "AU/stems", "GC/stems", "GU/stems"}
    from_other_energies = {"dQ", "EAFE", "Diff", "Diversity", "dS", "dS/L"}
    for name in set(theirs.column_names[4:]) - from_other_energies:
        agreeing = np.isclose(ours[name], theirs[name], rtol=5e-3, atol=1e-4).sum()
        assert agreeing >= (1215 if name in from_stems else 1280), name
    for name, least in {"dQ": 0.75, "EAFE": 0.99, "Diversity": 0.75, "dS": 0.75}.items():
        assert np.corrcoef(ours[name], theirs[name])[0, 1] > least, name


def test_fs2(folder):
    theirs = csv.read_csv(folder / "reference_features/fs2_mirnafe.tsv.gz", parse_options=TABS)
    theirs = theirs.filter(["N" not in sequence for sequence in theirs["sequence"].to_pylist()])
    ours = compute_features("fs2", Batch(theirs))
    rounded = {"efe": (0, 0.01), "diversity": (0, 0.01), "mfe_efe_difference": (0, 2e-4)}
    rounded |= {"ensemble_frequency": (0.01, 1e-6), "dQ": (0.01, 1e-6)}
    for name, column in zip(ours.column_names[:73], theirs.columns[3:], strict=True):
        assert np.allclose(ours[name], column, *rounded.get(name, (1e-5, 1e-6))), name


def test_xgem(folder):
    files = [folder / f"xgem/ru_{kind}.fa" for kind in ("nonessential", "essential")]
    batch = Batch.from_sequences(pa.concat_tables(map(read_sequences, files))["sequence"])
    for name in ("kmer", "mismatch", "subsequence", "triplet", "psedsspc"):
        theirs = csv.read_csv(folder / f"xgem/reference_{name}.tsv.gz", parse_options=TABS)
        ours = np.column_stack(compute_features(name, batch).columns)
        assert abs(ours - np.column_stack(theirs.columns[1:])).max() < 0.00051, name
