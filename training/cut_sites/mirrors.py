"""The hairpins on the other strand of the examples, which a true site must beat."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from mirscan.duplex.sites import Duplexes
from mirscan.hairpins.embed import best_at_each
from mirscan.sequence.alphabet import Ragged, decode, encode, reverse_complement
from mirscan.sequence.intervals import spans_of
from training.cut_sites.examples import all_hairpins


class Mirrors(NamedTuple):
    hairpins: pa.Table
    duplexes: Duplexes
    rows: np.ndarray  # each example's, or -1


def cut_mirrors(examples, pool):
    codes = encode(examples.entries["sequence"])
    sequences = decode(
        Ragged(reverse_complement(codes.values), codes.offsets[-1] - codes.offsets[::-1])
    )[::-1]
    hairpins = all_hairpins(sequences, pool)
    source = hairpins["source"].to_numpy()
    targets = codes.lengths[:, None] - spans_of(examples.hairpins)[:, ::-1]
    best = best_at_each(source, hairpins, spans_of(hairpins), targets[source])
    rows = np.full(len(sequences), -1)
    rows[source[best]] = np.arange(len(best))
    return Mirrors(hairpins.take(best), Duplexes(hairpins.take(best)), rows)
