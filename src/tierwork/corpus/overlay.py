"""Laying corrections, or an aligner's output, over a corpus."""

import os
import re
from bisect import bisect_right
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from functools import cache

from tierwork.base.findings import Rule, StrPath
from tierwork.base.names import fold, safe_id, unique
from tierwork.corpus.discovery import shared_files
from tierwork.corpus.discovery.match_files import Match, Matcher
from tierwork.corpus.discovery.walk import File, LeftOut, Listing, walk
from tierwork.corpus.layout.files import GENERAL, shipped
from tierwork.corpus.layout.schema import Annotations, Layout, Tables
from tierwork.corpus.recording_files import RecordingFiles
from tierwork.corpus.roles import holds_single_words
from tierwork.formats import registry
from tierwork.model.annotation import Annotation, join, select
from tierwork.model.relation import Relation, with_pairs
from tierwork.model.tier import Tier

ORPHAN = Rule(
    "FILE008",
    "overlay-without-recording",
    "warning",
    "A file in an overlay is named after no recording of the corpus, or after several, so it is not read. "
    "Name it as the recording's id, with the id's folders.",
)

_ANY = Annotations(match="*")
_MFA_SCORES = "alignment_analysis.csv"
"""The table that the Montreal Forced Aligner writes beside its TextGrids."""


def find_overlays(
    roots: Iterable[StrPath],
    layout: Layout,
    recordings: Mapping[str, RecordingFiles],
    listing: Listing,
    taken: Container[str] = (),
) -> list[Match]:
    """Add each annotation file under the roots to its recording, and return the tables of transcripts found there.

    Files that are no annotations, or fit no single recording, are noted in `listing`. Paths in `taken` are skipped.
    """
    found = walk(roots, follow_links=layout.follow_links, enter_archives=False)
    found.files = [file for file in found.files if file.path not in taken]
    listing.left_out += found.left_out
    listing.findings += found.findings
    listing.folders += found.folders
    if not found.files:
        return []
    matcher, general, names = (
        Matcher(layout),
        Matcher(shipped()[GENERAL]),
        shared_files.RecordingsByName(recordings.values()),
    )
    by_name: dict[str, list[RecordingFiles]] = {}
    for key, recording in recordings.items():
        by_name.setdefault(key.rpartition("/")[2], []).append(recording)

    @cache
    def by_exported_id() -> dict[str, RecordingFiles]:
        """The recordings by the folded id that they have in an export."""
        ids = [recording.id for recording in recordings.values()]
        return dict(zip(map(fold, unique([*map(safe_id, ids)], ids)), recordings.values(), strict=True))

    def recordings_and_kind(file: File) -> tuple[list[RecordingFiles], Annotations | None]:
        """The recordings that an overlay file may be named after, and its kind, which is None for no annotation."""
        match = matcher.match(file)
        kind = match.kind if match and isinstance(match.kind, Annotations) else None
        if match and kind and (recording := recordings.get(fold(layout.id.format_map(match.fields)))):
            return [recording], kind
        if (match and not kind and not (layout.manifests or layout.records)) or not registry.by_suffix(file.name):
            return [], None
        stem = fold(os.path.splitext(re.sub(r"(?i)_annot(?=\.json$)", "", file.name))[0])
        if stem in recordings:
            return [recordings[stem]], _ANY
        # Folders may be missing from the overlay or added to it, but another speaker's folder is another recording.
        near = by_name.get(stem.rpartition("/")[2], [])
        named = [
            candidate
            for candidate in near
            if f"/{fold(candidate.id)}".endswith(f"/{stem}") or stem.endswith(f"/{fold(candidate.id)}")
        ]
        if not near and (exported := by_exported_id().get(stem.rpartition("/")[2])):
            named.append(exported)  # An aligner names its files as our export did.
        return named, _ANY

    tables = []
    for file in found.files:
        if (match := matcher.match(file)) and isinstance(match.kind, Tables) and match.kind.holds_transcripts:
            tables.append(match)
            continue
        if (match := general.match(file)) and isinstance(match.kind, Annotations) and match.kind.many:
            _add_shared_overlay(file.path, match.fields["path"], names, layout, listing)
            continue
        named, kind = recordings_and_kind(file)
        if kind is None or (not named and file.name == _MFA_SCORES):
            listing.left_out.append(LeftOut(file.path, "an overlay supplies annotations only"))
        elif len(named) == 1:
            named[0].overlays.append((file.path, kind))
        else:
            which = "several recordings" if named else "no recording"
            listing.leave_out(ORPHAN.finding(f"this overlay file is named after {which} of the corpus", file.path))
    return tables


def _add_shared_overlay(
    path: str, stem: str, names: shared_files.RecordingsByName, layout: Layout, listing: Listing
) -> None:
    """Give each recording its rows of an overlay file about many recordings.

    Rows that fit no single recording give a finding in `listing`.
    """
    for _, found, part in shared_files.shares_of(path, stem, names, layout.encoding, listing):
        if len(found) != 1:
            listing.findings.append(shared_files.unplaced(part, found))
            continue
        if path not in found[0].shares:
            found[0].overlays.append((path, _ANY))
        shared_files.give(found[0], path, part)


