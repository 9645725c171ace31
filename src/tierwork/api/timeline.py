"""Transcribing a long recording."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

from tierwork.base.errors import ConflictError, UsageError
from tierwork.corpus.recording import Loader
from tierwork.corpus.speaker_channels import ChannelOption, SpeakerChannels
from tierwork.edit import journal
from tierwork.edit.history import History
from tierwork.edit.save import Store, home_of, taking_turns, write_all
from tierwork.edit.transcribing import lines as steps
from tierwork.edit.transcribing.broadcast import Broadcast
from tierwork.edit.transcribing.lines import Kept, Line, Lines
from tierwork.edit.transcribing.marks import tidied
from tierwork.edit.transcribing.pauses import Gaps, find_gaps, proposed
from tierwork.edit.transcribing.places import Places, files_of, refuse_foreign, stamps
from tierwork.formats import registry
from tierwork.formats.source import Source
from tierwork.model.annotation import Annotation
from tierwork.model.report import Report
from tierwork.model.tier import Tier


class Timeline(History[Broadcast]):
    """A long recording's transcript as `lines`, which cover it without gaps. `Transcription.timeline` makes one.

    A recording without a transcript starts from the proposed pauses and drop-outs. A line is given by its position.
    Each method is one step to undo. One that cannot be done raises `UsageError`, and changes nothing.
    """

    def __init__(
        self, places: Places, id: str, author: str, on_save: Callable[[], None], channel: ChannelOption = None
    ) -> None:
        self._places, self._author, self._on_save = places, author, on_save
        self._group = group = places.contents.loader(id).group
        places.adopt(group, ".utf")
        self._stamps = stamps(files_of(group))
        loader = Loader(group, places.contents.layout)
        channels = SpeakerChannels(loader, channel)
        self._audio = channels.open(channels.of_recording())
        if (seconds := round(self._audio.file.seconds, 3)) < steps.SHORTEST:
            raise UsageError(f"{group.id} is too short to transcribe")
        if source := _transcript_file(loader):
            self._path = Store(places.contents, group, in_place=places.in_place).place(source)
            self._saved: Broadcast | None = Broadcast.read(_read(source, loader), seconds)
        else:
            self._path, self._saved = places.new_path(group, ".utf"), None
        head = {"language": group.attrs.get("language"), "air_date": group.attrs.get("date"), "scribe": author}
        super().__init__(self._saved or Broadcast((), Kept({key: value for key, value in head.items() if value})))
        if not self._saved:
            self._state = replace(self._state, lines=proposed(self._gaps, seconds, self.new_speaker()))

    def __repr__(self) -> str:
        return f"<Timeline of {self._group.id}: {'unsaved' if self.changed else 'as saved'}>"

    @property
    def lines(self) -> Lines:
        return self._state.lines

    @property
    def pauses(self) -> tuple[tuple[float, float], ...]:
        """The start and the end of each quiet stretch of 0.2 s or more."""
        return self._gaps.pauses

    @property
    def dropouts(self) -> tuple[tuple[float, float], ...]:
        """The start and the end of each stretch in which the signal is lost."""
        return self._gaps.dropouts

    @property
    def changed(self) -> bool:
        """Whether there is anything to save."""
        return self._state != self._saved

    def new_speaker(self) -> str:
        """An unused name for a voice that is not named: VOA's `sp2_0209`, or with the recording's name for the date."""
        group, taken = self._group, {line.speaker for line in self.lines}
        is_dated = "date" in group.attrs and self._places.contents.layout.local_speakers
        tail = group.attrs["date"][-4:] if is_dated else "_".join(group.id.replace("/", " ").split())
        return next(name for n in range(1, len(taken) + 2) if (name := f"sp{n}_{tail}") not in taken)

    def write(self, line: int, text: str) -> None:
        """Give a line its text, in UTF's markup. A noise that touches a word, as in `dnes[NOISE`, lies over it."""
        self._change(steps.with_text(self.lines, self._position(line), tidied(text)))

    def mark(self, time: float, *, offset: int | None = None) -> int:
        """Add a time mark, and return the new line's position. That takes the text from the character `offset` on."""
        lines, position = steps.with_mark(self.lines, time, offset)
        self._change(lines)
        return position

    def move(self, line: int, time: float) -> None:
        """Move a line's start, and the end of the one before."""
        self._change(steps.moved(self.lines, self._position(line), time))

    def turn(self, line: int, speaker: str, *, sex: str | None = None) -> None:
        """Start a speaker's turn at a line. It lasts until the next turn or section."""
        name = _name(speaker)
        lines = steps.with_turn(self.lines, self._position(line), name)
        self._change(steps.with_speaker(lines, name, name, sex) if sex else lines)

    def section(self, line: int, type: str = "report") -> None:
        """Start a `report` or `filler` at a line; or make that line `nontrans`, `dropout`, `cut-off` or `cut-in`."""
        self._change(steps.with_section(self.lines, self._position(line), type, self.new_speaker()))

    def join(self, line: int) -> None:
        """Take back one level of the boundary before a line: the section, then the turn, then the time mark."""
        self._change(steps.joined(self.lines, self._position(line)))

    def speaker(self, speaker: str, *, name: str | None = None, sex: str | None = None) -> None:
        """Rename a speaker in all their turns, or state that they are `female`, `male` or a `child`."""
        self._change(steps.with_speaker(self.lines, speaker, speaker if name is None else _name(name), sex))

    def save(self) -> Report:
        """Write the transcript as UTF, and note the changes in the journal.

        Raises `ConflictError` if another program has changed the file, and `WriteError` if UTF cannot hold a text.
        """
        group, folder = self._group, home_of(self._places.contents, self._path)
        if not self.changed:
            return Report(os.fspath(folder), {"files": 0, "changes": 0})
        data = self._state.to_bytes(self._path)
        old, new = (_for_journal(each.lines if each else ()) for each in (self._saved, self._state))
        changes = list(journal.changes(old, new, group.id, self._author))
        with taking_turns(folder):
            if self._is_outdated():
                raise ConflictError(
                    f"{self._path} was changed by another program after it was read, so it is not saved"
                )
            refuse_foreign(group, self._path)
            write_all(folder, {self._path: data}, changes)
            self._places.include(group, self._path)
            self._stamps, self._saved = stamps(files_of(group)), self._state
        self._on_save()
        return Report(os.fspath(folder), {"files": 1, "changes": len(changes)})

    def _is_outdated(self) -> bool:
        self._places.adopt(self._group, ".utf")
        return stamps(files_of(self._group)) != self._stamps

    @cached_property
    def _gaps(self) -> Gaps:
        return find_gaps(self._audio)

    def _position(self, line: int) -> int:
        if not -len(self.lines) <= line < len(self.lines):
            raise UsageError(f"there is no line {line}; there are {len(self.lines):,}, counted from 0")
        return line % len(self.lines)

    def _change(self, lines: Lines) -> None:
        self._step(replace(self._state, lines=lines))


