"""Streaming aligned small-RNA reads, and deciding how many reads an alignment stands for."""

import re
from array import array
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
lazy import pysam

from mirscan.errors import InputError, UsageError
from mirscan.evidence.records import ABSENT, record_numbers
from mirscan.hairpins.places import places_at
from mirscan.sequence.alphabet import encode
from mirscan.sequence.genome import Genome
from mirscan.sequencing.files import ALIGNMENTS
from mirscan.sequencing.libraries import LONGEST_TALLIED, Library
from mirscan.sequencing.shelves import SortedTable
from mirscan.sequencing.words import LENGTH_BITS, LONGEST, NO_WORD, SHORTEST, lengths_of, pack_words
from mirscan.textfiles import open_text

BATCH = 1_000_000  # alignments
SAMPLE = 1_000  # names that tell whether a file's reads are collapsed
UNMAPPED, REVERSE, SECONDARY = 0x4, 0x10, 0x100
IGNORED = 0x80 | 0x200 | 0x800  # second of a pair, failed, supplementary
# Those of miRDeep2, FASTX, ShortStack, and tinyRNA or USEARCH: a stem, and the number of reads.
COLLAPSED_NAMES = (
    re.compile(r"(.+)_x(\d{1,12})"),
    re.compile(r"(\d+)-(\d{1,12})"),
    re.compile(r"(.*_Cd\d+)_(\d{1,12})"),
    re.compile(r"(.+)(?:_count|;size)=(\d{1,12});?"),
)


def is_aligned(path: Path) -> bool:
    """Whether the file is BAM, SAM or CRAM. A pipe cannot be looked into, so it is none."""
    if not path.is_file():
        return False
    with open_text(path) as text:
        return bool(ALIGNMENTS.match(text.buffer.read(8)))


def read_alignments(
    path: Path, name: str, genome: Genome, tallies: SortedTable, number: int
) -> Library:
    """Add the library's rows (word, count, `number`) to `tallies`.

    A read is taken to be the genome's bases under it, so that the aligner's mismatches stand.
    """
    lengths, words, counts = np.zeros(LONGEST_TALLIED + 1), np.zeros(0, np.int64), np.zeros(0)
    for keys, reads in _stream(path, genome, lengths):
        distinct, groups = np.unique(keys, return_inverse=True)
        words, merged = np.unique(np.append(words, _words(genome, distinct)), return_inverse=True)
        counts = np.bincount(merged, np.append(counts, np.bincount(groups, reads)))
    whole = np.rint(counts).astype(np.int64)
    kept = (words != NO_WORD) & (whole > 0)
    tallies.add(words[kept], whole[kept], np.full(kept.sum(), number, np.int32))
    # Shares are rounded read by read, and no more can be placed than were read.
    rounded = np.bincount(lengths_of(words[kept]), whole[kept], len(lengths))
    return Library(name, "BAM", "", (0, 0), 0, np.maximum(np.rint(lengths), rounded).astype(int))


def _words(genome: Genome, keys: np.ndarray) -> np.ndarray:
    starts, minus = keys >> LENGTH_BITS + 1, (keys >> LENGTH_BITS & 1).astype(bool)
    places = places_at(genome, np.column_stack([starts, starts + lengths_of(keys)]), minus)
    codes, offsets = encode(genome.around(places))
    return pack_words(codes, offsets[:-1], offsets[1:])


