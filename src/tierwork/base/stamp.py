"""Stamps: small values that change when a file does, or when tierwork itself does."""

import os
from functools import cache
from hashlib import blake2b
from pathlib import Path

from tierwork.base.findings import StrPath


def file_stamp(path: StrPath) -> tuple[int, ...]:
    """Changes with the file, which is not read. Empty if there is none."""
    try:
        status = os.stat(path)
    except OSError:
        return ()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


@cache
def code_stamp() -> str:
    """Changes with tierwork's own files, since any reader, alphabet or rule may shape a result."""
    digest = blake2b(digest_size=16)
    for path in sorted(Path(__file__).parents[1].rglob("*.*")):
        if path.suffix in (".py", ".toml"):
            digest.update(path.read_bytes())
    return digest.hexdigest()
