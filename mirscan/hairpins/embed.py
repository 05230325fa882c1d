"""Cutting hairpins out of sequences that come from elsewhere, as if they lay in this genome.

A bare precursor has tidy ends and no neighbours to pair with. A classifier trained on such
sequences learns where they came from, not what they are.
"""

import zlib

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mirscan.arrays import first_of_each
from mirscan.folding.engines import load_engine
from mirscan.hairpins.scan import find_hairpins
from mirscan.hairpins.stems import main_stems
from mirscan.sequence.alphabet import Strings, decode, encode, from_text, gather
from mirscan.sequence.intervals import shared_length, spans_of
from mirscan.sequence.structure import pair_table
from mirscan.sequence.windows import tile
from mirscan.settings import ScanSettings

FLANK = 60
MARGIN = 30  # of a hairpin's surroundings, which `extended` holds on each side


def embed(sequences: Strings, pool: np.ndarray, settings: ScanSettings) -> pa.Table:
    """The best hairpin of each sequence that has one, set between two pieces of `pool`.

    `source` is the sequence's index, and positions count from its first base. The flanks depend
    only on the sequence, so its hairpin does not depend on the others.
    """
    texts = decode(encode(sequences))
    seeds = np.array([zlib.crc32(text.encode()) for text in texts.to_pylist()], np.int64)
    places = np.array([seeds, seeds // 7919]) % (len(pool) - FLANK + 1)
    before, after = (decode(gather(pool, place, place + FLANK)) for place in places)
    padding = "N" * MARGIN
    codes, offsets = encode(pc.binary_join_element_wise(padding, before, texts, after, padding, ""))
    records = np.column_stack([offsets[:-1] + MARGIN, offsets[1:] - MARGIN])
    windows, owners = tile(records, settings.window, settings.step)
    engine = load_engine("vector", settings.temperature)
    hairpins = find_hairpins(codes, windows, owners, settings, engine)

    spans = spans_of(hairpins)
    source = np.searchsorted(offsets, spans[:, 0], side="right") - 1
    own = records[source] + [FLANK, -FLANK]
    best = best_at_each(source, hairpins, spans, own)
    columns = {name: hairpins[name].take(best) for name in ("sequence", "structure", "mfe")}
    starts, ends = spans[best].T
    return pa.table(
        {"source": source[best], "start": starts - own[best, 0], "end": ends - own[best, 0]}
        | columns
        | {"extended": decode(gather(codes, starts - MARGIN, ends + MARGIN))}
    )


def best_at_each(
    places: np.ndarray, hairpins: pa.Table, spans: np.ndarray, targets: np.ndarray
) -> np.ndarray:
    """For each place, the index of the hairpin that best fills its target, if any does.

    All four arguments run row for row.
    """
    structures = from_text(hairpins["structure"])
    quality = main_stems(pair_table(*structures), structures.offsets).quality
    shared, lengths = shared_length(spans, targets), np.diff(spans)[:, 0]
    fitting = np.flatnonzero(2 * shared >= np.minimum(lengths, np.diff(targets)[:, 0]))
    return fitting[first_of_each(places[fitting], -(quality * shared / lengths)[fitting])]
