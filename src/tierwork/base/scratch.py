"""Scratch files and folders that a killed command cannot leave behind for good.

Each target has one scratch name, which its writer locks. So the next writer finds what a killed one left, without
searching the folder, and can tell it from the scratch of one that is still at work.
"""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from hashlib import blake2b
from pathlib import Path
from uuid import uuid4

_SUFFIX = ".partial"


@contextmanager
def scratch_for(name: str, folder: Path, *, is_folder: bool) -> Iterator[Path]:
    """An empty file or folder in `folder`, to become `name`. Unless it has been moved, it is removed afterwards."""
    usual = folder / f".{blake2b(os.fsencode(name), digest_size=6).hexdigest()}{_SUFFIX}"
    with ExitStack() as stack:
        with ExitStack() as brief:
            if _lock(usual, brief):
                _remove(usual)
        path = usual if _make(usual, is_folder) and _lock(usual, stack) is not False else None
        if path is None:
            path = folder / f".{uuid4().hex[:12]}{_SUFFIX}"
            _make(path, is_folder)
        mine = os.lstat(path)
        try:
            yield path
        finally:
            with suppress(OSError):  # Once it has been moved, the name may be another writer's.
                if os.path.samestat(mine, os.lstat(path)):
                    _remove(path)


def is_scratch(name: str) -> bool:
    return name.startswith(".") and name.endswith(_SUFFIX)


def _make(path: Path, is_folder: bool) -> bool:
    try:
        path.mkdir() if is_folder else path.touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def _lock(path: Path, stack: ExitStack) -> bool | None:
    """Whether `path` is there, and is now this process's until the stack closes. None where there are no locks."""
    if sys.platform == "win32":
        return None
    import fcntl

    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
        stack.callback(os.close, descriptor)
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        return os.path.samestat(os.fstat(descriptor), os.lstat(path))
    except (BlockingIOError, FileNotFoundError):
        return False
    except OSError:
        return None


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        with suppress(OSError):
            path.unlink()
