"""The attributes of speakers and recordings that go along with an export, and the personal ones that stay out."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from shlex import quote

import numpy as np
import polars as pl

from tierwork.base.bulk.frames import distinct, frame_of, mapped_where
from tierwork.base.errors import UsageError, unknown
from tierwork.base.messages import some
from tierwork.base.names import fold, unique
from tierwork.corpus.records.items import ATTRIBUTE
from tierwork.corpus.speakers.personal import emails_in, is_date_of_birth, is_personal
from tierwork.corpus.speakers.withheld import MARK, Withheld, personal_details
from tierwork.export.options import Options
from tierwork.export.selection import SpeakerAttributes
from tierwork.export.table.plans import PlanTable, attributes_in, rows_of
from tierwork.export.table.rows import as_printable
from tierwork.model.loss import Loss

_OWN_COLUMNS = ("speaker", "language", "corpus")
"""The attributes of a recording that every row has anyway. So has it `split`, unless the splits are ignored."""

_Cells = dict[tuple[str, str], pl.Series]
"""The filled cells of each attribute, by its owner and its name."""


class AttributeColumns:
    """A column for each attribute of the exported speakers and recordings, such as `speaker_age` or `recording_date`.

    Raises `UsageError` if the options keep or omit an attribute that there is not.
    """

    def __init__(self, table: PlanTable, speakers: SpeakerAttributes, options: Options) -> None:
        self._table, self._speakers, self._keep = table, speakers, options.keep
        kept = table.kept("plan", "speaker", "number")
        plans = kept.select(pl.col("plan").unique().sort())
        voices = table.voices.join(plans, on="plan", how="semi")
        cells = _of_speakers(kept, voices, speakers) | _of_recordings(table, plans, options)
        _refuse_unknown(options, cells)

        self.withheld = [key for key in sorted(cells) if _is_withheld(*key, _if_contacts(cells[key]), options)]
        """The personal attributes, each after its owner."""
        omitted = {key for key in cells if _is_named(*key, options.omit)}
        keys = sorted(cells.keys() - omitted - set(self.withheld), key=lambda key: (key[0] != "speaker", key[1]))
        self._columns = _columns_of(keys)
        self.names = list(dict.fromkeys(self._columns.values()))

        values = {
            value for corpus in table.corpora for value in personal_details(corpus.opened, {}, options.keep).values
        }
        for corpus, is_own in table.by_corpus():
            values -= {id.removeprefix(corpus.prefix) for id in distinct(voices.filter(is_own)["speaker"])}
        self._details = Withheld(values=frozenset(values))
        self._cells = {key: cells[key] for key in keys}

    def of(self, segments: pl.DataFrame) -> list[pl.Series]:
        """Every column for some segments, with empty cells where nothing is known.

        Names and contact details are masked, unless the user keeps the column.
        """
        voices = rows_of(self._table.voices, segments["plan"])
        heard = segments.select("plan", "speaker").join(
            voices, on=["plan", "speaker"], how="left", maintain_order="left"
        )
        heard = heard.select(pl.col("speaker").fill_null(""), pl.col("stated").fill_null("{}"))
        people = heard.unique(maintain_order=True).with_row_index()
        person = heard.join(people, on=["speaker", "stated"], how="left", maintain_order="left")["index"]
        # What changes between recordings, as a child's age does, is known only from this one.
        known = [{**attributes_in(stated), **self._speakers.get(id, {})} for _, id, stated in people.iter_rows()]
        columns: dict[str, list[pl.Series]] = {name: [] for name in self.names}
        for (owner, name), column in self._columns.items():
            if owner == "speaker":
                cells = _as_column([attrs.get(name) for attrs in known]).gather(person)
            else:
                cells = self._table.of_recordings(ATTRIBUTE + name, segments)
            cells = cells if _is_named(owner, name, self._keep) else self._hidden(cells)
            columns[column].append(as_printable(cells).replace("", None))
        return [pl.select(pl.coalesce(*cells, pl.lit("")).alias(name)).to_series() for name, cells in columns.items()]

    def losses(self, target: str, carried: tuple[str, ...]) -> Iterator[Loss]:
        """Yield a loss for attributes that `target` has no place for, and for personal data withheld or masked.

        The target holds only the columns whose names start with one of `carried`. A loss may have a count of 0.
        """
        for owner in ("speaker", "recording"):
            lost = [key[1] for key, name in self._columns.items() if key[0] == owner and not name.startswith(carried)]
            yield Loss(None, "attributes", len(lost), f"{target} has no place for the {owner}s' {some(lost, 30)}")
        for owner, name in self.withheld:
            advice = f"; --keep {quote(name)} exports it" if _column(owner, name).startswith(carried) else ""
            yield Loss(None, "withheld", 1, f"the {owner}s' {name} is withheld as personal{advice}")
        for key, cells in self._cells.items():
            if self._columns[key].startswith(carried) and not _is_named(*key, self._keep):
                changed = int((self._hidden(cells) != cells).sum())
                yield Loss(None, "withheld", changed, f"names or contact details in {self._columns[key]} became {MARK}")

    def _hidden(self, cells: pl.Series) -> pl.Series:
        """A column with its e-mail addresses and withheld personal details masked."""
        return mapped_where(cells, "." if self._details.values else "@", self._without_details)

    def _without_details(self, cell: str) -> str:
        """A cell with its e-mail addresses and withheld personal details masked."""
        for address in emails_in(cell):
            cell = cell.replace(address, MARK)
        return self._details.hidden(cell)


def _of_speakers(kept: pl.DataFrame, voices: pl.DataFrame, speakers: SpeakerAttributes) -> _Cells:
    """The filled cells of the speakers who are heard: those of each speaker, and of each of their recordings."""
    without_speaker = kept.filter(pl.col("speaker").is_null(), number="")
    in_whole = voices.join(without_speaker, on="plan", how="semi")
    heard = {*distinct(kept["speaker"]), *distinct(in_whole["speaker"])}
    stated = voices.filter(pl.col("speaker").is_in(heard)).group_by("stated").len().sort("stated")
    statements = [(attrs, 1) for id, attrs in speakers.items() if id in heard]
    statements += [(attributes_in(attrs), times) for attrs, times in stated.iter_rows()]
    counted: dict[str, Counter[str]] = {}
    for attrs, times in statements:
        for name, cell in attrs.items():
            if cell:
                counted.setdefault(name, Counter())[cell] += times
    return {
        ("speaker", name): _as_column(list(cells)).gather(np.repeat(np.arange(len(cells)), list(cells.values())))
        for name, cells in counted.items()
    }


def _of_recordings(table: PlanTable, plans: pl.DataFrame, options: Options) -> _Cells:
    """The filled cells of some plans' recordings, but for those that are their speakers' or have their own column."""
    own = _OWN_COLUMNS if options.ignore_splits else (*_OWN_COLUMNS, "split")
    corpus, found = table.of_recordings("corpus", plans), {}
    for name in (column[1:] for column in table.recordings.columns if column[0] == ATTRIBUTE and column[1:] not in own):
        numbers = [n for n, each in enumerate(table.corpora) if name not in each.opened.layout.speaker_attributes]
        cells = table.of_recordings(ATTRIBUTE + name, plans)
        if not (cells := cells.filter((cells != "") & corpus.is_in(numbers))).is_empty():
            found["recording", name] = cells
    return found


def _as_column(cells: Sequence[str | None]) -> pl.Series:
    return frame_of({"": cells}, {"": pl.String}).to_series()


def _if_contacts(cells: pl.Series) -> Iterable[str]:
    """The cells if most have a sign that addresses and international numbers have, and else none."""
    return cells if 2 * cells.str.contains("[@+]").sum() > len(cells) else ()


def exportable(attrs: Mapping[str, str], options: Options) -> dict[str, str]:
    """One recording's attributes under their own names, without those that are personal or omitted."""
    return {
        name: cell
        for name, cell in attrs.items()
        if not (_is_named("recording", name, options.omit) or _is_withheld("recording", name, [cell], options))
    }


