"""How the words of a transcript are said: by the user's lexica, then the corpus's own, then by rule."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from tierwork.base.findings import Finding, StrPath
from tierwork.corpus import layout
from tierwork.corpus.contents import Contents
from tierwork.corpus.layout import Lexica
from tierwork.corpus.template import fill
from tierwork.formats.lexicon import read_lexicon
from tierwork.formats.source import Source
from tierwork.lexicon.listed import Listed, labels_of, listed, same_language
from tierwork.phonetics import espeak
from tierwork.phonetics.alphabet import load
from tierwork.phonetics.markup import classify
from tierwork.phonetics.phoneset import PhoneSet, Sound, sounds_of, unstressed

_JOINTS = re.compile(r"[\s_‐‑-]+")


@dataclass(frozen=True, slots=True)
class Pronunciation:
    """One way to say a word."""

    phones: tuple[str, ...]
    """Symbols without stress marks or digits."""
    stress: tuple[str | None, ...]
    """For each phone `primary`, `secondary` or `none`; None for a consonant, and where stress is not known."""
    labels: tuple[str, ...]
    """The phones with their stress, as the alphabet writes it."""
    source: str
    """A lexicon's name, `rules` or `espeak`."""


@dataclass(frozen=True)
class Pronouncer:
    """Pronounces words in one language and one alphabet; `speaking` gives the one for another language."""

    lexica: tuple[Listed, ...]
    language: str | None
    alphabet: str | None
    """None where the lexica use symbols of their own. No word is then pronounced by rule."""
    markup: str = "plain"
    others: Mapping[str, "Pronouncer"] = field(default_factory=dict)
    """For the corpus's other languages."""
    findings: tuple[Finding, ...] = ()
    """What reading the user's lexica found."""

    def pronounce(self, word: str) -> tuple[Pronunciation, ...]:
        """The variants of a word as a transcript has it, with any marks, likeliest first. None if it is unknown."""
        if word not in self._known:
            self._known[word] = tuple(found for found in self.look_up(word) or self._derived(word) if found.phones)
        return self._known[word]

    def look_up(self, word: str) -> tuple[Pronunciation, ...]:
        """What the first lexicon that has the word says. A filler such as `<unk> spn` has labels but no phones."""
        for spelling in dict.fromkeys((word.strip(), self._bare(word))):
            for lexicon in self.lexica:
                if found := lexicon.find(spelling):
                    return tuple(dict.fromkeys(self._converted(text, lexicon) for text in found))
        return ()

    def read(self, text: str, source: str = "KAN") -> Pronunciation:
        """A pronunciation that is written in this alphabet, such as the label of a `KAN` tier."""
        return self._made(labels_of(text, self.alphabet, spaced=" " in text or "|" in text), source)

    def speaking(self, language: str | None, words: Sequence[str] = ()) -> "Pronouncer":
        """The pronouncer for a recording's language; if it states none, the one whose lexica have most of its words."""
        if language:
            return self.others.get(language.lower(), self)
        if not self.others:
            return self
        return max((self, *self.others.values()), key=lambda each: sum(map(bool, map(each.look_up, words))))

    @cached_property
    def _known(self) -> dict[str, tuple[Pronunciation, ...]]:
        return {}

    @cached_property
    def _phones(self) -> PhoneSet | None:
        used = sum((lexicon.used for lexicon in self.lexica if lexicon.alphabet == self.alphabet), Counter[str]())
        return PhoneSet(self.alphabet, used) if self.alphabet else None

    def _bare(self, word: str) -> str:
        """A spoken word without markup and the punctuation around it. Nothing, for any other token."""
        token = classify(word, self.markup)
        return classify(token.text, "plain").text if token.spoken else ""

    def _converted(self, text: str, lexicon: Listed) -> Pronunciation:
        labels = lexicon.labels(text)
        if not labels:
            return Pronunciation((), (), tuple(text.split()), lexicon.name)
        if lexicon.alphabet and lexicon.alphabet != self.alphabet and self._phones:
            labels = self._phones.write(filter(None, sounds_of(labels, load(lexicon.alphabet))))
        return self._made(labels, lexicon.name)

    def _made(self, labels: tuple[str, ...], source: str) -> Pronunciation:
        if self.alphabet is None:
            return Pronunciation(labels, (None,) * len(labels), labels, source)
        alphabet = load(self.alphabet)
        stress = tuple(sound and sound.stress for sound in sounds_of(labels, alphabet))
        return Pronunciation(tuple(unstressed(label, alphabet) for label in labels), stress, labels, source)

    def _derived(self, word: str) -> tuple[Pronunciation, ...]:
        bare = self._bare(word)
        if len(parts := _JOINTS.split(bare)) > 1 and all(found := [self.look_up(part) for part in parts]):
            return (self._made(tuple(label for each in found for label in each[0].labels), found[0][0].source),)
        if not (bare and self._phones and self.language):
            return ()
        source, variants = _by_rule(bare, self.language)
        return tuple(dict.fromkeys(self._made(self._phones.write(sounds), source) for sounds in variants))


def _by_rule(word: str, language: str) -> tuple[str, list[list[Sound]]]:
    return "espeak", [espeak.pronounce(word, language)] if espeak.is_installed() else []


def pronouncer_for(
    contents: Contents | None,
    lexica: Iterable[StrPath] = (),
    language: str | None = None,
    *,
    alphabet: str | None = None,
) -> Pronouncer:
    """The pronouncer for a corpus, or for loose words, with the user's lexica before the corpus's own.

    Unless one is named, the alphabet is that of the corpus's lexicon, the user's first lexicon, the layout, or IPA.
    """
    spoken = Counter(
        g.attrs["language"].lower() for g in (contents.groups.values() if contents else ()) if g.attrs.get("language")
    )
    languages: list[str | None] = [language.lower()] if language else [*(name for name, _ in spoken.most_common())]
    expected = layout.listed(contents.layout.alphabet) if contents else ()
    read = [(path, read_lexicon(Source.open(path, encoding=contents and contents.layout.encoding))) for path in lexica]
    users = [listed(os.path.basename(path), lexicon, expected, language) for path, lexicon in read]
    made = []
    for each in languages or [None]:
        native = [name for name in expected if same_language(each, load(name).notation.language)] or expected
        own = (
            [listed(name, contents.shelf.lexica[name], native, each) for name in _own(contents, each)]
            if contents
            else []
        )
        target = alphabet or next((lexicon.alphabet for lexicon in (*own, *users)), (*native, "ipa")[0])
        each = each or (load(target).notation.language or None if target else None)
        made.append(Pronouncer((*users, *own), each, target, contents.layout.markup if contents else "plain"))
    findings = tuple(finding for _, lexicon in read for finding in lexicon.findings)
    return replace(made[0], others={each.language or "": each for each in made[1:]}, findings=findings)


def _own(contents: Contents, language: str | None) -> list[str]:
    stated = {
        fill(kind.name, fields) or kind.name: fields.get("language")
        for _, kind, fields in contents.others
        if isinstance(kind, Lexica)
    }
    return [name for name in contents.shelf.lexica if not stated[name] or same_language(stated[name], language)]
