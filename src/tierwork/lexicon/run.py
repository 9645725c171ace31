"""Word lists and pronunciation lexica. Each function returns what its command prints with `--json`."""

import dataclasses
import os
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from tierwork.base.arguments import Paths, listed
from tierwork.base.errors import UsageError
from tierwork.base.findings import Finding, StrPath
from tierwork.base.inputs import refuse_inputs
from tierwork.base.output import new_file, refuse_existing
from tierwork.corpus.chosen_markup import in_markup, with_markup
from tierwork.corpus.opened import OpenedCorpus
from tierwork.corpus.task import PublicCorpus
from tierwork.formats.tables.writer import BytesAndLosses, write_list, write_sheet
from tierwork.lexicon.build import Built, build_lexicon
from tierwork.lexicon.files import SHEETS, between_phones, form_for, read_words, suffix_of, write_built
from tierwork.lexicon.language_codes import chosen_language, languages_of
from tierwork.lexicon.pronouncer import Pronouncer, pronouncer_for
from tierwork.lexicon.spelling import load_spelling
from tierwork.lexicon.spoken import read_replacements
from tierwork.lexicon.stats import commonest_first, coverage, describe_lexicon
from tierwork.lexicon.toolkit_lexicon import build_for_toolkit, toolkit_for
from tierwork.lexicon.words import WordCounts, count_words
from tierwork.model.reference import Table
from tierwork.phonetics.markup.conventions import with_letters


def lexicon_words(
    self: PublicCorpus,
    output: StrPath | None = None,
    *,
    language: str | None = None,
    lower: bool = False,
    by_count: bool = False,
    overwrite: bool = False,
    jobs: int = 1,
) -> dict[str, Any]:
    """List the corpus's words with their counts, spelled as its own lexica spell them.

    An `output` that ends in `.csv` or `.tsv` is a table with the counts. Any other is a bare list, of one language.
    `lower` puts the words in lower case. `by_count` puts the commonest first.
    """
    corpus = self._opened
    _refuse_outputs(corpus, [output], overwrite)
    is_list = output is not None and suffix_of(output) not in SHEETS
    stated = chosen_language(corpus, language) if language or is_list else None
    counted = _count_words(corpus, lower, jobs)
    words = [
        {"word": word, "count": number, "language": its or language}
        for its, counts in counted.counts.items()
        if stated in (None, its)
        for word, number in (commonest_first(counts) if by_count else sorted(counts.items()))
    ]
    losses = []
    if output:
        columns = ("word",) if is_list else ("word", "count", "language")
        table = Table(columns, tuple({name: str(row[name] or "") for name in columns} for row in words))
        if is_list:
            written = write_list(table, encoding=corpus.layout.encoding)
        else:
            written = write_sheet(table, separator=SHEETS[suffix_of(output)])
        losses = _save(output, written, overwrite)
    return {"path": output and os.fspath(output), "words": words, "losses": losses, **_findings_field(counted.findings)}


