"""An opened corpus: its layout, its recordings' files, and its tables."""

import dataclasses
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from tierwork.base.errors import UsageError, unknown
from tierwork.base.findings import StrPath
from tierwork.base.names import fold
from tierwork.corpus.catalogue.cache import CatalogueCache
from tierwork.corpus.catalogue.packed import by_position
from tierwork.corpus.catalogue.snapshot import Snapshot
from tierwork.corpus.discovery.detect_layout import corpora_within, recognise, without_unproven_facts
from tierwork.corpus.discovery.group_files import add_attributes, pair
from tierwork.corpus.discovery.match_files import Match
from tierwork.corpus.discovery.repairs import use_repairs
from tierwork.corpus.discovery.walk import Bounds, Listing, walk
from tierwork.corpus.joins import (
    RowsById,
    SpeakerRows,
    by_nearest,
    describe_recordings,
    describe_speaker,
    misspelled_attributes,
)
from tierwork.corpus.layout.chosen_roles import ChosenRoles, refuse_missing_tiers, with_chosen_roles
from tierwork.corpus.layout.files import GENERAL, load_layout
from tierwork.corpus.layout.patterns import compile_template
from tierwork.corpus.layout.schema import Join, Layout, Tables
from tierwork.corpus.overlay import find_overlays
from tierwork.corpus.recording import RecordingReader
from tierwork.corpus.recording_files import RecordingFiles
from tierwork.corpus.reference_data import ReferenceData, read_reference_data
from tierwork.corpus.speakers.chosen import ChosenSpeakers
from tierwork.corpus.speakers.identity import People
from tierwork.corpus.study_options import StudyOptions
from tierwork.formats.columns.choices import Choices
from tierwork.formats.decoding import known_encoding
from tierwork.formats.source import Source
from tierwork.formats.tables import read_table
from tierwork.model.reference import Speaker

T = TypeVar("T")


