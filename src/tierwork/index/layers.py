"""Reading the index: layers of items, and the links between them."""

import json
from collections.abc import Callable
from copy import copy
from functools import cached_property
from typing import Any, get_args
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from tierwork.base.findings import Finding
from tierwork.corpus.census import described_speakers, people_of
from tierwork.corpus.opened import OpenedCorpus
from tierwork.corpus.roles import ROLES
from tierwork.corpus.speakers.identity import People, are_ids_already
from tierwork.index.columns import Mask, RowNumbers, Table, Tables, TextColumn, leading, numbers, strings
from tierwork.model.clock import EPSILON
from tierwork.model.reference import Speaker
from tierwork.model.tier import Timing

RAW = "tier:"
"""What the name of a raw tier's layer starts with."""


def layer_key(tier_name: str) -> str:
    """The key of a tier's layer. Names that differ only in the form of their accents are one."""
    return RAW + normalize("NFC", tier_name)


TIMINGS: tuple[Timing, ...] = get_args(Timing)
"""By their codes, from the most exact."""

Identify = Callable[[Table], TextColumn]
"""Gives the speaker's id in the corpus for each row of a table that has the speakers' labels."""

_NO_ITEMS: Table = {
    **{name: np.zeros(0, dtype) for name, dtype in (("recording", "i4"), ("timing", "i1"), ("joined", "?"))},
    **{name: np.zeros(0) for name in ("start", "end", "tolerance")},
    "whole": np.zeros(0, bool),
}


def durations(start: NDArray[np.float64], end: NDArray[np.float64], timing: NDArray[Any]) -> NDArray[np.float64]:
    """The seconds from each start to its end, or NaN for an item that has only a window.

    Rounding makes a duration of 800 samples at 8 kHz equal 0.1 wherever in the file it lies.
    """
    return np.where(timing < TIMINGS.index("bounded"), np.round(end - start, 9), np.nan)


class Layer:
    """All items of the tiers of one name, or of one role, by recording and then in their tier's order."""

    def __init__(self, key: str, tables: Tables, recordings: int, identify: Identify | None = None) -> None:
        self.key = key
        self._identify = identify
        self._items = tables.get(("items", key), _NO_ITEMS)
        self._parts = tables.get(("parts", key), _NO_ITEMS)
        self._recordings = recordings
        self.recording: NDArray[np.int32] = numbers(self._items, "recording")
        self.start: NDArray[np.float64] = numbers(self._items, "start")
        self.end: NDArray[np.float64] = numbers(self._items, "end")
        self.timing: NDArray[np.int8] = numbers(self._items, "timing")
        self.attributes = [name[1:] for name in self._items if name.startswith("@")]

    def __len__(self) -> int:
        return len(self.recording)

    @property
    def name(self) -> str:
        """What a query calls it."""
        name = self.key.removeprefix(RAW)
        return self.key if name in ROLES else name

    def text(self, attribute: str | None = None) -> TextColumn:
        """The labels, or an attribute's values."""
        return strings(self._items, "label" if attribute is None else f"@{attribute}")

    @cached_property
    def speaker(self) -> TextColumn:
        """The id of each row's speaker."""
        return self._identify(self._items) if self._identify else strings(self._items, "speaker")

    @cached_property
    def joined(self) -> Mask:
        """For each row, whether a sequence reaches it from the row before.

        A change of speaker ends a sequence, except among utterances and on a tier as its file has it.
        """
        follows: Mask = numbers(self._items, "joined")
        if self.key.startswith(RAW) or self.key == "utterances" or len(self.speaker.values) < 2:
            return follows
        codes = self.speaker.codes
        changes = np.flatnonzero(follows[1:] & (codes[1:] != codes[:-1])) + 1
        if not len(changes):
            return follows
        # An item whose speaker is unknown goes with the last speaker before it.
        last_known = np.maximum.accumulate(np.where((codes >= 0) | ~follows, np.arange(len(codes)), 0))
        before, after = codes[last_known[changes - 1]], codes[changes]
        joined = follows.copy()
        joined[changes[(before >= 0) & (after >= 0) & (before != after)]] = False
        return joined

    @cached_property
    def first_rows(self) -> RowNumbers:
        """For each recording, and for the one after the last, the row at which its items begin."""
        return np.searchsorted(self.recording, np.arange(self._recordings + 1, dtype=np.int32))

    @cached_property
    def runs(self) -> RowNumbers:
        """For each row, a number that it shares with the rows that a sequence can reach from it."""
        return np.cumsum(~self.joined)

    @cached_property
    def tolerance(self) -> NDArray[np.float64]:
        """For each recording, the seconds by which its boundaries may be off: half a tick of their grid."""
        return self._by_recording("tolerance", EPSILON)

    @cached_property
    def whole(self) -> Mask:
        """For each recording, whether the layer describes all of it."""
        return self._by_recording("whole", False)

    def plays(self, role: str) -> bool:
        """Whether any of the layer's tiers plays a role."""
        return role in strings(self._parts, "plays").values

    def _by_recording(self, name: str, default: Any) -> NDArray[Any]:
        """For each recording, the greatest value that its tiers have in a column of `parts`."""
        values = np.full(self._recordings, default)
        np.maximum.at(values, numbers(self._parts, "recording"), numbers(self._parts, name))
        return values


