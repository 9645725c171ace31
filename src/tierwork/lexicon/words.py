"""The words of a corpus, spelled as its own word lists and lexica spell them."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from tierwork.base.findings import Finding
from tierwork.base.parallel import map_batches
from tierwork.corpus.derived.realisation import canonical_forms
from tierwork.corpus.layout.schema import Layout
from tierwork.corpus.opened import OpenedCorpus
from tierwork.corpus.recording import RecordingReader
from tierwork.corpus.recording_files import RecordingFiles
from tierwork.corpus.speakers.chosen import ChosenSpeakers
from tierwork.corpus.utterances import transcript_tokens, utterances_of
from tierwork.lexicon.language_codes import language_code, languages_of
from tierwork.model.reference import Entry, Lexicon
from tierwork.model.tier import Tier
from tierwork.phonetics.markup import Markup, Token, tokenise
from tierwork.phonetics.markup.conventions import convention_of
from tierwork.phonetics.markup.spelling import lower_case
from tierwork.phonetics.markup.tokens import flattened

T = TypeVar("T")
TRANSLATIONS = ("translation", "TLN")


@dataclass(frozen=True, slots=True)
class WordCounts:
    """How often each word of a corpus occurs, and how its own tiers pronounce them."""

    counts: dict[str | None, Counter[str]]
    """By language, commonest first; under None if the corpus states none."""
    findings: tuple[Finding, ...]
    """The errors met in reading, through which words may be missing."""
    forms: Counter[tuple[str | None, str, str]]
    """By language, word and pronunciation: what the recordings' canonical tiers say."""

    def canonical(self, language: str | None) -> Lexicon:
        """The `forms` as a lexicon, commonest first."""
        return Lexicon(tuple(Entry(word, form) for (its, word, form), _ in self.forms.most_common() if its == language))


def count_words(corpus: OpenedCorpus, *, lower: bool = False, jobs: int = 1) -> WordCounts:
    """Count the headwords of every recording. In a corpus of two languages, a translation counts for the other.

    `lower` puts the words in lower case.
    """
    languages = languages_of(corpus)
    counts: dict[str | None, Counter[str]] = {language: Counter() for language in languages} or {None: Counter()}
    findings: list[Finding] = []
    forms = Counter[tuple[str | None, str, str]]()
    work = partial(_count, corpus.layout, corpus.chosen_speakers, languages, lower)
    for part in map_batches(work, corpus.by_position(), jobs=jobs, doing="Counting words"):
        findings += part.findings
        forms.update(part.forms)
        for language, words in part.counts.items():
            counts[language].update(words)
    return WordCounts(counts, tuple(findings), forms)


def headwords(
    tokens: Iterable[Token], markup: Markup, *, lower: bool = False, language: str | None = None
) -> Iterator[str]:
    """The tokens that a word list holds, as it spells them.

    `lower` puts the words in lower case.

    >>> list(headwords(tokenise("[spk] [fil] fünf *Minuten", "speechdat"), "speechdat"))
    ['[fil]', 'fünf', '*Minuten']
    >>> list(headwords(tokenise("Pan {breath +Smlouvili bo<fragment> .", "utf"), "utf"))
    ['pan', '+smlouvili', 'bo<fragment>']
    """
    convention = convention_of(markup)
    fillers = ("hesitation", "unclear") if convention.filler_headwords else ()
    for token in flattened(tokens):
        if token.spoken or token.type in fillers:
            is_marked = convention.marked_headwords or not token.text
            word = unicodedata.normalize("NFC", token.label.strip() if is_marked else token.text)
            yield lower_case(word, language) if lower or convention.lower_headwords else word


def _count(
    layout: Layout, chosen: ChosenSpeakers, languages: Sequence[str], lower: bool, recordings: Sequence[RecordingFiles]
) -> WordCounts:
    """The word counts of one batch of recordings. `lower` puts the words in lower case.

    In a corpus of two languages, the words of a translation count for the other one. The annotations' errors come with
    the counts.
    """
    counts: defaultdict[str | None, Counter[str]] = defaultdict(Counter)
    findings: list[Finding] = []
    forms = Counter[tuple[str | None, str, str]]()
    for recording in recordings:
        reader = RecordingReader(recording, layout)
        tiers = reader.annotation.tiers
        language = language_code(recording.attrs.get("language")) or next(iter(languages), None)
        counts[language].update(
            headwords(_chosen_tokens(reader, chosen), layout.markup, lower=lower, language=language)
        )
        for token, form in _pronounced(reader, chosen):
            if len(spelled := list(headwords([token], layout.markup, lower=lower, language=language))) == 1:
                forms[language, spelled[0], form] += 1
        if len(languages) == 2:
            tier = next((tier for name in TRANSLATIONS for tier in tiers if tier.name == name), None)
            texts = _chosen_items(reader, chosen, tier, tier.labels) if tier else ()
            translated = tokenise(" ".join(texts), layout.markup)
            other_language = languages[1] if language == languages[0] else languages[0]
            counts[other_language].update(headwords(translated, layout.markup, lower=lower, language=other_language))
        findings += [finding for finding in reader.annotation.findings if finding.severity == "error"]
    return WordCounts(dict(counts), tuple(findings), forms)


def _chosen_items(reader: RecordingReader, chosen: ChosenSpeakers, tier: Tier, values: Sequence[T]) -> Sequence[T]:
    """Filter values, one for each item of a tier, down to those of the chosen speakers' items."""
    id = reader.recording.id
    if id not in chosen.keys:
        return values
    return [value for item, value in enumerate(values) if chosen.includes(id, tier.speaker_at(item))]


def _chosen_tokens(reader: RecordingReader, chosen: ChosenSpeakers) -> list[Token]:
    """The tokens of the speakers who count, from the word tiers, and from running text that they do not divide."""
    id, tiers, word_tiers = reader.recording.id, reader.annotation.tiers, reader.roles.words
    if any(reader.tokens[words] for words in word_tiers):
        on_tiers = [
            token
            for words in word_tiers
            for token in _chosen_items(reader, chosen, tiers[words.position], reader.tokens[words])
        ]
        undivided = [each for each in utterances_of(reader) if not each.spans] if reader.roles.utterances else []
        return on_tiers + [token for each in undivided if chosen.includes(id, each.speaker) for token in each.tokens]
    if id not in chosen.keys:
        return transcript_tokens(reader)
    return [token for each in utterances_of(reader) if chosen.includes(id, each.speaker) for token in each.tokens]


def _pronounced(reader: RecordingReader, chosen: ChosenSpeakers) -> Iterator[tuple[Token, str]]:
    """Each word of a recording that has a canonical form, with that form."""
    for words in reader.roles.words:
        if canonical := next((part for part in reader.roles.canonical if part.speaker == words.speaker), None):
            tokens = reader.tokens[words]
            forms = canonical_forms(reader, words, canonical)
            pairs = list(zip(tokens, forms, strict=True))
            tier = reader.annotation.tiers[words.position]
            yield from ((token, form) for token, form in _chosen_items(reader, chosen, tier, pairs) if form)
