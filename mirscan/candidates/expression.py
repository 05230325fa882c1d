"""What the libraries hold of the loci that are written."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mirscan.candidates.schema import LibrarySummary, Prediction
from mirscan.evidence.reads.counts import count_arms, read_profiles
from mirscan.sequence.genome import Genome
from mirscan.sequencing.libraries import Library
from mirscan.sequencing.placed import PlacedReads


def with_reads(
    prediction: Prediction, arms: pa.Table, reads: PlacedReads, genome: Genome
) -> Prediction:
    """`arms` have an `id`, a place, and the id of their `parent`."""
    loci = prediction.candidates
    listed = pc.is_in(arms["parent"], loci.filter(pc.field("tier") == "listed")["id"])
    counts = count_arms(reads, genome, arms, listed.to_numpy()).T
    libraries = list(map(_summary, reads.libraries, counts, strict=True))
    return replace(
        prediction,
        summary=replace(prediction.summary, libraries=libraries),
        reads=read_profiles(reads, genome, loci),
        counts=pa.table([arms["id"], *counts], ["id", *(each.name for each in libraries)]),
    )


def _summary(library: Library, counts: np.ndarray) -> LibrarySummary:
    return LibrarySummary(
        library.name,
        library.format,
        library.adapter or None,
        library.kit or None,
        random_bases=list(map(int, library.random_bases)),
        read=library.reads,
        trimmed=library.trimmed,
        placed=library.placed,
        counted=int(counts.sum()),
        lengths={str(size): n for size, n in enumerate(library.lengths.tolist()) if n},
    )
