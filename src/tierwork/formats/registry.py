"""The annotation formats, and reading and writing through them."""

import importlib
import os
import pkgutil
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache

from tierwork.base.errors import TierworkError, UsageError, unknown
from tierwork.base.findings import TOO_BIG, Rule, StrPath
from tierwork.base.messages import count
from tierwork.base.plugins import Plugins
from tierwork.formats import annotations
from tierwork.formats.format import Format, WriteOptions
from tierwork.formats.source import Source, split_name
from tierwork.formats.writing.selection import tier_names, with_tiers
from tierwork.model.annotation import Annotation, copy_of
from tierwork.model.loss import Loss, total

UNKNOWN_FORMAT = Rule(
    "FILE003",
    "unknown-format",
    "error",
    "The content is in no annotation format that tierwork reads, whatever the file's name says. "
    "The rest of the corpus opens without it.",
)

MAX_TIERS = 1000
MAX_RELATIONS = 5000
"""In one recording. Inheriting times and linking compare tiers in pairs."""

_APPLE_DOUBLE = b"\x00\x05\x16\x07"
_USUAL = {".lab": "htk", ".phn": "timit", ".wrd": "timit", ".txt": "audacity"}
"""What to write under a suffix that several formats share, where nothing else decides."""


def _plugin_format(name: str, format: object) -> Format:
    """Another package's format, guarded so that an exception in its code costs one file and names the package.

    Raises `TypeError` unless it is a `Format` called `name`.
    """
    if not isinstance(format, Format) or format.name != name:
        raise TypeError(f"the entry point must be a tierwork.Format whose name is {name!r}")
    if isinstance(format.suffixes, str):
        raise TypeError("the format's suffixes must be a tuple, not one string")

    def sniff(source: Source) -> bool:
        """Ask the plugin whether a file is in its format. If it raises, warn and answer no."""
        try:
            return format.sniff(source)
        except Exception as error:
            FORMAT_PLUGINS.warn(FORMAT_PLUGINS.failure(name, error))
            return False

    def read(source: Source) -> list[Annotation]:
        """Read with the plugin, turning its failures into errors that name it and the file."""
        try:
            found = list(format.read(source))
            if not all(isinstance(each, Annotation) for each in found):
                raise TypeError("`read` must give a list of tierwork.Annotation")
        except TierworkError:
            raise
        except Exception as error:
            raise source.error(FORMAT_PLUGINS.failure(name, error)) from error
        return found

    return replace(
        format,
        sniff=sniff,
        read=read,
        write=format.write and FORMAT_PLUGINS.guarded(name, format.write),
        write_all=format.write_all and FORMAT_PLUGINS.guarded(name, format.write_all),
        patch=format.patch and FORMAT_PLUGINS.guarded(name, format.patch),
    )


FORMAT_PLUGINS = Plugins("tierwork.formats", _plugin_format)


@cache
def formats() -> dict[str, Format]:
    """Every built-in format by name."""
    names = (f"{annotations.__name__}.{module.name}" for module in pkgutil.iter_modules(annotations.__path__))
    found: list[Format] = [importlib.import_module(name).FORMAT for name in names]
    return {format.name: format for format in sorted(found, key=lambda format: (format.vague, format.name))}


@cache
def named(name: str) -> Format:
    """The built-in format of this name, or else a plug-in's. Raises `UsageError` if there is none.

    Only that one is imported, if its module has its name.
    """
    if name in (module.name for module in pkgutil.iter_modules(annotations.__path__)):
        found: Format = importlib.import_module(f"{annotations.__name__}.{name}").FORMAT
        if found.name == name:
            return found
    format = formats().get(name.lower()) or FORMAT_PLUGINS.named(name)
    if format is None:
        raise unknown("annotation format", name, _all_names())
    return format


def _all_names() -> list[str]:
    """The names of the built-in formats and of those from plugins."""
    return [*formats(), *FORMAT_PLUGINS.names()]


def plugin_formats() -> list[Format]:
    """The working formats of other packages, apart from any that has a built-in format's name."""
    return [format for format in FORMAT_PLUGINS.working if format.name not in formats()]


def _plugins_by_suffix(name: str) -> list[Format]:
    """The plugins' formats that have a suffix in which this file name ends."""
    return [format for format in plugin_formats() if name.lower().endswith(tuple(map(str.lower, format.suffixes)))]


def by_suffix(path: StrPath) -> list[Format]:
    """The formats whose files are usually named like this one: the built-in ones, or else those of plug-ins."""
    name = os.fspath(path).lower().removesuffix(";1")
    return _built_in_by_suffix(name) or _plugins_by_suffix(name)


def _built_in_by_suffix(name: str) -> list[Format]:
    """The built-in formats that have a suffix in which this file name ends."""
    candidates = _ending_in(name.rpartition(".")[2])
    return [format for suffixes, format in candidates if name.endswith(suffixes)]


@lru_cache(maxsize=256)
def _ending_in(extension: str) -> list[tuple[tuple[str, ...], Format]]:
    """The built-in formats, each after its suffixes, that have a suffix with this last part, as `json` is of
    `_annot.json`."""
    return [entry for entry in _suffixes() if any(suffix.endswith(f".{extension}") for suffix in entry[0])]


