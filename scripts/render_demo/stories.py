"""The miniature of CSLU Stories: telephone calls with transcripts, and most with timed words and phones."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import signals
from espeak import Voice
from language import language, read_texts
from package import Package
from tape import Cue, Span, Take, Tape, split_marks

from tierwork.miniatures.manifest import AudioFile, MiniatureSound

RATE = 8000
NOISES = {"<br>": signals.breath, "<ls>": signals.smack, "<bn>": signals.thud, "<ln>": signals.rustle}
FILLERS = {"uh", "uhm"}
CLOSURES = {"ph": "pc", "th": "tc", "kh": "kc", "b": "bc", "d": "dc", "g": "gc", "tS": "tSc", "dZ": "dZc"}
SHORTEST = signals.samples(0.006)
Box = tuple[int, int, str]


def heard(token: str) -> str:
    """A transcript's word without its tags and without what was not said."""
    return re.sub(r"<\w+>|\[\w+\]", "", token)


def cues(script: str) -> Iterator[Cue]:
    for token, mark in split_marks(script):
        word = heard(token).rstrip("*")
        noise = NOISES[token[token.index("<") :]] if "<" in token else None
        yield Cue(token, language("en-us").pronounce(word) if word else (), mark, noise, word in FILLERS)


def phones(span: Span) -> Iterator[Box]:
    """In Worldbet, a closure is a segment of its own, and so is the r after a vowel."""
    first, *rest = language("en-us").alphabet[span.sound].split()
    start = span.start
    if first in CLOSURES and span.release - start >= SHORTEST and span.end - span.release >= SHORTEST:
        yield start, span.release, CLOSURES[first]
        start = span.release
    if rest:
        middle = (start + span.end) // 2
        yield start, middle, first
        start, first = middle, rest[0]
    yield start, span.end, first


def with_pauses(boxes: Iterable[Box], length: int) -> Iterator[Box]:
    now = 0
    for box in boxes:
        if box[0] > now:
            yield now, box[0], ".pau"
        yield box
        now = box[1]
    yield now, length, ".pau"


def tiers(takes: list[Take], length: int) -> dict[str, list[Box]]:
    words: list[Box] = []
    sounds: list[Box] = []
    comments: list[Box] = []
    for take in takes:
        text = take.cue.text
        words.append((take.start, take.end, heard(text) or f".{text.strip('<>')}"))
        sounds += [box for span in take.spans for box in phones(span)] or words[-1:]
        if text == "<br>":
            comments.append((take.start, take.end, r"\inbreath"))
        elif text.endswith("]*"):  # the whole of a word that was cut off
            comments.append((take.start, take.end, re.sub(r"\W", "", text)))
    return {"phn": list(with_pauses(sounds, length)), "wrd": list(with_pauses(words, length)), "com": comments}


def lola(boxes: list[Box], frame: float) -> Iterator[str]:
    yield from [f"MillisecondsPerFrame: {frame}", "END OF HEADER"]
    per_frame = signals.RATE * frame / 1000
    yield from (f"{int(start / per_frame)} {int(end / per_frame)} {label}" for start, end, label in boxes)


def record(package: Package, number: int, call: dict[str, Any], ogibet: dict[str, str]) -> None:
    name = f"ENcall-{number}-G.story-bt"
    place = f"{number // 10}/{name}"
    tape = Tape(number)
    tape.pause(0.35)
    takes = tape.perform(Voice(**call["voice"]), list(cues(call["story"])))
    files = (AudioFile(f"cslu-stories/speech/{place}.wav", format=call["format"]),)
    source = package.add_sound(name, tape.sound, rate=RATE, telephone=True)
    package.recordings.append(MiniatureSound(source, RATE, 16, files))
    package.add_lines(f"cslu-stories/trans/{place}.txt", [" ".join(take.cue.text for take in takes)])
    if "labels" in call:
        labels = tiers(takes, tape.now - signals.samples(0.001))
        if call["labels"]["alphabet"] == "OGIbet":
            labels["phn"] = [(a, b, label if label[0] == "." else ogibet[label]) for a, b, label in labels["phn"]]
        for suffix, boxes in labels.items():
            package.add_lines(f"cslu-stories/labels/{place}.{suffix}", lola(boxes, call["labels"]["frame"]))


def render(package: Package) -> None:
    texts = read_texts("stories")
    for number, call in texts["calls"].items():
        record(package, int(number), call, texts["ogibet"])
    package.add_lines("cslu-stories/README", texts["readme"].splitlines())
