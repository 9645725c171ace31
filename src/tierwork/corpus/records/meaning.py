"""Giving the fields of rows their meaning, in columns: joins, values, times and filters."""

from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches

import polars as pl

from tierwork.base.arguments import listed
from tierwork.base.errors import UsageError
from tierwork.base.findings import Finding, Rule
from tierwork.base.messages import count, excerpt, some
from tierwork.base.patterns import compile_pattern
from tierwork.corpus.joins import NO_SUCH_ATTRIBUTE
from tierwork.corpus.layout.patterns import compile_template
from tierwork.corpus.layout.schema import MEANINGS, Records
from tierwork.corpus.layout.values import Lookup, Value, alternatives, fields_of, pieces, value_of
from tierwork.corpus.records.frames import FileRows, read_rows
from tierwork.corpus.records.items import ATTRIBUTE, FILE, LINE, LINE_FIELD, Joined
from tierwork.formats.source import MAX_FINDINGS
from tierwork.formats.tables import BAD_ROW

FIELD_MISSING = Rule(
    "TAB005",
    "field-missing",
    "error",
    "The layout takes a meaning from a field that the file's rows do not have, so the file is not read. Correct the "
    "field's name or the `match`. If the field may be absent, put the value in a list.",
)
NOT_JOINED = Rule(
    "JOIN004",
    "row-not-in-table",
    "warning",
    "The layout looks a row up in a table that has nothing for its keys, or has rows that differ, so the row lacks "
    "what the table would give, such as its speaker. Complete the table, or join by keys that tell its rows apart.",
)

BETWEEN_IDS = "\0"
"""Parts the ids in a cell of `recording`, where the layout lists several that the row's recording may have."""

_NOTHING = pl.lit(None, pl.String)
_CLOCK = r"^(?:(?P<hours>\d+):)?(?P<minutes>\d+):(?P<seconds>\d+(?:\.\d*)?)$"
_TIMES = ("start", "end", "duration")
_FROM_FIELDS = ("recording", "audio", "text", "speaker", "channel", *_TIMES)
"""Meanings for which the name of a field without braces is a slip, and not meant as the same text for all rows."""
_FAULT = " fault"


def read_records(
    kind: Records,
    files: Sequence[tuple[str, Mapping[str, str]]],
    joined: Joined,
    encoding: str | None,
    channels: Sequence[str],
    part: bytes | None = None,
) -> FileRows:
    """Read files, each given with the fields of its name, into a column for each meaning and each attribute.

    `encoding` and `channels` are the layout's. Times are seconds, `channel` is a number from 0, and `FILE` has paths.
    A `part` is read in place of the only file's bytes.
    """
    paths = [path for path, _ in files]
    encodings = [encoding or value_of(kind.encoding or "", fields) for _, fields in files]
    rows = read_rows(kind, paths, encodings, part)
    frame = _with_name_fields(rows.frame, [fields for _, fields in files])
    if LINE_FIELD not in frame.columns and LINE_FIELD in _join_fields(kind):
        frame = frame.with_columns(pl.col(LINE).cast(pl.String).alias(LINE_FIELD))
    for number, fault in _files_that_lack_fields(kind, rows, files, joined):
        rows.unread.append(fault)
        frame = frame.filter(pl.col(FILE) != number)
    frame = frame.with_columns(pl.lit(pl.Series(paths, dtype=pl.String)).gather(pl.col(FILE)).alias(FILE))
    for name, keys in kind.join.items():
        if name in joined:
            frame = _with_joined_cells(frame, name, keys, joined[name], rows.findings, _is_wanted(kind, frame.columns))
    rows.findings += (NO_SUCH_ATTRIBUTE.finding(each, paths[0]) for each in _misspelled_fields(kind, frame.columns))
    frame = _with_meanings(frame, kind, channels)
    rows.findings += report_rows(frame.filter(pl.col(_FAULT).is_not_null()), BAD_ROW, pl.col(_FAULT))
    rows.frame = frame.filter(pl.col(_FAULT).is_null()).drop(_FAULT)
    return rows


def report_rows(rows: pl.DataFrame, rule: Rule, message: pl.Expr) -> Iterator[Finding]:
    """A finding for each of the first rows of each file, and one that counts the rest."""
    if rows.is_empty():
        return
    for (path,), its_rows in rows.select(FILE, LINE, message.alias("message")).group_by(FILE, maintain_order=True):
        for _, line, text in its_rows.head(MAX_FINDINGS).iter_rows():
            yield rule.finding(text, str(path), line)
        if len(its_rows) > MAX_FINDINGS:
            yield rule.finding(f"{len(its_rows) - MAX_FINDINGS:,} more of this kind are not listed", str(path))


