"""What SRT and WebVTT share: blocks of a timing line and its text."""

import re
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import msgspec

from tierwork.formats.format import WriteOptions
from tierwork.formats.lines.timed import CUT_SHORT, all_lines
from tierwork.formats.source import Source
from tierwork.formats.writing.flat_rows import FlatRow, FlatRows, one_line, take
from tierwork.formats.writing.losses import Feature
from tierwork.formats.writing.single_tier import choose
from tierwork.model.annotation import Annotation

TIER = "utterances"

_CLOCK = r"(?:([0-9]{1,9}):)?([0-9]{1,2}):([0-9]{1,2})(?:[.,]([0-9]{1,9}))?"
TIMING = re.compile(rf"{_CLOCK}[ \t]*--?>[ \t]*{_CLOCK}(?:[ \t]+(.*))?")


class Cue(NamedTuple):
    line: int
    id: str | None
    start: float
    end: float
    settings: str | None
    text: str


class Block(NamedTuple):
    """Lines that are no cue."""

    line: int
    text: str


def blocks(source: Source) -> Iterator[Cue | Block]:
    lines = all_lines(source)
    first = 0
    for at, line in enumerate([*lines, ""]):
        if not line:
            if first < at:
                yield from _parts(source, lines[first:at], first + 1, last=at == len(lines))
            first = at + 1


def _parts(source: Source, lines: list[str], number: int, *, last: bool) -> Iterator[Cue | Block]:
    """The cues in a run of lines: one, unless the blank lines between them are missing."""
    timings = [(at, match) for at, line in enumerate(lines) if (match := TIMING.fullmatch(line))]
    opens = [
        at - (at > 0 and (lines[at - 1].isdigit() or (at == 1 == timings[0][0] and lines[0][:6] != "WEBVTT")))
        for at, _ in timings
    ]
    opens.append(len(lines))
    if opens[0]:
        yield Block(number, "\n".join(lines[: opens[0]]))
    for n, (at, match) in enumerate(timings):
        times, text = match.groups(""), "\n".join(lines[at + 1 : opens[n + 1]])
        if last and at == len(lines) - 1:
            source.report(CUT_SHORT, "the file ends before the last cue's text", number + at)
        id = lines[opens[n]] if opens[n] < at else None
        yield Cue(number + at, id, _seconds(*times[:4]), _seconds(*times[4:8]), match[9], text)


def _seconds(hours: str, minutes: str, seconds: str, fraction: str) -> float:
    return float(f"{int(hours or 0) * 3600 + int(minutes) * 60 + int(seconds)}.{fraction}")


def as_extra(details: msgspec.Struct) -> dict[str, Any]:
    """What a reader sets aside, in the types that it has after a passage through JSON."""
    return msgspec.json.decode(msgspec.json.encode(details), type=dict[str, Any])


def cue_sheet(
    annotation: Annotation, format: str, options: WriteOptions, attrs: tuple[str, ...], holds: Collection[Feature] = ()
) -> FlatRows:
    positions = choose(annotation, options, TIER)
    sheet = take(annotation, positions, format, options, name=TIER, attrs=attrs, holds=holds)
    sheet.relabel(cue_text, "empty lines, control characters or blanks at a line's edge had to be replaced")
    sheet.drop_empty()
    sheet.from_zero()
    sheet.in_order()
    return sheet


def cue_text(label: str) -> str:
    return "\n".join(filter(None, map(one_line, label.split("\n"))))


def timing_line(sheet: FlatRows, entry: FlatRow, point: str, settings: str) -> str:
    def clock(milliseconds: int) -> str:
        seconds, fraction = divmod(milliseconds, 1000)
        return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{point}{fraction:03}"

    start, end = sheet.ticks(entry, 1000, "milliseconds")
    return f"{clock(start)} --> {clock(end)} {sheet.attr(entry, settings, one_line)}".rstrip(" ")
