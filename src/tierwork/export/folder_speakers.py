"""Refusing a split where the speakers were guessed from folders, and the file names suggest other speakers.

`happy/ann_1.wav` and `ann/boat_1.wav` have the same shape. What tells them apart is the kind of name that the folders
have, a speaker table, and whether the part of the file name goes with what is said.
"""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tierwork.base.errors import UsageError
from tierwork.base.messages import some
from tierwork.base.names import fold
from tierwork.corpus.joins import is_listed
from tierwork.corpus.layout.patterns import fields_in
from tierwork.corpus.opened import OpenedCorpus
from tierwork.corpus.recording import RecordingReader
from tierwork.corpus.recording_files import RecordingFiles
from tierwork.corpus.utterances import utterances_of
from tierwork.export.table.plan import ExportPlan

_NUMBERED = r"([-_ ]?[0-9]+[a-z]?)?"
_CONDITION = re.compile(
    r"(angry|anger|happy|happiness|joy|sad|sadness|neutral|fear|fearful|disgust|disgusted|surprised?|calm|bored"
    r"|clean|noisy|quiet|loud|normal|fast|slow|clear|casual|whisper(ed)?|read|reading|spontaneous|interview|story"
    rf"|wordlist|pre(test)?|post(test)?|session|sess?|day|week|block|batch|part|task|cond(ition)?|mic){_NUMBERED}"
    r"|(19|20)[0-9]{2}[-_]?[01][0-9][-_]?[0-3][0-9]"
)
"""The name of an emotion, a style, a task or a sitting."""
_PERSON = re.compile(r"(speaker|spkr?|subject|subj|participant|talker|actor|informant|child)[-_ ]?[0-9]+[a-z]?")
_CODE_WITH_SEX = re.compile(r"[fm][-_]?[0-9]+|[0-9]+[-_]?[fm]|[fm][a-z]{3}[0-9]")
"""An id such as `f1`, `03m` or TIMIT's `fcjf0`."""
_ITEM = re.compile(
    r"(utt(erance)?|sent(ence)?|word|item|trial|take|rep|rec(ording)?|clip|file|audio|sample|seg(ment)?|chunk|track"
    rf"|prompt|text|list|s[aix]|mono|stereo|left|right|ch(annel)?){_NUMBERED}|[a-z]"
)
"""A part of a file's name that only counts or describes the files."""
_SEPARATOR = re.compile(r"([-_. ])")
_BEFORE_DIGITS = "{speaker}{0,1,2,3,4,5,6,7,8,9}*"
_REFUSAL = "--split needs to know the speakers, and both the folders and the file names could give them:"
_MOST_READ = 60
"""Recordings whose words are compared with their names."""


class _NamePart(NamedTuple):
    """One part of the files' names, such as what stands before the first `_`."""

    pattern: str
    """The `--pattern` that makes it the speaker."""
    values: dict[str, str]
    """Folded, by recording."""


def check_folder_speakers(corpus: OpenedCorpus, plans: Sequence[ExportPlan]) -> None:
    """Raise `UsageError` if a split by folder may put one person in two sets."""
    if not corpus.guessed_speakers:
        return
    guessed = [
        plan.recording for plan in plans if plan.recording.id in corpus.guessed_speakers and goes_by_folder(plan)
    ]
    folders = sorted({recording.attrs["speaker"] for recording in guessed})
    pattern = corpus.layout.pattern
    if guessed and pattern and "speaker" in fields_in(pattern):
        _refuse_off_pattern(corpus, guessed, pattern)
    elif len(folders) > 1 and not _mostly([is_listed(corpus.speaker_rows, folder) for folder in folders]):
        for part in _parts_of_names(guessed):
            if _may_name_speakers(part, guessed, folders, corpus):
                raise UsageError("\n  ".join([_REFUSAL, *_two_readings(part, guessed, folders, corpus)]))


def goes_by_folder(plan: ExportPlan) -> bool:
    """Whether the recording has speech to export under its folder's name, which its annotation may overrule."""
    folder = plan.prefix + plan.recording.attrs["speaker"]
    return folder in plan.speakers and any(segment.speaker in (None, folder) for segment in plan.kept)


def _refuse_off_pattern(corpus: OpenedCorpus, guessed: Sequence[RecordingFiles], pattern: str) -> None:
    """Raise `UsageError` if a name misses the `--pattern`, so that its folder would count as another speaker."""
    named = {g.attrs.get("speaker") for g in corpus.recordings.values() if g.id not in corpus.guessed_speakers}
    for recording in guessed:
        if recording.attrs["speaker"] not in named:
            raise UsageError(
                f"--split needs to know the speakers, and {recording.id} does not fit the pattern {pattern!r}, so its "
                f"folder {recording.attrs['speaker']} would count as one. Change the --pattern, or the file's name"
            )


