"""Which speaker ids are one person, and what each person is called throughout a corpus.

A recording's files give its speakers *labels*. `People` turns the labels of all recordings into *ids*:

- Labels that differ only in letter case or blanks are one person, under one spelling.
- A label that holds only within its recording, such as a diariser's `SPEAKER_00`, is another person in each. Where
  several recordings have such labels, the id is `RECORDING/LABEL`.
- A CHAT code for a role, such as `CHI` or `MOT`, is another person in each folder. Where there are several, the id is
  `FOLDER/CODE`.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from tierwork.base.names import fold
from tierwork.corpus.layout.schema import Layout
from tierwork.corpus.recording_files import RecordingFiles
from tierwork.model.tier import Tier

_DIARISER_LABEL = re.compile(
    r"\s*(?:speaker|spkr?|sprecher|locuteur|hablante)(?:[-_#\s]*(?P<number>[0-9]{1,9})|[-_#\s]+(?P<letter>[a-z]))\s*",
    re.IGNORECASE,
)
_PART_IN_A_STUDY = re.compile(
    r"\s*(?:participant|interviewee|respondent|informant|subject|speaker|sentences?|text|transcript|utterances?)\s*",
    re.IGNORECASE,
)
"""What the tier of whoever is recorded may be called, in every recording of a study."""
_CHAT_ROLE = re.compile(
    r"(?:CHI|MOT|FAT|BRO|SIS|SIB|GRA|GRM|GRF|GMO|GFA|ADU|PAR|INV|EXP|OBS|TEA|UNK|SPK?)[0-9]{0,2}|SI[0-9]"
)
"""The codes that CHAT transcripts give to whoever has a role, such as the child, the mother or the investigator."""
_AGE_AS_NAME = re.compile(r"[01][0-9](?:0[0-9]|1[01])[0-3][0-9][a-z]?")
"""CHILDES names the transcripts of one child by the years, months and days of its age."""
_GENERIC_LABEL = re.compile(
    r"[a-d]|[sp][1-4]|interviewer|experimenter|child|mother|father|teacher|student", re.IGNORECASE
)


@lru_cache(maxsize=4096)
def speaker_key(id: str) -> str:
    """What all spellings of one speaker have in common.

    >>> speaker_key("Ann  Lee ") == speaker_key("ann lee")
    True
    """
    return "".join(fold(id).split())


def key_in(recording: str, speaker: str | None) -> str | None:
    """What a person's id in the corpus and their label in one recording have in common.

    >>> key_in("talk", "talk/SPEAKER_00") == key_in("talk", "Speaker_00")
    True
    >>> key_in("Eve/010600", "Eve/CHI"), key_in("Eve/010600", "Adam/CHI")
    ('chi', 'adam/chi')
    """
    if not speaker:
        return None
    folder, _, code = speaker.rpartition("/")
    if folder == recording.rpartition("/")[0] and _CHAT_ROLE.fullmatch(code):
        return speaker_key(code)
    return speaker_key(speaker.removeprefix(f"{recording}/"))


def label_of(id: str, layout: Layout | None = None) -> str:
    """An id without the recording that was put before it.

    >>> label_of("day1/talk/spk0"), label_of("AC/DC")
    ('spk0', 'AC/DC')
    """
    label = id.rpartition("/")[2]
    is_local = _holds_locally(label) or _CHAT_ROLE.fullmatch(label) or (layout and layout.is_local_speaker(label))
    return label if is_local else id


def is_diarisers(label: str) -> bool:
    """Whether a label is like those that a diariser gives, which number the speakers anew in each run.

    >>> is_diarisers("SPEAKER_00"), is_diarisers("Speaker B"), is_diarisers("Spike")
    (True, True, False)
    """
    return _DIARISER_LABEL.fullmatch(label) is not None


def _holds_locally(label: str) -> bool:
    """Whether a label is a diariser's or names a part in a study, and so may be another person in each recording."""
    return is_diarisers(label) or _PART_IN_A_STUDY.fullmatch(label) is not None


def may_be_several_people(id: str) -> bool:
    """Whether an id that is taken for one person, as `A` or `Interviewer` is, may be another in each recording."""
    return _GENERIC_LABEL.fullmatch(speaker_key(id)) is not None


