"""The miniature of VOA Czech: the audio release with its lexica, and the transcript release."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import czech
import signals
from espeak import Phone, Voice, parse_phones
from language import language, read_texts
from package import Package
from tape import Cue, Take, Tape, split_marks

from tierwork.miniatures.manifest import AudioFile, MiniatureSound

RATE = 16000
ENCODING = "iso-8859-2"
AUDIO, TRANSCRIPTS = "voa-czech/LDC2000S89", "voa-czech/LDC2000T53"
NOISES = {
    "{breath": signals.breath,
    "{lipsmack": signals.smack,
    "[PAPER_RUSTLE": signals.rustle,
    "[DOOR_SLAM": signals.thud,
}
HESITATIONS = {"%er": "'e:", "%um": "'e: m"}
Lexicon = set[tuple[str, tuple[Phone, ...]]]


def milliseconds(sample: int) -> int:
    return sample * 1000 // signals.RATE


def seconds(sample: int) -> str:
    return f'"{milliseconds(sample) / 1000:.3f}"'


def bare(token: str) -> str:
    """A script's word without its noise, its brackets and the signs of an interruption."""
    return token.partition("[")[0].strip("()").replace("<", "").replace(">", "")


def cues(script: str) -> list[Cue]:
    found = []
    for token, mark in split_marks(script):
        if token in NOISES:
            found.append(Cue(token, noise=NOISES[token]))
        elif token in HESITATIONS:
            found.append(Cue(token, parse_phones(HESITATIONS[token]), hesitant=True))
        else:
            noise = NOISES[token[token.index("[") :]] if "[" in token else None
            found.append(Cue(token, language("cs").pronounce(bare(token).lstrip("+")), mark, noise))
    for place, (cue, following) in enumerate(pairwise(found)):
        if cue.phones and following.phones and not cue.mark:
            found[place] = replace(cue, phones=czech.before(cue.phones, following.phones[0]))
    return found


