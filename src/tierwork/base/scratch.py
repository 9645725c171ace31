"""Scratch files and folders that a killed command cannot leave behind for good.

Each target has one scratch name, which its writer claims with a lock file. So the next writer finds what a killed one
left, without searching the folder, and can tell it from the scratch of one that is still at work.
"""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from hashlib import blake2b
from pathlib import Path

from tierwork.base.lock import lock

_SUFFIX = ".partial"


@contextmanager
def scratch_for(name: str, folder: Path, *, is_folder: bool) -> Iterator[Path]:
    """An empty file or folder in `folder`, to become `name`. Unless it has been moved, it is removed afterwards."""
    usual = blake2b(os.fsencode(name), digest_size=6).hexdigest()
    path = folder / f".{usual}{_SUFFIX}"
    with ExitStack() as stack:
        if not (_claim(folder / f".{usual}.lock{_SUFFIX}", stack) and _remove(path)):
            path = folder / f".{os.urandom(6).hex()}{_SUFFIX}"
        stack.callback(_remove, path)
        if is_folder:
            path.mkdir()
        else:
            path.touch(exist_ok=False)
        yield path


def is_scratch(name: str) -> bool:
    """Whether a file's name is that of a scratch file, a scratch folder or the lock on one."""
    return name.startswith(".") and name.endswith(_SUFFIX)


def _claim(path: Path, stack: ExitStack) -> bool:
    """Whether the lock file `path` is now this writer's. It is removed when the stack closes."""
    with suppress(OSError):
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | getattr(os, "O_NOFOLLOW", 0), 0o666)
        if sys.platform == "win32":
            stack.callback(_remove, path)  # Windows removes no open file, so this falls to the last who closes it.
        stack.callback(os.close, descriptor)
        locked = lock(descriptor)
        # The last holder may have removed the file since it was opened.
        if locked is not False and os.path.samestat(os.fstat(descriptor), os.lstat(path)):
            stack.callback(_remove, path)
            return locked is True
    return False


def _remove(path: Path) -> bool:
    """Remove a file or folder, and return whether it is gone."""
    try:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    except OSError:
        return False
    return True
