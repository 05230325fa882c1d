"""Reading the precursors that a trained model is to judge or to learn from."""

from pathlib import Path

import pyarrow as pa

from mirscan.errors import InputError
from mirscan.sequence.alphabet import CODE_OF_ASCII, N, decode, encode
from mirscan.sequence.fasta import Record, read_records

_UNKNOWN_LETTERS = bytes(byte for byte, code in enumerate(CODE_OF_ASCII) if code == N)


def read_precursors(path: Path, shortest: int, longest: int) -> pa.Table:
    """Every record as `name`, `header` and an upper-case RNA `sequence`.

    Records are checked as they are read, so that a genome is refused at its first chromosome.
    """
    checked = (_checked(path, record, shortest, longest) for record in read_records(path))
    names, headers, letters = zip(*checked, strict=True)
    return pa.table({"name": names, "header": headers, "sequence": decode(encode(letters))})


def _checked(path: Path, record: Record, shortest: int, longest: int) -> Record:
    length = len(record.letters)
    subject = f"{path}: sequence {record.name!r}"
    if length < shortest:
        raise InputError(
            f"{subject} has {length} nt, and at least {shortest} are needed; "
            "supply the whole precursor hairpin, not the mature miRNA"
        )
    if length > longest:
        raise InputError(
            f"{subject} has {length:,} nt, and at most {longest:,} are accepted; "
            "supply precursor hairpins, which `mirscan run` finds in longer sequences"
        )
    if 2 * len(record.letters.encode().translate(None, _UNKNOWN_LETTERS)) < length:
        raise InputError(f"{subject} is mostly N or other ambiguous letters; remove it")
    return record
