"""The corpora that go into one export, and the names that keep them apart."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tierwork.base.contents.files import is_archive
from tierwork.base.names import safe_id, unique
from tierwork.corpus.layout.files import shipped
from tierwork.corpus.layout.splits import PURPOSE_WORD
from tierwork.corpus.opened import OpenedCorpus
from tierwork.export.survey import Hits


@dataclass(slots=True)
class ExportedCorpus:
    """One corpus of an export."""

    opened: OpenedCorpus
    name: str
    prefix: str
    """What stands before the ids of its recordings and speakers. Empty if it is the only corpus."""
    hits: Mapping[str, Hits] | None
    """The query's, by recording, if there is a query."""


def named(corpora: Sequence[OpenedCorpus], hits: Sequence[Mapping[str, Hits] | None]) -> list[ExportedCorpus]:
    """Give each corpus a name that no other has."""
    names = unique([safe_id(_name_of(corpus), also="-") for corpus in corpora])
    return [
        ExportedCorpus(corpus, name, f"{name}/" if len(corpora) > 1 else "", its_hits)
        for corpus, name, its_hits in zip(corpora, names, hits, strict=True)
    ]


def _name_of(corpus: OpenedCorpus) -> str:
    """The name of the layout if that describes one particular corpus, and otherwise that of the corpus's folder."""
    if corpus.layout.source or (corpus.layout_path and corpus.layout.name not in shipped()):
        return corpus.layout.name
    root = corpus.roots[0]
    if len(corpus.roots) > 1 and PURPOSE_WORD.fullmatch(os.path.basename(root).lower()):
        root = os.path.dirname(root)
    if is_archive(root):
        return os.path.splitext(os.path.basename(root))[0]
    return os.path.basename(os.path.dirname(root) if os.path.isfile(root) else root)
