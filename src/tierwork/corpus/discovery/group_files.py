"""Sorting a corpus's files by kind, and grouping them into recordings."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import TYPE_CHECKING

from msgspec.structs import replace

from tierwork.base.contents.files import without_archive_suffixes, without_gz
from tierwork.base.findings import Rule
from tierwork.base.names import fold
from tierwork.corpus.discovery import odd_names, orphans, plain_folder, saymore, shared_files, split_calls
from tierwork.corpus.discovery.channel_names import with_channel_names
from tierwork.corpus.discovery.grouping import STRAY, grouped
from tierwork.corpus.discovery.match_files import Match, Matcher
from tierwork.corpus.discovery.walk import LeftOut, Listing, tidy
from tierwork.corpus.inference.candidates import possible_tables
from tierwork.corpus.layout.patterns import compile_template, fields_in
from tierwork.corpus.layout.schema import Annotations, Files, Ignored, Layout, Manifests, Records, Signals
from tierwork.corpus.layout.values import Value, fields_of, value_of
from tierwork.corpus.recording_files import RecordingFiles, safe_id
from tierwork.corpus.speakers.identity import spell_alike
from tierwork.formats.columns.choices import Choices

if TYPE_CHECKING:
    from tierwork.corpus.catalogue.clip_table import ClipTable

OFF_PATTERN = Rule(
    "FILE006",
    "off-pattern",
    "warning",
    "A recording's name does not fit the --pattern, so it has none of the pattern's attributes.",
)


@dataclass(frozen=True)
class Paired:
    """A corpus's files, grouped into recordings."""

    layout: Layout
    """The layout, with what was inferred filled in."""
    recordings: Mapping[str, RecordingFiles]
    """By folded id, in order."""
    others: list[Match]
    """Tables, lexica, manifests, documents, and the files of records that are about many recordings."""
    guessed_speakers: frozenset[str] = frozenset()
    """The recordings whose speaker is their folder, though no layout, pattern or table says so."""
    attributes_left: Mapping[str, Value] = field(default_factory=dict)
    """Those of the layout's attributes that must wait until tables are joined."""


def pair(listing: Listing, layout: Layout, choices: Choices | None = None, *, has_overlays: bool = False) -> Paired:
    """Group the listed files into recordings. Those that find no place are added to the listing's `left_out`.

    The result has the layout as completed from the files: with guessed tables, and splits and speakers from folders.
    """
    clips = None if has_overlays or choices else _clip_table(layout)
    members, others, unused = _by_kind(listing, layout, clips)
    by_path = "{path}" in layout.id
    if by_path:
        for match in members if layout.records else ():
            match.fields.setdefault("path", os.path.splitext(without_gz(match.file.name))[0])
        if layout.roles.guess and layout.signals:
            members, unused = _with_odd_audio(members, unused, layout, listing)
        layout = _shorten_paths(members, layout)
        odd_names.number_case_twins(members)
        orphans.adopt(members)
    inferred = None
    if (tables := possible_tables(members) if by_path else []) or choices:
        from tierwork.corpus.inference.tables import infer_records

        inferred = infer_records(tables, members, layout, choices or Choices())
        layout, members, others = inferred.layout, inferred.members, others + inferred.lists
    many = {id(kind) for kind in layout.annotations if kind.many}
    own = [match for match in members if id(match.kind) not in many] if many else members
    recordings = grouped(own, layout, listing, by_path=by_path)
    if layout.manifests:
        from tierwork.corpus.discovery.manifests import add_recordings

        add_recordings([match for match in others if isinstance(match.kind, Manifests)], layout, recordings, listing)
    if many:
        _add_shared_files([match for match in members if id(match.kind) in many], layout, recordings, listing)
    if layout.records:
        _add_records(others, layout, recordings, clips, listing)
    recordings = dict(sorted(recordings.items()))
    if inferred:
        inferred.report(recordings.values(), listing)
    _leave_out_unused(unused, layout, recordings, listing)
    guessed: set[str] = set()
    if by_path:
        listing.findings += orphans.near_misses(recordings.values())
        layout = _splits_from_folders(recordings, layout)
        layout, guessed = _speakers_from_folders(recordings, layout)
    guessed -= _add_pattern_fields(recordings, layout, listing)
    left = _attributes_from_tables(recordings, layout)
    guessed -= add_attributes(
        recordings.values(), {name: v for name, v in layout.attributes.items() if name not in left}
    )
    recordings = dict(sorted(split_calls.split_by_channel(recordings).items()))
    if clips:
        clips.assume({"language": layout.language} if layout.language else {})
        clips.derive(layout.attributes)
    spell = spell_alike(recordings.values(), clips.speakers() if clips else {})
    if clips and spell:
        clips.respell_speakers(spell)
    everything = clips.packed_with(recordings) if clips else recordings
    return Paired(with_channel_names(layout, others), everything, others, frozenset(guessed), left)


