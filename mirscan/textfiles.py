"""Opening the user's text files, and writing files that are either whole or absent."""

import lzma
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO
from uuid import uuid4

from xopen import xopen

from mirscan.errors import InputError

BGZIP_END = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")
BGZIP_SIGNATURE = slice(10, 14)


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """Read a plain or compressed file, a pipe, or standard input for `-`."""
    try:
        _check_bgzip_end(path)
        with xopen(str(path), "rt", threads=0, encoding="utf-8-sig") as handle:
            yield handle
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as plain text") from None
    except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"{path}: {_reading_fault(error)}") from None


def _reading_fault(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror.lower()}; check the path"
    return "the file is truncated, damaged or not compressed as its name says; fetch it again"


def _check_bgzip_end(path: Path) -> None:
    """A bgzip file cut between two blocks is still valid gzip, and would lose data silently."""
    if not path.is_file():
        return
    with path.open("rb") as handle:
        if handle.read(len(BGZIP_END))[BGZIP_SIGNATURE] == BGZIP_END[BGZIP_SIGNATURE]:
            handle.seek(max(0, path.stat().st_size - len(BGZIP_END)))
            if handle.read() != BGZIP_END:
                raise EOFError


@contextmanager
def published(path: Path) -> Iterator[Path]:
    """Yield a hidden draft that replaces `path` once the block has succeeded."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # The name is unique because two jobs may be writing the same file.
    draft = path.with_name(f".{path.name}.{uuid4().hex}")
    try:
        yield draft
        with draft.open("rb") as handle:
            os.fsync(handle.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
