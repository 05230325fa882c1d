"""Telling the results of mirscan 0.1.0, which left no receipts, by how they begin.

This describes a released format, so it never changes, and new outputs do not belong here.
"""

import re
from pathlib import Path

HEAD = 4096  # bytes
# A command's first file must be there to vouch for its others.
BEGINNINGS = {
    "predict": {
        ".json": rb'\{\n  "format": "mirscan-summary",\n.*\n  "mirscan_version": "0\.1\.0"',
        ".tsv": rb"id\tchrom\tstart\tend\tstrand\tscore\tstatus\trank\ttier\trecall\t",
        ".bed": rb"\S+\t\d+\t\d+\t\S+_\d+_[pm]\t\d+\t[+-]\n",
        ".fa": rb">\S+_\d+_[pm] (\S+ )?(known|homolog|novel)\b",
        ".mature.fa": rb">\S+_\d+_[pm]-[35]p (\S+ )?(mature|star) ",
        ".gff3": rb"##gff-version 3\n# microRNAs: mirscan\n",
        ".html": rb"(?s).*<title>microRNA candidates \S+ mirscan</title>",
        ".positives.tsv": rb"name\tfamily\tfate\tid\trank\n",
        ".families.tsv": rb"family\trelatives\tfound\tloci\tbest_id\n",
    },
    "evaluate": {
        ".curves.tsv": rb"test\trecall\tprecision\tfalse_calls\tfalse_positive_rate\n",
        ".tsv": rb"test\tloci\taverage_precision\tfalse_at_50_recall\t",
        ".png": rb"(?s)\x89PNG.{20,100}Matplotlib",
    },
}


def written_without_receipt(command: str, prefix: Path, suffix: str) -> bool:
    beginnings = BEGINNINGS.get(command, {})
    return suffix in beginnings and all(
        _begins(Path(f"{prefix}{each}"), beginnings[each])
        for each in (next(iter(beginnings)), suffix)
    )


def _begins(path: Path, pattern: bytes) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as handle:
        return bool(re.match(pattern, handle.read(HEAD)))
