"""Adding tiers, such as aligned phones or syllables, to a user's own ELAN files and TextGrids."""

import getpass
import os
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from tierwork.base.arguments import comma_separated
from tierwork.base.errors import ConflictError, TierworkError, UsageError
from tierwork.base.findings import Finding, StrPath
from tierwork.base.parallel import map_each
from tierwork.change.place import opened_for_change, with_only
from tierwork.change.report import NOT_CHANGED, ChangeReport, LabelChange
from tierwork.corpus.opened import OpenedCorpus
from tierwork.corpus.recording import RecordingReader
from tierwork.corpus.recording_files import RecordingFiles
from tierwork.corpus.speakers.identity import label_of, speaker_key
from tierwork.corpus.task import PublicCorpus
from tierwork.edit import journal
from tierwork.edit.documents import Document
from tierwork.edit.save import Store, home_of, lock_folder, write_all
from tierwork.index.columns import Mask
from tierwork.index.layers import Index
from tierwork.index.refresh import current_index
from tierwork.model.annotation import Annotation
from tierwork.model.relation import Relation
from tierwork.model.tier import Tier
from tierwork.query.catalogue import Catalogue, View
from tierwork.query.units.speech import is_timed

_LARGEST_FIRST = ("turns", "phrases", "words", "syllables", "phones")
_NAMES = {"elan": "{tier}@{speaker}", "textgrid": "{speaker} - {tier}"}
"""How the users of each format name one speaker's tier."""


class _NewTier(NamedTuple):
    """One speaker's items of a role or tier, in order of time."""

    name: str
    speaker: str | None
    items: list[tuple[float, float, str]]


def add_tiers(
    self: PublicCorpus,
    tier: str | Sequence[str],
    *,
    output: StrPath | None = None,
    in_place: bool = False,
    author: str | None = None,
    jobs: int = 1,
) -> ChangeReport:
    """Add roles or an overlay's tiers to each recording's own ELAN file or TextGrid, beside what is there.

    - `tier`: their names, such as `words`, `phones`, `syllables`, `pauses`, `phrases` or `turns`.
    - `output`: the overlay that takes a copy of each file. `in_place`: change the files themselves. With neither, it
      only lists the new tiers.
    - `author`: the name for the journal.
    """
    names = sorted(dict.fromkeys(comma_separated(tier)), key=lambda name: (*_LARGEST_FIRST, name).index(name))
    if not names:
        raise UsageError("name the tiers to add, such as words,syllables,phones")
    corpus = opened_for_change(self._opened, output, in_place=in_place)
    catalogue = Catalogue(current_index(corpus, jobs))
    by_recording: dict[str, list[_NewTier]] = {}
    for name in names:
        _gather(catalogue, catalogue.view(name), name, by_recording)
    work = partial(_add_to, with_only(corpus), in_place if output or in_place else None, author or getpass.getuser())
    tasks = [(each, by_recording[each.id]) for each in corpus.recordings.values() if each.id in by_recording]
    changes, findings, items = list[LabelChange](), list(catalogue.index.findings), 0
    for (_, tiers), (its_changes, its_findings) in zip(
        tasks, map_each(work, tasks, jobs=jobs, doing="Adding"), strict=True
    ):
        changes += its_changes
        findings += its_findings
        items += sum(len(each.items) for each in tiers) if its_changes else 0
    if output or in_place:
        self._forget()
    counts = {"recordings": len({each.recording for each in changes}), "tiers": len(changes), "items": items}
    path = os.fspath(output) if output else corpus.roots[0] if in_place else ""
    return ChangeReport(path, counts, (), tuple(findings), changes=tuple(changes))


def _gather(catalogue: Catalogue, view: View, name: str, into: dict[str, list[_NewTier]]) -> None:
    """Put a view's labelled and timed intervals `into` their recordings. Raises `UsageError` if it has none."""
    index, found = catalogue.index, dict[tuple[int, str | None], list[tuple[float, float, str]]]()
    for source, recordings in _sources_of(index, view):
        layer, labels = source.layer, source.labels
        is_labelled = labels.where([bool(label and label.strip()) for label in labels.values])
        rows = np.flatnonzero(recordings[layer.recording] & is_timed(layer) & (layer.start < layer.end) & is_labelled)
        columns = layer.recording[rows], layer.speaker[rows], layer.start[rows], layer.end[rows], labels[rows]
        for recording, speaker, start, end, label in zip(*(column.tolist() for column in columns), strict=True):
            found.setdefault((recording, speaker), []).append((start, end, label))
    if not found:
        advice = "`tierwork align` finds them, and --overlay reads them"
        raise UsageError(f"no recording has {name} as intervals with times; {advice}")
    for (recording, speaker), items in found.items():
        own_label = speaker and label_of(speaker, index.corpus.layout)
        into.setdefault(index.ids[recording], []).append(_NewTier(name, own_label, sorted(items)))


def _sources_of(index: Index, view: View) -> list[tuple[View, Mask]]:
    """The tiers that hold a view's items, each with its recordings. Those of words and phones also have the noises."""
    role = view.layer.key
    links = [link for link in index.links if link[0] == role and link[2] == "same" and role in ("words", "phones")]
    sources = [(View(index.layers[link[1]]), index.having(*link)) for link in links]
    return sources or [(view, np.ones(len(index.recordings), bool))]