def keys_naming(id: str, layout: Layout | None = None) -> tuple[str, ...]:
    """The keys by which a user may name a speaker, the most exact last. A bare label names everyone who has it.

    >>> keys_naming("talk/SPEAKER_00"), keys_naming("Ann")
    (('speaker_00', 'talk/speaker_00'), ('ann',))
    """
    return tuple(dict.fromkeys((speaker_key(label_of(id, layout)), speaker_key(id))))


def usual_spellings(labels: Iterable[str]) -> dict[str, str]:
    """By key, the commonest spelling without surplus blanks, and of equally common ones the first.

    >>> usual_spellings(["ann", "Bo", "Ann ", "BO", "Ann"])
    {'ann': 'Ann', 'bo': 'Bo'}
    """
    spellings: dict[str, str] = {}
    for label, _ in Counter(" ".join(label.split()) for label in labels).most_common():
        spellings.setdefault(speaker_key(label), label)
    return spellings


def spell_alike(recordings: Collection[RecordingFiles], further: Mapping[str, int]) -> Callable[[str], str] | None:
    """Give one spelling to each speaker whom folders, file names or tables name.

    `further` says how many other recordings have each label. Returns the function that respells theirs, or None if no
    spelling changes.
    """
    labels = Counter(recording.attrs["speaker"] for recording in recordings if "speaker" in recording.attrs)
    labels.update(further)
    if _are_spelled_alike(labels.keys()):
        return None
    spellings = usual_spellings(labels.elements())
    for recording in recordings:
        if "speaker" in recording.attrs:
            recording.attrs["speaker"] = spellings[speaker_key(recording.attrs["speaker"])]
    return lambda label: spellings[speaker_key(label)]


class Spellings:
    """The spelling of each speaker within one recording: that of the recording's own speaker, else the first met."""

    def __init__(self, own: str | None) -> None:
        self._by_key = {speaker_key(own): own} if own else {}

    def of(self, label: str | None) -> str | None:
        """The recording's spelling of a label. The first spelling met of a new speaker is remembered."""
        return self._by_key.setdefault(speaker_key(label), label) if label else label

    def in_tiers(self, tiers: Sequence[Tier]) -> tuple[Tier, ...]:
        """The tiers, with each speaker spelled one way."""
        return tuple([self._in_tier(tier) for tier in tiers])

    def _in_tier(self, tier: Tier) -> Tier:
        """The tier with its speakers' ids in the spelling that the corpus uses throughout."""
        owner = tier.attrs.get("speaker")
        spelled = self.of(owner) if owner else None
        if spelled and spelled != owner:
            tier = replace(tier, attrs={**tier.attrs, "speaker": spelled})
        for label in dict.fromkeys(tier.speakers or tier.item_attrs.get("speaker", ())):
            if self.of(label) != label:
                return replace(tier, speakers=tuple(self.of(tier.speaker_at(item)) for item in range(len(tier))))
        return tier


def are_ids_already(labels: Collection[str], layout: Layout) -> bool:
    """Whether `People` is sure to leave these distinct labels as they are, whichever recordings use them."""
    return _are_spelled_alike(labels) and not any(
        _looks_local(label, layout) or _CHAT_ROLE.fullmatch(label) for label in labels
    )


class People:
    """The id of the person behind each label of each recording."""

    def __init__(
        self, heard: Iterable[tuple[RecordingFiles, Iterable[str]]], layout: Layout, is_listed: Callable[[str], bool]
    ) -> None:
        """Work out the id of each speaker.

        `heard` has every recording with its labels. `is_listed` says whether a speaker table has a row for one.
        """
        recordings = [(recording, list(labels)) for recording, labels in heard]
        self._spellings = usual_spellings(label for _, labels in recordings for label in labels)
        self._spellings |= usual_spellings(
            own for recording, _ in recordings if (own := recording.attrs.get("speaker"))
        )
        uses = Counter(key for _, labels in recordings for key in set(map(speaker_key, labels)))
        self._local: dict[tuple[str, str], str] = {}
        local = _local_labels(recordings, layout, is_listed)
        # A layout's local labels, such as VOA's, hold a date, and seldom clash.
        all_clash = layout.local_speakers is None and len({recording.id for recording, _ in local}) > 1
        for recording, label in local:
            key = speaker_key(label)
            spelling = self._spellings[key]
            self._local[recording.id, key] = f"{recording.id}/{spelling}" if all_clash or uses[key] > 1 else spelling
        self._local = _chat_ids(recordings, layout) | self._local
        self.local_ids = frozenset(
            id for (recording, _), id in self._local.items() if id.rpartition("/")[0] in ("", recording)
        )
        """The people who are known within one recording only."""

    def id_of(self, recording: str, label: str) -> str:
        """The corpus-wide id of the person who has this label in this recording."""
        key = speaker_key(label)
        return self._local.get((recording, key)) or self._spellings.get(key, label)

    def described(self, recording: str, stated: Mapping[str, Mapping[str, str]]) -> dict[str, dict[str, str]]:
        """What a recording states of its speakers, by id instead of by label."""
        by_id: dict[str, dict[str, str]] = {}
        for label, attrs in stated.items():
            id = self.id_of(recording, label)
            by_id[id] = {**attrs, **by_id.get(id, {})}
        return by_id