def _transcript_file(loader: Loader) -> str | None:
    """The file that has the recording's chunks."""
    if unread := loader.assembly.unread:
        raise UsageError(
            f"{loader.group.id} has an annotation that cannot be read, and may be its transcript: {unread[0]}"
        )
    tiers = zip(loader.assembly.annotation.tiers, loader.assembly.sources, strict=True)
    return next((source for tier, source in tiers if tier.name == "chunk"), None)


def _read(path: str, loader: Loader) -> Annotation:
    annotation = registry.read_source(Source.open(path, encoding=loader.layout.encoding))[0]
    if annotation.format != "utf":
        raise UsageError(f"{path} is not UTF; correct it in the signal view, or replace it by `tierwork convert`")
    return annotation


def _name(speaker: str) -> str:
    if not (name := tidied(speaker)):
        raise UsageError("a speaker needs a name")
    return name


def _for_journal(lines: Lines) -> Annotation:
    def tier(name: str, opening: tuple[str, ...], label: Callable[[Line], str]) -> Tier:
        firsts = [line for line in lines if line.opens in opening]
        ends = (*(line.start for line in firsts[1:]), *(line.end for line in lines[-1:]))
        return Tier(name, "interval", tuple(map(label, firsts)), tuple(line.start for line in firsts), ends)

    return Annotation(
        (
            tier("section", ("section",), lambda line: line.section),
            tier("turn", ("section", "turn"), lambda line: line.speaker + f" ({line.sex})" * (line.sex != "unknown")),
            tier("chunk", ("section", "turn", "mark"), lambda line: line.text),
        )
    )
