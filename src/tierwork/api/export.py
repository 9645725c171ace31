"""`Corpus.export`, which hands a corpus to an export target or releases it in a layout."""

import os
from collections.abc import Iterable, Mapping, Sequence

from tierwork.base.arguments import Paths, comma_separated, listed
from tierwork.base.errors import TierworkError, UsageError
from tierwork.base.findings import StrPath
from tierwork.corpus.chosen_markup import with_markup
from tierwork.corpus.opened import OpenedCorpus
from tierwork.corpus.separate_corpora import corpora_inside
from tierwork.corpus.speaker_channels import ChannelOption, plain_option
from tierwork.corpus.task import PublicCorpus
from tierwork.export.options import Attributes, Options, shares, wanted_values
from tierwork.export.run import export as export_to_target
from tierwork.export.run import is_layout, refuse, target_named
from tierwork.export.sources import named
from tierwork.export.survey import Hits, hits_by_recording
from tierwork.lexicon.spoken import read_replacements
from tierwork.model.report import Report


def export(
    self: PublicCorpus,
    output: StrPath,
    *,
    to: StrPath,
    query: str | None = None,
    speaker: str | Iterable[str] = (),
    attribute: Attributes = (),
    min_duration: float | None = None,
    max_duration: float | None = None,
    unclear: str = "keep",
    disagreements: str = "drop",
    window: float | None = None,
    split: str | Sequence[float] | None = None,
    seed: int = 0,
    ignore_splits: bool = False,
    text: str | None = None,
    replacements: StrPath | None = None,
    channel: ChannelOption = None,
    rate: int | None = None,
    audio_format: str | None = None,
    relative: bool = False,
    spread: bool = False,
    omit: str | Iterable[str] = (),
    keep: str | Iterable[str] = (),
    allow_missing: bool = False,
    language: str | None = None,
    lexicon: Paths = (),
    overwrite: bool = False,
    jobs: int = 1,
) -> Report:
    """Write the corpus into the folder `output`. After an interruption, the same call goes on where it stopped.

    - `to`: `huggingface`, `parquet`, `webdataset`, `lhotse`, `kaldi`, `nemo`, `mfa`, `stm`, `textgrid`, `elan` or
      `emudb`.
    - `query`, `speaker`, `attribute` (`{"sex": "female"}`), `min_duration`, `max_duration`, `unclear="drop"`:
      filters, all of which an utterance must pass.
    - `disagreements`: `drop` or `keep` the stretches that an alignment marks as disagreeing with their text.
    - `window`: join and cut utterances to at most so many seconds; 30 for Whisper.
    - `split`, `seed`: percentages of train, dev and test sets that share no speaker, as in `(80, 10, 10)`.
      A corpus's own splits are kept, and only those for training are divided, unless `ignore_splits` is set.
    - `text`: `plain`, `normalised`, `verbatim`, or `spoken` in the corpus's `language`, after the `replacements`.
    - `channel`, `rate`, `audio_format`: by default each speaker's own channel, at its own rate, as WAV.
    - `relative`: for Lhotse, Kaldi and NeMo, put all audio in `output` and name it by relative paths.
    - `spread`: space untimed items evenly, where they would be joined into one label.
    - `omit`: columns to withhold. `keep`: columns of names or contact details to write, which otherwise are not.
    - `lexicon`: lexica that say how the text is cut into words.

    `to` may also be a layout's name or TOML file, for a release. See docs/guides/release.md. That adds:

    - `allow_missing`: go on without what the layout needs and the source lacks.
    - `language`, `lexicon`: for the pronunciations that have to be derived.

    A recording that cannot be exported is a finding in the report, and the rest go on. The report's `ledger`
    accounts for all the audio.
    """
    speakers = tuple(map(str, [speaker] if isinstance(speaker, str | int) else speaker))
    if is_layout(to := os.fspath(to)):
        from tierwork.release.run import release

        corpus = self._opened
        filters = {
            "unclear": unclear != "keep",
            "split": split,
            "ignore-splits": ignore_splits,
            "replacements": replacements,
        }
        filters["disagreements"] = disagreements != "drop"
        lengths = {"min-duration": min_duration, "max-duration": max_duration, "window": window}
        forms = {"text": text, "rate": rate, "audio-format": audio_format, "relative": relative, "spread": spread}
        _refuse_options(f"the layout {to}, only for the other targets", filters | lengths | forms)
        wanted = Options(speaker=speakers, attribute=wanted_values(attribute), channel=plain_option(channel))
        return release(
            corpus,
            output,
            wanted,
            _hits([corpus], query, jobs, whole=True)[0],
            to=to,
            omit=omit,
            keep=keep,
            allow_missing=allow_missing,
            language=language,
            lexicon=lexicon,
            overwrite=overwrite,
            jobs=jobs,
        )
    target = target_named(to)
    _refuse_options(f"{target.name}, only for a layout", {"allow-missing": allow_missing})
    options = Options(
        query=query,
        speaker=speakers,
        attribute=wanted_values(attribute),
        min_duration=min_duration,
        max_duration=max_duration,
        unclear=unclear,
        disagreements=disagreements,
        window=window,
        split=shares(split),
        seed=seed,
        text=text or ("spoken" if replacements else target.text),
        language=language,
        replacements=read_replacements(replacements) if replacements else (),
        channel=plain_option(channel),
        rate=rate,
        audio_format=audio_format and audio_format.lower(),
        relative=relative,
        spread=spread,
        ignore_splits=ignore_splits,
        omit=tuple(map(str.lower, comma_separated(omit))),
        keep=tuple(map(str.lower, comma_separated(keep))),
    )
    for whole in self._corpora:
        whole.refuse_inside(output)
    parts = [part for whole in self._corpora for part in corpora_inside(whole)]
    refuse(parts, output, target, options, overwrite=overwrite)
    opened = [with_markup(corpus, lexica=listed(lexicon)) if lexicon else corpus for corpus in parts]
    corpora = named(opened, _hits(opened, query, jobs, whole=target.whole))
    return export_to_target(corpora, output, target, options, jobs)


def _refuse_options(what: str, options: Mapping[str, object]) -> None:
    if name := next((name for name, value in options.items() if value), None):
        raise UsageError(f"--{name} is not for {what}")


def _hits(
    corpora: Sequence[OpenedCorpus], query: str | None, jobs: int, *, whole: bool
) -> Sequence[dict[str, Hits] | None]:
    """For each corpus and recording, the utterances that the query selects, or with `whole` the hits themselves.

    Without a query, each corpus has None. Raises `TierworkError` if it finds nothing.
    """
    if query is None:
        return [None] * len(corpora)
    from tierwork.api.hits import search
    from tierwork.index.refresh import current_index
    from tierwork.query.catalogue import Catalogue
    from tierwork.query.syntax import parse

    parse(query)  # A mistyped query should not have to wait for the index.
    results = [search(Catalogue(current_index(corpus, jobs)), query) for corpus in corpora]
    if not any(results):
        raise TierworkError("\n  ".join(["the query finds nothing, so there is nothing to export", *results[0].hints]))
    return [
        hits_by_recording((hits if whole else hits.requery_hier("utterances", collapse=False)).table) if hits else {}
        for hits in results
    ]
