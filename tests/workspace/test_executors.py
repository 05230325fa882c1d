import logging
import multiprocessing
import os
import time
from operator import call

import pyarrow as pa
import pytest
from threadpoolctl import threadpool_info

from mirscan.errors import MirscanError
from mirscan.workspace import progress
from mirscan.workspace.executors import Workers


@pytest.mark.parametrize("count", [1, 2])
def test_results_keep_their_order_and_libraries_get_one_thread(count):
    before = pa.cpu_count()
    with Workers(count) as workers:
        assert list(workers.map(abs, range(0, -20, -1), "test")) == list(range(20))
        arrow, libraries = workers.map(call, [pa.cpu_count, threadpool_info], "test")
    assert arrow == 1 and {library["num_threads"] for library in libraries} == {1}
    assert pa.cpu_count() == before


def test_a_dead_worker_is_explained_and_the_callers_children_are_spared():
    bystander = multiprocessing.get_context("spawn").Process(target=time.sleep, args=[600])
    bystander.start()
    try:
        with pytest.raises(MirscanError, match="lack of memory"), Workers(2) as workers:
            workers.run(os._exit, [1, 1], "test")
        assert multiprocessing.active_children() == [bystander]
    finally:
        bystander.kill()


def test_progress_off_a_terminal_is_plain_lines(monkeypatch, caplog, capsys):
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_LINES", 0)
    with caplog.at_level(logging.INFO, "mirscan"):
        Workers().run(abs, range(3), "extract")
    assert [line[:22] for line in caplog.messages] == [f"extract: {n} of 3 parts," for n in (1, 2)]
    assert "\r" not in capsys.readouterr().err
