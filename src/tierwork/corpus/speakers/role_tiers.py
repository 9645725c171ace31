"""The tiers of each role in a recording that has tiers for its speakers, an overlay or roles chosen by the user."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate

from tierwork.base.arguments import listed
from tierwork.corpus.derived.confidence import SCORES
from tierwork.corpus.derived.disagreements import DISAGREEMENTS
from tierwork.corpus.layout.schema import Roles
from tierwork.corpus.roles import OF_IMPLIED_UNITS, OVERFLOW, ROLES, RoleTier, RoleTiers, can_play, holds_single_words
from tierwork.corpus.speakers.by_tier import aligned_speaker, exported_speakers, tier_speakers
from tierwork.corpus.speakers.identity import Spellings, speaker_key
from tierwork.corpus.speakers.tier_names import (
    NAME_ALONE,
    NameMatch,
    headings_of,
    matching_tiers,
    real_speaker,
)
from tierwork.corpus.speakers.turn_taking import NESTED, SpeechTiers, find_speech, may_hold_speech, may_name_speaker
from tierwork.corpus.tier_contents import content_of, is_numbering
from tierwork.model.relation import Relation
from tierwork.model.tier import Tier
from tierwork.phonetics.markup import Markup

_IN_OVERLAYS = {role: (role, f"{{speaker}} - {role}") for role in ROLES}
"""The names by which an overlay's tiers take a role in any layout."""
_TYPES_ABOUT_SPEECH = ("description", "annotation", "link")
"""The types by which EXMARaLDA says that a tier is no transcription."""


def find_role_tiers_by_speaker(
    tiers: Sequence[Tier],
    roles: Roles,
    overlaid: Mapping[str, int],
    relations: Sequence[Relation],
    markup: Markup,
    channels: int,
    speaker: str | None,
) -> RoleTiers:
    """Find each speaker's tiers for each role, where the quick path of `find_role_tiers` does not apply."""
    chooser = _RoleChooser(tiers, roles, overlaid, relations, speaker)
    own_words, words = chooser.choose("words")
    _, phones = chooser.choose("phones")
    _, transcript = chooser.choose("transcript")
    _, canonical = chooser.choose("canonical")
    _, tones = chooser.choose("tones")
    _, utterances = chooser.choose("utterances", taken=(*own_words, *words))
    guessed = SpeechTiers()
    if roles.guess:
        if relations:
            utterances, own_words = _with_subdivisions(chooser, utterances, own_words)
            words = chooser.with_overlays("words", own_words)
        utterances = utterances or _sentences_above(chooser, own_words, (*phones, *transcript, *canonical, *tones))
        others = (*utterances, *own_words, *words, *phones, *transcript, *canonical, *tones)
        transcript = tuple(role_tier for role_tier in transcript if role_tier not in utterances)
        if len({role_tier.position for role_tier in others}) < len(tiers):
            own = [role_tier for role_tier in (*own_words, *words) if not overlaid.get(tiers[role_tier.position].name)]
            guessed = _guess_speech_tiers(chooser, utterances, own, others, transcript, markup, channels)
            utterances += tuple(RoleTier(position) for position in guessed.speech)
            transcript = () if guessed.speech else transcript
        utterances = _with_overflow(tiers, utterances)
    found = (utterances, words, phones, transcript, canonical, tones)
    if chooser.speakers:
        found = tuple(map(chooser.with_speakers, found))  # type: ignore[assignment]
    replaced = tuple([role_tier for role_tier in own_words if role_tier not in words])
    return RoleTiers(*found, replaced, chooser.speakers, guessed.rivals, tuple(guessed.passed_over), guessed.others)


