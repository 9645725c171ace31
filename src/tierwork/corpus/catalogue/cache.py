"""Keeping a large corpus as it was paired, so that a later command only has to notice that nothing has changed.

The file is a pickle. It lies in a folder that only this user can write to, and is read only by the code that wrote it.
"""

import dataclasses
import pickle
import time
import zlib
from collections.abc import Sequence
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path
from typing import TYPE_CHECKING

from tierwork.base.errors import WriteError
from tierwork.base.output import new_file
from tierwork.base.private import private_folder
from tierwork.base.stamp import code_stamp, is_settled
from tierwork.corpus.catalogue.packed import PackedRecordings
from tierwork.corpus.catalogue.snapshot import Snapshot, Watched
from tierwork.corpus.layout.files import LAYOUT_PLUGINS
from tierwork.formats.registry import FORMAT_PLUGINS

if TYPE_CHECKING:
    from tierwork.corpus.opened import OpenedCorpus

LEAST_FILES = 2000
"""Fewer files are paired in a few hundredths of a second."""


class CatalogueCache:
    """The cache of the corpus that a `request` opens. `own_files` are the files and folders that it names.

    Make it before the files are listed. A cache that cannot be read or written only costs time.
    """

    def __init__(self, request: object, own_files: Sequence[str]) -> None:
        self._name = blake2b(ascii(request).encode(), digest_size=16).hexdigest()
        self._own_files = own_files
        self._started = time.time_ns()

    def load(self) -> "OpenedCorpus | None":
        """The corpus as it was paired, or None unless pairing would give the same now."""
        try:
            data = memoryview(self._path().read_bytes())
            start = self._key() + zlib.crc32(data[len(self._key()) + 4 :]).to_bytes(4)
            if data[: len(start)] != start:
                return None
            plugins, corpus = pickle.loads(data[len(start) :])
            is_current = corpus.snapshot.watched.state(of_everything=False).pairing == corpus.snapshot.pairing
        except (OSError, WriteError):
            return None
        return corpus if is_current and (plugins is None or plugins == _plugin_versions()) else None

    def save(self, corpus: "OpenedCorpus", *, is_checked_by_content: bool) -> "OpenedCorpus":
        """Keep a corpus that was just paired, if it is large. Returns it, in the form in which `load` would.

        `is_checked_by_content` says that an option made opening read annotations.
        """
        listing, layout = corpus.listing, corpus.layout
        if len(listing.files) < LEAST_FILES or layout.manifests or not listing.is_all_that_was_read:
            return corpus
        if not isinstance(corpus.recordings, PackedRecordings) and not self._was_opened_before():
            return corpus  # Packing it would slow down the first command, which may be the only one.
        names_are_enough = not any(kind.needs_audio or kind.many for kind in layout.annotations)
        reads_anything = is_checked_by_content or corpus.overlays or "{path}" in layout.id or not names_are_enough
        read = {*self._own_files, *(match.file.path for match in corpus.others), *listing.archives}
        watched = Watched(
            listing.folders, sorted({*read, *listing.folders}), bool(reads_anything or layout.roles.guess)
        )
        try:
            state = watched.state(of_everything=False)
        except OSError:
            return corpus
        if not is_settled(state.last_change, self._started):
            return corpus
        recordings = PackedRecordings.of(corpus.recordings)
        listing.pack()
        snapshot = Snapshot(watched, state.pairing, self._key(), recordings)
        corpus = dataclasses.replace(corpus, recordings=recordings, snapshot=snapshot)
        uses_plugins = FORMAT_PLUGINS.were_looked_up or LAYOUT_PLUGINS.were_looked_up
        data = pickle.dumps((_plugin_versions() if uses_plugins else None, corpus), pickle.HIGHEST_PROTOCOL)
        with suppress(WriteError), new_file(self._path(), overwrite=True, durable=False) as scratch:
            scratch.write_bytes(self._key() + zlib.crc32(data).to_bytes(4) + data)
        return corpus

    def _was_opened_before(self) -> bool:
        """Whether the cache has a file for this corpus. If not, an empty one is made."""
        with suppress(OSError, WriteError):
            if self._path().exists():
                return True
            self._path().touch()
        return False

    def _path(self) -> Path:
        return private_folder("cache", "index") / f"{self._name}.catalogue"

    def _key(self) -> bytes:
        return f"{self._name}{code_stamp()}".encode()


def _plugin_versions() -> str:
    return FORMAT_PLUGINS.versions() + LAYOUT_PLUGINS.versions()
