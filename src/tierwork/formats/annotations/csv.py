"""Comma-separated values, with a row for each item."""

from tierwork.formats.lines.csv_format import table_format

FORMAT = table_format("csv", ",", (".csv",))
