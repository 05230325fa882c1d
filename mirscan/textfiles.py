"""Opening the user's text files."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TextIO

from xopen import xopen

from mirscan.errors import InputError

BGZIP_END = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")
BGZIP_SIGNATURE = slice(10, 14)
BUFFER = 2**17
ACCEPTED = "UTF-8 text, plain or compressed with gzip, bgzip, bzip2, xz or zstd"
BYTE_ORDER_MARK, UNDECODED = "\ufeff", "\ufffd"


@contextmanager
def open_text(path: Path, errors: str = "strict") -> Iterator[TextIO]:
    """Read a file, a pipe, or standard input for `-`. Its content tells its compression.

    `errors="replace"` suits formats whose free text, often in Latin-1, is not used.
    """
    with ExitStack() as opened:
        with _explained(path):
            source = sys.stdin.buffer if str(path) == "-" else opened.enter_context(path.open("rb"))
            stored = io.BufferedReader(_WholeBgzip(source), BUFFER)
            plain = opened.enter_context(xopen(stored, "rb", threads=0))
        try:
            buffered = io.BufferedReader(_Explaining(plain, path), BUFFER)
            yield io.TextIOWrapper(buffered, "utf-8-sig", errors)
        except UnicodeDecodeError:
            raise InputError(f"{path}: not a file that can be read; supply {ACCEPTED}") from None


def printable(name: str) -> str:
    """A file's name as text that can be written, even if its bytes are not UTF-8."""
    return os.fsencode(name).decode(errors="replace")


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # each decompressor has a class of its own
        if isinstance(error, OSError) and error.strerror:
            raise InputError(f"{path}: {error.strerror.lower()}; check the path") from None
        raise InputError(f"{path}: the file is truncated or damaged; fetch it again") from None


class _Explaining(io.RawIOBase):
    """Turns failures to read, and no others, into messages."""

    def __init__(self, source: Any, path: Path) -> None:
        self._source, self._path = source, path

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _explained(self._path):
            return self._source.readinto(buffer)


class _WholeBgzip(io.RawIOBase):
    """A bgzip stream cut between two blocks is still valid gzip, and would lose data silently."""

    def __init__(self, source: Any) -> None:
        self._source, self._head, self._tail = source, b"", b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._source.readinto(buffer)
        data, size = memoryview(buffer)[:count], len(BGZIP_END)
        self._head = self._head or bytes(data[:size])
        self._tail = (self._tail + data[-size:])[-size:]
        is_bgzip = self._head[BGZIP_SIGNATURE] == BGZIP_END[BGZIP_SIGNATURE]
        if is_bgzip and not count and self._tail != BGZIP_END:
            raise EOFError
        return count
