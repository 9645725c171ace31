"""Getting a corpus's census: from the cache, unless a recording has changed."""

import zlib
from contextlib import suppress
from hashlib import blake2b

import msgspec

from tierwork.base.errors import WriteError
from tierwork.base.output import new_file
from tierwork.base.stamp import code_stamp
from tierwork.corpus.census import Census, count_recordings
from tierwork.corpus.opened import OpenedCorpus
from tierwork.formats.registry import FORMAT_PLUGINS
from tierwork.index.signature import UNSETTLED, cache_path, signature_of, stamp_of


def current_census(corpus: OpenedCorpus, jobs: int) -> Census:
    """The census of the files as they are now. A cache that cannot be read or written only costs time."""
    state = None if corpus.whole else stamp_of(corpus) or _signatures(corpus)
    if state is None:
        return count_recordings(corpus, jobs)
    key, path = blake2b(state + FORMAT_PLUGINS.versions().encode()).digest(), cache_path(corpus).with_suffix(".census")
    with suppress(OSError, zlib.error, msgspec.MsgspecError):
        data = path.read_bytes()
        if data.startswith(key):  # Compression has a checksum, which shows any damage.
            return msgspec.msgpack.decode(zlib.decompress(data[len(key) :]), type=Census)
    census = count_recordings(corpus, jobs)
    with suppress(WriteError, UnicodeError), new_file(path, overwrite=True, durable=False) as scratch:
        scratch.write_bytes(key + zlib.compress(msgspec.msgpack.encode(census), 1))
    return census


def _signatures(corpus: OpenedCorpus) -> bytes | None:
    """All that a census depends on, recording by recording. None if a file has only just changed."""
    signatures = [(each.id, signature_of(each, wide=True)) for each in corpus.recordings.values()]
    if not signatures or any(signature == UNSETTLED for _, signature in signatures):
        return None
    tables = [
        (kind, table.source, table.rows, table.lines) for _, kind, table in corpus.reference.tables if kind.speakers
    ]
    return ascii((code_stamp(), signatures, tables)).encode()
