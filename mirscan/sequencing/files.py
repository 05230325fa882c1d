"""FASTQ and FASTA files of reads, a block at a time. The content tells the format."""

import codecs
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import dnaio
import numpy as np

from mirscan.errors import InputError, UsageError
from mirscan.sequence.alphabet import Ragged, from_text
from mirscan.sequencing.collapsed import count_pattern
from mirscan.textfiles import open_text

BLOCK = 2**18  # bytes; larger blocks leave the CPU's cache
BATCH = 16_000  # records; the first batch tells the adapter
LONGEST_RECORD = 2**20
SHORTEST_CONTIG = 160  # a file with no longer record holds reads
FORMATS = {b"@": "FASTQ", b">": "FASTA"}
# A line of qualities can start with '@' too, but then the next line but one has no '+'.
RECORD_START = {"FASTQ": re.compile(rb"\n@.*\n.*\n\+"), "FASTA": re.compile(rb"\n>")}
FASTQ_RECORD = re.compile(rb"\s*(@.*\n.*\n\+.*\n.*\n)")
ALIGNMENTS = re.compile(rb"BAM\x01|CRAM|@(HD|SQ|RG|PG|CO)\t")
NOT_A_BASE = re.compile(r"[^ACGTUNRYSWKMBDHVX.]", re.IGNORECASE)


class Reads(NamedTuple):
    letters: Ragged  # ASCII, as written
    counts: np.ndarray  # the reads that each record stands for


def open_reads(path: Path) -> tuple[str, Iterator[Reads]]:
    """The format, such as `collapsed FASTA`, and batches of records. The file is read once."""
    blocks = _blocks(path)
    kind, first = next(blocks)
    parse = _parse_fastq if kind == "FASTQ" else _parse_fasta
    names, sequences = parse(path, first, True)
    _check_letters(path, sequences)
    pattern = count_pattern(names, sequences)

    def batches(names: list[str], sequences: list[str]) -> Iterator[Reads]:
        for _, block in blocks:
            if len(sequences) >= BATCH:
                yield Reads(from_text(sequences), _counts(path, names, len(sequences), pattern))
                names, sequences = [], []
            more_names, more_sequences = parse(path, block, bool(pattern))
            names += more_names
            sequences += more_sequences
        yield Reads(from_text(sequences), _counts(path, names, len(sequences), pattern))

    return f"collapsed {kind}" if pattern else kind, batches(names, sequences)


def refuse_libraries(genomes: list[Path]) -> None:
    """After `--reads *.fa`, every library but the first would be scanned as part of the genome."""
    for path in filter(Path.is_file, genomes):
        with open_text(path, errors="replace") as text:
            head = text.read(BLOCK).lstrip()
        records = [record.partition("\n")[2] for record in head.split("\n>")]
        if head.startswith(("@", "BAM")) or (head and max(map(len, records)) < SHORTEST_CONTIG):
            raise UsageError(f"{path}: these are reads, not a genome; put --reads before each file")


def _blocks(path: Path) -> Iterator[tuple[str, bytes]]:
    """The format, with each block of whole records."""
    with open_text(path) as text:
        block = text.buffer.read(BLOCK).removeprefix(codecs.BOM_UTF8).lstrip()
        kind = _format_of(path, block)
        while more := text.buffer.read(BLOCK):
            if start := RECORD_START[kind].search(more):
                yield kind, b"".join([block, memoryview(more)[: start.start() + 1]])
                block = more[start.start() + 1 :]
            elif len(block := block + more) > 2 * BLOCK + LONGEST_RECORD:
                raise InputError(f"{path}: not {kind} of short reads; supply a small-RNA library")
        yield kind, block


def _format_of(path: Path, head: bytes) -> str:
    if not head:
        raise InputError(f"{path}: the file is empty; supply reads as FASTQ or FASTA")
    if ALIGNMENTS.match(head):
        raise InputError(f"{path}: these are alignments, which cannot be piped; give their file")
    if head[:1] not in FORMATS:
        raise InputError(f"{path}: neither FASTQ nor FASTA, which start with '@' or '>'")
    return FORMATS[head[:1]]


def _parse_fastq(path: Path, block: bytes, named: bool) -> tuple[list[str], list[str]]:
    try:
        return _fastq_fields(block, named)
    except dnaio.FastqFormatError:
        pass
    try:  # dnaio takes no blank line between records, nor the mark of a file joined with `cat`
        tidy = block.replace(codecs.BOM_UTF8, b"").rstrip() + b"\n\n"
        return _fastq_fields(FASTQ_RECORD.sub(rb"\1", tidy).removesuffix(b"\n"), named)
    except dnaio.FastqFormatError as error:
        cause = error.message.splitlines()[0].split(". ")[0].rstrip(".")
        raise InputError(
            f"{path}: the FASTQ is truncated or damaged ({cause}); fetch it again"
        ) from None


def _fastq_fields(block: bytes, named: bool) -> tuple[list[str], list[str]]:
    with dnaio.FastqReader(io.BytesIO(block)) as reader:
        if not named:
            return [], [record.sequence for record in reader]
        records = list(reader)
    return [record.name.strip() for record in records], [record.sequence for record in records]


def _parse_fasta(path: Path, block: bytes, named: bool) -> tuple[list[str], list[str]]:
    text = block.replace(codecs.BOM_UTF8, b"").decode(errors="replace")
    records = [record.partition("\n") for record in text[1:].split("\n>")]
    names = [name.strip() for name, _, _ in records] if named else []
    return names, ["".join(lines.split()) for _, _, lines in records]


def _check_letters(path: Path, sequences: list[str]) -> None:
    if foreign := NOT_A_BASE.search("".join(sequences)):
        cause = "SOLiD colour space is not read" if foreign[0] in "0123" else "it is no base"
        raise InputError(f"{path}: a read contains {foreign[0]!r}, and {cause}; supply DNA or RNA")


def _counts(path: Path, names: list[str], records: int, pattern: re.Pattern | None) -> np.ndarray:
    if not pattern:
        return np.ones(records, np.int64)
    matches = list(map(pattern.search, names))
    if None in matches:
        raise InputError(
            f"{path}: {names[matches.index(None)]!r} has no count, though other reads have; "
            "give collapsed and plain reads as separate files"
        )
    return np.array([int(match[1]) for match in matches if match], np.int64)
