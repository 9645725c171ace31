"""What is to be aligned: a recording's utterances, with the ways to say each of their words."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from tierwork.align.features import HOP
from tierwork.align.findings import NO_WORDS, NOT_ALIGNED
from tierwork.align.labels import Boundary, Label, boundaries, read_labels
from tierwork.align.reductions import Reduction, reduced
from tierwork.align.tape import RATE, Tape
from tierwork.align.units import GARBAGE, units_of
from tierwork.audio.file import AudioFile
from tierwork.base.errors import ReadError
from tierwork.base.findings import Finding
from tierwork.base.words import count
from tierwork.corpus.assemble import is_unusable
from tierwork.corpus.group import Group
from tierwork.corpus.layout import Layout
from tierwork.corpus.realisation import canonical_forms
from tierwork.corpus.recording import Loader
from tierwork.corpus.utterances import Utterance, covered, utterances_of, words_outside
from tierwork.lexicon.pronouncer import Pronouncer, Pronunciation
from tierwork.model.clock import to_ticks
from tierwork.phonetics.markup import Token

NOISE = Pronunciation(("spn",), (None,), ("spn",), "garbage")
"""What stands for speech without a pronunciation, as in the Montreal Forced Aligner."""
_FRAMES_A_LETTER = 2
_LOWEST_RATE = 4000
_ENOUGH_FOR_A_VOICE = 15
"""Seconds."""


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
    """A recording as read, before its words are pronounced. Without `audio` there is nothing to align."""

    group: Group
    findings: tuple[Finding, ...]
    audio: tuple[AudioFile, int] | None = None
    utterances: tuple[Utterance, ...] = ()
    canonical: tuple[tuple[str | None, ...], ...] = ()
    """For each utterance, the pronunciations that the corpus gives for its tokens, if it gives any."""
    labels: Sequence[Sequence[Label]] = ()


@dataclass(frozen=True, slots=True)
class Script:
    id: str
    file: AudioFile
    column: int
    passages: tuple[Passage, ...]
    corrected: tuple[Boundary, ...] = ()
    """The boundaries to learn from, in order of time."""
    source: int = 0
    """0 for the corpus to align. Other corpora to learn from count on, since their speakers' names are their own."""

    def voice(self, passage: Passage) -> str:
        """The name under which a passage is normalised with others: one speaker at one sample rate.

        Where no speaker is named, a long recording is taken for one, and the short ones together for another.
        """
        speaker = passage.utterance.speaker or (f"in {self.id}" if self.file.seconds > _ENOUGH_FOR_A_VOICE else "")
        return f"{self.source} {self.file.rate} {speaker}"

    def units(self) -> set[str]:
        forms = {id(word.forms): word.forms for passage in self.passages for word in passage.words}
        return {unit for variants in forms.values() for form in variants for unit in form.units}

    def span(self, passage: Passage) -> tuple[float, float]:
        start, end, seconds = passage.utterance.start, passage.utterance.end, self.file.seconds
        return max(0.0, start or 0.0), min(seconds, seconds if end is None else end)

    def extent(self, tape: Tape, passage: Passage) -> tuple[int, int]:
        """The passage's first sample on the tape, and its number of frames."""
        first, last = (to_ticks(time, RATE) for time in self.span(passage))
        return first, max(0, min(last, tape.frames) - first) // HOP


def read_draft(layout: Layout, channel: str | int | None, group: Group) -> Draft:
    return _draft(Loader(group, layout), channel, ())


def read_corrected(layout: Layout, channel: str | int | None, alphabet: str | None, group: Group) -> Draft:
    """A recording with its phone labels. One that has none is of no use, and has no faults either."""
    loader = Loader(group, layout)
    if labels := read_labels(loader, alphabet):
        return _draft(loader, channel, labels)
    return Draft(group, tuple(loader.assembly.unread))


def _draft(loader: Loader, channel: str | int | None, labels: Sequence[Sequence[Label]]) -> Draft:
    utterances = tuple(utterance for utterance in utterances_of(loader) if utterance.has_words)
    group, faults, audio = loader.group, [], None
    if left := words_outside(loader, utterances)[0]:
        faults.append(NO_WORDS.finding(f"{count(left, 'word')} in no utterance cannot be aligned", recording=group.id))
    elif not (utterances or labels or is_unusable(group, loader.layout)):
        faults.append(NO_WORDS.finding("there are no words to align", recording=group.id))
    if utterances or labels:
        try:
            audio = loader.require(loader.channel_number(channel))
        except ReadError as error:
            faults.append(replace(error.finding, severity="error"))
    if audio and audio[0].rate < _LOWEST_RATE:
        message = f"at {audio[0].rate} Hz, the audio holds too little of speech; {_LOWEST_RATE} Hz is the least"
        faults, audio = [*faults, NOT_ALIGNED.finding(message, audio[0].path, recording=group.id)], None
    findings = (*(found for found in loader.findings(all_signals=False) if found.severity != "note"), *faults)
    return Draft(group, findings, audio, utterances, tuple(_canonical(loader, utterances)), labels)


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

    def script(self, draft: Draft, source: int = 0) -> Script | None:
        if draft.audio is None:
            return None
        spoken = [token.label for utterance in draft.utterances for token in utterance.tokens if token.spoken]
        pronouncer = self._pronouncer.speaking(draft.group.attrs.get("language"), spoken)
        passages = tuple(
            Passage(utterance, tuple(self._words(pronouncer, utterance.tokens, given)))
            for utterance, given in zip(draft.utterances, draft.canonical, strict=True)
        )
        unknown = [word.forms[0].said == NOISE for passage in passages for word in passage.words if word.token.spoken]
        if draft.labels and 2 * sum(unknown) >= len(unknown):
            passages = tuple(map(_spelled, draft.labels))
        corrected = tuple(sorted(each for labels in draft.labels for each in boundaries(labels)))
        return Script(draft.group.id, *draft.audio, passages, corrected, source)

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
        forms: dict[tuple[str, ...], Form] = {}
        for said, weight in weights.items():
            units = units_of(said.labels, pronouncer.alphabet)
            forms.setdefault(units, Form(said, units, weight))
        if not forms or token.type == "mispronounced":
            return (*forms.values(), _garbage(len(token.text)))
        return tuple(forms.values())


def _spelled(labels: Sequence[Label]) -> Passage:
    """Phones whose words are missing or unknown, with each run between two pauses as a word, or as several."""
    runs: list[list[str]] = []
    for n, label in enumerate(labels):
        if not n or label.start > labels[n - 1].end or len(runs[-1]) == 20:
            runs.append([])
        runs[-1].append(label.unit)
    forms = (Form(Pronunciation(run, (None,) * len(run), run, "labels"), run) for run in map(tuple, runs))
    return Passage(Utterance((), None), tuple(Word(Token("", "word"), (form,)) for form in forms))


def _garbage(letters: int) -> Form:
    """Each unit lasts a frame or more, so that a long word cannot be squeezed out by its neighbours."""
    return Form(NOISE, (GARBAGE,) * min(30, 2 + _FRAMES_A_LETTER * letters))
