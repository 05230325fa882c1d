"""Reading one library into distinct words with their counts."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mirscan.errors import InputError, UsageError
from mirscan.sequence.alphabet import Ragged, gather, offsets_of
from mirscan.sequencing import flanks
from mirscan.sequencing.adapters import KITS, Adapter, choose_adapter, parse_adapter
from mirscan.sequencing.files import Reads, open_reads
from mirscan.sequencing.flanks import LONGEST_INSERT, Probes
from mirscan.sequencing.shelves import Columns, Shelf, SortedTable, narrowed
from mirscan.sequencing.trimming import insert_lengths, prefixes
from mirscan.sequencing.words import LONGEST, NO_WORD, SHORTEST, group_starts, pack_words

SAMPLE = 20_000  # reads that tell the random bases
BATCH = 12_000_000  # reads that are collapsed at once
LONGEST_TALLIED = 100  # longer inserts are tallied at this length
SUFFIXES = ".gz .bgz .bz2 .xz .zst .fastq .fq .fasta .fa .fna .fas .bam .sam".split()


class Library(NamedTuple):
    """Numbers are of reads, so a collapsed record counts as many."""

    name: str
    format: str  # BAM; or FASTQ or FASTA, perhaps after `collapsed`
    adapter: str  # empty if none was cut
    random_bases: tuple[int, int]  # cut before and after each insert
    trimmed: int  # had the adapter
    lengths: np.ndarray  # reads by the length of their inserts, from 0 to LONGEST_TALLIED
    placed: int = 0

    @property
    def kit(self) -> str:
        return KITS.get(self.adapter, "")

    @property
    def reads(self) -> int:
        return int(self.lengths.sum())

    @property
    def kept(self) -> int:
        return int(self.lengths[SHORTEST : LONGEST + 1].sum())


def library_names(paths: Sequence[Path]) -> list[str]:
    """The files' names without their formats' suffixes; their whole paths where those clash."""
    names, seen = [], set()
    for path in paths:
        if path.resolve() in seen:
            raise UsageError(f"{path}: this library is given twice; give each once")
        seen.add(path.resolve())
        while path.suffix.lower() in SUFFIXES:
            path = path.with_suffix("")
        names.append(path.name)
    taken = ["id", *names]  # the count table's first column
    return [n if taken.count(n) == 1 else str(p) for n, p in zip(names, paths, strict=True)]


def read_library(
    path: Path, name: str, given: str | None, tallies: SortedTable, number: int
) -> tuple[Library, Probes]:
    """Add the library's rows (word, count, `number`) to `tallies`."""
    sequence, given_after = (None, 0) if given is None else parse_adapter(given)
    kind, batches = open_reads(path)
    head = next(batches)
    adapter = choose_adapter(path, head, sequence)
    # Random bases are judged from the whole file, since its start is no sample if it is sorted.
    inserts = Shelf()
    lengths, trimmed = _trim(chain([head], batches), adapter, inserts)
    sample, sizes = _sample(inserts, int(lengths[SHORTEST:].sum()))
    flanks.check_not_poly_a(path, sample)
    sample, sizes = sample[sizes <= LONGEST_INSERT], sizes[sizes <= LONGEST_INSERT]
    before, after = flanks.random_bases(sample, sizes)
    after = max(after, given_after * adapter.is_raw)
    library = Library(
        name, kind, adapter.sequence, (before, after), trimmed, _shortened(lengths, before + after)
    )
    for words, counts in _collapse(inserts, before, after):
        if kind == "FASTA" and len(words) >= SAMPLE and counts.max() == 1:
            raise InputError(
                f"{path}: no read occurs twice, so the file is collapsed, but its names give no "
                "counts that are understood; write them as in '>seq_1_x300'"
            )
        tallies.add(words, counts, np.full(len(words), number, np.int32))
    return library, flanks.probes_of(sample[:, before:], sizes - before - after)


def _trim(batches: Iterator[Reads], adapter: Adapter, inserts: Shelf) -> tuple[np.ndarray, int]:
    """Shelve the inserts that are long enough. Returns reads by length, and the trimmed ones."""
    histogram, trimmed = np.zeros(LONGEST_TALLIED + flanks.MOST_RANDOM + 1, np.int64), 0
    for letters, counts in batches:
        lengths = insert_lengths(letters, *adapter)
        trimmed += int(counts[lengths < letters.lengths].sum())
        np.add.at(histogram, np.minimum(lengths, len(histogram) - 1), counts)
        if (wanted := (lengths >= SHORTEST) & (counts > 0)).any():
            # One base more than any insert has marks a read as too long.
            lengths = np.minimum(lengths, LONGEST_INSERT + 1) * wanted
            codes = prefixes(letters, lengths).values
            inserts.add(codes, narrowed(lengths[wanted]), narrowed(counts[wanted]))
    return histogram, trimmed


def _sample(inserts: Shelf, reads: int) -> tuple[np.ndarray, np.ndarray]:
    """Inserts drawn evenly from all the reads, as rows of a matrix, and their lengths."""
    drawn = np.sort(np.random.default_rng(0).choice(reads, min(reads, SAMPLE), replace=False))
    parts, passed = [(np.zeros(0, np.uint8), np.zeros(0, np.int8))], 0
    for codes, lengths, counts in inserts:
        totals, offsets = passed + np.cumsum(counts), offsets_of(lengths)
        here = drawn[slice(*np.searchsorted(drawn, [passed, totals[-1]]))]
        rows, passed = np.searchsorted(totals, here, side="right"), totals[-1]
        parts.append((gather(codes, offsets[rows], offsets[rows + 1]).values, lengths[rows]))
    codes, lengths = map(np.concatenate, zip(*parts, strict=True))
    sample = Ragged(codes, offsets_of(lengths))
    return flanks.as_matrix(sample, LONGEST_INSERT), sample.lengths


def _shortened(histogram: np.ndarray, bases: int) -> np.ndarray:
    shortened = np.zeros(LONGEST_TALLIED + 1, np.int64)
    np.add.at(shortened, (np.arange(len(histogram)) - bases).clip(0, LONGEST_TALLIED), histogram)
    return shortened


def _collapse(inserts: Shelf, before: int, after: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Batches of distinct words, ascending, with their counts."""
    batch: list[Columns] = []
    size = 0
    for codes, lengths, counts in inserts:
        offsets = offsets_of(lengths)
        words = pack_words(codes, offsets[:-1] + before, offsets[1:] - after)
        valid = (words != NO_WORD) & (lengths <= LONGEST_INSERT)
        many = valid & (counts > 1)
        batch.append((words[valid], words[many], counts[many] - 1))
        if (size := size + len(words)) >= BATCH:
            yield _summed(batch)
            batch, size = [], 0
    if batch:
        yield _summed(batch)


def _summed(batch: list[Columns]) -> tuple[np.ndarray, np.ndarray]:
    """Sorting words alone is several times quicker, so counts above one are added afterwards."""
    words, repeated, further = map(np.concatenate, zip(*batch, strict=True))
    words.sort()
    starts = group_starts(words)
    distinct, counts = words[starts], np.diff(starts, append=len(words))
    np.add.at(counts, np.searchsorted(distinct, repeated), further)
    return distinct, counts
