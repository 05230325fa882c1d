"""Reading FASTA files as users save them, and refusing what is not nucleotide FASTA."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
from Bio.SeqIO.FastaIO import SimpleFastaParser

from mirscan.errors import InputError
from mirscan.sequence.alphabet import decode, encode
from mirscan.textfiles import open_text

# X is how some tools hard-mask repeats.
NUCLEOTIDES = b"ACGTUNRYSWKMBDHVXacgtunryswkmbdhvx"


class Record(NamedTuple):
    name: str  # the header's first word
    header: str
    letters: str  # as written, so lower case still marks repeats


def read_records(path: Path) -> Iterator[Record]:
    with open_text(path) as handle:
        first_line = next((line.lstrip() for line in handle if line.strip()), "")
        _check_first_line(path, first_line)
        for header, letters in SimpleFastaParser(chain([first_line], handle)):
            if not header.strip():
                raise InputError(f"{path}: a header has no name after '>'; give it one")
            record = Record(header.split()[0], header.strip(), letters)
            _check_letters(path, record)
            yield record


def read_sequences(path: Path) -> pa.Table:
    """Every record as `name`, `header` and an upper-case RNA `sequence`."""
    names, headers, letters = zip(*read_records(path), strict=True)
    return pa.table({"name": names, "header": headers, "sequence": decode(encode(letters))})


def _check_first_line(path: Path, line: str) -> None:
    if not line:
        raise InputError(f"{path}: the file is empty; supply sequences in FASTA format")
    if line.startswith("<"):
        raise InputError(f"{path}: this looks like HTML, not FASTA; download the raw file again")
    if line.startswith("@"):
        raise InputError(f"{path}: this looks like FASTQ or SAM; supply a FASTA file")
    if not line.startswith(">"):
        raise InputError(f"{path}: not FASTA; the first line must start with '>'")


def _check_letters(path: Path, record: Record) -> None:
    foreign = record.letters.encode().translate(None, NUCLEOTIDES).decode()
    if not foreign:
        return
    if foreign[0].upper() in "EFILPQ":
        advice = "it looks like protein; supply DNA or RNA"
    elif foreign[0] == ">":
        advice = "start each header on a line of its own"
    else:
        advice = "remove everything but nucleotide letters"
    raise InputError(f"{path}: sequence {record.name!r} contains {foreign[0]!r}; {advice}")
