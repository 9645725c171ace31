"""Judging from a sample of its transcripts whether a corpus writes the apostrophe as a letter."""

from collections.abc import Iterator
from contextlib import suppress

import msgspec

from tierwork.base.contents.files import file_size
from tierwork.base.errors import ReadError
from tierwork.corpus.opened import OpenedCorpus
from tierwork.corpus.recording import RecordingReader
from tierwork.corpus.recording_files import RecordingFiles
from tierwork.corpus.utterances import transcript_tokens
from tierwork.formats.source import Source
from tierwork.phonetics.markup import Markup, render
from tierwork.phonetics.markup.apostrophes import are_letters
from tierwork.phonetics.markup.conventions import convention_of
from tierwork.phonetics.markup.schema import Convention

_MOST_RECORDINGS = 32
_MOST_BYTES = 2**18
"""The size of all the files in the sample. A file that is too long for it is long enough to show its own habit."""
_WORDS_FOR_EACH_SIGN = 100
"""Where apostrophes that can only be letters are rarer than this, they are omissions, such as English `o'`."""


def with_apostrophe_habit(corpus: OpenedCorpus, markup: Markup) -> Markup:
    """The markup with `edge_apostrophes` set, if it does not state that and the corpus uses them as letters."""
    convention = convention_of(markup)
    if convention.edge_apostrophes is not None or convention.spacing is False or len(corpus.recordings) < 2:
        return markup
    sample, words = list(_sample(corpus)), frozenset(convention.words or ())
    # Most corpora are ruled out before any file is parsed.
    lines = (line for recording in sample for line in _unparsed_lines(recording, corpus.layout.encoding))
    if not are_letters(lines, words):
        return markup
    texts = [render(transcript_tokens(RecordingReader(each, corpus.layout)), "plain") for each in sample]
    if not are_letters(texts, words, at_least=sum(len(text.split()) for text in texts) // _WORDS_FOR_EACH_SIGN):
        return markup
    own = Convention(extends=markup) if isinstance(markup, str) else markup
    return msgspec.structs.replace(own, edge_apostrophes=True).shared()


def _sample(corpus: OpenedCorpus) -> Iterator[RecordingFiles]:
    """Evenly spaced recordings, as many as fit within the limits."""
    room, step = _MOST_BYTES, (len(corpus.recordings) - 1) // _MOST_RECORDINGS + 1
    for recording in corpus.by_position()[::step]:
        with suppress(OSError):
            size = sum(file_size(path) for path, _ in (*recording.annotations, *recording.overlays))
            if size <= room:
                room -= size
                yield recording


def _unparsed_lines(recording: RecordingFiles, encoding: str | None) -> Iterator[str]:
    """All the text that there is about a recording, whatever it means."""
    yield from recording.attrs.values()
    yield from (text for text, _, _ in recording.texts.values())
    yield from (label for share in recording.shares.values() for tier in share.tiers for label in tier.labels[:100])
    for path, _ in (*recording.annotations, *recording.overlays):
        with suppress(ReadError):
            yield from Source.open(path, encoding=encoding).text.splitlines()
