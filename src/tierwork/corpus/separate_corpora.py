"""Telling whether several folders are parts of one corpus, or different corpora."""

import os
from collections.abc import Callable, Container, Sequence
from itertools import combinations, starmap
from pathlib import PurePath
from typing import NoReturn

from tierwork.base.contents.files import is_archive, is_folder
from tierwork.base.errors import TierworkError, UsageError
from tierwork.base.findings import StrPath
from tierwork.base.messages import some
from tierwork.corpus.catalogue.packed import untranscribed
from tierwork.corpus.discovery.detect_layout import known_corpora, layouts_of_folders, recognise
from tierwork.corpus.discovery.grouping import STRAY
from tierwork.corpus.discovery.walk import walk
from tierwork.corpus.layout.files import GENERAL
from tierwork.corpus.opened import OpenedCorpus
from tierwork.corpus.speakers.identity import speaker_key

Opener = Callable[[Sequence[str]], OpenedCorpus]

MOST_CORPORA = 50
"""More folders than this are the speakers or sessions of one corpus."""


def open_separately(roots: Sequence[StrPath], open_roots: Opener, *, follow_links: bool) -> list[OpenedCorpus]:
    """Open the different corpora that the roots hold, each with `open_roots`. Empty if they are one corpus.

    Roots in one layout are one corpus. Those in different layouts are too, if they need each other, as audio and
    transcripts do that were shipped apart.
    """
    groups = _by_layout([os.path.abspath(root) for root in roots], follow_links=follow_links)
    if len(groups) < 2:
        return []
    corpora: list[OpenedCorpus] = []
    for group in groups:
        try:
            corpus = open_roots(group)
        except TierworkError:  # It may need the other folders. If not, opening them together says what is wrong.
            return []
        for position, earlier in enumerate(corpora):
            joined = _joined(earlier, corpus, open_roots)
            if joined is not None:
                corpora[position] = joined
                break
        else:
            corpora.append(corpus)
    return corpora if len(corpora) > 1 else []


def corpora_inside(corpus: OpenedCorpus) -> list[OpenedCorpus]:
    """The different corpora in the sub-folders of a corpus, each in its own layout, or else just the corpus.

    They are taken if they have more transcribed audio than the whole, or if it reads a known corpus as loose files.
    Plain folders that were named side by side are different corpora if all differ in their transcripts' form and
    in their speakers.
    """
    is_plain = corpus.layout.name == GENERAL
    if is_plain and (parts := _plain_parts(corpus)) and all(starmap(_are_unlike, combinations(parts, 2))):
        return parts
    if not (corpus.open_part and len(corpus.roots) == 1 and (is_plain or _has_unused_folder(corpus))):
        return [corpus]
    files = corpus.listing.files
    layouts = layouts_of_folders(files)
    if len({layout.name for layout in layouts.values()}) < 2:
        return [corpus]
    grouping = {str(above) for folder in layouts for above in PurePath(folder).parents}
    roots = list(dict.fromkeys(_top_entry(file.path, file.root, grouping) for file in files))
    parts = open_separately(roots, corpus.open_part, follow_links=corpus.layout.follow_links)
    has_loose_corpus = is_plain and any(part.layout.source for part in parts)
    gives_more = sum(map(_transcribed, parts)) > _transcribed(corpus)
    return parts if parts and (has_loose_corpus or gives_more) else [corpus]


def _plain_parts(corpus: OpenedCorpus) -> list[OpenedCorpus]:
    """The roots of a plain corpus, each opened by itself, if each has audio with its transcripts. Otherwise none."""
    roots = corpus.roots
    if not (corpus.open_part and 1 < len(roots) <= MOST_CORPORA and all(map(is_folder, roots))):
        return []
    parts = [corpus.open_part([root]) for root in roots]
    counts = list(map(_transcribed, parts))
    return parts if all(counts) and sum(counts) >= _transcribed(corpus) else []


def _are_unlike(one: OpenedCorpus, other: OpenedCorpus) -> bool:
    """Whether two corpora have no form of transcript in common, and no speaker's id."""
    ours, theirs = (
        {speaker_key(id) for each in corpus.recordings.values() if (id := each.attrs.get("speaker"))}
        for corpus in (one, other)
    )
    return ours.isdisjoint(theirs) and _form_of_transcripts(one).isdisjoint(_form_of_transcripts(other))


def _form_of_transcripts(corpus: OpenedCorpus) -> frozenset[object]:
    """The suffixes of a corpus's annotations, and the columns that its tables' audio and texts are in."""
    suffixes = {PurePath(path).suffix.lower() for each in corpus.recordings.values() for path, _ in each.annotations}
    return frozenset((*suffixes, *(repr((kind.audio, kind.text)) for kind in corpus.layout.records)))


