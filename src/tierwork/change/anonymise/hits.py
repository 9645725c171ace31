"""Turning the hits of a query into the items to redact, and the names that they say."""

import re
from contextlib import suppress
from dataclasses import replace

import numpy as np
from msgspec import structs

from tierwork.base.errors import UsageError
from tierwork.change.anonymise.recording import NameHit
from tierwork.change.hit_texts import rows_by_recording
from tierwork.corpus.layout.schema import Annotations
from tierwork.corpus.opened import OpenedCorpus
from tierwork.index.layers import RAW, Index
from tierwork.index.refresh import current_index
from tierwork.query.catalogue import Catalogue, View
from tierwork.query.concordance import matches_in_sentences
from tierwork.query.run import search
from tierwork.query.spans import Spans


def name_hits(catalogue: Catalogue, spans: Spans, query: str) -> dict[str, list[NameHit]]:
    """By recording, the items to redact. A word is a name, and so is what an expression matches in a sentence."""
    index, view = catalogue.index, spans.view
    rows = np.unique(spans.rows()[1])
    labels = [label or "" for label in view.labels[rows].tolist()]
    if view == View(index.layers["words"]):
        names: dict[str, tuple[str, ...]] = {label: (label,) for label in labels}
    else:
        names = dict(zip(labels, map(_names_in, matches_in_sentences(labels, query, catalogue, view)), strict=True))
    found = rows_by_recording(index, view, rows)
    return {id: [NameHit(hit, names[hit.label]) for hit in hits] for id, hits in found.items()}


def _names_in(matches: tuple[str, ...]) -> tuple[str, ...]:
    """The names in some matches. Each capitalised word of one, as in `John Smith`, is a name by itself."""
    capitalised = [word for match in matches for word in re.findall(r"\w\S*\w", match) if word[0].isupper()]
    others = [match for match in matches if not all(word[0].isupper() for word in match.split())]
    return tuple(dict.fromkeys((*others, *capitalised))) or matches


def names_in_transcripts(index: Index, query: str, jobs: int) -> set[str]:
    """The names that a query finds without overlays, and without timed words. An aligner may have skipped some."""
    roles = ("words", "phones")
    timed = {
        lower.removeprefix(RAW)
        for upper, lower, kind in index.links
        if upper in roles and kind == "same" and lower.startswith(RAW)
    }
    readings: list[tuple[str, ...]] = [()] if index.corpus.overlays else []
    if timed:
        readings.append(tuple(sorted(timed)))
    names = set()
    for dropped in readings:
        with suppress(UsageError):  # The query may need a tier that is left out.
            catalogue = Catalogue(current_index(_own_files_without(index.corpus, dropped), jobs))
            hits = name_hits(catalogue, search(query, catalogue)[0], query)
            names |= {name for each in hits.values() for hit in each for name in hit.names}
    return names


def _own_files_without(corpus: OpenedCorpus, dropped: tuple[str, ...]) -> OpenedCorpus:
    """The corpus as its own files have it, but for the `dropped` tiers."""

    def without(kind: Annotations) -> Annotations:
        return structs.replace(kind, drop=(*kind.drop, *dropped))

    recordings = {
        key: each.copy(overlays=[], annotations=[(path, without(kind)) for path, kind in each.annotations])
        for key, each in corpus.recordings.items()
    }
    layout = structs.replace(corpus.layout, annotations=tuple(map(without, corpus.layout.annotations)))
    whole = corpus.whole and _own_files_without(corpus.whole, dropped)
    return replace(corpus, layout=layout, overlays=(), recordings=recordings, whole=whole)
