"""Getting a corpus's index: from the cache, with just the recordings that changed read again."""

import os
import time
from functools import partial
from hashlib import blake2b
from pathlib import Path

import msgspec
import numpy as np
from platformdirs import user_cache_dir

from tierwork.base.errors import WriteError
from tierwork.base.findings import Rule
from tierwork.base.parallel import map_batches
from tierwork.base.stamp import code_stamp
from tierwork.corpus.contents import Contents
from tierwork.corpus.index import store
from tierwork.corpus.index.build import index_batch
from tierwork.corpus.index.columns import merged, numbers, renumbered, strings
from tierwork.corpus.index.layers import Index
from tierwork.corpus.pairing import Group

NOT_CACHED = Rule(
    "INDEX001",
    "index-not-cached",
    "warning",
    "The index could not be saved, so the next search builds it again. The results are right. "
    "Set TIERWORK_CACHE to a folder that can be written.",
)

_UNSETTLED = 0
"""The signature of a recording that is too fresh to have one."""
_COARSEST_CLOCK_NS = 2 * 10**9
_FINE_CLOCK_NS = 20 * 10**6


def cache_folder() -> Path:
    return Path(os.environ.get("TIERWORK_CACHE") or user_cache_dir("tierwork", appauthor=False))


def current_index(contents: Contents, jobs: int) -> Index:
    """The index of the files as they are now, with recordings numbered in the corpus's order."""
    groups, now = list(contents.groups.values()), time.time_ns()
    signatures = [_signature(group, now) for group in groups]
    identity = repr((contents.roots, contents.overlays)).encode() + msgspec.json.encode(contents.layout)
    path = cache_folder() / f"{blake2b(identity, digest_size=16).hexdigest()}.index"

    old = store.load(path, code_stamp()) or {}
    known = old.get(("recordings",))
    had = list(zip(strings(known, "id").tolist(), numbers(known, "signature").tolist(), strict=True)) if known else []
    wanted = {(group.id, signature): n for n, (group, signature) in enumerate(zip(groups, signatures, strict=True))}
    kept = [-1 if signature == _UNSETTLED else wanted.get((id or "", signature), -1) for id, signature in had]
    if kept == list(range(len(groups))):
        return Index(contents, old, [])

    stale = [(n, signatures[n], groups[n]) for n in sorted(set(range(len(groups))) - set(kept))]
    fresh = map_batches(partial(index_batch, contents.layout), stale, jobs=jobs, doing="Indexing")
    tables = merged([renumbered(old, np.array(kept, np.int32)), *fresh])
    try:
        store.save(tables, path, code_stamp())
    except WriteError as error:
        return Index(contents, tables, [NOT_CACHED.finding(f"the index is not kept: {error}")])
    return Index(contents, tables, [])


def _signature(group: Group, now: int) -> int:
    """A number that changes with anything that the recording's rows depend on."""
    facts = group.facts()
    for path, _ in (*group.annotations, *group.overlays, *group.signals):
        try:
            status = os.stat(path)
        except OSError:
            return _UNSETTLED
        # Within one tick of its file system's clock, a file can change again and look the same.
        tick = _FINE_CLOCK_NS if status.st_mtime_ns % 10**9 else _COARSEST_CLOCK_NS
        if 0 <= now - status.st_mtime_ns < tick:
            return _UNSETTLED
        facts += path, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return int.from_bytes(blake2b(repr(facts).encode(), digest_size=8).digest()) or 1