def _parts_of_names(recordings: Sequence[RecordingFiles]) -> Iterator[_NamePart]:
    """The parts that most names have between the same separators. A name such as `ann1` has its letters as a part."""
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for recording in recordings:
        name = fold(recording.id.rpartition("/")[2])
        pieces = _SEPARATOR.split(name)
        for at in range(0, len(pieces), 2):
            before = "".join(f"*{separator}" for separator in pieces[1:at:2])
            after = f"{pieces[at + 1]}*" if at + 1 < len(pieces) else ""
            found[f"{before}{{speaker}}{after}"][recording.id] = pieces[at]
        if numbered := re.fullmatch(r"([^\W\d_]{3,})[0-9]+", name):
            found[_BEFORE_DIGITS][recording.id] = numbered[1]
    for pattern in sorted(found, key=lambda pattern: pattern != _BEFORE_DIGITS):
        if 2 * len(found[pattern]) >= len(recordings):
            yield _NamePart(pattern, found[pattern])


def _may_name_speakers(
    part: _NamePart, recordings: Sequence[RecordingFiles], folders: Sequence[str], corpus: OpenedCorpus
) -> bool:
    """Whether a part of the file names could be the speaker, with values that occur in several folders."""
    folders_by_value: dict[str, set[str]] = defaultdict(set)
    for recording in recordings:
        if value := part.values.get(recording.id):
            folders_by_value[value].add(recording.attrs["speaker"])
    # Only a value that is in several folders can land in several sets.
    shared = [value for value in folders_by_value if len(folders_by_value[value]) > 1]
    if not shared or _mostly([_ITEM.fullmatch(value) or _CONDITION.fullmatch(value) for value in shared]):
        return False
    names = [fold(folder) for folder in folders]
    if _mostly([_PERSON.fullmatch(name) for name in names]):
        return False
    if _is_plainly_speakers(part, corpus):
        return True
    is_number = _mostly([value.isdecimal() for value in shared])
    if _mostly([_CONDITION.fullmatch(name) for name in names]):
        # A number at the end of a name counts takes or sentences.
        return not is_number or part.pattern.endswith("*")
    if is_number or len(folders_by_value) == 1 or _mostly([_CODE_WITH_SEX.fullmatch(name) for name in names]):
        return False
    return not _goes_with_the_words(part, recordings, corpus)


def _is_plainly_speakers(part: _NamePart, corpus: OpenedCorpus) -> bool:
    """Whether the part's values are like `spk1`, or are names in the speaker table."""
    names = [value for value in set(part.values.values()) if not value.isdecimal()]
    return _mostly([_PERSON.fullmatch(name) or is_listed(corpus.speaker_rows, name) for name in names])


def _goes_with_the_words(part: _NamePart, recordings: Sequence[RecordingFiles], corpus: OpenedCorpus) -> bool:
    """Whether the part is a word that is said in the recording, or tells which prompt was read."""
    by_name = sorted((g for g in recordings if g.id in part.values), key=lambda g: fold(g.id.rpartition("/")[2]))
    # Files of one name lie together, so a run of them shows whether they say the same.
    run = _MOST_READ // 6
    sample = [
        recording for at in range(0, len(by_name), max(run, len(by_name) // 6)) for recording in by_name[at : at + run]
    ]
    is_said, texts = [], defaultdict(set)
    for recording in sample:
        utterances = utterances_of(RecordingReader(recording, corpus.layout))
        words = tuple(fold(token.text) for each in utterances for token in each.tokens if token.spoken)
        is_said.append(part.values[recording.id] in words)
        texts[part.values[recording.id]].add(words)
    one_text_each = _mostly([len(said) == 1 for said in texts.values()])
    texts_differ = 2 * len(set().union(*texts.values())) > len(texts)
    return _mostly(is_said) or (one_text_each and texts_differ)


def _two_readings(
    part: _NamePart, recordings: Sequence[RecordingFiles], folders: Sequence[str], corpus: OpenedCorpus
) -> list[str]:
    """The two lines of advice: what to do if the file names give the speakers, and if the folders do."""
    values = sorted(set(part.values.values()))
    by_name = f"give --pattern {shlex.quote(part.pattern)}"
    if corpus.layout.pattern:
        by_name = f"put {{speaker}} in your --pattern, as in {shlex.quote(part.pattern)}"
    return [
        f"if the speakers are in the file names ({some(values)}), {by_name}",
        f"if the speakers are the folders ({some(folders)}), {_confirming_folders(recordings, corpus)}",
    ]


def _confirming_folders(recordings: Sequence[RecordingFiles], corpus: OpenedCorpus) -> str:
    """What to do so that the folders are stated to be the speakers."""
    depths = {recording.id.count("/") + 1 - (corpus.layout.folders.speaker_level or 0) for recording in recordings}
    if len(depths) == 1 and not corpus.layout.pattern:
        return "give --pattern " + shlex.quote("{speaker}" + "/*" * depths.pop())
    return "save the layout with `tierwork info --write-layout FILE.toml`, and give --layout FILE.toml"


def _mostly(verdicts: Sequence[object]) -> bool:
    """Whether more than half of the verdicts are true."""
    return 2 * sum(map(bool, verdicts)) > len(verdicts)
