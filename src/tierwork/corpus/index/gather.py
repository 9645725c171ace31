"""Gathering recordings' tiers into the index's tables.

A layer holds the items of all tiers of one name (`tier:ORT`), or of one role (`words`). Its tables are:

- `items`: label, start, end, timing, speaker, `joined` (the item follows the row before), and `@name` attributes;
- `parts`: for each tier, its kind, the role it plays, its tolerance, and whether it describes the whole recording;
- `links` to another layer: positions among the recording's rows of the upper layer and of the lower.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from typing import Any, get_args

import numpy as np

from tierwork.corpus.index.columns import Key, Table, Tables, Text
from tierwork.model.clock import tolerance
from tierwork.model.tier import Tier, Timing

TIMINGS: tuple[Timing, ...] = get_args(Timing)
"""By their codes, from the most exact."""

Place = tuple[str, int]
"""A tier's layer, and the position of its first item among the recording's rows there."""

_TIMING_CODES = {timing: code for code, timing in enumerate(TIMINGS)}
_NUMBERS = {
    "recording": np.int32,
    "start": np.float64,
    "end": np.float64,
    "timing": np.int8,
    "upper": np.int32,
    "lower": np.int32,
    "tolerance": np.float64,
    "whole": np.bool_,
    "wide": np.bool_,
    "signature": np.uint64,
}


class _Draft:
    """A table that is still lists."""

    def __init__(self) -> None:
        self.size = 0
        self.recordings: list[int] = []
        self.sizes: list[int] = []
        self.breaks: list[int] = []
        self.columns: dict[str, list[Any]] = defaultdict(list)

    def extend(self, recording: int, size: int, columns: Mapping[str, Iterable[Any]]) -> None:
        for name, values in columns.items():
            column = self.columns[name]
            if len(column) < self.size:
                column += [None] * (self.size - len(column))
            column += values
        self.recordings.append(recording)
        self.sizes.append(size)
        self.size += size

    def finish(self) -> Table:
        table: Table = {"recording": np.repeat(np.array(self.recordings, np.int32), self.sizes)}
        for name, values in self.columns.items():
            values += [None] * (self.size - len(values))
            table[name] = np.array(values, _NUMBERS[name]) if name in _NUMBERS else Text.of(values)
        if "label" in table:
            joined = np.ones(self.size + 1, dtype=bool)
            joined[self.breaks] = False
            table["joined"] = joined[:-1]
        return table


class Gatherer:
    def __init__(self) -> None:
        self._drafts: dict[Key, _Draft] = defaultdict(_Draft)
        self._recording = -1
        self._filled: dict[str, int] = {}

    def begin(self, recording: int) -> None:
        """Start on the recording with this number, which is higher than the last."""
        self._recording, self._filled = recording, {}

    def add_row(self, table: str, **cells: object) -> None:
        self._drafts[table,].extend(self._recording, 1, {name: (value,) for name, value in cells.items()})

    def add_tier(
        self,
        layer: str,
        tier: Tier,
        *,
        plays: str | None = None,
        attrs: Mapping[str, Sequence[str | None]] | None = None,
        labels: Sequence[str] | None = None,
        keep: Sequence[bool] | None = None,
        breaks: Iterable[int] = (),
    ) -> Place:
        """Add a tier's items, or those to `keep`, with further `attrs` or other `labels`.

        `breaks` are the positions, among those kept, of items that a sequence does not reach from the one before.
        """
        size = len(tier.labels)
        if tier.timings or not tier.is_timed:
            timings = list(map(_TIMING_CODES.__getitem__, tier.timings or map(tier.timing_at, range(size))))
        else:
            timings = [0] * size
        columns: dict[str, Sequence[Any]] = {
            "label": tier.labels if labels is None else labels,
            "start": tier.starts,
            "end": tier.ends,
            "timing": timings,
            "speaker": tier.speakers or [tier.attrs.get("speaker")] * size,
        }
        for name, column in (*tier.item_attrs.items(), *(attrs or {}).items()):
            columns[f"@{name}"] = column
        if keep is not None and not all(keep):
            size = sum(keep)
            first = keep.index(True) if size else 0
            is_one_run = all(keep[first : first + size])  # As it is where only the ends are pauses.
            columns = {
                name: column[first : first + size] if is_one_run else list(compress(column, keep))
                for name, column in columns.items()
            }

        items = self._drafts["items", layer]
        items.breaks += [items.size, *(items.size + position for position in breaks)]
        items.extend(self._recording, size, columns)
        whole = tier.attrs.get("scope") == "recording"
        part = {"kind": (tier.kind,), "plays": (plays,), "tolerance": (tolerance(tier.rate),), "whole": (whole,)}
        self._drafts["parts", layer].extend(self._recording, 1, part)
        first = self._filled.get(layer, 0)
        self._filled[layer] = first + size
        return layer, first

    def add_links(self, kind: str, upper: Place, lower: Place, uppers: Sequence[int], lowers: Sequence[int]) -> None:
        columns = {
            name: [first + item for item in items] if first else items
            for name, (_, first), items in (("upper", upper, uppers), ("lower", lower, lowers))
        }
        if uppers and upper[0] != lower[0]:
            self._drafts["links", upper[0], lower[0], kind].extend(self._recording, len(uppers), columns)

    def finish(self) -> Tables:
        return {key: draft.finish() for key, draft in self._drafts.items()}
