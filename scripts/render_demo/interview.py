"""The demo's interview: two speakers on a microphone each, with a TextGrid of their turns."""

from collections.abc import Iterator

import signals
from espeak import Voice
from language import language, read_texts
from package import Package
from tape import Cue, Tape, split_marks

from tierwork.miniatures.manifest import AudioFile, MiniatureSound

RATE = 16000
MARGIN = 0.1
"""Seconds that a turn's interval has before and after its speech, as a transcriber would leave them."""
GAPS = (0.5, 0.4, -0.15, 0.45)
"""Seconds between the speech of one turn and the next, in rotation. One in four begins before the last has ended."""
Turn = tuple[float, float, str]


def textgrid(tiers: dict[str, list[Turn]], length: float) -> Iterator[str]:
    yield from ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", f"0 {length} <exists> {len(tiers)}"]
    for name, turns in tiers.items():
        edges = [0, *(time for start, end, _ in turns for time in (start, end)), length]
        labels = ["", *(label for _, _, text in turns for label in (text, ""))]
        yield f'"IntervalTier" "{name}" 0 {length} {len(labels)}'
        yield from (f'{start} {end} "{label}"' for start, end, label in zip(edges, edges[1:], labels, strict=False))


def render(package: Package) -> None:
    texts = read_texts("interview")
    tapes = {name: Tape(seed) for seed, name in enumerate(texts["voices"])}
    tiers: dict[str, list[Turn]] = {name: [] for name in texts["voices"]}
    end = 0.0
    for number, (name, text) in enumerate(texts["talk"]["turns"]):
        tape = tapes[name]
        tape.pause(end + GAPS[number % len(GAPS)] - tape.now / signals.RATE)
        cues = [Cue(word, language("en-us").pronounce(word), mark) for word, mark in split_marks(text)]
        takes = tape.perform(Voice(**texts["voices"][name]), cues)
        start, end = takes[0].start / signals.RATE, takes[-1].end / signals.RATE
        tiers[name].append((round(start - MARGIN, 2), round(end + MARGIN, 2), text))
    length = round(end + 1)
    for tape in tapes.values():
        tape.pause(length - tape.now / signals.RATE)
    first, second = (package.add_sound(f"interview-{name}", tape.sound, rate=RATE) for name, tape in tapes.items())
    package.recordings.append(MiniatureSound(first, RATE, 16, (AudioFile("interview/talk.wav"),), partner=second))
    package.add_lines("interview/talk.TextGrid", textgrid(tiers, length))
    package.add_lines("interview/speakers.csv", ["speaker,sex", "Host,female", "Guest,male"])
