"""Hairpins at places that something other than the scan has chosen."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mirscan.arrays import with_columns
from mirscan.folding.engines import load_engine
from mirscan.hairpins.stems import main_stems
from mirscan.sequence.alphabet import encode, to_text
from mirscan.sequence.genome import Genome
from mirscan.sequence.intervals import in_genome, spans_of
from mirscan.sequence.structure import pair_table

COLUMNS = ["id", "chrom", "start", "end", "strand", "loop", "sequence", "structure", "mfe"]


def places_at(genome: Genome, spans: np.ndarray, minus: np.ndarray) -> pa.Table:
    """Spans of the genome's axis, each cut back to the record that its middle lies in."""
    middles = spans.sum(axis=1) // 2
    chrom, origins = genome.locate(middles)
    starts, ends = spans.T.clip(*genome.bounds[genome.record_at(middles)].T) - origins
    strands = pa.array(np.where(minus, "-", "+"), pa.string())
    return pa.table({"chrom": chrom, "start": starts, "end": ends, "strand": strands})


def fold_places(
    genome: Genome, spans: np.ndarray, minus: np.ndarray, temperature: float
) -> pa.Table:
    """Each of the `places_at`, folded alone, with the COLUMNS of a hairpin."""
    places = places_at(genome, spans, minus)
    sequences = genome.around(places)
    structures, energies = load_engine("vector", temperature).fold(encode(sequences))
    stems = main_stems(pair_table(*structures), structures.offsets)
    middles = (stems.tip_start + stems.tip_end)[:, None] // 2 + [0, 1]
    loops = pa.array(in_genome(middles, spans_of(places), minus)[:, 0])
    columns = {
        "id": hairpin_ids(places["chrom"], loops, places["strand"]),
        "loop": loops,
        "sequence": sequences,
        "structure": to_text(structures),
        "mfe": (energies / 100).astype(np.float32),
    }
    return with_columns(places, columns).select(COLUMNS)


def hairpin_ids(chroms: pa.Array, loops: pa.Array, strands: pa.Array) -> pa.Array:
    letters = pc.if_else(pc.equal(strands, "+"), "p", "m")
    return pc.binary_join_element_wise(chroms, loops.cast(pa.string()), letters, "_")