@dataclass
class Broadcast:
    """A transcript that grows with its tape."""

    tape: Tape
    lexicon: Lexicon
    lines: list[str] = field(default_factory=list)
    silences: list[tuple[int, int]] = field(default_factory=list)
    covered: int = 0
    """Where the last section ended."""
    turns: list[str] = field(default_factory=list)
    """The lines of the section that is still open."""

    def end_section(self, kind: str, end: int) -> None:
        opening = f'<section type="{kind}" startTime={seconds(self.covered)} endTime={seconds(end)}>'
        self.lines += [opening, *self.turns, "</section>"]
        self.covered, self.turns = end, []

    def add_turn(self, speaker: dict[str, Any], start: int, end: int, lines: list[str]) -> None:
        who = f'speaker="{speaker["name"]}" spkrtype="{speaker["sex"]}"'
        self.turns += [f"<turn startTime={seconds(start)} endTime={seconds(end)} {who}>", *lines, "</turn>"]

    def speak(self, speaker: dict[str, Any], script: str) -> None:
        start = self.tape.now
        self.tape.pause(0.15)
        takes = self.tape.perform(Voice(**speaker["voice"]), cues(script))
        for first, last in zip(places(takes, "(("), places(takes, "))"), strict=True):
            self.tape.muffle(takes[first].start, takes[last].end)
        lines: list[str] = []
        resume = 0
        for first, last in zip(places(takes, "<"), places(takes, ">"), strict=True):
            cut, head = self.fragment(takes[first], "<")
            self.add_turn(speaker, start, cut, [*lines, *self.transcribe(takes[resume:first]), head])
            start, tail = self.fragment(takes[last], ">")
            self.interrupt(cut, start)
            lines, resume = [tail], last + 1
        self.add_turn(speaker, start, self.tape.now, [*lines, *self.transcribe(takes[resume:])])

    def fragment(self, take: Take, sign: str) -> tuple[int, str]:
        """Where the signal fails (`<`) or returns (`>`) in a word, and the line for the part that is heard."""
        head, _, tail = take.cue.text.partition(sign)
        count = len(language("cs").pronounce(head))
        word, phones = (f"{head}<fragment>", take.cue.phones[:count])
        if sign == ">":
            word, phones = (f"<fragment>{tail}", take.cue.phones[count:])
        self.lexicon.add((word.lower(), phones))
        return take.spans[count].start, f" {word}"

    def interrupt(self, start: int, end: int) -> None:
        ramp = signals.samples(0.004)
        lost = self.tape.sound[start - ramp : end + ramp]
        lost *= 1 - signals.fade(len(lost), 0.004)
        self.silences.append((milliseconds(start) * RATE // 1000, milliseconds(end) * RATE // 1000))
        self.end_section("report", start)
        self.turns = ["<!--prior signal interrupted -->", "<!--following signal interrupted -->"]
        self.end_section("nontrans", end)

    def transcribe(self, takes: list[Take]) -> Iterator[str]:
        for place, take in enumerate(takes):
            text, word = take.cue.text, bare(take.cue.text)
            if not take.spans:
                yield text
                continue
            if not take.cue.hesitant:
                self.lexicon.add((word.lower(), language("cs").pronounce(word.lstrip("+"))))
            yield from [" (("] * text.startswith("((")
            yield f" {word} {text[text.index('[') :]}" if take.cue.noise else f" {word}"
            yield from [" ))"] * text.endswith("))")
            if take.cue.mark:
                yield f" {take.cue.mark}"
            if take.cue.mark in {".", "?"} and place + 1 < len(takes):
                yield f"<time sec={seconds(takes[place + 1].start - signals.samples(0.1))}>"


def places(takes: list[Take], sign: str) -> list[int]:
    return [place for place, take in enumerate(takes) if sign in take.cue.text]


def record(package: Package, date: str, facts: dict[str, Any], lexicon: Lexicon) -> None:
    name = f"voa_cze_{date}"
    broadcast = Broadcast(Tape(int(date)), lexicon)
    tape = broadcast.tape
    tape.pause(0.2)
    tape.append(signals.jingle([67, 72, 76, 79, 76, 84]))
    broadcast.end_section("nontrans", tape.now)
    for report in facts["reports"]:
        for speaker, script in report:
            broadcast.speak(facts["speakers"][speaker], script)
        broadcast.end_section("report", tape.now)
    tape.append(signals.jingle([79, 76, 74, 72]))
    # A transcript covers all of the audio, so end on a whole millisecond at both rates.
    tape.pause(-tape.now % (signals.RATE // 50) / signals.RATE)
    broadcast.end_section("nontrans", tape.now)
    opening = [
        f'<utf dtd_version="utf-1.0" audio_filename="{name}" language="Czech" version="1">',
        f'<bn_episode_trans program="Zprávy" air_date="{date}">',
    ]
    lines = [*opening, *broadcast.lines, "</bn_episode_trans>", "</utf>"]
    package.add_lines(f"{TRANSCRIPTS}/data/{name}.utf", lines, encoding=ENCODING)
    files = (AudioFile(f"{AUDIO}/audio/{name}.sph", format="sphere"),)
    source = package.add_sound(name, tape.sound, rate=RATE)
    package.recordings.append(MiniatureSound(source, RATE, 12, files, silences=tuple(broadcast.silences)))


def render(package: Package) -> None:
    texts = read_texts("voa")
    lexicon: Lexicon = set()
    for date, facts in texts["broadcasts"].items():
        record(package, date, facts | {"speakers": texts["speakers"]}, lexicon)
    lexicon |= {(word, czech.with_ending(phones, voiced=False)) for word, phones in lexicon if "<" not in word}
    lexicon |= {(word, parse_phones(mnemonics)) for word, mnemonics in texts["variants"].items()}
    voiced = {(word, czech.with_ending(phones, voiced=True)) for word, phones in lexicon}
    for table, entries in {"vocabulary.tbl": lexicon, "vocab_assim.tbl": lexicon | voiced}.items():
        lines = sorted({f"{word}\t{czech.pilsen(phones)}" for word, phones in entries})
        package.add_lines(f"{AUDIO}/doc/{table}", lines, encoding=ENCODING)
    for release in (AUDIO, TRANSCRIPTS):
        package.add_lines(f"{release}/README", texts["readme"].splitlines())
