"""Reading a prediction's files back, for the commands that start from results."""

import io
import json
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.csv

from mirscan.arrays import with_columns
from mirscan.candidates.schema import CANDIDATES, SUMMARY_FORMAT, SUMMARY_VERSION
from mirscan.errors import InputError
from mirscan.output.tables import without_apostrophes
from mirscan.textfiles import open_text

LARGEST_SUMMARY = 2**26  # letters; a genome given by mistake is not read to its end
# What export needs of a locus. The first release wrote all of them, but no `name`.
NEEDED = CANDIDATES.names[: CANDIDATES.names.index("structure") + 1]
NEVER_EMPTY = "id chrom start end strand status rank tier mfe sequence structure".split()


def read_summary(path: Path) -> dict[str, Any]:
    with open_text(path) as handle:
        try:
            summary = json.loads(handle.read(LARGEST_SUMMARY))
        except json.JSONDecodeError:
            summary = None
    if not isinstance(summary, dict) or summary.get("format") != SUMMARY_FORMAT:
        raise InputError(f"{path}: not a whole mirscan summary; give a run's candidates.json")
    if summary.get("version") != SUMMARY_VERSION:
        raise InputError(f"{path}: written by a later mirscan; upgrade to read it")
    return summary


def read_candidates(path: Path) -> pa.Table:
    with open_text(path) as handle:
        content = io.BytesIO(handle.read().encode())
    parsing = pyarrow.csv.ParseOptions(delimiter="\t")
    types = {column.name: column.type for column in CANDIDATES} | {"confirmed": pa.bool_()}
    converting = pyarrow.csv.ConvertOptions(
        column_types=types, null_values=[""], strings_can_be_null=True
    )
    damage = InputError(f"{path}: not a whole table of candidates; write the results again")
    try:
        table = pyarrow.csv.read_csv(content, parse_options=parsing, convert_options=converting)
    except pa.ArrowInvalid:
        raise damage from None
    if set(NEEDED) - set(table.column_names) or any(table[name].null_count for name in NEVER_EMPTY):
        raise damage
    if "name" not in table.column_names:
        table = table.append_column("name", pa.nulls(len(table), pa.string()))
    texts = ("id", "chrom", "name", "family")
    return with_columns(table, {name: without_apostrophes(table[name]) for name in texts})
