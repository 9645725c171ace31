"""Tab-separated values, with a row for each item. Spreadsheets save them as `.txt`."""

from tierwork.formats.lines.csv_format import table_format

FORMAT = table_format("tsv", "\t", (".tsv", ".txt"))
