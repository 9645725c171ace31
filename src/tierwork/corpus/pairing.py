"""Sorting a corpus's files by kind, and grouping them into recordings."""

import os
from collections import Counter
from dataclasses import dataclass, field

from msgspec.structs import replace

from tierwork.base.errors import ReadError
from tierwork.base.findings import Rule
from tierwork.corpus import folders
from tierwork.corpus.layout import Annotations, Folders, Ignored, Layout, Lookup, Signals
from tierwork.corpus.matching import Match, Matcher
from tierwork.corpus.template import compile_template, fill, fold
from tierwork.corpus.walk import LeftOut, Listing, tidy
from tierwork.formats import registry
from tierwork.formats.source import Source

STRAY = Rule(
    "FILE004",
    "stray-file",
    "note",
    "The file's name fits no kind of file in the layout, so it is not read. If it belongs to the corpus, "
    "rename it or add its pattern to a layout file.",
)
NAMESAKE = Rule(
    "FILE005",
    "namesake",
    "warning",
    "Two files claim the same place in one recording, so only the first is read. Remove or rename the other.",
)
OFF_PATTERN = Rule(
    "FILE006",
    "off-pattern",
    "warning",
    "A recording's name does not fit the --pattern, so it has none of the pattern's attributes.",
)


@dataclass(slots=True)
class Group:
    """The files of one recording, in the layout's order of kinds, and what their names say."""

    id: str
    attrs: dict[str, str]
    signals: list[tuple[str, int]] = field(default_factory=list)
    """Each audio file, with the first channel that it supplies."""
    annotations: list[tuple[str, Annotations]] = field(default_factory=list)
    overlays: list[tuple[str, Annotations]] = field(default_factory=list)
    texts: dict[str, tuple[str, str | None, int | None]] = field(default_factory=dict)
    """By tier name, text that a table has about the whole recording, with its file and line."""


@dataclass(frozen=True)
class Paired:
    layout: Layout
    """With what was inferred filled in."""
    groups: dict[str, Group]
    """By folded id, in order."""
    others: list[Match]
    """Tables, lexica and documents."""


def pair(listing: Listing, layout: Layout) -> Paired:
    """Group the listed files. Those that find no place are added to the listing's `left_out`."""
    matcher = Matcher(layout)
    members: list[Match] = []
    others: list[Match] = []
    for file in listing.files:
        match = matcher.match(file)
        if match is None:
            listing.leave_out(STRAY.finding(f"its name fits no kind of file in the {layout.name} layout", file.path))
        elif isinstance(match.kind, Ignored):
            listing.left_out.append(LeftOut(file.path, match.kind.reason))
        else:
            (members if isinstance(match.kind, Signals | Annotations) else others).append(match)
    rank = {id(kind): position for position, kind in enumerate(layout.kinds_of_file())}
    members.sort(key=lambda match: rank[id(match.kind)])

    by_path = "{path}" in layout.id
    if by_path:
        layout = _shorten_paths(members, layout)
    groups = dict(sorted(_group(members, layout, listing, by_path).items()))
    if by_path:
        layout = _speakers_from_folders(groups, layout)
    _describe(groups, layout, listing)
    return Paired(layout, groups, others)


def _shorten_paths(members: list[Match], layout: Layout) -> Layout:
    audio = Counter(fold(match.file.name) for match in members if isinstance(match.kind, Signals))
    labels = Counter(fold(match.file.name) for match in members if _speaks_for_itself(match))
    if max((audio or labels).values(), default=1) > 1:
        # Roots that hold files of one name are like the sub-folders of one root.
        top = os.path.commonpath({match.file.root for match in members})
        for file, _, fields in members:
            above = [] if file.root == top else os.path.relpath(file.root, top).split(os.sep)
            fields["path"] = "/".join([*map(tidy, above), fields["path"]])
    kinds = folders.kind_folders(members) if layout.folders.kinds is None else layout.folders.kinds
    for match, path in zip(members, folders.without(kinds, (m.fields["path"] for m in members)), strict=True):
        match.fields["path"] = path
    return replace(layout, folders=Folders(kinds, layout.folders.speaker_level))


