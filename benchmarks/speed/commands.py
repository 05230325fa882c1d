"""Time every command and the Python API on one core, beside a peer where there is one.

    python -m benchmarks.speed.commands $DATA SCRATCH [CASE...]

Without a CASE all are run, in about half an hour. `workers` needs two idle cores. Run folders are
left in SCRATCH, where the other benchmarks can use them.
"""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

from benchmarks.robustness.jobs import require_identical
from benchmarks.speed.timing import MIRSCAN, measure, rnafold_genome_seconds, rnafold_seconds
from mirscan.sequence.fasta import read_records

HERE = Path(__file__).resolve().parent
EXAMPLE_GENOME, EXAMPLE_POSITIVES = (
    HERE.parents[1] / "example" / name for name in ("genome.fa.gz", "precursors.fa.gz")
)
ONE_CORE = "--threads", 1
AVX2_ONLY = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma,+bmi,+bmi2"}
FIVE_MB, CONTIG, LONG_PRECURSOR = 5_000_000, 300, 250


def show(title, cost, peer_seconds=None):
    ratio = f"\t{peer_seconds:,.0f} s\t{peer_seconds / cost.seconds:.0f}x" if peer_seconds else ""
    print(f"{title}\t{cost}{ratio}", flush=True)


def command(title, *arguments):
    show(title, measure(*MIRSCAN, *arguments))


def scan(title, genome, *arguments, **variables):
    """RNA.fold is timed before and after, in case the machine's speed drifts."""
    before = rnafold_genome_seconds(genome, seed=0)
    cost = measure(*arguments, **variables)
    show(title, cost, (before + rnafold_genome_seconds(genome, seed=1)) / 2)


def run(title, genome, positives, out, *more, **variables):
    options = *(("--positives", positives) if positives else ()), "-o", out, *ONE_CORE, *more
    scan(title, genome, *MIRSCAN, "run", genome, *options, **variables)


def python(code):
    return sys.executable, "-c", f"from mirscan import api; {code}"


def write(name, records):
    Path(name).write_text("".join(f">{name}\n{letters}\n" for name, letters in records))
    return Path(name)


