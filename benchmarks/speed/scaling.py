"""Time, memory and disk as genomes grow, fragment or fill with N. One process; CPU times.

    python -m benchmarks.speed.scaling run $DATA SCRATCH 10 100
        the worm's first 10 Mb, then 100
    python -m benchmarks.speed.scaling contigs $DATA SCRATCH
        200,000 contigs against one record
    python -m benchmarks.speed.scaling gap $DATA SCRATCH           # 200 kb after 2^31 N
    python -m benchmarks.speed.scaling mammal $DATA SCRATCH [GB]
        3 Gb of diverged human chromosomes, with the human genes planted once, by the fast rule

Needs GNU time.
"""

import sys
from pathlib import Path

import numpy as np
import pyarrow.compute as pc
from pyarrow import csv

from benchmarks.accuracy import planted
from benchmarks.accuracy.truth import curated_genes
from benchmarks.speed import timing
from mirscan.reference.shipped import shipped_profiles
from mirscan.sequence.fasta import read_records
from mirscan.workspace.folder import Run

EXAMPLE = Path(__file__).resolve().parents[2] / "example"
CONTIGS, CONTIG, SAMPLED_SHARE = 200_000, 300, "1/62"
REDRAWN_SHARE = 0.13  # a tenth of the bases change


def measure(title, *arguments, stdin=()):
    cost = timing.measure(*timing.MIRSCAN, *arguments, stdin=stdin)
    print(f"{title}\t{cost}", flush=True)
    return cost.seconds


def report_disk(out):
    size = sum(path.stat().st_size for path in out.rglob("*") if path.is_file())
    print(f"disk\t{size / Run(out).plan.bases:.2f} bytes a base", flush=True)


def worm(data):
    return {r.name: r.letters.encode() for r in read_records(data / "genomes/cel.fa.gz")}


def mirbase(data):
    return "--positives", data / "mirbase/hairpin.fa.gz"


def fasta(records):
    for name, letters in records:
        yield from (f">{name}\n".encode(), letters, b"\n")


def run(data, scratch, *megabases):
    for size in megabases:
        left, records = int(size) * 10**6, []
        for name, letters in worm(data).items():
            records += [(name, letters[:left])] * (left > 0)
            left -= len(letters)
        out = scratch / f"run{size}"
        options = *mirbase(data), "-o", out, "--threads", 1
        measure(f"run, {size} Mb", "run", "-", *options, stdin=fasta(records))
        report_disk(out)


def contigs(data, scratch):
    """All 60 Mb are planned. The other stages do one part, with every name loaded."""
    letters = b"".join(worm(data).values())[: CONTIGS * CONTIG]
    pieces = ((f"contig_{at}", letters[at : at + CONTIG]) for at in range(0, len(letters), CONTIG))
    positives, costs = ("--positives", EXAMPLE / "precursors.fa.gz"), []
    for title, records in (("contigs", pieces), ("chromosome", [("I", letters)])):
        out = scratch / title
        planning = measure(f"{title}: plan", "plan", "-", "-o", out, stdin=fasta(records))
        options = "-o", out, "--threads", 1, "--part", SAMPLED_SHARE
        stages = ["extract"], ["features"], ["label", *positives]
        part = sum(measure(f"{title}: {stage[0]}", *stage, *options) for stage in stages)
        costs.append(planning / len(letters) + part / Run(out).plan.part_size)
    print(f"time per base, contigs to chromosome\t{costs[0] / costs[1]:.2f}")


def gap(data, scratch):
    """Every file's positions are checked against those of the same letters after a short gap."""
    letters = next(read_records(EXAMPLE / "genome.fa.gz")).letters[150_000:350_000].encode()
    block, blocks = b"N" * 10**6, -(-(2**31) // 10**6)
    options = "--positives", EXAMPLE / "precursors.fa.gz", "--threads", 1
    seconds = []
    for name, count in (("near", 1), ("far", blocks)):
        text = [b">chr\n", *[block] * count, letters]
        seconds.append(measure(name, "run", "-", *options, "-o", scratch / name, stdin=text))
    shift = (blocks - 1) * len(block)
    print(f"a Gb of N\t{(seconds[1] - seconds[0]) / shift * 1e9:.0f} s")
    near, far = (Run(scratch / name).hairpins.read_all() for name in ("near", "far"))
    assert far["sequence"].equals(near["sequence"])
    assert far["start"].equals(pc.add(near["start"], shift))
    for suffix, columns in ((".bed", (1, 2)), (".gff3", (3, 4))):
        known = [_known_places(scratch / name, suffix, columns) for name in ("near", "far")]
        assert len(known[0]) and (known[0] + shift == known[1]).all()
    print(f"{len(far):,} hairpins and the known loci are shifted by exactly {shift:,}")


def _known_places(out, suffix, columns):
    rows = [line.split("\t") for line in (out / "candidates.tsv").read_text().splitlines()]
    ids = [row[rows[0].index("id")] for row in rows if row[rows[0].index("status")] == "known"]
    lines = (out / f"candidates{suffix}").read_text().splitlines()
    precursors = (line for line in lines if "Derives_from" not in line)
    found = [line.split("\t") for line in precursors if any(name in line for name in ids)]
    return np.array(sorted([int(row[column]) for column in columns] for row in found))


def diverged_humans(data, bases, genes, loci):
    """Copies of three chromosomes, each with a share of the genes. Their places go into `loci`."""
    names, generator = ("hsa20", "hsa21", "hsa22"), np.random.default_rng(0)
    original = np.concatenate([planted.background(data, name) for name in names])
    copies = max(1, round(bases / len(original)))
    for copy, share in enumerate(np.array_split(np.arange(len(genes)), copies)):
        letters = original.copy()
        places = generator.integers(0, len(letters), int(REDRAWN_SHARE * len(letters)))
        letters[places] = generator.choice(np.frombuffer(b"ACGT", np.uint8), len(places))
        loci += planted.plant(letters, [genes[index] for index in share], f"copy{copy}")
        yield f"copy{copy}", letters.tobytes()


def mammal(data, scratch, gigabases=3):
    genes, loci = [gene for gene in curated_genes(data) if gene.name[:3] == "Hsa"], []
    with (path := scratch / "genome.fa").open("wb") as handle:
        handle.writelines(fasta(diverged_humans(data, float(gigabases) * 1e9, genes, loci)))
    options = "-o", scratch / "run", "--threads", 1, "--config", "fast"
    for command, *inputs in (("annotate", path), ("extract",), ("predict",)):
        measure(command, command, *inputs, *options)
        if command != "extract":
            calls = csv.read_csv(
                scratch / "run/candidates.tsv", parse_options=csv.ParseOptions(delimiter="\t")
            )
            conserved = calls.filter(pc.field("status") != "novel")
            genome, families = Run(scratch / "run").genome, shipped_profiles().families
            print(
                len(calls),
                "loci;",
                planted.score_conserved(genome, genes, loci, conserved, families),
            )
    report_disk(scratch / "run")


if __name__ == "__main__":
    experiment, data, scratch, *rest = sys.argv[1:]
    folder = Path(scratch, experiment)
    folder.mkdir(parents=True)  # an earlier run there would be resumed, not measured
    {f.__name__: f for f in (run, contigs, gap, mammal)}[experiment](Path(data), folder, *rest)
