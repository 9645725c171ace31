"""What a layout file may say. Its docstrings are the manual's reference of the keys."""

import re
from collections.abc import Iterator
from typing import Annotated, Literal

import msgspec

from tierwork.audio.containers.headerless import Headerless
from tierwork.base.arguments import listed
from tierwork.base.patterns import compile_pattern
from tierwork.corpus.layout.expectations import Expectations
from tierwork.corpus.layout.patterns import fields_in
from tierwork.corpus.layout.values import Value
from tierwork.phonetics.markup.schema import Convention

VERSION = 2

Names = str | tuple[str, ...]

ROLE_NAMES = ("utterances", "words", "phones", "transcript", "canonical", "tones")
MEANINGS = ("recording", "audio", "start", "end", "duration", "text", "speaker", "channel", "split", "tier", "unusable")
"""The keys of `[[records]]` that say what a row means."""


class LayoutTable(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A table of the layout file."""


class Field(LayoutTable, frozen=True):
    """What a `{field}` of a file name matches, and the letter case that its value is given."""

    pattern: str
    """The regular expression."""
    case: Literal["upper", "lower"] | None = None
    """`upper` or `lower`: the case in which ids and attributes have the field. Default: as in the file's name."""


class Roles(LayoutTable, frozen=True):
    """The names or patterns of the tiers that may play each role, best first.

    Each role goes to the first of its names that a recording has. A name such as `{speaker} - words` gives each speaker
    a tier. The name of an item attribute, such as an emuDB level's `Text`, works too. Only `tones` may be a point tier.
    """

    utterances: Names = ()
    """The timed tier at which a training set is cut. Without it, a recording is one utterance. With records, this and
    the next two default to their own names.
    """
    words: Names = ()
    """The tier with one word an item. A tier in which half or more of the labels hold a blank is passed over."""
    phones: Names = ()
    """The tier of phones. Untimed tiers inherit their times from it first."""
    transcript: Names = "transcript"
    """The tier of running text, used where there are no words. `recording.NAME` takes the attribute `NAME`."""
    canonical: Names = "KAN"
    """The tier with each word's canonical pronunciation, with which its phones are compared."""
    tones: Names = ("PRM", "PRB", "tones", "Tone")
    """The tier of accents and boundary tones."""
    together: tuple[str, ...] = ()
    """A list of the roles that go to all of their names, and not only to the first. `--role` adds its roles."""
    guess: bool = False
    """If true, tiers whose names fit no role may be taken for speakers' utterances."""


class Utterances(LayoutTable, frozen=True):
    """How timed words are grouped into utterances, where no tier has those.

    In a file of one recording's records, a word without times belongs to a run if it stands between two of its words.
    Any other is left out of an export, which counts it.
    """

    pause: Annotated[float, msgspec.Meta(gt=0)] = 0.5
    """The seconds without a word that end an utterance."""
    breaks: str | None = None
    """A regular expression for whole labels that end an utterance and belong to none, such as `'<IVER.*'`."""


class Stories(LayoutTable, frozen=True):
    """How a further tier is derived by joining the sections that an interruption has split.

    Its items are numbered from 1. Labels match in any letter case.
    """

    of: str
    """The tier of sections."""
    label: str
    """The label of the sections to take."""
    comments: str
    """The tier of comments that are linked to the sections."""
    broken_off: str
    """The comment of a section which says that the one before it is cut off."""
    resumed: str
    """The comment which says that the one after it starts midway. A section with both joins its neighbours."""


class Folders(LayoutTable, frozen=True):
    """What the folders in `{path}` mean. What is left out is inferred."""

    kinds: tuple[str, ...] | None = None
    """The names of folders that only part files by kind, such as `wav`. They are dropped from ids. Default: inferred.
    """
    speaker_level: Annotated[int, msgspec.Meta(ge=0)] | None = None
    """Which folder of the id names the speaker, from 1; `0` for none. Default: inferred."""
    speaker_above: bool = False
    """If true, a recording without such a folder takes its speaker from the nearest folder above its file that is none
    of `kinds`.
    """
    splits: tuple[str, ...] | None = None
    """The names of the folders that are splits; `[]` for none. Default: inferred in a plain folder."""


class Join(LayoutTable, frozen=True):
    """Which speakers or recordings a table's row is about.

    Columns are named in any letter case. Ids match in any letter case, and without leading zeros where only one row
    fits.
    """

    column: str
    """The column that says what a row is about."""
    attribute: str = "id"
    """In `recordings`, the attribute to compare it with. One row may describe many recordings."""
    on: str | None = None
    r"""A regular expression for the part to compare on both sides: `'\d{3}$'` joins `SES2001` to `1001`. Default: the
    whole value.
    """
    keep: tuple[str, ...] = ()
    """A list of the only columns that become attributes. Rows that differ only in the others agree. Default: all."""
    guarded: bool = False
    """Whether an apostrophe before `=`, `+`, `-` or `@` only keeps a spreadsheet from computing the cell, and is no
    part of the attribute.
    """


class Files(LayoutTable, frozen=True, kw_only=True):
    """The keys that all of a layout's kinds of file have: how to match them, and where they belong."""

    match: Names
    """Names: the patterns of such files."""
    path: str | None = None
    """The one place where such a file belongs, from the root of the corpus or its `volume`. A file elsewhere is still
    read. It is text with fields and attributes, in which `{call//10}` divides and `{speaker%1000}` takes the remainder.
    """
    optional: bool = False
    """Whether a recording, or the corpus, may be without such a file. A missing table, lexicon or manifest that has no
    `path` gets the warning FILE010.
    """


class Signals(Files, frozen=True):
    """A kind of audio file."""

    headerless: Headerless | None = None
    """The coding of audio without a header, as in `{ coding = "alaw", rate = 8000 }`."""


class Annotations(Files, frozen=True):
    """A kind of annotation file."""

    name: str = ""
    """What `repeats` calls this kind."""
    format: str | None = None
    """A format's name, such as `partitur`, `textgrid` or `lola`. Default: by content."""
    repeats: str | None = None
    """The name of a kind that holds the same. This one is read only if that is missing or unreadable."""
    needs_audio: bool = False
    """If true, plain text without audio of its name makes no recording."""
    many: bool = False
    """If true, a file is about many recordings, which its rows name. Its pattern needs no fields."""
    tiers: tuple[str, ...] = ()
    """A list of names, given in order to the tiers that have none of them and are not renamed."""
    rename: dict[str, Names] = {}
    """For each new name, the names (patterns) that the tier may have in the file."""
    drop: tuple[str, ...] = ()
    """A list of tiers to leave out, by their exact names in the file."""


class Manifests(Files, frozen=True):
    """A kind of file that lists recordings and utterances for a toolkit.

    It names its recordings itself, so the layout's `id` does not apply.
    """

    format: Literal["kaldi", "lhotse"]
    """`kaldi`, whose files need their usual names, or `lhotse`."""


class Rows(Files, frozen=True, kw_only=True):
    """A kind of file that gives rows of named fields, and how it does.

    Take one of `regex`, `search`, `pairs`, `json` and `xpath`. With none, a file is JSON or Parquet if its suffix says
    so, and otherwise delimited text. Cells are text, without blanks around them. A line that is no row is a finding,
    and the rest is read.
    """

    columns: tuple[str, ...] = ()
    """Delimited text: a list of the columns' names, in order. With it, a header is optional. In any other table, the
    fields that are kept. Default: the header's, in lower case.
    """
    separator: Annotated[str, msgspec.Meta(min_length=1)] | None = None
    """The usual separator; `" "` is any run of blanks. A file with another is still read. Stating it makes large files
    quick. Default: detected.
    """
    quoted: bool | None = None
    """Whether `"` encloses cells. If false, it is part of the text, unless a spreadsheet has plainly saved the file
    since. With `regex`, whether a backslash escapes `"` and itself. Default: detected.
    """
    free: str | None = None
    """The column that may hold the separator without quotes."""
    required: Annotated[int, msgspec.Meta(ge=1)] | None = None
    """How many leading columns a row must have. Without it, a row of records that has lost a cell is a finding too.
    Default: all of `columns`, or else 2.
    """
    key: str | None = None
    """A regular expression for the first of `columns`, which tells rows from titles."""
    regex: Names = ()
    """Names: regular expressions for a whole line, of which the first that fits counts. Each group `(?P<name>...)` is a
    field.
    """
    search: str | None = None
    """A regular expression that is sought in the whole file. Each match is a row, and may span lines."""
    pairs: Annotated[str, msgspec.Meta(min_length=1)] | None = None
    """The sign between key and value, as in `Gender: Female`. The file is one row, with its keys in lower case."""
    json: str | None = None
    """The path to the rows in JSON or JSON Lines, as in `"talks.segments"`. A row also has the fields of the objects
    above it, as `title` or `talks.title`. An object in a row gives `audio.path`, and a list its values between blanks.
    In a path, `*` takes each member of an object, whose name is then the field `key`. Default: the top.
    """
    xpath: str | None = None
    """The XPath of the elements that are rows, as in `"//w[@starttime]"`, without namespaces. A row has its element's
    `text` and attributes, and the attributes of those above it, as `id` or `meeting.id`. `""` finds the rows of an
    unknown schema.
    """
    select: dict[str, str] = {}
    """With `xpath`, further fields, each as an XPath from the row's element: `{ gloss = "gloss[@lang='en']", tag =
    "name()" }`.
    """
    comment: str | None = None
    """A regular expression for the start of lines that are passed over."""
    missing: tuple[str, ...] = ()
    """A list of texts that stand for an empty cell, such as `N/A`."""
    carry: tuple[str, ...] = ()
    """A list of the fields in which an empty cell means the same as in the row before."""

    def named_fields(self) -> set[str]:
        """The fields of a row that the layout itself names, in lower case."""
        expressions = filter(None, (*listed(self.regex), self.search))
        groups = (name for expression in expressions for name in compile_pattern(expression).groupindex)
        return {name.lower() for name in (*self.columns, *self.select, *groups)}


class Records(Rows, frozen=True, kw_only=True):
    """A kind of file whose rows are speech: utterances, words, or whole recordings.

    Each meaning takes a value. Its default is the field of its name, if `columns`, a group, `select` or `match` has
    one. A header's or a JSON file's names mean nothing until you say so.
    """

    continues: str | None = None
    """With `regex`, the field of the row before to which a line that fits none is added."""
    encoding: Value | None = None
    """That of files which are not Unicode, as a value from the fields of their names. The top level's `encoding`
    replaces it. Default: detected.
    """
    recording: Value | None = None
    """The id of the row's recording. Of a list, the first id that the corpus has counts. Default: by the file's name.
    """
    audio: Value | None = None
    """Its audio file, with any suffix or none: a path from the rows' file, or the end of a path in the nearest folder
    above that has audio.
    """
    start: Value | None = None
    """A number, or a time such as `1:02:03.5`. Without an end, a row ends where the next starts, and the last with the
    recording. An end in `carry`, such as that of a turn, is only the latest that it may have.
    """
    end: Value | None = None
    """Without a `start`, a row starts where the one before ends. A row that lacks the end which others have is a
    finding, and is left out.
    """
    duration: Value | None = None
    """In place of `end`."""
    text: Value | None = None
    """What was said, in the layout's `markup`."""
    speaker: Value | None = None
    """Who said it."""
    channel: Value | None = None
    """For timed rows, a name in `channels`, a number from 0 or a letter from `A`."""
    split: Value | None = None
    """The official split."""
    tier: Value | None = None
    """The tier of the text. Default: `utterances`, or without times `transcript`."""
    unusable: Value | None = None
    """The reason for which the row stays out of training sets. If the value gives nothing, the row is usable."""
    attributes: dict[str, Value] = {}
    """Further attributes, each with a value."""
    keep: Names = ()
    """Names: fields that become attributes as they are. `"*"` is every field that has no other use."""
    unlisted: dict[str, str] = {}
    """Attributes, as plain text, for the recordings that no row names. They are given only if the corpus has such a
    file.
    """
    unit: Literal["s", "ms"] | Annotated[float, msgspec.Meta(gt=0)] = "s"
    """That of times which are numbers: `s`, `ms`, or how many make a second, such as `16000`."""
    join: dict[str, dict[str, str]] = {}
    """For the name of a table, what each of its key columns must equal: `{ callers = { call = "{call}", side = "{side}"
    } }`. The row gets the cells that it lacks, unless several rows fit and differ in them, which is the warning
    JOIN004. The key `line` is the number of a row's line, where there is no such field. Keys match in any letter case,
    and without leading zeros.
    """
    only: dict[str, str] = {}
    """For some fields, a regular expression. Only rows in which each fits its whole field are read."""
    skip: dict[str, str] = {}
    """The same, for rows that are no speech at all: one in which any fits is passed over."""

    def meanings(self) -> dict[str, Value]:
        """The value of each meaning that the rows have: the one that is stated, or else the field of its name."""
        in_name = {name for template in listed(self.match) for name in fields_in(template)} - {"recording", "audio"}
        named = self.named_fields() | in_name
        values = {name: f"{{{name}}}" for name in MEANINGS if name in named}
        values |= {name: getattr(self, name) for name in MEANINGS if getattr(self, name) is not None}
        return {name: value for name, value in values.items() if value}

    @property
    def is_about_many(self) -> bool:
        """Whether its rows name their recordings. Otherwise each file belongs to the recording that its name gives."""
        return not self.meanings().keys().isdisjoint(("recording", "audio"))


class Tables(Rows, frozen=True, kw_only=True):
    """A kind of table, such as one of speakers or prompts.

    It may be joined by a field of its pattern as by a column.
    """

    name: str
    """Its name in `Corpus.tables`, which may hold the pattern's fields. Files of one name are merged."""
    entries: bool = False
    """If true, the file is a list with one entry a line, and any sign is one."""
    cells: dict[str, Value] = {}
    """Cells that are made from others, each with a value, in order, both when a row is read and when it is written: `{
    id = "{sex}{code}" }`.
    """
    written: Names = ()
    """Names: how a table with a `regex` is written. The last is a row, with fields, and any others are lines above the
    rows. Only the `free` column may hold blanks, and another empty cell is the first of `missing`.
    """
    speakers: Join | None = None
    """A join: each row's other cells become a speaker's attributes."""
    recordings: Join | None = None
    """A join: they become a recording's attributes, where it does not have them yet."""
    nearest: bool = False
    """If true, files of one name are not merged for `recordings`: each recording takes the file nearest to its own."""
    tiers: tuple[str, ...] = ()
    """A list of columns that `recordings` makes into untimed tiers instead."""

    @property
    def is_delimited(self) -> bool:
        """Whether its rows are cells between separators."""
        has_reader = self.regex or self.search or self.pairs or self.json is not None or self.xpath is not None
        return not (has_reader or self.entries)

    @property
    def is_writable(self) -> bool:
        """Whether such a file can be written from its rows."""
        return bool(self.is_delimited or self.entries or self.written or self.xpath == "")

    @property
    def holds_transcripts(self) -> bool:
        """Whether it has a row for each recording, by id, with its transcript. An overlay may correct such rows."""
        by_id = self.recordings is not None and self.recordings.attribute == "id" and self.recordings.on is None
        return by_id and self.is_delimited and not self.nearest and "transcript" in self.tiers


class Lexica(Files, frozen=True):
    """A kind of pronunciation lexicon."""

    name: str
    """Its name in `Corpus.lexica`, which may hold the pattern's fields."""
    regex: Names = ()
    """Names: regular expressions for a whole line, with the groups `word` and `pronunciation`. Any other group is an
    attribute of the entry, with blanks for its underscores. Default: the usual forms.
    """
    comment: str | None = None
    """With `regex`, a regular expression for the start of lines that are passed over."""


class Documents(Files, frozen=True):
    """A kind of file about the corpus as a whole."""

    holds: Literal["documentation", "known-errors", "emudb-configuration"] = "documentation"
    """`documentation` is not read, `known-errors` is printed by `info`, and `emudb-configuration` is read as a
    `_DBconfig.json`.
    """


class Ignored(Files, frozen=True):
    """A kind of file that is not read, with the reason."""

    reason: str
    """What `info` says of them."""
    beside: Names = ()
    """Names: patterns of the files that replace them. If the corpus has one, these are left out even where another kind
    would take them.
    """


class Counted(LayoutTable, frozen=True):
    """How a release gives out the values of a field that its source lacks."""

    by: Names = "recording"
    """Names: what gets one value. It is the first that a recording has of `speaker`, `text`, `source` (the recording
    that it was cut from) and any attribute.
    """
    within: str | None = None
    """The field for whose every value the count starts again."""
    first: Annotated[str, msgspec.Meta(pattern="^([0-9]{1,18}|[A-Z]{1,9}[0-9]?)$")] | None = None
    """The first value: digits, whose number is kept, or capitals with at most one digit after them, as in `AAA0`.
    Default: from 1.
    """
    prefix: str = ""
    """Text before each value, as in `SX`."""
    days: bool = False
    """If true, `first` is a date such as `20000101`, and the count goes by days."""


class Release(LayoutTable, frozen=True):
    """What writing a corpus in this layout needs to know beyond what reading and checking one does."""

    fields: dict[str, Counted] = {}
    """For each field, how to count it. Without an entry, a field is counted from 1 in as many digits as its pattern
    takes.
    """
    defaults: dict[str, str] = {}
    """The values of attributes and fields that the source lacks."""
    columns: dict[str, str] = {}
    """For a column of the speaker table, another attribute that may supply it."""
    upper: tuple[str, ...] = ()
    """A list of the fields that paths have in capitals."""
    cut: bool = False
    """Whether each utterance is a recording of its own."""
    pause: str = ""
    """The label of a pause on a timed tier."""
    noise: str = "spn"
    """The label of a noise on a timed tier."""
    lexicon: str = "mfa"
    """The form of the lexica: `bits`, `taxi`, `voa`, `cmu`, `kaldi`, `kaldi-p` or `mfa`."""
    header: dict[str, str] = {}
    """The header of a new annotation, as keys with text and fields."""
    sphere: dict[str, dict[str, str | int]] = {}
    """By suffix, header fields for new SPHERE files. A suffix that is named here is written as SPHERE, as TIMIT's
    `.WAV` is.
    """


class Layout(LayoutTable, frozen=True):
    """A whole layout file: where a corpus keeps its files, and what they mean."""

    version: int
    """`2`. Layouts of version 1 open as they are."""
    name: str
    """A short name, which `info` shows, and which an export gives as the corpus's."""
    id: str
    """A recording's id, from text and fields. Files with one id are one recording, so every pattern of a single
    recording's files needs these fields.
    """
    title: str = ""
    """The heading in `info`. Default: the name."""
    about: str = ""
    """A sentence or two on what the layout reads."""
    source: str = ""
    """The corpus's citation or address, for the data card of an export."""
    licence: str = ""
    """The corpus's licence, as an SPDX id where there is one."""
    checked: str = ""
    """What the layout was checked against."""
    marker: str | None = None
    """A pattern for a file at the root by which a shipped layout is recognised. Your own file always needs `--layout`.
    """
    needs: Names = ()
    """Names: patterns of files. A shipped layout is recognised only if some file fits one."""
    needs_text: str | None = None
    """A regular expression for something that such a file has in its first 8 KB, or a Parquet file in its last 64 KB.
    """
    genuine: str | None = None
    """A regular expression for a sign of the corpus itself, in some file's path or at the start of one that it `needs`.
    Files without it are another corpus in the same form, and get no `source`, `licence`, `language` or fixed
    attributes.
    """
    volume: str | None = None
    """The folder of the disc or volume that holds a recording, written like a `path`."""
    language: str | None = None
    """The `language` of every recording that has none from its name or from `[attributes]`, such as `de`."""
    encoding: str | None = None
    """That of text which is not Unicode. `--encoding` replaces it. Default: detected."""
    follow_links: bool = False
    """Whether symbolic links that lead out of the corpus are followed."""
    markup: str | Convention = "plain"
    """The convention of the transcripts: a shipped one's name, or a table that may extend one."""
    alphabet: Names = ()
    """Names: the phone alphabets that the corpus may use, such as `sampa-de`. An unknown name is an error. The one that
    fits the labels best is taken. A recording's attribute `alphabet` overrides it. Default: any.
    """
    channels: tuple[str, ...] = ()
    """The channels' names, from channel 0."""
    pattern: str | None = None
    """A pattern for the end of the id, whose fields become attributes. `--pattern` replaces it."""
    stand_in_speaker: str | None = None
    """Text and attributes, as in `{session}{role}`, that a training set gives as the speaker where there is none."""
    local_speakers: str | None = None
    r"""A regular expression for the speaker ids that hold only within one recording, such as `'sp\d+_\d{4}'`, or `''`
    for none. Default: a diariser's labels.
    """
    speaker_attributes: tuple[str, ...] = ()
    """A list of a recording's attributes that describe its speaker too, such as `sex`."""
    derive: dict[str, Stories] = {}
    """Further tiers, by their names."""
    unusable: dict[str, str] = {}
    """Attributes with values. A recording that has any of them keeps its audio, loses its own annotation and stays out
    of training sets.
    """
    rejection_reasons: tuple[str, ...] = ("overlapping speech", "empty", "noise only", "wrong language")
    """A list of the reasons that the transcribing page offers for marking a recording as garbage."""
    interruption: str | None = None
    """Text that an item of the tier `comment` has where the signal drops out. No window crosses such an item."""
    training_splits: tuple[str, ...] = ()
    """A list of the splits that are for training, in which `*` is any text. Default: those with the word `train`."""
    fields: dict[str, str | Field] = {}
    """For each field of the patterns, a regular expression, or a table that also gives its letter case."""
    attributes: dict[str, Value] = {}
    """Attributes to add, each with a value. Its fields are the recording's `id` and attributes, earlier ones of this
    table too. If the value gives nothing, the attribute stays as it is.
    """
    folders: Folders = Folders()
    """What the folders mean, where the id holds `{path}`."""
    roles: Roles = Roles()
    """The tiers that play each role."""
    utterances: Utterances | None = None
    """How timed words are grouped into utterances."""
    signals: tuple[Signals, ...] = ()
    """The kinds of audio file. A layout needs these, `annotations`, `records` or `manifests`."""
    annotations: tuple[Annotations, ...] = ()
    """The kinds of annotation file."""
    records: tuple[Records, ...] = ()
    """The kinds of file whose rows are speech."""
    manifests: tuple[Manifests, ...] = ()
    """Kaldi's and Lhotse's files."""
    tables: tuple[Tables, ...] = ()
    """Tables of speakers, prompts and the like."""
    lexica: tuple[Lexica, ...] = ()
    """Pronouncing dictionaries."""
    documents: tuple[Documents, ...] = ()
    """Files about the corpus as a whole."""
    ignored: tuple[Ignored, ...] = ()
    """Files to leave out."""
    check: Expectations = Expectations()
    """The facts that the corpus is checked against."""
    release: Release = Release()
    """What writing a corpus in this layout needs; see [`[release]`](#release)."""

    def kinds_of_file(self) -> Iterator[Files]:
        """Every kind of file, in the order in which a file is tried against them."""
        yield from (*self.tables, *self.lexica, *self.signals, *self.records, *self.annotations)
        yield from (*self.manifests, *self.documents, *self.ignored)

    def keys_of(self, table: Tables) -> set[str]:
        """The columns by which a table is joined to speakers, recordings or records."""
        of_records = {column for kind in self.records for column in kind.join.get(table.name, ())}
        return of_records | {join.column for join in (table.speakers, table.recordings) if join}

    def is_local_speaker(self, id: str) -> bool:
        """Whether a speaker's id holds only within one recording."""
        return bool(self.local_speakers and compile_pattern(self.local_speakers, re.IGNORECASE).fullmatch(id))

    def field_patterns(self) -> tuple[tuple[str, str], ...]:
        """Each field's name with its regular expression, as `compile_template` takes them."""
        given = {name: field if isinstance(field, str) else field.pattern for name, field in self.fields.items()}
        return tuple({"path": ".+", **given}.items())
