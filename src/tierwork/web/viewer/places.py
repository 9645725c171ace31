"""Where a hit or a finding lies in the signal view."""

import re
from bisect import bisect_right
from dataclasses import replace

from tierwork.base.errors import UsageError
from tierwork.base.findings import Finding
from tierwork.base.json_values import Json
from tierwork.base.names import fold
from tierwork.corpus.opened import OpenedCorpus
from tierwork.corpus.recording import RecordingReader
from tierwork.corpus.roles import ROLES
from tierwork.index.build import index_batch
from tierwork.index.layers import Index, Layer, layer_key
from tierwork.model.tier import Item
from tierwork.picture.findings import described_finding
from tierwork.query.catalogue import Catalogue

_HIT = re.compile(r"(.+):(\d{1,9})(?:-(\d{1,9}))?", re.DOTALL)


def place_of_hit(corpus: OpenedCorpus, hit: str) -> Json:
    """The recording, times and item of a hit, from an id such as `US10010001:phones:7-8`.

    Only that recording is read.
    """
    parts = _HIT.fullmatch(hit)
    both = parts[1] if parts else ""
    # Recordings and tiers may both have colons in their names.
    cut = next((n for n in reversed(range(len(both))) if both[n] == ":" and fold(both[:n]) in corpus.recordings), None)
    if not parts or cut is None:
        raise UsageError(f"{hit!r} is not the id of a hit in this corpus")
    reader = corpus.reader(both[:cut])
    alone = replace(corpus, recordings={fold(reader.recording.id): reader.recording})
    index = Index(alone, index_batch(corpus.layout, [reader.recording]), [])
    layer = Catalogue(index).view(both[cut + 1 :]).layer
    first, last = int(parts[2]) - 1, int(parts[3] or parts[2]) - 1
    if not 0 <= first <= last < len(layer):
        raise UsageError(f"{hit} is not there: {layer.name} now has {len(layer):,} items in this recording")
    start, end = layer.start.item(first), layer.end.item(last)
    times = {"start": start, "end": end} if start <= end else {}
    return {
        "recording": reader.recording.id,
        "sequence": last > first,
        **times,
        **_item_of(index, layer, first, reader),
    }


def _item_of(index: Index, layer: Layer, row: int, reader: RecordingReader) -> Json:
    """The `tier` and `item` in the recording's own tiers that a row of the index stands for. Empty if there is none."""
    key = layer.key
    for upper, lower, kind in index.links if key in ROLES else ():
        if (upper, kind) == (layer.key, "same"):
            uppers, lowers = index.pairs(upper, lower, kind)
            if row in uppers:
                key, row = lower, int(lowers[uppers == row][0])
                break
    for position, tier in enumerate(reader.annotation.tiers):
        if layer_key(tier.name) == key:
            if row < len(tier):
                return {"tier": position, "item": row}
            row -= len(tier)
    return {}


def place_of_finding(finding: Finding, reader: RecordingReader) -> Json:
    """The item on the finding's line, or the seconds that it names, or failing those the last item before its line."""
    place: Json = {"recording": reader.recording.id, "finding": described_finding(finding, reader)}
    if finding.start is not None:
        start, end = sorted((finding.start, finding.start if finding.end is None else finding.end))
        place |= {"start": start, "end": end}
    near = [
        (tier.lines[at - 1], position, at - 1)
        for position, tier in enumerate(reader.annotation.tiers)
        if finding.line and reader.assembly.sources[position] == finding.path
        if (at := bisect_right(tier.lines, finding.line))
    ]
    if near and (max(near)[0] == finding.line or finding.start is None):
        _, position, item = max(near)
        place["tier"] = position
        if not _lies_beside(reader.annotation.tiers[position][item], place):
            place["item"] = item
    return place


def _lies_beside(item: Item, place: Json) -> bool:
    """Whether the place is a stretch outside the item, as a gap is, though its finding gives the next item's line."""
    if item.start is None or item.end is None or place.get("start") == place.get("end") or item.start >= item.end:
        return False
    return bool(item.start >= place["end"] or item.end <= place["start"])
