"""Finding the 3' adapter from a library's first reads, or that it has been trimmed."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mirscan.errors import InputError, UsageError
from mirscan.sequence.alphabet import LETTER_COUNT, N, Ragged
from mirscan.sequencing.files import Reads
from mirscan.sequencing.flanks import LONGEST_INSERT, POLY_A, as_matrix, kmers_of, poly_a_error
from mirscan.sequencing.trimming import BASES_PER_ERROR, SEED, insert_lengths, prefixes
from mirscan.sequencing.words import LONGEST, SHORTEST

KITS = {
    "TGGAATTCTCGGGTGCCAAGG": "TruSeq Small RNA, NEXTflex or Lexogen",
    "AGATCGGAAGAGCACACGTCT": "NEBNext",
    "AACTGTAGGCACCATCAAT": "QIAseq; its UMIs are not used, so reads are counted, not molecules",
    "CTGTAGGCACCATCAAT": "miRNA cloning linker 1",
    "ATCTCGTATGCCGTCTTCTGCTTG": "Illumina Small RNA 1.5",
    "TCGTATGCCGTCTTCTGCTTG": "Illumina Small RNA 1.0",
    "AGTCGGAGGCCAAGCGGTCTT": "DNBSEQ",
    "ATCACCGACTGCCCATAGAGAG": "Ion Torrent",
}
SECOND_READ = "GATCGTCGGACT"  # Illumina's 5' adapter, seen from the other strand
# Bases of the adapter at a read's end: those that are cut from raw reads, and the fewest that are
# evidence in raw and in trimmed reads. miR-22 ends with the first six of QIAseq's.
PARTIAL, TELLING, CERTAIN = 3, 6, 12
RARE = 0.005  # of the reads
AGREEMENT = 0.8
ADAPTER_LENGTH = 21
CYCLES = 80  # bases of a read in which an unknown adapter is sought
EARLIEST = 15  # what starts before this base is the insert itself


class Adapter(NamedTuple):
    sequence: str = ""
    overlap: int = CERTAIN  # the fewest of its bases that are cut

    @property
    def is_raw(self) -> bool:
        """Whether the reads were left as sequenced."""
        return self.overlap == PARTIAL


def parse_adapter(given: str) -> tuple[str, int]:
    """The user's adapter, empty for `none`, and the number of Ns that stand before it."""
    letters = given.strip().upper().replace("U", "T")
    if letters == "NONE":
        return "", 0
    if not (match := re.fullmatch(rf"(N{{0,16}})([ACGT]{{{TELLING},}})(N[ACGTN]*)?", letters)):
        raise UsageError(f"{given!r} is no adapter; give {TELLING} or more bases, or 'none'")
    return match[2], len(match[1])


def choose_adapter(path: Path, reads: Reads, given: str | None) -> Adapter:
    sequence = _discover(path, reads) if given is None else given
    # In trimmed reads, a few bases at the end that look like the adapter are the insert's own.
    if sequence and _is_raw(reads, sequence):
        return Adapter(sequence, PARTIAL)
    if given is None and _share(reads, _is_cut(reads, sequence, CERTAIN)) < RARE:
        return Adapter()
    return Adapter(sequence)


def _discover(path: Path, reads: Reads) -> str:
    adapter = _known(reads)
    # An unknown linker can stand before a known adapter, with a barcode or UMI between.
    lengths = _evident_lengths(reads, adapter)
    while _share(reads, lengths > LONGEST) > 2 * _share(reads, _is_placeable(lengths)):
        earlier = _unknown(prefixes(reads.letters, lengths), reads.counts)
        shorter = np.minimum(lengths, _evident_lengths(reads, earlier))
        if 2 * _share(reads, shorter < lengths) < _share(reads, lengths > LONGEST):
            break  # nothing, or what a family of long RNAs has in common
        adapter, lengths = earlier, shorter
    if adapter.startswith(POLY_A):
        raise poly_a_error(path)
    if adapter.startswith(SECOND_READ):
        raise InputError(f"{path}: these are the second reads of pairs; give only the first (R1)")
    return adapter


