"""Deciding what to mask in one recording's audio, and what to replace on each of its tiers."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import accumulate
from math import inf

from tierwork.change.anonymise.names import Names
from tierwork.corpus.derived.automatic import AUTOMATIC
from tierwork.corpus.derived.confidence import SCORES
from tierwork.corpus.derived.disagreements import DISAGREEMENTS
from tierwork.corpus.recording import RecordingReader
from tierwork.corpus.tier_contents import is_numbering, lists_speakers
from tierwork.formats.columns.cells import UNSPACED
from tierwork.model.annotation import Annotation
from tierwork.model.clock import Span
from tierwork.model.hierarchy import items_below
from tierwork.model.tier import Tier

_Place = tuple[int, int]
"""The positions of a tier and of an item in it."""
_NOT_TEXT = frozenset(
    ("speaker", "type", "channel", "confidence", "split", "lang_ref", "joined", "automatic", "sex", "direction")
)
"""The attributes of an item that say nothing of its words."""
_PHONE = "spn"
_LONGEST_WORD = 2.0
"""Seconds. A longer item that has a name is about it, as a topic is, and does not time it."""
_SKIPPED_REACH = 15.0
"""Seconds on both sides of a skipped name that are masked, as far as its sentence reaches."""
_SHORTEST_STEM = 4
"""The letters that the stem of a name needs to be sought by itself. Shorter ones begin other words too."""
_MOST_WORDS_OF_A_NAME = 3
"""Among more words under one mark, those in lower case are redacted there, but are not sought elsewhere."""


class Redaction:
    """Gathers, for the hits of one recording, the stretches to mask and the labels to replace."""

    def __init__(self, reader: RecordingReader, label: str, allowed: Sequence[str]) -> None:
        self._reader, self._label, self._tiers = reader, label, reader.annotation.tiers
        self._names = partial(Names, allowed=allowed)
        self.masks: list[Span] = []
        self.windows: list[Span] = []
        """Those of the masks that are wider than their name, whose own times are not known."""
        self.names: set[str] = set()
        """Those that the hits say."""
        self._hits: dict[tuple[Span, str | None, str | None], set[_Place]] = {}
        """By their window, speaker and name, the items to redact."""
        self._timed_names: dict[Span, int] = {}
        """How many names each masked stretch is known to hold."""
        self._whole: set[_Place] = set()
        self._names_in: dict[_Place, set[str]] = {}
        self._below = cache(lambda upper, lower: items_below(reader.annotation.relations, upper, lower) or {})
        self._above = cache(self._uppers_by_lower)
        self._by_time = cache(lambda position: _ItemsByTime(self._tiers[position]))
        self._is_numbering = cache(lambda position: is_numbering(self._tiers[position]))
        self._lists_speakers = cache(lambda position: lists_speakers(self._tiers[position]))

    def add(self, place: _Place, name: str | None) -> None:
        """Note a hit. It is a `name` in the item's label, or with None the whole item, whatever that says."""
        speaker = self._tiers[place[0]].speaker_at(place[1])
        self._hits.setdefault((self._span(place), speaker, name), set()).add(place)
        self.names |= {name} if name else set()

    def is_gloss(self, position: int) -> bool:
        """Whether a tier labels untimed words one by one. Its labels are no sentences, even if they have blanks."""
        links = self._reader.annotation.relations
        return any(link.kind == "same" and link.child == position and link.parent in self._word_rows for link in links)

    @cached_property
    def _word_rows(self) -> set[int]:
        """The tiers of untimed words or morphemes that divide another tier's items."""
        children = {link.child for link in self._reader.annotation.relations if link.kind == "covers"}
        sentences = {part.position for part in self._reader.roles.utterances}
        return {n for n in children - sentences if self._tiers[n].kind == "symbol" and self._divides_sentences(n)}

    def add_mark(self, place: _Place) -> None:
        """Note a hit that spells no name, such as a gloss or a mark on a tier of its own, as the words it marks."""
        around = self._word_around(place)
        words = around or self._words_within(place)
        for word in words:
            text = re.sub(r"^\W+|\W+$", "", self._text(word))
            self.add(word, text if len(words) <= _MOST_WORDS_OF_A_NAME or not text.islower() else None)
            if around and len(stem := re.split("[-=]", text)[0]) >= _SHORTEST_STEM:
                self.names.add(stem)  # It may have other endings elsewhere.
        if not around:
            self.add(place, "" if words else None)

    def add_unaligned(self, names: Collection[str]) -> None:
        """Note these names wherever the transcript has them and the timed words do not. They may well be said."""
        any_name = self._names(names).found_in
        skipped = [place for place in self._disagreements if any_name(self._spelling(place))]
        sentences = [place for place in self._sentences_above_timed_words if any_name(self._text(place))]
        for place in skipped:
            # The aligner did not find the name, so it may be said anywhere near.
            start, end = self._span(place)
            around = [
                self._span(each) for each in sentences if _lies_within((start, end), self._span(each), strictly=False)
            ]
            for first, last in around or [(0.0, self._reader.seconds or inf)]:
                self.windows.append((max(first, start - _SKIPPED_REACH), min(last, end + _SKIPPED_REACH)))
                self.masks.append(self.windows[-1])
            for name in self._names_among(names, self._spelling(place)):
                times = len(self._names([name]).found_in(self._spelling(place)))
                self._timed_names[start, end] = self._timed_names.get((start, end), 0) + times
                self.add(place, name)
        for place in sentences:
            within = self._overlapping(self._span(place), self._tiers[place[0]].speaker_at(place[1]))
            timed = " ".join(map(self._spelling, within))
            if len(any_name(self._text(place))) > len(any_name(timed)):
                for name in self._names_among(names, self._text(place)):
                    found = self._names([name]).found_in
                    if len(found(self._text(place))) > len(found(timed)):
                        self.add(place, name)

    def _names_among(self, names: Iterable[str], text: str) -> list[str]:
        """Those of the names that a text has."""
        return [name for name in names if self._names([name]).found_in(text)]

    def _spelling(self, place: _Place) -> str:
        """The text of a word, or the words that an aligner skipped there. Any other item has none."""
        if any(part.position == place[0] for part in self._reader.roles.words):
            return self._text(place)
        tier = self._tiers[place[0]]
        return tier[place[1]].attrs.get("spelling", "") if tier.name == DISAGREEMENTS else ""

    @cached_property
    def _sentences_above_timed_words(self) -> list[_Place]:
        """The items of running text, if the recording has its words on a tier, which may lack some."""
        roles = self._reader.roles
        parts = (*roles.utterances, *roles.transcript) if roles.words else ()
        return [(part.position, item) for part in parts for item in range(len(self._tiers[part.position]))]

    def settle(self) -> None:
        """Work out the masks and the labels to replace, once all the hits are noted."""
        for (window, speaker, name), places in self._hits.items():
            self._redact(places, window, speaker, name)
        spoken = {part.position for part in (*self._reader.roles.utterances, *self._reader.roles.transcript)}
        middles = sorted(sum(span) / 2 for span, count in self._timed_names.items() for _ in range(count))
        for place, names in self._names_in.items():
            start, end = span = self._span(place)
            timed = bisect_right(middles, end) - bisect_left(middles, start)
            if place[0] in spoken and len(self._names(names).found_in(self._text(place))) > timed:
                self.masks.append(span)
                self.windows.append(span)

    def _redact(self, places: set[_Place], window: Span, speaker: str | None, name: str | None) -> None:
        """Redact the hits of one name in one window. With the empty name, the items above are left to other hits."""
        near = set(self._overlapping(window, speaker))
        found, linked = self._names([name or ""]).found_in, {up for each in places for up in self._linked_above(each)}
        with_name = {each for each in near | places | linked if found(self._text(each))}
        with_name = set(filter(self._may_say_name, with_name))
        single = filter(self._is_one_word, with_name)
        named = {
            each
            for each in single
            if not self._is_timed(each) or _lies_within(self._span(each), window, strictly=False)
        }
        named |= places - with_name
        timed = {self._span(each) for each in named if self._is_timed(each)}
        self.masks += timed or [window]
        # Another labelling of the same word may have other times, and either may be the right one.
        others = (self._span(each) for each in with_name if self._is_timed(each) and self._is_one_word(each))
        self.masks += [(start, end) for start, end in others if end - start <= _LONGEST_WORD]
        is_sentence = bool(name) and not all(map(self._is_one_word, named))
        self.windows += [] if timed and not is_sentence else [window]
        for each in filter(self._is_timed, named & with_name):
            if self._tiers[each[0]].name != DISAGREEMENTS and self._is_smallest(each, timed):
                self._timed_names.setdefault(self._span(each), 1)

        below = named | {lower for each in named for lower in self._linked_below(each)}
        told = self._linked_tiers({position for position, _ in named}) | {position for position, _ in with_name}
        for span in timed or [window]:
            for each in self._overlapping(span, speaker):
                if self._is_timed(each):
                    is_below = _lies_within(self._span(each), span, strictly=not timed)
                else:  # Without times or links, any item of the window may be the name.
                    is_below = each[0] not in told and not self._is_whole_text(each) and name != ""
                below |= {each} if is_below else set()
        self._whole |= set(filter(self._may_say_name, below))
        self.names |= {self._text(each) for each in below if name and _is_stem(self._text(each), name)}
        if name != "":
            self._redact_above(named | places, timed or {window}, near - below, with_name - below, name)

    def _redact_above(
        self, places: set[_Place], spans: set[Span], near: set[_Place], with_name: set[_Place], name: str | None
    ) -> None:
        """Replace a name in the items that have it, and all the text of the other items above its places and spans."""
        above = {upper for each in places for upper in self._linked_above(each)}
        middles = [sum(span) / 2 for span in spans]
        above |= {
            each
            for each in near
            if self._is_whole_text(each)
            or (self._is_timed(each) and any(self._span(each)[0] <= at <= self._span(each)[1] for at in middles))
        }
        for each in with_name:
            self._names_in.setdefault(each, set()).add(name or "")
        self._whole |= set(filter(self._may_say_name, above - with_name))  # In another spelling or script.

    def _word_around(self, place: _Place) -> list[_Place]:
        """The largest single word of a sentence that an item is, or is linked under; or nothing."""
        words = {part.position for part in self._reader.roles.words}
        sentences = {part.position for part in self._reader.roles.utterances}
        family = [each for each in (place, *self._linked_above(place)) if self._is_one_word(each)]
        uppers = {each: [position for position, _ in self._linked_above(each)] for each in family}
        found = [each for each in family if each[0] in words] or [
            each for each in family if sentences.intersection(uppers[each]) and self._divides_sentences(each[0])
        ]
        sentence = " ".join(self._text(each) for each in self._linked_above(place) if each[0] in sentences)
        # A word and its one gloss are linked alike, and only the word is spelt in the sentence.
        return sorted(
            found, key=lambda each: (not self._names([self._text(each)]).found_in(sentence), len(uppers[each]))
        )[:1]

    def _is_one_word(self, place: _Place) -> bool:
        """Whether an item is a word. One on a tier of words may have blanks, as a first and a last name do."""
        return place[0] in self._word_rows or not _has_several_words(self._text(place))

    def _divides_sentences(self, position: int) -> bool:
        """Whether some utterance has several of a tier's items under it, as it has words and not translations."""
        parts = self._reader.roles.utterances
        return any(len(items) > 1 for part in parts for items in self._below(part.position, position).values())

    def _words_within(self, place: _Place) -> list[_Place]:
        """The words that are linked under an item, or that share most of their time or of its time with it."""
        words, span = {part.position for part in self._reader.roles.words}, self._span(place)
        near = self._overlapping(span, self._tiers[place[0]].speaker_at(place[1])) if self._is_timed(place) else ()
        timed = [
            each
            for each in filter(self._is_timed, near)
            if _lies_within(self._span(each), span, strictly=False)
            or _lies_within(span, self._span(each), strictly=False)
        ]
        return [each for each in {*self._linked_below(place), *timed} if each[0] in words and self._text(each).strip()]

    @cached_property
    def _disagreements(self) -> list[_Place]:
        """The places where an aligner found the text not to fit."""
        tiers = [
            n for n, tier in enumerate(self._tiers) if tier.name == DISAGREEMENTS and "spelling" in tier.item_attrs
        ]
        return [(n, item) for n in tiers for item in range(len(self._tiers[n]))]

    def _is_smallest(self, place: _Place, spans: set[Span]) -> bool:
        """Whether none of some other spans lies within an item's."""
        return not any(_lies_within(span, self._span(place), strictly=True) for span in spans)

    def _may_say_name(self, place: _Place) -> bool:
        """Whether an item is more than a number in a series, or the label of a speaker's turn."""
        tier = self._tiers[place[0]]
        return not (self._lists_speakers(place[0]) or self._is_numbering(place[0]) or tier.name in (*SCORES, AUTOMATIC))

    def _linked_tiers(self, positions: set[int]) -> set[int]:
        """These tiers, and those that links put above or below them."""
        tiers = range(len(self._tiers))
        return {n for n in tiers for own in positions if n == own or self._below(own, n) or self._below(n, own)}

    def applied(self, stated: Annotation) -> Annotation:
        """The recording's tiers as its files state them, with the labels and attributes replaced."""
        phones = {part.position for part in self._reader.roles.phones}
        cells = {n: _cells_of(stated.tiers[n]) for n, _ in (*self._whole, *self._names_in)}
        for (position, item), names in self._names_in.items():
            for column in cells[position].values():
                if text := column[item]:
                    column[item] = self._names(names).replaced(text, self._label)
        for position, item in self._whole:
            for column in cells[position].values():
                if (column[item] or "").strip():
                    column[item] = _PHONE if position in phones else self._label
        tiers = list(stated.tiers)
        for position, columns in cells.items():
            labels = tuple(label or "" for label in columns.pop(None))
            attrs = {name or "": tuple(column) for name, column in columns.items()}
            tiers[position] = replace(
                tiers[position], labels=labels, item_attrs={**tiers[position].item_attrs, **attrs}
            )
        return replace(stated, tiers=tuple(tiers))

    def _text(self, place: _Place) -> str:
        """An item's label, or the attribute that a role reads in its place."""
        tier, roles = self._tiers[place[0]], self._reader.roles
        attribute = next((p.attribute for p in (*roles.words, *roles.utterances) if p.position == place[0]), None)
        return (tier.item_attrs[attribute] if attribute else tier.labels)[place[1]] or ""

    def _span(self, place: _Place) -> Span:
        """An item's times, or its window, or else the whole recording."""
        tier = self._tiers[place[0]]
        start, end = tier.starts[place[1]], tier.ends[place[1]]
        return start or 0.0, (self._reader.seconds or inf) if end is None else end

    def _is_timed(self, place: _Place) -> bool:
        """Whether an item has times, and not only a window."""
        return self._tiers[place[0]].timing_at(place[1]) in ("own", "derived") and not self._is_whole_text(place)

    def _is_whole_text(self, place: _Place) -> bool:
        """Whether an item is about the whole recording, as its transcript or translation is."""
        return self._tiers[place[0]].attrs.get("scope") == "recording"

    def _overlapping(self, span: Span, speaker: str | None) -> Iterator[_Place]:
        """The items that may lie in a span, except those of another speaker."""
        for position, tier in enumerate(self._tiers):
            for item in self._by_time(position).during(*span):
                if not speaker or tier.speaker_at(item) in (None, speaker):
                    yield position, item

    def _linked_below(self, place: _Place) -> Iterator[_Place]:
        """The items that links put under an item, or make the same as it."""
        for position in (n for n in range(len(self._tiers)) if n != place[0]):
            yield from ((position, item) for item in self._below(place[0], position).get(place[1], ()))

    def _linked_above(self, place: _Place) -> Iterator[_Place]:
        """The items that links put over an item."""
        for position in (n for n in range(len(self._tiers)) if n != place[0]):
            yield from ((position, item) for item in self._above(position, place[0]).get(place[1], ()))

    def _uppers_by_lower(self, upper: int, lower: int) -> dict[int, list[int]]:
        """For each item of the tier `lower`, those of the tier `upper` that it is under."""
        found: dict[int, list[int]] = {}
        for item, below in self._below(upper, lower).items():
            for each in below:
                found.setdefault(each, []).append(item)
        return found


