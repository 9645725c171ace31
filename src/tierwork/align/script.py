"""What is to be aligned: a recording's utterances, with the ways to say each of their words."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tierwork.align.reductions import Reduction, reduced
from tierwork.align.units import GARBAGE, units_of
from tierwork.base.errors import ReadError
from tierwork.base.findings import Finding, Rule
from tierwork.base.words import count
from tierwork.corpus.assemble import is_unusable
from tierwork.corpus.layout import Layout
from tierwork.corpus.pairing import Group
from tierwork.corpus.realisation import canonical_forms
from tierwork.corpus.recording import Loader
from tierwork.corpus.utterances import Utterance, covered, utterances_of, words_outside
from tierwork.lexicon.pronouncer import Pronouncer, Pronunciation
from tierwork.phonetics.markup import Token

NO_WORDS = Rule(
    "ALI001",
    "nothing-to-align",
    "warning",
    "The recording has no transcript, or one without words, or some of its words lie in no utterance. "
    "Those are not aligned. Transcribe it, or move the utterance's boundaries.",
)

NOISE = Pronunciation(("spn",), (None,), ("spn",), "garbage")
"""What stands for speech without a pronunciation, as in the Montreal Forced Aligner."""
_FRAMES_A_LETTER = 2


class Form(NamedTuple):
    """One way to say a word: its phones, the model's name for each, and how likely it is."""

    said: Pronunciation
    units: tuple[str, ...]
    weight: float = 1.0


class Word(NamedTuple):
    token: Token
    forms: tuple[Form, ...]
    optional: bool = False
    position: int = 0
    """Among the utterance's tokens."""


class Passage(NamedTuple):
    utterance: Utterance
    words: tuple[Word, ...]


@dataclass(frozen=True, slots=True)
class Draft:
    """A recording as read, before its words are pronounced."""

    group: Group
    utterances: tuple[Utterance, ...]
    canonical: tuple[tuple[str | None, ...], ...]
    """For each utterance, the pronunciations that the corpus gives for its tokens, if it gives any."""
    rate: int
    seconds: float
    findings: tuple[Finding, ...]


@dataclass(frozen=True, slots=True)
class Script:
    group: Group
    passages: tuple[Passage, ...]
    rate: int
    seconds: float

    def voice(self, passage: Passage) -> str:
        """The name under which a passage is normalised with others: one speaker at one sample rate."""
        return f"{passage.utterance.speaker or ''}@{self.rate}"

    def span(self, passage: Passage) -> tuple[float, float]:
        start, end = passage.utterance.start, passage.utterance.end
        return max(0.0, start or 0.0), min(self.seconds, self.seconds if end is None else end)


def read_draft(layout: Layout, channel: str | int | None, group: Group) -> Draft:
    loader = Loader(group, layout)
    utterances = tuple(utterance for utterance in utterances_of(loader) if utterance.has_words)
    faults, rate, seconds = [], 0, 0.0
    if left := words_outside(loader, utterances)[0]:
        faults.append(NO_WORDS.finding(f"{count(left, 'word')} in no utterance cannot be aligned", recording=group.id))
    elif not utterances and not is_unusable(group, layout):
        faults.append(NO_WORDS.finding("there are no words to align", recording=group.id))
    if utterances:
        try:
            file, _ = loader.require(loader.channel_number(channel))
            rate, seconds = file.rate, file.seconds
        except ReadError as error:
            faults.append(error.finding)
            utterances = ()
    findings = (*(found for found in loader.findings(all_signals=False) if found.severity != "note"), *faults)
    return Draft(group, utterances, tuple(_canonical(loader, utterances)), rate, seconds, findings)


def _canonical(loader: Loader, utterances: Sequence[Utterance]) -> Iterator[tuple[str | None, ...]]:
    words, canonical = loader.cast.words, loader.cast.canonical
    forms = canonical_forms(loader, words[0], canonical[0]) if len(words) == 1 and canonical else []
    tiers = {utterance.item[0] for utterance in utterances if utterance.item and forms}
    below = {tier: covered(loader.annotation, tier, words[0].position) for tier in tiers}
    for utterance in utterances:
        if utterance.item and forms:
            yield tuple(forms[word] for word in below[utterance.item[0]][utterance.item[1]])
        else:
            yield tuple(forms)


class Scribe:
    """Turns drafts into scripts, and counts the words that no lexicon has."""

    def __init__(self, pronouncer: Pronouncer, reductions: Sequence[Reduction] = ()) -> None:
        self.by_rule: Counter[str] = Counter()
        self.unknown: Counter[str] = Counter()
        self._pronouncer, self._reductions = pronouncer, tuple(reductions)
        self._known: dict[tuple[str | None, Token, str | None], tuple[Form, ...]] = {}

    @property
    def units(self) -> set[str]:
        return {unit for forms in self._known.values() for form in forms for unit in form.units}

    def script(self, draft: Draft) -> Script:
        spoken = [token.label for utterance in draft.utterances for token in utterance.tokens if token.spoken]
        pronouncer = self._pronouncer.speaking(draft.group.attrs.get("language"), spoken)
        passages = (
            Passage(utterance, tuple(self._words(pronouncer, utterance.tokens, given)))
            for utterance, given in zip(draft.utterances, draft.canonical, strict=True)
        )
        return Script(draft.group, tuple(passages), draft.rate, draft.seconds)

    def _words(self, pronouncer: Pronouncer, tokens: Sequence[Token], given: Sequence[str | None]) -> Iterator[Word]:
        for position, token in enumerate(tokens):
            if token.spoken:
                key = (pronouncer.language, token, given[position] if given else None)
                if key not in self._known:
                    self._known[key] = self._forms(pronouncer, *key[1:])
                source = self._known[key][0].said.source
                if source == NOISE.source:
                    self.unknown[token.text] += 1
                elif source in ("rules", "espeak"):
                    self.by_rule[token.text] += 1
                yield Word(token, self._known[key], False, position)
            elif token.type in ("hesitation", "speaker_noise", "unclear") and token.label not in ("((", "))"):
                yield Word(token, (_garbage(4),), token.type == "speaker_noise", position)

    def _forms(self, pronouncer: Pronouncer, token: Token, given: str | None) -> tuple[Form, ...]:
        stated = pronouncer.read(given) if given else None
        variants = (stated,) if stated and stated.phones else pronouncer.pronounce(token.label)
        weights = {said: 1 / len(variants) for said in variants}
        for said in variants:
            for shorter, weight in reduced(said, self._reductions, pronouncer):
                weights.setdefault(shorter, weight / len(variants))
        forms = {}
        for said, weight in weights.items():
            units = units_of(said.labels, pronouncer.alphabet)
            forms.setdefault(units, Form(said, units, weight))
        if not forms or token.type == "mispronounced":
            return (*forms.values(), _garbage(len(token.text)))
        return tuple(forms.values())


def _garbage(letters: int) -> Form:
    """Each unit lasts a frame or more, so that a long word cannot be squeezed out by its neighbours."""
    return Form(NOISE, (GARBAGE,) * min(30, 2 + _FRAMES_A_LETTER * letters))