def start_up(_):
    def seconds(*arguments):
        started = time.perf_counter()
        subprocess.run(arguments, stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - started

    ours, theirs = Path(sys.executable).with_name("mirscan"), (sys.executable, "-c", "import click")
    pairs = [(seconds(ours, "--help"), seconds(*theirs)) for _ in range(40)]
    ours, theirs = map(statistics.median, zip(*pairs, strict=True))
    print(f"--help\t{1000 * ours:.0f} ms\t{1000 * theirs:.0f} ms\t{ours / theirs:.1f} times")


def kernel(data):
    genomes = [data / f"genomes/{name}.fa.gz" for name in ("aly", "cel", "hsa20")]
    avx2 = AVX2_ONLY | {"NUMBA_CACHE_DIR": "avx2"}
    for title, variables in (("this CPU", {}), ("AVX2 only", avx2)):
        print(title, flush=True)
        script = [sys.executable, HERE / "folding.py", "300", *genomes]
        subprocess.run(script, env=os.environ | variables, check=True)


def example(_):
    inputs = EXAMPLE_GENOME, EXAMPLE_POSITIVES
    run("example, first use", *inputs, "cold", NUMBA_CACHE_DIR="kernels")
    run("example", *inputs, "example", NUMBA_CACHE_DIR="kernels")
    code = f"api.run({str(inputs[0])!r}, api.PredictSettings(api.Path({str(inputs[1])!r})))"
    scan("example, api.run", inputs[0], *python(code), NUMBA_CACHE_DIR="kernels")


def stages(_):
    out, positives = ("-o", "stages"), ("--positives", EXAMPLE_POSITIVES)
    command("plan", "plan", EXAMPLE_GENOME, *out)
    command("annotate", "annotate", EXAMPLE_GENOME, *out, *ONE_CORE)
    command("extract", "extract", *out, *ONE_CORE)
    command("features", "features", *out, *ONE_CORE)
    for stage in ("label", "predict", "evaluate"):
        command(stage, stage, *positives, *out, *ONE_CORE)
    measure(*MIRSCAN, "annotate", EXAMPLE_GENOME, *out, "--prefix", "genes", *ONE_CORE)
    command("compare", "compare", "genes.json", "stages", "--html", "comparison.html")
    command("status", "status", *out)
    command("export", "export", *out)


def sequences(data):
    """Ten precursors, and miRBase's long plant ones."""
    known = list(read_records(data / "mirbase/hairpin.fa.gz"))
    plants = [r for r in known if "-MIR" in r.name and LONG_PRECURSOR < len(r.letters) <= 600]
    measure(*MIRSCAN, "run", EXAMPLE_GENOME, "--positives", EXAMPLE_POSITIVES, "-o", "stages")
    for records in (known[:10], plants):
        title = f"{len(records)} sequences"
        path = write(f"{len(records)}.fa", ((r.name, r.letters) for r in records))
        peer = rnafold_seconds(r.letters.replace("T", "U") for r in records)
        show(f"fold, {title}", measure(*MIRSCAN, "fold", path, *ONE_CORE), peer)
        code = f"api.fold(open({str(path)!r}).read().split()[1::2])"
        show(f"api.fold, {title}", measure(*python(code)), peer)
        command(f"features --set fs2, {title}", "features", path, "--set", "fs2", *ONE_CORE)
        command(f"score, {title}", "score", path, "-o", "stages")
        show(f"api.score, {title}", measure(*python(f"api.score({str(path)!r}, 'stages')")))
        command(f"classify --no-p-value, {title}", "classify", path, "--no-p-value", *ONE_CORE)
        command(f"essential, {title}", "essential", path)


def lyrata(data):
    """A repeat-rich plant that nothing was tuned to: whole, and as short contigs."""
    letters = "".join(r.letters for r in read_records(data / "genomes/aly.fa.gz"))[:FIVE_MB]
    contigs = ((f"contig{at}", letters[at : at + CONTIG]) for at in range(0, FIVE_MB, CONTIG))
    for name, records in (("lyrata", [("one", letters)]), ("contigs", contigs)):
        run(f"run, {name}", write(f"{name}.fa", records), data / "mirbase/hairpin.fa.gz", name)


def worm_extract(data):
    genome = data / "genomes/cel.fa.gz"
    scan("extract, worm", genome, *MIRSCAN, "extract", genome, "-o", "worm_extract", *ONE_CORE)


def worm(data):
    run("run, worm", data / "genomes/cel.fa.gz", None, "worm")
    positives = "--positives", data / "mirbase/hairpin_v21.fa.gz", "--prefix", "worm/again"
    command("predict with new positives, worm", "predict", *positives, "-o", "worm", *ONE_CORE)


def human(data):
    run("run, chr20", data / "genomes/hsa20.fa.gz", None, "human")


def fast(data):
    for name in ("hsa20", "cel"):
        run(
            f"run --config fast, {name}",
            data / f"genomes/{name}.fa.gz",
            None,
            name,
            "--config",
            "fast",
        )


def workers(data):
    costs = []
    for count in (1, 2):
        options = "-o", f"workers{count}", "--threads", count
        costs.append(measure(*MIRSCAN, "extract", data / "genomes/ath.fa.gz", *options))
        show(f"extract, Arabidopsis chr1, --threads {count}", costs[-1])
    print(f"two workers\t{costs[0].elapsed / costs[1].elapsed:.2f}x")
    require_identical("workers2", "workers1")


CASES = (
    start_up,
    kernel,
    example,
    stages,
    sequences,
    lyrata,
    worm_extract,
    worm,
    human,
    fast,
    workers,
)

if __name__ == "__main__":
    data_folder, scratch, *wanted = sys.argv[1:]
    data_folder, cases = Path(data_folder).resolve(), {case.__name__: case for case in CASES}
    Path(scratch).mkdir(parents=True)  # an earlier run there would be resumed, not measured
    os.chdir(scratch)
    for case_name in wanted or cases:
        cases[case_name](data_folder)