def check_expression(expression: str) -> None:
    """Raise `UsageError` unless Polars, whose engine takes linear time, can use a regular expression."""
    compile_pattern(expression)
    try:
        pl.Series([""]).str.contains(f"(?:{expression})")
    except pl.exceptions.PolarsError as error:
        cause = next((line for line in str(error).splitlines() if line.startswith("error: ")), str(error))
        raise UsageError(f"{expression!r} cannot be used on rows: {cause.removeprefix('error: ')}") from None


def _with_name_fields(frame: pl.DataFrame, fields: Sequence[Mapping[str, str]]) -> pl.DataFrame:
    """The rows with the fields of their files' names, where they have no such cell."""
    columns = []
    for name in {name: None for each in fields for name in each}:
        by_file = pl.Series([each.get(name) or None for each in fields], dtype=pl.String)
        columns.append(
            pl.coalesce(_field(name, frame.columns), pl.lit(by_file).gather(pl.col(FILE))).alias(name.lower())
        )
    return frame.with_columns(columns)


def _files_that_lack_fields(
    kind: Records, rows: FileRows, files: Sequence[tuple[str, Mapping[str, str]]], joined: Joined
) -> Iterator[tuple[int, Finding]]:
    """The number of each file whose rows lack a field that the layout needs, with a finding.

    A file also gets one if the layout names one of its fields without the braces.
    """
    if kind.join.keys() - joined.keys():
        return  # The missing table has its own finding, and nobody knows its columns.
    stated = [getattr(kind, meaning) for meaning in MEANINGS]
    sure = [each for each in stated if isinstance(each, str) or (isinstance(each, Lookup) and each.default is None)]
    needed = {name.lower() for each in sure for name in ([each.of] if isinstance(each, Lookup) else fields_of(each))}
    needed |= _join_fields(kind) - {LINE_FIELD}
    needed -= {name.lower() for table in joined.values() for row in table for name in row}
    for number, fields in rows.fields.items():
        path, name_fields = files[number]
        if lacking := needed - {*fields, *map(str.lower, name_fields)}:
            message = f"its rows have no field {min(lacking)!r}, only {some([repr(name) for name in fields], 20)}"
            yield number, FIELD_MISSING.finding(message, path)
        for meaning in _FROM_FIELDS:
            value = getattr(kind, meaning)
            if isinstance(value, str) and value.lower() in fields:
                message = f'every row would have the {meaning} {value!r}; for the field, write "{{{value}}}"'
                yield number, FIELD_MISSING.finding(message, path)


def _misspelled_fields(kind: Records, fields: Sequence[str]) -> Iterator[str]:
    """A message for each field that may be absent and is, while the rows have a similar one that nothing uses."""
    optional = [name for name in listed(kind.keep) if "*" not in name and "{" not in name]
    optional += [*kind.only, *kind.skip, *(name for value in kind.attributes.values() for name in fields_of(value))]
    named = dict.fromkeys(map(str.lower, optional))
    if absent := [name for name in named if name not in fields]:
        used = {name.lower() for value in kind.meanings().values() for name in fields_of(value)}
        unused = set(fields) - {*named, *used, *_join_fields(kind), *_kept_fields(kind, fields)}
        for name in absent:
            for similar in get_close_matches(name, unused, n=1, cutoff=0.8):
                yield f"its rows have no field {name!r}, which the layout names; did you mean {similar!r}?"


def _join_fields(kind: Records) -> set[str]:
    """The fields by which the rows are looked up in tables."""
    return {name.lower() for keys in kind.join.values() for each in keys.values() for name in fields_of(each)}


def _with_joined_cells(
    frame: pl.DataFrame,
    name: str,
    keys: Mapping[str, str],
    table: list[dict[str, str]],
    findings: list[Finding],
    is_wanted: pl.Expr,
) -> pl.DataFrame:
    """The rows with those cells that they lack from a table's rows that have their keys, as far as these agree."""
    columns = {column: None for row in table for column in row} | dict.fromkeys(map(str.lower, keys))
    cells = {f" {name}.{column.lower()}": [row.get(column) or None for row in table] for column in columns}
    other = pl.DataFrame(cells, schema=dict.fromkeys(cells, pl.String))
    theirs = [_as_key(pl.col(f" {name}.{column.lower()}")) for column in keys]
    ours = [_column_of(template, frame.columns) for template in keys.values()]
    stated = {column: pl.col(column).drop_nulls() for column in cells}
    key_cells = {f" {name}.{column.lower()}" for column in keys}
    differs = [each.n_unique() > 1 for column, each in stated.items() if column not in key_cells]
    other = other.group_by(pl.concat_str(theirs, separator="\0").alias(" key")).agg(
        *(pl.when(each.n_unique() == 1).then(each.first()).alias(column) for column, each in stated.items()),
        pl.any_horizontal(False, *differs).alias(" differs"),
    )
    both = frame.with_columns(pl.concat_str([_as_key(key) for key in ours], separator="\0").alias(" key")).join(
        other, on=" key", how="left", maintain_order="left"
    )
    for problem, is_concerned in (("no row", pl.col(" differs").is_null()), ("differing rows", pl.col(" differs"))):
        lost = both.filter(is_concerned & pl.col(" key").is_not_null() & is_wanted)
        if not lost.is_empty():
            path, line, key = lost.select(FILE, LINE, pl.concat_str(ours, separator=", ").alias("key")).row(0)
            message = f"the table {name} has {problem} for {excerpt(key)}; that concerns {count(len(lost), 'row')}"
            findings.append(NOT_JOINED.finding(message, path, line))
    added = {column.lower(): pl.col(f" {name}.{column.lower()}") for column in columns}
    filled = [pl.coalesce(_field(column, frame.columns), cell).alias(column) for column, cell in added.items()]
    return both.with_columns(filled).drop(*cells, " key", " differs")


