"""A query's result, and the ways to move from it to the items around, above and below."""

from dataclasses import dataclass

import numpy as np

from tierwork.corpus.index.columns import Mask, Rows, spread
from tierwork.query.catalogue import View
from tierwork.query.dominance import Dominance, compose


@dataclass(frozen=True)
class Spans:
    """Stretches of a layer's rows, from `first` to `last` inclusive. Both are -1 where a requery found nothing."""

    view: View
    first: Rows
    last: Rows

    def __len__(self) -> int:
        return len(self.first)

    def __getitem__(self, chosen: slice | Rows | Mask) -> "Spans":
        return Spans(self.view, self.first[chosen], self.last[chosen])

    @property
    def found(self) -> Mask:
        return self.first >= 0

    def rows(self) -> tuple[Rows, Rows]:
        """The number of each span, with each row in it."""
        return spread(np.maximum(self.first, 0), self.last + 1)

    def shifted(self, offset: int, length: int, *, from_end: bool) -> "Spans":
        """`length` items, beginning `offset` items after each span's first or last, where a sequence reaches them."""
        layer, size = self.view.layer, len(self.view.layer)
        origin = self.last if from_end else self.first
        first = origin + max(-size - 1, min(offset, size))
        last = first + min(length, size + 1) - 1
        valid = self.found & (first >= 0) & (last < size)
        run = layer.runs[origin[valid]]
        valid[valid] = (layer.runs[first[valid]] == run) & (layer.runs[last[valid]] == run)
        return Spans(self.view, np.where(valid, first, -1), np.where(valid, last, -1))

    def moved_to(self, view: View, dominance: Dominance, *, collapse: bool) -> "Spans":
        """The items above or below: from first to last for each span, or without `collapse` each distinct one."""
        owners, rows = self.rows()
        if view.layer is not self.view.layer:
            owners, rows = compose((owners, rows), dominance.related_to(rows, self.view.layer, view.layer))
        if not collapse:
            rows = np.unique(rows)
            return Spans(view, rows, rows)
        first, last = np.full(len(self), len(view.layer)), np.full(len(self), -1)
        np.minimum.at(first, owners, rows)
        np.maximum.at(last, owners, rows)
        return Spans(view, np.where(last < 0, -1, first), last)