class _RoleChooser:
    """Finds the tiers of one role after another, by their names."""

    def __init__(
        self,
        tiers: Sequence[Tier],
        roles: Roles,
        overlaid: Mapping[str, int],
        relations: Sequence[Relation],
        speaker: str | None,
    ) -> None:
        self._speaker = speaker
        self.tiers, self.roles, self.overlaid, self.relations = tiers, roles, overlaid, relations
        self._headings = headings_of(tiers)
        self.named: dict[int, str] = {}
        """By position, the speaker that a pattern finds in a tier's name."""
        self._lanes: dict[int, str] = {}
        self._by_role: set[int] = set()
        """The overlays' tiers that are named after a role."""
        self._fitted: set[int] = set()
        """The tiers that fit a role's pattern."""
        self._chosen: set[int] = set()
        """The tiers that the user has named for a role, which no other role takes."""
        self._matches = {role: self._matching(role) for role in ("words", "phones", "utterances")}
        self.speakers: list[str | None] = []
        self.name_speakers({})

    def _matching(self, role: str) -> list[tuple[str, Sequence[NameMatch]]]:
        """The patterns that tiers fit, in order, with those tiers. Notes the speakers that they name.

        Tiers of overlays that have the role's usual names come first. The tiers are also noted as having fitted.
        """
        found: list[tuple[str, Sequence[NameMatch]]] = []
        if self.overlaid:
            for template, fitting in matching_tiers(self._headings, _IN_OVERLAYS[role]):
                theirs = [m for m in fitting if not m.attribute and self.tiers[m.position].name in self.overlaid]
                self._by_role.update(match.position for match in theirs)
                found.append((template, theirs))
        found += matching_tiers(self._headings, listed(getattr(self.roles, role)))
        for index, (template, matches) in enumerate(found):
            if template == NAME_ALONE:
                matches = [match for match in matches if self._is_free(match.position)]
                found[index] = template, matches
            for position, _, speaker in matches:
                self._fitted.add(position)
                if role in self.roles.together:
                    self._chosen.add(position)
                if speaker:
                    self.named.setdefault(position, speaker)
        return found

    def _is_free(self, position: int) -> bool:
        """Whether a tier may be named after its speaker alone: it fits no role, and is no aligner's and no part."""
        name = self.tiers[position].name
        is_added = name in (*SCORES, DISAGREEMENTS)
        return not is_added and position not in self._fitted and all(link.child != position for link in self.relations)

    def name_speakers(self, more: Mapping[int, str]) -> None:
        """Work out whose each tier is, now that `more` tiers are known to be named after their speakers."""
        self.named |= more
        if not self.named and not any("speaker" in tier.attrs for tier in self.tiers):
            return
        named = dict(self.named)
        aligned = [position for position in named if position in self._by_role]
        if aligned:
            known = self._own_speakers()
            originals = exported_speakers({named[position] for position in aligned}, known.values())
            for position in aligned:
                name = named.pop(position)
                speaker = originals.get(name) or aligned_speaker(name, known)
                if speaker != name and name not in originals:
                    self._lanes[position] = self.named[position]
                else:
                    self._lanes.pop(position, None)
                if speaker:
                    named[position] = speaker
        spellings = Spellings(self._speaker)
        spellings.in_tiers(self.tiers)  # The spellings that items have come before those of an overlay's names.
        self.speakers = list(map(spellings.of, tier_speakers(self.tiers, self.relations, named)))

    def name_after_tiers(self, positions: Sequence[int]) -> None:
        """Take the names of these tiers for their speakers, unless they have participants.

        A tier with any text's name, such as `sentence`, is someone's only beside a tier with a person's. It is then the
        recording's own speaker's, if there is one.
        """
        tiers = {n: self.tiers[n] for n in positions if n not in self.named}
        names = {n: tier.name.rpartition("@")[2].strip() for n, tier in tiers.items()}
        stated = {n for n, tier in tiers.items() if real_speaker(tier.attrs.get("speaker")) and "@" not in tier.name}
        people = {n: name for n, name in names.items() if n not in stated and may_name_speaker(name)}
        rest = [n for n in names if n not in stated and n not in people]
        if people and len(rest) == 1:
            people[rest[0]] = self._speaker or names[rest[0]]
        self.name_speakers(people)

    def _own_speakers(self) -> dict[str, str]:
        """By `speaker_key`, everyone who is named otherwise than in the name of an overlay's role tier."""
        names: set[str | None] = {name for position, name in self.named.items() if position not in self._by_role}
        for tier in self.tiers:
            names.update(tier.item_attrs.get("speaker", ()), [tier.attrs.get("speaker")])
        return {speaker_key(name): name for name in sorted(filter(None, names))}

    def speaker_of(self, role_tier: RoleTier) -> str | None:
        """The speaker whom a tier belongs to, or None."""
        return self.speakers[role_tier.position] if self.speakers else None

    def with_speakers(self, role_tiers: tuple[RoleTier, ...]) -> tuple[RoleTier, ...]:
        """The tiers with their speakers filled in. A role's only tier gets one only if its name holds it."""
        if len(role_tiers) == 1 and role_tiers[0].position not in self.named:
            return role_tiers
        return tuple(
            role_tier._replace(speaker=self.speaker_of(role_tier), lane=self._lanes.get(role_tier.position))
            for role_tier in role_tiers
        )

    def choose(self, role: str, taken: Sequence[RoleTier] = ()) -> tuple[tuple[RoleTier, ...], tuple[RoleTier, ...]]:
        """The role's tiers by the layout's names, and those that it has once the overlays' have taken their places."""
        matching = self._matches.get(role)
        if matching is None:
            matching = list(matching_tiers(self._headings, listed(getattr(self.roles, role))))
        if not matching:
            return (), ()
        unavailable = self._by_role
        if role not in self.roles.together:
            unavailable = unavailable | self._chosen | {role_tier.position for role_tier in taken}
        usable = [self._usable(role, matches, unavailable.__contains__) for _, matches in matching]
        own = self._all_chosen(role, usable) if role in self.roles.together else self._first_for_each_speaker(usable)
        return own, self.with_overlays(role, own)

    def _usable(self, role: str, matches: Iterable[NameMatch], is_unavailable: Callable[[int], bool]) -> list[RoleTier]:
        """Those of the matching tiers that are available and hold what the role needs.

        Tiers of words count only if their items are single words, unless the layout takes them `together`.
        """
        role_tiers = [
            RoleTier(position, attribute)
            for position, attribute, _ in matches
            if can_play(self.tiers[position], role) and not is_unavailable(position)
        ]
        if role_tiers and role == "words" and role not in self.roles.together:
            return role_tiers if holds_single_words([role_tier.of(self.tiers) for role_tier in role_tiers]) else []
        return role_tiers

    def _all_chosen(self, role: str, by_pattern: list[list[RoleTier]]) -> tuple[RoleTier, ...]:
        """Every tier that the user chose. Tiers of utterances that were chosen side by side are speakers' tiers."""
        role_tiers = tuple(dict.fromkeys(role_tier for role_tiers in by_pattern for role_tier in role_tiers))
        if role == "utterances" and len(listed(self.roles.utterances)) > 1:
            self.name_after_tiers([role_tier.position for role_tier in role_tiers])
        return role_tiers

    def _first_for_each_speaker(self, by_pattern: list[list[RoleTier]]) -> tuple[RoleTier, ...]:
        """Choose a role's tiers: for each speaker those of the first pattern that fits, and a tier for everyone.

        Where the speakers' tiers and the one for everyone repeat each other, only one kind is kept: the one that holds
        more or, without times, whose pattern comes first. If no speakers are known, just the first tier is chosen.
        """
        if not self.speakers:
            return next(((role_tiers[0],) for role_tiers in by_pattern if role_tiers), ())
        named: list[RoleTier] = []
        plain: list[RoleTier] = []
        is_plain_first = False
        for role_tiers in filter(None, by_pattern):
            before = {self.speaker_of(role_tier) for role_tier in (*named, *plain)}
            distinct: dict[tuple[str | None, str | None], RoleTier] = {}
            for role_tier in role_tiers:
                if self.speaker_of(role_tier) is None or self.speaker_of(role_tier) not in before:
                    whose = self.speaker_of(role_tier), self.named.get(role_tier.position)
                    if whose not in distinct or self._is_better(role_tier, distinct[whose]):
                        distinct[whose] = role_tier
            if any(role_tier.position in self.named for role_tier in role_tiers):
                named += [role_tier for role_tier in distinct.values() if role_tier not in named]
            elif not plain:
                plain, is_plain_first = list(distinct.values()), not named
        if not (named and plain):
            return tuple(named or plain)
        # A tier for everyone may repeat the speakers' tiers, or hold what they lack.
        for_all, for_each = ([role_tier.of(self.tiers) for role_tier in role_tiers] for role_tiers in (plain, named))
        if not all(tier.is_timed for tier in (*for_all, *for_each)):
            return tuple(plain if is_plain_first else named)
        if _share_during(for_all, for_each) >= NESTED:
            return tuple(named)
        return tuple(plain if _share_repeated(for_each, for_all) >= NESTED else sorted(plain + named))

    def _is_better(self, later: RoleTier, earlier: RoleTier) -> bool:
        """Whether a speaker's later tier takes a role from an earlier one whose name fits as well.

        It does if it is far fuller, as one of FLEx's writing systems may be, or if only it has times.
        """
        ours, theirs = later.of(self.tiers), earlier.of(self.tiers)
        letters, their_letters = (sum(map(len, tier.labels)) for tier in (ours, theirs))
        has_times = (ours.kind, theirs.kind) == ("interval", "symbol") and holds_single_words([theirs])
        return letters > 2 * their_letters or (has_times and 2 * letters > their_letters)

    def with_overlays(self, role: str, own: tuple[RoleTier, ...]) -> tuple[RoleTier, ...]:
        """The role's tiers after each overlay in turn.

        An overlay with a tier for everyone replaces all the tiers before it. One with tiers for some speakers replaces
        theirs, and any tier that was for everyone.
        """
        if not self.overlaid or role not in ROLES:
            return own
        matches = matching_tiers(self._headings, _IN_OVERLAYS[role])
        added = [
            role_tier for _, its in matches for role_tier in self._usable(role, its, lambda n: n not in self._by_role)
        ]
        by_overlay: dict[int, list[RoleTier]] = {}
        role_tiers = []
        for role_tier in (*own, *added):
            name = self.tiers[role_tier.position].name
            if name in self.overlaid and (role_tier in added or role_tier.position in self.named):
                by_overlay.setdefault(self.overlaid[name], []).append(role_tier)
            else:
                role_tiers.append(role_tier)
        for number, theirs in sorted(by_overlay.items()):
            speakers = {self.speaker_of(role_tier) for role_tier in theirs}
            is_for_everyone = any(
                role_tier.position not in self.named and not self.speaker_of(role_tier) for role_tier in theirs
            )
            if is_for_everyone and (number or not any(role_tier.position in self.named for role_tier in role_tiers)):
                role_tiers = []
            kept = [role_tier for role_tier in role_tiers if self.speaker_of(role_tier) not in {None, *speakers}]
            role_tiers = kept + theirs
        return tuple(sorted(role_tiers, key=lambda role_tier: role_tier.position))


