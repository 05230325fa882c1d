"""Running one task over many parts, in this process or in workers."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Self, TypeVar

from mirscan.errors import MirscanError
from mirscan.workspace.progress import with_progress

Part = TypeVar("Part")
Result = TypeVar("Result")


class Workers:
    """Up to `count` processes, started on first need and kept until the `with` block ends."""

    def __init__(self, count: int = 1) -> None:
        self.count = count
        self._executor: Executor | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type | None, *_: object) -> None:
        if self._executor is None:
            return
        if failure:
            for worker in multiprocessing.active_children():
                worker.terminate()
        self._executor.shutdown(cancel_futures=True)

    def map(
        self, task: Callable[[Part], Result], parts: Sequence[Part], title: str
    ) -> Iterator[Result]:
        """The task's results, in the parts' order. The task must be picklable."""
        spread = self._started().map if self.count > 1 and len(parts) > 1 else map
        try:
            yield from with_progress(spread(task, parts), len(parts), title)
        except BrokenProcessPool:
            raise MirscanError(
                "a worker died, most likely for lack of memory; "
                "repeat the command with more memory or fewer --threads"
            ) from None

    def run(self, task: Callable[[Part], None], parts: Sequence[Part], title: str) -> None:
        for _ in self.map(task, parts, title):
            pass

    def _started(self) -> Executor:
        if self._executor is None:
            # Forking after OpenMP has run can hang the child.
            context = multiprocessing.get_context("spawn")
            self._executor = ProcessPoolExecutor(self.count, context, _prepare_worker)
        return self._executor


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides how to stop
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
