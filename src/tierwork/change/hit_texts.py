"""Finding the text of each hit in the labels of a recording: a whole item, or a word within running text."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tierwork.base.errors import UsageError
from tierwork.base.messages import excerpt
from tierwork.corpus.derived.glossed_words import links_to_timed_words
from tierwork.corpus.derived.punctuation import counterparts
from tierwork.corpus.recording import RecordingReader
from tierwork.corpus.roles import RoleTier
from tierwork.corpus.utterances import covered, utterances_of
from tierwork.index.columns import RowNumbers
from tierwork.index.layers import RAW, Index, layer_key
from tierwork.phonetics.markup import tokenise
from tierwork.query.addresses import ItemFinder
from tierwork.query.catalogue import View


class HitRow(NamedTuple):
    """An item that a query found, in a form that a worker can look up in its recording."""

    layer: str
    """That of its tier, or a role's if it is worked out from running text."""
    position: int
    """Among the recording's rows of that layer."""
    label: str
    role: str | None
    attribute: str | None


class HitText(NamedTuple):
    """The characters from `first` to `stop` of an item's label, or of one of its attributes."""

    tier: int
    item: int
    attribute: str | None
    first: int
    stop: int


def rows_by_recording(index: Index, view: View, rows: RowNumbers) -> dict[str, list[HitRow]]:
    """The distinct rows of a view, by the id of their recording."""
    finder, found = ItemFinder(index, view), dict[str, list[HitRow]]()
    rows, role = np.unique(rows), view.layer.key if view.layer.key in ("utterances", "words", "phones") else None
    for row, label in zip(rows.tolist(), view.labels[rows].tolist(), strict=True):
        layer, own_row = finder.source_of(row)
        recording = int(layer.recording[own_row])
        hit = HitRow(layer.key, own_row - int(layer.first_rows[recording]), label or "", role, view.attribute)
        found.setdefault(index.ids[recording], []).append(hit)
    return found


