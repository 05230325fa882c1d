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
MARGIN = 40  # of a hairpin's surroundings, which `extended` holds on each side


def embedded_hairpins(sequences: Strings, pool: np.ndarray, settings: ScanSettings) -> pa.Table:
    """The hairpins of the sequences, each of which is set between two pieces of `pool`.

    `source` is the sequence's index, and positions count from its first base. The flanks depend
    only on the sequence, so its hairpins do not depend on the others.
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

    starts, ends = spans_of(hairpins).T
    source = np.searchsorted(offsets, starts, side="right") - 1
    origins = records[source, 0] + FLANK
    return pa.table(
        {"source": source, "start": starts - origins, "end": ends - origins}
        | {name: hairpins[name] for name in ("sequence", "structure", "mfe")}
        | {"extended": decode(gather(codes, starts - MARGIN, ends + MARGIN))}
    )


def embed(sequences: Strings, pool: np.ndarray, settings: ScanSettings) -> pa.Table:
    """Of the `embedded_hairpins`, the one that best fills each sequence."""
    hairpins = embedded_hairpins(sequences, pool, settings)
    source = hairpins["source"].to_numpy()
    targets = np.column_stack([np.zeros_like(source), encode(sequences).lengths[source]])
    return hairpins.take(best_at_each(source, hairpins, spans_of(hairpins), targets))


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
