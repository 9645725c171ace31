"""The part of a long annotation that a step has touched, on which it can be tried quickly."""

from collections import defaultdict

from tierwork.edit.differences import changed_stretch
from tierwork.edit.rows import row_of, splice
from tierwork.model.annotation import Annotation


def excerpt(before: Annotation, after: Annotation) -> Annotation:
    """Return `after` with only the items that differ, their neighbours, and all that is linked to those."""
    kept: set[tuple[int, int]] = set()
    for position, (old, new) in enumerate(zip(before.tiers, after.tiers, strict=True)):
        if old != new:
            names = list(old.item_attrs.keys() & new.item_attrs.keys())
            columns = ([t.labels, t.starts, t.ends, *(t.item_attrs[name] for name in names)] for t in (old, new))
            _, changed = changed_stretch(*columns)
            kept.update((position, n) for n in range(max(changed.start - 1, 0), min(changed.stop + 1, len(new))))
    linked = defaultdict(list)
    for link in after.relations:
        for parent, child in link.pairs:
            linked[link.parent, parent].append((link.child, child))
            linked[link.child, child].append((link.parent, parent))
    waiting = list(kept)
    while waiting:
        found = set(linked[waiting.pop()]) - kept
        kept |= found
        waiting += found
    for position, tier in enumerate(after.tiers):
        rows = [row_of(tier, item) for its_tier, item in sorted(kept) if its_tier == position]
        after = splice(after, position, 0, len(tier), rows)
    return after
