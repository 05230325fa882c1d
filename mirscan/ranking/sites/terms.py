"""The parts of a shortlisted hairpin's score. Their weights are fitted, and shipped with the model.

Each part is a sum of measures, and is 0 for a typical gene. But the first of a kingdom also holds
the prior odds, which are against any hairpin.
"""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from mirscan.homology.species import is_vertebrate
from mirscan.ranking.sites import neighbours
from mirscan.sequence.genome import Genome

MEASURES = frozendict(
    cut_site=("cut_site",),
    fold=("stem", "beyond_shuffles", "entropy"),
    repeat=("look_alikes", "high_copy", "repeated", "repeated_far"),
    coding=("frame",),
    seed=("seed",),
    cluster=("cluster",),
)
# Short introns are rare in vertebrates, so mirtrons are a 30th of the share that they are in flies.
VERTEBRATE_MIRTRON_COST = 3.4


def measure(genome: Genome, shortlist: pa.Table) -> dict[str, np.ndarray]:
    """All but the seed's and the cluster's, which depend on the genes that are known."""
    stored = [field.name for field in shortlist.schema if field.type == pa.float32()]
    measures = {name: shortlist[name].to_numpy() for name in stored}
    measures["look_alikes"] = neighbours.look_alikes(shortlist)
    return charged(measures, mirtron_cost(genome))


def mirtron_cost(genome: Genome) -> float:
    return VERTEBRATE_MIRTRON_COST * is_vertebrate(genome)


def charged(measures: dict[str, np.ndarray], cost: float) -> dict[str, np.ndarray]:
    """With the cost taken from a mirtron's log odds, if the kingdom has them."""
    return measures | ({"mirtron": measures["mirtron"] - cost} if "mirtron" in measures else {})


def weigh(
    measures: Mapping[str, np.ndarray], weights: Mapping[str, np.ndarray]
) -> dict[str, np.ndarray]:
    """Each part that has a weighted measure. A weight is a line: its ends, and their values."""
    parts = {
        part: [name for name in names if name in measures and name in weights]
        for part, names in MEASURES.items()
    }
    weighed = {
        part: np.sum([np.interp(measures[name], *weights[name]) for name in names], axis=0)
        for part, names in parts.items()
        if names
    }
    if "mirtron" in measures:
        # Cutting and splicing are alternatives, so their odds add.
        weighed["mirtron"] = np.logaddexp(0, measures["mirtron"] - weighed["cut_site"])
    return weighed