def _by_kind(
    listing: Listing, layout: Layout, clips: "ClipTable | None"
) -> tuple[list[Match], list[Match], list[tuple[str, Ignored | None]]]:
    """The recordings' own files in the layout's order of kinds, the other files that are read, and the unused ones.

    Audio that is its recording's only file goes into `clips` instead.
    """
    matcher = Matcher(layout, [*_superseded_kinds(layout, listing), *layout.kinds_of_file()])
    own_kinds = (*layout.signals, *layout.annotations, *(kind for kind in layout.records if not kind.is_about_many))
    of_recordings: dict[int, list[Match]] = {id(kind): [] for kind in own_kinds}
    others: list[Match] = []
    unused: list[tuple[str, Ignored | None]] = []
    for number, file in enumerate(listing.files):
        if (match := matcher.match(file)) is None:
            unused.append((file.path, None))
        elif clips and clips.add(match, number):
            continue
        elif (its_kind := of_recordings.get(id(match.kind))) is not None:
            its_kind.append(match)
        elif isinstance(match.kind, Ignored):
            unused.append((file.path, match.kind))
        else:
            others.append(match)
    if clips:
        keys = {fold(layout.id.format_map(match.fields)) for match in chain.from_iterable(of_recordings.values())}
        for match in filter(None, (matcher.match(listing.files[number]) for number in clips.give_up_shared(keys))):
            of_recordings[id(match.kind)].append(match)
        listing.pack()
    return list(chain.from_iterable(of_recordings.values())), others, unused


def _clip_table(layout: Layout) -> "ClipTable | None":
    """An empty table for a corpus's clips, or None if the layout has none or pairing needs each as an object.

    It does where ids are guessed from all the paths together, and where files of other kinds add to the recordings.
    """
    has_additions = any(kind.recordings for kind in layout.tables) or any(kind.many for kind in layout.annotations)
    is_guessed = "{path}" in layout.id or layout.roles.guess
    if is_guessed or has_additions or layout.pattern or layout.manifests:
        return None
    if not any(kind.is_about_many and "start" not in kind.meanings() for kind in layout.records):
        return None
    from tierwork.corpus.catalogue.clip_table import ClipTable

    return ClipTable(layout)


def _superseded_kinds(layout: Layout, listing: Listing) -> list[Ignored]:
    """The kinds of ignored file that go before all other kinds, since the corpus has the files that replace them."""
    kinds = [kind for kind in layout.ignored if kind.beside]
    return [kind for kind in kinds if any(map(Matcher(layout, [Files(match=kind.beside)]).match, listing.files))]


def _with_odd_audio(
    members: list[Match], unused: list[tuple[str, Ignored | None]], layout: Layout, listing: Listing
) -> tuple[list[Match], list[tuple[str, Ignored | None]]]:
    """The members with SPHERE of any suffix and without SayMore's derived audio, and the files that stay unused."""
    unmatched = {path for path, kind in unused if kind is None}
    found = odd_names.sphere_files([file for file in listing.files if file.path in unmatched], layout.signals[0])
    audio = [match for match in members if isinstance(match.kind, Signals)]
    rest = [match for match in members if not isinstance(match.kind, Signals)]
    taken = {match.file.path for match in found}
    kept = saymore.without_derived_audio([*audio, *found, *rest], listing)
    return kept, [file for file in unused if file[0] not in taken]


