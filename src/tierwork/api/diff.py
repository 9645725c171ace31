"""Comparing two releases of a corpus, or two labellings of the same audio."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from tierwork.api.corpus import Corpus
from tierwork.base.arguments import listed
from tierwork.base.errors import UsageError
from tierwork.base.findings import Finding, StrPath, has_errors
from tierwork.base.messages import count
from tierwork.base.names import fold
from tierwork.comparison.items import Ignored
from tierwork.comparison.partners import partners
from tierwork.comparison.result import Change
from tierwork.comparison.run import STATES, compare
from tierwork.corpus.discovery.repairs import copies_in
from tierwork.corpus.discovery.walk import Listing
from tierwork.corpus.layout.chosen_roles import each_with_its_roles
from tierwork.corpus.layout.schema import Annotations
from tierwork.corpus.opened import OpenedCorpus, open_corpus
from tierwork.corpus.overlay import find_overlays
from tierwork.corpus.recording_files import RecordingFiles


@dataclass(frozen=True)
class Diff:
    """What `diff` found. `findings` are the errors met in reading, after which a difference may be damage."""

    recordings: Mapping[str, int]
    """How many are the `same`, only `recoded`, `changed`, `added`, `removed` and `not_compared`."""
    changes: tuple[Change, ...]
    agreement: tuple[dict[str, Any], ...]
    """For each pair of tiers: `labels`, `boundaries`, `confusions` and `speakers`."""
    findings: tuple[Finding, ...]
    word_errors: dict[str, Any] | None = None
    """The `wer` of the new side, with its counts, `speakers` and `worst` utterances. None unless both have words."""

    def __repr__(self) -> str:
        return f"<Diff: {self.summary}>"

    @property
    def same_content(self) -> bool:
        """Whether all was read, and at most the names and forms of files differ."""
        return not has_errors(self.findings) and not any(change.is_content for change in self.changes)

    @property
    def summary(self) -> str:
        words = {"recoded": "only recoded", "not_compared": "not compared"}
        parts = [f"{number:,} {words.get(state, state)}" for state, number in self.recordings.items() if number]
        return f"{count(sum(self.recordings.values()), 'recording')}: {', '.join(parts)}"

    def as_json(self) -> dict[str, Any]:
        """What `tierwork diff --json` prints."""
        return {
            "same_content": self.same_content,
            "recordings": dict(self.recordings),
            "changes": [asdict(change) for change in self.changes],
            "agreement": list(self.agreement),
            "word_errors": self.word_errors,
            "findings": [asdict(finding) for finding in self.findings],
        }


def diff(
    old: StrPath | Corpus,
    new: StrPath | Corpus,
    *,
    tier: str | Iterable[str] = (),
    role: Mapping[str, str | Sequence[str]] | None = None,
    ignore_case: bool = False,
    ignore_stress: bool = False,
    layout: StrPath | None = None,
    new_layout: StrPath | None = None,
    encoding: str | None = None,
    new_encoding: str | None = None,
    jobs: int = 1,
) -> Diff:
    """What changed between two releases, and how well two labellings agree.

    Each side is a folder, a file or an opened corpus. A folder of annotations alone is laid over the other side.

    - `tier`: compare only these tiers or roles, each as `NAME` or as `OLD=NEW`.
    - `role`: as for `open`. Each side takes those of the tiers that it has.
    - `ignore_case`, `ignore_stress`: take labels as equal that differ only in letter case, or in stress marks.
    - `layout`, `encoding`: as for `open`, for both sides unless `new_layout` or `new_encoding` is given.
    """
    named = (name.partition("=") for name in listed(tier))
    chosen = {one.strip(): (other or one).strip() for one, _, other in named}
    ours, labelling = _opened(old, layout, encoding), None
    if not isinstance(new, Corpus) and copies_in(new):
        theirs = open_corpus(ours.roots, layout=layout, encoding=encoding, overlay=[*ours.overlays, new])
    else:
        theirs = _opened(new, new_layout or layout, new_encoding or encoding)
        if _labels(theirs, ours):
            theirs = labelling = _overlaid(ours, theirs)
        elif _labels(ours, theirs):
            ours = labelling = _overlaid(theirs, ours)
    for side in (ours, theirs):
        if not side.recordings:
            raise UsageError(f"there is no recording in {side.roots[0]}; lexica and tables need their corpus")
    if _is_one_file(ours) and _is_one_file(theirs):
        [(key, recording)], [other] = ours.recordings.items(), theirs.recordings.values()
        theirs = replace(theirs, recordings={key: other.copy(id=recording.id)})
    if role:
        sides = ours, theirs
        layouts = each_with_its_roles([(side.layout, side.recordings.values()) for side in sides], role)
        ours, theirs = (replace(side, layout=its) for side, its in zip(sides, layouts, strict=True))
        labelling = labelling and (ours if labelling is sides[0] else theirs)
    outcome = compare(ours, theirs, labelling, chosen, Ignored(ignore_case, ignore_stress), jobs)
    word_errors = outcome.word_errors.summary()
    if not (outcome.tallies or word_errors) and (chosen or (labelling and not outcome.changes)):
        what = f"the tiers {', '.join(dict.fromkeys((*chosen, *chosen.values())))}" if chosen else "labels"
        raise UsageError(f"no recording has {what} on both sides; `tierwork info` lists ids and tiers")
    agreement = tuple(tally.summary(*names) for names, tally in outcome.tallies.items())
    states = {state: outcome.states[state] for state in STATES}
    return Diff(states, tuple(outcome.changes), agreement, tuple(outcome.findings), word_errors)


def _opened(side: StrPath | Corpus, layout: StrPath | None, encoding: str | None) -> OpenedCorpus:
    if isinstance(side, Corpus):
        return side._opened
    corpus = open_corpus([side], layout=layout, encoding=encoding)
    return corpus if corpus.recordings else _with_plain_texts(corpus)


def _with_plain_texts(corpus: OpenedCorpus) -> OpenedCorpus:
    """A recording for each `.txt` file, which elsewhere counts only beside audio. A recogniser's output has none."""
    claimed = {match.file.path for match in corpus.others}
    recordings = {}
    for file in corpus.listing.files:
        id, suffix = os.path.splitext(file.name)
        if suffix.lower() == ".txt" and file.path not in claimed:
            recordings[fold(id)] = RecordingFiles(id, {})
            recordings[fold(id)].annotations.append((file.path, Annotations(match="*")))
    return replace(corpus, recordings=recordings)


