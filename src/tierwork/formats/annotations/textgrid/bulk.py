"""The long and short forms in their regular layout, one value a line, read a column at a time.

Every line is verified to hold just the value that `grammar` would find in it, so the two cannot disagree.
Anything else (a comment, a label of several lines, a wrong count, an odd number) is left to `grammar`.
"""

import re
from functools import lru_cache

import msgspec

from tierwork.formats.annotations.textgrid.parts import KINDS
from tierwork.model.annotation import Annotation
from tierwork.model.tier import Tier

OPENING = b'File type = "ooTextFile"\nObject class = "TextGrid"\n'

_TIME = r"(-?[0-9]{1,20}(?:\.[0-9]+)?(?:e-[0-9]+)?)"
_SIZE = r"([0-9]{1,9})"
_CLASS = '"(IntervalTier|TextTier)"'
_NAME = r'"([^"\n]*)"'
_TYPE = 'File type = "ooTextFile(?: short)?"', '(?:Object class = )?"TextGrid"', ""


def _lines(*patterns: str) -> re.Pattern[str]:
    return re.compile("\n".join(rf"[ \t]*+{pattern}[ \t]*+" for pattern in patterns))


_SPAN = f"xmin = {_TIME}", f"xmax = {_TIME}"
_LONG_GRID = _lines(*_TYPE, *_SPAN, r"tiers\? <exists>", f"size = {_SIZE}", r"item ?\[\]:")
_LONG_TIER = _lines(r"item ?\[[0-9]+\]:", f"class = {_CLASS}", f"name = {_NAME}", *_SPAN, f"[a-z]+: size = {_SIZE}")
_SHORT_GRID = _lines(*_TYPE, _TIME, _TIME, "<exists>", _SIZE)
_SHORT_TIER = _lines(_CLASS, _NAME, _TIME, _TIME, _SIZE)
_KEY = re.compile(r"[ \t]*(?:[a-z]+ = )?")
_CAPTION = re.compile(r"([ \t]*[a-z]+ ?\[)1(\]:?[ \t]*)")

# JSON's numbers are a subset of Praat's, so one call both checks and converts a column. It refuses infinities.
_decode = msgspec.json.Decoder(tuple[float, ...]).decode


def read(text: str) -> Annotation | None:
    """The grid, or None unless the text is laid out regularly and has nothing to report."""
    if "\0" in text:
        return None
    lines = text.split("\n")
    if grid := _LONG_GRID.fullmatch("\n".join(lines[:8])):
        long, at, heading, height = True, 8, _LONG_TIER, 6
    elif grid := _SHORT_GRID.fullmatch("\n".join(lines[:7])):
        long, at, heading, height = False, 7, _SHORT_TIER, 5
    else:
        return None
    tiers = []
    for _ in range(int(grid[3])):
        match = heading.fullmatch("\n".join(lines[at : at + height]))
        if match is None:
            return None
        class_name, name, start, end, size = match.groups()
        kind = KINDS[class_name]
        step = long + (3 if kind == "interval" else 2)
        first = at + height + long
        at += height + step * int(size)
        if at > len(lines) or (long and not _are_captions(lines[first - 1 : at : step])):
            return None
        labels = _labels(lines[first + step - long - 1 : at : step])
        starts = _times(lines[first:at:step])
        ends = _times(lines[first + 1 : at : step]) if kind == "interval" else starts
        if labels is None or starts is None or ends is None:
            return None
        places = range(first + 1, at + 1, step)
        tiers.append(Tier(name, kind, labels, starts, ends, lines=places, span=(float(start), float(end))))
    if "".join(lines[at:]).strip():
        return None
    return Annotation(tuple(tiers), span=(float(grid[1]), float(grid[2])))


def _are_captions(lines: list[str]) -> bool:
    """Whether the lines read `intervals [1]:`, `intervals [2]:` and so on."""
    return not lines or lines == _captions(lines[0], 1 << len(lines).bit_length())[: len(lines)]


@lru_cache(maxsize=32)
def _captions(first: str, size: int) -> list[str]:
    match = _CAPTION.fullmatch(first) if len(first) < 80 else None
    return [f"{match[1]}{number}{match[2]}" for number in range(1, size + 1)] if match else []


def _key(line: str) -> str:
    """The indentation and `xmin = ` before a value."""
    match = _KEY.match(line)
    return match[0] if match else ""


def _times(lines: list[str]) -> tuple[float, ...] | None:
    if not lines:
        return ()
    key = _key(lines[0])
    column = "\n".join(lines)[len(key) :].replace("\n" + key, ",")
    try:
        times = _decode(f"[{column}]")
    except msgspec.DecodeError:
        return None
    return times if len(times) == len(lines) and "\n" not in column else None


def _labels(lines: list[str]) -> tuple[str, ...] | None:
    if not lines:
        return ()
    before, after = _key(lines[0]) + '"', '" ' if lines[0].endswith(" ") else '"'
    column = "\n".join(lines)
    if not (column.startswith(before) and column.endswith(after, len(before))):
        return None
    labels = column[len(before) : -len(after)].split(f"{after}\n{before}")
    if len(labels) != len(lines):
        return None
    if '"' in "".join(labels):
        if '"' in "\n".join(labels).replace('""', ""):
            return None
        labels = [label.replace('""', '"') for label in labels]
    return tuple(labels)
