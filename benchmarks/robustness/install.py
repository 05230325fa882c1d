"""A wheel and a git install must each run the example, and the job of jobs.py, on their own.

    python -m benchmarks.robustness.install SCRATCH PYTHON...

Installs the last commit with uv, which must be on the PATH. Each Python gets one environment, in
which the second install replaces the first. The example's times are CPU times, with compiling.
"""

import os
import resource
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.robustness.jobs import ROOT, require_identical, run_all, write_inputs


def call(*command, **options):
    subprocess.run(list(map(str, command)), check=True, **options)


def run_example(scratch, environment, out):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    inputs = "genome.fa.gz", "--positives", "precursors.fa.gz"
    call(environment / "bin/mirscan", "-q", "run", *inputs, "-o", out, "--threads", 1, cwd=scratch)
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    known = (scratch / out / "candidates.tsv").read_text().count("\tknown\t")
    assert known
    print(f"{out}\t{known} known loci\t{seconds:.0f} s", flush=True)


def main(scratch, pythons):
    write_inputs(scratch)
    shutil.copytree(ROOT / "example", scratch, dirs_exist_ok=True)
    os.chdir(scratch)
    call("git", "clone", "--quiet", ROOT, scratch / "clone")
    call("uv", "build", "--quiet", "--wheel", "--out-dir", scratch, scratch / "clone")
    sources = {"wheel": next(scratch.glob("*.whl")), "git": f"git+{(scratch / 'clone').as_uri()}"}
    for python in pythons:
        version = subprocess.check_output([python, "--version"], text=True).split()[1]
        environment = scratch / f"python{version}"
        call("uv", "venv", "--quiet", "--python", python, environment)
        for kind, source in sources.items():
            options = "--quiet", "--python", environment, "--reinstall-package", "mirscan"
            call("uv", "pip", "install", *options, source)
            run_example(scratch, environment, f"{kind}-{version}")
            run_all(f"{version}/{kind}", "fast", program=[environment / "bin/mirscan"])
        require_identical(f"{version}/git", f"{version}/wheel")


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), sys.argv[2:])
