"""Long sequences whose items are made a block at a time, when they are asked for."""

import pickle
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import islice
from typing import Any, Generic, TypeVar, overload

S = TypeVar("S")
T = TypeVar("T")

BLOCK = 128
"""Items in a block. One item costs making its whole block, which takes about half a millisecond."""
_BLOCKS_REMEMBERED = 64


class Blocks(Sequence[T], Generic[T]):
    """A sequence whose items `make` gives for each block's number. Only the last few blocks stay in memory.

    A slice makes nothing until it is read. It pickles as a list of its items.
    """

    def __init__(self, make: Callable[[int], Sequence[T]], positions: range) -> None:
        self._make, self._positions = make, positions
        self._block = lru_cache(_BLOCKS_REMEMBERED)(make)

    def __len__(self) -> int:
        return len(self._positions)

    @overload
    def __getitem__(self, at: int) -> T: ...

    @overload
    def __getitem__(self, at: slice) -> Sequence[T]: ...

    def __getitem__(self, at: int | slice) -> T | Sequence[T]:
        if not isinstance(at, slice):
            number, offset = divmod(self._positions[at], BLOCK)
            return self._block(number)[offset]
        positions = self._positions[at]
        return self._part(positions) if positions.step == 1 else [self[n] for n in range(len(self))[at]]

    def __iter__(self) -> Iterator[T]:
        first, last = self._positions.start, self._positions.stop
        for number in _blocks_of(self._positions):
            yield from self._block(number)[max(0, first - number * BLOCK) : last - number * BLOCK]

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)

    def _part(self, positions: range) -> Sequence[T]:
        """The items at consecutive positions, with blocks that are forgotten once they have been read."""
        part = Blocks(self._make, positions)
        part._block = lru_cache(0)(self._make)
        return part


class PackedBlocks(Blocks[T]):
    """A sequence that is kept as compressed bytes, and goes to other processes in that form.

    `blocks` has the bytes of each block by its number, and `items_of` makes the items from what was packed in them.
    """

    def __init__(self, blocks: dict[int, bytes], items_of: Callable[[Any], Sequence[T]], positions: range) -> None:
        super().__init__(partial(_unpack, blocks, items_of), positions)
        self._blocks, self._items_of = blocks, items_of

    @classmethod
    def of(cls, contents: Iterable[object], items_of: Callable[[Any], Sequence[T]], size: int) -> "PackedBlocks[T]":
        """Pack the contents of consecutive blocks, which have `size` items in all."""
        return cls(dict(enumerate(map(_packed, contents))), items_of, range(size))

    def __reduce__(self) -> tuple[Any, ...]:
        blocks = {number: self._blocks[number] for number in _blocks_of(self._positions)}
        return PackedBlocks, (blocks, self._items_of, self._positions)

    def _part(self, positions: range) -> Sequence[T]:
        part = PackedBlocks(self._blocks, self._items_of, positions)
        part._block = lru_cache(0)(self._make)
        return part


def each_of(items: Sequence[S], change: Callable[[S], T]) -> Sequence[T]:
    """What `change` gives for each of the items, worked out only when it is asked for."""
    return Blocks(lambda block: list(map(change, items[block * BLOCK : (block + 1) * BLOCK])), range(len(items)))


def in_blocks(items: Iterable[T]) -> Iterator[list[T]]:
    """Yield the items in lists of `BLOCK`."""
    remaining = iter(items)
    while block := list(islice(remaining, BLOCK)):
        yield block


def _blocks_of(positions: range) -> range:
    """The numbers of the blocks that hold some consecutive positions."""
    return range(positions.start // BLOCK, (positions.stop - 1) // BLOCK + 1) if positions else range(0)


def _packed(content: object) -> bytes:
    return zlib.compress(pickle.dumps(content, pickle.HIGHEST_PROTOCOL), 1)


def _unpack(blocks: dict[int, bytes], items_of: Callable[[Any], Sequence[T]], number: int) -> Sequence[T]:
    return items_of(pickle.loads(zlib.decompress(blocks[number])))
