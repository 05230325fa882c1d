"""A command's result files, which replace only what that same command wrote there before.

Beside the files lies a hidden receipt with their checksums, in the format of `sha256sum`. A new
output needs only its suffix in the command's claim.
"""

import hashlib
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Self

from mirscan.drafts import published
from mirscan.errors import InputError, UsageError
from mirscan.workspace.first_release import written_without_receipt
from mirscan.workspace.folder import FOLDERS, PLAN


def resolve_prefix(prefix: str | PathLike[str] | None, out: Path, default_name: str) -> Path:
    """Without a prefix, or with one that ends like a folder, the files get the default name."""
    if prefix is None:
        return out / default_name
    is_folder = os.fspath(prefix).rpartition("/")[2] in ("", ".", "..")
    return Path(prefix, default_name) if is_folder else Path(prefix)


@dataclass(frozen=True)
class Outputs:
    command: str
    prefix: Path
    suffixes: Sequence[str]  # of every file that the command may write
    flag: str = "--prefix"  # the option that says where

    @classmethod
    def claim(
        cls,
        command: str,
        prefix: Path,
        suffixes: Sequence[str],
        out: Path,
        inputs: Sequence[Path],
        flag: str = "--prefix",
    ) -> Self:
        """Before any work: the results must have somewhere to go, and must destroy nothing."""
        outputs = cls(command, prefix, suffixes, flag)
        for path in map(outputs.path, suffixes):
            _spare_inputs(path, inputs, flag)
            _spare_run(path, out, flag)
        existing = next(folder for folder in prefix.absolute().parents if folder.exists())
        if not (existing.is_dir() and os.access(existing, os.W_OK)):
            raise InputError(f"{existing}: not a folder that you can write to; use another {flag}")
        outputs._replaceable()
        return outputs

    def path(self, suffix: str) -> Path:
        return Path(f"{self.prefix}{suffix}")

    @contextmanager
    def drafts(self) -> Iterator[Callable[[str], Path]]:
        """Yield a function from a suffix to the path at which to write that file.

        The files appear once the block has succeeded, and earlier ones that it left out go.
        """
        drafts: dict[str, Path] = {}
        with ExitStack() as publishing:

            def draft(suffix: str) -> Path:
                if suffix not in self.suffixes:
                    raise ValueError(f"{self.command} has not claimed {suffix}")
                drafts[suffix] = publishing.enter_context(published(self.path(suffix)))
                return drafts[suffix]

            yield draft
            old = self._replaceable()  # again, since hours may have passed
            new = [self._entry(suffix, path) for suffix, path in drafts.items()]
            # A job that is killed among the renames leaves files of both kinds.
            self._write_receipt([*old.values(), *new])
        for suffix in old.keys() - drafts.keys():
            self.path(suffix).unlink(missing_ok=True)
        self._write_receipt(new)

    @property
    def _receipt(self) -> Path:
        return self.prefix.with_name(f".{self.prefix.name}.{self.command}.sha256")

    def _replaceable(self) -> dict[str, bytes]:
        """The receipt's entry for each file that exists. Any that is not ours is an error."""
        receipt = self._receipt.read_bytes() if self._receipt.exists() else None
        entries = {}
        for suffix in self.suffixes:
            if not os.path.lexists(path := self.path(suffix)):
                continue
            if not (path.is_file() and self._is_ours(suffix, receipt)):
                raise InputError(
                    f"{path}: this command did not write it, or it has been changed, "
                    f"so it will not be overwritten; move it or use another {self.flag}"
                )
            entries[suffix] = self._entry(suffix, path)
        return entries

    def _is_ours(self, suffix: str, receipt: bytes | None) -> bool:
        path = self.path(suffix)
        if not path.stat().st_size:  # nothing can be lost
            return True
        if receipt is None:
            return written_without_receipt(self.command, self.prefix, suffix)
        return self._entry(suffix, path) in receipt

    def _entry(self, suffix: str, content: Path) -> bytes:
        with content.open("rb") as handle:
            checksum = hashlib.file_digest(handle, "sha256").hexdigest()
        return os.fsencode(f"{checksum}  {self.path(suffix).name}\n")

    def _write_receipt(self, entries: list[bytes]) -> None:
        with published(self._receipt) as draft:
            draft.write_bytes(b"".join(entries))


def _spare_inputs(output: Path, inputs: Sequence[Path], flag: str) -> None:
    for given in inputs:
        path = Path("/dev/stdin") if str(given) == "-" else given
        if output.exists() and path.exists() and path.samefile(output):
            raise UsageError(f"{output}: this input would be overwritten; use another {flag}")


def _spare_run(output: Path, out: Path, flag: str) -> None:
    """The run's own files need not exist yet."""
    if any(output.resolve().is_relative_to((out / name).resolve()) for name in (PLAN, *FOLDERS)):
        raise UsageError(f"{output}: the run keeps its own data there; use another {flag}")
