"""From written words to the phones to say and the targets to meet."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from tierwork.audio.handle import Samples
from tierwork.base.errors import UsageError
from tierwork.base.findings import Finding
from tierwork.base.messages import excerpt
from tierwork.lexicon.language_codes import same_language
from tierwork.lexicon.listed import Listed, folded
from tierwork.lexicon.pronouncer import Pronouncer
from tierwork.lexicon.text_expansion import Speller
from tierwork.phonetics.alphabet import load
from tierwork.phonetics.ipa import classes_of
from tierwork.phonetics.phoneset import PhoneSet, Sound
from tierwork.voice import context as column
from tierwork.voice import targets
from tierwork.voice.building.analysis import DURATION
from tierwork.voice.building.screening import DOUBTFUL
from tierwork.voice.findings import OTHER_PHONE, UNSPOKEN_SIGN, UNSPOKEN_WORD
from tierwork.voice.phones import PAUSE, is_syllabic
from tierwork.voice.speaking.recorded_words import Phones, RecordedWords
from tierwork.voice.speaking.text import WrittenWord, sentences
from tierwork.voice.store import Stored
from tierwork.voice.words import Ending, SpokenPhone, SpokenWord, pause, phones_of

_COMMA_SECONDS, _EDGE_SECONDS = 0.2, 0.44
_LONGEST_TRANSCRIPT = 1000
_PREPOSITIONS = ("v", "z", "od", "nad", "pod", "před", "bez")
_RARE, _PHONETIC = re.compile("[\u1e00-\u1eff]"), re.compile("[\u025e-\u02ba\u02bd-\u02ff\u1d00-\u1dbf]")
"""Letters for which eSpeak NG would say their code points. The first kind can do without its accents."""


class Script(NamedTuple):
    """A sentence between two pauses. `context` and `sounds` have a row for each phone."""

    words: list[SpokenWord]
    context: Samples
    sounds: Samples
    recorded: int | None = None
    """The first row of the same sentence in the voice, if the speaker said it."""


@dataclass(frozen=True)
class Omissions:
    """What a text held that was not said as written."""

    words: Counter[str] = field(default_factory=Counter)
    signs: Counter[str] = field(default_factory=Counter)
    phones: Counter[str] = field(default_factory=Counter)

    def findings(self, why: str | None) -> Iterator[Finding]:
        if self.words:
            yield UNSPOKEN_WORD.finding(f"words left out: {_some(self.words)}{f'; {why}' if why else ''}")
        if self.signs:
            yield UNSPOKEN_SIGN.finding(f"signs left out: {_some(self.signs)}")
        if self.phones:
            yield OTHER_PHONE.finding(f"the voice lacks phones, and says {_some(self.phones, quoted=False)}")


def _some(counts: Counter[str], *, quoted: bool = True) -> str:
    shown = partial(excerpt, width=30) if quoted else str
    some = (shown(text) + f" ({times:,} times)" * (times > 1) for text, times in counts.most_common(10))
    return ", ".join(some) + f" and {len(counts) - 10:,} more" * (len(counts) > 10)


class Reader:
    def __init__(self, stored: Stored) -> None:
        manifest, self._arrays = stored.manifest, stored.arrays
        lexica = tuple(Listed(each.name, each.entries, each.alphabet, each.spaced) for each in manifest.lexica)
        self.pronouncer = Pronouncer(lexica, manifest.language, manifest.alphabet)
        self._speller, self._habits = Speller(manifest.language, manifest.mapping), RecordedWords(stored)
        self._accents = manifest.accents
        self._vocabulary = {word: n for n, word in enumerate(manifest.words)}
        usable = np.unique(self._arrays.context[self._arrays.faults == 0, column.PHONE])
        self._phones = {manifest.phones[n]: int(n) for n in usable}
        self._nearest = PhoneSet("ipa", dict.fromkeys(self._phones.keys() - {PAUSE}, 10_000))
        self._scripts = _scripts("".join({*"".join(manifest.words)})) or {"LATIN"}

    def read(self, text: str, omissions: Omissions) -> Iterator[Script]:
        if whole := self._as_written(text):
            yield whole
            return
        for sentence in sentences(text, self._speller, omissions.signs):
            if script := self._quoted(sentence) or self._composed(sentence, omissions):
                yield script

    def _as_written(self, text: str) -> Script | None:
        """A transcript keeps its numbers and abbreviations, so it is sought before they are spelled out."""
        if len(text) > _LONGEST_TRANSCRIPT:
            return None
        signs = Counter[str]()
        words = [word for sentence in sentences(text, Speller(None, {}), signs) for word in sentence]
        return self._quoted(words) if words and not signs else None

    def _number(self, word: WrittenWord) -> int:
        return -1 if word.is_phones else self._vocabulary.get(folded(word.text), -1)

    def _quoted(self, sentence: Sequence[WrittenWord]) -> Script | None:
        """A sentence of the corpus has its own phones, pauses and prosody for targets."""
        spans = self._habits.quotation([*map(self._number, sentence)], sentence[-1].ending == Ending.RISE)
        if not spans:
            return None
        rows, words = slice(spans[0].start - 1, spans[-1].stop + 1), [pause(0, 0)]
        for n, (word, span) in enumerate(zip(sentence, spans, strict=True)):
            words.append(SpokenWord(word.text, self._habits.form(span)))
            words += [pause(0, 0)] * (n + 1 == len(spans) or spans[n + 1].start > span.stop)
        if any(phone.ipa not in self._phones for word in words for phone in word.phones):
            return None
        sounds = self._arrays.sounds[rows].copy()
        sounds[[0, -1], :, DURATION] = np.log(_EDGE_SECONDS)
        is_trusted = not (self._arrays.faults[rows] == DOUBTFUL).any()
        return Script(words, self._arrays.context[rows].copy(), sounds, rows.start if is_trusted else None)

    def _composed(self, sentence: Sequence[WrittenWord], omissions: Omissions) -> Script | None:
        words = [pause(0, 0)]
        for written in reversed(sentence):
            if written.ending and not words[-1].is_pause:
                words.append(pause(0, 0))
            following, listed = words[-1].phones[0].ipa, self._listed(written)
            voiced = self._voiced(written, following) if listed else ()
            form = voiced or self._habits.usual(self._number(written), following, listed)
            if form := self._available(form, omissions):
                words.append(SpokenWord(written.text, form, written.ending))
            else:
                omissions.words[written.text] += 1
        if len(words) == 1:
            return None
        words += [pause(0, 0)] * (not words[-1].is_pause)
        words = targets.accented(words[::-1], self._accents)
        context = column.describe(words, self._phones, self._vocabulary)
        sounds = targets.predict(self._arrays.weights, context)
        sounds[context[:, column.PHONE] == 0, :, DURATION] = np.log(_COMMA_SECONDS)
        sounds[[0, -1], :, DURATION] = np.log(_EDGE_SECONDS)
        return Script(words, context, sounds)

    def _listed(self, word: WrittenWord) -> Phones:
        by = self.pronouncer
        if word.is_phones:
            return self._given(word.text)
        plain = word.text if same_language(by.language, "vi") else _RARE.sub(_base, word.text)
        by_rule = not _PHONETIC.search(plain) and _scripts(plain) <= self._scripts
        variants = by.look_up(word.text) or (by.pronounce(self._speller.for_rules(plain)) if by_rule else ())
        return phones_of(variants[0], by.alphabet) if variants else ()

    def _given(self, text: str) -> Phones:
        """Phones in the voice's alphabet, or else in IPA."""
        own, strange = self.pronouncer, []
        for by in (own, Pronouncer((), None, "ipa")) if own.alphabet else (own,):
            said = by.read(text)
            known = load(by.alphabet).phone if by.alphabet else lambda label: f"/{label}/" in self._phones
            if all(map(known, said.labels)):
                return phones_of(said, by.alphabet)
            strange += [label for label in said.labels if not known(label)]
        raise UsageError(f"{excerpt(strange[0])} in [[{text}]] is no phone of {own.alphabet or 'the voice'}")

    def _voiced(self, word: WrittenWord, following: str) -> Phones:
        """The form with a voiced end, where the next sound gives a Czech word that. Otherwise nothing."""
        by, classes = self.pronouncer, classes_of(following)
        gives_voice = {"voiced", "obstruent"} <= classes and following[0] not in "vr"
        keeps_voice = {"voiced", "consonant"} <= classes and word.text.lower() in _PREPOSITIONS
        if word.is_phones or not (gives_voice or keeps_voice):
            return ()
        others = (form for said in by.pronounce(word.text)[:1] for form in by.in_context(said))
        forms = (phones_of(said, by.alphabet) for said in others)
        return next((form for form in forms if "voiced" in classes_of(form[-1].ipa)), ())

    def _available(self, form: Phones, omissions: Omissions) -> Phones:
        """The word in phones that the voice has, or nothing if one has no likeness among them."""
        phones = []
        for phone in form:
            if phone.ipa in self._phones:
                phones.append(phone)
                continue
            others = self._nearest.write([Sound(phone.ipa)]) if load("ipa").phone(phone.ipa) else ()
            if not (others or phone.ipa == "ʔ") or not self._phones.keys() >= {*others}:
                return ()
            said = f"[{' '.join(others)}]" if others else "nothing"
            omissions.phones[f"{said} for [{phone.ipa}]"] += 1
            phones += [SpokenPhone(other, phone.stress * is_syllabic(other)) for other in others]
        return tuple(phones) if any(phone.ipa != "ʔ" for phone in phones) else ()  # A closure alone is silence.


def _base(letter: re.Match[str]) -> str:
    return unicodedata.normalize("NFD", letter[0])[0]


def _scripts(text: str) -> set[str]:
    """
    >>> sorted(_scripts("Žluť 3 да"))
    ['CYRILLIC', 'LATIN']
    """
    plain = unicodedata.normalize("NFKD", text)
    return {unicodedata.name(letter, "?").split()[0] for letter in plain if letter.isalpha()} - {"MODIFIER"}
