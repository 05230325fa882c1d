"""Whole known precursors, sought only where a profile's arms already match closely."""

import numpy as np
import pyarrow as pa

from mirscan.homology.hits import arms_of, extent, total_bits
from mirscan.homology.search import Aligner, PrecursorSearcher
from mirscan.reference.profiles import Members, Profiles
from mirscan.sequence.alphabet import Ragged, gather, offsets_of
from mirscan.sequence.genome import Genome
from mirscan.sequence.intervals import is_minus, spans_of
from mirscan.sequence.packing import letters_of

CLOSE_BITS, MARGIN = 40, 20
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
    genome: Genome, hits: pa.Table, profiles: Profiles, members: Members, aligner: Aligner
) -> pa.Table:
    hits = hits.filter(total_bits(hits) >= CLOSE_BITS)
    if not len(hits):
        return SCHEMA.empty_table()
    profile, spans = hits["profile"].to_numpy(), extent(arms_of(hits))
    reach = profiles.tails[profile].max(axis=1, keepdims=True) + MARGIN
    records = genome.bounds[genome.record_at(spans[:, 0])]
    pieces = _merged((spans + reach * [-1, 1]).clip(records[:, :1], records[:, 1:]))
    letters = [letters_of(genome.packed(*piece)) for piece in pieces]

    rows = np.flatnonzero(np.isin(members.families, profiles.families[profile]))
    values, offsets = members.codes
    searcher = PrecursorSearcher(gather(values, offsets[rows], offsets[rows + 1]), aligner)
    found = searcher.search(Ragged(np.concatenate(letters), offsets_of(np.diff(pieces)[:, 0])))
    starts, ends = spans_of(found, pieces[found["piece"].to_numpy(), 0]).T
    columns = rows[found["precursor"].to_numpy()], starts, ends, is_minus(found), found["identity"]
    return pa.table(list(columns), schema=SCHEMA)


def distinct(matches: pa.Table) -> pa.Table:
    """Neighbouring stretches can both find one."""
    return matches.group_by(SCHEMA.names, use_threads=False).aggregate([])


def _merged(spans: np.ndarray) -> np.ndarray:
    spans = spans[np.argsort(spans[:, 0])]
    reached = np.maximum.accumulate(spans[:, 1])
    first = np.flatnonzero(np.r_[True, spans[1:, 0] >= reached[:-1]])
    return np.column_stack([spans[first, 0], reached[np.r_[first[1:], len(spans)] - 1]])
