"""What a comparison finds."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

What = Literal[
    "recording", "audio", "file", "tier", "label", "boundary", "attribute", "link", "lexicon", "table", "document"
]
How = Literal["added", "removed", "changed", "renamed", "recoded", "converted"]

THRESHOLDS_MS = (10, 20, 50)


@dataclass(frozen=True, slots=True)
class Change:
    """One difference. `name` is that of the tier, channel, lexicon or table, and `time` the place in seconds."""

    what: What
    how: How
    message: str
    recording: str | None = None
    name: str | None = None
    old: str | float | None = None
    new: str | float | None = None
    time: float | None = None
    key: str | None = None
    """The word of a lexicon, or the first cell of a table's row."""

    @property
    def is_content(self) -> bool:
        """False where only the name or the form of a file differs."""
        return self.how not in ("renamed", "recoded", "converted")


@dataclass
class Tally:
    """Two tiers, item by item, over any number of recordings."""

    recordings: int = 0
    pairs: Counter[tuple[str | None, str | None]] = field(default_factory=Counter)
    """The old and the new label. None stands for an item that is missing."""
    shifts: Counter[int] = field(default_factory=Counter)
    """By how many microseconds the new boundaries lie later."""

    def add(self, other: "Tally") -> None:
        self.recordings += other.recordings
        self.pairs.update(other.pairs)
        self.shifts.update(other.shifts)

    def summary(self, old: str, new: str) -> dict[str, Any]:
        pairs = self.pairs
        same = sum(number for (a, b), number in pairs.items() if a == b)
        deleted = sum(number for (_, b), number in pairs.items() if b is None)
        inserted = sum(number for (a, _), number in pairs.items() if a is None)
        confused = sorted(pairs.items(), key=lambda row: (-row[1], row[0][0] or "", row[0][1] or ""))
        return {
            "old_tier": old,
            "new_tier": new,
            "recordings": self.recordings,
            "labels": {
                "same": same,
                "substituted": pairs.total() - same - deleted - inserted,
                "deleted": deleted,
                "inserted": inserted,
                "agreement": same / pairs.total() if pairs else None,
                "kappa": self._kappa(same),
            },
            "boundaries": self._boundaries(),
            "confusions": [{"old": a, "new": b, "count": number} for (a, b), number in confused],
        }

    def _kappa(self, same: int) -> float | None:
        """Cohen's, with a missing item as one more label."""
        olds: Counter[str | None] = Counter()
        news: Counter[str | None] = Counter()
        for (old, new), number in self.pairs.items():
            olds[old] += number
            news[new] += number
        total, by_chance = self.pairs.total(), sum(number * news[label] for label, number in olds.items())
        return (same * total - by_chance) / (total**2 - by_chance) if total**2 > by_chance else None

    def _boundaries(self) -> dict[str, Any] | None:
        if not self.shifts:
            return None
        shifts = np.repeat(list(self.shifts), list(self.shifts.values())) / 1000
        sizes = np.abs(shifts)
        return {
            "compared": len(shifts),
            "within_ms": {str(limit): float(np.mean(sizes <= limit)) for limit in THRESHOLDS_MS},
            "median_ms": float(np.median(sizes)),
            "mean_ms": float(sizes.mean()),
            "bias_ms": float(shifts.mean()),
        }
