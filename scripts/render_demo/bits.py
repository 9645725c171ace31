"""The miniature of BITS-US: one disc for each of four speakers."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from xml.sax.saxutils import escape, quoteattr

import german
import numpy as np
import partitur
import signals
from espeak import Voice
from language import language, read_texts
from larynx import glottal_pulses
from msgspec.structs import replace
from package import Package
from partitur import RATE, Segment, Sentence
from tape import Cue, Tape, split_marks

from tierwork.miniatures.expand import decode
from tierwork.miniatures.manifest import AudioFile, MiniatureSound

SMACK = "§"
PAUSE = "<p:>"


@dataclass(frozen=True)
class Word:
    prompted: str
    spelled: str
    mark: str
    smack: bool

    @property
    def canonical(self) -> str:
        return "|".join(language("de").sampa(self.spelled))


def parse(script: str, mapping: dict[str, str]) -> list[Word]:
    words = []
    for token, mark in split_marks(script):
        if token + mark in mapping:  # the full stop of an abbreviation
            token, mark = token + mark, ""
        prompted = token.removeprefix(SMACK)
        words.append(Word(prompted, mapping.get(prompted, prompted), mark, prompted != token))
    return words


def prompt(words: list[Word]) -> str:
    text = " ".join(word.prompted + word.mark for word in words)
    return text[0].upper() + text[1:]


def cues(words: list[Word]) -> Iterator[Cue]:
    for place, word in enumerate(words):
        opens = place == 0 or bool(words[place - 1].mark)
        phones = german.reduce(word.spelled, opens_clause=opens, closes_clause=bool(word.mark))
        yield Cue(word.spelled, phones, word.mark)


def record(package: Package, disc: str, speaker: str, voice: Voice, number: int, words: list[Word]) -> Sentence:
    name = f"US{speaker}{number:04}"
    tape = Tape(number)
    tape.pause(0.24 + 0.01 * (number % 7))
    takes = tape.perform(voice, list(cues(words)))
    tape.sound = tape.sound[: takes[-1].end + signals.samples(0.25)]
    pulses = glottal_pulses(tape.sound, german.voicing(takes, tape.now))
    marks = dict.fromkeys(german.glottalise(tape, takes), "q")
    for take in (take for take, word in zip(takes, words, strict=True) if word.smack):
        tape.overlay(signals.smack, take.start + signals.samples(0.008))
        marks[take.start] = SMACK

    stem = f"{disc}/DATA/SES{speaker}/{name}"
    files = (
        AudioFile(f"{stem}_0.wav"),
        AudioFile(f"{stem}_1.wav", channel="larynx"),
        AudioFile(f"{stem}_2.wav", channel="room"),
    )
    stretches = tuple(tuple(np.diff(np.rint(times * RATE).astype(int), prepend=0).tolist()) for times in pulses)
    recording = MiniatureSound(package.add_sound(name, tape.sound, rate=signals.RATE), RATE, 5, files, pulses=stretches)
    headset = decode(recording, package.sounds[recording.source])
    crossings = np.flatnonzero((headset[:-1] < 0) & (headset[1:] > 0)) + 1

    def snap(sample: int) -> int:
        return int(crossings[np.argmin(np.abs(crossings - sample * RATE / signals.RATE))])

    segments, now = [], 0
    for phone in german.segments(takes, marks):
        if snap(phone.start) > now:
            segments.append(Segment(PAUSE, now, snap(phone.start)))
        now = snap(phone.end)
        segments.append(Segment(phone.label, snap(phone.start), now, phone.word))
    segments.append(Segment(PAUSE, now, len(headset)))
    package.recordings.append(replace(recording, crossings=tuple(each.start for each in segments[1:])))
    tones = [(snap(sample), label) for sample, label in german.tones(takes, pulses)]
    return Sentence(name, speaker, [w.spelled for w in words], [w.canonical for w in words], segments, tones)


def sentence_list(sentences: list[list[Word]]) -> Iterator[str]:
    for number, words in enumerate(sentences, 1):
        canonical, spelled = " ".join(word.canonical for word in words), " ".join(word.spelled for word in words)
        yield f"{number:04};{canonical};{prompt(words)};{spelled}"


def sentence_xml(sentences: list[list[Word]]) -> Iterator[str]:
    yield from ['<?xml version="1.0" encoding="UTF-8"?>', "<corpus>"]
    for number, words in enumerate(sentences, 1):
        yield from [f'  <sentence id="{number:04}">', f"    <prompt>{escape(prompt(words))}</prompt>"]
        yield from (f"    <word sampa={quoteattr(word.canonical)}>{word.spelled}</word>" for word in words)
        yield "  </sentence>"
    yield "</corpus>"


def documents(texts: dict[str, Any], sentences: list[list[Word]], labels: set[str]) -> dict[str, list[str]]:
    lexicon = {word.prompted: word.canonical for words in sentences for word in words}
    symbols = {symbol.lstrip("'") for entry in lexicon.values() for symbol in entry.split("|")}
    profiles = [speaker["profile"] for speaker in texts["speakers"].values()]
    return {
        "README": texts["readme"].splitlines(),
        "DOC/KNOWN-ERRORS": texts["known_errors"].splitlines(),
        "DOC/SPRK.TBL": ["\t".join(row) for row in [texts["profile_columns"], *profiles]],
        "DOC/BITS-US.TBL": list(sentence_list(sentences)),
        "DOC/BITS-US.XML": list(sentence_xml(sentences)),
        "DOC/LEXICON.TBL": [f"{word}\t{entry}" for word, entry in sorted(lexicon.items())],
        "DOC/MAPPING.TBL": [f"{short}\t{full}" for short, full in sorted(texts["mapping"].items())],
        "DOC/PHONEME.TBL": sorted(symbols | {label.rstrip("q" + SMACK) for label in labels}),
    }


def render(package: Package) -> None:
    texts = read_texts("bits")
    sentences = [parse(script, texts["mapping"]) for script in texts["sentences"]]
    discs = {speaker: f"bits-us/DVD{place}" for place, speaker in enumerate(texts["speakers"], 1)}
    labels: set[str] = set()
    for speaker, facts in texts["speakers"].items():
        for number, words in enumerate(sentences[: facts.get("sentences")], 1):
            sentence = record(package, discs[speaker], speaker, Voice(**facts["voice"]), number, words)
            stem = f"{discs[speaker]}/ANNOT/SES{speaker}/{sentence.name}"
            package.add_lines(f"{stem}.par", partitur.partitur(sentence), encoding="ascii")
            package.add_lines(f"{stem}.TextGrid", partitur.textgrid(sentence))
            package.add_lines(f"{stem}.ags", partitur.graph(sentence))
            labels.update(segment.label for segment in sentence.segments)
    for path, lines in documents(texts, sentences, labels).items():
        for disc in discs.values():
            package.add_lines(f"{disc}/{path}", lines)
