"""The recordings of a large corpus, packed so that each becomes an object only while it is used."""

from bisect import bisect_right
from collections.abc import Collection, ItemsView, Iterable, Iterator, Mapping, Sequence, ValuesView
from typing import Any, NamedTuple

from tierwork.base.bulk.blocks import BLOCK, PackedBlocks, in_blocks
from tierwork.base.names import fold
from tierwork.corpus.recording_files import RecordingFiles

TRANSCRIPT = "transcript"
"""The tier that a row about a whole recording gives."""


class RecordingsBlock(NamedTuple):
    """Consecutive recordings. Clips, which have one audio file and at most a row of a table, are in columns."""

    others: dict[int, RecordingFiles]
    """The recordings that are no clips, by their position in the block. The columns have nothing there."""
    ids: Sequence[str] = ()
    audio: Sequence[str] = ()
    texts: Sequence[str | None] = ()
    tables: Sequence[str | None] = ()
    lines: Sequence[int | None] = ()
    attrs: Mapping[str, Sequence[str | None]] = {}


class PackedRecordings(Mapping[str, RecordingFiles]):
    """A corpus's recordings by folded id, in order.

    One that is looked up by its id stays in memory, so that a change to it lasts, as when an edit adds an overlay.
    """

    def __init__(self, packed: Sequence[RecordingFiles], first_keys: list[str], *, are_transcribed: bool) -> None:
        self._packed, self._first_keys = packed, first_keys
        self._held: dict[str, RecordingFiles] = {}
        self.are_transcribed = are_transcribed
        """Whether every recording has both audio and something that annotates it."""

    @classmethod
    def from_blocks(
        cls, blocks: Iterable[RecordingsBlock], first_keys: list[str], size: int, *, are_transcribed: bool
    ) -> "PackedRecordings":
        """Pack blocks that have `size` recordings in all. `first_keys` has the folded id with which each begins."""
        return cls(PackedBlocks.of(blocks, _recordings_in, size), first_keys, are_transcribed=are_transcribed)

    @classmethod
    def of(cls, recordings: Mapping[str, RecordingFiles]) -> "PackedRecordings":
        """The same recordings, packed if they are not yet."""
        if isinstance(recordings, cls):
            return recordings
        blocks = (RecordingsBlock(dict(enumerate(block))) for block in in_blocks(recordings.values()))
        are_transcribed = all(each.is_transcribed for each in recordings.values())
        return cls.from_blocks(blocks, list(recordings)[::BLOCK], len(recordings), are_transcribed=are_transcribed)

    def __len__(self) -> int:
        return len(self._packed)

    def __iter__(self) -> Iterator[str]:
        return (fold(recording.id) for recording in self._packed)

    def __contains__(self, key: object) -> bool:
        return isinstance(key, str) and self._find(key) is not None

    def __getitem__(self, key: str) -> RecordingFiles:
        if (recording := self._find(key)) is None:
            raise KeyError(key)
        return self._held.setdefault(key, recording)

    def values(self) -> ValuesView[RecordingFiles]:
        return _Values(self)

    def items(self) -> ItemsView[str, RecordingFiles]:
        return _Items(self)

    def by_position(self) -> Sequence[RecordingFiles]:
        """The recordings by position. Unless one was changed, they stay packed on their way to other processes."""
        if all(recording == self._unpacked(key) for key, recording in self._held.items()):
            return self._packed
        return list(self.values())

    def _find(self, key: str) -> RecordingFiles | None:
        """The recording with this folded id, or None."""
        if key in self._held:
            return self._held[key]
        recording = self._unpacked(key)
        return recording and recording.copy()

    def _unpacked(self, key: str) -> RecordingFiles | None:
        """The recording with this folded id as it was packed, or None."""
        first = (bisect_right(self._first_keys, key) - 1) * BLOCK
        if first < 0:
            return None
        last = min(first + BLOCK, len(self))
        at = bisect_right(self._packed, key, first, last, key=lambda recording: fold(recording.id)) - 1
        return self._packed[at] if fold(self._packed[at].id) == key else None

    def _each(self) -> Iterator[RecordingFiles]:
        """Yield the recordings, with the changes that were made to them."""
        for recording in self._packed:
            yield self._held.get(fold(recording.id), recording) if self._held else recording


class _Values(ValuesView[RecordingFiles]):
    _mapping: Any

    def __iter__(self) -> Iterator[RecordingFiles]:
        yield from self._mapping._each()


class _Items(ItemsView[str, RecordingFiles]):
    _mapping: Any

    def __iter__(self) -> Iterator[tuple[str, RecordingFiles]]:
        return ((fold(recording.id), recording) for recording in self._mapping._each())


def by_position(recordings: Mapping[str, RecordingFiles]) -> Sequence[RecordingFiles]:
    """A corpus's recordings by position, packed if they are."""
    return recordings.by_position() if isinstance(recordings, PackedRecordings) else list(recordings.values())


def untranscribed(recordings: Mapping[str, RecordingFiles]) -> Collection[RecordingFiles]:
    """The recordings that lack audio, or anything that annotates it."""
    if isinstance(recordings, PackedRecordings) and recordings.are_transcribed:
        return ()
    return [each for each in recordings.values() if not each.is_transcribed]


def _recordings_in(block: RecordingsBlock) -> list[RecordingFiles]:
    """The recordings of a block, as objects."""
    if not block.ids:
        return list(block.others.values())
    names, attributes = (
        list(block.attrs),
        zip(*block.attrs.values(), strict=True) if block.attrs else [()] * len(block.ids),
    )
    rows = zip(block.ids, block.audio, block.texts, block.tables, block.lines, attributes, strict=True)
    recordings = [
        RecordingFiles(
            id,
            {name: value for name, value in zip(names, values, strict=True) if value is not None},
            [(audio, 0)],
            texts={} if text is None else {TRANSCRIPT: (text, table, line)},
        )
        for id, audio, text, table, line, values in rows
    ]
    for position, recording in block.others.items():
        recordings[position] = recording
    return recordings
