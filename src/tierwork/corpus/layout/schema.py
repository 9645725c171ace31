"""What a layout file may say. docs/layouts.md explains each key."""

import re
from collections.abc import Iterator
from typing import Annotated, Literal

import msgspec

from tierwork.corpus.layout.expectations import Expectations

VERSION = 1

Names = str | tuple[str, ...]

ROLE_NAMES = ("utterances", "words", "phones", "transcript", "canonical", "tones")


class LayoutTable(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A table of the layout file."""


class Field(LayoutTable, frozen=True):
    """What a `{field}` of a file name matches, and the letter case that its value is given."""

    pattern: str
    case: Literal["upper", "lower"] | None = None


class Lookup(LayoutTable, frozen=True):
    """An attribute that follows from another."""

    of: str
    values: dict[str, str]
    on: str | None = None

    def find(self, attrs: dict[str, str]) -> str | None:
        """The value for a recording with these attributes, or None."""
        part = re.search(self.on or "(?s).*", attrs.get(self.of, ""))
        return self.values.get(part[0]) if part else None


class Roles(LayoutTable, frozen=True):
    """The names or patterns of the tiers that may play each role, best first."""

    utterances: Names = ()
    words: Names = ()
    phones: Names = ()
    transcript: Names = "transcript"
    canonical: Names = "KAN"
    tones: Names = ("PRM", "PRB", "tones", "Tone")
    together: tuple[str, ...] = ()
    """The roles that go to all of their names, and not only to the first that a recording has."""
    guess: bool = False
    """Whether tiers whose names fit no role may be taken for utterances by what they hold."""


class Folders(LayoutTable, frozen=True):
    """What the folders in `{path}` mean. What is left out is inferred."""

    kinds: tuple[str, ...] | None = None
    speaker_level: Annotated[int, msgspec.Meta(ge=0)] | None = None
    speaker_above: bool = False


class Join(LayoutTable, frozen=True):
    """Which speakers or recordings a table's row is about."""

    column: str
    attribute: str = "id"
    on: str | None = None
    guarded: bool = False
    """Whether an apostrophe before `=`, `+`, `-` or `@` only keeps a spreadsheet from computing a cell."""


class Files(LayoutTable, frozen=True, kw_only=True):
    """A kind of file."""

    match: Names
    path: str | None = None
    """Where such a file belongs, from the root of its volume. `patterns.fill_path` fills it in."""
    optional: bool = False
    """Whether some recordings may be without it."""


class Signals(Files, frozen=True):
    """A kind of audio file."""


class Annotations(Files, frozen=True):
    """A kind of annotation file."""

    name: str = ""
    format: str | None = None
    repeats: str | None = None
    needs_audio: bool = False
    many: bool = False
    tiers: tuple[str, ...] = ()
    rename: dict[str, Names] = {}
    drop: tuple[str, ...] = ()


class Manifests(Files, frozen=True):
    """A kind of file that lists recordings and utterances for a toolkit."""

    format: Literal["kaldi", "lhotse"]


class Tables(Files, frozen=True):
    """A kind of table, such as one of speakers or prompts."""

    name: str
    form: Literal["rows", "list", "xml", "prompts", "timit"] = "rows"
    columns: tuple[str, ...] = ()
    separator: str | None = None
    free: str | None = None
    required: Annotated[int, msgspec.Meta(ge=1)] | None = None
    key: str | None = None
    speakers: Join | None = None
    recordings: Join | None = None
    nearest: bool = False
    tiers: tuple[str, ...] = ()

    @property
    def holds_transcripts(self) -> bool:
        """Whether it has a row for each recording, by id, with its transcript. An overlay may correct such rows."""
        by_id = self.recordings is not None and self.recordings.attribute == "id" and self.recordings.on is None
        return by_id and self.form == "rows" and not self.nearest and "transcript" in self.tiers


class Lexica(Files, frozen=True):
    """A kind of pronunciation lexicon."""

    name: str
    form: Literal["rows", "timit"] = "rows"


class Documents(Files, frozen=True):
    """A kind of file about the corpus as a whole."""

    holds: Literal["documentation", "known-errors", "emudb-configuration"] = "documentation"


class Ignored(Files, frozen=True):
    """A kind of file that is not read, with the reason."""

    reason: str


class Counted(LayoutTable, frozen=True):
    """How a release gives out the values of a field that its source lacks."""

    by: Names = "recording"
    within: str | None = None
    first: Annotated[str, msgspec.Meta(pattern="^([0-9]{1,18}|[A-Z]{1,9}[0-9]?)$")] | None = None
    prefix: str = ""
    days: bool = False


class Release(LayoutTable, frozen=True):
    """What writing a corpus in this layout needs to know beyond what reading and checking one does."""

    fields: dict[str, Counted] = {}
    defaults: dict[str, str] = {}
    columns: dict[str, str] = {}
    upper: tuple[str, ...] = ()
    cut: bool = False
    pause: str = ""
    noise: str = "spn"
    lexicon: str = "mfa"
    header: dict[str, str] = {}
    sphere: dict[str, dict[str, str | int]] = {}


class Layout(LayoutTable, frozen=True):
    """A whole layout file: where a corpus keeps its files, and what they mean."""

    version: int
    name: str
    id: str
    title: str = ""
    marker: str | None = None
    needs: str | None = None
    volume: str | None = None
    language: str | None = None
    encoding: str | None = None
    follow_links: bool = False
    markup: str = "plain"
    alphabet: Names = ()
    channels: tuple[str, ...] = ()
    pattern: str | None = None
    stand_in_speaker: str | None = None
    local_speakers: str | None = None
    speaker_attributes: tuple[str, ...] = ()
    derive: tuple[Literal["story"], ...] = ()
    unusable: dict[str, str] = {}
    fields: dict[str, str | Field] = {}
    attributes: dict[str, str | Lookup] = {}
    folders: Folders = Folders()
    roles: Roles = Roles()
    signals: tuple[Signals, ...] = ()
    annotations: tuple[Annotations, ...] = ()
    manifests: tuple[Manifests, ...] = ()
    tables: tuple[Tables, ...] = ()
    lexica: tuple[Lexica, ...] = ()
    documents: tuple[Documents, ...] = ()
    ignored: tuple[Ignored, ...] = ()
    check: Expectations = Expectations()
    release: Release = Release()

    def kinds_of_file(self) -> Iterator[Files]:
        """Every kind of file, in the order in which a file is tried against them."""
        yield from (*self.tables, *self.lexica, *self.signals, *self.annotations)
        yield from (*self.manifests, *self.documents, *self.ignored)

    def is_local_speaker(self, id: str) -> bool:
        """Whether a speaker's id holds only within one recording."""
        return bool(self.local_speakers and re.fullmatch(self.local_speakers, id, re.IGNORECASE))

    def field_patterns(self) -> tuple[tuple[str, str], ...]:
        """Each field's name with its regular expression, as `compile_template` takes them."""
        given = {name: field if isinstance(field, str) else field.pattern for name, field in self.fields.items()}
        return tuple({"path": ".+", **given}.items())