def _add_records(
    others: list[Match],
    layout: Layout,
    recordings: dict[str, RecordingFiles],
    clips: "ClipTable | None",
    listing: Listing,
) -> None:
    """Read the files of records that are about many recordings, and prepare those that are read with one."""
    from tierwork.corpus.records.own_files import give_joined_rows, joined_tables, read_ahead

    joined = joined_tables(others, layout)
    if about_many := [match for match in others if isinstance(match.kind, Records)]:
        from tierwork.corpus.records.placing import place_rows

        place_rows(about_many, joined, layout, recordings, clips, listing)
    if own := [file for recording in recordings.values() for file in recording.records]:
        give_joined_rows(own, joined)
        if layout.roles.guess:  # A published corpus may be too large to read at each opening.
            read_ahead(own, layout)


def _leave_out_unused(
    files: list[tuple[str, Ignored | None]], layout: Layout, recordings: dict[str, RecordingFiles], listing: Listing
) -> None:
    """List the ignored and the unmatched files as left out, unless a manifest or a row names them as audio."""
    may_be_named = files and (layout.manifests or layout.records)
    named = {path for recording in recordings.values() for path, _ in recording.signals} if may_be_named else set()
    unmatched = (path for path, kind in files if kind is None and layout.roles.guess)
    documents = odd_names.unread_documents(unmatched, recordings.values())
    for path, kind in files:
        if named and (path in named or os.path.realpath(path) in named):
            continue
        if kind:
            listing.left_out.append(LeftOut(path, kind.reason))
        elif path in documents:
            listing.leave_out(documents[path])
        else:
            listing.leave_out(STRAY.finding(f"its name fits no kind of file in the {layout.name} layout", path))


def _add_shared_files(
    matches: list[Match], layout: Layout, recordings: dict[str, RecordingFiles], listing: Listing
) -> None:
    """Give each recording its rows of the files about many recordings.

    Where ids are paths, a name that fits no recording makes one without audio, as an annotation file does. Rows that
    fit no single recording give a finding in `listing`.
    """
    names = shared_files.RecordingsByName(recordings.values() if matches else ())
    for file, _, fields in matches:
        stem = fields.get("path") or os.path.splitext(file.name)[0]
        for name, found, part in shared_files.shares_of(file.path, stem, names, layout.encoding, listing):
            if not found and layout.id == "{path}":
                id = safe_id(name)
                found = [recordings.setdefault(fold(id), RecordingFiles(id, {"path": id}))]
                names.add(found[0])
            if len(found) == 1:
                shared_files.give(found[0], file.path, part)
            else:
                listing.findings.append(shared_files.unplaced(part, found))


def _shorten_paths(members: list[Match], layout: Layout) -> Layout:
    """Take folders such as `wav` out of each match's `path`, and return the layout with those folders named.

    Archive suffixes go too, and roots that hold files of one name are put in front.
    """
    audio = Counter(fold(match.file.name) for match in members if isinstance(match.kind, Signals))
    labels = Counter(fold(match.file.name) for match in members if _is_standalone_annotation(match))
    if max((audio or labels).values(), default=1) > 1:
        # Roots that hold files of one name are like the sub-folders of one root.
        top = os.path.commonpath({match.file.root for match in members})
        for file, _, fields in members:
            above = [] if file.root == top else os.path.relpath(file.root, top).split(os.sep)
            fields["path"] = "/".join([*map(tidy, above), fields["path"]])
    for file, _, fields in members:
        fields["path"] = without_archive_suffixes(fields["path"], file.path)
    kinds = plain_folder.kind_folders(members) if layout.folders.kinds is None else layout.folders.kinds
    for match, path in zip(
        members, plain_folder.without_folders(kinds, (m.fields["path"] for m in members)), strict=True
    ):
        match.fields["path"] = path
    return replace(layout, folders=replace(layout.folders, kinds=kinds))


def _is_standalone_annotation(match: Match) -> bool:
    """Whether a file is of a kind that counts as an annotation even without audio."""
    return isinstance(match.kind, Annotations) and not match.kind.needs_audio


