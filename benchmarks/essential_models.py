"""Rebuild the table of conserved matures and both models that `mirscan essential` ships.

Usage: python benchmarks/essential_models.py $DATA
"""

import argparse
import logging
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mirscan.models.xgem.conservation import TABLE, conserved_matures
from mirscan.models.xgem.model import SHIPPED
from mirscan.sequence.fasta import read_sequences
from mirscan.stages.essential_train import Protocol, Request, train, with_labels
from mirscan.workspace.executors import Workers

SPECIES = "Mus musculus"


def write_matures(mirbase: Path) -> None:
    precursors, matures = (read_sequences(mirbase / f"{n}.fa.gz") for n in ("hairpin", "mature"))
    # A new candidate has no entry of its own to match, so the training set must not either.
    known = conserved_matures(precursors, matures, without="Mus")
    np.savez_compressed(TABLE, words=known.words, genera=known.genera.astype(np.int16))
    print(f"{len(known.words):,} matures of {len(np.unique(known.genera))} genera")


def read_independent(folder: Path) -> pa.Table:
    essential, other = (
        read_sequences(folder / f"independent_{kind}.fa") for kind in ("essential", "nonessential")
    )
    return with_labels(essential, other)


def read_unlabelled(folder: Path) -> pa.Table:
    """The mouse precursors that are in neither the training set nor the independent one."""
    remaining = read_sequences(folder / "mouse_remaining.fa")
    return remaining.filter(~pc.field("name").isin(read_independent(folder)["name"]))


def write_fasta(precursors: pa.Table, path: Path) -> Path:
    path.write_text("".join(f">{r['header']}\n{r['sequence']}\n" for r in precursors.to_pylist()))
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    write_matures(data / "mirbase")
    folder = data / "benchmarks" / "xgem"
    positives, negatives = folder / "ru_essential.fa", folder / "ru_nonessential.fa"
    published = Request(SPECIES, "mismatch", protocol=Protocol("paper"))
    print(train(positives, negatives, SHIPPED["xgem"], published, Workers()))
    with tempfile.TemporaryDirectory() as scratch:
        unlabelled = write_fasta(read_unlabelled(folder), Path(scratch) / "unlabelled.fa")
        print(train(positives, unlabelled, SHIPPED["conservation"], Request(SPECIES), Workers()))


if __name__ == "__main__":
    main()
