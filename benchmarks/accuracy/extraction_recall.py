"""The share of known loci that yield a hairpin on their strand, with its loop in their middle half.

python -m benchmarks.accuracy.extraction_recall RUN $DATA/known/cel.mirbase22.bed
"""

import sys
from pathlib import Path

import numpy as np

from benchmarks.accuracy.truth import read_bed
from mirscan.sequence.intervals import is_minus, overlapping
from mirscan.workspace.folder import Run


def main(run, known):
    hairpins = run.hairpins.read_all(["chrom", "start", "end", "loop", "strand"])
    loops = run.genome.spans(hairpins)[:, 0] - hairpins["start"] + hairpins["loop"]
    spans = run.genome.spans(known)
    middles = spans + np.diff(spans) // 4 * [1, -1]
    locus, hairpin = overlapping(middles, np.column_stack([loops, loops + 1]))
    found = np.unique(locus[is_minus(known)[locus] == is_minus(hairpins)[hairpin]])
    print(
        f"{len(found)} of {len(known)} ({len(found) / len(known):.1%}); {len(hairpins):,} hairpins"
    )


if __name__ == "__main__":
    main(Run(Path(sys.argv[1])), read_bed(sys.argv[2]))
