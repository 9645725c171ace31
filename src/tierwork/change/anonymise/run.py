"""Anonymising a corpus: the options, the speakers' codes, the copy, and the check of it."""

import os
import re
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

import polars as pl

from tierwork.base.arguments import comma_separated
from tierwork.base.errors import TierworkError, UsageError, unknown
from tierwork.base.findings import StrPath
from tierwork.base.inputs import refuse_inputs
from tierwork.base.messages import count
from tierwork.base.output import new_folder, refuse_occupied
from tierwork.base.parallel import map_each
from tierwork.change.anonymise.hits import name_hits, names_in_transcripts
from tierwork.change.anonymise.masking import MASKS
from tierwork.change.anonymise.names import Names
from tierwork.change.anonymise.recording import Copy, Replacing, Survey, survey, write_copy
from tierwork.change.anonymise.search import names_left
from tierwork.change.report import ChangeReport
from tierwork.corpus.recording_files import RecordingFiles
from tierwork.corpus.roles import IMPLIED_ROLES
from tierwork.corpus.speakers.identity import may_be_several_people
from tierwork.corpus.speakers.turn_taking import may_name_speaker
from tierwork.corpus.task import PublicCorpus
from tierwork.formats.tables.dataframes import check_output, csv_bytes, write_frame
from tierwork.index.layers import Index
from tierwork.index.refresh import current_index
from tierwork.model.clock import Span
from tierwork.model.loss import Loss, total
from tierwork.query.catalogue import Catalogue
from tierwork.query.run import search

_KEPT = ("sex", "age")
_MOST_SHOWN = 20
_NAME = re.compile(r"(?i)(?:(?:full|first|last|given|family|sur|nick|real|speaker)[ _-]?)?name")


def anonymise(
    self: PublicCorpus,
    query: str,
    *,
    output: StrPath | None = None,
    key: StrPath | None = None,
    label: str = "[redacted]",
    mask: str = "silence",
    padding: float = 0.05,
    keep: str | Sequence[str] = (),
    allow: str | Sequence[str] = (),
    jobs: int = 1,
) -> ChangeReport:
    """Write a copy to the new folder `output`, in which the hits are masked and replaced, and speakers have codes.

    Without `output`, it only lists the labels that would change. Raises `TierworkError`, and writes nothing, if a name
    is left anywhere in the copy.

    - `key`: a table to write, outside the copy, with the speaker or recording that each code stands for.
    - `label`: what takes a name's place. `mask`: `silence` or `tone`, with `padding` seconds on both sides.
    - `keep`: columns about speakers to copy beside their sex and age.
    - `allow`: exact spellings that are no names, such as `will` where `Will` is one.
    """
    corpus = self._opened
    if mask not in MASKS:
        raise unknown("mask", mask, MASKS)
    if not 0 <= padding < 10:
        raise UsageError(f"the padding is in seconds, from 0 to 10, not {padding}")
    _check_places(self, output, key)
    index = current_index(corpus, jobs)
    catalogue = Catalogue(index)
    spans, hints = search(query, catalogue)
    if spans.view.layer.key in IMPLIED_ROLES:
        raise UsageError(f"{spans.view.name} are in no file; search for their words, as in `[#words =~ . ^ ...]`")
    hits, in_own_files = name_hits(catalogue, spans, query), names_in_transcripts(index, query, jobs)
    # The timed words may lack a name that the transcript has, which is then found after all.
    hints = [hint for hint in hints if not any(f"has no label {name!r}" in hint for name in in_own_files)]
    if output and not (hits or in_own_files):
        raise UsageError("\n  ".join(["nothing is written, since the query finds no name", *hints]))
    replacing = Replacing(label, (*comma_separated(allow), *re.findall(r"\w+", label)), frozenset(in_own_files))
    tasks = [(recording, hits.get(recording.id, [])) for recording in corpus.recordings.values()]
    surveys = list(map_each(partial(survey, corpus.layout, replacing), tasks, jobs=jobs, doing="Reading"))
    kept = [(recording, found) for (recording, _), found in zip(tasks, surveys, strict=True) if not found.is_left_out]
    changes = tuple(change for _, found in kept for change in found.changes)
    findings, losses = [finding for found in surveys for finding in found.findings], list[Loss]()
    findings += (finding for finding in corpus.listing.findings if finding.severity != "note")
    codes = _codes(index, kept)
    counts = {"recordings": len(kept), "items": len(changes), "hits": len(spans), "speakers": len(codes)}
    if output:
        said = in_own_files.union(*(found.names for found in surveys))
        said = {name for name in said if sum(map(str.isalpha, name)) > 1 or not name.isascii()}
        names = Names(said | _speakers_names(index, kept), allowed=replacing.allowed)
        masks = _masks_by_file(kept, padding)
        with new_folder(output) as folder:
            copies = []
            for number, (recording, found) in enumerate(kept, 1):
                own = {each: codes[index.people.id_of(recording.id, each)] for each in found.speakers}
                stem = folder / own.get(found.own_speaker or "", "") / f"R{number:0{max(3, len(str(len(kept))))}}"
                copies.append(
                    Copy(
                        recording,
                        hits.get(recording.id, []),
                        stem,
                        own,
                        {path: masks[path] for path, _ in recording.signals},
                    )
                )
            left = _write_speakers(folder / "speakers.csv", index, codes, comma_separated(keep), names)
            for its_losses, its_findings, its_left in map_each(
                partial(write_copy, corpus.layout, replacing, mask, names), copies, jobs=jobs, doing="Writing"
            ):
                losses += its_losses
                findings += its_findings
                left += its_left
            _refuse_names(left)
            if key:
                recordings = {copy.recording.id: copy.stem.relative_to(folder).as_posix() for copy in copies}
                rows = [
                    (kind, code, id)
                    for kind, ids in (("speaker", codes), ("recording", recordings))
                    for id, code in ids.items()
                ]
                write_frame(pl.DataFrame(rows, ["kind", "code", "original"], orient="row"), key)
    return ChangeReport(
        os.fspath(output or ""), counts, tuple(total(losses)), tuple(findings), changes=changes, hints=tuple(hints)
    )


