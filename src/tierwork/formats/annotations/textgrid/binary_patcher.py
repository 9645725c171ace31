"""Edits made in the bytes of a binary TextGrid."""

import struct
from collections.abc import Iterator, Sequence

from tierwork.base.errors import WriteError
from tierwork.formats.annotations.textgrid import binary
from tierwork.formats.annotations.textgrid.edits import GridEdits, TierEdits
from tierwork.formats.annotations.textgrid.layers import PraatItem
from tierwork.formats.annotations.textgrid.parts import CLASSES, ItemPosition, TierBuilder
from tierwork.formats.source import Source
from tierwork.model.annotation import Annotation
from tierwork.model.tier import Kind

_SPAN = len(binary.MAGIC), len(binary.MAGIC) + 16
_TIER_COUNT = _SPAN[1] + 1, _SPAN[1] + 5

_Change = tuple[ItemPosition, bytes]


def patch_binary(source: Source, stated: Annotation, edits: GridEdits) -> bytes:
    _, drafts = binary.parse(Source(source.path, source.data))
    changes: list[_Change] = []
    if stated.span and edits.span != stated.span:
        changes.append((_SPAN, struct.pack(">2d", *edits.span)))
    for tier, its_edits in edits.tiers.items():
        changes += _tier_changes(source.data, drafts[tier], its_edits)
    if edits.added:
        if stated.findings or not drafts:
            raise WriteError(f"{source.path} is not saved: it is damaged or has no tiers, so none can be added")
        end = (drafts[-1].places or [drafts[-1].heading])[-1][-1][1]
        changes.append(_new_count(source.data, _TIER_COUNT, len(edits.added)))
        changes += [((end, end), _new_tier(added)) for added in edits.added]
    pieces, copied = [], 0
    for (start, end), data in sorted(changes, key=lambda change: change[0]):
        pieces += [source.data[copied:start], data]
        copied = end
    return b"".join([*pieces, source.data[copied:]])


def _tier_changes(data: bytes, draft: TierBuilder, edits: TierEdits) -> Iterator[_Change]:
    name, span, size = draft.heading
    if edits.name != draft.name:
        yield name, _text(edits.name)
    if draft.span and edits.span != draft.span:
        yield span, struct.pack(">2d", *edits.span)
    yield _new_count(data, size, edits.growth)
    for item, row in edits.changed.items():
        times, label = draft.places[item]
        yield times, _times(row, draft.kind)
        if row[2] != draft.labels[item]:
            yield label, _text(row[2])
    for item in edits.deleted:
        yield from ((place, b"") for place in draft.places[item])
    for item, rows in edits.inserted.items():
        _, end = draft.places[item - 1][-1] if item else size
        yield (end, end), _items(rows, draft.kind)


def _new_count(data: bytes, place: ItemPosition, growth: int) -> _Change:
    (declared,) = struct.unpack_from(">i", data, place[0])
    return place, struct.pack(">i", declared + growth)


def _new_tier(edits: TierEdits) -> bytes:
    class_name = CLASSES[edits.old.kind].encode()
    heading = bytes([len(class_name)]) + class_name + _text(edits.name) + struct.pack(">2di", *edits.span, edits.growth)
    return heading + _items(edits.new_rows, edits.old.kind)


def _items(rows: Sequence[PraatItem], kind: Kind) -> bytes:
    return b"".join(_times(row, kind) + _text(row[2]) for row in rows)


def _times(row: PraatItem, kind: Kind) -> bytes:
    return struct.pack(">2d", *row[:2]) if kind == "interval" else struct.pack(">d", row[0])


def _text(text: str) -> bytes:
    if len(text) >= binary.WIDE:
        raise WriteError(f"a label in a binary TextGrid may have {binary.WIDE - 1:,} characters at most")
    if text.isascii():
        return struct.pack(">H", len(text)) + text.encode()
    return struct.pack(">2H", binary.WIDE, len(text)) + text.encode("utf-16-be")
