"""Pauses, the phrases between them, and speakers' turns."""

from functools import cached_property

import numpy as np

from tierwork.corpus.derived.disagreements import DISAGREEMENTS, WITH_SOUND
from tierwork.index.columns import Mask, RowNumbers, Table, TextColumn, numbers
from tierwork.index.layers import RAW, Index, Layer
from tierwork.phonetics.markup import tokenise
from tierwork.phonetics.markup.tokens import TokenType
from tierwork.query.containment import contained, time_keys
from tierwork.query.dominance import Dominance
from tierwork.query.units.layer import DerivedLayer, Seconds, joined_labels, repeats_previous
from tierwork.query.units.speech import SpokenStretches, is_timed

_INSTANT = 0.005
"""The seconds at one end of a gap that a mark must hold to reach into it."""


class SpeechTiming:
    """Works out a corpus's pauses, phrases and turns, and tells `dominance` which words they hold."""

    def __init__(self, index: Index, dominance: Dominance) -> None:
        self._index, self._dominance, self._words = index, dominance, index.layers["words"]
        self.speech = SpokenStretches.of(index)

    @cached_property
    def silences(self) -> Seconds:
        """For each stretch of speech that is a word, the seconds since the word before it in its turn, or else NaN.

        It is also NaN after a word that has no times, and after unclear speech.
        """
        speech, words = self.speech, self._words
        after_untimed = repeats_previous(words.recording, words.speaker.codes) & ~np.roll(is_timed(words), 1)
        is_known = ~speech.takes_turn & np.append(~after_untimed & ~self.follows_unclear, False)[speech.word]
        return np.where(is_known, np.round(np.maximum(speech.start - speech.previous_end, 0), 9), np.nan)

    @cached_property
    def _after_pause(self) -> Mask:
        """For each stretch of speech, whether a pause comes before it."""
        return self.silences >= self._index.corpus.study.least_pause

    @cached_property
    def follows_unclear(self) -> Mask:
        """For each word, whether unclear speech, such as `<unk>`, lies between it and the word before in its turn."""
        speech, found = self.speech, np.zeros(len(self._words), bool)
        rows = np.flatnonzero(~speech.takes_turn & (speech.word >= 0) & (speech.previous_end < speech.start))
        gaps = self._gaps_before(rows)
        found[speech.word[rows]] = self._hold("unclear", gaps) | self._have_skipped_sound(gaps)
        return found

    def _have_skipped_sound(self, gaps: Table) -> Mask:
        """For each gap, whether the aligner found sound in it that fits no word."""
        marks, found = self._index.layers.get(RAW + DISAGREEMENTS), np.zeros(len(gaps["start"]), bool)
        if marks is None:
            return found
        has_sound = marks.text().where([label in WITH_SOUND for label in marks.text().values])
        everywhere = np.ones(len(self._index.recordings), bool)
        around, within = contained(DerivedLayer("pauses", gaps, self._index), marks, everywhere)
        found[around[has_sound[within]]] = True
        # A mark may take in the word beside its sound, and then holds only one end of the gap.
        start, end = numbers(gaps, "start"), numbers(gaps, "end")
        for first, last in ((start, start + _INSTANT), (end - _INSTANT, end)):
            ends = DerivedLayer("pauses", gaps | {"start": first, "end": last}, self._index)
            around, within = contained(marks, ends, everywhere)
            found[within[has_sound[around]]] = True
        return found

    @cached_property
    def pauses(self) -> Layer:
        """The gaps between the words of a turn, labelled `filled` if they hold a hesitation, and else `silent`."""
        items = self._gaps_before(np.flatnonzero(self._after_pause))
        labels = TextColumn(self._hold("hesitation", items).astype(np.int8), ["silent", "filled"])
        return DerivedLayer("pauses", items | {"label": labels}, self._index)

    def _gaps_before(self, rows: RowNumbers) -> Table:
        """The gap before each of some stretches of speech."""
        speech = self.speech
        return {
            "recording": speech.recording[rows],
            "speaker": speech.speaker[rows],
            "start": speech.previous_end[rows],
            "end": speech.start[rows],
            "joined": repeats_previous(speech.recording[rows], speech.speaker.codes[rows]),
        }

    @cached_property
    def phrases(self) -> Layer:
        """The runs of a speaker's timed words that no pause and no change of turn parts."""
        speech = self.speech
        rows = np.flatnonzero(speech.word >= 0)
        return self._runs("phrases", rows, (speech.takes_turn | self._after_pause)[rows], in_order_of_time=False)

    @cached_property
    def turns(self) -> Layer:
        """The runs of a speaker's speech, each until someone else speaks in a gap of it, in order of time."""
        speech = self.speech
        return self._runs("turns", np.arange(len(speech.start)), speech.takes_turn, in_order_of_time=True)

    def gaps(self, turns: Layer) -> Seconds:
        """For each turn, the seconds since all earlier turns ended; negative by as long as it overlaps them."""
        order = np.lexsort((turns.start, turns.recording))
        recording, start, end = turns.recording[order], turns.start[order], turns.end[order]
        previous_end = np.roll(np.maximum.accumulate(time_keys(recording, np.nan_to_num(end))).imag, 1)
        gaps = np.empty(len(turns))
        gaps[order] = np.where(repeats_previous(recording), start - np.minimum(previous_end, end), np.nan)
        return np.round(gaps, 9)

    def pause_beside(self, layer: Layer, *, after: bool) -> Seconds:
        """For each item of a layer, the seconds without words just before or `after` it, within its speaker's turn.

        It is 0 inside a word, and NaN at the edge of a turn and for an item that has no timed words.
        """
        speech, words = self.speech, self._words
        are_words = speech.word >= 0
        of_words = np.full(len(words), np.nan)
        of_words[speech.word[are_words]] = (np.roll(self.silences, -1) if after else self.silences)[are_words]
        if layer is words:
            return of_words
        rows, related = self._dominance.related(layer, words)
        is_outermost = np.diff(rows, append=-1) != 0 if after else np.diff(rows, prepend=-1) != 0
        rows, related = rows[is_outermost], related[is_outermost]
        found = np.full(len(layer), np.nan)
        found[rows] = of_words[related]
        uppers, lowers = self._dominance.under(words, layer)
        found[lowers[np.diff(uppers, append=-1) == 0 if after else np.diff(uppers, prepend=-1) == 0]] = 0
        return found

    def _runs(self, role: str, rows: RowNumbers, begins: Mask, *, in_order_of_time: bool) -> Layer:
        """Make a layer with an item for each run of some stretches of speech. `begins` marks each run's first."""
        speech, firsts = self.speech, np.flatnonzero(begins)
        leading = rows[firsts]
        items: Table = {
            "recording": speech.recording[leading],
            "speaker": speech.speaker[leading],
            "start": speech.start[leading],
            "end": np.maximum.reduceat(speech.end[rows], firsts) if len(firsts) else np.zeros(0),
            "label": joined_labels(speech.label[rows], firsts),
        }
        recording, order = speech.recording[leading], np.arange(len(firsts))
        if in_order_of_time:
            order = np.lexsort((speech.start[leading], recording))
        joined = repeats_previous(recording) if in_order_of_time else speech.goes_on[leading]
        items = {name: column[order] for name, column in items.items()} | {"joined": joined}
        layer = DerivedLayer(role, items, self._index)
        if (speech.word[rows] >= 0).all():
            self._dominance.add_links(layer, self._words, (np.argsort(order)[np.cumsum(begins) - 1], speech.word[rows]))
        return layer

    def _hold(self, type: TokenType, gaps: Table) -> Mask:
        """For each gap, whether a tier of words has a token of some type in it."""
        pauses = DerivedLayer("pauses", gaps, self._index)
        index, found = self._index, np.zeros(len(pauses), bool)
        markup, everywhere = index.corpus.layout.markup, np.ones(len(index.recordings), bool)
        for upper, lower, kind in index.links:
            if upper == "words" and kind == "same" and lower.startswith(RAW):
                tier = index.layers[lower]
                types = ({token.type for token in tokenise(label or "", markup)} for label in tier.text().values)
                has_type = tier.text().where([type in each for each in types])
                around, within = contained(pauses, tier, everywhere)
                found[around[has_type[within]]] = True
        return found
