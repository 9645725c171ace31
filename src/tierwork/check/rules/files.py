"""Which files there are, what they are called, and where they lie."""

import os
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from typing import NamedTuple

from tierwork.base.arguments import listed
from tierwork.base.words import count, some
from tierwork.check.case import Case
from tierwork.check.registry import DAMAGE, Faults, Place, corpus_rule, recording_rule
from tierwork.check.survey import Summary, Survey, once, suffix
from tierwork.corpus.expectations import fits
from tierwork.corpus.group import Group
from tierwork.corpus.layout import Annotations, Documents, Files, Lexica, Tables
from tierwork.corpus.pairing import STRAY
from tierwork.corpus.template import fill, fill_path, fold, suffixes_of

_GUESSED = 200
"""With more files missing than this, none is taken for misnamed."""


class _Slot(NamedTuple):
    """A file that a recording should have."""

    kind: str
    filled: bool
    name: str | None = None


def _suffixes(kind: Files) -> set[str]:
    return {f".{each}" for template in listed(kind.match) for each in suffixes_of(template) or ()}


def _belongs(kind: Files, group: Group, channel: int = 0) -> str | None:
    return fill_path(kind.path, {**group.attrs, "channel": str(channel)}) if kind.path else None


def _title(kind: Annotations) -> str:
    return kind.name or os.path.splitext(listed(kind.match)[0])[1].lstrip(".")


def _slots(survey: Survey, group: Group, summary: Summary, common: set[str]) -> Iterator[_Slot]:
    layout = survey.layout
    placed = [kind for kind in layout.signals if kind.path]
    has_audio = bool(group.signals or group.findings)
    yield _Slot("audio", has_audio, _belongs(placed[0], group) if placed else None)
    if group.signals:
        for number, name in enumerate(layout.channels):
            yield _Slot(
                f"{name} channel", number in summary.channels, _belongs(placed[0], group, number) if placed else None
            )
        for kind in placed if len(placed) > 1 else ():
            if not kind.optional:
                filled = any(suffix(path) in _suffixes(kind) for path, _ in group.signals)
                yield _Slot(f"{suffix(kind.path or '')} audio", filled, _belongs(kind, group))
    needed = {name for needs in survey.facts.needs if fits(group.attrs, needs.where) for name in needs.files}
    named = [kind for kind in layout.annotations if kind.name or kind.repeats]
    for wanted in named:
        if not wanted.optional or wanted.name in needed:
            filled = any(its == wanted for _, its in group.annotations)
            yield _Slot(f"{_title(wanted)} file", filled, _belongs(wanted, group))
    if not named and layout.annotations:
        annotated = bool(group.annotations or group.shares or group.texts or group.overlays)
        yield _Slot("annotation", annotated)
        own = {suffix(path) for path, _ in group.annotations}
        yield from (_Slot(f"{each} file", each in own) for each in sorted(common) if annotated)


@once
def _lacks(survey: Survey) -> tuple[dict[Place, list[_Slot]], list[str]]:
    """What each recording lacks that others have, and the kinds that all lack."""
    suffixes = Counter(each for group in survey.groups for each in {suffix(path) for path, _ in group.annotations})
    common = {each for each, number in suffixes.items() if number > 0.75 * len(survey.groups)}
    slots = [(group, list(_slots(survey, group, summary, common))) for group, summary in survey.recordings()]
    present = {slot.kind for _, its in slots for slot in its if slot.filled}
    absent = dict.fromkeys(slot.kind for _, its in slots for slot in its if slot.kind not in present)
    lacks = {Place(g.path, None, g.id): [s for s in its if not s.filled and s.kind in present] for g, its in slots}
    return {place: its for place, its in lacks.items() if its}, list(absent)


