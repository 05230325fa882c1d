"""Controls of the default ranking. Each builds its input in SCRATCH.

python -m benchmarks.accuracy.controls transposon SCRATCH --data $DATA [--bases N]
python -m benchmarks.accuracy.controls other-rnas SCRATCH --data $DATA --bases N
python -m benchmarks.accuracy.controls shuffled-genome SCRATCH --genome G --positives P \
    --clade C [--bases N]
python -m benchmarks.accuracy.controls shuffled-labels SCRATCH --run RUN --known BED --clade C
python -m benchmarks.accuracy.controls other-positives SCRATCH --run RUN --known BED \
    --clade C --positives P
"""

import argparse
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from benchmarks.accuracy.truth import read_bed, write_fasta
from mirscan import api
from mirscan.evaluation import false_calls_above, locus_of_calls
from mirscan.metrics import average_precision
from mirscan.sequence.alphabet import decode, encode
from mirscan.sequence.fasta import read_records
from mirscan.sequence.intervals import overlapping, spans_of
from mirscan.sequence.shuffle import shuffles

COPIES, OTHER_RNAS, LONGEST_RNA = 3000, 300, 400
rng = np.random.default_rng(0)


def diverged(letters, share):
    letters = np.array(list(letters))
    changed = rng.random(len(letters)) < share
    letters[changed] = [rng.choice([x for x in "ACGT" if x != old]) for old in letters[changed]]
    return "".join(letters)


def transposon(given):
    """Copies of an inverted repeat, 2-20% from their consensus, one every few kb."""
    arm, loop = ("".join(rng.choice(list("ACGT"), n, p=[0.3, 0.2, 0.2, 0.3])) for n in (60, 15))
    element = arm + loop + arm[::-1].translate(str.maketrans("ACGT", "TGCA"))
    letters = next(read_records(given.data / "genomes/ath.fa.gz")).letters[: given.bases]
    step = len(letters) // COPIES
    copies = [diverged(element, rng.uniform(0.02, 0.2)) for _ in range(COPIES)]
    places = np.arange(COPIES)[:, None] * (step + len(element)) + [0, len(element)]
    settings = api.PredictSettings(given.data / "mirbase/hairpin.fa.gz")
    for name, case in (("unmasked", str.upper), ("masked", str.lower)):
        genome = "".join(
            case(copy) + letters[i * step : (i + 1) * step] for i, copy in enumerate(copies)
        )
        path = write_fasta(given.scratch / f"{name}.fa", [("chr1", genome)])
        top = api.run(path, settings, out=given.scratch / name).candidates.slice(0, 200)
        planted = len(set(overlapping(spans_of(top), places)[0]))
        print(
            f"{name}: {planted} planted copies among the first {len(top)} listed loci", flush=True
        )


def other_rnas(given):
    """Real tRNAs and snoRNAs, each planted once in human DNA that holds conserved genes."""
    others = list(read_records(given.data / "decoys/ncrna_dre.fa.gz"))
    kinds = {
        "tRNAs": list(read_records(given.data / "decoys/trna.fa.gz")),
        "snoRNAs": [record for record in others if "snoRNA" in record.header],
    }
    letters = next(read_records(given.data / "genomes/hsa20.fa.gz")).letters[-given.bases :]
    step, pieces, places = (
        len(letters) // (len(kinds) * OTHER_RNAS),
        [],
        {kind: [] for kind in kinds},
    )
    for kind, records in kinds.items():
        distinct = sorted({x.letters for x in records if len(x.letters) <= LONGEST_RNA})
        for rna in rng.permutation(distinct)[:OTHER_RNAS]:
            start = sum(map(len, pieces))
            places[kind].append((start, start + len(rna)))
            pieces.append(rna + letters[len(pieces) * step :][:step])
    path = write_fasta(given.scratch / "others.fa", [("chr20", "".join(pieces))])
    listed = api.run(path, out=given.scratch / "others").candidates
    for kind, spans in places.items():
        planted = len(set(overlapping(spans_of(listed), np.array(spans))[1]))
        print(f"{planted} of {len(spans)} planted {kind} among {len(listed)} listed loci")


def shuffled_genome(given):
    """Dinucleotides are shuffled within blocks of 1 kb, which keeps local composition."""
    letters = next(read_records(given.genome)).letters[: given.bases]
    blocks = encode(letters[start : start + 1000] for start in range(0, len(letters), 1000))
    versions = {"real": letters, "shuffled": "".join(decode(shuffles(blocks, 1, 99)).to_pylist())}
    settings = api.PredictSettings(given.positives, clade=given.clade)
    for name, genome in versions.items():
        path = write_fasta(given.scratch / f"{name}.fa", [("genome", genome)])
        print(name, api.run(path, settings, out=given.scratch / name).summary.counts, flush=True)


def report_precision(given, positives):
    """Of the known loci that the positives do not match."""
    settings = api.PredictSettings(positives, clade=given.clade, top=3000)
    calls = api.predict(settings, given.run, given.scratch / "calls").candidates
    calls, genome = calls.filter(pc.field("status") != "known"), api.Run(given.run).genome
    known = np.unique(genome.spans(read_bed(given.known)), axis=0)
    false = false_calls_above(locus_of_calls(genome.spans(calls), known), len(known))
    chance = len(known) / api.Run(given.run).first_rows[-1]
    print(f"average precision {average_precision(false):.3f}, against {chance:.5f} by chance")


def shuffled_labels(given):
    """Random hairpins of the genome stand in for the positives."""
    hairpins = api.Run(given.run).hairpins.read_all(["sequence"])["sequence"]
    chosen = hairpins.take(rng.choice(len(hairpins), 250, replace=False)).to_pylist()
    report_precision(given, write_fasta(given.scratch / "random.fa", enumerate(chosen)))


def other_positives(given):
    report_precision(given, given.positives)


def main():
    controls = {
        f.__name__.replace("_", "-"): f
        for f in (transposon, other_rnas, shuffled_genome, shuffled_labels, other_positives)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("control", choices=controls)
    parser.add_argument("scratch", type=Path)
    for name in ("data", "genome", "positives", "run", "known"):
        parser.add_argument(f"--{name}", type=Path)
    parser.add_argument("--clade")
    parser.add_argument("--bases", type=int, help="use only the start of the first record")
    given = parser.parse_args()
    given.scratch.mkdir(parents=True, exist_ok=True)
    controls[given.control](given)


if __name__ == "__main__":
    main()
