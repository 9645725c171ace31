"""What is known of a word apart from the place where it is said: its frequency, its stress, and a user's columns."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from tierwork.base.errors import UsageError
from tierwork.base.messages import excerpt, some
from tierwork.corpus.opened import OpenedCorpus
from tierwork.formats.source import Source
from tierwork.formats.tables import read_table
from tierwork.index.columns import Column, RowNumbers, TextColumn
from tierwork.index.layers import Layer
from tierwork.lexicon.cmudict import is_english, with_cmudict
from tierwork.lexicon.pronouncer import Pronouncer, Pronunciation, pronouncer_for
from tierwork.phonetics import alphabet
from tierwork.phonetics.markup.spelling import folded
from tierwork.query.numbers import number_in

_NAMES_OF_WORDS = ("word", "words", "spelling", "orthography", "ortho", "token", "form", "label", "item")
_NO_VALUE = ("", "NA", "N/A", "#N/A", "NaN")
_WORDS_TO_TELL_A_LANGUAGE = 500


def frequencies(words: Layer) -> Column:
    """For each word, how often the corpus has it, in any letter case."""
    labels = words.text()
    spellings = [folded(label or "") for label in labels.values]
    totals: Counter[str] = Counter()
    for spelling, times in zip(spellings, np.bincount(labels.codes, minlength=len(spellings)).tolist(), strict=True):
        totals[spelling] += times
    return np.array([totals[spelling] for spelling in spellings], float).take(labels.codes)


def listed_columns(corpus: OpenedCorpus, words: Layer) -> dict[str, Column]:
    """For each column of the user's table of words, each word's value. A column that has only numbers is numeric.

    A word is looked up as it is spelt, and then in any letter case. Raises `UsageError` if its rows disagree.
    """
    if not corpus.study.word_table:
        return {}
    table = read_table(Source.open(corpus.study.word_table, encoding=corpus.layout.encoding))
    labels = words.text()
    wanted = {folded(label or "") for label in labels.values}
    key = _column_of_words(table.columns, [{folded(row.get(c, "")) for row in table} & wanted for c in table.columns])
    if key is None:
        raise UsageError(f"no column of {table.source} has any word of the corpus; it has {some(table.columns)}")
    by_spelling: dict[str, list[int]] = {}
    for number, row in enumerate(table):
        by_spelling.setdefault(folded(row.get(key, "")), []).append(number)
    found = []
    for label in labels.values:
        rows = by_spelling.get(folded(label or ""), [])
        rows = [number for number in rows if table.rows[number][key] == label] or rows
        if other := next((n for n in rows if {**table.rows[n], key: ""} != {**table.rows[rows[0]], key: ""}), None):
            lines = f"lines {table.lines[rows[0]]} and {table.lines[other]}"
            raise UsageError(f"{table.source}: {lines} differ, and both fit the word {excerpt(label or '')}; keep one")
        found.append(table.rows[rows[0]] if rows else {})
    columns: dict[str, Column] = {}
    for name in table.columns:
        cells = [None if row.get(name, "") in _NO_VALUE else row[name] for row in found]
        numbers = np.array([number_in(cell) for cell in cells])
        is_numeric = any(cells) and np.isnan(numbers).sum() == cells.count(None)
        columns[name] = numbers[labels.codes] if is_numeric else TextColumn(labels.codes, cells)
    return columns


def _column_of_words(names: Sequence[str], shared: Sequence[set[str]]) -> str | None:
    """The column that is named for words, or else has most of the corpus's. `shared` has those of each column."""
    fitting = [
        (name.lower() in _NAMES_OF_WORDS, len(words), -n)
        for n, (name, words) in enumerate(zip(names, shared, strict=True))
        if words
    ]
    return names[-max(fitting)[2]] if fitting else None


def listed_stress(corpus: OpenedCorpus, words: Layer, owners: RowNumbers, nuclei: TextColumn) -> TextColumn:
    """The stress that lexica give to some syllables. `owners` has each one's word, in order, and `nuclei` its IPA.

    Of the pronunciations that mark stress and have as many syllables as were said, the one with the most of the same
    vowels counts. So the weak form of `was` has no stress.
    """
    pronouncer, labels, vowels = _pronouncer(corpus, words), words.text(), nuclei.tolist()
    rows, firsts, sizes = np.unique(owners, return_index=True, return_counts=True)
    known: dict[tuple[str | None, tuple[str | None, ...]], Sequence[str | None]] = {}
    found: list[str | None] = []
    for label, first, size in zip(labels[rows].tolist(), firsts.tolist(), sizes.tolist(), strict=True):
        said = tuple(vowels[first : first + size])
        if (label, said) not in known:
            known[label, said] = _likeliest_stress(pronouncer.entries(label or ""), said)
        found += known[label, said]
    return TextColumn.of(found)


def _likeliest_stress(entries: Sequence[Pronunciation], said: Sequence[str | None]) -> Sequence[str | None]:
    """The stress of each syllable in the entry whose vowels are most like those that were said."""
    has_marks = any(any(entry.stress) or entry.source == "cmudict" for entry in entries)
    fitting = [each for each in map(_nuclei_of, entries if has_marks else ()) if len(each) == len(said)]
    if not fitting:
        return [None] * len(said)
    best = max(fitting, key=lambda each: sum(vowel == ours for (vowel, _), ours in zip(each, said, strict=True)))
    return [stress for _, stress in best]


def _nuclei_of(entry: Pronunciation) -> list[tuple[str, str]]:
    """The vowels of an entry, each with its stress. The IPA has no mark for a word without any."""
    if any(entry.stress):
        return [(phone, stress) for phone, stress in zip(entry.phones, entry.stress, strict=True) if stress]
    phones = ((symbol, alphabet.load("ipa").phone(symbol)) for symbol in entry.phones)
    return [(symbol, "none") for symbol, phone in phones if phone and "vowel" in phone.classes]


def _pronouncer(corpus: OpenedCorpus, words: Layer) -> Pronouncer:
    """The user's lexica and the corpus's own, with CMUdict if the language is English."""
    pronouncer = pronouncer_for(corpus, corpus.study.lexica, alphabet="ipa", rules=False)
    first_words = [word or "" for word in words.text()[:_WORDS_TO_TELL_A_LANGUAGE].tolist()]
    if not pronouncer.language and is_english(first_words):
        pronouncer = pronouncer_for(corpus, corpus.study.lexica, "en-us", alphabet="ipa", rules=False)
    return with_cmudict(pronouncer)
