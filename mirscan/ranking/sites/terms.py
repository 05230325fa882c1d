"""The parts of a shortlisted hairpin's score. Their weights are fitted, and shipped with the model.

Each part is a sum of measures, and is 0 for a typical gene. But the first of a kingdom also holds
the prior odds, which are against any hairpin.
"""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from mirscan.ranking.sites import neighbours

MEASURES = frozendict(
    cut_site=("cut_site",),
    fold=("stem", "beyond_shuffles", "entropy"),
    repeat=("look_alikes", "high_copy", "repeated", "repeated_far"),
    coding=("frame",),
    seed=("seed",),
    cluster=("cluster",),
)
USUALLY_REPEATED = 10  # percent of the words around a hairpin, by chance


def measure(shortlist: pa.Table) -> dict[str, np.ndarray]:
    """All but the seed's and the cluster's, which depend on the genes that are known."""
    stored = [field.name for field in shortlist.schema if field.type == pa.float32()]
    measures = {name: shortlist[name].to_numpy() for name in stored}
    return measures | _beyond_ploidy(measures) | {"look_alikes": neighbours.look_alikes(shortlist)}


def _beyond_ploidy(measures: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """A polyploid, or an assembly of both haplotypes, repeats even what is no transposon."""
    low_copy = measures["repeated_far"][measures["high_copy_far"] == 0]
    excess = max(0, np.median(low_copy) - USUALLY_REPEATED) if len(low_copy) else 0
    return {name: (measures[name] - excess).clip(0) for name in ("repeated", "repeated_far")}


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
        # Cutting and splicing are alternatives, so their odds add. Only cutting frees several
        # precursors from one transcript, so a cluster says nothing for splicing.
        cutting = weighed["cut_site"] + weighed.get("cluster", 0)
        weighed["mirtron"] = np.logaddexp(0, measures["mirtron"] - cutting)
    return weighed
