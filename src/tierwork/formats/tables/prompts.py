"""Reading lists of what speakers read aloud: Festival's `txt.done.data` and TIMIT's
`PROMPTS.TXT`.
"""

import re
from collections.abc import Sequence

from tierwork.base.messages import excerpt
from tierwork.formats.source import Source
from tierwork.formats.tables import BAD_ROW
from tierwork.model.reference import Table

_FESTIVAL = re.compile(r'\(\s*"?(?P<id>[^\s"]+)"?\s+"(?P<text>.*)"\s*\)\s*(?:;[^"]*)?')
_TIMIT = re.compile(r"(?P<text>[^(].*)\((?P<id>[^\s()]+)\)")
_ESCAPE = re.compile(r'\\(["\\])')


def read_prompts(source: Source, columns: Sequence[str] = ()) -> Table:
    """Two columns, id and text, from lines like `( a01 "Text." )` or `Text. (a01)`. A `;` starts a comment line."""
    id_name, text_name = columns or ("id", "text")
    rows, numbers = [], []
    for number, line in enumerate(map(str.strip, source.text.rstrip("\x1a").split("\n")), 1):
        if not line or line[0] == ";":
            continue
        if found := _FESTIVAL.fullmatch(line) or _TIMIT.fullmatch(line):
            text = _ESCAPE.sub(r"\1", found["text"]).strip()
            rows.append({id_name: found["id"], text_name: text} if text else {id_name: found["id"]})
            numbers.append(number)
        else:
            source.report(BAD_ROW, f'{excerpt(line)} is neither like ( id "text" ) nor like text (id)', number)
    if not rows:
        raise source.error('no line is like ( id "text" ) or like text (id)', 1)
    return Table((id_name, text_name), tuple(rows), tuple(numbers), source.path, source.findings)