def _are_spelled_alike(labels: Collection[str]) -> bool:
    """Whether each of these distinct labels is already the only spelling of its speaker."""
    return list(usual_spellings(labels).values()) == list(labels)


def _looks_local(label: str, layout: Layout) -> bool:
    """Whether a label's form says that it may hold only within its recording."""
    if layout.local_speakers is not None:
        return layout.is_local_speaker(label)
    # Manifests are tables: they name their speakers for the whole corpus.
    return not layout.manifests and _holds_locally(label)


def _local_labels(
    recordings: Sequence[tuple[RecordingFiles, Sequence[str]]], layout: Layout, is_listed: Callable[[str], bool]
) -> list[tuple[RecordingFiles, str]]:
    """The labels that hold only within their recordings: those that the layout says, or else a diariser's.

    A diariser's count only if the numbering starts anew in at least half of their recordings, and never a label that
    `is_listed`, is the recording's own speaker, or is a Partitur file's.
    """
    found = [(recording, label) for recording, labels in recordings for label in labels if _looks_local(label, layout)]
    if layout.local_speakers is not None:
        return found
    found = [
        (recording, label) for recording, label in found if not (_is_own(recording, label) or _is_partitur(recording))
    ]
    # A diariser counts anew in each recording. Codes such as spk01 to spk40 count through the corpus.
    counted_anew = {recording.id for recording, label in found if _is_first(label)}
    if 2 * len(counted_anew) < len({recording.id for recording, _ in found}):
        return []
    return [(recording, label) for recording, label in found if not is_listed(label)]


def _chat_ids(recordings: Sequence[tuple[RecordingFiles, Sequence[str]]], layout: Layout) -> dict[tuple[str, str], str]:
    """By recording and `speaker_key`, the ids of CHAT's codes for roles. Empty if all hold in one and the same folder.

    Outside any folder a code holds in its recording alone, unless that is named by a child's age.
    """
    if layout.local_speakers is not None:
        return {}
    scopes: dict[tuple[str, str], str] = {}
    for recording, labels in recordings:
        if any(path.lower().endswith(".cha") for path, _ in recording.annotations):
            folder, _, name = recording.id.rpartition("/")
            scope = folder or ("" if _AGE_AS_NAME.fullmatch(name) else name)
            scopes |= {(recording.id, code): scope for code in labels if _CHAT_ROLE.fullmatch(code)}
    if len(set(scopes.values())) < 2:
        return {}
    return {(id, speaker_key(code)): f"{scope}/{code}" for (id, code), scope in scopes.items() if scope}


def _is_own(recording: RecordingFiles, label: str) -> bool:
    """Whether the recording's folder, name or row in a table gives this speaker."""
    return speaker_key(label) == speaker_key(recording.attrs.get("speaker", ""))


def _is_partitur(recording: RecordingFiles) -> bool:
    """Whether all the recording's annotations are Partitur files, whose header names a speaker for the whole corpus."""
    return bool(recording.annotations) and all(
        path.lower().endswith((".par", ".bpf")) for path, _ in recording.annotations
    )


def _is_first(label: str) -> bool:
    """Whether a label is one that a diariser gives first: number 0 or 1, or letter A."""
    parts = _DIARISER_LABEL.fullmatch(label)
    if parts is None:  # It has no number, as `Participant` has none.
        return True
    return int(parts["number"]) <= 1 if parts["number"] else parts["letter"] in "aA"