def lexicon_build(
    self: PublicCorpus,
    output: StrPath | None = None,
    *,
    lexicon: Paths = (),
    language: str | None = None,
    spelling: StrPath | None = None,
    alphabet: str | None = None,
    to: str | None = None,
    text: str | None = None,
    replacements: StrPath | None = None,
    sources: StrPath | None = None,
    own: bool = True,
    rules: bool = True,
    assimilate: bool = False,
    lower: bool = False,
    overwrite: bool = False,
    jobs: int = 1,
) -> dict[str, Any]:
    """Make a lexicon of the corpus's words in one language.

    Pronunciations come from each `lexicon` in turn, then from the corpus's `own` lexica, and then by `rules`.
    `spelling` takes the place of rules: a table of letters and their sounds, or `letters` to use each as a phone.
    With `to` for Kaldi or MFA, the words are those that it seeks in an export with the same `text` and `replacements`.
    `sources` is a table to write, of every word with its count and the source of each pronunciation.
    `lower` puts the words in lower case. `assimilate` adds the Czech forms that the next word's voicing causes.
    """
    corpus = self._opened
    _refuse_outputs(corpus, [output, sources], overwrite)
    stated, form = chosen_language(corpus, language), form_for(output, to, corpus.layout, alphabet)
    given = listed(lexicon)
    text = text or ("spoken" if replacements else None)
    if replacements and text != "spoken":
        raise UsageError("--replacements is only for --text spoken")
    toolkit, with_lexica = toolkit_for(to, text), with_markup(corpus, lexica=given)
    if spelling:
        refuse_inputs([output, sources], [spelling])
        signs = load_spelling(spelling, stated, None).signs
        with_lexica = in_markup(with_lexica, with_letters(with_lexica.layout.markup, signs))
    counted = _count_words(with_lexica, lower, jobs)
    canonical = counted.canonical(stated)
    pronouncer = pronouncer_for(
        corpus,
        given,
        language or stated,
        alphabet=alphabet,
        rules=rules,
        assimilate=assimilate,
        canonical=canonical,
        spelling=spelling,
    )
    if not own:
        pronouncer = dataclasses.replace(pronouncer, lexica=pronouncer.lexica[: len(given)])
    _require_a_source(pronouncer)
    if toolkit:
        built, counts = build_for_toolkit(
            with_lexica,
            toolkit,
            pronouncer,
            language=stated,
            style=text,
            replacements=read_replacements(replacements) if replacements else (),
            lower=lower,
            jobs=jobs,
        )
    else:
        counts = counted.counts[stated]
        built = build_lexicon(sorted(counts), pronouncer, between_phones(form))
    result = _save_and_report(built, pronouncer, counts, output, form, overwrite, counted.findings)
    if sources:
        _save(sources, write_built(built, "csv" if suffix_of(sources) == "csv" else "tsv", counts), overwrite)
    return result


def lexicon_pronounce(
    words: StrPath | Iterable[str] | None = None,
    output: StrPath | None = None,
    *,
    lexicon: Paths = (),
    language: str | None = None,
    spelling: StrPath | None = None,
    alphabet: str | None = None,
    to: str | None = None,
    rules: bool = True,
    assimilate: bool = False,
    encoding: str | None = None,
    overwrite: bool = False,
) -> dict[str, Any]:
    """Pronounce `words`, the likeliest variant first: from each `lexicon` in turn, then by `spelling` or `rules`.

    `words` is a list of words, the path of a word list, or `-` for standard input. Without any, the lexica's own
    headwords are pronounced, which merges the lexica and converts them. With `output`, the lexicon is written there
    too.
    """
    _refuse_outputs(None, [output], overwrite)
    refuse_inputs([output], [spelling])
    form = form_for(output, to, None)
    pronouncer = pronouncer_for(
        None,
        listed(lexicon),
        language,
        alphabet=alphabet,
        rules=rules,
        assimilate=assimilate,
        encoding=encoding,
        spelling=spelling,
    )
    if words is None and not pronouncer.lexica:
        raise UsageError("name a word list to pronounce, or a lexicon to convert with --lexicon")
    _require_a_source(pronouncer)
    findings: tuple[Finding, ...] = ()
    if words is None:
        words = dict.fromkeys(word for each in pronouncer.lexica for word in each.entries).keys()
    elif isinstance(words, str | os.PathLike):
        refuse_inputs([output], [words])
        words, findings = read_words(words, encoding)
    counts = Counter(filter(None, map(str.strip, words)))
    built = build_lexicon(counts, pronouncer, between_phones(form))
    return _save_and_report(built, pronouncer, counts, output, form, overwrite, findings)


