"""Telling one tierwork from another, more finely than its version number does."""

from functools import cache
from hashlib import blake2b
from pathlib import Path


@cache
def code_stamp() -> str:
    """Changes with tierwork's own files, since any reader, alphabet or rule may shape a result."""
    digest = blake2b(digest_size=16)
    for path in sorted(Path(__file__).parents[1].rglob("*.*")):
        if path.suffix in (".py", ".toml"):
            digest.update(path.read_bytes())
    return digest.hexdigest()