def _as_key(column: pl.Expr) -> pl.Expr:
    """A column in the form in which joins compare it: lower case, without leading zeros."""
    return column.str.to_lowercase().str.strip_chars_start("0")


def _with_meanings(frame: pl.DataFrame, kind: Records, channels: Sequence[str]) -> pl.DataFrame:
    """The wanted rows as meanings and attributes, and for each the reason, if any, why it cannot be read."""
    meanings, fields = kind.meanings(), frame.columns
    attributes = {name: f"{{{name}}}" for name in _kept_fields(kind, fields)} | kind.attributes
    columns = {name: _column_of(meanings.get(name, ""), fields) for name in MEANINGS}
    ids = [_column_of(each, fields) for each in alternatives(meanings.get("recording", ""))]
    if len(ids) > 1 and "audio" not in meanings:
        columns["recording"] = pl.concat_str(ids, separator=BETWEEN_IDS, ignore_nulls=True)
    frame = frame.with_columns(
        *(column.alias(f" {name}") for name, column in columns.items()),
        *(_column_of(value, fields).alias(f" {ATTRIBUTE}{name}") for name, value in attributes.items()),
        _is_wanted(kind, fields).alias(" wanted"),
    )
    named = [*MEANINGS, *(ATTRIBUTE + name for name in attributes), "wanted"]
    frame = frame.select(FILE, LINE, *(pl.col(f" {name}").alias(name) for name in named))
    numbers = {name: _seconds(pl.col(name), kind.unit) for name in _TIMES if name in meanings}
    if "channel" in meanings:
        numbers["channel"] = _channel_number(pl.col("channel"), channels)
    faults = [
        pl.when(number.is_null()).then(pl.format(f"'{{}}' is no {name}", pl.col(name).str.head(50)))
        for name, number in numbers.items()
    ]
    unmapped = {name: pl.lit(None, pl.Float64) for name in _TIMES} | {"channel": pl.lit(None, pl.Int32)}
    frame = frame.with_columns(pl.coalesce(*faults, _NOTHING).alias(_FAULT), **(unmapped | numbers))
    return _with_both_times(frame, kind).filter("wanted").drop("wanted")


def _with_both_times(frame: pl.DataFrame, kind: Records) -> pl.DataFrame:
    """The rows with the start or the end that follows from their durations or their neighbours, or with a fault."""
    start, end, neighbours = pl.col("start"), pl.col("end"), (FILE, "recording", "audio", "tier")
    meanings = kind.meanings()
    stated = meanings.keys() & _TIMES
    if stated == {"end"}:
        before = end.shift(1).forward_fill().over(neighbours).fill_null(0.0)
        return frame.with_columns(start=pl.when(end.is_not_null()).then(before))
    is_bound = "end" in stated and {*fields_of(meanings["end"])} <= {*kind.carry}
    if stated == {"start"} or is_bound:
        following = start.shift(-1).backward_fill().over(neighbours)
        earliest = pl.min_horizontal(end, pl.when(following >= start).then(following))
        return frame.with_columns(end=pl.when(start.is_not_null()).then(earliest))
    frame = frame.with_columns(end=end.fill_null((start + pl.col("duration")).round(9)))
    # Only a recording's one row, in a file that states no ends at all, is meant to last as long as the recording.
    is_end_expected = end.is_not_null().any().over(FILE) | (start.count().over(neighbours) > 1)
    lacks_end = start.is_not_null() & end.is_null() & is_end_expected
    return frame.with_columns(pl.col(_FAULT).fill_null(pl.when(lacks_end).then(pl.lit("the row has no end"))))


