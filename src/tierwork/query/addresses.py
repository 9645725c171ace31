"""Finding the item of a recording's annotation that a row of the index stands for."""

from collections.abc import Iterable
from copy import copy
from functools import cached_property
from math import isnan
from typing import Any, cast

import numpy as np

from tierwork.base.errors import UsageError
from tierwork.corpus.recording import RecordingReader
from tierwork.corpus.speaker_channels import ChannelOption, SpeakerChannels, check_channel_option
from tierwork.index.columns import RowNumbers
from tierwork.index.layers import RAW, Index, Layer, layer_key
from tierwork.index.signature import UNSETTLED, signature_of
from tierwork.model.arguments import require_type
from tierwork.model.found_position import found_position
from tierwork.model.tier import Tier
from tierwork.query.catalogue import View
from tierwork.query.patterns import TierUnion

Address = tuple[str | int, int]
"""A tier, by name or by position where two have one name, and the position of an item in it. Both count from 0."""


def recording_ids(given: object) -> list[str]:
    """The ids that a user gave as text, as recordings or as hits in them, be it one or several."""
    is_several = isinstance(given, Iterable) and not isinstance(given, str)
    ids: list[Any] = []
    for each in cast("Iterable[object]", given) if is_several else [given]:
        is_hit = hasattr(type(each), "address")
        id = getattr(each, "recording" if is_hit else "id", each)
        if not (is_hit and id is None):  # A requery may have found nothing for a hit.
            require_type(id, str, "a recording is chosen by its id, by itself or by a hit")
            ids.append(id)
    return list(dict.fromkeys(ids))


class ItemFinder:
    """Finds the items behind the rows of a tier, a role or a pattern. It keeps the last recording that it read."""

    def __init__(self, index: Index, view: View) -> None:
        self._index, self._view = index, view
        self._last_read: tuple[int, RecordingReader] | None = None
        self._last_channels: tuple[RecordingReader, ChannelOption, SpeakerChannels] | None = None

    def reader(self, id: str) -> RecordingReader:
        """A reader of a recording's files as they are now."""
        reader = self._index.corpus.reader(id)
        signature = signature_of(reader.recording)
        if self._last_read:
            last_signature, last_reader = self._last_read
            if last_reader.recording is reader.recording and signature == last_signature != UNSETTLED:
                return last_reader
        self._last_read = signature, reader
        return reader

    def channels(self, id: str, channel: ChannelOption) -> SpeakerChannels:
        """Which channel each speaker of a recording is on, given the user's choice."""
        reader = self.reader(id)
        if self._last_channels is None or self._last_channels[1] != channel:
            check_channel_option(self._index.corpus, channel)
        if self._last_channels is None or self._last_channels[:2] != (reader, channel):
            self._last_channels = reader, copy(channel), SpeakerChannels(reader, channel)
        return self._last_channels[2]

    def address(self, row: int) -> Address:
        """The tier and the item of a row. Raises `UsageError` if there is none."""
        reader, position, item = self._locate(row)
        names = [tier.name for tier in reader.annotation.tiers]
        found = found_position(item, reader.annotation.tiers[position], reader.recording.id)
        return names[position] if names.count(names[position]) == 1 else position, found

    def attribute(self, row: int) -> str | None:
        """The attribute of the item that holds the row's text, or None if its label does."""
        key = self._view.layer.key
        if key not in ("utterances", "words", "phones"):
            return self._view.attribute
        reader, position, _ = self._locate(row)
        return next((part.attribute for part in getattr(reader.roles, key) if part.position == position), None)

    def _locate(self, row: int) -> tuple[RecordingReader, int, int]:
        """The reader of a row's recording, and the positions of its tier and its item there."""
        layer, row = self.source_of(row)
        if not layer.key.startswith(RAW):
            raise UsageError(
                f"no tier of {self._index.ids[layer.recording[row]]} has this hit of {layer.name} as an item, since it "
                "is worked out from other text; search the tier that holds the text"
            )
        recording = int(layer.recording[row])
        reader = self.reader(self._index.ids[recording])
        # A layer holds all of a recording's tiers of one name, end to end.
        item = row - int(layer.first_rows[recording])
        for position, tier in enumerate(reader.annotation.tiers):
            if layer_key(tier.name) == layer.key:
                if 0 <= item < len(tier) and _is_same_item(tier, item, layer, row):
                    return reader, position, item
                item -= len(tier)
        raise UsageError(f"{layer.name} of {reader.recording.id} has changed since the search; search again")

    def source_of(self, row: int) -> tuple[Layer, int]:
        """The layer of the tier that a row was taken from and its row there, or its own if no tier has it."""
        layer = self._view.layer
        if layer.key.startswith(RAW):
            return layer, row
        if isinstance(layer, TierUnion):
            member = layer.members[layer.tiers.codes[row]].layer
            return member, int(member.first_rows[layer.recording[row]] + layer.positions[row])
        for source, rows in self._role_sources:
            if rows[row] >= 0:
                return source, int(rows[row])
        return layer, row

    @cached_property
    def _role_sources(self) -> list[tuple[Layer, RowNumbers]]:
        """Each tier that plays the role, with its row for each of the role's rows, or -1."""
        role, sources = self._view.layer, []
        for upper, lower, kind in self._index.links:
            if upper == role.key and kind == "same":
                role_rows, tier_rows = self._index.pairs(upper, lower, kind)
                rows = np.full(len(role), -1, np.int64)
                rows[role_rows] = tier_rows
                sources.append((self._index.layers[lower], rows))
        return sources


def _is_same_item(tier: Tier, item: int, layer: Layer, row: int) -> bool:
    """Whether an item is still the one that was indexed, which it is even if it was relabelled or moved a little."""
    start, end, old_start, old_end = tier.starts[item], tier.ends[item], layer.start[row], layer.end[row]
    has_label = [tier.labels[item]] == layer.text()[row : row + 1].tolist()
    if start is None or end is None or isnan(old_start) or isnan(old_end) or tier.timing_at(item) == "bounded":
        return has_label
    return bool((start, end) == (old_start, old_end) or (has_label and start < old_end and old_start < end))
