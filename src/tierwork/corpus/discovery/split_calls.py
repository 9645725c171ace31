"""Calls with a speaker on each channel, whose items say which they are on, as in NIST's formats."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import compress

from tierwork.base.errors import ReadError
from tierwork.base.names import fold
from tierwork.corpus.recording_files import RecordingFiles
from tierwork.model.annotation import Annotation
from tierwork.model.tier import Tier

_COLUMNS = ("labels", "starts", "ends", "ids", "anchors", "lines")


def sides_of(tier: Tier) -> list[int | None]:
    """For each item, the channel that it names, from 0. `A` and `1` are the first, unless the tier also has `0`."""
    names = tier.item_attrs.get("channel") or (None,) * len(tier)
    first = int("0" not in names)
    numbers = {name: _number(name.upper(), first) for name in set(names) if name}
    return [numbers.get(name or "") for name in names]


def _number(name: str, first: int) -> int | None:
    if len(name) == 1 and "A" <= name <= "H":
        return ord(name) - ord("A")
    return int(name) - first if name.isdecimal() and len(name) < 3 and int(name) >= first else None


def split_by_channel(recordings: dict[str, RecordingFiles]) -> dict[str, RecordingFiles]:
    """The recordings, with one for each side where files about many put items on other channels than the first."""
    found: dict[str, RecordingFiles] = {}
    for key, recording in recordings.items():
        sides = {fold(side.id): side for side in _sides(recording)} if recording.shares else {}
        found |= sides if sides and not any(id in recordings for id in sides.keys() - {key}) else {key: recording}
    return found


def _sides(recording: RecordingFiles) -> Iterator[RecordingFiles]:
    if recording.annotations or recording.columns or any(share.relations for share in recording.shares.values()):
        return
    named = {side for share in recording.shares.values() for tier in share.tiers for side in sides_of(tier)}
    sides = sorted(side for side in named if side is not None)
    if None in named or not any(sides) or _channels(recording) <= sides[-1]:
        return
    for side in sides:
        id = f"{recording.id}-{side}" if len(sides) > 1 else recording.id
        shares = {path: _on(share, side) for path, share in recording.shares.items()}
        yield RecordingFiles(id, dict(recording.attrs), list(recording.signals), shares=shares, columns={0: side})


def _channels(recording: RecordingFiles) -> int:
    from tierwork.audio.file import open_audio

    try:
        return min((open_audio(path).channels if not first else 0 for path, first in recording.signals), default=0)
    except ReadError:
        return 0


def _on(annotation: Annotation, side: int) -> Annotation:
    tiers = []
    for tier in annotation.tiers:
        keep = [its == side for its in sides_of(tier)]
        attrs = {name: tuple(compress(column, keep)) for name, column in tier.item_attrs.items()}
        columns = {name: tuple(compress(getattr(tier, name), keep)) for name in _COLUMNS}
        tiers.append(replace(tier, item_attrs=attrs, **columns))  # type: ignore[arg-type]
    return replace(annotation, tiers=tuple(tiers))
