"""Whole known precursors, sought only where a profile's arms, or their own middles, match."""

import numpy as np
import pyarrow as pa

from mirscan.homology.hits import arms_of, extent, total_bits
from mirscan.homology.search import Aligner, PrecursorSearcher
from mirscan.reference.profiles import Members, Profiles
from mirscan.sequence.alphabet import Ragged, gather, offsets_of
from mirscan.sequence.genome import Genome
from mirscan.sequence.intervals import is_minus, spans_of
from mirscan.sequence.packing import letters_of
from mirscan.sequence.words import NO_WORD, both_strands, words_of

CLOSE_BITS, MARGIN = 40, 20
WORD, MOST_PLACES = 31, 5  # in a stretch; a commoner word is a repeat's
TABLE_MASK, PIECE = (1 << 22) - 1, 100_000  # small enough for the CPU's cache
SCHEMA = pa.schema(
    [
        ("precursor", pa.int64()),
        ("start", pa.int64()),  # on the genome's axis
        ("end", pa.int64()),
        ("minus", pa.bool_()),
        ("identity", pa.float32()),
    ]
)


def find_matches(
    genome: Genome,
    region: tuple[int, int],
    hits: pa.Table,
    profiles: Profiles,
    members: Members,
    aligner: Aligner,
) -> pa.Table:
    hits = hits.filter(total_bits(hits) >= CLOSE_BITS)
    holders, middles = _middles(genome, region, members.codes)
    if not len(hits) + len(holders):
        return SCHEMA.empty_table()
    profile, spans = hits["profile"].to_numpy(), extent(arms_of(hits))
    reach = profiles.tails[profile].max(axis=1, keepdims=True) + MARGIN
    spans = np.r_[spans, middles[:, None] + [0, WORD]]
    reach = np.r_[reach, members.codes.lengths[holders, None] // 2 + MARGIN]
    records = genome.bounds[genome.record_at(spans[:, 0])]
    pieces = _merged((spans + reach * [-1, 1]).clip(records[:, :1], records[:, 1:]))
    letters = [letters_of(genome.packed(*piece)) for piece in pieces]

    rows = np.flatnonzero(np.isin(members.families, profiles.families[profile]))
    rows = np.union1d(rows, holders)
    values, offsets = members.codes
    searcher = PrecursorSearcher(gather(values, offsets[rows], offsets[rows + 1]), aligner)
    found = searcher.search(Ragged(np.concatenate(letters), offsets_of(np.diff(pieces)[:, 0])))
    starts, ends = spans_of(found, pieces[found["piece"].to_numpy(), 0]).T
    columns = rows[found["precursor"].to_numpy()], starts, ends, is_minus(found), found["identity"]
    return pa.table(list(columns), schema=SCHEMA)


def _middles(
    genome: Genome, region: tuple[int, int], precursors: Ragged
) -> tuple[np.ndarray, np.ndarray]:
    """Each precursor with each place of its middle word, on either strand.

    A profile can miss its own member, if the arms are simple, far apart or poorly paired.
    """
    starts = precursors.offsets[:-1] + (precursors.lengths - WORD) // 2
    middles = both_strands(gather(precursors.values, starts, starts + WORD))
    known = words_of(middles, WORD)[middles.offsets[:-1]]
    places, words = _possible_words(genome, region, known)
    order = np.argsort(words)
    first, last = (np.searchsorted(words[order], known, side) for side in ("left", "right"))
    row, nth = np.nonzero(np.arange(MOST_PLACES) < (last - first)[:, None])
    rare = (last - first)[row] <= MOST_PLACES
    return np.minimum(row, len(known) - 1 - row)[rare], places[order[first[row] + nth]][rare]


def _possible_words(genome: Genome, region: tuple[int, int], known: np.ndarray) -> np.ndarray:
    """The places and the words that end like a known one."""
    possible, found = np.zeros(TABLE_MASK + 1, bool), []
    possible[known & TABLE_MASK] = True
    for start in range(*region, PIECE):
        letters = letters_of(genome.packed(start, min(start + PIECE, region[1]) + WORD - 1))
        words = words_of(Ragged(letters, np.array([0, len(letters)])), WORD)
        places = np.flatnonzero(possible.take(words & TABLE_MASK) & (words != NO_WORD))
        found.append([start + places, words[places]])
    return np.hstack(found)


def distinct(matches: pa.Table) -> pa.Table:
    """Neighbouring stretches can both find one."""
    return matches.group_by(SCHEMA.names, use_threads=False).aggregate([])


def _merged(spans: np.ndarray) -> np.ndarray:
    spans = spans[np.argsort(spans[:, 0])]
    reached = np.maximum.accumulate(spans[:, 1])
    first = np.flatnonzero(np.r_[True, spans[1:, 0] >= reached[:-1]])
    return np.column_stack([spans[first, 0], reached[np.r_[first[1:], len(spans)] - 1]])
