"""Stamps: small values that change when a file does, or when tierwork itself does."""

import os
from functools import cache
from hashlib import blake2b

from tierwork.base.contents.files import disk_status
from tierwork.base.findings import StrPath

BY_VALUE = 2
"""The last version of `marshal` that gives equal values equal bytes, whichever objects hold them."""

_COARSEST_CLOCK_NS = 2 * 10**9
_FINE_CLOCK_NS = 20 * 10**6


def is_settled(changed: int, now: int) -> bool:
    """Whether a file that last changed at one time would show a change after another. Both are in nanoseconds.

    Within one tick of its file system's clock, a file can change again and look the same.
    """
    return now - changed >= (_FINE_CLOCK_NS if changed % 10**9 else _COARSEST_CLOCK_NS)


def file_stamp(path: StrPath) -> tuple[int, ...]:
    """A file's size and times of change, which differ once it is written. Empty if there is no such file.

    A member of an archive has the stamp of the archive.
    """
    try:
        status = disk_status(path)
    except OSError:
        return ()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


@cache
def code_stamp() -> str:
    """A hash of all of tierwork's own files, since any reader, alphabet or rule may shape a cached result."""
    digest = blake2b(digest_size=16)
    for folder, folders, names in os.walk(os.path.dirname(os.path.dirname(__file__))):
        folders[:] = sorted(set(folders) - {"__pycache__"})
        for name in sorted(name for name in names if name.endswith((".py", ".toml"))):
            with open(os.path.join(folder, name), "rb", buffering=0) as file:
                digest.update(file.read())
    return digest.hexdigest()