@corpus_rule("SET001", "warning", after_any=("SET003",))
def missing_file(survey: Survey) -> Faults:
    """A recording lacks its audio, a channel or an annotation file that others have, or a language its lexicon.
    Restore the file. A layout exempts a kind of file with `optional = true`, and asks for it again in some recordings
    with `needs`."""
    unread = {
        fold(os.path.splitext(f.path or "")[0]) for f in survey.contents.listing.findings if f.severity == "error"
    }
    for place, slots in _lacks(survey)[0].items():
        if fold(os.path.splitext(place.path or "")[0]) not in unread:
            names = [slot.kind + (f" ({os.path.basename(slot.name)})" if slot.name else "") for slot in slots]
            yield place, f"{place.recording} has no {' and no '.join(names)}"
    yield from _missing_lexica(survey)


def _missing_lexica(survey: Survey) -> Faults:
    """Where one kind of file stands for several, as for each language, those that the layout's `lexica` name."""
    held = [(m.kind, m) for m in survey.contents.others if isinstance(m.kind, Tables | Lexica) and "{" in m.kind.name]
    names = {fill(kind.name, match.fields) for kind, match in held}
    spoken = {language for language, _ in survey.uses["word"]}
    for facts in (facts for facts in survey.facts.lexica if facts.language in spoken):
        for name in filter(None, (facts.name, facts.word_list)):
            alike = [match.file.path for kind, match in held if name.startswith(kind.name.partition("{")[0])]
            if alike and name not in names:
                folder, other = os.path.split(alike[0])
                yield Place(folder), f"it has {other}, but no such file for {facts.language}"


@corpus_rule("SET002", "note")
def absent_throughout(survey: Survey) -> Faults:
    """The corpus has no file or tier of a kind that its layout names, or no documentation, so the rules that need it
    found nothing. If it lies in another folder, name that folder too."""
    present = {id(match.kind) for match in survey.contents.others}
    shelved = [kind for kind in (*survey.layout.tables, *survey.layout.lexica) if kind.path and not kind.optional]
    absent = _lacks(survey)[1] + [os.path.basename(kind.path or "") for kind in shelved if id(kind) not in present]
    lacked = dict.fromkeys(name for summary in survey.summaries for _, name in summary.lacks)
    absent += [f"tier {name}" for name in lacked if (name,) not in survey.uses["tier"]]
    documents = [kind for kind in survey.layout.documents if kind.holds == "documentation"]
    if documents and present.isdisjoint(map(id, documents)):
        absent.append("documentation")
    if absent:
        yield Place(), f"the corpus has no {', no '.join(absent)}"


@corpus_rule("SET003", "warning", replaces=(STRAY.code,))
def misnamed_file(survey: Survey) -> Faults:
    """A file lies among the recordings' files and has the suffix of one, but its name does not follow the layout's
    pattern, so it is not read. Rename it or take it out."""
    if "{path}" in survey.layout.id:
        return
    members = [path for group in survey.groups for path, _ in (*group.signals, *group.annotations)]
    homes = {(os.path.dirname(path), suffix(path)) for path in members}
    wanted = {
        fold(os.path.basename(slot.name)): (place.recording, os.path.basename(slot.name))
        for place, slots in _lacks(survey)[0].items()
        for slot in slots
        if slot.name
    }
    for path in (f.path for f in survey.contents.listing.findings if f.code == STRAY.code and f.path):
        name = fold(os.path.basename(path))
        near = get_close_matches(name, wanted, 1, 0.8) if len(wanted) <= _GUESSED else []
        if near or (os.path.dirname(path), suffix(path)) in homes:
            recording, meant = wanted.pop(near[0]) if near else (None, None)
            guess = f"; is it the missing {meant}?" if meant else ""
            yield Place(path, None, recording), f"its name does not follow the {survey.layout.name} layout{guess}"