def lexicon_stats(
    self: PublicCorpus,
    *,
    lexicon: Paths = (),
    language: str | None = None,
    encoding: str | None = None,
    jobs: int = 1,
) -> dict[str, Any]:
    """Count the entries, the variants and the phones of the corpus's lexica, and the words that they cover.

    Any lexica that `lexicon` names take the place of its own. Raises `UsageError` if there is no lexicon.
    """
    corpus = self._opened
    given = [os.fspath(path) for path in listed(lexicon)]
    stated = [chosen_language(corpus, language)] if language else languages_of(corpus) or (None,)
    first = pronouncer_for(corpus, given, language, encoding=encoding)
    if not any(each.lexica for each in (first, *first.others.values())):
        raise UsageError("the corpus has no lexicon; name one with --lexicon, or make one with `lexicon build`")
    counted, markup = _count_words(in_markup(corpus, first.markup), False, jobs), first.markup
    described, covered, findings = [], [], [*counted.findings]
    for its in stated:
        lexica = [each for each in first.speaking(its).lexica if not given or each.path in given][: len(given) or None]
        described += [{"language": its, **describe_lexicon(each)} for each in lexica]
        findings += [finding for each in lexica for finding in each.findings]
        names = [each.name for each in lexica]
        covered.append({"language": its, "lexica": names, **coverage(counted.counts[its], lexica, markup)})
    return {"lexica": described, "coverage": covered, **_findings_field(findings)}


def _refuse_outputs(corpus: OpenedCorpus | None, outputs: list[StrPath | None], overwrite: bool) -> None:
    """Refuse outputs that cannot be written, before any work is done or any file is written."""
    named = [output for output in outputs if output]
    if len({os.path.realpath(output) for output in named}) < len(named):
        raise UsageError("the lexicon and its sources need a file each")
    for output in named:
        if corpus:
            corpus.refuse_inside(output)
        refuse_existing(output, overwrite=overwrite)


def _count_words(corpus: OpenedCorpus, lower: bool, jobs: int) -> WordCounts:
    """Count the corpus's words. Raises `UsageError` if it has none. `lower` puts the words in lower case."""
    counted = count_words(corpus, lower=lower, jobs=jobs)
    if not any(counted.counts.values()):
        why = counted.findings[0] if counted.findings else "no recording has a tier of words or a transcript"
        raise UsageError(f"the corpus has no words: {why}")
    return counted


def _require_a_source(pronouncer: Pronouncer) -> None:
    """Raise `UsageError` if there are neither lexica nor rules to pronounce words with."""
    if not pronouncer.lexica and (lack := pronouncer.lack_of_rules()):
        raise UsageError(f"no lexicon has the words; {lack}")


def _save_and_report(
    built: Built,
    pronouncer: Pronouncer,
    counts: Mapping[str, int],
    output: StrPath | None,
    form: str,
    overwrite: bool,
    findings: Iterable[Finding],
) -> dict[str, Any]:
    """Write a new lexicon to `output`, if there is one, and describe it as `--json` prints it."""
    return {
        "path": output and os.fspath(output),
        "language": pronouncer.language,
        "alphabet": pronouncer.alphabet,
        "entries": [
            {"word": entry.word, "pronunciation": entry.pronunciation, "source": source}
            for entry, source in zip(built.lexicon, built.sources, strict=True)
        ],
        "sources": built.by_source(),
        "missing": [{"word": w, "count": n} for w, n in commonest_first({w: counts[w] for w in built.missing})],
        "losses": _save(output, write_built(built, form, counts), overwrite) if output else [],
        **_findings_field([*findings, *built.findings]),
    }


def _save(output: StrPath, written: BytesAndLosses, overwrite: bool) -> list[dict[str, Any]]:
    """Write a file's bytes, and return its losses as plain values."""
    data, losses = written
    with new_file(output, overwrite=overwrite) as scratch:
        scratch.write_bytes(data)
    return list(map(asdict, losses))


def _findings_field(findings: Iterable[Finding]) -> dict[str, Any]:
    """The field `findings` of a result, as plain values and without repeats."""
    return {"findings": list(map(asdict, dict.fromkeys(findings)))}
