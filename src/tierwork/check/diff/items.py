"""Two versions of one tier, item by item."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from unicodedata import normalize

from tierwork.base.words import excerpt
from tierwork.check.case import clock
from tierwork.check.diff.result import Change, Tally
from tierwork.check.diff.sequences import Entry, aligned
from tierwork.model.clock import EPSILON, tolerance
from tierwork.model.tier import Tier, Timing


@dataclass(frozen=True)
class Track:
    """A tier with inherited times, and the labels of it that count."""

    tier: Tier
    position: int | None
    counts: Callable[[str], bool] = bool

    @cached_property
    def labels(self) -> dict[int, str]:
        """By item. Blank ones are left out, since some formats must fill gaps and others cannot."""
        labels = (normalize("NFC", label.strip()) for label in self.tier.labels)
        return {item: label for item, label in enumerate(labels) if label and self.counts(label)}

    def span(self, item: int) -> tuple[float, float] | None:
        """None where the item only has a window."""
        start, end = self.tier.starts[item], self.tier.ends[item]
        return None if start is None or end is None or self.tier.timing_at(item) == "bounded" else (start, end)

    @property
    def is_timed(self) -> bool:
        return all(map(self.span, self.labels))

    def word_by_word(self) -> "Track":
        """Each word of each label as an item without times of its own, which no link names."""
        words = [(word, item) for item, label in self.labels.items() for word in label.split()]
        starts, ends = (tuple(times[item] for _, item in words) for times in (self.tier.starts, self.tier.ends))
        labels = tuple(word for word, _ in words)
        timings: list[Timing] = ["bounded"] * len(words)
        return Track(Tier(self.tier.name, "symbol", labels, starts, ends, timings=tuple(timings)), None)

    def entries(self) -> list[Entry]:
        return [Entry(label, sum(span) / 2 if (span := self.span(n)) else None) for n, label in self.labels.items()]


class Comparison:
    def __init__(self, old: Track, new: Track) -> None:
        self.old, self.new = old, new
        ours, theirs = list(old.labels), list(new.labels)
        self.pairs = [
            (None if i is None else ours[i], None if j is None else theirs[j])
            for i, j in aligned(old.entries(), new.entries())
        ]
        self.partners = {a: b for a, b in self.pairs if a is not None and b is not None}

    @cached_property
    def boundaries(self) -> dict[tuple[float, float], tuple[str, int]]:
        """The old and the new time of each boundary that both have, with the edge and the old item that it is of.

        Beside an item without a partner, the neighbours' edges are different boundaries, and are not compared.
        """
        found: dict[tuple[float, float], tuple[str, int]] = {}
        lone = [
            {time for item in items if item is not None for time in track.span(item) or ()}
            for track, items in (
                (self.old, (a for a, b in self.pairs if b is None)),
                (self.new, (b for a, b in self.pairs if a is None)),
            )
        ]
        for a, b in self.partners.items():
            if not ((ours := self.old.span(a)) and (theirs := self.new.span(b))):
                continue
            if "point" in (self.old.tier.kind, self.new.tier.kind):
                # A point stands for an interval that holds it.
                before = min(max(theirs[0], ours[0]), ours[1])
                found[before, min(max(before, theirs[0]), theirs[1])] = "time", a
                continue
            for edge, before, after in zip(("start", "end"), ours, theirs, strict=True):
                if before not in lone[0] and after not in lone[1]:
                    found.setdefault((before, after), (edge, a))
        return found

    def tally(self, seconds: float | None) -> Tally:
        """The ends of the audio are no one's decision, so they do not count as boundaries."""
        tally, last = Tally(1), (seconds or float("inf")) - 0.001
        for a, b in self.pairs:
            tally.pairs[None if a is None else self.old.labels[a], None if b is None else self.new.labels[b]] += 1
        for before, after in self.boundaries:
            if max(before, after) > EPSILON and min(before, after) < last:
                tally.shifts[round((after - before) * 1e6)] += 1
        return tally

    def changes(self) -> Iterator[Change]:
        yield from self._labels()
        name, tiers = self.old.tier.name, (self.old.tier, self.new.tier)
        slack = tolerance(*(tier.rate for tier in tiers)) + EPSILON
        for (before, after), (edge, item) in self.boundaries.items():
            # A word moves with its phones, which is one change.
            if abs(after - before) > slack and self.old.tier.timing_at(item) == "own":
                moved = f"moved by {(after - before) * 1000:+.4g} ms, from {clock(before)} to {clock(after)} s"
                message = f"{name}: the {edge} of {excerpt(self.old.labels[item], 30)} {moved}"
                yield Change("boundary", "changed", message, None, name, before, after, before)

    def _labels(self) -> Iterator[Change]:
        name = self.old.tier.name
        for a, b in self.pairs:
            old, new = None if a is None else self.old.labels[a], None if b is None else self.new.labels[b]
            if old == new:
                continue
            time = self.new.tier.starts[b or 0] if a is None else self.old.tier.starts[a]
            at = "" if time is None else f" at {clock(time)} s"
            if old is None or new is None:
                message = f"{name}: {excerpt(old or new or '')}{at}"
                yield Change("label", "added" if old is None else "removed", message, None, name, old, new, time)
            else:
                yield Change("label", "changed", f"{name}: {became(old, new)}{at}", None, name, old, new, time)

    def attributes(self, *, same_format: bool) -> Iterator[Change]:
        """Formats differ in the attributes that they hold, so between two only those of both are compared."""
        ours, theirs, name = self.old.tier.item_attrs, self.new.tier.item_attrs, self.old.tier.name
        for key in sorted(ours.keys() | theirs.keys() if same_format else ours.keys() & theirs.keys()):
            for a, b in self.partners.items():
                old, new = ours[key][a] if key in ours else None, theirs[key][b] if key in theirs else None
                if (old or "") != (new or "") and self.old.labels[a] == self.new.labels[b]:
                    message = f"{name}: {key} of {excerpt(self.old.labels[a], 30)}: {became(old, new)}"
                    yield Change("attribute", "changed", message, None, name, old, new, self.old.tier.starts[a])


def became(old: str | None, new: str | None) -> str:
    """Two values in a message, from just before where they first differ.

    >>> became("ja", None), became(40 * "a " + "b", 40 * "a " + "c")
    ("'ja' → nothing", "'…a a a a a a b' → '…a a a a a a c'")
    """
    same = next((n for n, (a, b) in enumerate(zip(old or "", new or "", strict=False)) if a != b), None)
    same = min(len(old or ""), len(new or "")) if same is None else same
    return " → ".join(
        excerpt(f"…{text[same - 12 :]}" if same > 30 else text) if text else "nothing" for text in (old, new)
    )