def _share(reads: Reads, chosen: np.ndarray) -> float:
    return reads.counts[chosen].sum() / max(1, reads.counts.sum())


def _is_placeable(lengths: np.ndarray, longest: int = LONGEST) -> np.ndarray:
    return (lengths >= SHORTEST) & (lengths <= longest)


def _is_cut(reads: Reads, adapter: str, overlap: int) -> np.ndarray:
    return insert_lengths(reads.letters, adapter, overlap) < reads.letters.lengths


def _evident_lengths(reads: Reads, adapter: str) -> np.ndarray:
    """The inserts' lengths. Only in reads of one length are a few bases taken for the adapter."""
    lengths = reads.letters.lengths
    uniform = lengths.max() > LONGEST and _share(reads, lengths == lengths.max()) > AGREEMENT
    return insert_lengths(reads.letters, adapter, TELLING if uniform else CERTAIN)


def _is_raw(reads: Reads, adapter: str) -> bool:
    bare = ~_is_cut(reads, adapter, PARTIAL) & (reads.letters.lengths <= LONGEST)
    cut = _evident_lengths(reads, adapter) < reads.letters.lengths
    return max(RARE, 4 * _share(reads, bare)) < _share(reads, cut)


def _known(reads: Reads) -> str:
    """The kit's adapter that leaves most inserts; of two that do as well, the one further 5'."""
    shares = {}
    for adapter in KITS:
        # With an error allowed, an insert's last bases could pass for the adapter's first.
        lengths = _evident_lengths(reads, adapter[: BASES_PER_ERROR - 1])
        cut = lengths < reads.letters.lengths
        shares[adapter] = _share(reads, cut & _is_placeable(lengths, LONGEST_INSERT))
    best = max(shares.values())
    # KITS lists an adapter before any that is its own end.
    return next(kit for kit in KITS if shares[kit] >= 0.95 * best) if best >= RARE else ""


def _unknown(reads: Ragged, counts: np.ndarray) -> str:
    """The stretch that follows many different inserts. Abundance alone would find a miRNA."""
    matrix = as_matrix(reads, CYCLES)[np.argsort(-counts, stable=True)]
    matrix = matrix[np.sort(np.unique(kmers_of(matrix, EARLIEST)[:, 0], return_index=True)[1])]
    kmers = kmers_of(matrix, SEED)[:, SHORTEST:]
    values, uses = np.unique(kmers[kmers >= 0], return_counts=True)
    if not len(values):
        return ""
    found = kmers == values[uses.argmax()]
    matrix, anchors = matrix[found.any(axis=1)], found[found.any(axis=1)].argmax(axis=1) + SHORTEST
    columns = anchors[:, None] + np.arange(2 * CYCLES)
    aligned = np.take_along_axis(np.pad(matrix, ((0, 0), (CYCLES, 2 * CYCLES))), columns, axis=1)
    letters, agreement = _consensus(aligned)
    # A miRNA with thousands of variants still has few lengths, so each length votes once too.
    lengths = np.array([_consensus(aligned[anchors == anchor])[0] for anchor in np.unique(anchors)])
    agreement = np.minimum(agreement, _consensus(lengths)[1])
    start = np.flatnonzero(agreement[:CYCLES] < AGREEMENT)[-1] + 1
    end = CYCLES + np.argmax(agreement[CYCLES:] < AGREEMENT)
    inserts_differ = agreement[start - TELLING : start].mean() < AGREEMENT
    if not inserts_differ or np.median(anchors) - (CYCLES - start) < EARLIEST:
        return ""
    return "".join("NACGT"[code] for code in letters[start:end][:ADAPTER_LENGTH])


def _consensus(aligned: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's commonest base, and its share of the bases there."""
    votes = np.array([(aligned == code).sum(axis=0) for code in range(LETTER_COUNT)])
    votes[N] = 0
    return votes.argmax(axis=0), votes.max(axis=0) / np.maximum(1, votes.sum(axis=0))
