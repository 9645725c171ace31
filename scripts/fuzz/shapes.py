"""Annotations that are large in one respect, for the writers and for reading back what they wrote."""

from collections.abc import Callable

from tierwork import Annotation, Relation, Tier
from tierwork.formats import registry
from tierwork.formats.format import WriteOptions
from tierwork.formats.source import Source


def _tier(name: str, size: int, length: float = 1.0, step: float | None = None, **more) -> Tier:
    starts = [n * (length if step is None else step) for n in range(size)]
    return Tier(name, "interval", [f"w{n}" for n in range(size)], starts, [at + length for at in starts], **more)


def _symbols(name: str, size: int) -> Tier:
    return Tier(name, "symbol", ("a",) * size)


def _chain(size: int, timed: int) -> Annotation:
    """Twenty levels. Their number is not grown, since tiers are compared in pairs."""
    tiers = [_tier(f"t{n}", size) if n == timed else _symbols(f"t{n}", size) for n in range(20)]
    return Annotation(tiers, [Relation(n + 1, n, "covers", range(size), range(size)) for n in range(19)])


def _names(size: int) -> tuple[str, ...]:
    return tuple(f"n{n}" for n in range(size))


SHAPES: dict[str, Callable[[int], Annotation]] = {
    "items": lambda n: Annotation([_tier("words", n), _tier("phones", 2 * n, 0.5)]),
    "tiers": lambda n: Annotation([_tier(name, 1) for name in _names(n // 5)]),
    "tiers of one name": lambda n: Annotation([_tier("words", 1, 1 + k / 8) for k in range(n // 5)]),
    "tiers below one": lambda n: Annotation(
        [_tier("words", 1), *(_symbols(name, 1) for name in _names(n // 5))],
        [Relation(0, k + 1, "same", (0,), (0,)) for k in range(n // 5)],
    ),
    "levels above times": lambda n: _chain(n // 25, 0),
    "levels below times": lambda n: _chain(n // 25, 19),
    "overlaps": lambda n: Annotation([_tier("words", n, 9, 0.001), _tier("phones", n, 1, 0.001)]),
    "one item over all": lambda n: Annotation(
        [Tier("words", "interval", _names(n), range(n), (n, *range(2, n + 1))), _tier("phones", 2 * n, 0.5)]
    ),
    "speakers": lambda n: Annotation([_tier("words", n, item_attrs={"speaker": _names(n)}), _tier("phones", n)]),
    "attributes": lambda n: Annotation([_tier("words", 2, item_attrs=dict.fromkeys(_names(n), ("a", "b")))]),
    "facts": lambda n: Annotation([_tier("words", 2)], attrs=dict.fromkeys(_names(n), "a")),
    "children": lambda n: Annotation(
        [_tier("words", 1), _symbols("phones", n)], [Relation(0, 1, "covers", (0,) * n, range(n))]
    ),
    "parents": lambda n: Annotation(
        [_symbols("words", n), _tier("phones", 1)], [Relation(0, 1, "covers", range(n), (0,) * n)]
    ),
    "words in a label": lambda n: Annotation([Tier("words", "interval", ("ab " * 10 * n,), (0.0,), (1.0,))]),
    "blanks in a label": lambda n: Annotation([Tier("words", "interval", (f"a{' ' * 20 * n}b",), (0.0,), (1.0,))]),
}


def there_and_back(format: str, annotation: Annotation) -> None:
    data, _ = registry.to_bytes(annotation, format, WriteOptions(rate=16000))
    registry.read_source(Source("take", data, rate=16000), format)[0].resolved()
