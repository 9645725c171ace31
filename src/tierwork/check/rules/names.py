"""What files are called, and where they lie."""

import os
from difflib import get_close_matches

from tierwork.base.messages import count
from tierwork.base.names import fold
from tierwork.check.corpus_facts import CorpusFacts, suffix
from tierwork.check.expected_files import home_of, lacks, suffixes_in
from tierwork.check.registry import FaultLocation, Faults, corpus_rule
from tierwork.corpus.discovery.grouping import STRAY

_GUESSED = 200
"""With more files missing than this, none is taken for misnamed."""


@corpus_rule("SET003", "warning", replaces=(STRAY.code,))
def misnamed_file(facts: CorpusFacts) -> Faults:
    """A file lies among the recordings' files and has the suffix of one, but its name does not follow the layout's
    pattern, so it is not read. Rename it or take it out."""
    if "{path}" in facts.layout.id:
        return
    members = [path for files in facts.recordings for path, _ in (*files.signals, *files.annotations)]
    homes = {(os.path.dirname(path), suffix(path)) for path in members}
    wanted = {
        fold(os.path.basename(file.name)): (place.recording, os.path.basename(file.name))
        for place, files in lacks(facts)[0].items()
        for file in files
        if file.name
    }
    for path in (f.path for f in facts.corpus.listing.findings if f.code == STRAY.code and f.path):
        name = fold(os.path.basename(path))
        near = get_close_matches(name, wanted, 1, 0.8) if len(wanted) <= _GUESSED else []
        if near or (os.path.dirname(path), suffix(path)) in homes:
            recording, meant = wanted.pop(near[0]) if near else (None, None)
            guess = f"; is it the missing {meant}?" if meant else ""
            yield (
                FaultLocation(path, None, recording),
                f"its name does not follow the {facts.layout.name} layout{guess}",
            )


@corpus_rule("SET005", "warning")
def misplaced_file(facts: CorpusFacts) -> Faults:
    """Most files of a kind lie in the folders that the layout's `path` gives, and this one does not. It is read all
    the same, but scripts that follow the manual will miss it. Move it."""
    signals = [(kind, suffixes_in(kind)) for kind in facts.layout.signals]
    found: dict[object, list[tuple[int, FaultLocation, list[str]]]] = {}
    for recording in facts.recordings:
        audio = [(path, kind, n) for path, n in recording.signals for kind, its in signals if suffix(path) in its]
        for path, kind, channel in (*audio, *((path, kind, 0) for path, kind in recording.annotations)):
            if home := home_of(kind, recording, channel):
                meant, folders = home.split("/")[:-1], os.path.dirname(path).split(os.sep)
                alike = [fold(a) == fold(b) for a, b in zip(reversed(meant), reversed(folders), strict=False)]
                found.setdefault(kind.match, []).append(
                    ([*alike, False].index(False), FaultLocation(path, None, recording.id), meant)
                )
    for files in found.values():
        usual = sorted(depth for depth, _, _ in files)[len(files) // 2]
        yield from (
            (place, f"it belongs in {'/'.join(meant[-usual:])}") for depth, place, meant in files if depth < usual
        )


@corpus_rule("SET006", "warning", replaces=("FILE005",))
def names_differ_in_case(facts: CorpusFacts) -> Faults:
    """Two files or folders have names that differ only in letter case or Unicode form. On Windows and macOS, one
    replaces the other when they are copied. Rename or remove one."""
    first: dict[tuple[str, str], str] = {}
    seen: set[str] = set()
    for file in facts.corpus.listing.files:
        path = file.path
        while path not in seen and len(path) > len(file.root):
            seen.add(path)
            folder, name = os.path.split(path)
            if (other := first.setdefault((folder, fold(name)), name)) != name:
                yield FaultLocation(path), f"its name differs only in case or form from {other}"
            path = folder


@corpus_rule("SET011", "note")
def blank_in_name(facts: CorpusFacts) -> Faults:
    """Names of files or folders hold white space, which archives refuse and Kaldi's and many scripts' lists cannot
    hold. Rename them before delivery."""
    if paths := [file.path for file in facts.corpus.listing.files if len(file.name.split()) > 1]:
        yield FaultLocation(paths[0]), f"its name or its folder's holds a blank ({count(len(paths), 'file')})"
