import logging
import os
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import distributed
import pyarrow.parquet as pq
import pytest

from mirscan.settings import ScanSettings
from mirscan.workspace.folder import Plan
from mirscan.workspace.requests import log_requests

STAGES = ("extract", "features", "label --positives positives.fa --aligner builtin")
SLURM_SCRIPT = Path(__file__).parents[2] / "configs/slurm.sh"
# Runs each job at once, with one round for each task of an array, and logs its options.
FAKE_SBATCH = """#!/usr/bin/env bash
tasks=1
while [[ $1 == --* ]]; do
    [[ $1 == --array=* ]] && tasks=${1##*-}
    [[ $1 == --dependency=* ]] && echo "$1" >> calls
    [[ $1 == --mem=* || $1 == --cpus-per-task=* ]] && echo "$1" >> requests
    shift
done
for task in $(seq "$tasks"); do SLURM_ARRAY_TASK_ID=$task "$@"; done
echo "$MIRSCAN_STAGE;cluster"
"""


def test_two_workers_write_the_same_bytes(here, call, contents):
    for stage in STAGES[:2]:
        assert call(f"{stage} -o planned --threads 2").status == 0
    assert call(f"{STAGES[2]} -o planned").status == 0
    assert contents(here / "planned") == contents(here / "done")


def test_two_workers_predict_the_same_list(here, call, contents):
    shutil.copytree("done", "twin")
    for run, threads in (("done", 1), ("twin", 2)):
        line = f"predict -o {run} --positives positives.fa --top 50 --threads {threads}"
        assert call(line).status == 0
    assert contents(here / "twin") == contents(here / "done")


def test_overlapping_tasks_can_start_at_once_in_an_empty_folder(here, launch):
    tasks = [launch("extract - -o new --part 1/1", stdin=subprocess.PIPE) for _ in range(3)]
    while len(list(here.glob("new/.genome*"))) < 3:  # so that all of them race to install a plan
        assert all(task.poll() is None for task in tasks)
        time.sleep(0.01)
    for task in tasks:
        task.stdin.write(Path("genome.fa").read_bytes())
        task.stdin.close()
    assert [task.wait() for task in tasks] == [0, 0, 0]
    assert pq.read_table("new/hairpins").equals(pq.read_table("done/hairpins"))
    assert not list(here.glob("new/**/.*"))


@pytest.fixture
def scheduler():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=0, processes=True, **options) as cluster:
        yield cluster


def test_dask_survives_a_killed_worker_in_another_folder(here, call, contents, scheduler):
    options = (
        "--nthreads 1 --no-nanny --no-dashboard --host 127.0.0.1 --dashboard-address 127.0.0.1:0"
    )
    command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
    workers = [subprocess.Popen([*command, *options.split()], cwd=here.parent) for _ in range(2)]

    def kill_one_at_work():
        while workers[0].poll() is None:
            for state in list(scheduler.scheduler.workers.values()):
                if state.pid == workers[0].pid and len(state.processing) and state.has_what:
                    workers[0].kill()
            time.sleep(0.005)

    killer = threading.Thread(target=kill_one_at_work)
    try:
        with distributed.Client(scheduler) as client:
            client.wait_for_workers(2, timeout=300)
        killer.start()
        for stage in STAGES:
            assert call(f"{stage} -o planned --scheduler {scheduler.scheduler_address}").status == 0
        assert [worker.poll() for worker in workers] == [-9, None]
    finally:
        for worker in workers:
            worker.kill()
            worker.wait()
    assert contents(here / "planned") == contents(here / "done")


def test_a_bad_scheduler_address_is_one_line(here, refusal):
    assert "no Dask scheduler answers" in refusal("extract -o planned --scheduler bogus://x")


@pytest.fixture
def submit(tmp_path):
    programs = {"sbatch": FAKE_SBATCH, "mirscan": "#!/bin/bash\nIFS='|'; echo \"$*\" >> calls\n"}
    programs["sinfo"] = "#!/bin/sh\necho 64000\n"
    for name, text in programs.items():
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o755)

    def run(*arguments, **variables):
        environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"} | variables
        command = [SLURM_SCRIPT, *arguments]
        return subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True)

    return run


def test_the_slurm_script_chains_its_jobs_and_keeps_spaces(tmp_path, submit):
    arguments = "2", "my out", "p q.fa", "a b.fa", "$c.fa"
    early = submit(*arguments)
    assert early.returncode == 1 and b"p q.fa: no such file" in early.stderr
    for name in arguments[2:]:
        (tmp_path / name).touch()
    assert submit(*arguments, MIRSCAN_CONFIG="c d").stdout == b"predict\n"
    common = "--out|my out|--config|c d"
    assert (tmp_path / "calls").read_text().splitlines() == [
        f"plan|{common}|--|a b.fa|$c.fa",
        "--dependency=afterok:plan",
        *(f"extract|{common}|--part|{task}/2" for task in (1, 2)),
        "--dependency=afterok:parts",
        f"predict|--positives|p q.fa|{common}",
    ]


def test_the_slurm_script_takes_no_positives_and_more_cpus(tmp_path, submit):
    (tmp_path / "genome.fa").touch()
    assert submit("1", "out", "", "genome.fa").returncode == 2
    assert submit("1", "out", "none", "genome.fa", MIRSCAN_CPUS="many").returncode == 2
    assert submit("1", "out", "none", "genome.fa", MIRSCAN_CPUS="8").returncode == 0
    assert (tmp_path / "calls").read_text().splitlines()[-1] == "predict|--out|out"
    assert (tmp_path / "requests").read_text().split()[-2:] == ["--mem=14G", "--cpus-per-task=8"]


@pytest.mark.parametrize(("rule", "tasks", "disk"), [("nested", 30, 15.1), ("fast", 3, 7.0)])
def test_requests_follow_the_rule(caplog, monkeypatch, rule, tasks, disk):
    monkeypatch.setattr(logging.getLogger("mirscan"), "propagate", True)
    with caplog.at_level(logging.INFO, "mirscan"):
        log_requests(Plan("", 3_000_000_000, 1, False, ScanSettings(rule=rule), 1_000_000, []))
    assert f"--array=1-{tasks} --cpus-per-task=1 --mem=2G --time=50" in caplog.text
    assert "predict: --cpus-per-task=6 --mem=11G" in caplog.text and f"{disk} GB" in caplog.text
