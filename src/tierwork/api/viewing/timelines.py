"""The timeline's side of the server. Every step is saved at once."""

import getpass
from collections.abc import Mapping
from functools import lru_cache
from threading import RLock
from typing import Any, Literal
from uuid import uuid4

from tierwork.api.describe import Json
from tierwork.api.timeline import Timeline
from tierwork.api.transcribe import Scribe
from tierwork.api.viewing.desk import Desk
from tierwork.base.errors import TierworkError, UsageError
from tierwork.edit.transcribing.marks import MARKERS, Piece, tidied

Step = Literal["write", "mark", "move", "turn", "section", "join", "speaker", "undo", "redo"]

_KEPT = 8
"""Timelines that stay in memory, with their steps to undo."""


class Timelines:
    """The timelines that are open in the viewer. They share `lock` with the queue, which writes the same files."""

    def __init__(self, scribe: Scribe, desk: Desk, author: str | None, lock: RLock) -> None:
        self._scribe, self._contents, self._desk, self._author = scribe, scribe.contents, desk, author
        self._timelines: dict[str, tuple[Timeline, str]] = {}
        self._line_pieces = lru_cache(20_000)(scribe.line_rules.pieces)
        self._lock = lock

    def describe(self) -> Json:
        """Return what the timeline adds to the settings that both transcribing pages load."""
        return {"line_markers": MARKERS["utf"]}

    def pieces(self, text: str) -> list[Piece]:
        """Split a line's text into words, markers and faults."""
        return self._scribe.line_rules.pieces(text)

    def timeline(self, id: str, author: str) -> Json:
        with self._lock:
            timeline, _ = self._open(id, author)
            audio, _ = self._contents.loader(id).require(0)
            return self._shown(id) | {
                "seconds": audio.seconds,
                "pauses": timeline.pauses,
                "dropouts": timeline.dropouts,
            }

    def step(self, id: str, revision: str, author: str, step: Step, arguments: Mapping[str, Any]) -> Json:
        """Take a step and save it, unless the page shows an earlier state of the transcript."""
        with self._lock:
            self._refuse_unsaved(id)
            timeline, now = self._open(id, author)
            if now != revision:
                return self._shown(id) | {"outdated": True}
            before = timeline.lines
            result = getattr(timeline, step)(**arguments)
            try:
                timeline.save()
            except TierworkError:
                if timeline.lines != before:
                    (timeline.redo if step == "undo" else timeline.undo)()
                raise
            self._timelines[id] = timeline, uuid4().hex
            return self._shown(id) | {"line": result}

    def _name(self, author: str) -> str:
        return tidied(author) or self._author or getpass.getuser()

    def _refuse_unsaved(self, id: str) -> None:
        if self._contents.loader(id).group.id in self._desk.unsaved():
            raise UsageError(f"{id} has edits from the signal view; save those first")

    def _open(self, id: str, author: str) -> tuple[Timeline, str]:
        """As the file has it now."""
        opened = self._timelines.pop(id, None)
        if opened is None or opened[0]._is_outdated():
            opened = self._scribe.timeline(id, self._name(author)), uuid4().hex
        opened[0]._author = self._name(author)
        self._timelines = dict([*self._timelines.items(), (id, opened)][-_KEPT:])
        return opened

    def _shown(self, id: str) -> Json:
        timeline, revision = self._timelines[id]
        names = ("start", "end", "opens", "section", "speaker", "sex", "text")
        lines = [
            {name: getattr(line, name) for name in names} | {"pieces": self._line_pieces(line.text)}
            for line in timeline.lines
        ]
        steps = {"undo": timeline.can_undo, "redo": timeline.can_redo, "proposed": timeline.changed}
        return {"revision": revision, "lines": lines, "stranger": timeline.new_speaker(), **steps}
