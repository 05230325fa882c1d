"""Jobs that are killed, or that fill their disk, must end with an undisturbed job's bytes.

    python -m benchmarks.robustness.kills kill SCRATCH
    python -m benchmarks.robustness.kills fill SCRATCH SMALL_DISK
        an empty file system of a few MB

`kill` does the job of jobs.py twice under each rule, and sends SIGKILL to successive attempts at
each command, at seeded moments of CPU time within each stage. `fill` leaves each command ever more
room on the disk, until it succeeds.
"""

import os
import random
import shutil
import subprocess
import sys
import time
from collections import Counter
from itertools import pairwise
from pathlib import Path

import psutil

from benchmarks.robustness.jobs import (
    RULES,
    commands,
    finish,
    require_identical,
    run_all,
    write_inputs,
)

JOBS = 2
# In order: what appears in the job's folder as each stage begins, and the stage's kills.
STAGES = {
    "annotate": {
        "plan": ("run", 2),
        "reads and genes": ("run/plan.json", 3),
        "loci": ("run/genes/blast-*/part-*", 1),
        "write": (".genes.tsv.*", 1),
    },
    "run": {
        "reads": ("genes.tsv", 1),
        "extract": ("run/hairpins/part-000001.parquet", 3),
        "screen": ("run/hairpins/part-000003.parquet", 2),
        "shortlist": ("run/features/screen-*/part-000003.parquet", 2),
        "rank": ("run/features/shortlist-*/part-000003.parquet", 1),
        "write": ("run/.candidates.tsv.*", 1),
    },
    "compare": {"read": ("run/candidates.tsv", 1)},
}
LAST_FILES = {"annotate": "genes.tsv", "run": "run/candidates.tsv", "compare": "comparison.html"}
ROOM_IN_KB = (0, 8, 50, 150, 250, 400, 700, 1100, 2000)


class Attempt:
    def __init__(self, out, rule, name):
        self.out, self.stages, self.seconds = out, STAGES[name], 0
        self.job = psutil.Popen(commands(out, rule)[name], stdout=subprocess.DEVNULL)

    def stages_begun(self):
        patterns = enumerate((pattern for pattern, _ in self.stages.values()), 1)
        return max((n for n, pattern in patterns if any(self.out.glob(pattern))), default=0)

    def wait_until(self, condition):
        while self.job.poll() is None and not condition():
            time.sleep(0.005)
            self.seconds = sum(self.job.cpu_times()[:2])
        return self.seconds

    def kill_during(self, stage, starting, delay):
        """The stage that it had really reached."""
        begun = self.wait_until(lambda: self.seconds >= starting and self.stages_begun() > stage)
        self.wait_until(lambda: self.seconds >= begun + delay)
        assert self.job.poll() is None, "the command ended before it could be killed"
        self.job.kill()
        self.job.wait()
        return list(self.stages)[self.stages_begun() - 1]


def stage_times(out, rule, name):
    """The CPU time of an undisturbed command as each stage begins, and as the last one ends."""
    calm = Attempt(out, rule, name)
    times = [calm.wait_until(lambda n=n: calm.stages_begun() > n) for n in range(len(calm.stages))]
    times.append(calm.wait_until((out / LAST_FILES[name]).exists))
    assert calm.job.wait() == 0
    return times


def kill_and_finish(out, rule, name, times, generator):
    hits = Counter()
    for stage, (begin, end) in enumerate(pairwise(times)):
        for _ in range(list(STAGES[name].values())[stage][1]):
            delay = generator.uniform(0, 0.7) * (end - begin)
            # A resumed command finds the later stages' files before it has even started.
            starting = times[0] if stage else 0
            hits[f"{name}: {Attempt(out, rule, name).kill_during(stage, starting, delay)}"] += 1
    finish(commands(out, rule)[name])
    return hits


def kill():
    generator, hits = random.Random(0), Counter()
    for rule in RULES:
        run_all(Path(rule, "warm"), rule)  # compiling would stretch the stages
        times = {name: stage_times(Path(rule, "calm"), rule, name) for name in STAGES}
        for out in (Path(rule, f"killed{number}") for number in range(JOBS)):
            for name in STAGES:
                hits += kill_and_finish(out, rule, name, times[name], generator)
            require_identical(out, Path(rule, "calm"))
    print(f"{hits.total()} kills: {dict(hits)}")


def fill(disk):
    for rule in RULES:
        run_all(rule, rule)
        finish_on_a_full_disk(disk, rule)
        require_identical(disk / rule, rule)
        shutil.rmtree(disk / rule)


def finish_on_a_full_disk(disk, rule):
    out, ballast = disk / rule, disk / "ballast"
    for name, command in commands(out, rule).items():
        for room in ROOM_IN_KB:
            ballast.write_bytes(bytes(max(0, shutil.disk_usage(disk).free - room * 1024)))
            job = subprocess.run(command, capture_output=True, text=True)
            ballast.unlink()
            print(f"{name}, {room} kB: status {job.returncode}: {job.stderr.strip()}", flush=True)
            if room and not job.returncode:
                break
            assert job.stderr.count("\n") == 1 and "free some space" in job.stderr


if __name__ == "__main__":
    experiment, scratch, *disk = sys.argv[1:]
    disks = [Path(path).absolute() for path in disk]
    write_inputs(Path(scratch))
    os.chdir(scratch)
    {"kill": kill, "fill": fill}[experiment](*disks)
