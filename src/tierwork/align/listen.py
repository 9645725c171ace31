"""Hearing the passages of a recording."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from tierwork.align.features import HOP, Heard, hear
from tierwork.align.script import Passage, Script
from tierwork.align.tape import RATE, Tape, open_tape
from tierwork.audio.file import AudioFile
from tierwork.corpus.layout import Layout
from tierwork.corpus.recording import Loader
from tierwork.model.clock import to_ticks


@dataclass(frozen=True, slots=True)
class Listener:
    layout: Layout
    channel: str | int | None
    top: int

    def file(self, script: Script) -> tuple[AudioFile, int]:
        loader = Loader(script.group, self.layout)
        return loader.require(loader.channel_number(self.channel))

    @contextmanager
    def tape(self, script: Script) -> Iterator[Tape]:
        with open_tape(*self.file(script)) as tape:
            yield tape

    def hear(self, tape: Tape, script: Script, passage: Passage) -> Heard | None:
        first, frames = extent(tape, script, passage)
        return hear(tape, first, frames, self.top) if frames else None


def extent(tape: Tape, script: Script, passage: Passage) -> tuple[int, int]:
    """The passage's first sample on the tape, and its number of frames."""
    first, last = (to_ticks(time, RATE) for time in script.span(passage))
    return first, max(0, min(last, tape.frames) - first) // HOP
