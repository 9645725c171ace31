"""Releasing a corpus in a layout."""

from collections.abc import Iterable
from dataclasses import replace

from tierwork.base.arguments import Paths, comma_separated, listed
from tierwork.base.findings import StrPath
from tierwork.base.messages import count
from tierwork.check.result import chosen_rules
from tierwork.check.run import run_checks
from tierwork.corpus.layout import files
from tierwork.corpus.opened import OpenedCorpus, open_corpus
from tierwork.corpus.speaker_channels import ChannelOption, check_channel_option, plain_option
from tierwork.model.report import Report
from tierwork.release.choice import Choice
from tierwork.release.run import NOT_READ_BACK, release
from tierwork.release.spec import ReleaseSpec


def release_corpus(
    corpus: OpenedCorpus,
    output: StrPath,
    choice: Choice,
    *,
    to: StrPath,
    omit: str | Iterable[str],
    keep: str | Iterable[str],
    allow_missing: bool,
    language: str | None,
    lexicon: Paths,
    channel: ChannelOption,
    overwrite: bool,
    jobs: int,
) -> Report:
    """Write the release and check it. docs/release.md explains the options."""
    check_channel_option(corpus, channel)
    target = ReleaseSpec(
        files.load(to),
        corpus.layout,
        frozenset(map(str.lower, comma_separated(omit))),
        plain_option(channel),
        corpus.overlays,
        frozenset(map(str.lower, comma_separated(keep))),
    )
    report = release(
        corpus,
        output,
        target,
        choice,
        language=language,
        lexica=listed(lexicon),
        allow_missing=allow_missing,
        overwrite=overwrite,
        jobs=jobs,
    )
    # The manual's figures are those of the corpus that the layout was made for.
    written = open_corpus([output], layout=to)
    findings, _ = run_checks(written, chosen_rules(written, select=[], ignore=["FIG"]), jobs)
    faults = tuple(finding for finding in findings if finding.severity != "note")
    if len(written.recordings) < (recordings := int(report.counts["recordings"])):
        message = f"the layout reads {len(written.recordings):,} of the {count(recordings, 'recording')} written"
        faults += (NOT_READ_BACK.finding(message, output),)
    return replace(report, counts={**report.counts, "faults": len(faults)}, findings=report.findings + faults)
