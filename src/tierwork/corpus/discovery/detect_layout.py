"""Telling which layout a corpus has."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice

from msgspec.structs import replace

from tierwork.base.contents.files import open_file
from tierwork.base.errors import ReadError
from tierwork.base.findings import Finding, Rule
from tierwork.base.patterns import compile_pattern
from tierwork.corpus.discovery.match_files import Match, Matcher
from tierwork.corpus.discovery.walk import File
from tierwork.corpus.layout.files import GENERAL, LAYOUT_PLUGINS, shipped
from tierwork.corpus.layout.patterns import compile_template, may_occur
from tierwork.corpus.layout.schema import Annotations, Files, Ignored, Layout, Manifests, Records, Signals
from tierwork.corpus.layout.values import fields_of
from tierwork.formats.registry import plugin_formats

CORPUS_WITHIN = Rule(
    "FILE014",
    "corpus-within",
    "warning",
    "A sub-folder holds a corpus in a layout of its own, but is read as loose files along with the rest. Its channels "
    "and copies may count as recordings, and its speakers be wrong. Open it by itself, or pass `--layout folder`.",
)

_STRIDE = (5**0.5 - 1) / 2
"""As a share of the files. The golden ratio spreads a sample evenly, and never in step with a recording's files."""
_MANIFESTS_TRIED = 20
_USUAL_AUDIO = (".wav", ".flac", ".mp3", ".opus")
_NEEDED_TRIED = 20
_HEAD_BYTES, _FOOTER_BYTES = 8 * 2**10, 64 * 2**10
_MOST_CORPORA = 12
"""More sub-folders than this are speakers or sessions, unless some file is that of a known corpus."""


def recognise(files: Sequence[File], tried: int = 200) -> Layout:
    """The layout that the files follow, judged by a sample of `tried` files.

    Plug-ins are consulted only if no shipped layout fits, and some file means nothing in a plain folder.
    """
    layout = _recognise_among(_possible_layouts(files), files, tried)
    if layout.name != GENERAL or not _has_unknown_suffix(files, layout):
        return layout
    added = {layout.name: layout for layout in LAYOUT_PLUGINS.working if layout.name not in shipped()}
    return _recognise_among(added | {GENERAL: _with_plugin_formats(layout)}, files, tried)


def without_unproven_facts(layout: Layout, files: Sequence[File]) -> Layout:
    """The layout without what holds only of its own corpus, if the files may be another corpus in the same form.

    That is its source, licence and language, and the attributes that are the same for every recording.
    """
    if not layout.genuine:
        return layout
    sign = compile_pattern(layout.genuine, re.MULTILINE)
    needed = islice(filter(Matcher(layout, [Files(match=layout.needs)]).match, files), _NEEDED_TRIED)
    paths = (file.path.replace(os.sep, "/") for file in files)
    if any(map(sign.search, chain(islice(paths, _NEEDED_TRIED), map(_telling_text, needed), paths))):
        return layout
    attributes = {name: value for name, value in layout.attributes.items() if any(fields_of(value))}
    title = f"A corpus in the form of {layout.title or layout.name}"
    return replace(layout, title=title, source="", licence="", language=None, attributes=attributes, genuine=None)


def _possible_layouts(files: Sequence[File]) -> dict[str, Layout]:
    """The shipped layouts, without those that need a file which the paths rule out at a glance."""
    roots = (f"{root.replace(os.sep, '/')}/" for root in {file.root for file in files})
    paths = "\n".join([*roots, *(file.name for file in files)]).lower()
    # Most paths differ only in their numbers, so a far shorter text rules out most layouts.
    forms = "\n".join(set(_without_digits(paths).split("\n")))
    return {
        name: shipped()[name]
        for name, signs in shipped().signs.items()
        if not signs or any(may_occur(_without_digits(sign), forms) and may_occur(sign, paths) for sign in signs)
    }


def _without_digits(text: str) -> str:
    """The text without the digits 0 to 9."""
    return text.encode(errors="replace").translate(None, b"0123456789").decode()


def _has_unknown_suffix(files: Sequence[File], layout: Layout) -> bool:
    """Whether the layout fails to match some file, trying one file of each suffix."""
    one_of_each = {file.name.rpartition(".")[2]: file for file in files}
    return not all(map(Matcher(layout).match, one_of_each.values()))


