"""The roles and the properties that are worked out when a query asks for them."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from tierwork.index.columns import Column, TextColumn
from tierwork.index.layers import RAW, Index, Layer, durations
from tierwork.query.dominance import Dominance
from tierwork.query.sounds import Sounds
from tierwork.query.units.layer import Seconds, own_or_derived
from tierwork.query.units.lexical import frequencies, listed_columns, listed_stress
from tierwork.query.units.speech import is_timed
from tierwork.query.units.syllables import Syllables, own_syllables
from tierwork.query.units.timing import SpeechTiming


class Implied:
    """What a corpus implies. `sounds` gives those of its phones, and `marked_stress` the stress that they state."""

    def __init__(
        self,
        index: Index,
        dominance: Dominance,
        sounds: Callable[[], Sounds | None],
        marked_stress: Callable[[], TextColumn],
    ) -> None:
        self._index, self._dominance, self._sounds, self._marked_stress = index, dominance, sounds, marked_stress
        self._words, self._phones = index.layers["words"], index.layers["phones"]
        self._roles: dict[str, Layer] = {}

    def role(self, name: str) -> Layer:
        """The layer of `syllables`, `pauses`, `phrases` or `turns`. A recording's own tier of that name comes first."""
        if name == "syllables":
            return self._syllables.layer
        if name not in self._roles:
            own = [self._index.layers[RAW + name]] if RAW + name in self._index.layers else []
            self._roles[name] = own_or_derived(
                name, own, lambda: getattr(self._timing, name), self._index, self._dominance
            )
        return self._roles[name]

    def names(self, layer: Layer) -> list[str]:
        """The properties that `of_item` gives for a layer."""
        return [*self._readers(layer), *(self.listed if layer is self._words else ())]

    def of_item(self, layer: Layer, key: str) -> Column | None:
        """The property `item.KEY` of a layer's items, or None if they have no such property."""
        if layer is self._words and (listed := self.listed.get(key, self.listed.get(key.lower()))) is not None:
            return listed
        read = self._readers(layer).get(key)
        return read() if read else None

    def speakers_rates(self, layer: Layer) -> Seconds:
        """For each item, the syllables in a second of all its speaker's phrases.

        Phrases without a speaker are taken together within each recording.
        """
        phrases = self._timing.phrases
        counts, seconds = self._syllables_in_phrases, durations(phrases.start, phrases.end, phrases.timing)
        totals: dict[str | int, tuple[float, float]] = {}
        for who, count, length in zip(_who(phrases), counts.tolist(), seconds.tolist(), strict=True):
            if count:
                before = totals.get(who, (0, 0.0))
                totals[who] = before[0] + count, before[1] + length
        rates = {who: count / length for who, (count, length) in totals.items() if length}
        return np.array([rates.get(who, np.nan) for who in _who(layer)], float)

    def _readers(self, layer: Layer) -> dict[str, Callable[[], Column]]:
        """By name, the function that works out each property that a layer's items have."""
        readers: dict[str, Callable[[], Column]] = {
            "speech_rate": lambda: self._local_rates(layer),
            "pause_before": lambda: self._timing.pause_beside(layer, after=False),
            "pause_after": lambda: self._timing.pause_beside(layer, after=True),
            "overlapped": lambda: self._overlapped(layer),
        }
        if layer is self._words:
            readers["frequency"] = lambda: frequencies(layer)
        elif layer is self._phones:
            readers |= {"place": lambda: self._syllables.places_of_phones(), "stress": self._stress_of_phones}
        elif layer.name == "turns":
            readers["gap"] = lambda: self._timing.gaps(layer)
        elif layer.name == "syllables" or (layer in own_syllables(self._index) and layer is self._syllables.layer):
            readers |= {"place": self._syllables.places_in_words, "position": self._positions, "stress": self._stress}
        return readers

    @cached_property
    def _timing(self) -> SpeechTiming:
        """The pauses, phrases and turns."""
        return SpeechTiming(self._index, self._dominance)

    @cached_property
    def _syllables(self) -> Syllables:
        """The syllables."""
        return Syllables(self._index, self._dominance, self._sounds())

    @cached_property
    def listed(self) -> dict[str, Column]:
        """The columns of the user's table of words."""
        return listed_columns(self._index.corpus, self._words)

    @cached_property
    def _syllables_in_phrases(self) -> Seconds:
        """How many syllables each phrase has. It is 0 if any of its speech has none labelled."""
        phrases, words = self._timing.phrases, self._words
        syllables = np.bincount(self._dominance.under(words, self._syllables.layer)[0], minlength=len(words))
        phones = self._dominance.under(words, self._phones)[0]
        is_unlabelled = (syllables == 0) & ~np.isin(np.arange(len(words)), phones)
        owners, rows = self._dominance.under(phrases, words)
        is_whole = np.bincount(owners, (is_unlabelled | self._timing.follows_unclear)[rows], len(phrases)) == 0
        return np.asarray(np.bincount(owners, syllables[rows], len(phrases)) * is_whole, float)

    def _local_rates(self, layer: Layer) -> Seconds:
        """For each item, the syllables in a second of the phrase that it lies in, or of the phrases in it."""
        phrases, counts = self._timing.phrases, self._syllables_in_phrases
        rows = related = np.arange(len(layer))
        if layer is not phrases:
            rows, related = self._dominance.related(layer, phrases)
        seconds = (phrases.end - phrases.start) * (counts > 0)
        syllables, lengths = (np.bincount(rows, each[related], len(layer)) for each in (counts, seconds))
        return np.asarray(syllables / np.where(lengths > 0, lengths, np.nan))

    def _overlapped(self, layer: Layer) -> TextColumn:
        """For each item that has times and a speaker, whether someone else speaks during it."""
        start, end = np.nan_to_num(layer.start), np.nan_to_num(layer.end)
        speech = self._timing.speech
        codes = speech.others_speak(layer.recording, layer.speaker, start, end).astype(np.int8)
        is_nobodys = (layer.speaker.codes < 0) & np.isin(layer.recording, speech.recording[speech.speaker.codes >= 0])
        return TextColumn(np.where(is_timed(layer) & ~is_nobodys, codes, -1), ["false", "true"])

    def _positions(self) -> Seconds:
        """For each syllable, its number in its word, from 1."""
        words, syllables = self._dominance.under(self._words, self._syllables.layer)
        found = np.full(len(self._syllables.layer), np.nan)
        found[syllables] = np.arange(len(words)) - np.searchsorted(words, words) + 1
        return found

    def _stress(self) -> TextColumn:
        """Each syllable's stress: that of its nucleus, or what lexica say if no phone of its word is marked."""
        layer, nuclei, marked = self._syllables.layer, self._syllables.nuclei, self._marked_stress()
        stated = TextColumn(np.append(marked.codes, -1)[nuclei], marked.values)
        words, syllables = self._dominance.under(self._words, layer)
        is_marked = np.isin(words, words[stated.where([bool(value) for value in stated.values])[syllables]])
        codes = np.full(len(layer), -1)
        codes[syllables[is_marked]] = 0
        found = stated.otherwise(TextColumn(codes, ["none"]))
        if is_marked.all():
            return found
        sounds = self._sounds()
        said = sounds.column(lambda each: getattr(each, "ipa", None)) if sounds else self._phones.text()
        vowels = TextColumn(np.append(said.codes, -1)[nuclei[syllables[~is_marked]]], said.values)
        listed = listed_stress(self._index.corpus, self._words, words[~is_marked], vowels)
        codes = np.full(len(layer), -1)
        codes[syllables[~is_marked]] = listed.codes
        return found.otherwise(TextColumn(codes, listed.values))

    def _stress_of_phones(self) -> TextColumn:
        """The stress of each phone that is a nucleus."""
        stress, nuclei = self._stress(), self._syllables.nuclei
        codes = np.full(len(self._phones), -1)
        codes[nuclei[nuclei >= 0]] = stress.codes[nuclei >= 0]
        return TextColumn(codes, stress.values)


def _who(layer: Layer) -> list[str | int]:
    """Each item's speaker, or else the number of its recording."""
    return [name or number for name, number in zip(layer.speaker.tolist(), layer.recording.tolist(), strict=True)]
