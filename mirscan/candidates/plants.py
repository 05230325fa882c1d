"""What paralogues change in a plant's loci: their arms, and which hairpin stands for each."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mirscan.arrays import first_of_each, with_columns
from mirscan.duplex.arms import Arms
from mirscan.duplex.model import shipped_model
from mirscan.duplex.paralogues import pooled_arms
from mirscan.sequence.genome import Genome
from mirscan.sequence.intervals import leaders, shared_length


def pool_arms(genome: Genome, hairpins: pa.Table, arms: Arms) -> np.ndarray:
    """Place the examined hairpins' arms again. Returns their merits, with NaN for the others."""
    rows, merits = np.flatnonzero(hairpins["examined"]), np.full(len(hairpins), np.nan)
    if len(rows):
        found, merits[rows] = pooled_arms(genome, hairpins.take(rows), shipped_model("plant"))
        arms.spans[rows], arms.strengths[rows] = found.spans, np.eye(2)[found.guides]
    return merits


def favour_likeliest(
    genome: Genome, hairpins: pa.Table, arms: Arms, merits: np.ndarray
) -> pa.Table:
    """At each new locus, the hairpin of most merit trades scores with the best, and takes its rank.

    The scores tell a gene from other DNA better than from its mirror image.
    """
    rows = np.flatnonzero(pc.and_(hairpins["examined"], pc.equal(hairpins["status"], "novel")))
    extents, traded = arms.extents(genome, hairpins)[rows], np.arange(len(hairpins))
    best = leaders(extents, -hairpins["score"].to_numpy()[rows])
    # A stem between the copies on each side of a tandem gene is no view of that gene.
    shared = shared_length(extents, genome.spans(hairpins)[rows[best]])
    likeliest = first_of_each(best, 2 * shared < np.diff(extents)[:, 0], -merits[rows])
    this, that = rows[likeliest], rows[best[likeliest]]
    traded[this], traded[that] = that, this
    scores = (name for name in hairpins.column_names if name.startswith("score"))
    return with_columns(hairpins, {name: hairpins[name].take(traded) for name in scores})