def _has_unused_folder(corpus: OpenedCorpus) -> bool:
    """Whether a sub-folder has stray files or recordings without transcripts, and no audio that is transcribed.

    Further down, such files count if the corpus has the signs of another published one.
    """
    root, recordings = corpus.roots[0], corpus.recordings.values()
    unused = [finding.path for finding in corpus.listing.findings if finding.code == STRAY.code]
    unused += [each.path for each in untranscribed(corpus.recordings)]
    if not unused:
        return False
    used = {_top_entry(each.signals[0][0], root) for each in recordings if each.is_transcribed}
    if any(map(os.path.isdir, {_top_entry(path, root) for path in unused if path} - used)):
        return True
    return bool(known_corpora(corpus.listing.files) - {corpus.layout.name})


def _top_entry(path: str, root: str, grouping: Container[str] = ()) -> str:
    """The file or folder that a path is, or lies in, directly in the root or in the folders that only group others."""
    entry = os.path.join(root, path.removeprefix(os.path.join(root, "")).partition(os.sep)[0])
    return _top_entry(path, entry, grouping) if entry in grouping and entry != path else entry


def refuse_several(corpora: Sequence[OpenedCorpus], why: str) -> NoReturn:
    """Raise the `UsageError` for something that takes one corpus, and was given these."""
    listed = [f"{corpus.layout.name}: {some(corpus.roots, 3)}" for corpus in corpora]
    advice = (
        "Name one corpus at a time. If the folders are parts of one, give its layout with --layout. To export several, "
        "save each one's options with `info --write-layout`, and give a --layout for each"
    )
    raise UsageError("\n  ".join([f"these are {len(corpora)} different corpora, and {why}:", *listed]) + f"\n{advice}")


def _by_layout(roots: Sequence[str], *, follow_links: bool) -> list[list[str]]:
    """Group the roots by the layout that each has by itself. Single files of one folder are judged together."""
    parts: dict[tuple[str, bool], list[str]] = {}
    for root in roots:
        is_file = os.path.isfile(root) and not is_archive(root)
        parts.setdefault((os.path.dirname(root) if is_file else root, is_file), []).append(root)
    if not 1 < len(parts) <= MOST_CORPORA:
        return [list(roots)]
    groups: dict[str, list[str]] = {}
    for part in parts.values():
        layout = recognise(walk(part, follow_links=follow_links).files)
        groups.setdefault(layout.name, []).extend(part)
    return list(groups.values())


def _joined(one: OpenedCorpus, other: OpenedCorpus, open_roots: Opener) -> OpenedCorpus | None:
    """Two corpora opened as one if they belong together, or else None."""
    are_whole = all(corpus.layout.name != GENERAL and _transcribed(corpus) for corpus in (one, other))
    if are_whole and _names(one).isdisjoint(_names(other)):
        return None
    try:
        joined = open_roots([*one.roots, *other.roots])
    except TierworkError:
        return None
    if are_whole:  # One may repeat the other in a form that their layout knows, as TAXI's emuDB does.
        is_repeat = len(joined.recordings) < len(one.recordings) + len(other.recordings)
        return joined if is_repeat and _audio_files(joined) >= _audio_files(one) | _audio_files(other) else None
    if not (one.recordings and other.recordings) or not _audio_files(one).isdisjoint(_audio_files(other)):
        return joined
    if _transcribed(joined) > _transcribed(one) + _transcribed(other):
        return joined
    # A part may lack the file by which its layout is known. The whole is then read in that layout with nothing lost.
    loses_nothing = (
        len(joined.recordings) > max(len(one.recordings), len(other.recordings))
        and _transcribed(joined) == _transcribed(one) + _transcribed(other)
        and _audio_files(joined) >= _audio_files(one) | _audio_files(other)
    )
    has_plain_part = GENERAL in (one.layout.name, other.layout.name)
    return joined if loses_nothing and has_plain_part and joined.layout.name != GENERAL else None


def _transcribed(corpus: OpenedCorpus) -> int:
    """How many recordings have both audio and something that annotates it."""
    return sum(each.is_transcribed for each in corpus.recordings.values())


def _names(corpus: OpenedCorpus) -> set[str]:
    """The folded ids of a corpus's recordings, without their folders."""
    return {key.rpartition("/")[2] for key in corpus.recordings}


def _audio_files(corpus: OpenedCorpus) -> set[str]:
    """The paths of all the audio files of a corpus."""
    return {path for recording in corpus.recordings.values() for path, _ in recording.signals}
