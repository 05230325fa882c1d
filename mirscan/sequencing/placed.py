"""The reads of all libraries, placed on the genome."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from mirscan.errors import InputError
from mirscan.sequencing.flanks import Probes, foreign_bases
from mirscan.sequencing.libraries import Library, library_names, read_library
from mirscan.sequencing.search import Genome, Matches, search
from mirscan.sequencing.shelves import Shelf, SortedTable
from mirscan.sequencing.words import LONGEST, NO_WORD, SHORTEST, group_starts, lengths_of

MOST_PLACES = 50  # a read with more is repetitive
BATCH = 12_000_000  # counts of a read in a library, for each pass over the genome
PIECE = 500_000  # placements

type Reader = Callable[[Path, str, str | None, SortedTable, int], tuple[Library, Probes]]


class Placements(NamedTuple):
    """A row for each place of each distinct read."""

    start: np.ndarray  # on the genome's axis, the lowest templated base, whatever the strand
    templated: np.ndarray  # bases that match the genome, from the read's 5' end
    tail: np.ndarray  # untemplated bases after those
    minus: np.ndarray
    read: np.ndarray  # its word, which is the same at all its places and in all libraries
    places: np.ndarray  # how many it has in the whole genome
    pooled: np.ndarray  # its count in all libraries together, not divided among the places


class PlacedReads:
    """Kept in temporary files, which go when the object does."""

    def __init__(self, genome: Genome) -> None:
        self.genome = genome
        self.libraries: list[Library] = []
        self.tallies = SortedTable(np.int64, np.int64, np.int32)  # read, count, library
        self.placements = SortedTable(
            np.int64, np.int8, np.int8, np.bool_, np.int64, np.int64, np.int64
        )
        # The word, templated length, places and pooled count of reads with one place stored.
        self.repetitive = SortedTable(np.int64, np.int8, np.int64, np.int64)

    def pieces(self) -> Iterator[Placements]:
        """The whole genome in order of `start`. A repetitive read is at its first place alone."""
        return map(Placements._make, self.placements.pieces(PIECE))

    def starting_in(self, spans: np.ndarray) -> Placements:
        """Every place that starts in any half-open span, once, those of repetitive reads too.

        Rows are sorted by `start`, `minus` and `read`.
        """
        spans = _merged(spans)
        parts = [Placements(*self.placements.within(spans))]
        regions = _merged(spans + np.array([0, LONGEST]))  # a minus read's seed is on the right
        for words, templated, places, pooled in self.repetitive.pieces(BATCH):
            matches = Matches.at_least(templated)
            for rows, sites, _ in search(words, self.genome, regions, matches):
                found = _placements(words[rows], sites, templated[rows], places[rows], pooled[rows])
                inside = np.searchsorted(spans.ravel(), found.start, side="right") % 2 == 1
                parts.append(Placements(*(column[inside] for column in found)))
        joined = Placements(*map(np.concatenate, zip(*parts, strict=True)))
        keys = np.array([joined.read, joined.minus, joined.start])
        order = np.lexsort(keys)
        order = order[np.diff(keys[:, order], prepend=-1).any(axis=0)]  # first places came twice
        return Placements(*(column[order] for column in joined))

    def counts(self, reads: np.ndarray) -> csr_array:
        """A row for each of `reads`, with its count in each library."""
        distinct, rows = np.unique(reads, return_inverse=True)
        found, counts, libraries = self.tallies.within(np.column_stack([distinct, distinct + 1]))
        cells = np.searchsorted(distinct, found), libraries
        table = csr_array((counts, cells), shape=(len(distinct), len(self.libraries)))
        table.eliminate_zeros()
        return table[rows]


def place_libraries(
    paths: Sequence[Path], genome: Genome, adapter: str | None = None, read: Reader = read_library
) -> PlacedReads:
    """Read, trim and place libraries. `adapter` is bases, `none`, or None to find it."""
    reads, names, probes = PlacedReads(genome), library_names(paths), []
    for path in paths:
        if str(path) != "-" and not path.exists():
            raise InputError(f"{path}: no such file or directory; check the path")
    for number, (path, name) in enumerate(zip(paths, names, strict=True)):
        library, probe = read(path, name, adapter, reads.tallies, number)
        if not library.kept:
            raise _nothing_placed(path, library)
        reads.libraries.append(library)
        probes.append(probe)
        # As reads with a count of 0, the probes need no pass of their own.
        words = probe.words[probe.words != NO_WORD]
        reads.tallies.add(words, np.zeros_like(words), np.full_like(words, number))
    placed, placed_probes = np.zeros(len(paths), np.int64), [np.zeros(0, np.int64)]
    for words, counts, libraries in reads.tallies.pieces(BATCH):
        starts = group_starts(words)
        matches = _place(words[starts], np.add.reduceat(counts, starts), reads)
        has_place = np.repeat(matches.places > 0, np.diff(starts, append=len(words)))
        np.add.at(placed, libraries, counts * has_place)
        placed_probes.append(words[has_place & (counts == 0)])
    for number, path in enumerate(paths):
        library = reads.libraries[number]._replace(placed=int(placed[number]))
        _check_placed(path, library, probes[number], np.concatenate(placed_probes))
        reads.libraries[number] = library
    return reads


def _place(words: np.ndarray, pooled: np.ndarray, reads: PlacedReads) -> Matches:
    """Store the words' places, in one pass over the genome."""
    matches, proposed = Matches.at_least(np.zeros(len(words), np.uint8)), Shelf()
    whole = np.array([[0, reads.genome.size]])
    for columns in search(words, reads.genome, whole, matches, MOST_PLACES):
        proposed.add(*columns)
    templated, places, first_site = matches

    def store(rows: np.ndarray, sites: np.ndarray) -> None:
        found = _placements(words[rows], sites, templated[rows], places[rows], pooled[rows])
        reads.placements.add(*found)

    wanted = np.where((places <= MOST_PLACES) & (pooled > 0), templated, 0)
    for rows, sites, lengths in proposed:
        best = lengths == wanted[rows]
        store(rows[best], sites[best])
    rows = np.flatnonzero((places > MOST_PLACES) & (pooled > 0))
    store(rows, first_site[rows])
    reads.repetitive.add(words[rows], templated[rows], places[rows], pooled[rows])
    return matches


