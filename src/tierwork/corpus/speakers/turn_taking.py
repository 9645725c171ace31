"""Telling speakers' tiers from others by what they hold, where their names fit no role."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate, combinations
from typing import NamedTuple

from tierwork.base.names import fold
from tierwork.corpus.speakers.identity import speaker_key
from tierwork.corpus.speakers.tier_names import ALSO_FIRST_NAMES, real_speaker
from tierwork.model.tier import Tier
from tierwork.phonetics.markup import Markup, tokenise
from tierwork.phonetics.markup.conventions import event_types

SAME_BOUNDARY = 0.03
"""The seconds by which two boundaries may differ and still be one."""
NESTED = 0.9
"""The share of a tier's time that must lie within another tier's items, for it to take no turns of its own."""

_ABOUT_SPEECH = re.compile(
    r"notes?|notas?|notiz(en)?|comment(s|ary|aires?|arios?)?|kommentare?|remarks?|anmerkung(en)?|memo|misc|meta(data)?"
    r"|translations?|transl|traduction|traducci[oó]n|[uü]bersetzung|ft[a-z]?|gloss(es)?|gls|pos|morph(eme)?s?|syntax"
    r"|noises?|background|events?|sounds?|music|laugh(s|ter)|non(speech|verbal)|silences?|pauses?|overlaps?|errors?"
    r"|topics?|sections?|tasks?|themes?|scenes?|context|activity|style|markers?|codes?|coding|language|emotions?"
    r"|gestures?|hands?|gaze|syllables?|tones?|breaks?|prosody|ipa|phonetic|kan|ref|segnum|confidence"
    r"|transcribers?|annotators?|redactions?|disagreements"
)
_ANY_TEXT = re.compile(
    r"default|text|transcri\w+|trans|ortho?(graph\w+)?|speech|phrases?|sentences?|utterances?|turns?|tier|tx"
)
_BACK_CHANNEL = re.compile(
    r"m+h*m*|h+m+|[uae]+h+m*|[ue]r?m+|aha|huh|hu|o+h*|ok(ay)?|yeah?|ye[sp]|yup|no(pe)?|right|sure|really|wow|well|i|see"
    r"|true|exactly|good|j[ao]+|nein|nee|genau|oui|ouais|non|s[ií]|sim|claro|vale|ano|tak|да|ага|угу|うん|はい|嗯|对"
)
_UNSPACED = re.compile(r"[\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]{4}")
"""A stretch of a script that is written without blanks, which is too long to be a usual word."""


@dataclass
class SpeechTiers:
    """The positions of the tiers that hold someone's speech, and of those that may."""

    speech: list[int] = field(default_factory=list)
    rivals: tuple[int, int] | None = None
    """Two tiers of running text that could be two speakers, or two versions of one. Then there is no `speech`."""
    passed_over: list[int] = field(default_factory=list)
    """Tiers that lie within other speakers' turns, and could be a speaker's or be labels."""
    others: tuple[int, ...] = ()
    """Beside `rivals`, the tiers that take turns with them."""


class _Turn(NamedTuple):
    """An item that holds words."""

    start: float
    end: float
    words: tuple[str, ...]
    is_phrase: bool


class _TierText:
    """The items of a tier that hold words, in order of time."""

    def __init__(self, position: int, tier: Tier, markup: Markup) -> None:
        self.position, self.name = position, tier.name
        self.participant = real_speaker(tier.attrs.get("speaker")) or real_speaker(tier.name.partition("@")[2])
        self.turns = sorted(
            _Turn(start, end, words, _is_phrase(label, words))
            for label, start, end in zip(tier.labels, tier.starts, tier.ends, strict=True)
            if start is not None and end is not None and (words := _words(label, markup))
        )
        self.starts = [turn.start for turn in self.turns]
        self.latest_ends = list(accumulate((turn.end for turn in self.turns), max))
        self.words = [word for turn in self.turns for word in turn.words]

    @property
    def is_running_text(self) -> bool:
        """Whether a third or more of its words stand in phrases."""
        in_phrases = sum(len(turn.words) for turn in self.turns if turn.is_phrase)
        return 3 * in_phrases >= len(self.words)

    @property
    def is_back_channels(self) -> bool:
        """Whether most of its words are those of a listener, such as `mhm` and `yeah`."""
        known = [all(map(_BACK_CHANNEL.fullmatch, word.split("-"))) for word in self.words]
        return 2 * sum(known) > len(known)

    @property
    def is_noises(self) -> bool:
        """Whether most of its labels name a noise and hold little else, as `loud cough` does. An `ah` is speech."""
        names = {name for name, type in event_types("plain").items() if type != "hesitation"}
        noises = [len(turn.words) <= 2 and not names.isdisjoint(turn.words) for turn in self.turns]
        return 2 * sum(noises) > len(noises)

    def during(self, turn: _Turn) -> list[_Turn]:
        """Its turns that overlap another tier's turn."""
        near = self.turns[bisect_right(self.latest_ends, turn.start) : bisect_left(self.starts, turn.end)]
        return [own for own in near if own.end > turn.start]

    def share_within(self, other: "_TierText") -> float:
        """The share of its time during which the other tier has words too."""
        shared = sum(min(a.end, b.end) - max(a.start, b.start) for a in self.turns for b in other.during(a))
        return shared / (sum(turn.end - turn.start for turn in self.turns) or 1.0)

    def shares_boundaries(self, other: "_TierText") -> bool:
        """Whether most of its turns start and end with one of the other tier's."""
        same = [
            any(max(abs(a.start - b.start), abs(a.end - b.end)) <= SAME_BOUNDARY for b in other.during(a))
            for a in self.turns
        ]
        return 2 * sum(same) > len(same)

    def repeats(self, other: "_TierText") -> bool:
        """Whether nearly all its words are in what the other tier has at the same time."""
        found = 0
        for turn in self.turns:
            theirs = {word for each in other.during(turn) for word in each.words}
            found += sum(word in theirs for word in turn.words)
        return found >= NESTED * len(self.words)

    def is_named_after(self, other: "_TierText") -> bool:
        """Whether its name is the other's with something added, as `Ann-en` is."""
        return _name_parts(other.name) < _name_parts(self.name)


