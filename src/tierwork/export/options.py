"""What the user asks of an export."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import inf, isclose, isfinite

from tierwork.audio.samples import MAX_RATE, MIN_RATE
from tierwork.base.arguments import listed
from tierwork.base.errors import UsageError, unknown
from tierwork.phonetics.markup import STYLES

TEXTS = (*STYLES, "spoken")
SPLITS = ("train", "dev", "test")

Attributes = str | Iterable[str] | Mapping[str, object]


@dataclass(frozen=True, slots=True)
class Options:
    """The options of an export. Raises `UsageError` for a value that no target could take."""

    query: str | None = None
    speaker: tuple[str, ...] = ()
    attribute: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    min_duration: float | None = None
    max_duration: float | None = None
    unclear: str = "keep"
    disagreements: str = "drop"
    window: float | None = None
    split: Mapping[str, float] = field(default_factory=dict)
    seed: int = 0
    text: str = "plain"
    channel: str | int | Mapping[str, str | int] | None = None
    rate: int | None = None
    audio_format: str | None = None
    relative: bool = False
    spread: bool = False
    ignore_splits: bool = False
    omit: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    language: str | None = None
    """That of the recordings which state none."""
    replacements: tuple[tuple[str, str], ...] = ()
    """What is written, and what is spoken for it."""

    def __post_init__(self) -> None:
        if self.text not in TEXTS:
            raise unknown("text rendering", self.text, TEXTS)
        if self.text != "spoken" and self.replacements:
            raise UsageError("--replacements is only for --text spoken")
        if self.text != "spoken" and self.language:
            raise UsageError("--language is only for --text spoken, or for a layout")
        if self.unclear not in ("keep", "drop"):
            raise unknown("choice for unclear speech", str(self.unclear), ("keep", "drop"))
        if self.disagreements not in ("keep", "drop"):
            raise unknown("choice for disagreements", str(self.disagreements), ("keep", "drop"))
        if self.rate is not None and not (isinstance(self.rate, int) and MIN_RATE <= self.rate <= MAX_RATE):
            raise UsageError(f"the rate is a whole number of Hz from {MIN_RATE} to {MAX_RATE}, not {self.rate}")
        for what, seconds in (("the window", self.window), ("the longest duration", self.max_duration)):
            if seconds is not None and not 0 < seconds < inf:
                raise UsageError(f"{what} is a number of seconds above 0, not {seconds}")
        longest = min(self.window or inf, self.max_duration or inf)
        if self.min_duration is not None and not (isfinite(self.min_duration) and 0 <= self.min_duration <= longest):
            raise UsageError(f"the shortest duration is seconds from 0 to the longest, not {self.min_duration}")

    @property
    def style(self) -> str:
        """The style of text that is not written out in words, such as a translation."""
        return "normalised" if self.text == "spoken" else self.text

    @property
    def format(self) -> str:
        """The format of the audio that is written."""
        return self.audio_format or "wav"


def shares(split: str | Sequence[float] | None) -> dict[str, float]:
    """The share of each split that has one.

    >>> shares("90, 0, 10"), shares((0.5, 0.25, 0.25))
    ({'train': 0.9, 'test': 0.1}, {'train': 0.5, 'dev': 0.25, 'test': 0.25})
    """
    if split is None:
        return {}
    wrong = UsageError(f"the split is the percentages of train, dev and test, as in 80,10,10 or 90,0,10; not {split!r}")
    given = split.translate(str.maketrans(",/:;%", "     ")).split() if isinstance(split, str) else split
    try:
        numbers = [float(number) for number in given]
    except (TypeError, ValueError):
        raise wrong from None
    whole = sum(numbers)
    if len(numbers) != len(SPLITS) or min(numbers) < 0 or not (isclose(whole, 100) or isclose(whole, 1)):
        raise wrong
    return {name: number / whole for name, number in zip(SPLITS, numbers, strict=True) if number}


def wanted_values(attribute: Attributes) -> dict[str, tuple[str, ...]]:
    """By attribute, the values that let an utterance pass.

    >>> wanted_values(["role=DP", "role = CL"]) == wanted_values({"role": ["DP", "CL"]})
    True
    """
    if isinstance(attribute, Mapping):
        return {
            name: tuple(map(str, value if isinstance(value, list | tuple) else [value]))
            for name, value in attribute.items()
        }
    wanted: dict[str, tuple[str, ...]] = {}
    for condition in listed(attribute):
        name, equals, value = (part.strip() for part in condition.partition("="))
        if not (name and equals):
            raise UsageError(f"an attribute is given as NAME=VALUE, as in sex=female; not {condition!r}")
        wanted[name] = (*wanted.get(name, ()), value)
    return wanted
