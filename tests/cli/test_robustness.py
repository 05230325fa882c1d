import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

LABEL = "label --positives positives.fa"
STAGES = ("extract genome.fa", "features", LABEL)


def flip_a_byte(path):
    data, at = bytearray(path.read_bytes()), 1000
    if path.suffix == ".parquet":  # in the first column's values
        at = pq.read_metadata(path).row_group(0).column(0).data_page_offset - 1
    data[at] ^= 1
    path.write_bytes(data)


def cut_short(path):
    os.truncate(path, path.stat().st_size // 2)


def swap_for_neighbour(path):
    shutil.copy(path.with_name("part-000001.parquet"), path)


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("harm", [flip_a_byte, cut_short, swap_for_neighbour, Path.unlink])
def test_damaged_parts_are_found_and_redone(here, call, contents, harm):
    before = contents(here / "done")
    for path in here.glob("done/**/part-000003.parquet"):
        harm(path)
    state = "not yet written" if harm is Path.unlink else "damaged parts"
    assert call("status -o done --verify").out.count(f"{state}: 3\n") == 3
    assert [call(f"{stage} -o done").status for stage in STAGES] == [0, 0, 0]
    assert contents(here / "done") == before


@pytest.mark.parametrize("harm", [flip_a_byte, cut_short, Path.unlink])
@pytest.mark.parametrize("name", ["bases.bin", "records.parquet"])
def test_a_damaged_genome_is_refused_then_restored(here, call, refusal, contents, name, harm):
    before = contents(here / "done")
    harm(here / "done/genome" / name)
    assert call("status -o done --verify").status == 1
    assert "packed genome is damaged" in refusal("predict --positives positives.fa -o done")
    assert call("extract genome.fa -o done").status == 0
    assert contents(here / "done") == before


def test_another_genomes_records_count_as_damage(here, refusal):
    pq.write_table(pa.table({"name": ["a"], "length": [13_002]}), "planned/genome/records.parquet")
    assert "packed genome is damaged" in refusal("extract -o planned")


@pytest.mark.parametrize("harm", [cut_short, Path.unlink])
def test_a_damaged_plan_is_restored(here, call, contents, harm):
    before = contents(here / "done")
    harm(here / "done/plan.json")
    assert call("plan genome.fa -o done").status == 0
    assert contents(here / "done") == before


@pytest.mark.parametrize("lost", [None, "genome", "plan.json"])
def test_another_genome_never_enters_a_run(here, refusal, contents, lost):
    text = Path("genome.fa").read_text()
    Path("changed.fa").write_text(text[:-2] + ("A" if text[-2] != "A" else "C"))
    kept = contents(here / "done")
    if lost:
        Path("done", lost).rename("lost")
    assert "different genome" in refusal("extract changed.fa -o done")
    assert contents(here / "done").items() <= kept.items()


@pytest.mark.parametrize("genome", ["genome.fa", ""])
def test_other_settings_never_enter_a_run(here, refusal, genome):
    assert "--window 600, not 500" in refusal(f"extract {genome} -o done --window 500")


def test_a_failed_write_names_its_file_and_resumes(here, call, launch, contents):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    process = launch("-q extract -o planned", preexec_fn=limit_file_size)
    message = process.communicate()[1].decode()
    assert (process.returncode, message.count("\n")) == (1, 1)
    assert "planned/hairpins/part-000001.parquet: File too large" in message
    assert call("extract -o planned").status == 0
    assert contents(here / "planned/hairpins") == contents(here / "done/hairpins")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_full_standard_output_is_one_line(here, launch):
    with Path("/dev/full").open("w") as full:
        process = launch("export -o done --windows 20:1-10", stdout=full)
    message = process.communicate()[1].decode()
    assert (process.returncode, message.count("\n")) == (1, 1)
    assert "free some space" in message


@pytest.mark.parametrize("options", ["--format fold", "--windows 20:1-10"])
def test_a_closed_pipe_is_quiet(here, launch, options):
    reader, writer = os.pipe()
    os.close(reader)
    process = launch(f"export -o done {options}", stdout=writer)
    os.close(writer)
    assert (process.communicate()[1], process.returncode) == (b"", 1)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL])
def test_a_signal_leaves_no_workers_and_no_scratch(here, launch, call, number):
    Path("scratch").mkdir()
    process = launch(
        "-q extract -o planned --threads 2 --engine vienna",
        env=os.environ | {"TMPDIR": str(here / "scratch")},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )

    def workers():
        return [
            child for child in psutil.Process(process.pid).children() if child.num_threads() > 1
        ]

    wait_for(lambda: len(workers()) == 2)
    started = workers()
    process.send_signal(number)
    message = process.communicate()[1].decode()  # ends only when the workers have gone too
    wait_for(lambda: all(map(has_ended, started)))
    if number != signal.SIGKILL:
        assert process.returncode == 128 + number
        assert (
            message == f"mirscan: error: stopped by {number.name}; repeat the command to resume\n"
        )
        assert not list(Path("scratch").iterdir())
    assert call("extract -o planned").status == 0


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_sigterm_does_not_wait_for_a_busy_thread():
    script = """
import os, signal, time
from concurrent.futures import ThreadPoolExecutor
from mirscan.cli import main

def run():
    with ThreadPoolExecutor(1) as threads:
        threads.submit(time.sleep, 600)
        os.kill(os.getpid(), signal.SIGTERM)

main.run, main.SECONDS_TO_STOP = run, 1
main.main()
"""
    assert subprocess.run([sys.executable, "-c", script], timeout=300).returncode == 143


def test_a_killed_plan_leaves_no_draft_after_the_next(here, launch, call):
    process = launch("plan - -o new", stdin=subprocess.PIPE)
    wait_for(lambda: any(here.glob("new/.genome*/bases.bin")))
    process.kill()
    process.wait()
    assert call("plan genome.fa -o new").status == 0
    assert sorted(os.listdir("new")) == ["genome", "hairpins", "plan.json"]  # noqa: PTH208


def test_help_loads_no_numerical_library():
    script = "import sys, mirscan.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numpy", "numba", "pyarrow", "pynndescent", "distributed"} & set(loaded)


def test_stages_open_no_socket(here, call, monkeypatch):
    monkeypatch.setattr("socket.socket", None)
    assert [call(f"{stage} -o planned").status for stage in STAGES] == [0, 0, 0]