def _labels(folder: OpenedCorpus, corpus: OpenedCorpus) -> bool:
    """Whether a folder is a labelling of the corpus's audio, and no release of its own."""

    def has_audio(side: OpenedCorpus) -> bool:
        return any(recording.signals for recording in side.recordings.values())

    return has_audio(corpus) and not (has_audio(folder) or folder.reference.lexica or folder.reference.tables)


def _overlaid(corpus: OpenedCorpus, folder: OpenedCorpus) -> OpenedCorpus:
    recordings = {key: recording.copy() for key, recording in corpus.recordings.items()}
    listing = Listing()
    find_overlays([*folder.roots, *folder.overlays], corpus.layout, recordings, listing)
    if all(recording.overlays == corpus.recordings[key].overlays for key, recording in recordings.items()):
        listing = folder.listing  # Its files are not named after the ids, so their places or their names must do.
        for recording, labelled in _in_same_places(corpus, folder) or partners(corpus, folder, 1)[0]:
            recordings[fold(recording.id)].overlays += labelled.annotations
    return replace(corpus, recordings=recordings, listing=listing)


def _in_same_places(corpus: OpenedCorpus, folder: OpenedCorpus) -> list[tuple[RecordingFiles, RecordingFiles]]:
    """The recordings whose files have the same paths below their roots, but for the suffixes, as after `convert`."""

    def by_place(side: OpenedCorpus) -> dict[str, RecordingFiles]:
        roots = [os.path.join(root, "") for root in side.roots]
        return {
            fold(os.path.splitext(path.removeprefix(root))[0]): recording
            for recording in side.recordings.values()
            for path, _ in (*recording.signals, *recording.annotations)
            for root in roots
            if path.startswith(root)
        }

    ours = by_place(corpus)
    return [(ours[place], recording) for place, recording in by_place(folder).items() if place in ours]


def _is_one_file(side: OpenedCorpus) -> bool:
    return len(side.recordings) == 1 and all(map(os.path.isfile, side.roots))
