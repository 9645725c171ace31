"""Inputs that are long in one respect, to find what takes more time than its size explains."""

from collections.abc import Callable, Iterator
from functools import partial
from random import Random
from typing import TypeVar

from mutate import PIECE
from trial import trial

T = TypeVar("T")

_NOTICEABLE = 0.006
"""Seconds. What is quicker at the first size is not tried at a larger one."""
_FILLERS = [bytes([byte]) for byte in b" \t\n\"'<([{&.,;:-0a\\"]


def pumps(seeds: list[bytes], chance: Random) -> Iterator[Callable[[int], bytes]]:
    """Without end: functions that repeat a part of a seed up to a size."""
    while True:
        seed = chance.choice(seeds[:12])
        by_line = chance.random() < 0.15
        parts = seed.splitlines(keepends=True) if by_line else PIECE.findall(seed)
        first = chance.randrange(len(parts) + 1)
        last = first + chance.choice((0, 1, 1, 1, 2, 3, 5, 7))
        part = b"".join(parts[first:last]) or chance.choice(_FILLERS)
        tail = b"".join(parts[last:]) if chance.random() < 0.7 else chance.choice((b"", b"!\n"))
        words = [piece for piece in PIECE.findall(part) if piece[-1:].isalnum()]
        varied = chance.sample(words, min(len(words), chance.choice((0, 1, 1, 2))))
        yield partial(_pumped, b"".join(parts[:first]), part, tail, varied)


def _pumped(head: bytes, part: bytes, tail: bytes, varied: list[bytes], size: int) -> bytes:
    """The words in `varied` are numbered, so that each copy brings a new name."""
    pieces = PIECE.findall(part)
    form = b"".join(piece + b"%(n)d" if piece in varied else piece.replace(b"%", b"%%") for piece in pieces)
    return head + b"".join(form % {b"n": n} for n in range(size // len(form % {b"n": 999}))) + tail


def overgrowth(target: Callable[[T], object], make: Callable[[int], T], size: int) -> tuple[str | None, T]:
    """The fault, if four times the size takes over nine times as long, twice in a row; and that input."""
    for _ in range(2):
        fault, seconds = trial(target, given := make(size), 0.8)
        if fault or seconds < _NOTICEABLE:
            break
        if not (fault := trial(target, given := make(4 * size), 9 * seconds).fault):
            break
    return fault, given
