"""Finding the audio of annotations whose path matches no audio file, in a plain folder of recordings."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from tierwork.base.findings import Finding, Rule
from tierwork.base.messages import count
from tierwork.base.names import fold
from tierwork.corpus.discovery.match_files import Match
from tierwork.corpus.layout.schema import Signals
from tierwork.corpus.recording_files import RecordingFiles

UNPAIRED = Rule(
    "FILE013",
    "names-nearly-pair",
    "warning",
    "An annotation has no audio, and audio of much the same name has no annotation. They pair if their names differ "
    "only in the suffix, and just one file of each kind has that name. Rename or move them, or open fewer folders.",
)

_WORD = re.compile(r"[^\W_]+")


def adopt(members: Sequence[Match]) -> None:
    """Give an annotation the path of its audio, where only one can be meant.

    That is `a.wav` for `a.wav.TextGrid`; and for `grids/f1/a.TextGrid`, if `grids` holds no audio, the one audio file
    whose path ends in `f1/a`.
    """
    audio = {fold(m.fields["path"]): m.fields["path"] for m in members if isinstance(m.kind, Signals)}
    orphans = [m for m in members if fold(m.fields["path"]) not in audio and not getattr(m.kind, "many", False)]
    if not orphans:
        return
    by_end: dict[str, list[str]] = defaultdict(list)
    folders_with_audio: set[str] = set()
    for path in audio:
        for folder, end in _folders_and_rests(path):
            by_end[end].append(path)
            folders_with_audio.add(folder)
    with_suffix = {f"{fold(m.fields['path'])}.{_suffix(m)}" for m in members if isinstance(m.kind, Signals)}

    claims: list[tuple[Match, str]] = []
    for match in orphans:
        path = fold(match.fields["path"])
        end = next((end for folder, end in _folders_and_rests(path) if folder not in folders_with_audio), "")
        found = [path.rpartition(".")[0]] if path in with_suffix else by_end.get(end, [])
        if len(found) == 1:
            claims.append((match, found[0]))
    places = Counter((fold(match.fields["path"]), _suffix(match)) for match in members)
    places.update((path, _suffix(match)) for match, path in claims)
    for match, path in claims:
        if places[path, _suffix(match)] == 1:
            match.fields["path"] = audio[path]


def near_misses(recordings: Iterable[RecordingFiles]) -> Iterator[Finding]:
    """Warn once if annotations without audio are named like unannotated audio, give or take words at the end."""
    alone = [
        (recording, _words_in_name(recording))
        for recording in recordings
        if not (recording.signals and (recording.annotations or recording.shares))
    ]
    unannotated = {words: recording for recording, words in alone if recording.signals}
    longer = {words[:size]: recording for words, recording in unannotated.items() for size in range(1, len(words) + 1)}
    pairs = [
        (recording, partner)
        for recording, words in alone
        if recording.annotations
        for shorter in [(unannotated.get(words[:size]) for size in range(len(words), 0, -1))]
        if (partner := next(filter(None, shorter), longer.get(words)))
    ]
    if pairs:
        recording, partner = pairs[0]
        more = f", and likewise for {count(len(pairs) - 1, 'other recording')}" if len(pairs) > 1 else ""
        yield UNPAIRED.finding(f"it has no audio, and is not paired with {partner.path}{more}", recording.path)


def _folders_and_rests(path: str) -> Iterator[tuple[str, str]]:
    """Each folder of a path, from the root down, with the rest of the path."""
    names = path.split("/")
    return (("/".join(names[:depth]), "/".join(names[depth:])) for depth in range(len(names)))


def _suffix(match: Match) -> str:
    return os.path.splitext(match.file.name)[1][1:].lower()


def _words_in_name(recording: RecordingFiles) -> tuple[str, ...]:
    return tuple(_WORD.findall(fold(recording.id.rpartition("/")[2])))