def _placements(
    words: np.ndarray, sites: np.ndarray, templated: np.ndarray, *counts: np.ndarray
) -> Placements:
    minus, templated = (sites & 1).astype(bool), templated.astype(np.int8)
    tail = lengths_of(words).astype(np.int8) - templated
    return Placements(
        (sites >> 1) - minus * (templated - 1), templated, tail, minus, words, *counts
    )


def _merged(spans: np.ndarray) -> np.ndarray:
    """The same positions as spans in order that do not touch."""
    spans = np.asarray(spans, np.int64).reshape(-1, 2)
    starts, ends = np.sort(spans[spans[:, 0] < spans[:, 1]], axis=0).T
    gaps = starts[1:] > ends[:-1]
    bounds = np.append(starts[:1], starts[1:][gaps]), np.append(ends[:-1][gaps], ends[-1:])
    return np.column_stack(bounds)


def _check_placed(path: Path, library: Library, probes: Probes, placed: np.ndarray) -> None:
    before, after = foreign_bases(probes, np.isin(probes.words, placed))
    if before or after:
        first, last = before + library.random_bases[0], after + library.random_bases[1]
        cuts = " ".join(f"-u {bases}" for bases in (first, -last) if bases)
        raise InputError(
            f"{path}: {first} bases before each insert and {last} after it are not in the genome "
            "(random bases, a UMI or a barcode); trim any adapter, and then cut them off with "
            f"'cutadapt {cuts}'"
        )
    if not library.placed:
        raise _nothing_placed(path, library)


def _nothing_placed(path: Path, library: Library) -> InputError:
    if library.format == "BAM":
        return InputError(
            f"{path}: none of its {library.reads:,} reads is aligned to the genome over "
            f"{SHORTEST}-{LONGEST} nt; check that it is a small-RNA library of this species, "
            "trimmed before it was aligned, or give its FASTQ"
        )
    adapter = f"adapter {library.adapter}" if library.adapter else "no adapter"
    return InputError(
        f"{path}: none of its {library.reads:,} reads is in the genome ({adapter} was cut, and "
        f"{library.kept:,} have {SHORTEST}-{LONGEST} nt); check that it is a small-RNA library "
        "of this species, without barcodes or UMIs, or give the right --adapter"
    )