def _with_plugin_formats(layout: Layout) -> Layout:
    """The layout of a plain folder, which also takes the files of plug-ins' formats for annotations."""
    templates = tuple("{path}" + suffix for format in plugin_formats() for suffix in format.suffixes)
    return replace(layout, annotations=(*layout.annotations, Annotations(match=templates))) if templates else layout


def _recognise_among(layouts: Mapping[str, Layout], files: Sequence[File], tried: int) -> Layout:
    """The layout that fits, or else the general one.

    A layout fits if every root has its marker; if its manifests lie on top, or anywhere when nothing is annotated; or
    if half or more of the audio fits it, and of the annotations.
    """
    on_top, roots = [file for file in files if "/" not in file.name], {file.root for file in files}
    for layout in layouts.values():
        marker = compile_template(layout.marker or "")
        if roots and roots == {file.root for file in on_top if marker.fullmatch(file.name)}:
            return layout
    # Every file of a small corpus; of a large one, a sample from end to end.
    sample = files if len(files) <= tried else [files[int(n * _STRIDE % 1 * len(files))] for n in range(tried)]
    general = list(map(Matcher(layouts[GENERAL]).match, sample))
    possible = [layout for name, layout in layouts.items() if name != GENERAL]
    annotated = any(m and isinstance(m.kind, Annotations) and not (m.kind.needs_audio or m.kind.many) for m in general)
    has_manifests = not annotated and any(layout.manifests for layout in possible)
    for candidates in (
        on_top,
        [file for file in files if not file.name.endswith(_USUAL_AUDIO)] if has_manifests else (),
    ):
        for layout in possible:
            if layout.manifests and _has_what_it_needs(candidates, layout) and _has_manifest(candidates, layout):
                return layout
    scores = {layout.name: _score(layout, sample, general) for layout in possible if not layout.manifests}
    ranked = sorted(
        filter(scores.get, scores),
        key=lambda name: (_fits_only_audio(layouts[name], sample), _takes_any_audio(layouts[name]), -scores[name]),
    )
    return layouts[next((name for name in ranked if _has_what_it_needs(files, layouts[name])), GENERAL)]


def corpora_within(files: Sequence[File]) -> Iterator[Finding]:
    """For files that have no layout as a whole: the sub-folders of their roots that have one."""
    for folder, layout in layouts_of_folders(files).items():
        if layout.name != GENERAL and "{path}" not in layout.id and not layout.manifests:
            yield CORPUS_WITHIN.finding(f"it has the layout {layout.name}; open it by itself", folder)


def layouts_of_folders(files: Sequence[File]) -> dict[str, Layout]:
    """The layout that each sub-folder of the files' roots has by itself. Empty if they are too many to be corpora.

    A folder that only groups known corpora, as one for each language may, gives way to its own sub-folders.
    """
    by_folder: dict[str, list[File]] = defaultdict(list)
    for file in files:
        folder, _, name = file.name.partition("/")
        if name:
            by_folder[root := os.path.join(file.root, folder)].append(File(file.path, name, root))
    if len(by_folder) > _MOST_CORPORA and not known_corpora(files):
        return {}
    layouts: dict[str, Layout] = {}
    for folder, its_files in by_folder.items():
        layout = recognise(its_files, tried=40)
        is_sure = layout.needs or layout.manifests or "{path}" in layout.id or _pairs_files(layout, its_files)
        others = known_corpora(its_files) - {layout.name}
        inner = layouts_of_folders(its_files) if others else {}
        if any(each.name in others for each in inner.values()):
            layouts |= inner
        else:
            layouts[folder] = layout if is_sure else shipped()[GENERAL]
    return layouts


def known_corpora(files: Sequence[File]) -> set[str]:
    """The layouts of the published corpora that find among the files one by which they are recognised."""
    layouts = _possible_layouts(files).values()
    return {each.name for each in layouts if each.source and each.needs and _has_what_it_needs(files, each)}


def _pairs_files(layout: Layout, files: Sequence[File]) -> bool:
    """Whether some recording has several files. Names alone prove little: clips keep them, and others fit by chance."""
    seen = set()
    for match in map(Matcher(layout).match, files):
        if match and isinstance(match.kind, Signals | Annotations):
            if (id := layout.id.format_map(match.fields)) in seen:
                return True
            seen.add(id)
    return False


