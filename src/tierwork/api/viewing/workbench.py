"""The queue's side of the server. Every step is saved at once, so nothing waits here to be lost."""

import getpass
from collections import Counter
from dataclasses import asdict
from threading import RLock
from typing import Literal

from tierwork.api.corpus import Corpus
from tierwork.api.describe import Json
from tierwork.api.transcribe import Scribe
from tierwork.api.viewing.desk import Desk
from tierwork.api.viewing.timelines import Timelines
from tierwork.base.errors import ConflictError, UsageError
from tierwork.corpus.group import Group
from tierwork.corpus.speaker_channels import ChannelOption
from tierwork.edit.transcribing.marks import MARKERS, Piece, tidied
from tierwork.edit.transcribing.places import files_of
from tierwork.edit.transcribing.turns import GARBAGE, REASONS, USABLE, Turn
from tierwork.formats.source import split_name

Task = Literal["transcribe", "validate"]

_LONG = 60
"""Seconds past which a recording without a transcript is offered a timeline."""


class Workbench:
    def __init__(
        self, corpus: Corpus, desk: Desk, *, in_place: bool, author: str | None, channel: ChannelOption = None
    ) -> None:
        self._scribe = scribe = Scribe(corpus._contents, in_place=in_place, on_save=corpus._forget, channel=channel)
        self._contents, self._turns, self._desk, self._author = scribe.contents, scribe.turns, desk, author
        self._queue = self._turns.queue()
        self._positions = {group.id: n for n, group in enumerate(self._queue)}
        self._lock = RLock()
        self.timelines = Timelines(scribe, desk, author, self._lock)

    def describe(self) -> Json:
        return {
            "author": self._author or getpass.getuser(),
            "markers": MARKERS[self._scribe.rules.convention],
            **self.timelines.describe(),
            "reasons": REASONS,
            "translates": self._turns.needs_translation,
        }

    def pieces(self, text: str, field: Literal["transcript", "translation", "line"]) -> list[Piece]:
        if field == "line":
            return self.timelines.pieces(text)
        return self._scribe.rules.pieces(text, translation=field == "translation")

    def rows(self, first: int, size: int) -> Json:
        with self._lock:
            self._turns.refresh()
            return {
                "total": len(self._queue),
                "rows": [self._row(group) for group in self._queue[first : first + size]],
            }

    def visit(self, id: str | None, task: Task, author: str, *, onward: bool = False) -> Json:
        """A turn. With `onward` or without an id, the next that awaits this person, if there is one."""
        with self._lock:
            self._turns.refresh()
            if not self._queue:
                raise UsageError("this corpus has no audio of speech to transcribe")
            rows = [self._row(group) for group in self._queue]
            waiting = [n for n, row in enumerate(rows) if _awaits(row, task, self._name(author))]
            at = self._position(id) if id else -1
            if onward or not id:
                at = next((n for n in waiting if n > at), waiting[0] if waiting else max(at, 0))
            counts = Counter("validated" if row["validator"] else row["state"] for row in rows)
            return self._details(at) | {"counts": counts, "total": len(rows), "waiting": len(waiting)}

    def save(self, seen: Turn, new: Turn, task: Task, author: str, *, strict: bool) -> Json:
        """A turn that someone else has changed meanwhile is answered as `theirs`."""
        with self._lock:
            self._refuse_unsaved(seen.id)
            if strict and new.validation == USABLE and (new.texts != seen.texts or task == "validate"):
                rules = self._scribe.rules
                if faults := rules.faults(new.transcript) + rules.faults(new.translation, translation=True):
                    return {"faults": faults}
            try:
                report = self._scribe.save(seen, new, self._name(author), validate=task == "validate", strict=False)
            except ConflictError:
                return {"theirs": asdict(self._scribe.turn(seen.id))}
            self._desk.discard(seen.id)
            return {"remarks": [finding.message for finding in report.findings]}

    def _name(self, author: str) -> str:
        return tidied(author) or self._author or getpass.getuser()

    def _position(self, id: str) -> int:
        if (id := self._contents.loader(id).group.id) not in self._positions:
            raise UsageError(f"{id} is not transcribed, since it has no audio or is no part of the dialogue")
        return self._positions[id]

    def _refuse_unsaved(self, id: str) -> None:
        if self._contents.loader(id).group.id in self._desk.unsaved():
            raise UsageError(f"{id} has edits from the signal view; save those first")

    def _row(self, group: Group, *, afresh: bool = False) -> Json:
        turn = self._turns.turn(group, afresh=afresh)
        suffixes = {split_name(path)[1] for path in files_of(group)}
        state = turn.validation if turn.validation in (USABLE, GARBAGE) else "open"
        if state == USABLE and self._turns.needs_translation and not turn.translation:
            state = "untranslated"
        elif state == "open" and (".utf" in suffixes or (suffixes and self._contents.layout.markup == "utf")):
            state = "timed"
        elif state == "open" and not self._turns.has_table and (suffixes - {".txt", ".lab", ".json"} or group.shares):
            state = "annotated"
        return asdict(turn) | {"state": state}

    def _details(self, n: int) -> Json:
        group, layout = self._queue[n], self._contents.layout
        row, loader = self._row(group, afresh=True), self._contents.loader(group.id)
        within = layout.check.numbering.within if layout.check.numbering else None
        before = (
            self._queue[n - 1] if n and within and self._queue[n - 1].attrs[within] == group.attrs[within] else None
        )
        is_long = row["state"] == "open" and (loader.seconds or 0) > _LONG and not self._turns.has_table
        return {
            "turn": row,
            "n": n,
            "seconds": loader.seconds,
            "attrs": {name: group.attrs[name] for name in ("speaker", "role", "language") if name in group.attrs},
            "into": layout.check.translated_into.get(group.attrs.get("language", "")),
            "before": before and self._row(before),
            "long": is_long or row["state"] == "timed" or layout.markup == "utf",
            "may_be_long": not self._turns.has_table,
        }


def _awaits(row: Json, task: Task, author: str) -> bool:
    if task == "transcribe":
        return row["state"] in ("open", "untranslated")
    is_others = row["transcriber"].casefold() != author.casefold()
    return row["state"] in (USABLE, GARBAGE) and not row["validator"] and is_others
