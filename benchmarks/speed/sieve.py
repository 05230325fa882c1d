"""What each least score of the fast rule costs, and what it finds, beside the default rule.

    python -m benchmarks.speed.sieve RUN $DATA/known/cel.mirgenedb.bed 150 175 200

RUN needs only to be planned. Counts and CPU times are scaled up from a sample of its genome, and
leave out reading and writing. A known locus is found if a hairpin has its loop in its middle half.
"""

import sys
import time
from pathlib import Path

import numpy as np

from benchmarks.accuracy.truth import read_bed
from mirscan.folding.engines import load_engine
from mirscan.hairpins import sieve
from mirscan.hairpins.scan import find_hairpins
from mirscan.sequence.alphabet import encode
from mirscan.sequence.packing import letters_of
from mirscan.sequence.windows import tile
from mirscan.settings import ScanSettings
from mirscan.workspace.folder import Run

PLACES, BASES_AT_A_PLACE, TURNS = 400, 10_000, 8
DEFAULT_SHARE = 10  # the default rule is timed on one base in so many
FLANK = 700


def loops_found(codes, records, rule):
    settings = ScanSettings(rule=rule)
    windows = tile(records, settings.window, settings.step)
    return find_hairpins(codes, *windows, settings, load_engine())["loop"].to_numpy()


def cost(codes, rule):
    """Hairpins and seconds for each Mb, which has two strands."""
    started = time.process_time()
    hairpins = len(loops_found(codes, np.array([[0, len(codes)]]), rule))
    return np.array([hairpins, time.process_time() - started]) * 2e6 / len(codes)


def recall(loci, rule):
    records = np.column_stack([loci.offsets[:-1], loci.offsets[1:]])
    middles = records + (FLANK + (np.diff(records) - 2 * FLANK) // 4) * [1, -1]
    return np.count_nonzero(np.diff(loops_found(loci.values, records, rule).searchsorted(middles)))


def main(genome, known, least_scores):
    load_engine().fold(encode(["GC" * 300]))  # loads both lane widths
    loci = encode(genome.around(known, FLANK))
    starts = np.linspace(0, genome.size, PLACES, endpoint=False).astype(int)
    places = [letters_of(genome.packed(start, start + BASES_AT_A_PLACE)) for start in starts]
    places = [place for place in places if place.all()]
    found, costs = {"default": recall(loci, "nested")}, {"default": []}
    for score in least_scores:
        sieve.LEAST_SCORE = score
        found[score], costs[score] = recall(loci, "fast"), []
    for turn in range(TURNS):
        codes = np.concatenate(places[turn::TURNS])
        costs["default"].append(cost(codes[: len(codes) // DEFAULT_SHARE], "nested"))
        for score in least_scores:
            sieve.LEAST_SCORE = score
            costs[score].append(cost(codes, "fast"))
    print(f"least score\thairpins per Mb\tCPU s per Mb\tfound of {len(known)}")
    for name, turns in costs.items():
        hairpins, seconds = np.mean(turns, axis=0)
        print(f"{name}\t{hairpins:.0f}\t{seconds:.3f}\t{found[name]}")


if __name__ == "__main__":
    main(Run(Path(sys.argv[1])).genome, read_bed(sys.argv[2]), list(map(int, sys.argv[3:])))