def _with_subdivisions(
    chooser: _RoleChooser, utterances: tuple[RoleTier, ...], words: tuple[RoleTier, ...]
) -> tuple[tuple[RoleTier, ...], tuple[RoleTier, ...]]:
    """The utterances and the words, where a speaker's text is a row of untimed words under a tier of another name.

    Toolbox's `tx@A` may be such a row under `ref@A`, and FLEx's `A_word-txt-xx` under `A_phrase-segnum-en`. Such a row
    is then taken for the words, and the tier above it for the utterances.
    """
    tiers = chooser.tiers
    parents = {
        link.child: link.parent
        for link in chooser.relations
        if link.kind == "covers" and link.child in chooser.named and tiers[link.child].kind == "symbol"
    }
    rows = [role_tier for role_tier in utterances if role_tier.position in parents]
    if rows and holds_single_words([role_tier.of(tiers) for role_tier in rows]):
        with_words = {chooser.speaker_of(role_tier) for role_tier in words}
        words += tuple(role_tier for role_tier in rows if chooser.speaker_of(role_tier) not in with_words)
        utterances = tuple(
            RoleTier(parents[role_tier.position]) if role_tier in rows else role_tier for role_tier in utterances
        )
    with_utterances = {chooser.speaker_of(role_tier) for role_tier in utterances}
    # Words that divide their sentence's time evenly are timed, and belong to a row of numbers all the same.
    parents |= {
        link.child: link.parent
        for link in chooser.relations
        if link.kind == "covers" and link.child not in parents and _numbers_sentences(tiers[link.parent])
    }
    for role_tier in words:
        if role_tier.position in parents and not with_utterances & {None, chooser.speaker_of(role_tier)}:
            utterances += (RoleTier(parents[role_tier.position]),)
    return utterances, words


