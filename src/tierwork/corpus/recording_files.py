"""The files of one recording."""

import re

from msgspec import Struct
from msgspec.structs import astuple, replace

from tierwork.audio.containers.headerless import Headerless
from tierwork.base.findings import Finding
from tierwork.corpus.layout.schema import Annotations
from tierwork.corpus.records.items import RecordsFile, TimedRecords
from tierwork.model.annotation import Annotation

_UNSAFE = re.compile(r"[\\\0-\x1f]|(?<![^/])\.{0,2}(?![^/])")


def safe_id(name: str) -> str:
    """A name from inside a file as an id, after which files are named: it must not lead out of their folder.

    >>> safe_id("f1/a.1"), safe_id("/../a")
    ('f1/a.1', '_/_/a')
    """
    return _UNSAFE.sub("_", name)


class RecordingFiles(Struct):
    """The files of one recording, in the layout's order of kinds, and what their names say."""

    id: str
    attrs: dict[str, str]
    signals: list[tuple[str, int]] = []
    """Each audio file, with the first channel that it supplies."""
    annotations: list[tuple[str, Annotations]] = []
    overlays: list[tuple[str, Annotations]] = []
    texts: dict[str, tuple[str, str | None, int | None]] = {}
    """By tier name, text that a table has about the whole recording, with its file and line."""
    shares: dict[str, Annotation] = {}
    """By path, what each file about many recordings says of this one. Such a file is not among the `annotations`."""
    records: list[RecordsFile] = []
    """Its own files of records."""
    timed: TimedRecords | None = None
    """Its timed rows in files of records about many recordings."""
    has_file_per_channel: bool = False
    """Whether the names of its audio files say which channel they are."""
    columns: dict[int, int] = {}
    """By channel, where a signal supplies just that one: which of the file's channels it is."""
    findings: list[Finding] = []
    """Why audio that a manifest names is not among the `signals`."""
    headerless: dict[str, Headerless] = {}
    """By path, how the layout says that a signal without a header is coded."""

    @property
    def path(self) -> str | None:
        """A file to name in a finding about the whole recording."""
        files = (path for path, _ in (*self.signals, *self.annotations))
        return next(iter((*files, *self.shares, *self.record_paths, *(each.path for each in self.findings))), None)

    @property
    def record_paths(self) -> list[str]:
        """The files of records that give it tiers. Of those about many recordings, only the first is named."""
        return [file.path for file in (*self.records, self.timed) if file]

    @property
    def is_annotated(self) -> bool:
        """Whether any file or row is there to give it tiers."""
        return bool(self.annotations or self.overlays or self.shares or self.texts or self.records or self.timed)

    @property
    def is_transcribed(self) -> bool:
        """Whether it has both audio and something that annotates it."""
        return bool(self.signals) and self.is_annotated

    @property
    def is_clip(self) -> bool:
        """Whether it is one audio file with a header, about which there are only attributes and `texts`."""
        has_files = self.annotations or self.overlays or self.shares or self.records or self.timed
        is_odd = self.columns or self.findings or self.headerless
        return len(self.signals) == 1 and self.signals[0][1] == 0 and not (has_files or is_odd)

    def copy(self, **changes: object) -> "RecordingFiles":
        """A copy, with any changes, whose lists and dictionaries can be changed without changing this one's."""
        values = zip(self.__struct_fields__, astuple(self), strict=True)
        own = {name: value.copy() for name, value in values if isinstance(value, list | dict)}
        return replace(self, **(own | changes))

    def facts(self) -> list[object]:
        """All that is known without reading the recording's own files, as plain values."""
        facts: list[object] = [self.attrs, self.texts, self.signals, self.columns]
        if self.shares or self.findings:
            lines = [tier.lines for share in self.shares.values() for tier in share.tiers]
            facts.append(repr((self.shares, lines, self.findings)))
        if self.records or self.timed:
            facts += [(file.fields, file.joined) for file in self.records], self.timed and self.timed.digest
        return facts