def is_correction(base: Annotation, top: Annotation, overlaid: Container[str]) -> bool:
    """Whether `top` only corrects some tiers of `base`, and is no labelling of its own.

    An alignment is one even if it has no new name, where it holds about all the words of an earlier overlay that has a
    tier more.
    """
    if not {tier.name for tier in top.tiers} <= {tier.name for tier in base.tiers}:
        return False
    earlier, later = [tier for tier in _word_tiers(base) if tier.name in overlaid], _word_tiers(top)
    before, now = (sum(bool(label) for tier in tiers for label in tier.labels) for tiers in (earlier, later))
    return len(later) >= len(earlier) or now < 0.9 * before


def _word_tiers(annotation: Annotation) -> list[Tier]:
    """The tiers named `words` or `SPEAKER - words`, as aligners name them."""
    return [tier for tier in annotation.tiers if tier.name.rpartition(" - ")[2] == "words"]


def with_sentences_renamed(base: Annotation, top: Annotation) -> Annotation:
    """`base` with a tier of sentences that is named `words` renamed `utterances`, lest an aligner's replace it."""
    words = _word_tiers(top)
    names = {tier.name for tier in words}
    namesakes = [tier for tier in base.tiers if tier.name in names and any(tier.labels)]
    if not namesakes or holds_single_words(namesakes) or not holds_single_words(words):
        return base
    renamed = {name: name.removesuffix("words") + "utterances" for name in names}
    if any(tier.name in renamed.values() for tier in base.tiers):
        return base
    return replace(base, tiers=tuple(replace(tier, name=renamed.get(tier.name, tier.name)) for tier in base.tiers))


def lay_over(base: Annotation, top: Annotation, spared: Container[int] = ()) -> tuple[Annotation, list[int]]:
    """`base` with the tiers of `top` in place of their namesakes, and where each came from in the two joined.

    A replaced tier's links to the tiers that stay pass to the items that took its items' places.
    The tiers of `base` at the `spared` positions stay, whatever their names.
    """
    both, shift = join([base, top]), len(base.tiers)
    names = {tier.name for tier in top.tiers}
    waiting = list(range(shift, len(both.tiers)))
    order, replaced_by = [], {}
    for old, tier in enumerate(base.tiers):
        if tier.name not in names or old in spared:
            order.append(old)
        elif (new := next((n for n in waiting if both.tiers[n].name == tier.name), None)) is not None:
            waiting.remove(new)
            order.append(new)
            replaced_by[old] = new
    times = base.resolved().tiers if replaced_by and base.relations else base.tiers
    passed_on = []
    for link in base.relations:
        old, is_parent = (link.parent, True) if link.parent in replaced_by else (link.child, False)
        if (link.parent in replaced_by) != (link.child in replaced_by):
            passed_on.append(
                _relinked(link, is_parent, replaced_by[old], successors_of(times[old], both.tiers[replaced_by[old]]))
            )
    order += waiting
    return select(replace(both, relations=(*both.relations, *passed_on)), order), order


def _relinked(link: Relation, is_parent: bool, tier: int, successors: Sequence[list[int]]) -> Relation:
    """The link, with its parent or its child moved to the replacing `tier` and the items' `successors` there."""
    if is_parent:
        pairs = [(new, child) for parent, child in link.pairs for new in successors[parent]]
        return with_pairs(replace(link, parent=tier), pairs)
    pairs = [(parent, new) for parent, child in link.pairs for new in successors[child]]
    return with_pairs(replace(link, child=tier), pairs)


def successors_of(old: Tier, new: Tier) -> list[list[int]]:
    """For each old item, the new ones in its place: by the order of labels, and by time where the count changed."""
    before = [item for item, label in enumerate(old.labels) if label]
    after = [item for item, label in enumerate(new.labels) if label]
    matcher = SequenceMatcher(None, [old.labels[n] for n in before], [new.labels[n] for n in after], autojunk=False)
    timed = [(start, item) for item in before if (start := old.starts[item]) is not None]
    timed.sort()
    successors: list[list[int]] = [[] for _ in old.labels]
    for _, first, last, new_first, new_last in matcher.get_opcodes():
        olds, news = before[first:last], after[new_first:new_last]
        for offset, item in enumerate(news):
            start, end = new.starts[item], new.ends[item]
            if len(olds) == len(news):
                successors[olds[offset]].append(item)
            elif timed and start is not None and end is not None:
                middle = (start + end) / 2
                nearest = timed[max(0, bisect_right(timed, (middle, len(old))) - 1)][1]
                if (old.starts[nearest] or 0) <= middle <= (old.ends[nearest] or 0):
                    successors[nearest].append(item)
            elif olds:
                successors[olds[offset * len(olds) // len(news)]].append(item)
    return successors