def _sentences_above(
    chooser: _RoleChooser, words: Sequence[RoleTier], in_use: Sequence[RoleTier]
) -> tuple[RoleTier, ...]:
    """The first timed tier of any name whose sentences hold the words of a tier of words that is nobody's."""
    if len(words) != 1 or words[0].position in chooser.named:
        return ()
    taken, said = {each.position for each in (*words, *in_use)}, [words[0].of(chooser.tiers)]
    fitting = [
        RoleTier(position)
        for position, tier in enumerate(chooser.tiers)
        if position not in taken and tier.kind == "interval" and tier.is_timed and may_hold_speech(tier.name)
        if not (holds_single_words([tier]) or OF_IMPLIED_UNITS.fullmatch(tier.name)) and _has_words_of([tier], said)
    ]
    return tuple(fitting[:1])


def _with_overflow(tiers: Sequence[Tier], role_tiers: tuple[RoleTier, ...]) -> tuple[RoleTier, ...]:
    """The tiers, and those such as `chunk-2` into which a writer has moved their overlapping items."""
    taken, further = {role_tier.position for role_tier in role_tiers}, []
    sizes = {tiers[position].name: len(_labelled([tiers[position]])) for position in taken}
    for position, tier in enumerate(tiers):
        found = OVERFLOW.fullmatch(tier.name)
        # A translation or a second transcript has about as many items.
        is_overflow = found and tier.kind == "interval" and 2 * len(_labelled([tier])) <= sizes.get(found[1], -1)
        if is_overflow and position not in taken:
            further.append(RoleTier(position))
    return (*role_tiers, *further)


