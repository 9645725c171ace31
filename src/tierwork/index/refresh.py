"""Getting a corpus's index: from the cache, with just the recordings that changed read again."""

from functools import partial
from hashlib import blake2b
from tempfile import SpooledTemporaryFile

import msgspec
import numpy as np

from tierwork.base.errors import WriteError
from tierwork.base.findings import Rule
from tierwork.base.parallel import map_batches
from tierwork.base.private import private_folder
from tierwork.base.stamp import code_stamp
from tierwork.corpus.opened import Contents
from tierwork.corpus.recording_files import Group
from tierwork.index import store
from tierwork.index.columns import Table, numbers, renumbered, strings
from tierwork.index.layers import Index
from tierwork.index.signature import UNSETTLED, signature_of

NOT_CACHED = Rule(
    "INDEX001",
    "index-not-cached",
    "warning",
    "The index could not be saved, so the next search builds it again. The results are right. "
    "Set TIERWORK_CACHE to a folder that can be written.",
)


def current_index(contents: Contents, jobs: int) -> Index:
    """The index of the files as they are now, with recordings numbered in the corpus's order."""
    groups = list(contents.groups.values())
    identity = repr((contents.roots, contents.overlays)).encode() + msgspec.json.encode(contents.layout)
    path = private_folder("cache", "index") / f"{blake2b(identity, digest_size=16).hexdigest()}.index"

    old = store.load(path, code_stamp()) or {}
    kept = _still_valid(old[("recordings",)], groups) if ("recordings",) in old else []
    if kept == list(range(len(groups))):
        return Index(contents, old, [])

    from tierwork.index.build import index_batch
    from tierwork.index.spool import Pile

    stale = [(n, groups[n]) for n in sorted(set(range(len(groups))) - set(kept))]
    with SpooledTemporaryFile(1) as overflow:
        pile = Pile(overflow)
        for key in list(old):
            pile.add(renumbered({key: old.pop(key)}, np.array(kept, np.int32)))
        for tables in map_batches(partial(index_batch, contents.layout), stale, jobs=jobs, doing="Indexing"):
            pile.add(tables)
        try:
            saved = store.save(pile.tables(), path, code_stamp())
        except WriteError as error:
            return Index(contents, dict(pile.tables()), [NOT_CACHED.finding(f"the index is not kept: {error}")])
        return Index(contents, store.load(path, code_stamp(), saved) or dict(pile.tables()), [])


def _still_valid(known: Table, groups: list[Group]) -> list[int]:
    """For each recording of the old index, its number now, or -1 if it has changed or gone."""
    numbered = {group.id: number for number, group in enumerate(groups)}
    rows = zip(
        strings(known, "id").tolist(), *(numbers(known, name).tolist() for name in ("signature", "wide")), strict=True
    )
    return [
        number
        if (number := numbered.get(id or "", -1)) >= 0
        and UNSETTLED != signature == signature_of(groups[number], wide=wide)
        else -1
        for id, signature, wide in rows
    ]