class HitTexts:
    """Looks hits up in one recording."""

    def __init__(self, reader: RecordingReader) -> None:
        self._reader, self._tiers = reader, reader.annotation.tiers

    def label(self, text: HitText) -> str:
        """The whole label or attribute that a text is part of."""
        tier = self._tiers[text.tier]
        return (tier.item_attrs[text.attribute] if text.attribute else tier.labels)[text.item] or ""

    def of(self, hit: HitRow) -> list[HitText]:
        """Where a hit's text is. A recording's whole transcript may be several items. Raises `UsageError`."""
        if hit.layer == "utterances":
            return [self._whole(part, item) for part, item in self._items_of_transcript()]
        if hit.layer == "words":
            on_tiers = sum(token.spoken for tokens in self._reader.tokens.values() for token in tokens)
            found = self._running_words[hit.position - on_tiers : hit.position - on_tiers + 1]
            if found and found[0]:
                return [found[0]]
            raise UsageError(f"the word {excerpt(hit.label)} is in no label that can be changed")
        item = hit.position
        for position, tier in enumerate(self._tiers):
            if layer_key(tier.name) == hit.layer:
                if item < len(tier):
                    return [self._in_item(hit, position, item)]
                item -= len(tier)
        raise UsageError(f"{hit.layer.removeprefix(RAW)} has changed since the search")

    def in_transcript(self, word: HitText) -> list[HitText]:
        """Where the sentence and the glossed words that go with a word tier's item have the same word."""
        found = self._words_in_transcript.get((word.tier, word.item), [])
        pattern = re.compile(rf"(?<!\w){re.escape(self.text(word))}(?!\w)", re.IGNORECASE)  # Also in `colour-blind`.
        matches = ((each, pattern.search(self.text(each))) for each in found)
        return [each._replace(first=each.first + at.start(), stop=each.first + at.end()) for each, at in matches if at]

    def text(self, text: HitText) -> str:
        """The characters that a text stands for."""
        return self.label(text)[text.first : text.stop]

    @cached_property
    def _words_in_transcript(self) -> dict[tuple[int, int], list[HitText]]:
        """By the positions of a word tier and its item, the places of that word in the running text."""
        reader, found = self._reader, dict[tuple[int, int], list[HitText]]()
        for words in reader.roles.words:
            for wholes, items in self._texts_above(words):
                markup = self._tiers[wholes[0].tier].attrs.get("markup", reader.layout.markup)
                written = [token for whole in wholes for token in tokenise(self.label(whole), markup)]
                places = self._words_in(wholes, [(each.label, each.text if each.spoken else None) for each in written])
                by_token = dict(
                    zip((n for n, each in enumerate(written) if each.spoken and each.text), places, strict=True)
                )
                for old, new in counterparts(written, [reader.tokens[words][item] for item in items]):
                    if place := by_token.get(old):
                        found.setdefault((words.position, items[new]), []).append(place)
        for link in (link for link in links_to_timed_words(reader) if link.kind == "same"):
            for untimed, timed in link.pairs:
                found.setdefault((link.child, timed), []).append(self._whole(RoleTier(link.parent), untimed))
        return found

    def _texts_above(self, words: RoleTier) -> Iterator[tuple[list[HitText], Sequence[int]]]:
        """Each utterance's text with its items on a tier of words, or else the whole transcript with all of them."""
        roles = self._reader.roles
        for part in roles.utterances:
            for item, below in covered(self._reader.annotation, part.position, words.position).items():
                yield [self._whole(part, item)], below
        if roles.transcript and not roles.utterances:
            yield [self._whole(*each) for each in self._items_of_transcript()], range(len(self._tiers[words.position]))

    def _in_item(self, hit: HitRow, position: int, item: int) -> HitText:
        """The text of a hit that is an item of a tier. A word or phone is found without the marks around it."""
        parts = getattr(self._reader.roles, hit.role) if hit.role else ()
        part = next((part for part in parts if part.position == position), RoleTier(position, hit.attribute))
        whole = self._whole(part, item)
        first = self.label(whole).find(hit.label) if hit.role in ("words", "phones") else -1
        return whole if first < 0 else whole._replace(first=first, stop=first + len(hit.label))

    def _whole(self, part: RoleTier, item: int) -> HitText:
        """All of an item's text."""
        text = HitText(part.position, item, part.attribute, 0, 0)
        return text._replace(stop=len(self.label(text)))

    def _items_of_transcript(self) -> list[tuple[RoleTier, int]]:
        """The items that hold the text of a recording which is one utterance."""
        roles = self._reader.roles
        parts = roles.transcript or roles.utterances or roles.words
        return [(part, item) for part in parts for item in range(len(self._tiers[part.position]))]

    @cached_property
    def _running_words(self) -> list[HitText | None]:
        """The text of each word that has no item of its own, in the index's order."""
        found: list[HitText | None] = []
        for utterance in (each for each in utterances_of(self._reader) if not each.spans):
            items = (
                [(RoleTier(utterance.item[0]), utterance.item[1])] if utterance.item else self._items_of_transcript()
            )
            tokens = [(token.label, token.text if token.spoken else None) for token in utterance.tokens]
            found += self._words_in([self._whole(part, item) for part, item in items], tokens)
        return found

    def _words_in(
        self, wholes: Sequence[HitText], tokens: Sequence[tuple[str, str | None]]
    ) -> Iterator[HitText | None]:
        """Follow tokens through the labels that they were cut from, and yield the place of each that is a word."""
        labels, number, done = list(map(self.label, wholes)), 0, 0
        for written, word in tokens:
            places = ((n, labels[n].find(written, done if n == number else 0)) for n in range(number, len(labels)))
            place = next((each for each in places if each[1] >= 0), None)
            if place:
                number, done = place[0], place[1] + len(written)
            if word and place:
                first = place[1] + max(0, written.find(word))
                yield wholes[number]._replace(first=first, stop=first + len(word) if word in written else done)
            elif word:
                yield None
