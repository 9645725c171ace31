"""A whole corpus."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from tierwork.api.recording import Recording
from tierwork.base.arguments import Paths, listed
from tierwork.base.errors import UsageError
from tierwork.base.findings import StrPath
from tierwork.base.messages import count
from tierwork.base.names import fold
from tierwork.base.output import new_file
from tierwork.corpus.census import Census, speakers_of, take_census
from tierwork.corpus.opened import OpenedCorpus, open_corpus
from tierwork.corpus.recording import RecordingReader
from tierwork.model.reference import Lexicon, Speaker, Table
from tierwork.model.report import Report

if TYPE_CHECKING:
    import polars as pl

    from tierwork.align.run import AlignmentReport
    from tierwork.api.hits import Hits
    from tierwork.check.result import CheckResult
    from tierwork.edit.draft import Draft
    from tierwork.measure.measurements import Measurements
    from tierwork.query.catalogue import Catalogue
    from tierwork.transcribe.transcription import Transcription
    from tierwork.voice.run import VoiceReport


def open(
    *roots: StrPath,
    layout: StrPath | None = None,
    overlay: Paths = (),
    pattern: str | None = None,
    role: Mapping[str, str | Sequence[str]] | None = None,
    speakers: StrPath | None = None,
    encoding: str | None = None,
    follow_links: bool = False,
) -> "Corpus":
    """Open folders, or single files, as one corpus. Nothing is written into them.

    - `layout`: a layout's name or a TOML file; by default it is recognised from the files' names.
    - `overlay`: folders of annotation files, whose tiers replace the corpus's tiers of the same names.
    - `pattern`: takes attributes from the recordings' names, as in `{speaker}_{word}`.
    - `role`: the tiers of a role, in place of the layout's, as in `{"utterances": ["Ann", "Bo"]}`.
    - `speakers`: a table with a header row and one row for each speaker.
    - `encoding`: that of any text which is not Unicode.
    - `follow_links`: also read what symbolic links lead to outside the roots.
    """
    return Corpus(
        open_corpus(
            roots,
            layout=layout,
            overlay=listed(overlay),
            pattern=pattern,
            role=role,
            speakers=speakers,
            encoding=encoding,
            follow_links=follow_links,
        )
    )


class Corpus:
    """The recordings of a corpus, by id or in order of id. `tierwork.open` makes one.

    Methods that read every recording take `jobs`, the number of processes that they may use.
    """

    def __init__(self, corpus: OpenedCorpus) -> None:
        self._opened = corpus
        self._counted: Census | None = None
        self._catalogue: Catalogue | None = None

    def __repr__(self) -> str:
        return f"<Corpus {self.layout}: {count(len(self), 'recording')}>"

    def __len__(self) -> int:
        return len(self._opened.recordings)

    def __iter__(self) -> Iterator[Recording]:
        return (
            Recording(RecordingReader(recording, self._opened.layout)) for recording in self._opened.recordings.values()
        )

    def __contains__(self, id: object) -> bool:
        return isinstance(id, str) and fold(id) in self._opened.recordings

    def __getitem__(self, id: str) -> Recording:
        try:
            return Recording(self._opened.reader(str(id)))
        except UsageError as error:
            raise KeyError(str(error)) from None

    @property
    def layout(self) -> str:
        """The layout's name."""
        return self._opened.layout.name

    @cached_property
    def speakers(self) -> Mapping[str, Speaker]:
        """The speakers by id. Annotations can name speakers, so the first use reads them all."""
        return speakers_of(self._opened, self._census(1))

    @cached_property
    def tables(self) -> Mapping[str, Table]:
        """The tables and lists, by the names that the layout gives them."""
        return self._opened.reference.tables_by_name()

    @property
    def lexica(self) -> Mapping[str, Lexicon]:
        return self._opened.reference.lexica

    def info(self, *, write_layout: StrPath | None = None, overwrite: bool = False, jobs: int = 1) -> dict[str, Any]:
        """What is here and what was left out, as `tierwork info --json` prints it.

        `write_layout` saves the layout, with what was inferred, as a TOML file to edit.
        """
        from tierwork.api.describe import describe_corpus
        from tierwork.corpus.inferred import inferred_layout

        if write_layout:
            with new_file(write_layout, overwrite=overwrite) as scratch:
                scratch.write_bytes(inferred_layout(self._opened, self._census(jobs)))
        return describe_corpus(self._opened, self._census(jobs))

    def find(self, query: str, *, jobs: int = 1) -> "Hits":
        """Search in the EMU Query Language. Raises `QueryError`, which points at the column.

        The first search brings the index up to date. Later ones see what was saved through `edit`; open the corpus
        again to see what other programs have changed.
        """
        from tierwork.api.hits import search
        from tierwork.index.refresh import current_index
        from tierwork.query.catalogue import Catalogue
        from tierwork.query.syntax import parse

        if self._catalogue is None:
            parse(query)  # A slip of the pen should not have to wait for the index.
            self._catalogue = Catalogue(current_index(self._opened, jobs))
        return search(self._catalogue, query)

    def measure(self, query: str, what: str | Sequence[str], *, jobs: int = 1, **options: Any) -> "Measurements":
        """`find(query).measure(what, ...)`."""
        return self.find(query, jobs=jobs).measure(what, jobs=jobs, **options)

    def export(self, output: StrPath, *, to: StrPath, **options: Any) -> Report:
        """Write the corpus into the folder `output`. After an interruption, the same call goes on where it stopped.

        - `to`: `huggingface`, `parquet`, `lhotse`, `kaldi`, `nemo`, `mfa`, `stm`, `textgrid` or `emudb`.
        - `query`, `speaker`, `attribute` (`{"sex": "female"}`), `min_duration`, `max_duration`, `unclear="drop"`:
          filters, all of which an utterance must pass.
        - `window`: join and cut utterances to at most so many seconds; 30 for Whisper.
        - `split`, `seed`: percentages of train, dev and test sets that share no speaker, as in `(80, 10, 10)`.
        - `text`: `plain`, `normalised` or `verbatim`.
        - `channel`, `rate`, `audio_format`: by default each speaker's own channel, at its own rate, as WAV.
        - `relative`: for Lhotse, Kaldi and NeMo, put all audio in `output` and name it by relative paths.
        - `spread`: space untimed items evenly, where they would be joined into one label.

        `to` may also be a layout's name or TOML file, for a release. docs/release.md says which options apply; it adds:

        - `omit`: columns to withhold. `keep`: columns of names or contact details to release, which otherwise are not.
        - `allow_missing`: go on without what the layout needs and the source lacks.
        - `language`, `lexicon`: for the pronunciations that have to be derived.

        A recording that cannot be exported is a finding in the report, and the rest go on. The report's `ledger`
        accounts for all the audio.
        """
        from tierwork.api.export import export_corpus

        return export_corpus(self._opened, output, to=to, **options)

    def check(self, **options: Any) -> "CheckResult":
        """Find every fault in one run. The options are those of `tierwork check`; see docs/check.md."""
        from tierwork.check.result import check_corpus

        return check_corpus(self._opened, **options)

    def align(self, output: StrPath, **options: Any) -> "AlignmentReport":
        """Find the boundaries of words and phones, and write them to the folder `output` as an overlay.

        The options are those of `tierwork align`; see docs/align.md.
        """
        from tierwork.align.run import align_corpus

        return align_corpus(self._opened, output, **options)

    def lexicon_words(self, output: StrPath | None = None, **options: Any) -> dict[str, Any]:
        """The words with their counts, as `tierwork lexicon words --json` prints them; see docs/lexicon.md."""
        from tierwork.lexicon.run import lexicon_words

        return lexicon_words(self._opened, output, **options)

    def lexicon_build(self, output: StrPath | None = None, **options: Any) -> dict[str, Any]:
        """A lexicon for the words, as `tierwork lexicon build --json` prints it; see docs/lexicon.md."""
        from tierwork.lexicon.run import lexicon_build

        return lexicon_build(self._opened, output, **options)

    def lexicon_stats(self, **options: Any) -> dict[str, Any]:
        """The lexica's sizes and coverage, as `tierwork lexicon stats --json` prints them; see docs/lexicon.md."""
        from tierwork.lexicon.run import stats_of_corpus

        return stats_of_corpus(self._opened, **options)

    def edit(self, id: str, *, in_place: bool = False, author: str | None = None) -> "Draft":
        """Start correcting a recording. Saves go to the last overlay, or with `in_place` to the files themselves.

        `author` is the name for the journal; by default, the user's login name.
        """
        from tierwork.edit.draft import Draft

        return Draft(self._opened, id, in_place=in_place, author=author, on_save=self._forget)

    def transcribe(self, *, in_place: bool = False, author: str | None = None) -> "Transcription":
        """Start transcribing, translating or validating; see docs/transcribing.md. Saves go where `edit`'s do."""
        from tierwork.transcribe.transcription import Transcription

        return Transcription(self._opened, in_place=in_place, author=author, on_save=self._forget)

    def journal(self) -> "pl.DataFrame":
        """Who changed what, oldest first, from the journals of the corpus and its overlays."""
        from tierwork.edit.draft import journal_table

        return journal_table(self._opened)

    def stale(self, table: "pl.DataFrame | StrPath") -> "pl.DataFrame":
        """The rows of a table of hits or measurements, or of its file, whose items have been edited since."""
        from tierwork.edit.draft import stale_rows

        return stale_rows(self._opened, table)

    def voice_build(self, output: StrPath, **options: Any) -> "VoiceReport":
        """Build a voice from one speaker. The options are those of `tierwork voice build`; see docs/voice.md."""
        from tierwork.voice.run import voice_build

        return voice_build(self._opened, output, **options)

    def _forget(self) -> None:
        self._counted = self._catalogue = None
        vars(self).pop("speakers", None)

    def _census(self, jobs: int) -> Census:
        self._counted = self._counted or take_census(self._opened, jobs)
        return self._counted