def _has_manifest(files: Sequence[File], layout: Layout) -> bool:
    """Whether one of the first files that the layout takes for manifests is Kaldi's or Lhotse's."""
    matches = map(Matcher(layout).match, files)
    named = ((match.file, match.kind) for match in matches if match and isinstance(match.kind, Manifests))
    return any(kind.format == "kaldi" or _is_lhotse(file) for file, kind in islice(named, _MANIFESTS_TRIED))


def _is_lhotse(file: File) -> bool:
    """Whether a file is a Lhotse manifest."""
    from tierwork.formats.manifests.lhotse import is_manifest

    return is_manifest(file.path)


def _takes_any_audio(layout: Layout) -> bool:
    """Whether the layout is a toolkit's, whose rows may name any audio, and not that of one corpus."""
    return bool(layout.records) and "{path}" in layout.id


def _has_what_it_needs(files: Sequence[File], layout: Layout) -> bool:
    """Whether some file has a name that the layout `needs`, and the text that it needs in that file."""
    if not layout.needs:
        return True
    named = filter(Matcher(layout, [Files(match=layout.needs)]).match, files)
    if layout.needs_text is None:
        return any(named)
    expression = compile_pattern(layout.needs_text, re.MULTILINE)
    nearest_first = sorted(named, key=lambda file: file.name.count("/"))
    return any(expression.search(_telling_text(file)) for file in nearest_first[:_NEEDED_TRIED])


def _telling_text(file: File) -> str:
    """The start of a file, or the end of a Parquet file, which names its columns. Only its ASCII is right."""
    try:
        with open_file(file.path) as stream:
            if file.name.lower().endswith(".parquet"):
                stream.seek(max(0, stream.seek(0, os.SEEK_END) - _FOOTER_BYTES))
                return stream.read().decode("latin-1")
            head = stream.read(_HEAD_BYTES).translate(None, b"\0\xef\xbb\xbf\xfe\xff")
    except (OSError, ReadError):
        return ""
    return head.decode("latin-1").replace("\r\n", "\n").replace("\r", "\n")


def _fits_only_audio(layout: Layout, sample: Sequence[File]) -> bool:
    """Whether nothing but the names of the audio speaks for a layout, as in an export of its corpus."""
    matches = map(Matcher(layout).match, sample)
    return not layout.needs and not any(match and isinstance(match.kind, Annotations | Records) for match in matches)


def _score(layout: Layout, sample: Sequence[File], general: list[Match | None]) -> int:
    """Rate how well a layout fits a sample of files, beside the general layout's matches. 0 rules it out."""
    matches = list(map(Matcher(layout).match, sample))
    ours = [match is not None and isinstance(match.kind, Signals | Annotations | Records) for match in matches]
    ignored = [match is not None and isinstance(match.kind, Ignored) for match in matches]
    general = [None if skip else match for skip, match in zip(ignored, general, strict=True)]
    for kind in (Signals, Annotations):
        # Plain text may be anything, so it counts only where this layout takes it for an annotation.
        votes = [
            own
            for own, match in zip(ours, general, strict=True)
            if match and isinstance(match.kind, kind) and (own or not getattr(match.kind, "needs_audio", False))
        ]
        if 2 * sum(votes) < len(votes):
            return 0
    if _takes_any_audio(layout):
        # Plain transcripts beside most of the audio would be lost.
        unexplained = sum(its is None and match is not None for its, match in zip(matches, general, strict=True))
        if unexplained > 1 + sum(ours) / 2:
            return 0
    if layout.records and not any(match and isinstance(match.kind, Annotations | Records) for match in matches):
        # Someone's own transcripts of the corpus's audio would be lost.
        unmatched = (match for its, match in zip(matches, general, strict=True) if its is None and match)
        if 2 * sum(isinstance(match.kind, Annotations) for match in unmatched) >= sum(ours) > 0:
            return 0
    if any(ours):
        return sum(ours) + len(sample)
    # Lexica and tables alone are enough where nothing else is there, as in a folder of documentation.
    return sum(match is not None and hasattr(match.kind, "name") for match in matches)
