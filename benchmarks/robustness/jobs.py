"""The job that the checks disturb: `annotate` and `run`, both with reads, and then `compare`.

The genome is 200 kb of the example. Everything is written under one folder, so that two ways of
doing the job can be compared byte for byte.
"""

import gzip
import random
import subprocess
import sys
from itertools import islice
from pathlib import Path

from benchmarks.accuracy.truth import write_fasta
from mirscan.sequence.fasta import read_records

ROOT = Path(__file__).resolve().parents[2]
RULES = ("nested", "fast")
POSITIVES = 100
# Where the arms start in the genome's precursors, by miRBase.
ARMS = {"hsa-mir-1-1": (6, 45), "hsa-mir-133a-2": (21, 58), "hsa-mir-124-3": (14, 52)}
ADAPTER, CYCLES, READ_LENGTH = "TGGAATTCTCGGGTGCCAAGGAACTCCAGTCAC", 50, 22
READS_OF_AN_ARM, SCATTERED_READS = 2_000, 50_000


def write_inputs(folder):
    letters = next(read_records(ROOT / "example/genome.fa.gz")).letters
    genome = {"one": letters[245_000:305_000], "two": letters[870_000:1_010_000]}
    known = {r.name: r.letters for r in read_records(ROOT / "example/precursors.fa.gz")}
    names = dict.fromkeys([*ARMS, "hsa-mir-3196", *islice(known, POSITIVES)])
    folder.mkdir(parents=True)
    write_fasta(folder / "genome.fa", genome.items())
    write_fasta(folder / "positives.fa", ((name, known[name]) for name in names))
    with gzip.open(folder / "reads.fastq.gz", "wt") as handle:
        handle.writelines(_raw_reads(genome["two"], known))
    for rule in RULES:
        (folder / f"{rule}.toml").write_text(f'rule = "{rule}"\nreads = ["reads.fastq.gz"]\n')


def _raw_reads(background, known):
    generator = random.Random(0)
    places = [(known[name], at) for name in ARMS for at in ARMS[name]] * READS_OF_AN_ARM
    starts = generator.choices(range(len(background) - READ_LENGTH), k=SCATTERED_READS)
    places += [(background, at) for at in starts]
    generator.shuffle(places)
    for number, (letters, at) in enumerate(places):
        read = letters[at : at + READ_LENGTH].upper().replace("U", "T") + ADAPTER
        yield f"@{number}\n{read[:CYCLES]}\n+\n{'I' * CYCLES}\n"


def commands(out, rule, threads=1, program=(sys.executable, "-m", "mirscan")):
    """By name, in order. They are run in the inputs' folder."""
    shared = ["genome.fa", "--positives", "positives.fa", "--config", f"{rule}.toml"]
    shared += ["-o", f"{out}/run", "--threads", str(threads)]
    options = {
        "annotate": [*shared, "--prefix", f"{out}/genes"],
        "run": shared,
        "compare": [f"{out}/genes.json", f"{out}/run", "--html", f"{out}/comparison.html"],
    }
    return {name: [*program, "-q", name, *given] for name, given in options.items()}


def finish(command):
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def run_all(out, *how, **options):
    for command in commands(out, *how, **options).values():
        finish(command)
    for table in ("genes.counts.tsv", "run/candidates.counts.tsv"):
        assert Path(out, table).read_text().count(f"\t{READS_OF_AN_ARM}\n") >= len(ARMS)


def contents(out):
    """Every file, so that a leftover draft also counts as a difference."""
    return {p.relative_to(out): p.read_bytes() for p in Path(out).rglob("*") if p.is_file()}


def require_identical(out, reference):
    found, expected = contents(out), contents(reference)
    if differing := [name for name in expected | found if expected.get(name) != found.get(name)]:
        sys.exit(f"{out}: these differ: {', '.join(map(str, differing))}")
    print(f"{out}: all {len(found)} files are identical", flush=True)
