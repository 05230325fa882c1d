from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def example():
    return ROOT / "example"


@pytest.fixture(scope="session")
def reference_data():
    """Public genomes and the original tools' outputs, which are too large to ship."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the reference data folder is absent")
    return folder