@dataclass(frozen=True)
class OpenedCorpus:
    """A corpus whose files were found and paired into recordings, with its layout and reference data."""

    roots: tuple[str, ...]
    overlays: tuple[str, ...]
    layout: Layout
    recordings: Mapping[str, RecordingFiles]
    """By folded id, in order."""
    reference: ReferenceData
    others: list[Match]
    listing: Listing
    speaker_rows: list[RowsById]
    layout_path: str | None
    """The user's own layout file."""
    guessed_speakers: frozenset[str] = frozenset()
    """The recordings whose speaker is their folder, though no layout, pattern or table says so."""
    reopen: "Callable[[], OpenedCorpus] | None" = field(default=None, compare=False, repr=False)
    """Lists and pairs the files again, with the same options."""
    whole: "OpenedCorpus | None" = field(default=None, compare=False, repr=False)
    """For a subset, the corpus as it was opened."""
    people: People | None = field(default=None, compare=False, repr=False)
    """For a subset, who is who in the whole corpus."""
    open_part: "Callable[[Sequence[str]], OpenedCorpus] | None" = field(default=None, compare=False, repr=False)
    """Opens some of its folders by themselves. None for a subset, and where an option is about the whole."""
    whole_speakers: frozenset[str] = field(default=frozenset(), repr=False)
    """For a subset, the ids of all speakers of the whole corpus."""
    chosen_speakers: ChosenSpeakers = field(default_factory=ChosenSpeakers, repr=False)
    """Whose speech is searched, measured, counted and exported."""
    study: StudyOptions = field(default_factory=StudyOptions, repr=False)
    snapshot: Snapshot | None = field(default=None, compare=False, repr=False)
    """For a corpus whose catalogue is cached, what tells whether its files have changed."""

    def by_position(self) -> Sequence[RecordingFiles]:
        """The recordings by position, in the form that is cheapest to hand to other processes."""
        return by_position(self.recordings)

    def with_study(self, study: StudyOptions) -> "OpenedCorpus":
        """The corpus with these options for searching it, which last when it is opened again."""
        return dataclasses.replace(self, study=study, reopen=self.reopen_with(OpenedCorpus.with_study, study))

    def reopen_with(
        self, change: "Callable[[OpenedCorpus, T], OpenedCorpus]", option: T
    ) -> "Callable[[], OpenedCorpus] | None":
        """A `reopen` that also applies an option. Unlike a lambda, it can be sent to a process that is not forked."""
        return self.reopen and partial(_reopened, self.reopen, change, option)

    def with_overlay(self, path: StrPath) -> "OpenedCorpus":
        """The corpus with the annotations in one more folder laid over it."""
        recordings = {key: recording.copy() for key, recording in (self.whole or self).recordings.items()}
        find_overlays([os.path.abspath(path)], self.layout, recordings, Listing())
        laid = partial(
            dataclasses.replace, overlays=(*self.overlays, os.path.abspath(path)), reopen=None, open_part=None
        )
        whole = self.whole and laid(self.whole, recordings=recordings)
        return laid(self, recordings={key: recordings[key] for key in self.recordings}, whole=whole)

    def with_recordings(self, ids: Collection[str]) -> "OpenedCorpus":
        """A subset with these recordings, and without the files and findings of the others."""
        kept = {key: recording for key, recording in self.recordings.items() if recording.id in ids}
        others = {each.id: each for each in self.recordings.values() if each.id not in ids}
        their_paths = _paths_of(others.values()) - _paths_of(kept.values())
        listing = Listing(
            [file for file in self.listing.files if file.path not in their_paths],
            [file for file in self.listing.left_out if file.path not in their_paths],
            [each for each in self.listing.findings if each.recording not in others and each.path not in their_paths],
        )
        return dataclasses.replace(
            self, recordings=kept, listing=listing, reopen=None, open_part=None, whole=self.whole or self
        )

    def reader(self, id: str) -> RecordingReader:
        """The reader of one recording, whose id may be in any letter case. Raises `UsageError` if there is none."""
        if fold(id) not in self.recordings:
            raise unknown("recording", id, (recording.id for recording in self.recordings.values()))
        return RecordingReader(self.recordings[fold(id)], self.layout)

    def speaker(self, id: str, stated: Mapping[str, str]) -> Speaker:
        """A speaker with their rows in the tables, and failing those with what annotations have `stated`."""
        return describe_speaker(id, stated, self.speaker_rows, self.layout)

    def files(self) -> Iterator[str | None]:
        """Yield the path of every file that the corpus uses: its own, linked ones, overlays, tables and the layout.

        A path may be None, or come twice.
        """
        if self.whole:
            yield from self.whole.files()
        yield from (self.layout_path, self.study.word_table)
        yield from (file.path for file in self.listing.files)
        yield from (table.source for *_, table in self.reference.tables)
        for recording in self.recordings.values():
            yield from (path for path, _ in (*recording.signals, *recording.overlays))
            yield from (*recording.shares, *recording.record_paths)

    def holds(self, path: StrPath) -> bool:
        """Whether a path lies in the corpus, links followed."""
        return path in Bounds(self.roots)

    def refuse_inside(self, output: StrPath) -> None:
        """Raise if an output path lies inside the corpus."""
        if self.holds(output):
            raise UsageError(f"{output} lies inside the corpus, which is never written to; choose a place outside it")


def _reopened(
    reopen: Callable[[], OpenedCorpus], change: Callable[[OpenedCorpus, T], OpenedCorpus], option: T
) -> OpenedCorpus:
    """Open a corpus again, and apply an option to it."""
    return change(reopen(), option)


def _paths_of(recordings: Iterable[RecordingFiles]) -> set[str]:
    """The paths of all the audio, annotations, overlays and records of these recordings."""
    paths: set[str] = set()
    for each in recordings:
        paths.update(path for path, _ in (*each.signals, *each.annotations, *each.overlays))
        paths.update(file.path for file in each.records)
    return paths


class _Request(NamedTuple):
    """The arguments of `open_corpus`, with absolute paths."""

    roots: tuple[str, ...]
    layout: StrPath | None
    overlay: tuple[str, ...]
    pattern: str | None
    role: ChosenRoles | None
    speakers: StrPath | None
    encoding: str | None
    follow_links: bool
    choices: Choices | None
    apart: tuple[str, ...]


