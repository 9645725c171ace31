"""An emuDB's `_DBconfig.json`, and the JSON handling that it shares with the bundles."""

import json
import re
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import msgspec

from tierwork.base.findings import TOO_BIG, Finding, Rule
from tierwork.formats.source import Source
from tierwork.model.loss import Loss, total
from tierwork.model.tier import Kind

MAX_DEPTH = 64
KINDS: dict[str, Kind] = {"ITEM": "symbol", "SEGMENT": "interval", "EVENT": "point"}
TYPES = {kind: name for name, kind in KINDS.items()}
CARDINALITIES = ("ONE_TO_ONE", "ONE_TO_MANY", "MANY_TO_MANY")

BAD_DEFINITION = Rule(
    "EMU001",
    "bad-definition",
    "error",
    "A definition in the database's configuration lacks a field, has a wrong value, repeats a name or names a level "
    "that is not defined. The others were read. Correct it in the _DBconfig.json file.",
)

LabelGroups = Mapping[str, tuple[str, ...]]
T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Attribute:
    name: str
    legal_labels: tuple[str, ...] = ()
    """Empty where any label is legal."""
    label_groups: LabelGroups = field(default_factory=dict)
    rest: Mapping[str, Any] = field(default_factory=dict, repr=False)


@dataclass(frozen=True, slots=True)
class Level:
    name: str
    kind: Kind
    attributes: tuple[Attribute, ...] = ()
    """The one that has the level's name is its label."""
    rest: Mapping[str, Any] = field(default_factory=dict, repr=False)


@dataclass(frozen=True, slots=True)
class LinkDefinition:
    parent: str
    child: str
    cardinality: str
    """One of `CARDINALITIES`."""


@dataclass(frozen=True, slots=True)
class Track:
    name: str
    column: str
    suffix: str
    """With its dot."""
    rest: Mapping[str, Any] = field(default_factory=dict, repr=False)


@dataclass(frozen=True, slots=True)
class EmuConfig:
    """What a database declares. Each `rest` holds the JSON keys that no other field does, for writing back."""

    name: str
    levels: tuple[Level, ...] = ()
    links: tuple[LinkDefinition, ...] = ()
    label_groups: LabelGroups = field(default_factory=dict)
    media_suffix: str = ".wav"
    tracks: tuple[Track, ...] = ()
    rest: Mapping[str, Any] = field(default_factory=dict, repr=False)
    findings: tuple[Finding, ...] = field(default=(), compare=False)


class _Group(msgspec.Struct):
    name: str
    values: tuple[str, ...] | str = ()  # R writes a vector of one as its only element


class _Attribute(msgspec.Struct, rename="camel"):
    name: str
    legal_labels: tuple[str, ...] | str | None = None
    label_groups: list[Any] | None = None


class _Level(msgspec.Struct, rename="camel"):
    name: str
    type: str
    attribute_definitions: list[Any] | None = None


class _Link(msgspec.Struct, rename="camel"):
    type: str
    superlevel_name: str
    sublevel_name: str


class _Track(msgspec.Struct, rename="camel"):
    name: str
    column_name: str
    file_extension: str


class _Config(msgspec.Struct, rename="camel"):
    level_definitions: list[Any]
    name: str = ""
    mediafile_extension: str = "wav"
    link_definitions: list[Any] | None = None
    label_groups: list[Any] | None = None
    ssff_track_definitions: list[Any] | None = None


