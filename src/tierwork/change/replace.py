"""Changing the labels that a query finds, by a regular expression or a table."""

import os
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby

from tierwork.base.errors import TierworkError, UsageError
from tierwork.base.findings import Finding, StrPath
from tierwork.base.messages import excerpt
from tierwork.base.parallel import map_each
from tierwork.base.patterns import compile_pattern
from tierwork.change.hit_texts import HitRow, HitText, HitTexts, rows_by_recording
from tierwork.change.place import opened_for_change, with_only
from tierwork.change.report import NOT_CHANGED, ChangeReport, LabelChange
from tierwork.corpus.opened import OpenedCorpus
from tierwork.corpus.recording_files import RecordingFiles
from tierwork.corpus.roles import IMPLIED_ROLES
from tierwork.corpus.task import PublicCorpus
from tierwork.edit.draft import Draft
from tierwork.formats.source import Source
from tierwork.formats.tables.pairs import read_pairs
from tierwork.index.refresh import current_index
from tierwork.query.catalogue import Catalogue
from tierwork.query.run import search

_OLD, _NEW = re.compile("old|from|find|wrong"), [re.compile("new|to|replace(ment)?|right|correct")]
"""The names of a table's two columns, if it has a header."""
_SEVERAL_ITEMS = (
    "a hit is several items, and each would get the whole new text; choose one item with #, or give --match"
)
_WORD_IN_TEXT = re.compile(r"""([("“„«¿¡]*)(\S+?)([.,;!?"”“»)]*)(?!\S)""")


@dataclass(frozen=True)
class _Replacement:
    """Turns the text of a hit into its new text."""

    match: str | None
    to: str
    table: Mapping[str, str] | None

    def apply(self, text: str) -> str:
        """The new text. A table is tried on all of it, and then on each of its words."""
        composed = unicodedata.normalize("NFC", text)
        new = self._applied(composed)
        return text if new == composed else new

    def _applied(self, text: str) -> str:
        """The new text for one whose accents are composed, as they are in a search."""
        if (table := self.table) is not None:
            if text.strip() in table:
                return table[text.strip()]
            return _WORD_IN_TEXT.sub(
                lambda word: table.get(word[0], word[1] + table.get(word[2], word[2]) + word[3]), text
            )
        if self.match is None:
            return self.to
        return compile_pattern(self.match).sub(self._filled, text)

    def _filled(self, found: re.Match[str]) -> str:
        """The new text for one match, with its groups in place of `\\1` to `\\9`."""
        return re.sub(r"\\([1-9])", lambda group: found[int(group[1])] or "", self.to)


def replace(
    self: PublicCorpus,
    query: str,
    *,
    to: str | None = None,
    match: str | None = None,
    replacements: StrPath | Mapping[str, str] | None = None,
    output: StrPath | None = None,
    in_place: bool = False,
    unicode: bool = False,
    author: str | None = None,
    jobs: int = 1,
) -> ChangeReport:
    r"""Change the labels that a query finds. With neither `output` nor `in_place`, it only lists the changes.

    - `to`: the new label; or with `match`, what takes the place of each match of that regular expression, with `\1`
      for its first group.
    - `replacements`: old labels and new ones, as a mapping or a file with two columns.
    - `output`: the overlay that takes the changes. `in_place`: change the files themselves.
    - `unicode`: let a file become UTF-8 if its encoding lacks a letter. `author`: the name for the journal.
    """
    replacement = _replacement_of(match, to, replacements)
    corpus = opened_for_change(self._opened, output, in_place=in_place)
    index = current_index(corpus, jobs)
    spans, hints = search(query, Catalogue(index))
    if spans.view.layer.key in IMPLIED_ROLES:
        raise UsageError(f"{spans.view.name} are worked out from other tiers; replace on those")
    by_recording = rows_by_recording(index, spans.view, spans.rows()[1])
    if to is not None and match is None and len(spans.rows()[1]) > len(spans):
        raise UsageError(_SEVERAL_ITEMS)
    sentences = (hit.label for hits in by_recording.values() for hit in hits if " " in hit.label.strip())
    if to is not None and match is None and "=~" in query and (sentence := next(sentences, None)):
        raise UsageError(
            f"all of {excerpt(sentence)} would be replaced; say which part with --match, or pass --match '.+'"
        )
    saving = {"in_place": in_place, "unicode": unicode} if output or in_place else None
    work = partial(_replace_in, with_only(corpus), replacement, saving, author)
    tasks = [(corpus.reader(id).recording, hits) for id, hits in by_recording.items()]
    changes, findings = list[LabelChange](), list(index.findings)
    for its_changes, its_findings in map_each(work, tasks, jobs=jobs, doing="Replacing"):
        changes += its_changes
        findings += its_findings
    if len(spans) and not changes and not findings:
        hints.append("no hit is changed: each has the new text already, or --match or the table does not fit it")
    if saving:
        self._forget()
    counts = {"recordings": len({each.recording for each in changes}), "items": len(changes), "hits": len(spans)}
    path = os.fspath(output) if output else corpus.roots[0] if in_place else ""
    return ChangeReport(path, counts, (), tuple(findings), changes=tuple(changes), hints=tuple(hints))


