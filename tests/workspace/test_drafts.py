import errno
import os

import pytest

from mirscan.drafts import clear_abandoned, published


def test_a_failure_keeps_the_old_file_and_names_it(tmp_path):
    path = tmp_path / "result"
    path.write_text("old")
    with pytest.raises(OSError) as failure, published(path) as draft:
        draft.write_text("half")
        raise OSError(errno.ENOSPC, "full")
    assert failure.value.filename == str(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_two_writers_may_overlap(tmp_path):
    with published(tmp_path / "part") as first:
        first.write_text("same")
        with published(tmp_path / "part") as second:
            second.write_text("same")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["same"]


def test_another_machines_draft_goes_only_when_old(tmp_path):
    fresh, old = (tmp_path / f".{name}.draft-00000000-999999999-0123456789ab" for name in "ab")
    foreign = tmp_path / ".thesis.draft-2"
    for path in (fresh, old, foreign):
        path.touch()
    for path in (old, foreign):
        os.utime(path, (0, 0))
    clear_abandoned(tmp_path)
    assert set(tmp_path.iterdir()) == {fresh, foreign}
