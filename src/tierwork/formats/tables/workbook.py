"""Reading an Excel workbook as the delimited text that it would be saved as."""

import io
from collections import defaultdict

from tierwork.base.errors import TierworkError
from tierwork.base.extras import require
from tierwork.base.findings import TOO_BIG, Rule
from tierwork.base.polars_calls import call_polars
from tierwork.formats.source import MAX_BYTES, Source

SHEET_NOT_READ = Rule(
    "TAB008",
    "sheet-not-read",
    "warning",
    "Of a workbook, the sheets that start with the same row and have the most text are read as one table. "
    "Save any other sheet that holds transcripts as a file of its own.",
)

_DAY_OF_TIMES = r"^(?:1899-12-3[01]|1900-01-00) "
"""What a cell that holds a time of day has before it."""


def as_text(source: Source) -> Source:
    """Replace a workbook's content by its cells as CSV, in `source` itself, and return it. Others stay as they are.

    Sheets with the same first row are joined, and the largest such group is read; the rest are reported. Raises
    `ReadError` without the `excel` extra.
    """
    if source.suffix != ".xlsx" or not source.data.startswith(b"PK"):
        return source
    try:
        require("fastexcel", "excel", "reading a workbook")
    except TierworkError as error:
        raise source.error(f"{error}; or save it as CSV (UTF-8)") from None
    sheets = call_polars(_sheets, source)
    alike = defaultdict(list)
    for name, text in sheets.items():
        alike[text.partition("\n")[0]].append(name)
    names = max(alike.values(), key=lambda names: sum(len(sheets[name]) for name in names), default=[])
    source.text = "".join(sheets[name] for name in names)
    source.data = source.text.encode()
    for name in sheets:
        if name not in names:
            source.report(SHEET_NOT_READ, f"the sheet {name!r} is not read, since it is unlike the sheet {names[0]!r}")
    return source


def _sheets(source: Source) -> dict[str, str]:
    """Each sheet that has cells, as CSV. Raises `ReadError` if the workbook is damaged or too big."""
    import zipfile

    import fastexcel
    import polars as pl

    try:
        with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise source.error(f"a workbook may hold {MAX_BYTES // 2**20} MB at most", rule=TOO_BIG)
        frames = pl.read_excel(source.data, sheet_id=0, has_header=False, infer_schema_length=0, raise_if_empty=False)
    except (
        fastexcel.FastExcelError,
        zipfile.BadZipFile,
        pl.exceptions.PolarsError,
        NotImplementedError,
        ValueError,
    ) as error:
        raise source.error(f"cannot be read as a workbook: {str(error).splitlines()[0]}") from None
    cells = pl.all().cast(pl.String).str.replace(_DAY_OF_TIMES, "").str.replace_all(r"\s*\n\s*", " ")
    return {name: frame.select(cells).write_csv(include_header=False) for name, frame in frames.items() if len(frame)}
