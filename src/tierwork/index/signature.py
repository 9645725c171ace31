"""Telling which cache is a corpus's, and whether a recording has changed, without reading it."""

import marshal
import time
from hashlib import blake2b
from math import inf
from pathlib import Path

from tierwork.base.contents.files import disk_status
from tierwork.base.private import private_folder
from tierwork.base.stamp import BY_VALUE, is_settled
from tierwork.corpus.opened import OpenedCorpus
from tierwork.corpus.recording_files import RecordingFiles

UNSETTLED = 0
"""The signature of a recording that is too fresh to have one."""


def cache_path(corpus: OpenedCorpus) -> Path:
    """The file that holds the index of a corpus's folders, as its layout reads them."""
    identity = ascii((corpus.roots, corpus.overlays, corpus.layout)).encode()
    return private_folder("cache", "index") / f"{blake2b(identity, digest_size=16).hexdigest()}.index"


def stamp_of(corpus: OpenedCorpus) -> bytes | None:
    """A digest of all of a corpus's files, which is quicker than their signatures. None if there is none to trust."""
    is_as_paired = corpus.snapshot and corpus.snapshot.recordings is corpus.recordings
    return corpus.snapshot.stamp() if corpus.snapshot and is_as_paired else None


def signature_of(recording: RecordingFiles, *, wide: bool = False) -> int:
    """A number that changes with anything that the recording's rows depend on.

    Of repeats and further channels, which a sound recording is indexed without, only the names count unless `wide`.
    """
    facts, now = recording.facts(), time.time_ns()
    facts += [path for path, _ in recording.annotations]
    for path in _read_files(recording, wide):
        try:
            status = disk_status(path)
        except OSError:
            return UNSETTLED
        changed = status.st_mtime_ns
        if changed <= now and not is_settled(changed, now):
            return UNSETTLED
        facts += path, status.st_size, changed, status.st_ctime_ns
    return int.from_bytes(blake2b(marshal.dumps(facts, BY_VALUE), digest_size=8).digest()) or 1


def _read_files(recording: RecordingFiles, wide: bool) -> list[str]:
    """The paths of the files that indexing the recording reads.

    With `wide`, those of every repeat and every channel are among them.
    """
    paths, mains, first = [], set(), inf
    for path, kind in recording.annotations:
        if not kind.repeats:
            paths.append(path)
            mains.add(kind.name)
    for path, kind in recording.annotations:
        if kind.repeats and (wide or kind.repeats not in mains):
            paths.append(path)
    for _, channel in recording.signals:
        first = min(first, channel)
    for path, channel in recording.signals:
        if wide or channel == first:
            paths.append(path)
    return paths + [path for path, _ in recording.overlays] + [file.path for file in recording.records]