@lru_cache(maxsize=1024)
def may_hold_speech(name: str) -> bool:
    """Whether a tier of this name may hold speech, and is not about it as `notes` and `Ann (translation)` are."""
    is_initials = name.isupper() and len(name) <= 3
    return is_initials or name in ALSO_FIRST_NAMES or not any(map(_ABOUT_SPEECH.fullmatch, _name_parts(name)))


def may_name_speaker(name: str) -> bool:
    """Whether a tier's name may be a person's, and is not one for any text, such as `default` or `transcription`."""
    parts = _name_parts(name)
    return bool(parts) and not all(map(_ANY_TEXT.fullmatch, parts))


def find_speech(unnamed: Mapping[int, Tier], named: Mapping[int, Tier], markup: Markup, channels: int) -> SpeechTiers:
    """Which of the `unnamed` tiers hold speech, beside the `named` ones that are known to. Both are by position.

    If two tiers of running text do not take turns and none is `named`, the result has them as `rivals`, and no speech.
    """
    texts = [_TierText(position, tier, markup) for position, tier in unnamed.items()]
    texts = [text for text in texts if text.turns and not text.is_noises]
    if not named and not any(text.is_running_text for text in texts):
        return SpeechTiers()
    texts = [text for text in texts if not _spans_several_speakers(text, texts, channels)]
    speakers = [_TierText(position, tier, markup) for position, tier in named.items()]
    verdict = SpeechTiers()
    # Running text comes first, and a name before the names that are made from it.
    for text in sorted(texts, key=lambda text: (not text.is_running_text, len(_name_parts(text.name)))):
        rival = next((other for other in speakers if not _take_turns(text, other, channels)), None)
        if rival is None:
            speakers.append(text)
            verdict.speech.append(text.position)
        elif _describes(text, rival):
            continue
        elif text.is_running_text and not named:
            first, second = sorted((rival.position, text.position))
            verdict.rivals = verdict.rivals or (first, second)
        elif not text.shares_boundaries(rival):
            verdict.passed_over.append(text.position)
    verdict.speech.sort()
    if verdict.rivals:
        return SpeechTiers(rivals=verdict.rivals, others=tuple(n for n in verdict.speech if n not in verdict.rivals))
    return verdict


def _spans_several_speakers(text: _TierText, texts: list[_TierText], channels: int) -> bool:
    """Whether a tier goes with each of two people's running text, as one translation of a conversation does."""
    if not text.is_running_text:
        return False
    inside = [each for each in texts if each is not text and each.is_running_text and each.shares_boundaries(text)]
    return any(_take_turns(one, other, channels) for one, other in combinations(inside, 2))


def _take_turns(text: _TierText, other: _TierText, channels: int) -> bool:
    """Whether two tiers are plainly the speech of two people.

    Stated participants settle it. Otherwise tiers that share boundaries, or of which one lies within the other and is
    no back-channel, are not.
    """
    if text.participant and other.participant:
        return speaker_key(text.participant) != speaker_key(other.participant)
    if channels > 1 and text.words == other.words and text.is_running_text and not text.is_named_after(other):
        return True  # Two people read the same text at once, each into a microphone.
    if text.shares_boundaries(other) or other.shares_boundaries(text):
        return False
    if text.share_within(other) >= (NESTED if text.is_running_text else 0.5):
        return text.is_back_channels
    return other.share_within(text) < NESTED or other.is_back_channels


def _describes(text: _TierText, other: _TierText) -> bool:
    """Whether a tier plainly says more about the other's speech, as a tier of its single words does."""
    return text.is_named_after(other) or (not text.is_running_text and text.repeats(other))


def _name_parts(name: str) -> set[str]:
    """The words and numbers in a tier's name, folded. A capital starts a new word, as in `AnnNotes`."""
    return set(re.findall(r"[^\W\d_]+|\d+", fold(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", name))))


def _is_phrase(label: str, words: tuple[str, ...]) -> bool:
    """Whether a label has several words, or a long stretch of a script without blanks."""
    return (len(words) > 1 and len(label.split()) > 1) or any(map(_UNSPACED.search, words))


def _words(label: str, markup: Markup) -> tuple[str, ...]:
    """The spoken words of a label that have letters, folded."""
    tokens = tokenise(label, markup)
    return tuple(fold(token.text) for token in tokens if token.spoken and any(map(str.isalpha, token.text)))