def _check_places(corpus: PublicCorpus, output: StrPath | None, key: StrPath | None) -> None:
    """Raise an error unless the copy has an empty place of its own, and the key one outside it."""
    if output:
        corpus._opened.refuse_inside(output)
        if os.path.isdir(output) and os.listdir(output):  # Earlier files there would be passed on with the copy.
            raise UsageError(f"{output} is not empty; an anonymised copy needs a new folder")
        refuse_occupied(output, overwrite=False)
    if key:
        if not output or Path(key).resolve().is_relative_to(Path(output).resolve()):
            raise UsageError("the key goes with -o, and must lie outside that folder")
        if os.path.lexists(key):
            raise UsageError(f"{key} exists, and may be the key of another copy; choose a new name")
        check_output(key, overwrite=False)
        refuse_inputs([key], corpus._opened.files())


def _codes(index: Index, kept: Sequence[tuple[RecordingFiles, Survey]]) -> dict[str, str]:
    """A code for each speaker, by id, in the order in which the recordings have them."""
    ids = dict.fromkeys(
        index.people.id_of(recording.id, label) for recording, found in kept for label in found.speakers
    )
    return {id: f"S{number:0{max(2, len(str(len(ids))))}}" for number, id in enumerate(ids, 1)}


def _speakers_names(index: Index, kept: Sequence[tuple[RecordingFiles, Survey]]) -> set[str]:
    """The speakers' stated names, and the words of their labels that may be names, as `Interviewer` is not."""
    labels = {label for _, found in kept for label in found.speakers}
    names = [label for label in labels if may_name_speaker(label) and not may_be_several_people(label)]
    names += [value for each in index.speakers.values() for key, value in each.attrs.items() if _NAME.fullmatch(key)]
    names += [name for _, found in kept for name in found.participants]
    words = {word for name in names if not may_be_several_people(name) for word in re.findall(r"[^\W\d_]{3,}", name)}
    # CHAT's codes, such as `PAR`, begin many other words.
    return {word.capitalize() for word in words if not (word.isupper() and len(word) == 3)} - {"Speaker"}


def _masks_by_file(kept: Sequence[tuple[RecordingFiles, Survey]], padding: float) -> dict[str, list[Span]]:
    """The stretches to mask in each audio file. The two sides of a call may be two recordings in one."""
    masks: dict[str, list[Span]] = {}
    for recording, found in kept:
        for path, _ in recording.signals:
            masks.setdefault(path, []).extend((max(0, start - padding), end + padding) for start, end in found.masks)
    return masks


def _write_speakers(path: Path, index: Index, codes: Mapping[str, str], keep: Sequence[str], names: Names) -> list[str]:
    """Write the table of speakers, if anything is known of them, and return where it has a name."""
    attrs = {code: index.speakers[id].attrs for id, code in codes.items() if id in index.speakers}
    known = {name for each in attrs.values() for name in each}
    for name in (name for name in keep if name not in known):
        raise unknown("column about speakers", name, sorted(known))
    columns = {
        name: [each.get(name) for each in attrs.values()] for name in dict.fromkeys((*_KEPT, *keep)) if name in known
    }
    if not columns:
        return []
    path.write_bytes(csv_bytes(pl.DataFrame({"speaker": list(attrs), **columns})))
    return list(names_left(path, names))


def _refuse_names(left: Sequence[str]) -> None:
    """Raise `TierworkError` if any names are left, with the first places."""
    if left:
        heading = f"nothing is written, since names are left in {count(len(left), 'place')}:"
        advice = "Widen the query to find them, or pass --allow with each spelling that is no name."
        raise TierworkError("\n  ".join([heading, *left[:_MOST_SHOWN], *["…"] * (len(left) > _MOST_SHOWN), advice]))