def open_corpus(
    roots: Sequence[StrPath],
    *,
    layout: StrPath | None = None,
    overlay: Iterable[StrPath] = (),
    pattern: str | None = None,
    role: ChosenRoles | None = None,
    speakers: StrPath | None = None,
    encoding: str | None = None,
    follow_links: bool = False,
    choices: Choices | None = None,
    apart: Sequence[StrPath] = (),
) -> OpenedCorpus:
    """List and pair the files under `roots`, and read the tables.

    Recordings are read only as far as it takes to check a `role` and to match a table of `speakers`. Files that are
    `apart` are no part of the corpus, even if they lie in it. A large corpus comes from the cache if nothing that
    pairing rests on has changed.
    """
    if not roots:
        raise UsageError("name at least one folder or file to open")
    own_layout = os.path.abspath(layout) if layout and os.path.isfile(layout) else None
    request = _Request(
        tuple(map(os.path.abspath, roots)),
        own_layout or layout,
        tuple(map(os.path.abspath, overlay)),
        pattern,
        role,
        speakers and os.path.abspath(speakers),
        encoding,
        follow_links,
        choices,
        tuple(sorted({os.path.abspath(path) for path in (speakers, own_layout, *apart) if path})),
    )
    cache = CatalogueCache(request, own_files=(*request.roots, *request.overlay, *request.apart))
    found = cache.load() or cache.save(
        _paired(roots, request, own_layout), is_checked_by_content=bool(role or speakers)
    )
    is_one_corpus = layout or request.overlay or pattern or role or speakers or choices
    return dataclasses.replace(
        found,
        reopen=partial(open_corpus, **request._asdict()),
        open_part=None if is_one_corpus else partial(open_corpus, encoding=encoding, follow_links=follow_links),
    )


def _paired(roots: Sequence[StrPath], request: _Request, own_layout: str | None) -> OpenedCorpus:
    """Open a corpus from its files. `roots` are as the user named them, for the messages."""
    _, layout, overlays, pattern, role, speakers, encoding, follow_links, choices, own_files = request
    given = load_layout(layout) if layout else None
    listing = walk(roots, follow_links=follow_links or bool(given and given.follow_links))
    elsewhere = tuple(os.path.join(root, "") for root in overlays)
    if own_files or elsewhere:
        listing.files = [f for f in listing.files if f.path not in own_files and not f.path.startswith(elsewhere)]

    # Whoever names a table's columns wants it read in that way, and not as a shipped layout would.
    chosen = given or (load_layout(GENERAL) if choices else recognise(listing.files))
    if not given and chosen.name == GENERAL:
        listing.findings += corpora_within(listing.files)
    chosen = without_unproven_facts(chosen, listing.files)
    if pattern or encoding:
        chosen = replace(chosen, pattern=pattern or chosen.pattern, encoding=encoding or chosen.encoding)
        compile_template(pattern or "", chosen.field_patterns())
        known_encoding(encoding or "utf-8")
    chosen = replace(chosen, follow_links=True) if follow_links else chosen
    paired = pair(listing, chosen, choices, has_overlays=bool(overlays))
    repaired = use_repairs(overlays, paired, listing)
    reference = read_reference_data(paired.others, paired.layout, listing)
    for match in find_overlays(overlays, paired.layout, paired.recordings, listing, repaired):
        paired.others.append(match)
        for entry in read_reference_data(
            [match], replace(paired.layout, tables=(), lexica=(), manifests=(), records=()), listing
        ).tables:
            reference.lay_over(*entry)

    in_use = with_chosen_roles(paired.layout, role) if role else paired.layout
    speaker_rows: list[RowsById] = []
    users_own = None
    if speakers:
        from tierwork.corpus.speakers.id_column import id_column

        table = read_table(Source.open(speakers, encoding=encoding))
        column = id_column(table, by_position(paired.recordings), in_use)
        users_own = Tables(match=os.path.basename(speakers), name="speakers", speakers=Join(column))
        listing.findings += table.findings
        reference.tables.insert(0, (users_own.name, users_own, table))
    for kind in {id(kind): kind for _, kind, _ in reference.tables}.values():
        tables = [table for _, its_kind, table in reference.tables if its_kind is kind]
        if kind.speakers:
            speaker_rows.append(SpeakerRows(tables, kind.speakers, listing.findings, refuse=kind is users_own))
        if kind.recordings:
            everyone = list(paired.recordings.values())
            for recordings, theirs in by_nearest(everyone, tables) if kind.nearest else [(everyone, tables)]:
                rows = RowsById(theirs, kind.recordings, listing.findings)
                listing.findings += describe_recordings(recordings, kind, rows)
    add_attributes(paired.recordings.values(), paired.attributes_left)
    if role:
        refuse_missing_tiers(role, in_use, paired.recordings.values())
    if own_layout:
        listing.findings += misspelled_attributes(in_use, paired.recordings.values(), own_layout)
    return OpenedCorpus(
        request.roots,
        overlays,
        in_use,
        paired.recordings,
        reference,
        paired.others,
        listing,
        speaker_rows,
        own_layout,
        paired.guessed_speakers,
    )
