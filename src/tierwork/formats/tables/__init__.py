"""Tables with named columns, such as a corpus's speakers or sentences."""

from tierwork.formats.tables.reader import BAD_ROW, MAX_COLUMNS, read_table

__all__ = ["BAD_ROW", "MAX_COLUMNS", "read_table"]
