"""The miniature of TAXI: dialogues between a German dispatcher and an English client, one file a turn."""

from collections.abc import Iterator
from typing import Any

import emudb
import signals
from espeak import Voice, parse_phones
from language import language, read_texts
from package import Package
from partitur import header_lines
from tape import Cue, Tape, split_marks

from tierwork.miniatures.manifest import AudioFile, MiniatureSound

RATE = 8000
LANGUAGES = {"DP": "de", "CL": "en"}
OTHER = {"de": "en", "en": "de"}
NOISES = {"[spk]": signals.breath, "[int]": signals.thud, "[sta]": signals.traffic}
FILLED_PAUSE, UNINTELLIGIBLE = "[fil]", "**"
FILLED_PAUSE_SOUNDS = {"de": "? 'E:", "en": "'V"}
FILLED_PAUSE_SAMPA = {"de": "QE:", "en": "V"}


def pronunciation(word: str, code: str) -> str:
    if word == FILLED_PAUSE:
        return FILLED_PAUSE_SAMPA[code]
    if word == UNINTELLIGIBLE:
        return "usb"
    sampa = "".join(language(code).sampa(word.strip("*~")))
    return sampa if code == "de" else sampa.replace("'", "")


def cues(script: str, code: str) -> Iterator[Cue]:
    for token, mark in split_marks(script):
        if token in NOISES:
            yield Cue(token, noise=NOISES[token])
        elif token == FILLED_PAUSE:
            yield Cue(token, parse_phones(FILLED_PAUSE_SOUNDS[code]), hesitant=True)
        else:
            text = UNINTELLIGIBLE if token.startswith(UNINTELLIGIBLE) else token
            yield Cue(text, language(code).pronounce(token.strip("*~")), mark)


def speak(tape: Tape, voice: Voice, script: list[Cue]) -> None:
    """A steady noise lies under the words after it; an unintelligible word is muffled."""
    start = tape.now
    for take in tape.perform(voice, [cue for cue in script if cue.text != "[sta]"]):
        if take.cue.text == UNINTELLIGIBLE:
            tape.muffle(take.start, take.end)
    if script[0].text == "[sta]":
        for offset in range(start - signals.samples(0.25), tape.now - signals.RATE, signals.samples(1.2)):
            tape.overlay(signals.traffic, offset)


def partitur(tokens: list[str], code: str, translation: str) -> Iterator[str]:
    words = [token for token in tokens if token not in NOISES]
    yield from header_lines(RATE, "unknown")
    yield from (f"ORT: {number} {word}" for number, word in enumerate(words))
    yield from (f"KAN: {number} {pronunciation(word, code)}" for number, word in enumerate(words))
    for place, token in enumerate(tokens):
        if token in NOISES:
            following = sum(earlier not in NOISES for earlier in tokens[:place])
            yield f"NOI: {following - 1};{following} {token}"
    links = ",".join(map(str, range(len(words))))
    yield f"TLN: {links} {code.upper()}>{OTHER[code].upper()}\t{translation}"


def add_turn(package: Package, name: str, tape: Tape, words: list[tuple[str, str]], header: dict[str, Any]) -> None:
    signal, bundle = f"taxi/data/SES{name[:4]}/{name}", f"taxi/TAXI_emuDB/SES{name[:4]}_ses/{name}_bndl/{name}"
    files = (
        AudioFile(f"{signal}.al", format="sphere", coding="alaw", header=header | {"sample_sig_bits": 8}),
        AudioFile(f"{signal}.pcm", format="sphere", header=header | {"sample_sig_bits": 12}),
        AudioFile(f"{bundle}.wav"),
    )
    source = package.add_sound(name, tape.sound, rate=RATE, telephone=True)
    package.recordings.append(MiniatureSound(source, RATE, 16, files))
    package.add_lines(f"{bundle}_annot.json", emudb.annotation(name, RATE, words))


def render(package: Package) -> None:
    texts = read_texts("taxi")
    table: list[str] = []
    vocabulary: dict[str, set[str]] = {"de": set(), "en": set()}
    for session, dialogue in texts["dialogues"].items():
        for number, turn in enumerate(dialogue["turns"]):
            name = f"{session}{turn['marker']}{number:02}"
            role = turn.get("by", turn["marker"])
            code, translation = LANGUAGES[role], turn.get("translation")
            script = list(cues(turn["says"], code))
            tape = Tape(int(session) + number)
            tape.pause(0.3)
            speak(tape, Voice(**dialogue[role]), script)
            tokens = [cue.text for cue in script] if translation else []
            words = [token for token in tokens if token not in NOISES]
            add_turn(package, name, tape, [(word, pronunciation(word, code)) for word in words], texts["header"])
            if translation:
                package.add_lines(f"taxi/par/{name}.par", partitur(tokens, code, translation))
                table.append(f"{name};usable;{' '.join(tokens)};{translation}")
                vocabulary[code].update(words)
                vocabulary[OTHER[code]].update(translation.split())
            elif turn["marker"] in LANGUAGES:
                table.append(f"{name};garbage;;")
    for code, listed in vocabulary.items():
        package.add_lines(f"taxi/doc/WORDS_{code.upper()}.TXT", sorted(listed))
        entries = (f"{word}\t{pronunciation(word, code)}" for word in sorted(listed))
        package.add_lines(f"taxi/doc/PRON_{code.upper()}.LEX", entries)
    symbols = {symbol for spelled in language("de").alphabet.values() for symbol in spelled.split()}
    package.add_lines("taxi/doc/SAMPA.txt", sorted(symbols | {"Q"}))
    package.add_lines("taxi/doc/TRANS.TXT", table)
    package.add_lines("taxi/TAXI_emuDB/TAXI_DBconfig.json", emudb.configuration("TAXI"))
    package.add_lines("taxi/README", texts["readme"].splitlines())