class _ItemsByTime:
    """Finds the items of a resolved tier that lie in a stretch of time. One without times lies in all."""

    def __init__(self, tier: Tier) -> None:
        spans = zip(tier.starts, tier.ends, strict=True)
        self._rows = sorted((start or 0.0, inf if end is None else end, n) for n, (start, end) in enumerate(spans))
        self._starts = [start for start, _, _ in self._rows]
        self._latest_ends = list(accumulate((end for _, end, _ in self._rows), max))

    def during(self, start: float, end: float) -> Iterator[int]:
        """The items that overlap a stretch, and the points in it."""
        for first, last, item in self._rows[bisect_left(self._latest_ends, start) : bisect_right(self._starts, end)]:
            if (first < end and start < last) or start <= first == last <= end or first <= start == end <= last:
                yield item


def _cells_of(tier: Tier) -> dict[str | None, list[str | None]]:
    """A tier's labels, under None, and those of its attributes that may hold text."""
    attrs = {name: list(column) for name, column in tier.item_attrs.items() if name not in _NOT_TEXT}
    return {None: list(tier.labels), **attrs}  # type: ignore[dict-item]


def _has_several_words(label: str) -> bool:
    """Whether a label is more than a word."""
    return bool(re.search(r"\w\W*\s\W*\w", label)) or len(UNSPACED.findall(label)) > 4


def _is_stem(label: str, name: str) -> bool:
    """Whether a label under a name is its stem or its lemma, which is then a name too."""
    return (
        len(label) > 3
        and label[0] == name[0]
        and name.casefold().startswith(label.casefold()[: max(4, len(label) - 1)])
    )


def _lies_within(span: Span, other: Span, *, strictly: bool) -> bool:
    """Whether most of a span lies in another. `strictly`, it must also be the shorter of the two."""
    shared, length = min(span[1], other[1]) - max(span[0], other[0]), span[1] - span[0]
    return shared >= 0.6 * length and not (strictly and length >= other[1] - other[0])
