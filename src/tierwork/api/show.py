"""`show`: one annotation, audio header, table or recording."""

from collections.abc import Mapping, Sequence
from typing import Any

from tierwork.api import describe
from tierwork.api.corpus import Corpus, open
from tierwork.api.files import read, read_all
from tierwork.api.recording import Recording
from tierwork.audio.file import is_audio
from tierwork.base.arguments import Paths
from tierwork.base.contents.files import is_folder
from tierwork.base.errors import ReadError, UsageError
from tierwork.base.findings import StrPath
from tierwork.base.messages import count
from tierwork.corpus.discovery.detect_layout import recognise
from tierwork.corpus.discovery.match_files import Matcher
from tierwork.corpus.discovery.walk import walk
from tierwork.corpus.layout.schema import Lexica, Tables
from tierwork.corpus.opened import OpenedCorpus
from tierwork.formats.columns.choices import ChosenColumns


def show(
    *paths: StrPath,
    recording: str | None = None,
    layout: StrPath | None = None,
    overlay: Paths = (),
    pattern: str | None = None,
    speakers: StrPath | None = None,
    role: Mapping[str, str | Sequence[str]] | None = None,
    encoding: str | None = None,
    follow_links: bool = False,
    column: ChosenColumns | None = None,
    time_unit: str | float | None = None,
    markup: StrPath | None = None,
    lexicon: Paths = (),
) -> dict[str, Any]:
    """Describe a file or a recording, as `tierwork show --json` prints it. The options are those of `open`."""
    is_file = len(paths) == 1 and not is_folder(paths[0])
    if is_file and not (layout or overlay or role or column or time_unit or markup or _is_reference(paths[0])):
        return _show_file(paths[0], recording, encoding)
    corpus = open(
        *paths,
        layout=layout,
        overlay=overlay,
        pattern=pattern,
        speakers=speakers,
        role=role,
        encoding=encoding,
        follow_links=follow_links,
        column=column,
        time_unit=time_unit,
        markup=markup,
        lexicon=lexicon,
    )
    opened = corpus._opened
    if is_file and not opened.recordings:
        return _show_reference(opened)
    return describe.describe_recording(chosen(corpus, recording)._reader)


def chosen(corpus: Corpus, id: str | None) -> Recording:
    """The recording named, or else the only one. Raises `UsageError` if `id` is None and there is not just one."""
    ids = [recording.id for recording in corpus._opened.recordings.values()]
    if id is None and len(ids) != 1:
        example = f"; choose one, as in --recording {ids[0]}" if ids else ""
        raise UsageError(f"the corpus has {count(len(ids), 'recording')}{example}")
    return Recording(corpus._opened.reader(ids[0] if id is None else id))


def _show_file(path: StrPath, recording: str | None, encoding: str | None) -> dict[str, Any]:
    """Describe an audio file or an annotation file, or one recording in that."""
    if is_audio(path):
        from tierwork.audio.file import open_audio

        return describe.describe_audio(open_audio(path))
    if recording is None:
        return describe.describe_annotations(list(read_all(path, encoding=encoding)))
    return describe.describe_annotations([read(path, recording=recording, encoding=encoding)])


def _is_reference(path: StrPath) -> bool:
    """Whether a shipped layout knows the file's name as that of a table or lexicon."""
    files = walk([path]).files
    match = Matcher(recognise(files)).match(files[0])
    return match is not None and isinstance(match.kind, Tables | Lexica)


def _show_reference(corpus: OpenedCorpus) -> dict[str, Any]:
    """Describe the one table or lexicon that was opened as a corpus. Raises an error if it is neither."""
    for table in corpus.reference.tables_by_name().values():
        return describe.describe_rows(table)
    for lexicon in corpus.reference.lexica.values():
        return describe.describe_rows(lexicon)
    if corpus.listing.findings:
        raise ReadError(corpus.listing.findings[0])
    raise UsageError(f"the {corpus.layout.name} layout has no annotation, audio or table of this name")
