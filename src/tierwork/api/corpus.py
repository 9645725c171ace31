"""The public `open` and `Corpus`, from which every task on a whole corpus starts."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from tierwork.api.recording import Recording
from tierwork.base.arguments import Paths, listed
from tierwork.base.errors import UsageError
from tierwork.base.findings import StrPath
from tierwork.base.messages import count
from tierwork.base.names import fold
from tierwork.base.output import new_file
from tierwork.corpus.census import Census, speakers_of
from tierwork.corpus.chosen_markup import with_markup
from tierwork.corpus.opened import OpenedCorpus, open_corpus
from tierwork.corpus.recording import RecordingReader
from tierwork.corpus.study_options import LEAST_PAUSE, StudyOptions
from tierwork.corpus.task import TaskMethod
from tierwork.formats.columns.choices import ChosenColumns, choices_from
from tierwork.model.reference import Lexicon, Speaker, Table

if TYPE_CHECKING:
    import polars as pl

    from tierwork.align.run import align
    from tierwork.api.export import export
    from tierwork.api.hits import Hits
    from tierwork.change.anonymise.run import anonymise
    from tierwork.change.new_tiers import add_tiers
    from tierwork.change.replace import replace
    from tierwork.check.result import check
    from tierwork.edit.draft import Draft
    from tierwork.export.options import Attributes
    from tierwork.lexicon.run import lexicon_build, lexicon_stats, lexicon_words
    from tierwork.measure.after_search import measure
    from tierwork.query.catalogue import Catalogue
    from tierwork.recognise.run import recognise
    from tierwork.transcribe.transcription import Transcription
    from tierwork.voice.run import voice_build


def open(
    *roots: StrPath,
    layout: StrPath | None = None,
    overlay: Paths = (),
    pattern: str | None = None,
    role: Mapping[str, str | Sequence[str]] | None = None,
    column: ChosenColumns | None = None,
    time_unit: str | float | None = None,
    speakers: StrPath | None = None,
    encoding: str | None = None,
    follow_links: bool = False,
    markup: StrPath | None = None,
    lexicon: Paths = (),
    word_table: StrPath | None = None,
    review: StrPath | None = None,
    least_pause: float = LEAST_PAUSE,
) -> "Corpus":
    """Open folders, or single files, as one corpus. Nothing is written into them.

    Folders that hold different corpora are each opened in their own layout. Only `export` takes them together.

    - `layout`: a layout's name or a TOML file; by default it is recognised from the files' names.
    - `overlay`: folders of annotation files, whose tiers replace the corpus's tiers of the same names.
    - `pattern`: takes attributes from the recordings' names, as in `{speaker}_{word}`.
    - `role`: the tiers of a role, in place of the layout's, as in `{"utterances": ["Ann", "Bo"]}`.
    - `column`: the name or number of a table's column for a meaning, as in `{"text": "sentence", "speaker": 2}`.
    - `time_unit`: that of a table's times: `s`, `ms`, `samples`, or how many make a second.
    - `speakers`: a table with a header row and one row for each speaker.
    - `encoding`: that of any text which is not Unicode.
    - `follow_links`: also read what symbolic links lead to outside the roots.
    - `markup`: a convention's name or TOML file, in place of the layout's.
    - `lexicon`: lexica that say how text is cut into words, and which syllables are stressed, beside the corpus's own.
    - `word_table`: a table with a row for each word, whose columns become the words' properties.
    - `review`: the viewer's file of reviews, whose codes `Hits.add` then takes by their variable's name.
    - `least_pause`: the seconds without words that make a pause, and end a phrase.
    """
    study = StudyOptions.of(lexicon, word_table, review, least_pause)
    read_text = partial(with_markup, markup=markup, lexica=listed(lexicon))
    open_roots = partial(
        open_corpus,
        encoding=encoding,
        follow_links=follow_links,
        choices=choices_from(column, time_unit),
        apart=listed(word_table or ()),
    )
    if len(roots) > 1 and not layout:
        from tierwork.corpus.separate_corpora import open_separately, refuse_several

        corpora = open_separately(roots, open_roots, follow_links=follow_links)
        if corpora and (overlay or pattern or role or speakers):
            refuse_several(corpora, "--overlay, --pattern, --role and --speakers are for one corpus")
        if corpora:
            return Corpus(*map(read_text, corpora))
    opened = open_roots(roots, layout=layout, overlay=listed(overlay), pattern=pattern, role=role, speakers=speakers)
    return Corpus(read_text(opened).with_study(study))


class Corpus:
    """The recordings of a corpus, by id or in order of id. `tierwork.open` makes one.

    Methods that read every recording take `jobs`, the number of processes that they may use.
    """

    # These methods are the tasks' own functions, which declare the options. Each is imported on first use.
    if TYPE_CHECKING:
        add_tiers = add_tiers
        align = align
        anonymise = anonymise
        check = check
        export = export
        lexicon_build = lexicon_build
        lexicon_stats = lexicon_stats
        lexicon_words = lexicon_words
        measure = measure
        recognise = recognise
        replace = replace
        voice_build = voice_build
    else:
        add_tiers = TaskMethod("tierwork.change.new_tiers")
        align = TaskMethod("tierwork.align.run")
        anonymise = TaskMethod("tierwork.change.anonymise.run")
        check = TaskMethod("tierwork.check.result")
        export = TaskMethod("tierwork.api.export")
        lexicon_build = TaskMethod("tierwork.lexicon.run")
        lexicon_stats = TaskMethod("tierwork.lexicon.run")
        lexicon_words = TaskMethod("tierwork.lexicon.run")
        measure = TaskMethod("tierwork.measure.after_search")
        recognise = TaskMethod("tierwork.recognise.run")
        replace = TaskMethod("tierwork.change.replace")
        voice_build = TaskMethod("tierwork.voice.run")

    def __init__(self, *corpora: OpenedCorpus) -> None:
        self._corpora = corpora
        self._counted: Census | None = None
        self._catalogue: Catalogue | None = None
        self._related = WeakSet([self])
        """A corpus and its subsets, each of which must see what is saved through another."""

    @cached_property
    def _opened(self) -> OpenedCorpus:
        """The only corpus that this is made of. Raises `UsageError` if there are several."""
        if len(self._corpora) > 1:
            from tierwork.corpus.separate_corpora import refuse_several

            refuse_several(self._corpora, "only an export to a toolkit takes several at once")
        return self._corpora[0]

    def __add__(self, other: "Corpus") -> "Corpus":
        """Two corpora, to `export` as one. Their speakers and recordings stay apart."""
        return Corpus(*self._corpora, *other._corpora) if isinstance(other, Corpus) else NotImplemented

    def __repr__(self) -> str:
        return f"<Corpus {self.layout}: {count(len(self), 'recording')}>"

    def __len__(self) -> int:
        return sum(len(corpus.recordings) for corpus in self._corpora)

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
        return "+".join(corpus.layout.name for corpus in self._corpora)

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
        """The corpus's own pronunciation lexica, by name."""
        return self._opened.reference.lexica

    def info(self, *, write_layout: StrPath | None = None, overwrite: bool = False, jobs: int = 1) -> dict[str, Any]:
        """Describe what the corpus holds and what was left out, as `tierwork info --json` prints it.

        `write_layout` saves the layout, with what was inferred, as a TOML file to edit.
        """
        from tierwork.api.describe import describe_corpus
        from tierwork.corpus.inferred import inferred_layout

        if write_layout:
            with new_file(write_layout, overwrite=overwrite) as scratch:
                scratch.write_bytes(inferred_layout(self._opened, self._census(jobs)))
        return describe_corpus(self._opened, self._census(jobs))

    def subset(
        self,
        recordings: "str | Iterable[str] | Hits | None" = None,
        *,
        speaker: str | Iterable[str] | None = None,
        attribute: "Attributes" = (),
        query: str | None = None,
        jobs: int = 1,
    ) -> "Corpus":
        """The recordings that pass all the filters, as a corpus. Speakers keep their ids.

        - `recordings`: their ids, the recordings themselves, or hits in them.
        - `speaker`, `attribute` (`{"sex": "female"}`): whose speech counts, as for `export`.
        - `query`: keeps the recordings in which those speakers have a hit.

        Searches, measurements, word counts and exported utterances leave out a recording's other speakers. Tasks on
        whole files, such as `check` and `align`, do not. docs/guides/search.md has the details.
        """
        from tierwork.api.subset import subset_of
        from tierwork.query.catalogue import Catalogue

        index = self._current_catalogue(jobs).index
        subset = Corpus(subset_of(self._opened, index, recordings, speaker, attribute, query))
        subset._catalogue = Catalogue(index.for_subset(subset._opened))
        subset._related = self._related
        self._related.add(subset)
        return subset

    def find(self, query: str, *, jobs: int = 1) -> "Hits":
        """Search in the EMU Query Language. Raises `QueryError`, which points at the column.

        The first search brings the index up to date. Later ones see what was saved through `edit`; open the corpus
        again to see what other programs have changed.
        """
        from tierwork.api.hits import search
        from tierwork.query.syntax import parse

        if self._catalogue is None:
            parse(query)  # A mistyped query should not have to wait for the index.
        return search(self._current_catalogue(jobs), query)

    def edit(self, id: str, *, in_place: bool = False, author: str | None = None) -> "Draft":
        """Start correcting a recording. Saves go to the last overlay, or with `in_place` to the files themselves.

        `author` is the name for the journal; by default, the user's login name.
        """
        from tierwork.edit.draft import Draft

        return Draft(self._opened, id, in_place=in_place, author=author, on_save=self._forget)

    def transcribe(self, *, in_place: bool = False, author: str | None = None) -> "Transcription":
        """Start transcribing, translating or validating. Saves go where those of `edit` do."""
        from tierwork.transcribe.transcription import Transcription

        return Transcription(self._opened, in_place=in_place, author=author, on_save=self._forget)

    def journal(self) -> "pl.DataFrame":
        """List who changed what, oldest first, from the journals of the corpus and its overlays."""
        from tierwork.edit.draft import journal_table

        return journal_table(self._opened)

    def stale(self, table: "pl.DataFrame | StrPath") -> "pl.DataFrame":
        """Find the rows of a table of hits or measurements, or of its file, whose items have been edited since."""
        from tierwork.edit.draft import stale_rows

        return stale_rows(self._opened, table)

    def _forget(self) -> None:
        """Drop what this corpus and its subsets have read, because an edit was saved."""
        for corpus in self._related:
            corpus._counted = corpus._catalogue = None
            vars(corpus).pop("speakers", None)

    def _current_catalogue(self, jobs: int) -> "Catalogue":
        """The catalogue that queries run on. The first call brings the index up to date."""
        from tierwork.index.refresh import current_index
        from tierwork.query.catalogue import Catalogue

        if self._catalogue is None:
            self._catalogue = Catalogue(current_index(self._opened, jobs))
        return self._catalogue

    def _census(self, jobs: int) -> Census:
        """The counts of the corpus's tiers, speakers and audio. The first call reads every recording, or the cache."""
        from tierwork.index.census import current_census

        self._counted = self._counted or current_census(self._opened, jobs)
        return self._counted
