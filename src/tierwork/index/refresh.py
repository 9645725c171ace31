"""Getting a corpus's index: from the cache, with just the recordings that changed read again."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from hashlib import blake2b
from pathlib import Path
from tempfile import SpooledTemporaryFile

import numpy as np

from tierwork.base.errors import WriteError
from tierwork.base.findings import Rule
from tierwork.base.output import new_file
from tierwork.base.parallel import map_batches
from tierwork.base.stamp import code_stamp
from tierwork.corpus.opened import OpenedCorpus
from tierwork.corpus.recording_files import RecordingFiles
from tierwork.formats.registry import FORMAT_PLUGINS
from tierwork.index import store
from tierwork.index.columns import Table, Tables, numbers, renumbered, strings
from tierwork.index.layers import Index
from tierwork.index.signature import UNSETTLED, cache_path, signature_of, stamp_of

NOT_CACHED = Rule(
    "INDEX001",
    "index-not-cached",
    "warning",
    "The index could not be saved, so the next search builds it again. The results are right. "
    "Set TIERWORK_CACHE to a folder that can be written.",
)

_STAMPED_AT_ONCE = 20_000
"""With fewer recordings the stamp waits for the second search, since looking at each of them then takes little time."""


def current_index(corpus: OpenedCorpus, jobs: int) -> Index:
    """The index of the files as they are now, with recordings numbered in the corpus's order.

    A subset uses the index of its whole corpus, so that the cache never holds only a part.
    """
    if corpus.whole:
        return current_index(corpus.whole, jobs).for_subset(corpus)
    recordings, path = corpus.by_position(), cache_path(corpus)
    old = store.load(path, code_stamp()) or {}
    if ("plugins",) in old and set(strings(old["plugins",], "versions").values) != {FORMAT_PLUGINS.versions()}:
        old = {}  # Other packages' formats may read the same files differently now.
    # The stamp is taken before any file is read, so that a change meanwhile makes it stale.
    stamp = stamp_of(corpus) if old or len(recordings) > _STAMPED_AT_ONCE else None
    if ("recordings",) not in old:
        kept = []
    elif stamp and _confirmation(old, stamp) == _confirmed(path):
        return Index(corpus, old, [])
    else:
        kept = _still_valid(old[("recordings",)], recordings)
    if kept == list(range(len(recordings))):
        _confirm(path, old, stamp)
        return Index(corpus, old, [])

    from tierwork.index.build import index_batch
    from tierwork.index.spool import TableSpool

    stale = sorted(set(range(len(recordings))) - set(kept))
    # Without the old index, the recordings go to the workers as they are, which may be packed.
    todo = recordings if len(stale) == len(recordings) else [recordings[number] for number in stale]
    with SpooledTemporaryFile(1) as overflow:
        spool, done = TableSpool(overflow), 0
        for key in list(old):
            spool.add(renumbered({key: old.pop(key)}, np.array(kept, np.int32)))
        for tables in map_batches(partial(index_batch, corpus.layout), todo, jobs=jobs, doing="Indexing"):
            numbers_in_corpus = stale[done : done + len(tables["recordings",]["recording"])]
            spool.add(renumbered(tables, np.array(numbers_in_corpus, np.int32)))
            done += len(numbers_in_corpus)
        try:
            saved = store.save(spool.tables(), path, code_stamp())
        except WriteError as error:
            return Index(corpus, dict(spool.tables()), [NOT_CACHED.finding(f"the index is not kept: {error}")])
        tables = store.load(path, code_stamp(), saved) or dict(spool.tables())
    _confirm(path, tables, stamp)
    return Index(corpus, tables, [])


def _confirmation(tables: Tables, stamp: bytes) -> bytes:
    """What says that an index, known by its recordings' signatures, is that of the files with this stamp."""
    return stamp + blake2b(numbers(tables["recordings",], "signature").tobytes()).digest()


def _confirm(path: Path, tables: Tables, stamp: bytes | None) -> None:
    """Note beside an index that it is up to date, so that the next search need not look at each recording."""
    if stamp and ("recordings",) in tables and UNSETTLED not in numbers(tables["recordings",], "signature"):
        with suppress(WriteError), new_file(path.with_suffix(".current"), overwrite=True, durable=False) as scratch:
            scratch.write_bytes(_confirmation(tables, stamp))


def _confirmed(path: Path) -> bytes | None:
    """What `_confirm` last noted beside an index."""
    with suppress(OSError):
        return path.with_suffix(".current").read_bytes()
    return None


def _still_valid(known: Table, recordings: Sequence[RecordingFiles]) -> list[int]:
    """For each recording of the old index, its number now, or -1 if it has changed or gone."""
    rows = {id: row for row, id in enumerate(strings(known, "id").tolist())}
    signatures, wide = (numbers(known, name).tolist() for name in ("signature", "wide"))
    kept = [-1] * len(signatures)
    for number, recording in enumerate(recordings):
        row = rows.get(recording.id)
        if row is not None and UNSETTLED != signatures[row] == signature_of(recording, wide=wide[row]):
            kept[row] = number
    return kept
