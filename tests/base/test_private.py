"""The cache and the state are readable by their owner only."""

import os
import stat
import sys

import pytest

from tierwork.base import private
from tierwork.base.errors import WriteError
from tierwork.base.private import private_folder

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs modes and the XDG folders")


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def open_folder(path, rights=0o755):
    path.mkdir(parents=True)
    path.chmod(rights)
    return path


def test_the_usual_folders_are_closed_also_where_a_release_made_them(tmp_path, monkeypatch):
    monkeypatch.delenv("TIERWORK_CACHE")
    monkeypatch.setenv("XDG_CACHE_HOME", str(open_folder(tmp_path / "cache")))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    old = open_folder(tmp_path / "data/tierwork/reviews")
    assert private_folder("state", "reviews") == old
    assert private_folder("cache", "index") == tmp_path / "cache/tierwork/index"
    assert {mode(path) for path in [*tmp_path.glob("*/tierwork"), *tmp_path.glob("*/tierwork/*")]} == {0o700}
    assert mode(tmp_path / "cache") == 0o755


def test_a_shared_folder_keeps_its_mode_and_so_do_the_other_things_in_it(tmp_path, monkeypatch):
    shared = open_folder(tmp_path / "shared", 0o1777)
    monkeypatch.setenv("TIERWORK_CACHE", str(shared))
    other, overviews = open_folder(shared / "notes"), open_folder(shared / "overviews")
    index = shared / f"{'a1' * 16}.index"
    index.touch(0o644)
    made = private_folder("cache", "index")
    assert [mode(path) for path in (shared, other, overviews, index, made)] == [0o1777, 0o755, 0o700, 0o600, 0o700]


def test_the_folder_of_another_user_is_never_used(tmp_path, monkeypatch):
    monkeypatch.setenv("TIERWORK_CACHE", str(tmp_path))
    theirs, me = open_folder(tmp_path / "reviews", 0o777), os.geteuid() + 1
    monkeypatch.setattr(private, "_user_id", lambda: me)
    with pytest.raises(WriteError, match=f"reviews-{me} belongs to another user"):
        private_folder("state", "reviews")
    assert mode(theirs) == 0o777