def _kept_fields(kind: Records, fields: Sequence[str]) -> Iterator[str]:
    """The fields that `keep` names. A pattern takes only those that have no other use."""
    used = {
        name.lower() for value in (*kind.meanings().values(), *kind.attributes.values()) for name in fields_of(value)
    }
    for template in listed(kind.keep):
        for name in filter(compile_template(template).fullmatch, fields):
            is_spare = name not in used and name not in (FILE, LINE, *MEANINGS, "id", "path")
            if not set(name) & {"{", "}"} and (is_spare or "*" not in template):
                yield name


def _is_wanted(kind: Records, fields: Sequence[str]) -> pl.Expr:
    """The expression for whether a row passes the layout's `only` and `skip`."""

    def fits(name: str, expression: str) -> pl.Expr:
        """The expression for whether a field's whole value matches a regular expression."""
        return _field(name, fields).fill_null("").str.contains(f"(?s)^(?:{expression})$")

    wanted = [fits(*condition) for condition in kind.only.items()] + [~fits(*each) for each in kind.skip.items()]
    return pl.all_horizontal(wanted) if wanted else pl.lit(True)


def _field(name: str, fields: Sequence[str]) -> pl.Expr:
    """The column of the named field, or nulls if the rows have none."""
    return pl.col(name.lower()) if name.lower() in fields else _NOTHING


def _column_of(value: Value, fields: Sequence[str]) -> pl.Expr:
    """What a value gives for each row: `values.value_of`, in columns."""
    choices = [
        _looked_up(each, fields) if isinstance(each, Lookup) else _filled(each, fields) for each in alternatives(value)
    ]
    return choices[0] if len(choices) == 1 else pl.coalesce(*choices, _NOTHING)


def _filled(template: str | None, fields: Sequence[str]) -> pl.Expr:
    """The expression for a template with its fields filled in, which is null if one is missing."""
    parts = [_field(text, fields) if is_field else pl.lit(text) for text, is_field in pieces(template or "")]
    if len(parts) > 1:
        return pl.concat_str(parts)
    return parts[0] if parts else _NOTHING


def _looked_up(lookup: Lookup, fields: Sequence[str]) -> pl.Expr:
    """The expression for a lookup's result, or its default where it finds nothing."""
    part = _field(lookup.of, fields)
    if lookup.on:
        part = part.str.extract(lookup.on, min(1, compile_pattern(lookup.on).groups))
    if lookup.differs_from:
        other = _looked_up(Lookup(lookup.differs_from, on=lookup.on), fields)
        part = pl.when(part.str.to_lowercase() != other.str.to_lowercase()).then(part)
    result = _filled(lookup.default, fields)
    if lookup.values is None:
        found = pl.when(part != "").then(part) if lookup.then is None else _filled(lookup.then, fields)
        return pl.when(part.is_not_null()).then(found).otherwise(result)
    in_any_case = part.str.to_lowercase().replace_strict(
        lookup.keys_by_lower_case(), default=None, return_dtype=pl.String
    )
    part = pl.when(part.is_in(list(lookup.values))).then(part).otherwise(in_any_case)
    keys_by_template: dict[str, list[str]] = {}
    for key, template in lookup.values.items():
        keys_by_template.setdefault(template, []).append(key)
    found_values = [pl.when(part.is_in(keys)).then(_filled(each, fields)) for each, keys in keys_by_template.items()]
    return pl.when(part.is_not_null()).then(pl.coalesce(*found_values, _NOTHING)).otherwise(result)


def _seconds(column: pl.Expr, unit: str | float) -> pl.Expr:
    """Times that are numbers in a unit, or clock times. Anything else is null."""
    text = column.str.replace(",", ".", literal=True)
    number = text.cast(pl.Float64, strict=False) / {"s": 1.0, "ms": 1000.0}.get(str(unit), unit)
    if unit != "s":  # There `1,250` may have a decimal comma, or one between thousands.
        number = pl.when(~column.str.contains(r"^\d{1,3},\d{3}$")).then(number)
    hours, minutes, seconds = (text.str.extract(_CLOCK, group).cast(pl.Float64, strict=False) for group in (1, 2, 3))
    clock = (hours.fill_null(0) * 3600 + minutes * 60 + seconds).round(9)
    return pl.coalesce(pl.when(number.is_finite()).then(number), pl.when(clock.is_finite()).then(clock))


def _channel_number(column: pl.Expr, names: Sequence[str]) -> pl.Expr:
    """The expression that turns a channel's letter, number or name into its number, or into null."""
    known = {letter: number for number, letter in enumerate("abcdefgh")} | {str(number): number for number in range(64)}
    known |= {name.lower(): number for number, name in enumerate(names)}
    text = column.str.to_lowercase().str.replace(r"^0+(\d)", "$1")
    return text.replace_strict(known, default=None, return_dtype=pl.Int32)
