"""Lines that were left half typed. They are kept in the user's private folder, and not in the transcript."""

import os
from collections.abc import Sequence
from hashlib import blake2b
from pathlib import Path

import msgspec

from tierwork.base.errors import ReadError
from tierwork.base.findings import UNREADABLE
from tierwork.base.output import new_file
from tierwork.base.private import private_folder
from tierwork.edit.transcribing.lines import Line, Lines

VERSION = 1


class Unfinished(msgspec.Struct, frozen=True):
    """A text, and the line that it was typed in."""

    start: float
    end: float
    speaker: str
    text: str


class _File(msgspec.Struct):
    version: int
    lines: list[Unfinished]


class UnfinishedLines:
    """Those of the transcript that is saved at `transcript`."""

    def __init__(self, transcript: str) -> None:
        name = blake2b(os.fsencode(os.path.realpath(transcript)), digest_size=16).hexdigest()
        self.path: Path = private_folder("state", "lines") / f"{name}.json"

    def placed(self, lines: Lines) -> dict[int, list[Unfinished]]:
        """Give each text to the line that shares most of its time, so that it follows a boundary that moves."""
        found: dict[int, list[Unfinished]] = {}
        for each in self._read():
            fits = [(_share(line, each), line.speaker == each.speaker) for line in lines]
            found.setdefault(fits.index(max(fits)), []).append(each)
        return found

    def keep(self, lines: Lines, n: int, text: str) -> None:
        """Keep a text for a line in place of any that it had. An empty text only removes those."""
        placed, line = self.placed(lines), lines[n]
        kept = [each for position, own in placed.items() if position != n for each in own]
        if text:
            kept.append(Unfinished(line.start, line.end, line.speaker, text))
        if text or n in placed:
            self._write(kept)

    def _read(self) -> list[Unfinished]:
        try:
            file = msgspec.json.decode(self.path.read_bytes(), type=_File)
            if file.version != VERSION:
                raise msgspec.ValidationError(f"this tierwork reads version {VERSION}; a newer one may read this")
        except FileNotFoundError:
            return []
        except msgspec.DecodeError as error:
            raise ReadError(UNREADABLE.finding(f"these are no unfinished lines: {error}", self.path)) from error
        return file.lines

    def _write(self, lines: Sequence[Unfinished]) -> None:
        if not lines:
            self.path.unlink(missing_ok=True)
            return
        with new_file(self.path, overwrite=True) as scratch:
            scratch.write_bytes(msgspec.json.encode(_File(VERSION, list(lines))))


def _share(line: Line, text: Unfinished) -> float:
    """The time that they have in common, as a share of the time that they take together."""
    return (min(line.end, text.end) - max(line.start, text.start)) / (
        max(line.end, text.end) - min(line.start, text.start)
    )