def _numbers_sentences(tier: Tier) -> bool:
    """Whether a tier's items are timed and numbered, as those of FLEx's `segnum` are."""
    return tier.kind == "interval" and is_numbering(tier)


def _guess_speech_tiers(
    chooser: _RoleChooser,
    utterances: Sequence[RoleTier],
    words: Sequence[RoleTier],
    in_use: Sequence[RoleTier],
    transcript: Sequence[RoleTier],
    markup: Markup,
    channels: int,
) -> SpeechTiers:
    """Which of the tiers without a role hold utterances. The chooser learns their speakers.

    A transcript, or a tier of utterances that is nobody's, is the whole speech unless it plainly is a conversation, or
    a timed tier has the transcript's words.
    """
    under_ids = _texts_under_ids(chooser.tiers, chooser.relations)
    tiers = [under_ids.get(position, tier) for position, tier in enumerate(chooser.tiers)]
    without_speaker = [role_tier.position for role_tier in utterances if not chooser.speaker_of(role_tier)]
    if not all(map(chooser.speaker_of, words)) or any("speaker" in tiers[n].item_attrs for n in without_speaker):
        return SpeechTiers()
    unavailable = {role_tier.position for role_tier in in_use} | (
        {link.child for link in chooser.relations} - under_ids.keys()
    )
    heard = {chooser.speaker_of(role_tier) for role_tier in utterances} - {None}
    free = {
        position: tier
        for position, tier in enumerate(tiers)
        if tier.kind == "interval" and position not in unavailable and "speaker" not in tier.item_attrs
        if tier.attrs.get("type") not in _TYPES_ABOUT_SPEECH
        if may_hold_speech(tier.name) and chooser.speaker_of(RoleTier(position)) not in heard
        if not content_of(tier) and not (words and OF_IMPLIED_UNITS.fullmatch(tier.name))
    }
    if words or without_speaker:
        free = {n: tier for n, tier in free.items() if not holds_single_words([tier])}
    if without_speaker:
        free = {n: tier for n, tier in free.items() if _share_during([tier], [tiers[n] for n in without_speaker]) < 0.5}
    named = {role_tier.position: tiers[role_tier.position] for role_tier in utterances}
    if words:
        with_utterances = {chooser.speaker_of(RoleTier(position)) for position in (*free, *named)}
        named |= {p.position: tiers[p.position] for p in words if chooser.speaker_of(p) not in with_utterances}
    if not all(tier.is_timed for tier in named.values()):
        return SpeechTiers()
    verdict = find_speech(free, named, markup, channels) if free else SpeechTiers()
    is_lone = len(verdict.speech) + len(named) == 1
    timed, text = [tiers[n] for n in verdict.speech], [role_tier.of(tiers) for role_tier in transcript]
    if (text and is_lone and not _has_words_of(timed, text)) or ((text or without_speaker) and not verdict.speech):
        return SpeechTiers()
    chooser.name_after_tiers([n for n in (*without_speaker, *verdict.speech) if not is_lone or "@" in tiers[n].name])
    return verdict


