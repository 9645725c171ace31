"""The data card of an export for Hugging Face, which also tells `datasets` where each split is."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

import polars as pl

from tierwork.base.bulk.frames import distinct
from tierwork.corpus.layout.splits import PURPOSE_WORD, purposes
from tierwork.corpus.records.items import ATTRIBUTE
from tierwork.export.table.plan import UNASSIGNED
from tierwork.export.table.plans import SECONDS
from tierwork.export.target import Export
from tierwork.formats.writing.flat_rows import printable

_USUAL_NAMES = {"train": "train", "dev": "validation", "test": "test"}
_ON_THE_HUB = re.compile(
    r"cc0-1\.0|cc-by(-nc)?(-sa|-nd)?-4\.0|cc-by(-nc|-sa|-nc-sa|-nc-nd)?-3\.0|apache-2\.0|mit|gpl-3\.0"
)
"""Licences for which the Hub has an identifier, which is the SPDX one in lower case. It refuses a card with others."""
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&~$]")


def dataset_names(splits: Iterable[str]) -> dict[str, str]:
    """What `datasets` calls each split. It takes no hyphen, and has one usual name for each purpose.

    >>> dataset_names(["train-clean-100", "dev", "testing", "test"])
    {'train-clean-100': 'train_clean_100', 'dev': 'validation', 'testing': 'testing', 'test': 'test'}
    """
    names = {split: split.replace("-", "_") or "train" for split in splits}
    for purpose, usual in _USUAL_NAMES.items():
        synonyms = [split for split in names if PURPOSE_WORD.fullmatch(split) and purposes(split) == {purpose}]
        if len(synonyms) == 1:
            names[synonyms[0]] = usual
    return names


def write_card(export: Export, files: Mapping[str, Sequence[str]]) -> None:
    """Write `README.md`. `files` has the patterns of each split's files."""
    lines = ["---", *_front_matter(export, files), "---", "", *_description(export)]
    export.file("README.md").write_bytes("".join(f"{line}\n" for line in lines).encode())


def _front_matter(export: Export, files: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """Yield the lines of the data card's YAML header.

    Values are written as JSON, which is YAML too, so that `no` stays a language.
    """
    licences = (corpus.opened.layout.licence.lower() for corpus in export.corpora)
    identifiers = {name if _ON_THE_HUB.fullmatch(name) else "other" if name else "unknown" for name in licences}
    yield f"license: {json.dumps(sorted(identifiers))}"
    codes = {re.split("[-_]", language.lower())[0] for language in _languages(export)}
    languages = sorted(code for code in codes if re.fullmatch("[a-z]{2,3}", code))
    if languages and all(code in languages for code in codes):  # A list of some would pass for a list of all.
        yield f"language: {json.dumps(languages)}"
    yield 'task_categories: ["automatic-speech-recognition"]'
    yield from ("configs:", "- config_name: default", "  data_files:")
    for split, name in dataset_names(export.splits).items():
        yield f"  - split: {json.dumps(name)}"
        yield f"    path: {json.dumps(files[split])}"


def _description(export: Export) -> Iterator[str]:
    """Yield the lines of the data card's text, in Markdown."""
    yield f"# {_text(', '.join(corpus.name for corpus in export.corpora))}"
    yield from ("", "Speech with its text, exported by tierwork. `load_dataset` with this folder's path loads it.")

    yield from ("", "## Sources", "", "Each corpus's own licence holds for its rows.", "")
    sources = []
    for corpus, is_own in export.table.by_corpus():
        layout, seconds = corpus.opened.layout, export.table.kept(SECONDS.filter(is_own).sum()).item()
        source = f"{layout.title}: {layout.source}".removeprefix(": ") if layout.source else "not known"
        sources.append((corpus.name, source, layout.licence or "not known", _hours(seconds)))
    yield from _table(("Corpus", "Source", "Licence", "Hours"), sources)

    yield from ("", "## Splits", "")
    rows = []
    for split, name in dataset_names(export.splits).items():
        segments = export.table.kept("split", "speaker", SECONDS.alias("seconds")).filter(split=split)
        speakers, hours = len(distinct(segments["speaker"])), _hours(float(segments["seconds"].sum()))
        rows.append((name, f"{len(segments):,}", hours, f"{speakers:,}" if speakers else "not known"))
    yield from _table(("Split", "Clips", "Hours", "Speakers"), rows)
    if UNASSIGNED in export.splits:
        yield from ("", f"`{UNASSIGNED}` holds what the sources put in no split. It may overlap the test sets.")
    if export.options.split:
        yield from ("", f"New sets that share no speaker were made with the seed {export.options.seed}.")

    clips = _languages(export)
    if len(clips) > 1:
        yield from ("", "## Languages", "", "Each is named as its source names it.", "")
        counted = ((language or "not known", f"{number:,}") for language, number in clips.most_common())
        yield from _table(("Language", "Clips"), counted)

    yield from ("", "## What was dropped", "")
    ledger = export.ledger
    yield f"Of {_hours(ledger.total / 1000)} hours of audio, {_hours(ledger.exported / 1000)} were exported."
    if ledger.dropped:
        yield ""
        shares = [
            (why, _hours(amount / 1000), f"{amount / ledger.total:.1%}") for why, amount in ledger.dropped.items()
        ]
        yield from _table(("Reason", "Hours", "Share"), shares)
    if ledger.unmeasured:
        yield from (
            "",
            f"Recordings whose audio could not be opened, and which are not counted: {ledger.unmeasured:,}.",
        )
    withheld = [f"the {owner}s' {name}" for owner, name in export.attributes.withheld]
    if withheld:
        yield from ("", f"Withheld as personal: {_text(', '.join(withheld))}.")


def _languages(export: Export) -> Counter[str]:
    """How many clips are in each language. Those in none that is known are under the empty name."""
    languages = export.table.of_recordings(f"{ATTRIBUTE}language", export.table.kept("plan")).fill_null("")
    return Counter(dict(languages.to_frame().group_by(pl.all(), maintain_order=True).len().iter_rows()))


def _hours(seconds: float) -> str:
    """Write seconds as hours, with more decimals below one hour."""
    return f"{seconds / 3600:,.2f}" if seconds >= 3600 else f"{seconds / 3600:.4f}"


def _table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    """The lines of a Markdown table."""
    for cells in (heading, ["---"] * len(heading), *rows):
        yield f"| {' | '.join(map(_text, cells))} |"


def _text(text: str) -> str:
    """Text on one line, with a backslash before each sign that Markdown would act on."""
    return _MARKDOWN.sub(lambda sign: f"\\{sign[0]}", printable(" ".join(text.split())))
