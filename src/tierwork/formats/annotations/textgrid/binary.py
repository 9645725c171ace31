"""The binary form: big-endian values without padding, in the order of the text form."""

import struct
from math import isfinite
from typing import Any

from tierwork.base.messages import count, excerpt
from tierwork.formats.annotations.textgrid.parts import (
    DAMAGED,
    KINDS,
    TRUNCATED,
    WRONG_COUNT,
    TierBuilder,
    tiers_cut_short,
)
from tierwork.formats.source import Source
from tierwork.model.annotation import Annotation
from tierwork.model.clock import Span

MAGIC = b"ooBinaryFile\x08TextGrid"
WIDE = 0xFFFF


class _Cursor:
    """A place in the bytes. Reading past their end raises `EOFError`."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.at = len(MAGIC)

    def take(self, size: int) -> bytes:
        if self.at + size > len(self.data):
            raise EOFError
        self.at += size
        return self.data[self.at - size : self.at]

    def values(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(layout, self.take(struct.calcsize(layout)))

    def span(self) -> Span | None:
        start, end = self.values(">2d")
        return (start, end) if isfinite(start) and isfinite(end) else None

    def text(self) -> str:
        (size,) = self.values(">H")
        if size != WIDE:
            return self.take(size).decode("latin-1")
        # The length counts code points, so each high surrogate brings one more unit with it.
        (missing,) = self.values(">H")
        pieces = []
        while missing:
            pieces.append(self.take(2 * missing))
            missing = sum(0xD8 <= byte <= 0xDB for byte in pieces[-1][::2])
        return b"".join(pieces).decode("utf-16-be", "replace")


def read(source: Source) -> Annotation:
    span, drafts = parse(source)
    return Annotation(tuple(draft.tier() for draft in drafts), span=span)


def parse(source: Source) -> tuple[Span | None, list[TierBuilder]]:
    """The grid's span and its tiers. A heading's places are those of its name, its span and its number of items."""
    cursor = _Cursor(source.data)
    try:
        span = cursor.span()
        declared = cursor.values(">i")[0] if cursor.values(">?")[0] else 0
    except EOFError:
        raise source.error("the file ends inside the TextGrid's heading", rule=TRUNCATED) from None
    drafts: list[TierBuilder] = []
    while len(drafts) < declared:
        if not _read_tier(source, cursor, drafts, declared):
            break
    else:
        if rest := len(source.data[cursor.at :].rstrip(b"\0")):
            source.report(WRONG_COUNT, f"{count(rest, 'byte')} after the last declared item could not be read")
    return span, drafts


def _read_tier(source: Source, cursor: _Cursor, drafts: list[TierBuilder], tiers: int) -> bool:
    """Add the next tier to `drafts`. False if nothing can be read after it."""
    try:
        class_name = cursor.take(cursor.take(1)[0]).decode("latin-1")
        if class_name not in KINDS:
            message = f"tier {len(drafts) + 1} has the unknown class {excerpt(class_name)}; the rest is left out"
            source.report(DAMAGED, message)
            return False
        start = cursor.at
        draft = TierBuilder(cursor.text(), KINDS[class_name], cursor.span())
        (declared,) = cursor.values(">i")
        draft.heading = (start, cursor.at - 20), (cursor.at - 20, cursor.at - 4), (cursor.at - 4, cursor.at)
    except EOFError:
        source.report(TRUNCATED, tiers_cut_short(drafts, tiers))
        return False
    drafts.append(draft)
    try:
        for _ in range(declared):
            start, middle = cursor.at, cursor.at + 8 * draft.width
            times, label = cursor.values(f">{draft.width}d"), cursor.text()
            if all(map(isfinite, times)):
                draft.add(times[0], times[-1], label)
                draft.places.append(((start, middle), (middle, cursor.at)))
            else:
                source.report(DAMAGED, f"tier {draft.name!r}: {excerpt(label)} has no usable time, and is left out")
    except EOFError:
        source.report(TRUNCATED, draft.cut_short(declared))
        return False
    return True