@recording_rule("SET004", "warning", after=(DAMAGE,))
def empty_file(case: Case) -> Faults:
    """An audio file has a header and no samples, or an annotation has no label, in a recording that should hold
    speech. Restore it, or take the recording out."""
    if not case.holds_speech:
        return
    yield from ((case.file(file.path), "the audio has no samples") for file, _ in case.audio if not file.frames)
    labelled = {case.at(position).path for position, tier in case.stated if any(map(str.strip, tier.labels))}
    for path, kind in () if case.loader.assembly.overlaid else case.group.annotations:
        if path not in labelled and not kind.repeats and set(kind.tiers).isdisjoint(case.facts.timing.loose):
            yield case.file(path), "the annotation has no labels"


@corpus_rule("SET005", "warning")
def misplaced_file(survey: Survey) -> Faults:
    """Most files of a kind lie in the folders that the layout's `path` gives, and this one does not. It is read all
    the same, but scripts that follow the manual will miss it. Move it."""
    signals = [(kind, _suffixes(kind)) for kind in survey.layout.signals]
    found: dict[int, list[tuple[int, Place, list[str]]]] = {}
    for group in survey.groups:
        audio = [(path, kind, n) for path, n in group.signals for kind, its in signals if suffix(path) in its]
        for path, kind, channel in (*audio, *((path, kind, 0) for path, kind in group.annotations)):
            if home := _belongs(kind, group, channel):
                meant, folders = home.split("/")[:-1], os.path.dirname(path).split(os.sep)
                alike = [fold(a) == fold(b) for a, b in zip(reversed(meant), reversed(folders), strict=False)]
                found.setdefault(id(kind), []).append(
                    ([*alike, False].index(False), Place(path, None, group.id), meant)
                )
    for files in found.values():
        usual = sorted(depth for depth, _, _ in files)[len(files) // 2]
        yield from (
            (place, f"it belongs in {'/'.join(meant[-usual:])}") for depth, place, meant in files if depth < usual
        )


@corpus_rule("SET006", "warning", replaces=("FILE005",))
def names_differ_in_case(survey: Survey) -> Faults:
    """Two files or folders have names that differ only in letter case or Unicode form. On Windows and macOS, one
    replaces the other when they are copied. Rename or remove one."""
    first: dict[tuple[str, str], str] = {}
    seen: set[str] = set()
    for file in survey.contents.listing.files:
        path = file.path
        while path not in seen and len(path) > len(file.root):
            seen.add(path)
            folder, name = os.path.split(path)
            if (other := first.setdefault((folder, fold(name)), name)) != name:
                yield Place(path), f"its name differs only in case or form from {other}"
            path = folder


@corpus_rule("SET007", "warning", listens=True)
def duplicate_audio(survey: Survey) -> Faults:
    """Two recordings, or two channel files of one, have the same samples, however they are stored. One was copied over
    the other, or would count twice and leak between training and test data. Restore or remove one."""
    first: dict[bytes, tuple[str, str]] = {}
    for group, summary in survey.recordings():
        reported = set()
        for level in summary.levels:
            if level.fingerprint:
                path, id = first.setdefault(level.fingerprint, (level.path, group.id))
                if path != level.path and id not in reported:
                    reported.add(id)
                    yield Place(level.path, None, group.id), f"it has the same samples as {path}"


@corpus_rule("SET008", "warning", replaces=("TEXT001", "LAB011"), after=("XML003", "TEXT002"))
def wrong_encoding(survey: Survey) -> Faults:
    """A file is in another encoding than the layout's `files` state, as a stray `§` in a 7-bit Partitur file; or,
    where they state none, some files of a kind are Unicode and others are not. tierwork reads both, but other
    programs garble one of them. Recode it."""
    kinds = Counter((kind, form.encoding == "8-bit") for kind, form, _ in survey.texts if form.encoding != "ascii")
    for kind, form, id in survey.texts:
        stated, is_8_bit = survey.facts.about(form.path).encoding, form.encoding == "8-bit"
        place = Place(form.path, form.line, id)
        if form.encoding in ("ascii", stated) or (stated and stated == _recoded(survey)):
            continue
        if stated:
            yield place, f"the text is {form.encoding}, and should be {stated}"
        elif (others := kinds[kind, not is_8_bit]) and (kinds[kind, is_8_bit], not is_8_bit) < (others, is_8_bit):
            yield place, f"the text is {form.encoding}, unlike {count(others, 'other file')} of its kind"


@once
def _recoded(survey: Survey) -> str | None:
    """The encoding that the layout states, if several files should show it and all have one other."""
    forms = [(survey.facts.about(f.path).encoding, f.encoding) for _, f, _ in survey.texts if f.encoding != "ascii"]
    pairs = Counter(pair for pair in forms if pair[0] not in (None, "ascii"))
    return next((stated for stated, found in pairs if len(pairs) == 1 and pairs.total() > 1 and stated != found), None)


@corpus_rule("SET009", "note")
def recoded_corpus(survey: Survey) -> Faults:
    """All the text is in one encoding, but not in the manual's. It is another release, or was converted."""
    if stated := _recoded(survey):
        yield Place(), f"no text is {stated}, which the layout states"


@corpus_rule("SET010", "warning")
def mixed_line_ends(survey: Survey) -> Faults:
    """A file has several kinds of line end, or another than most files of its kind. Scripts then take a carriage
    return for a part of the last label. Convert it."""
    kinds: dict[str, Counter[str]] = {}
    for kind, form, _ in survey.texts:
        kinds.setdefault(kind, Counter()).update(form.ends.keys())
    for kind, form, id in survey.texts:
        if len(form.ends) > 1:
            ends = " and ".join(f"{number:,} in {name}" for name, number in form.ends.items())
            yield Place(form.path, None, id), f"its lines end differently: {ends}"
        elif form.ends:
            own, (usual, number) = next(iter(form.ends)), kinds[kind].most_common(1)[0]
            if own != usual:
                yield (
                    Place(form.path, None, id),
                    f"its lines end in {own}, and those of {count(number, 'file')} like it in {usual}",
                )


@corpus_rule("SET011", "note")
def blank_in_name(survey: Survey) -> Faults:
    """Names of files or folders hold white space, which archives refuse and Kaldi's and many scripts' lists cannot
    hold. Rename them before delivery."""
    if paths := [file.path for file in survey.contents.listing.files if len(file.name.split()) > 1]:
        yield Place(paths[0]), f"its name or its folder's holds a blank ({count(len(paths), 'file')})"


@corpus_rule("SET012", "warning")
def incomplete_volume(survey: Survey) -> Faults:
    """Each volume of the corpus should carry all tables and lexica, and one lacks a file that another has. Whoever gets
    that volume alone cannot use it in full. Copy the file."""
    held: dict[str, dict[int, str]] = {}
    for file, kind, _ in survey.contents.others if survey.layout.volume else ():
        if isinstance(kind, Tables | Lexica) or (isinstance(kind, Documents) and kind.holds == "known-errors"):
            folder, name = os.path.split(os.path.join(file.root, file.name))  # An overlay may have moved its `path`.
            held.setdefault(os.path.normpath(folder), {})[id(kind)] = name
    everything = {kind: name for its in held.values() for kind, name in its.items()}
    for folder, its in held.items():
        if lacking := [name for kind, name in everything.items() if kind not in its]:
            yield Place(folder), f"it lacks {some(lacking)}, which another volume has"


@recording_rule("SET013", "warning", after_any=("REC003",))
def unexpected_annotation(case: Case) -> Faults:
    """A recording has labels, though the layout's `sound.speechless` says that its kind has none, as TAXI's
    pre-dialogue and hang-up parts. The file is misnamed or left over."""
    if not case.holds_speech:
        own = [(case.at(position).path, tier) for position, tier in case.stated]
        repeated = [(repeat.path, tier) for repeat in case.repeats for tier in repeat.annotation.tiers]
        files = dict(case.group.annotations)
        if path := next((path for path, tier in own + repeated if any(tier.labels) and path in files), None):
            yield case.file(path), f"{case.group.id} should have no annotation"