def _stream(
    path: Path, genome: Genome, lengths: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Batches of keys and numbers of reads. Every read, aligned or not, is added to `lengths`.

    A key is a read's leftmost position along the genome, then its strand, then its length.
    """
    with _opened(path) as alignments:
        collapsed = _collapsed_pattern([a.query_name or "" for a in islice(alignments, SAMPLE)])
    with _opened(path) as alignments:
        numbers = _record_numbers(path, alignments, genome.records)
        origins = np.where(numbers == ABSENT, ABSENT, genome.bounds[numbers, 0]).tolist()
        excess, tallied = _bowtie_excess(alignments), [0.0] * len(lengths)
        keys, reads = array("q"), array("d")
        for alignment in alignments:
            flag = alignment.flag
            if flag & IGNORED or not (count := _reads_of(alignment, collapsed, excess)):
                continue
            length = alignment.reference_length or alignment.query_length
            tallied[min(length, LONGEST_TALLIED)] += count
            if flag & UNMAPPED or not SHORTEST <= length <= LONGEST:
                continue
            if (origin := origins[alignment.reference_id]) != ABSENT:
                site = 2 * (origin + alignment.reference_start) + bool(flag & REVERSE)
                keys.append(site << LENGTH_BITS | length)
                reads.append(count)
            if len(keys) == BATCH:
                yield np.array(keys), np.array(reads)
                keys, reads = array("q"), array("d")
        if keys:
            yield np.array(keys), np.array(reads)
    lengths += tallied


def _reads_of(alignment: pysam.AlignedSegment, collapsed: re.Pattern | None, excess: int) -> float:
    """The reads that a record stands for, shared evenly among the places listed for them."""
    tags = dict(alignment.get_tags())
    copies = tags.get("XW")
    if not isinstance(copies, int):
        named = collapsed and collapsed.fullmatch(alignment.query_name or "")
        copies = int(named[2]) if named else 1
    if "XX" in tags and "XY" in tags:  # ShortStack has chosen one place, but keeps Bowtie's XM
        return 0 if alignment.flag & SECONDARY else copies
    if isinstance(places := tags.get("NH"), int):
        return copies / max(places, 1)
    # Only in Bowtie 1 is XA a number and XM a count of places; elsewhere XM counts mismatches.
    if isinstance(tags.get("XA"), int) and isinstance(places := tags.get("XM"), int):
        # With -M, a read of too many places gets one record, marked by a quality of 0.
        return copies / max(places - excess, 1) if alignment.mapping_quality else copies
    return 0 if alignment.flag & SECONDARY else copies


def _collapsed_pattern(names: list[str]) -> re.Pattern | None:
    """The pattern that all names fit, unless their last numbers are serial numbers."""
    distinct = set(names)
    for pattern in COLLAPSED_NAMES:
        stems = {match[1] for name in distinct if (match := pattern.fullmatch(name))}
        if len(stems) == len(distinct):
            return pattern
    return None


def _bowtie_excess(alignments: pysam.AlignmentFile) -> int:
    """Up to version 1.3.0, Bowtie's XM is one more than the number of places."""
    version = re.search(r"^@PG\tID:Bowtie\tVN:([\d.]*\d)", str(alignments.header), re.MULTILINE)
    return bool(version and [int(part) for part in version[1].split(".")] <= [1, 3, 0])


def _record_numbers(path: Path, alignments: pysam.AlignmentFile, records: pa.Table) -> np.ndarray:
    if not alignments.references:
        raise InputError(f"{path}: these reads are not aligned; convert them with 'samtools fastq'")
    numbers = record_numbers(path, alignments.references, records)
    lengths = records["length"].to_numpy()[numbers]
    for row in np.flatnonzero((numbers != ABSENT) & (lengths != alignments.lengths)):
        raise InputError(
            f"{path}: {alignments.references[row]!r} has {alignments.lengths[row]:,} bases here "
            f"and {lengths[row]:,} in the genome; align the reads to this assembly"
        )
    return numbers


@contextmanager
def _opened(path: Path) -> Iterator[pysam.AlignmentFile]:
    if not find_spec("pysam"):
        raise UsageError("BAM files need pysam; run `pip install '.[reads]'` in the clone")
    verbosity = pysam.set_verbosity(0)  # htslib would print its own account of each fault
    try:
        with pysam.AlignmentFile(str(path.absolute()), check_sq=False) as alignments:
            # Decoding CRAM needs the reference, which htslib might try to download.
            if alignments.is_cram:
                raise InputError(f"{path}: this is CRAM; convert it with 'samtools view -b'")
            yield alignments
    except OSError, ValueError, NotImplementedError:
        raise InputError(
            f"{path}: not a BAM file, or truncated or damaged; copy or align it again"
        ) from None
    finally:
        pysam.set_verbosity(verbosity)