@cache
def _suffixes() -> list[tuple[tuple[str, ...], Format]]:
    """Each built-in format, after its suffixes in lower case."""
    return [(tuple(map(str.lower, format.suffixes)), format) for format in formats().values()]


def identify(source: Source) -> Format | None:
    """The format that the content is in: a built-in one, or else a plug-in's."""
    name = source.path.lower().removesuffix(";1")
    built_in = _identify_among(source, list(formats().values()), _built_in_by_suffix(name))
    return built_in or _identify_among(source, plugin_formats(), _plugins_by_suffix(name))


def _identify_among(source: Source, candidates: list[Format], likely: list[Format]) -> Format | None:
    """The first format that fits the content. The `likely` ones go first, and of vague ones only they are tried."""
    for format in likely:
        if not format.vague and format.sniff(source):
            return format
    others = (format for format in candidates if not format.vague and format not in likely)
    return next((f for f in (*others, *(f for f in likely if f.vague)) if f.sniff(source)), None)


def read_source(source: Source, format: str | None = None) -> list[Annotation]:
    """Read one annotation for each recording in the file. The content tells the format, unless `format` names it.

    Raises `ReadError` if the format is unknown, or the file has no annotation, or too many tiers or relations.
    """
    if source.data.startswith(_APPLE_DOUBLE):
        raise source.error("this is a macOS side file (AppleDouble): it holds Finder details and no annotation")
    chosen = named(format) if format else identify(source)
    if chosen is None:
        if not source.head.strip():
            raise source.error("the file is empty")
        likely = by_suffix(source.path)
        titles = " or ".join(format.title for format in likely)
        message = f"it is named like {titles}, but does not start like it" if likely else "unknown kind of file"
        advice = [format.sign for format in likely if format.sign] or [f"tierwork reads {', '.join(_all_names())}"]
        raise source.error("; ".join([message, *advice]), 1, UNKNOWN_FORMAT)
    found = list(chosen.read(source))
    if not found:
        raise source.error(f"the file holds no {chosen.title} annotation")
    for each in found:
        if len(each.tiers) > MAX_TIERS or len(each.relations) > MAX_RELATIONS:
            message = f"a recording may have {MAX_TIERS:,} tiers and {MAX_RELATIONS:,} linked pairs of tiers at most"
            raise source.error(message, rule=TOO_BIG)
    findings = source.findings
    return [copy_of(each, each.tiers, source.path, chosen.name, findings) for each in found]


def writer_for(path: StrPath, name: str | None, like: Annotation | None = None) -> Format:
    """The format to write: the one that `name` or else the path's suffix stands for.

    `name` may be a suffix too, as `vtt` is. Where several formats share a suffix, that of `like` is kept. Raises
    `UsageError` if neither gives a format.
    """
    if name and (name.lower() in formats() or not by_suffix(suffix_named(name))):
        return named(name)
    suffix = suffix_named(name) if name else split_name(path)[1]
    sharing = sharing_suffix(suffix)
    if like and like.format:
        same_suffix = suffix and suffix == split_name(like.source or "")[1]
        if same_suffix or named(like.format) in sharing:
            return named(like.format)
    if not sharing:
        raise UsageError(f"the name {path} gives no annotation format; choose with --to from {', '.join(_all_names())}")
    return named(_USUAL[suffix]) if suffix in _USUAL else sharing[0]


def suffix_named(name: str) -> str:
    """The suffix that a name stands for, in lower case and with one dot."""
    return "." + name.lower().lstrip(".")


def sharing_suffix(suffix: str) -> list[Format]:
    """The formats that have just this suffix, which is in lower case."""
    return [format for suffixes, format in _suffixes() if suffix in suffixes] or [
        format for format in plugin_formats() if suffix in map(str.lower, format.suffixes)
    ]


def to_bytes(annotation: Annotation, name: str, options: WriteOptions) -> tuple[bytes, list[Loss]]:
    """An annotation as a file of the named format, and what that could not hold."""
    return all_to_bytes([annotation], name, options)


def all_to_bytes(annotations: Sequence[Annotation], name: str, options: WriteOptions) -> tuple[bytes, list[Loss]]:
    """Write annotations as one file of the named format, with only `options.tiers` if any are named.

    Returns the bytes and the losses. Raises `UsageError` if the format cannot be written, or holds one recording and
    there are several.
    """
    format = named(name)
    options = replace(options, tiers=tier_names(annotations, options.tiers)) if options.tiers else options
    annotations = with_tiers(annotations, options.tiers, format.name)
    if format.write and len(annotations) == 1:
        data, losses = format.write(annotations[0], options)
    elif format.write_all:
        data, losses = format.write_all(annotations, options)
    elif not format.write:
        raise UsageError(f"the format {name} can be read, but not written")
    else:
        raise UsageError(f"cannot write {count(len(annotations), 'recording')} to one file of the format {name}")
    return data, total(losses)