def read_config(source: Source) -> EmuConfig:
    """Read a configuration. A faulty definition is reported and left out; `ReadError` means it is none at all."""
    config, rest = load_json(source, _Config, "an emuDB configuration")
    levels: dict[str, Level] = {}
    for level, level_rest in _definitions(source, config.level_definitions, _Level, "level"):
        if level.type.upper() not in KINDS:
            _report(source, level.name, f"level {level.name} has the type {level.type!r}, not {', '.join(KINDS)}")
            continue
        attributes = tuple(
            Attribute(each.name, _labels(each.legal_labels), _groups(source, each.label_groups), others)
            for each, others in _definitions(source, level.attribute_definitions, _Attribute, "attribute")
        )
        defined = Level(level.name, KINDS[level.type.upper()], attributes, level_rest)
        if levels.setdefault(level.name, defined) != defined:
            _report(source, level.name, f"level {level.name} is defined twice, in different ways")
    links = []
    named = {each.get("name") for each in config.level_definitions if isinstance(each, dict) and _is_named(each)}
    for link, _ in _definitions(source, config.link_definitions, _Link, "link"):
        ends = link.superlevel_name, link.sublevel_name
        if link.type.upper() not in CARDINALITIES:
            _report(source, link.type, f"a link has the type {link.type!r}, not {', '.join(CARDINALITIES)}")
        elif strangers := [name for name in ends if name not in named]:
            _report(source, strangers[0], f"a link names the level {strangers[0]!r}, which is not defined")
        elif all(name in levels for name in ends):
            links.append(LinkDefinition(*ends, link.type.upper()))
    tracks = tuple(
        Track(track.name, track.column_name, "." + track.file_extension.lstrip("."), others)
        for track, others in _definitions(source, config.ssff_track_definitions, _Track, "track")
    )
    groups, suffix = _groups(source, config.label_groups), "." + (config.mediafile_extension.lstrip(".") or "wav")
    return EmuConfig(config.name, tuple(levels.values()), tuple(links), groups, suffix, tracks, rest, source.findings)


def _is_named(definition: dict[str, Any]) -> bool:
    return isinstance(definition.get("name"), str)


def _definitions(source: Source, raw: list[Any] | None, shape: type[T], what: str) -> list[tuple[T, dict[str, Any]]]:
    found = []
    for number, each in enumerate(raw or (), 1):
        try:
            found.append(convert(source, each, shape))
        except msgspec.ValidationError as error:
            name = each["name"] if isinstance(each, dict) and _is_named(each) else None
            _report(source, name, f"the definition of {what} {name or number} is faulty: {error}")
    return found


def _groups(source: Source, raw: list[Any] | None) -> LabelGroups:
    return {group.name: _labels(group.values) for group, _ in _definitions(source, raw, _Group, "label group")}


def _labels(value: tuple[str, ...] | str | None) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else value or ()


def _report(source: Source, value: str | None, message: str) -> None:
    source.report(BAD_DEFINITION, message, None if value is None else line_of(source, value))


def config_of(bundle: bytes) -> EmuConfig:
    """The least that a database must declare to hold this `_annot.json`, which the `emudb` writer made."""
    content = msgspec.json.decode(bundle)
    levels, owners = [], {}
    for level in content["levels"]:
        names = [level["name"], *(label["name"] for item in level["items"] for label in item["labels"])]
        levels.append(Level(level["name"], KINDS[level["type"]], tuple(map(Attribute, dict.fromkeys(names)))))
        owners |= {item.get("id"): level["name"] for item in level["items"]}
    pairs: dict[tuple[str, str], set[tuple[int, int]]] = {}
    for link in content["links"]:
        if link["fromID"] in owners and link["toID"] in owners:
            pairs.setdefault((owners[link["fromID"]], owners[link["toID"]]), set()).add((link["fromID"], link["toID"]))
    links = []
    for ends, found in pairs.items():
        parents, children = (len(set(side)) for side in zip(*found, strict=True))
        links.append(LinkDefinition(*ends, CARDINALITIES[2 if children < len(found) else parents < len(found)]))
    return EmuConfig(content["name"], tuple(levels), tuple(links))


