"""Matching the sequence names of other files with the genome's records."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mirscan.errors import InputError

ABSENT = -1
PREFIX = re.compile(r"^(chromosome_?|chr)", re.IGNORECASE)


def record_numbers(path: Path, names: Sequence[str], records: pa.Table) -> np.ndarray:
    """The row in `records` of each of a file's distinct names, or ABSENT."""
    numbers = record_rows(pa.array(names, pa.string()), records["name"])
    strangers = [name for name, number in zip(names, numbers, strict=True) if number == ABSENT]
    if not strangers:
        return numbers
    # Two naming schemes may agree on the scaffolds and still differ on every chromosome.
    unused = {_bare(name): name for name in sorted(set(records["name"].to_pylist()) - set(names))}
    pairs = [(name, unused[_bare(name)]) for name in strangers if _bare(name) in unused]
    if not pairs and len(strangers) < len(names):
        return numbers
    theirs, ours = pairs[0] if pairs else (strangers[0], records["name"][0].as_py())
    raise InputError(
        f"{path}: its sequence names do not match the genome's ({theirs!r} here, {ours!r} in "
        "the genome); rename them, or use a file made for this genome"
    )


def record_rows(
    wanted: pa.Array | pa.ChunkedArray, names: pa.Array | pa.ChunkedArray
) -> np.ndarray:
    """Where each wanted name stands among `names`, or ABSENT."""
    rows = pc.index_in(wanted.cast(pa.string()), names.cast(pa.string()))
    return rows.fill_null(ABSENT).to_numpy().astype(np.int64)


def _bare(name: str) -> str:
    return PREFIX.sub("", name).lower()
