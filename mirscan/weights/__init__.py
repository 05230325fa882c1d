"""Every trained file. `manifest.json` says what each has seen, and `training/` rebuilds them."""

import json
from pathlib import Path
from typing import Any

import numpy as np

WEIGHTS = Path(__file__).parent


def manifest_entry(file: str) -> dict[str, Any]:
    return json.loads((WEIGHTS / "manifest.json").read_text())[file]


def checksum(file: str) -> str:
    return manifest_entry(file)["sha256"]


def load_arrays(file: str, prefix: str = "") -> dict[str, np.ndarray]:
    """Those whose names start with `prefix`, without it. Half precision is only for storage."""
    with np.load(WEIGHTS / file) as saved:
        arrays = {name[len(prefix) :]: saved[name] for name in saved if name.startswith(prefix)}
    return {k: v.astype(np.float32) if v.dtype == np.float16 else v for k, v in arrays.items()}
