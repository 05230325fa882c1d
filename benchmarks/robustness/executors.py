"""One process, two workers, a 7-task Slurm array and Dask must write the same bytes.

    python -m benchmarks.robustness.executors SCRATCH

Needs a Slurm cluster that sees SCRATCH. Dask is started here, on loopback, and one of its two
workers is killed during the scan. The job of jobs.py is done under each rule, in 14 parts.
"""

import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import distributed

from benchmarks.robustness.jobs import (
    ROOT,
    RULES,
    commands,
    finish,
    require_identical,
    run_all,
    write_inputs,
)
from mirscan.settings import ScanSettings
from mirscan.stages.plan import plan

PART_SIZE = 15_000


def on_slurm(out, rule):
    steps, path = commands(out, rule), f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    finish(["srun", *steps["annotate"]])
    script = [ROOT / "configs/slurm.sh", "7", f"{out}/run", "positives.fa", "genome.fa"]
    variables = os.environ | {"PATH": path, "MIRSCAN_CONFIG": f"{rule}.toml"}
    job = subprocess.check_output(script, env=variables, text=True).strip()
    while subprocess.check_output(["squeue", "--noheader", "--jobs", job]):
        time.sleep(2)
    finish(["srun", *steps["compare"]])


def on_dask(out, rule):
    """Only the scan and the ranking take a scheduler."""
    steps = commands(out, rule)
    finish(steps["annotate"])
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=0, **loopback) as cluster:
        address = cluster.scheduler_address
        options = "--nthreads=1 --no-nanny --host=127.0.0.1 --dashboard-address=127.0.0.1:0"
        worker = [sys.executable, "-m", "distributed.cli.dask_worker", address, *options.split()]
        workers = [subprocess.Popen(worker, cwd="/", stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            cluster.wait_for_workers(2)
            _run_and_lose(workers[0], [*steps["run"], "--scheduler", address], out)
        finally:
            for process in workers:
                process.kill()
    finish(steps["compare"])


def _run_and_lose(worker, command, out):
    with subprocess.Popen(command) as job:
        while (done := len(list(out.glob("run/hairpins/part-*")))) < 4:
            assert job.poll() is None
            time.sleep(0.01)
        worker.kill()
        worker.wait()
        print(f"killed a Dask worker after {done} parts")
    assert job.returncode == 0


WAYS = {
    "one process": run_all,
    "two workers": partial(run_all, threads=2),
    "Slurm array": on_slurm,
    "Dask": on_dask,
}


def main(scratch):
    write_inputs(scratch)
    os.chdir(scratch)
    for rule in RULES:
        for name, way in WAYS.items():
            out = Path(rule, name)
            plan([Path("genome.fa")], out / "run", ScanSettings(rule=rule), PART_SIZE)
            way(out, rule)
            if name != "one process":
                require_identical(out, Path(rule, "one process"))


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute())
