"""Writing files that are whole or absent, and clearing away the drafts of killed jobs."""

import os
import re
import shutil
import socket
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

DRAFT_NAME = re.compile(r"\..+\.draft-(?P<machine>[0-9a-f]{8})-(?P<process>\d{1,9})-[0-9a-f]{12}")
# Another machine's processes cannot be seen, so its drafts are given this long.
SECONDS_UNTIL_ABANDONED = 24 * 3600


@contextmanager
def drafted(path: Path) -> Iterator[Path]:
    """Yield an unused name beside `path`, and afterwards remove whatever still has that name."""
    path.parent.mkdir(parents=True, exist_ok=True)
    clear_abandoned(path.parent)
    # The name is unique because two jobs may be writing the same file.
    draft = path.with_name(f".{path.name}.draft-{_machine()}-{os.getpid()}-{uuid4().hex[:12]}")
    try:
        yield draft
    except OSError as error:
        if error.errno and str(error.filename or draft).startswith(str(draft)):
            error.filename = str(path)
        raise
    finally:
        _remove(draft)


@contextmanager
def published(path: Path) -> Iterator[Path]:
    """Yield a hidden draft that replaces `path` once the block has succeeded."""
    with drafted(path) as draft:
        yield draft
        with draft.open("rb") as handle:
            os.fsync(handle.fileno())
        draft.replace(path)


def clear_abandoned(folder: Path) -> None:
    for path in folder.glob(".*.draft-*"):
        with suppress(OSError):  # another job was quicker, or another user owns it
            if (name := DRAFT_NAME.fullmatch(path.name)) and (
                (name["machine"] == _machine() and not _is_running(int(name["process"])))
                or time.time() - path.stat().st_mtime > SECONDS_UNTIL_ABANDONED
            ):
                _remove(path)


def _machine() -> str:
    """Containers can share a host name and yet number their processes apart."""
    namespace = Path("/proc/self/ns/pid")
    number = namespace.stat().st_ino if namespace.exists() else 0
    return f"{zlib.crc32(f'{socket.gethostname()} {number}'.encode()):08x}"


def _is_running(process: int) -> bool:
    try:
        os.kill(process, 0)
    except ProcessLookupError:
        return False
    return True


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    elif path.exists():
        path.unlink()