def _splits_from_folders(recordings: dict[str, RecordingFiles], layout: Layout) -> Layout:
    """Give each recording that has no split the one that a folder names, and return the layout with those folders."""
    splits = layout.folders.splits
    if splits is None and layout.roles.guess:
        splits = plain_folder.split_folders(recordings)
    if not splits:
        return layout
    by_folded_name = {fold(name): name for name in splits}
    for key, recording in recordings.items():
        if name := next((name for name in key.split("/")[:-1] if name in by_folded_name), None):
            recording.attrs.setdefault("split", by_folded_name[name])
    return replace(layout, folders=replace(layout.folders, splits=splits))


def _pattern_takes_level(recordings: Iterable[RecordingFiles], layout: Layout, level: int) -> bool:
    """Whether the user's pattern gives the folders of a level a meaning other than speaker, such as language."""
    if not (level and layout.pattern) or "speaker" in fields_in(layout.pattern):
        return False
    named = {depth for depth, piece in enumerate(reversed(layout.pattern.split("/"))) if fields_in(piece)}
    return all(each.id.count("/") + 1 - level in named - {0} for each in recordings)


def _speakers_from_folders(recordings: dict[str, RecordingFiles], layout: Layout) -> tuple[Layout, set[str]]:
    """Give each recording that has no speaker the one that its folder names.

    Returns the layout with the speakers' level filled in, and the recordings for which that level is a guess.
    """
    level = layout.folders.speaker_level
    if level is None:
        level = 0 if saymore.has_sessions(recordings.values()) else plain_folder.speaker_level(recordings)
        level = 0 if _pattern_takes_level(recordings.values(), layout, level) else level
    guessed = set()
    for recording in recordings.values():
        names = recording.attrs.pop("path", "").split("/")[:-1]
        if 0 < level <= len(names):
            if "speaker" not in recording.attrs and layout.folders.speaker_level is None:
                guessed.add(recording.id)
            recording.attrs.setdefault("speaker", names[level - 1])
        elif layout.folders.speaker_above and (
            name := plain_folder.nearest_folder(recording.path or "", layout.folders.kinds or ())
        ):
            recording.attrs.setdefault("speaker", name)
    return replace(layout, folders=replace(layout.folders, speaker_level=level)), guessed


def _add_pattern_fields(recordings: dict[str, RecordingFiles], layout: Layout, listing: Listing) -> set[str]:
    """Add the attributes of the name pattern, and the language.

    Returns the recordings that get their speaker in this way. A name that does not fit the pattern gets a finding in
    `listing`.
    """
    named = set()
    pattern = layout.pattern and compile_template(layout.pattern, layout.field_patterns())
    for recording in recordings.values():
        if layout.pattern and pattern:
            path = recording.path or ""
            tail = "/".join(odd_names.name_as_spelled(recording).split("/")[-layout.pattern.count("/") - 1 :])
            if found := pattern.fullmatch(tail) or pattern.fullmatch(tail + os.path.splitext(path)[1]):
                recording.attrs |= found.groupdict("")
                if "speaker" in pattern.groupindex:
                    named.add(recording.id)
            else:
                message = f"{tail!r} does not fit the pattern {layout.pattern!r}"
                listing.findings.append(OFF_PATTERN.finding(message, path, recording=recording.id))
        if layout.language:
            recording.attrs.setdefault("language", layout.language)
    return named


def _attributes_from_tables(recordings: dict[str, RecordingFiles], layout: Layout) -> dict[str, Value]:
    """The layout's attributes that draw on something which only a table can still give."""
    joined_by = {kind.recordings.attribute for kind in layout.tables if kind.recordings}
    if not joined_by or not layout.attributes:
        return {}
    known = {"id"} | {name for recording in recordings.values() for name in recording.attrs}
    left = {}
    for name, value in layout.attributes.items():
        if name in joined_by or known.issuperset(fields_of(value)):
            known.add(name)
        else:
            left[name] = value
            known.discard(name)
    return left


def add_attributes(recordings: Collection[RecordingFiles], attributes: Mapping[str, Value]) -> set[str]:
    """Add attributes that follow from others, and return the recordings that get their speaker in this way."""
    named = set()
    for name, value in attributes.items():
        for recording in recordings:
            if (text := value_of(value, {"id": recording.id} | recording.attrs)) is not None:
                recording.attrs[name] = text
                if name == "speaker":
                    named.add(recording.id)
    return named