def merge_configs(name: str, configs: Iterable[EmuConfig]) -> EmuConfig:
    """A configuration for the bundles of all these, with the loosest cardinality that any link needs.

    The first that defines a name settles what it is. Levels of another type, attributes whose name is taken and links
    that would close a cycle are left out, and `conform` reports them for each bundle.
    """
    levels: dict[str, Level] = {}
    owners: dict[str, str] = {}
    links: dict[tuple[str, str], str] = {}
    merged = EmuConfig(name)
    for config in configs:
        fitting = set()
        for level in config.levels:
            if owners.setdefault(level.name, level.name) != level.name:
                continue
            known = levels.setdefault(level.name, replace(level, attributes=()))
            if known.kind == level.kind:
                fitting.add(level.name)
                have = {each.name for each in known.attributes}
                new = [a for a in level.attributes if a.name not in have and a.name not in owners.keys() - {level.name}]
                owners |= {each.name: level.name for each in new}
                levels[level.name] = replace(known, attributes=(*known.attributes, *new))
        for link in config.links:
            ends = link.parent, link.child
            if fitting.issuperset(ends) and (ends in links or not _leads(links, link.child, link.parent)):
                links[ends] = max(links.get(ends, link.cardinality), link.cardinality, key=CARDINALITIES.index)
        groups, rest = {**config.label_groups, **merged.label_groups}, {**config.rest, **merged.rest}
        merged = replace(merged, label_groups=groups, rest=rest)
    definitions = tuple(LinkDefinition(*ends, cardinality) for ends, cardinality in links.items())
    return replace(merged, levels=tuple(levels.values()), links=definitions)


def _leads(links: Iterable[tuple[str, str]], top: str, bottom: str) -> bool:
    reached = [top]
    for level in reached:
        reached += [child for parent, child in links if parent == level and child not in reached]
    return bottom in reached


def conform(bundle: bytes, config: EmuConfig) -> tuple[bytes, list[Loss]]:
    """A bundle with exactly the levels, labels and kinds of link that its database declares, and what had to go."""
    content, losses = msgspec.json.decode(bundle), []
    own = {(level["name"], level["type"]): level for level in reversed(content["levels"])}
    levels, owners = [], {}
    for defined in config.levels:
        key = defined.name, TYPES[defined.kind]
        level = own.pop(key, {"name": key[0], "type": key[1], "items": []})
        for item in level["items"]:
            values = {label["name"]: label["value"] for label in item["labels"]}
            item["labels"] = [{"name": each.name, "value": values.pop(each.name, "")} for each in defined.attributes]
            message = "the attribute {} was dropped, since another level has its name"
            losses += [Loss(defined.name, "item-attributes", 1, message.format(name)) for name in values]
            owners[item.get("id")] = defined.name
        levels.append(level)
    message = "the level was dropped, since other bundles use its name for something else"
    losses += [Loss(name, "tiers", len(level["items"]), message) for (name, _), level in own.items()]
    declared = {(link.parent, link.child) for link in config.links}
    links = [link for link in content["links"] if (owners.get(link["fromID"]), owners.get(link["toID"])) in declared]
    losses.append(Loss(None, "links", len(content["links"]) - len(links), "links that fit no definition were dropped"))
    return dump_json(content | {"levels": levels, "links": links})[0], total(losses)