class Index:
    """The items of a corpus as layers of columns, with the links between the layers and the speakers."""

    def __init__(
        self,
        corpus: OpenedCorpus,
        tables: Tables,
        findings: list[Finding],
        size: int | None = None,
        identify: Identify | None = None,
    ) -> None:
        self.corpus = corpus
        self.subset: OpenedCorpus | None = None
        """The part of the corpus in which hits count, if not all of it."""
        self.identify = identify or self._ids_of_labels
        self.recordings = corpus.by_position() if size is None else corpus.by_position()[:size]
        self._tables, self._findings = tables, findings
        keys = (*ROLES, *(key[1] for key in tables if key[0] == "parts"))
        self.layers = {key: Layer(key, tables, len(self.recordings), self.identify) for key in keys}
        self.links: list[tuple[str, str, str]] = [(key[1], key[2], key[3]) for key in tables if key[0] == "links"]
        """The upper layer, the lower layer and the kind of each set of links."""

    @cached_property
    def ids(self) -> list[str]:
        """The id of each recording."""
        table = self._tables.get(("recordings",), _NO_ITEMS)
        return [id or "" for id in strings(table, "id").tolist()]

    def leading(self, recordings: int) -> "Index":
        """The index of just the first recordings. Its rows have the same numbers."""
        return Index(self.corpus, leading(self._tables, recordings), [], recordings, self.identify)

    def for_subset(self, subset: OpenedCorpus) -> "Index":
        """The same index, for searching a subset. Names and ids mean what they mean in the whole corpus."""
        index = copy(self)
        index.subset = subset
        vars(index).pop("findings", None)
        return index

    def in_subset(self, layer: Layer, rows: RowNumbers) -> Mask:
        """For each of these rows of a layer, whether its recording and its speaker belong to the subset."""
        subset = self.subset or self.corpus
        ids = {recording.id for recording in subset.recordings.values()}
        speakers = [None, *layer.speaker.values]
        # Each pair of a recording and a speaker is judged once.
        pairs = layer.recording[rows].astype(np.int64) * len(speakers) + layer.speaker.codes[rows] + 1
        distinct, places = np.unique(pairs, return_inverse=True)
        verdicts = []
        for pair in distinct.tolist():
            recording, speaker = self.ids[pair // len(speakers)], speakers[pair % len(speakers)]
            verdicts.append(recording in ids and subset.chosen_speakers.includes(recording, speaker))
        return np.array(verdicts, dtype=bool)[places]

    def pairs(self, upper: str, lower: str, kind: str) -> tuple[RowNumbers, RowNumbers]:
        """The upper and the lower row of each link of a kind between two layers.

        There are none if no recording has such links.
        """
        table = self._tables.get(("links", upper, lower, kind))
        if table is None:
            return np.zeros(0, np.int64), np.zeros(0, np.int64)
        recording = numbers(table, "recording")
        return (
            self.layers[upper].first_rows[recording] + numbers(table, "upper"),
            self.layers[lower].first_rows[recording] + numbers(table, "lower"),
        )

    def having(self, upper: str, lower: str, kind: str) -> Mask:
        """For each recording, whether it has such links."""
        has = np.zeros(len(self.recordings), dtype=bool)
        has[numbers(self._tables["links", upper, lower, kind], "recording")] = True
        return has

    @cached_property
    def speakers(self) -> dict[str, Speaker]:
        """The speakers by id, with what the tables and the annotations say of them."""
        table = self._tables.get(("speakers",))
        if not table:
            return {}
        rows = dict.fromkeys(zip(self.identify(table).tolist(), strings(table, "attrs").tolist(), strict=True))
        return described_speakers(self.corpus, ((id, json.loads(attrs)) for id, attrs in rows if id and attrs))

    def speakers_by_recording(self) -> list[list[str]]:
        """For each recording, the ids of those who speak in it, in order of id."""
        table = self._tables.get(("speakers",), _NO_ITEMS)
        found: list[set[str]] = [set() for _ in self.recordings]
        for recording, id in zip(numbers(table, "recording").tolist(), self.identify(table).tolist(), strict=True):
            if id:
                found[recording].add(id)
        return [sorted(ids) for ids in found]

    @cached_property
    def _labels_are_ids(self) -> bool:
        """Whether each label is its speaker's id, as in most corpora."""
        labels = strings(self._tables.get(("speakers",), _NO_ITEMS), "speaker")
        return are_ids_already(list(filter(None, labels.values)), self.corpus.layout)

    @cached_property
    def people(self) -> People:
        """The corpus's speakers, with which labels in which recordings are one person."""
        table = self._tables.get(("speakers",), _NO_ITEMS)
        labels = strings(table, "speaker")
        heard: list[list[str]] = [[] for _ in self.recordings]
        for recording, label in zip(numbers(table, "recording").tolist(), labels.tolist(), strict=True):
            heard[recording] += [label] if label else []
        return people_of(self.corpus, zip(self.recordings, heard, strict=True))

    def _ids_of_labels(self, table: Table) -> TextColumn:
        """The speaker's id for each row. Labels are what is stored, since an id depends on the other recordings."""
        labels, recordings = strings(table, "speaker"), numbers(table, "recording")
        if self._labels_are_ids or not len(labels):
            return labels
        is_new = np.append(True, (labels.codes[1:] != labels.codes[:-1]) | (recordings[1:] != recordings[:-1]))
        firsts = np.flatnonzero(is_new)
        runs = zip(recordings[firsts].tolist(), labels[firsts].tolist(), strict=True)
        ids = TextColumn.of([label and self.people.id_of(self.ids[recording], label) for recording, label in runs])
        return ids[np.cumsum(is_new, dtype=np.int64) - 1]

    @cached_property
    def findings(self) -> tuple[Finding, ...]:
        """The errors and warnings of the files that were searched, which may make a result incomplete."""
        table = self._tables.get(("findings",))
        stored = [Finding(**json.loads(text or "")) for text in strings(table, "finding").tolist()] if table else []
        corpus = self.subset or self.corpus
        if self.subset:
            ids = {None, *(recording.id for recording in corpus.recordings.values())}
            stored = [finding for finding in stored if finding.recording in ids]
        listed = (finding for finding in corpus.listing.findings if finding.severity != "note")
        return (*listed, *stored, *self._findings)
