import os
import tempfile
from pathlib import Path

import pytest

from mirscan.workspace import kernels


@pytest.fixture
def choose(tmp_path, monkeypatch):
    """The folder that a fresh process would choose."""
    (tmp_path / "tmp").mkdir()
    (tmp_path / "unwritable").touch()  # nothing can be made inside a file, even by root
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "tmp"))
    monkeypatch.setattr(kernels, "CPU_FACTS", tmp_path / "cpuinfo")

    def choose(flags="avx2", home="home", **variables):
        (tmp_path / "cpuinfo").write_text(f"cpu MHz: {os.urandom(4).hex()}\nflags: {flags}\n\n")
        monkeypatch.setattr(os, "environ", {"HOME": str(tmp_path / home), **variables})
        kernels.choose_kernel_cache()
        return Path(os.environ["NUMBA_CACHE_DIR"])

    return choose


def test_each_kind_of_cpu_has_its_own_folder(choose, tmp_path):
    assert choose("avx512f").parent == tmp_path / "home/.cache"
    assert len({choose("avx512f"), choose("avx512f"), choose("sse2")}) == 2


def test_an_edited_helper_is_compiled_again(choose, tmp_path, monkeypatch):
    monkeypatch.setattr(kernels, "SOURCE", tmp_path)
    (tmp_path / "folding").mkdir()
    (tmp_path / "folding/fill.py").touch()
    before = choose()
    os.utime(tmp_path / "folding/fill.py", (0, 0))
    assert choose() != before


def test_a_read_only_home_still_keeps_its_kernels(choose, tmp_path):
    first, second = (choose(home="unwritable") for _ in range(2))
    assert first == second and first.parent == tmp_path / "tmp"


def test_another_users_folder_is_not_used(choose, monkeypatch):
    usual = choose(home="unwritable")
    monkeypatch.setattr(
        Path, "lstat", lambda _: os.stat_result([0, 0, 0, 0, os.getuid() + 1, *[0] * 5])
    )
    assert choose(home="unwritable") != usual


def test_the_users_folder_is_divided_by_cpu_even_when_inherited(choose, tmp_path):
    first = choose("avx2", NUMBA_CACHE_DIR=str(tmp_path / "mine"))
    other = choose("sse2", NUMBA_CACHE_DIR=str(first))
    assert first.parent == other.parent == tmp_path / "mine" and first != other
    assert choose("avx2", NUMBA_CACHE_DIR=str(first)) == first
