"""Runs that are killed, or that fill their disk, must end with an undisturbed run's bytes.

    python -m benchmarks.robustness.kills kill SCRATCH
    python -m benchmarks.robustness.kills fill SCRATCH SMALL_DISK
        an empty file system of a few MB

`kill` sends SIGKILL 52 times: to 13 successive attempts at each of 4 runs, at seeded moments of
CPU time within each stage. `fill` leaves ever more room on the disk until the run succeeds.
"""

import os
import random
import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import psutil

from benchmarks.robustness.executors import command, compare, contents, write_inputs

RUNS = 4
# In order: what appears in the run folder as each stage begins, and the stage's kills in a run.
STAGES = {
    "plan": (".", 2),
    "genes": ("plan.json", 2),
    "extract": ("hairpins/part-000001.parquet", 3),
    "screen": ("hairpins/part-000003.parquet", 2),
    "shortlist": ("features/screen-*/part-000003.parquet", 2),
    "rank": ("features/shortlist-*/part-000003.parquet", 1),
    "write": (".candidates.tsv.*", 1),
}
ROOM_IN_KB = (0, 100, 230, 330, 500, 750, 1100, 2000)


def stages_begun(out):
    patterns = [pattern for pattern, _ in STAGES.values()]
    begun = [n for n, pattern in enumerate(patterns[1:], 2) if any(out.glob(pattern))]
    return max(begun, default=int(out.exists()))


class Attempt:
    def __init__(self, out):
        self.job = psutil.Popen(command(out, "--threads", "1"))
        self.seconds = 0

    def wait_until(self, condition):
        while self.job.poll() is None and not condition():
            time.sleep(0.005)
            self.seconds = sum(self.job.cpu_times()[:2])
        return self.seconds

    def kill_during(self, out, stage, starting, delay):
        begun = self.wait_until(lambda: self.seconds >= starting and stages_begun(out) > stage)
        self.wait_until(lambda: self.seconds >= begun + delay)
        assert self.job.poll() is None, "the run ended before it could be killed"
        self.job.kill()
        self.job.wait()


def kill():
    calm, attempt = Path("calm"), Attempt("calm")
    times = [attempt.wait_until(lambda n=n: stages_begun(calm) > n) for n in range(len(STAGES))]
    times.append(attempt.wait_until((calm / "candidates.tsv").exists))
    assert attempt.job.wait() == 0
    generator, hits = random.Random(0), Counter()
    for out in (Path(f"killed{number}") for number in range(RUNS)):
        for stage, (_, kills) in enumerate(STAGES.values()):
            for _ in range(kills):
                delay = generator.uniform(0, 0.8) * (times[stage + 1] - times[stage])
                Attempt(out).kill_during(out, stage, times[0], delay)
                hits[list(STAGES)[stages_begun(out) - 1]] += 1
        assert Attempt(out).job.wait() == 0
        compare(out, out, contents(calm))
    print(f"{hits.total()} kills: {dict(hits)}")


def fill(disk):
    subprocess.run(command("calm", "--threads", "1"), check=True)
    out, ballast, total = Path(disk, "run"), Path(disk, "ballast"), shutil.disk_usage(disk).free
    for room in ROOM_IN_KB:
        ballast.unlink(missing_ok=True)
        ballast.write_bytes(bytes(min(total - room * 1024, shutil.disk_usage(disk).free)))
        job = subprocess.run(command(out, "--threads", "1"), capture_output=True, text=True)
        print(f"{room} kB: status {job.returncode}: {job.stderr.strip()}", flush=True)
        if not job.returncode:
            break
        assert job.stderr.count("\n") == 1 and "free some space" in job.stderr
    ballast.unlink()
    subprocess.run(command(out, "--threads", "1"), check=True)
    compare("full disk", out, contents("calm"))


if __name__ == "__main__":
    experiment, scratch, *disk = sys.argv[1:]
    disks = [Path(path).absolute() for path in disk]
    write_inputs(Path(scratch))
    os.chdir(scratch)
    {"kill": kill, "fill": fill}[experiment](*disks)
