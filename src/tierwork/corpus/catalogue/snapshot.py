"""Telling whether anything in a corpus's folders has changed, at little more than the cost of listing them."""

import marshal
import os
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from itertools import chain, islice
from operator import attrgetter
from typing import NamedTuple

from tierwork.base.contents.files import disk_status
from tierwork.base.stamp import BY_VALUE, is_settled
from tierwork.corpus.recording_files import RecordingFiles

_ENTRIES_AT_A_TIME = 4096
_STAMP = attrgetter("st_size", "st_mtime_ns", "st_ctime_ns")
_BY_DESCRIPTOR = os.scandir in os.supports_fd
"""Whether an entry's status can be asked for within its open folder, which spares the system a walk down its path."""


class State(NamedTuple):
    """Digests of the folders at one moment."""

    pairing: bytes
    """Of what pairing rests on: the names in the folders, and the stamps of the files that it read."""
    everything: bytes | None
    """Of the stamps of all files too, if they were asked for."""
    last_change: int
    """The time at which the last of the stamped files or folders changed, in nanoseconds."""


@dataclass(frozen=True)
class Watched:
    """The folders of a corpus, and the files whose content its pairing rests on."""

    folders: Sequence[str]
    read: Sequence[str]
    """Files that pairing read, and files and folders that the user named."""
    reads_anything: bool
    """Whether pairing may have read any file of the folders, as it does where it guesses."""

    def state(self, *, of_everything: bool) -> State:
        """Look at the folders now. Raises `OSError` if one is gone, or a link leads nowhere."""
        of_everything |= self.reads_anything
        names, stamps = blake2b(), blake2b()
        last_change = _add_stamps(names, map(disk_status, self.read))
        for folder in self.folders:
            for entries in _entries_of(folder):
                odd = [_kind_of(folder, each) for each in entries if not each.is_file(follow_symlinks=False)]
                names.update(marshal.dumps(([each.name for each in entries], odd), BY_VALUE))
                if of_everything:
                    last_change = max(last_change, _add_stamps(stamps, map(os.DirEntry.stat, entries)))
        everything = blake2b(names.digest() + stamps.digest()).digest() if of_everything else None
        return State(everything if everything and self.reads_anything else names.digest(), everything, last_change)


@dataclass(frozen=True)
class Snapshot:
    """The state of the folders from which some recordings were paired."""

    watched: Watched
    pairing: bytes
    key: bytes
    """A digest of the options and the code with which they were paired."""
    recordings: Mapping[str, RecordingFiles]

    def stamp(self) -> bytes | None:
        """A digest that changes whenever a file does. None if files came or went since the pairing, or just changed."""
        now = time.time_ns()
        try:
            state = self.watched.state(of_everything=True)
        except OSError:
            return None
        is_known = state.pairing == self.pairing and is_settled(state.last_change, now)
        return self.key + state.everything if is_known and state.everything else None


def _add_stamps(digest: blake2b, statuses: Iterable[os.stat_result]) -> int:
    """Add the sizes and times of some files to a digest, and return their latest time that is not in the future."""
    sizes, *times = zip(*map(_STAMP, statuses), strict=True)
    digest.update(marshal.dumps((sizes, times), BY_VALUE))
    return max(filter(time.time_ns().__ge__, chain(*times)), default=0)


def _kind_of(folder: str, entry: os.DirEntry[str]) -> tuple[str, bool, str | None]:
    """The name of an entry that is no plain file, whether it is a folder, and where it leads if it is a link."""
    return (
        entry.name,
        entry.is_dir(),
        os.path.realpath(os.path.join(folder, entry.name)) if entry.is_symlink() else None,
    )


def _entries_of(folder: str) -> Iterator[list[os.DirEntry[str]]]:
    """Yield a folder's entries, some thousands at a time, in the order in which the system lists them."""
    descriptor = os.open(folder, os.O_RDONLY) if _BY_DESCRIPTOR else None
    try:
        with os.scandir(folder if descriptor is None else descriptor) as scan:
            while entries := list(islice(scan, _ENTRIES_AT_A_TIME)):
                yield entries
    finally:
        if descriptor is not None:
            os.close(descriptor)