def _speaks_for_itself(match: Match) -> bool:
    return isinstance(match.kind, Annotations) and not match.kind.needs_audio


def _group(members: list[Match], layout: Layout, listing: Listing, by_path: bool) -> dict[str, Group]:
    groups: dict[str, Group] = {}
    taken: dict[tuple[str, int, str, int], str] = {}
    channels = {fold(name): number for number, name in enumerate(layout.channels)}
    for (path, name, _), kind, fields in members:
        recording = layout.id.format_map(fields)
        key = fold(recording)
        channel = fields.pop("channel", "0")
        number = int(channel) if channel.isdecimal() else channels.get(fold(channel), -1)
        is_signal = isinstance(kind, Signals)
        group = groups.get(key)
        if is_signal and number < 0:
            listing.leave_out(STRAY.finding(f"the layout has no channel {channel!r}", path))
            continue
        has_audio = group is not None and bool(group.signals)
        if isinstance(kind, Annotations) and not has_audio and not _stands_alone(path, kind, by_path, listing):
            continue
        first = taken.setdefault((key, id(kind), name.rpartition(".")[2].lower(), number if is_signal else 0), path)
        if first != path:
            listing.leave_out(NAMESAKE.finding(f"{first} has this place in the recording", path, recording=recording))
            continue
        if group is None:
            group = groups[key] = Group(recording, fields)
        elif not fields.keys() <= group.attrs.keys():
            group.attrs = fields | group.attrs
        if isinstance(kind, Annotations):
            group.annotations.append((path, kind))
        else:
            group.signals.append((path, number))
    return groups


def _stands_alone(path: str, kind: Annotations, by_path: bool, listing: Listing) -> bool:
    """Whether a file without audio makes a recording. Where its name proves nothing, its content must."""
    if not (by_path or kind.needs_audio):
        return True
    try:
        source = Source.open(path)
        format = registry.identify(source)
        if format and not (kind.needs_audio and format.vague):
            return True
        if not kind.needs_audio:
            registry.read_source(source)  # for its error, which says best what the file is
        listing.leave_out(STRAY.finding("no audio file has its name, and it holds no annotation with tiers", path))
    except ReadError as error:
        listing.leave_out(error.finding)
    return False


def _speakers_from_folders(groups: dict[str, Group], layout: Layout) -> Layout:
    level = layout.folders.speaker_level
    if level is None:
        level = folders.speaker_level(groups)
    spellings: dict[str, str] = {}
    for group in groups.values():
        names = group.attrs.pop("path").split("/")[:-1]
        if 0 < level <= len(names):
            group.attrs.setdefault("speaker", spellings.setdefault(fold(names[level - 1]), names[level - 1]))
    return replace(layout, folders=Folders(layout.folders.kinds, level))


def _describe(groups: dict[str, Group], layout: Layout, listing: Listing) -> None:
    """Add the attributes of the name pattern, and those that follow from others."""
    pattern = layout.pattern and compile_template(layout.pattern, layout.field_patterns())
    for group in groups.values():
        path = (group.signals or group.annotations)[0][0]
        if layout.pattern and pattern:
            tail = "/".join(group.id.split("/")[-layout.pattern.count("/") - 1 :])
            if found := pattern.fullmatch(tail) or pattern.fullmatch(tail + os.path.splitext(path)[1]):
                group.attrs |= found.groupdict("")
            else:
                message = f"{tail!r} does not fit the pattern {layout.pattern!r}"
                listing.findings.append(OFF_PATTERN.finding(message, path, recording=group.id))
        if layout.language:
            group.attrs.setdefault("language", layout.language)
        for name, how in layout.attributes.items():
            value = how.values.get(group.attrs.get(how.of, "")) if isinstance(how, Lookup) else fill(how, group.attrs)
            if value is not None:
                group.attrs[name] = value
