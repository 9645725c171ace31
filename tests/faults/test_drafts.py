"""A kill or a full disk while a draft is kept, merged and saved leaves each file old or new, and loses no edit."""

import sys

import pytest
from fault_kit import attempt

import tierwork
from tierwork import Annotation, Tier

pytestmark = [pytest.mark.full, pytest.mark.skipif(sys.platform == "win32", reason="needs signals and limits")]

PROGRAM = """
import tierwork
draft = tierwork.open("own").edit("x", in_place=True)
draft.restore()
draft.relabel("words", 2, "later")
draft.keep()
draft.save()
"""


def draft_in(folder):
    return tierwork.open(folder / "own").edit("x", in_place=True)


def prepare(folder, monkeypatch):
    """A draft that was kept before another program changed its file. Returns that file."""
    monkeypatch.setenv("TIERWORK_CACHE", str(folder / "state"))
    words = Tier("words", "interval", ("a", "b", "c"), (0.0, 1.0, 2.0), (1.0, 2.0, 3.0))
    tierwork.write(Annotation([words]), path := folder / "own" / "x.TextGrid")
    draft = draft_in(folder)
    draft.relabel("words", 0, "mine")
    draft.keep()
    path.write_bytes(path.read_bytes().replace(b'"b"', b'"theirs"'))
    return path


def test_no_fault_loses_a_kept_edit_or_the_other_program_s(tmp_path, monkeypatch):
    path = prepare(tmp_path / "whole", monkeypatch)
    old, whole, new = path.read_bytes(), attempt(tmp_path / "whole", ["-c", PROGRAM]), path.read_bytes()
    assert (whole.status, tierwork.read(path).tiers[0].labels) == (0, ("mine", "theirs", "later"))

    faults = [*(("kill", at) for at in range(1, whole.steps + 1)), *(("full", size) for size in (50, len(new) - 1))]
    for fault, at in faults:
        path = prepare(folder := tmp_path / f"{fault}{at}", monkeypatch)
        ended = attempt(folder, ["-c", PROGRAM], fault, at)
        assert ended.status == -9 if fault == "kill" else "WriteError: cannot write" in ended.said, (fault, at)
        assert path.read_bytes() in (old, new), (fault, at)
        draft = draft_in(folder)
        draft.restore()
        draft.save()
        assert tierwork.read(path).tiers[0].labels in (("mine", "theirs", "c"), ("mine", "theirs", "later")), (
            fault,
            at,
        )