def _add_to(
    corpus: OpenedCorpus, in_place: bool | None, author: str, task: tuple[RecordingFiles, Sequence[_NewTier]]
) -> tuple[list[LabelChange], list[Finding]]:
    """Add tiers to one recording's file, unless `in_place` is None. If that fails, nothing of it is changed."""
    recording, new = task
    corpus = with_only(corpus, recording)
    try:
        store = None if in_place is None else Store(corpus, recording, in_place=in_place)
        path, document, own = _own_file(corpus, recording, store)
        before = document.annotation
        edited = _with_tiers(
            before,
            new,
            own,
            has_several=len({each.speaker for each in new}) > 1 or len({*own.roles.speakers} - {None}) > 1,
        )
        added = edited.tiers[len(before.tiers) :]
        data, _ = replace(
            document, annotation=edited, own_names=(*document.own_names, *(t.name for t in added))
        ).to_bytes(path)
        if store:
            empty = Annotation(tuple(Tier(tier.name, "interval") for tier in added))
            with lock_folder(folder := home_of(corpus, path)):
                if store.changed_outside():
                    raise ConflictError("another program has just changed it")
                write_all(folder, {path: data}, journal.changes(empty, Annotation(added), recording.id, author))
    except TierworkError as error:
        return [], [NOT_CHANGED.finding(str(error), recording=recording.id)]
    return [LabelChange(recording.id, t.name, t.starts[0], t.ends[0], "", t.labels[0]) for t in added], []


def _own_file(
    corpus: OpenedCorpus, recording: RecordingFiles, store: Store | None
) -> tuple[str, Document, RecordingReader]:
    """Where the tiers go, the recording's ELAN file or TextGrid as it is there, and the recording without overlays."""
    own = RecordingReader(recording.copy(overlays=[]), corpus.layout)
    rate = found[0].rate if (found := own.supplier(0)) else None
    for source, kind in recording.annotations:
        if not kind.repeats and source.lower().endswith((".eaf", ".textgrid")):
            path = store.place(source) if store else source
            is_copy = path != source and os.path.exists(path)
            document = Document.read(path if is_copy else source, kind, corpus.layout, rate, overlay=is_copy)
            if document and document.annotation.format in _NAMES:
                if not {
                    tier.name
                    for tier, its in zip(own.assembly.annotation.tiers, own.assembly.sources, strict=True)
                    if its == source
                } <= {*document.names}:
                    raise UsageError(f"{path} is another annotation of that name; write to a new folder")
                return path, document, own
    raise UsageError("it has no ELAN file or TextGrid of its own; `tierwork export --to elan` writes one")


def _with_tiers(stated: Annotation, new: Sequence[_NewTier], own: RecordingReader, *, has_several: bool) -> Annotation:
    """The annotation with the new tiers. In ELAN, each is included in the last of its speaker's that holds it."""
    tiers, relations, is_elan = list(stated.tiers), list(stated.relations), stated.format == "elan"
    names = [tier.name for tier in tiers]
    parents: dict[str | None, list[int]] = {}
    for part in own.roles.utterances:
        theirs = own.annotation.tiers[part.position]
        if theirs.name in names and len({*theirs.speakers}) < 2:
            parents[_key(theirs.speaker_at(0))] = [names.index(theirs.name)]
    for each in new:
        name = (
            _NAMES[stated.format or ""].format(tier=each.name, speaker=each.speaker or "other")
            if has_several
            else each.name
        )
        if name in names:
            raise UsageError(f"its file has a tier {name!r} already, which is not replaced; delete it there first")
        tier = Tier.from_items(name, _in_milliseconds(each.items) if is_elan else each.items)
        if is_elan:
            tier = replace(tier, attrs={"speaker": each.speaker} if each.speaker else {})
            links = (_link(tiers[n], tier, n, len(tiers)) for n in reversed(parents.setdefault(_key(each.speaker), [])))
            relations += filter(None, [next(filter(None, links), None)])
            parents[_key(each.speaker)].append(len(tiers))
        tiers.append(tier)
    return replace(stated, tiers=tuple(tiers), relations=tuple(relations))


def _in_milliseconds(items: Sequence[tuple[float, float, str]]) -> list[tuple[float, float, str]]:
    """The items with their times rounded as ELAN has them."""
    return [(round(start, 3), round(end, 3), label) for start, end, label in items]


def _key(speaker: str | None) -> str | None:
    """What is the same for all spellings of a speaker's name."""
    return speaker and speaker_key(speaker)


def _link(upper: Tier, lower: Tier, parent: int, child: int) -> Relation | None:
    """The links from one tier to another at these positions, or None unless each lower item lies within an upper."""
    if upper.kind != "interval" or not upper.is_timed:
        return None
    starts, ends = ([round(time or 0, 3) for time in times] for times in (upper.starts, upper.ends))
    above = [bisect_right(starts, round(start or 0, 3)) - 1 for start in lower.starts]
    if any(n < 0 or round(end or 0, 3) > ends[n] for n, end in zip(above, lower.ends, strict=True)):
        return None
    return Relation(parent, child, "covers", tuple(above), tuple(range(len(lower))))