def _replacement_of(match: str | None, to: str | None, table: StrPath | Mapping[str, str] | None) -> _Replacement:
    """Check the user's options, and read their table. Raises `UsageError` or `ReadError`."""
    if (table is None) == (to is None) or (table is not None and match is not None):
        raise UsageError("give the new text with --to, with or without --match; or else give --replacements")
    composed = partial(unicodedata.normalize, "NFC")
    if match is not None:
        match = composed(match)
        groups = compile_pattern(match).groups
        if beyond := [number for number in re.findall(r"\\([1-9])", to or "") if int(number) > groups]:
            raise UsageError(f"--to takes group {beyond[0]}, and --match has {groups or 'none'}")
    if table is None or isinstance(table, Mapping):
        return _Replacement(match, to or "", table and {composed(old): new for old, new in table.items()})
    source, pairs = Source.open(table), dict[str, str]()
    for pair in read_pairs(source, _OLD, _NEW, "the old label and the new one"):
        if not pair.second:
            raise source.error(f"{excerpt(pair.first)} has no new label; to empty labels, use --to ''", pair.line)
        if pairs.setdefault(composed(pair.first), pair.second) != pair.second:
            raise source.error(f"{excerpt(pair.first)} has two new labels; keep one", pair.line)
    return _Replacement(None, "", pairs)


def _replace_in(
    corpus: OpenedCorpus,
    replacement: _Replacement,
    saving: Mapping[str, bool] | None,
    author: str | None,
    task: tuple[RecordingFiles, Sequence[HitRow]],
) -> tuple[list[LabelChange], list[Finding]]:
    """Replace one recording's hits, and save them unless `saving` is None. If that fails, nothing of it is changed."""
    recording, hits = task
    corpus = with_only(corpus, recording)
    reader = corpus.reader(recording.id)
    texts, labels, changes = HitTexts(reader), {}, []
    try:
        is_whole = replacement.match is None and replacement.table is None
        if is_whole and any(len(texts.of(hit)) > 1 for hit in hits):
            raise UsageError(_SEVERAL_ITEMS)
        places = {text for hit in hits for text in texts.of(hit)}
        timed = (text for hit in hits if hit.role == "words" and hit.layer != "words" for text in texts.of(hit))
        echoes = {each: text for text in timed for each in texts.in_transcript(text)}
        places.update(echoes)
        found = sorted(places, key=lambda text: (text.tier, text.item, text.first))
        for (position, item, attribute), parts in groupby(found, lambda text: text[:3]):
            before, after = _relabelled(texts, list(parts), replacement, echoes)
            if after != before:
                tier = reader.annotation.tiers[position]
                labels[position, item, attribute] = after
                changes.append(
                    LabelChange(recording.id, attribute or tier.name, tier.starts[item], tier.ends[item], before, after)
                )
        if not (saving and labels):
            return changes, []
        draft = Draft(corpus, recording.id, in_place=saving["in_place"], author=author, on_save=lambda: None)
        if draft.annotation != reader.annotation:
            raise UsageError("another program has just changed it")
        draft.relabel_all(labels)
        return changes, list(draft.save(unicode=saving["unicode"]).findings)
    except TierworkError as error:
        cause = str(error).replace("in Python, save with unicode=True", "pass --unicode to allow that")
        return [], [NOT_CHANGED.finding(cause, recording=recording.id)]


def _relabelled(
    texts: HitTexts, parts: Sequence[HitText], replacement: _Replacement, echoes: Mapping[HitText, HitText]
) -> tuple[str, str]:
    """A label before and after some parts of it are replaced.

    `echoes` has, for a word in a sentence, the hit that it repeats. It changes as that does, and keeps its capital.
    """
    before = after = texts.label(parts[0])
    for part in reversed(parts):
        old = texts.text(echoes.get(part, part))
        new = replacement.apply(old)
        if old[:1].islower() and texts.text(part)[:1].isupper():
            new = texts.text(part) if new == old else new[:1].upper() + new[1:]
        after = after[: part.first] + new + after[part.stop :]
    return before, after
