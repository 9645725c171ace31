"""Telling which layout a corpus has."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

from tierwork.base.findings import Finding, Rule
from tierwork.corpus.discovery.match_files import Match, Matcher
from tierwork.corpus.discovery.walk import File
from tierwork.corpus.layout.files import GENERAL, shipped
from tierwork.corpus.layout.patterns import compile_template
from tierwork.corpus.layout.schema import Annotations, Ignored, Layout, Manifests, Signals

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
_MOST_CORPORA = 12
"""More sub-folders than this are speakers or sessions."""


def recognise(files: Sequence[File], tried: int = 200) -> Layout:
    """The shipped layout that the files follow: every root has its marker; or its manifests lie on top, or anywhere
    if nothing is annotated; or half or more of the audio fits it, and of the annotations."""
    layouts = shipped()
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
    for candidates in (on_top, () if annotated else files):
        for layout in possible:
            if layout.manifests and _has(candidates, layout.needs) and _has_manifest(candidates, layout):
                return layout
    scores = {layout.name: _score(layout, sample, general) for layout in possible if not layout.manifests}
    ranked = sorted(filter(scores.get, scores), key=lambda name: -scores[name])
    return layouts[next((name for name in ranked if _has(files, layouts[name].needs)), GENERAL)]


def corpora_within(files: Sequence[File]) -> Iterator[Finding]:
    """For files that have no layout as a whole: the sub-folders of their roots that have one."""
    by_folder: dict[str, list[File]] = defaultdict(list)
    for file in files:
        folder, _, name = file.name.partition("/")
        if name:
            by_folder[root := os.path.join(file.root, folder)].append(File(file.path, name, root))
        if len(by_folder) > _MOST_CORPORA:
            return
    for folder, its_files in by_folder.items():
        layout = recognise(its_files, tried=40)
        is_named = layout.name != GENERAL and "{path}" not in layout.id and not layout.manifests
        if is_named and _pairs_files(layout, its_files):
            yield CORPUS_WITHIN.finding(f"it has the layout {layout.name}; open it by itself", folder)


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
    matches = map(Matcher(layout).match, files)
    named = ((match.file, match.kind) for match in matches if match and isinstance(match.kind, Manifests))
    return any(kind.format == "kaldi" or _is_lhotse(file) for file, kind in islice(named, _MANIFESTS_TRIED))


def _is_lhotse(file: File) -> bool:
    from tierwork.formats.manifests.lhotse import is_manifest

    return is_manifest(file.path)


def _has(files: Sequence[File], template: str | None) -> bool:
    fits = compile_template(template or "").fullmatch
    return not template or any(fits(file.name.rpartition("/")[2]) for file in files)


def _score(layout: Layout, sample: Sequence[File], general: list[Match | None]) -> int:
    matches = list(map(Matcher(layout).match, sample))
    ours = [match is not None and isinstance(match.kind, Signals | Annotations) for match in matches]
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
    if any(ours):
        return sum(ours) + len(sample)
    # Lexica and tables alone are enough where nothing else is there, as in a folder of documentation.
    return sum(match is not None and hasattr(match.kind, "name") for match in matches)
