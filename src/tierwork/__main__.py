"""The command as a process."""

import atexit
import os
import sys
from contextlib import suppress


def run() -> None:
    """Run the command, and leave without freeing each object, which takes a fifth of a search on a large corpus."""
    status: list[int] = []
    atexit.register(_leave, status)  # Before any library's handler, so that it runs after them.
    from tierwork.cli import main

    try:
        main()
    except SystemExit as stop:
        status += [stop.code] if isinstance(stop.code, int) else []
        raise


def _leave(status: list[int]) -> None:
    with suppress(OSError, IndexError):
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status[0])


if __name__ == "__main__":
    run()
