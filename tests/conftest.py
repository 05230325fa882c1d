import os
from pathlib import Path

import pytest

from mirscan.sequence.fasta import read_records

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def example():
    return ROOT / "example"


@pytest.fixture(scope="session")
def reference_data():
    """Public genomes and the original tools' outputs, which are too large to ship."""
    folder = Path(os.environ.get("MIRSCAN_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the reference data folder is absent")
    return folder


@pytest.fixture(scope="session")
def human(example):
    """The example genome's letters."""
    return next(read_records(example / "genome.fa.gz")).letters


@pytest.fixture(scope="session")
def precursors(example):
    """Human precursors by name, in DNA letters."""
    return {record.name: record.letters for record in read_records(example / "precursors.fa.gz")}