def _column(owner: str, name: str) -> str:
    """The name of an attribute's column. `datasets` would take one that ends in `_file_name` for audio.

    >>> _column("speaker", "Native Language"), _column("recording", "file name"), _column("recording", "speaker_age")
    ('speaker_native_language', 'recording_filename', 'speaker_age')
    """
    words = re.sub(r"\W+", "_", fold(name)).strip("_")
    column = words if words.startswith(("speaker_", "recording_")) else f"{owner}_{words}"
    return re.sub(r"_file_(names?)$", r"_file\1", column)


def _columns_of(keys: Sequence[tuple[str, str]]) -> dict[tuple[str, str], str]:
    """The column of each attribute. Attributes whose names differ only in letter case share one."""
    folded = list(dict.fromkeys((owner, fold(name)) for owner, name in keys))
    columns = dict(zip(folded, unique([_column(*key) for key in folded]), strict=True))
    return {(owner, name): columns[owner, fold(name)] for owner, name in keys}


def _is_named(owner: str, name: str, given: Sequence[str]) -> bool:
    """Whether `--keep` or `--omit` gives an attribute, by its own name or by that of its column."""
    return bool(given) and (name.lower() in given or _column(owner, name) in given)


def _is_withheld(owner: str, name: str, cells: Iterable[str], options: Options) -> bool:
    """Whether a column stays out by default: it is personal, and the user neither kept nor omitted it."""
    is_chosen = _is_named(owner, name, (*options.keep, *options.omit))
    # To `is_personal`, a heading with the word `recording` is about something other than a person.
    return not is_chosen and (is_personal(name.removeprefix("recording_"), cells) or is_date_of_birth(name))


def _refuse_unknown(options: Options, attributes: Mapping[tuple[str, str], object]) -> None:
    """Raise `UsageError` for an attribute that cannot be kept or omitted, lest a misspelled one pass for withheld."""
    for given in (*options.keep, *options.omit):
        if given in options.keep and given in options.omit:
            raise UsageError(f"the column {given!r} cannot be both kept and omitted")
        if not any(_is_named(owner, name, [given]) for owner, name in attributes):
            raise unknown("attribute", given, sorted({name for _, name in attributes}))