def _texts_under_ids(tiers: Sequence[Tier], relations: Sequence[Relation]) -> dict[int, Tier]:
    """By position, the tiers that label the items of a tier of ids, each with the times and the speaker of those."""
    found = {}
    for link in relations:
        parent, child = tiers[link.parent], tiers[link.child]
        if link.kind == "same" and child.kind == "symbol" and parent.kind == "interval" and is_numbering(parent):
            above = dict(zip(link.children, link.parents, strict=True))
            if len(above) == len(child):
                starts, ends = (
                    tuple(times[above[n]] for n in range(len(child))) for times in (parent.starts, parent.ends)
                )
                attrs = {**parent.attrs, **child.attrs}
                found[link.child] = replace(child, kind="interval", starts=starts, ends=ends, attrs=attrs)
    return found


def _has_words_of(tiers: Sequence[Tier], others: Sequence[Tier]) -> bool:
    """Whether the tiers' labels have nearly all the different words that those of the others have."""
    ours, theirs = (
        {word for tier in each for label in tier.labels for word in re.findall(r"\w+", label.casefold())}
        for each in (tiers, others)
    )
    return len(ours & theirs) >= NESTED * len(theirs)


def _labelled(tiers: Iterable[Tier]) -> list[tuple[float, float, str]]:
    """The start, end and label of the tiers' labelled items, in order of time."""
    rows = (row for tier in tiers for row in zip(tier.starts, tier.ends, tier.labels, strict=True))
    return sorted((start or 0.0, end or 0.0, label) for start, end, label in rows if label.strip())


def _share_during(tiers: Sequence[Tier], others: Sequence[Tier]) -> float:
    """The share of the tiers' labelled items whose middle lies in one of the others'."""
    items, around = _labelled(tiers), _labelled(others)
    starts, latest_ends = [row[0] for row in around], [0.0, *accumulate((row[1] for row in around), max)]
    middles = [(start + end) / 2 for start, end, _ in items]
    return sum(middle < latest_ends[bisect_right(starts, middle)] for middle in middles) / len(items) if items else 1.0


def _share_repeated(tiers: Sequence[Tier], others: Sequence[Tier]) -> float:
    """The share of the tiers' labelled items that the others have too, with the same start to a tenth of a second."""
    items, theirs = _labelled(tiers), {(round(start, 1), label) for start, _, label in _labelled(others)}
    return sum((round(start, 1), label) in theirs for start, _, label in items) / len(items) if items else 1.0
