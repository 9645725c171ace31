"""Starting the studio."""

import os
import sys
from contextlib import closing
from typing import Any

from tierwork.base.extras import require
from tierwork.base.findings import StrPath


def record(
    script: StrPath, output: StrPath, *, port: int | None = None, browser: bool = True, **options: Any
) -> dict[str, Any]:
    """Record a script's prompts into the corpus `output`, from a page in the browser, until interrupted.

    - `language`, `encoding`: those of the script.
    - `channels` (their number or their names), `rate`, `bits`: by default one channel at the input's rate, in 16 bits.
    - `device`: an audio interface, to use in place of the browser's microphone.
    - `form`: the fields of the speaker form.
    - `lead`, `tail`: the seconds recorded before and after each take; by default 0.5.

    Returns the folder's `path`, and how many `speakers`, `accepted` recordings and `takes` it has.
    """
    for package in ("fastapi", "uvicorn"):
        require(package, "record", "the studio")
    from tierwork.web.server import serve
    from tierwork.web.studio import studio_app
    from tierwork.web.studio_state import Studio

    def announce(url: str) -> None:
        lines = (f"The studio is at {url}", *studio.findings, f"Takes go to {output}", "Ctrl+C stops it")
        print(*lines, sep="\n", file=sys.stderr, flush=True)

    with closing(Studio(script, output, **options)) as studio:
        serve(
            studio_app(studio), port=port, browser=browser, ready=announce, subject=f"studio {os.path.realpath(output)}"
        )
    return studio.summary()