def write_config(config: EmuConfig) -> bytes:
    """The text of `NAME_DBconfig.json`. Where `rest` has none, it gets a new UUID and emuR's display settings."""
    from uuid import uuid4

    def groups(found: LabelGroups) -> dict[str, Any]:
        return {"labelGroups": [{"name": name, "values": labels} for name, labels in found.items()]} if found else {}

    def attribute(each: Attribute) -> dict[str, Any]:
        legal = {"legalLabels": each.legal_labels} if each.legal_labels else {}
        return {"name": each.name, "type": "STRING", **legal, **groups(each.label_groups), **each.rest}

    perspective = {
        "name": "default",
        "signalCanvases": {"order": ["OSCI", "SPEC"], "assign": [], "contourLims": []},
        "levelCanvases": {"order": [level.name for level in config.levels if level.kind != "symbol"]},
        "twoDimCanvases": {"order": []},
    }
    content = {
        "name": config.name,
        "UUID": str(uuid4()),
        "mediafileExtension": config.media_suffix[1:],
        "ssffTrackDefinitions": [
            {"name": each.name, "columnName": each.column, "fileExtension": each.suffix[1:], **each.rest}
            for each in config.tracks
        ],
        "levelDefinitions": [
            {"name": each.name, "type": TYPES[each.kind], "attributeDefinitions": [*map(attribute, each.attributes)]}
            | dict(each.rest)
            for each in config.levels
        ],
        "linkDefinitions": [
            {"type": each.cardinality, "superlevelName": each.parent, "sublevelName": each.child}
            for each in config.links
        ],
        **groups(config.label_groups),
        "EMUwebAppConfig": {
            "perspectives": [perspective],
            "activeButtons": {"saveBundle": True, "showHierarchy": True},
        },
    }
    return dump_json(content | dict(config.rest))[0]


def dump_json(content: Mapping[str, Any]) -> tuple[bytes, int]:
    """Indented JSON, and the number of characters replaced: R's strings hold neither NUL nor half a surrogate pair."""
    text, replaced = json.dumps(content, ensure_ascii=False), 0
    if "\\u0000" in text:
        pieces = text.split("\\\\")
        replaced = sum(piece.count("\\u0000") for piece in pieces)
        text = "\\\\".join(piece.replace("\\u0000", "\ufffd") for piece in pieces)
    text, halves = re.subn("[\ud800-\udfff]", "\ufffd", text)
    return msgspec.json.format(text.encode(), indent=2) + b"\n", replaced + halves


def line_of(source: Source, string: str) -> int | None:
    """The line in which a key or a string value first stands."""
    place = source.text.find(f'"{string}"')
    return source.text.count("\n", 0, place) + 1 if place >= 0 else None


def load_json(source: Source, shape: type[T], what: str) -> tuple[T, dict[str, Any]]:
    """A file as a msgspec struct, and its other keys. Raises `ReadError` if it is not JSON of that shape."""
    data = source.text.encode(errors="replace")
    try:
        return convert(source, msgspec.json.decode(data), shape)
    except msgspec.ValidationError as error:
        key = re.search(r"`\$\.(\w+)", str(error))
        raise source.error(f"this is not {what}: {error}", line_of(source, key[1]) if key else 1) from None
    except msgspec.DecodeError as error:
        cause, _, place = str(error).partition(" (byte ")
        offset = int(place.rstrip(")")) if place else len(data.rstrip())
        message = cause if place else "the JSON is cut short" if data.strip() else "the file is empty"
        raise source.error(message, data.count(b"\n", 0, offset) + 1) from None
    except RecursionError:
        raise _too_deep(source) from None


def convert(source: Source, raw: Any, shape: type[T]) -> tuple[T, dict[str, Any]]:
    """Decoded JSON as a msgspec struct, and its other keys. Numbers may be quoted. Raises `ValidationError`."""
    value = msgspec.convert(raw, shape, strict=False)
    return value, other_keys(source, raw, shape.__struct_encode_fields__)  # type: ignore[attr-defined]


def other_keys(source: Source, raw: dict[str, Any], known: Container[str]) -> dict[str, Any]:
    """The part of a JSON object that is kept unread. Raises `ReadError` if it nests deeper than `MAX_DEPTH`."""
    rest = {key: value for key, value in raw.items() if key not in known}
    layer: list[Any] = list(rest.values())
    for _ in range(MAX_DEPTH):
        nested = [each.values() if isinstance(each, dict) else each for each in layer if isinstance(each, dict | list)]
        if not nested:
            return rest
        layer = [value for values in nested for value in values]
    raise _too_deep(source)


def _too_deep(source: Source) -> Exception:
    return source.error(f"JSON may have {MAX_DEPTH} levels of nesting at most", rule=TOO_BIG)
