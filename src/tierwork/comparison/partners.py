"""Which recording of one release is which of the other."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import partial

from tierwork.base.errors import TierworkError
from tierwork.base.names import fold
from tierwork.base.parallel import map_each
from tierwork.comparison.sound import fingerprint
from tierwork.corpus.layout.schema import Layout
from tierwork.corpus.opened import Contents
from tierwork.corpus.recording import Loader
from tierwork.corpus.recording_files import Group

_Keys = Callable[[Layout, Sequence[Group]], Sequence[Hashable]]


def partners(old: Contents, new: Contents, jobs: int) -> tuple[list[tuple[Group, Group]], list[Group], list[Group]]:
    """The pairs, and what is left of each side: by id, then by the id's last part, then by equal samples."""
    ours, theirs = list(old.groups.values()), list(new.groups.values())
    pairs: list[tuple[Group, Group]] = []

    def join(keys: _Keys) -> None:
        nonlocal ours, theirs
        if ours and theirs:
            one, other = _single(ours, keys(old.layout, ours)), _single(theirs, keys(new.layout, theirs))
            pairs.extend((group, other[key]) for key, group in one.items() if key in other)
            taken = {id(group) for pair in pairs for group in pair}
            ours, theirs = ([group for group in side if id(group) not in taken] for side in (ours, theirs))

    join(lambda _, groups: [fold(group.id) for group in groups])
    # Another layout has other folders. Within one, another folder may be another speaker's take of the same prompt.
    if old.layout.name != new.layout.name or not pairs:
        join(lambda _, groups: [fold(group.id).rpartition("/")[2] for group in groups])
    if all(any(group.signals for group in side) for side in (ours, theirs)):
        join(lambda layout, groups: list(map_each(partial(_heard, layout), groups, jobs=jobs, doing="Pairing")))
    return sorted(pairs, key=lambda pair: fold(pair[0].id)), ours, theirs


def _single(groups: Sequence[Group], keys: Sequence[Hashable]) -> dict[Hashable, Group]:
    """The groups whose key no other has."""
    by_key: dict[Hashable, list[Group]] = {}
    for group, key in zip(groups, keys, strict=True):
        by_key.setdefault(key, []).append(group)
    return {key: found[0] for key, found in by_key.items() if key is not None and len(found) == 1}


def _heard(layout: Layout, group: Group) -> bytes | None:
    with suppress(TierworkError):
        return fingerprint(Loader(group, layout))
    return None
