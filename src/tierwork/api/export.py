"""Exporting a corpus."""

from collections.abc import Iterable, Sequence

from tierwork.base.errors import TierworkError
from tierwork.base.findings import StrPath
from tierwork.corpus.contents import Contents
from tierwork.export.options import Attributes, Options, shares, wanted_values
from tierwork.export.run import export, refuse, target_named
from tierwork.export.survey import Hits
from tierwork.model.report import Report


def export_corpus(
    contents: Contents,
    output: StrPath,
    *,
    to: str,
    query: str | None = None,
    speaker: str | Iterable[str] = (),
    attribute: Attributes = (),
    min_duration: float | None = None,
    max_duration: float | None = None,
    unclear: str = "keep",
    window: float | None = None,
    split: str | Sequence[float] | None = None,
    seed: int = 0,
    text: str | None = None,
    channel: str | int | None = None,
    rate: int | None = None,
    audio_format: str | None = None,
    relative: bool = False,
    spread: bool = False,
    overwrite: bool = False,
    jobs: int = 1,
) -> Report:
    """docs/export.md explains the options."""
    target = target_named(to)
    options = Options(
        query=query,
        speaker=tuple(map(str, [speaker] if isinstance(speaker, str | int) else speaker)),
        attribute=wanted_values(attribute),
        min_duration=min_duration,
        max_duration=max_duration,
        unclear=unclear,
        window=window,
        split=shares(split),
        seed=seed,
        text=text or target.text,
        channel=channel,
        rate=rate,
        audio_format=audio_format and audio_format.lower(),
        relative=relative,
        spread=spread,
    )
    refuse(contents, output, target, options, overwrite=overwrite)
    hits = None if query is None else _hits(contents, query, jobs, whole=target.whole)
    return export(contents, output, target, options, hits, jobs)


def _hits(contents: Contents, query: str, jobs: int, *, whole: bool) -> dict[str, Hits]:
    from tierwork.api.corpus import Corpus

    hits = Corpus(contents).find(query, jobs=jobs)
    if not hits:
        raise TierworkError("\n  ".join(["the query finds nothing, so there is nothing to export", *hits.hints]))
    table = (hits if whole else hits.requery_hier("utterances", collapse=False)).table
    found: dict[str, set[tuple[float | None, float | None, str | None]]] = {}
    for recording, start, end, speaker in table.select("recording", "start", "end", "speaker").iter_rows():
        found.setdefault(recording, set()).add((start, end, speaker))
    return {recording: frozenset(utterances) for recording, utterances in found.items()}
