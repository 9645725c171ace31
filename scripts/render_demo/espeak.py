"""eSpeak NG through its C library: the phones of a word, and the sound of a clause with the onset of each phone.

Clauses are spoken from phones, not from text, so that each sound has its word and the lexica say what is heard.
"""

import ctypes
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import espeakng_loader  # type: ignore[import-untyped]
import numpy as np
from signals import RATE, Signal

SYNCHRONOUS, PHONEME_EVENTS, PHONEME_EVENT, UTF8, PHONEME_INPUT = 2, 1, 7, 1, 0x100
SPEED, VOLUME, PITCH, PITCH_RANGE = 1, 2, 3, 4
# Pauses, and the glides that eSpeak puts between phones of its own accord.
NOT_PHONES = ("_", ";", "@-", ":")
R_SOUNDS = {"r", "r-", "R"}


@dataclass(frozen=True)
class Voice:
    name: str
    """A language and perhaps a variant, as in `de+f5`. The variant must have no echo, which would fill closures."""
    speed: int = 150
    pitch: int = 50
    pitch_range: int = 60


@dataclass(frozen=True)
class Phone:
    sound: str
    """eSpeak's mnemonic."""
    stress: str = ""
    """`'` for primary and `,` for secondary stress."""
    glottal: bool = False
    """Whether a glottal stop precedes it."""


class Event(ctypes.Structure):
    _fields_ = (
        ("type", ctypes.c_int),
        ("identifier", ctypes.c_uint),
        ("text_position", ctypes.c_int),
        ("length", ctypes.c_int),
        ("milliseconds", ctypes.c_int),
        ("sample", ctypes.c_int),
        ("user_data", ctypes.c_void_p),
        ("name", ctypes.c_char * 8),
    )


Callback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.POINTER(ctypes.c_short), ctypes.c_int, ctypes.POINTER(Event))


@cache
def library() -> ctypes.CDLL:
    espeak = ctypes.CDLL(espeakng_loader.get_library_path())
    espeak.espeak_TextToPhonemes.restype = ctypes.c_char_p
    if espeak.espeak_Initialize(SYNCHRONOUS, 0, espeakng_loader.get_data_path().encode(), PHONEME_EVENTS) != RATE:
        raise RuntimeError(f"eSpeak NG did not start at {RATE} Hz")
    return espeak


@lru_cache(maxsize=1)
def select(voice: Voice) -> ctypes.CDLL:
    """Change the voice only when it differs: each change queues an event, and too many crowd out the phones' own."""
    espeak = library()
    if espeak.espeak_SetVoiceByName(voice.name.encode()):
        raise ValueError(f"eSpeak NG has no voice {voice.name}")
    for key, value in {SPEED: voice.speed, VOLUME: 70, PITCH: voice.pitch, PITCH_RANGE: voice.pitch_range}.items():
        espeak.espeak_SetParameter(key, value, 0)
    espeak.espeak_ng_SetRandSeed(ctypes.c_long(1))
    return espeak


def parse_phones(mnemonics: str) -> tuple[Phone, ...]:
    """Read blank-separated mnemonics, with stress marks before vowels and `?` for a glottal stop."""
    phones, glottal = [], False
    for mnemonic in mnemonics.split():
        sound = mnemonic.lstrip("',")
        if sound == "?":
            glottal = True
        elif not sound.startswith(NOT_PHONES):
            phones.append(Phone(sound, mnemonic.removesuffix(sound), glottal))
            glottal = False
    return tuple(phones)


def transcribe(word: str, language: str) -> tuple[Phone, ...]:
    """The phones of a word said alone."""
    text = ctypes.c_char_p(word.encode())
    mnemonics = select(Voice(language)).espeak_TextToPhonemes(ctypes.byref(text), UTF8, ord(" ") << 8).decode()
    return parse_phones(mnemonics.replace("_!", " ? ").replace("_|", " ? "))


def synthesise(voice: Voice, words: Sequence[Sequence[Phone]], mark: str) -> tuple[Signal, list[tuple[int, str]]]:
    """Speak a clause with the tune of a punctuation mark. Gives each phone's onset and the sound chosen for it."""
    chunks: list[Signal] = []
    onsets: list[tuple[int, str]] = []

    def receive(samples: Any, count: int, events: Any) -> int:
        if count:
            chunks.append(np.ctypeslib.as_array(samples, (count,)) / 32768)
        for event in events:
            if not event.type:
                break
            if event.type == PHONEME_EVENT:
                onsets.append((event.sample, event.name.decode().lstrip("',")))
        return 0

    spelled = ("|".join("_!|" * phone.glottal + phone.stress + phone.sound for phone in word) for word in words)
    text = f"[[{' '.join(spelled)}]]{mark}".encode()
    espeak, callback = select(voice), Callback(receive)
    espeak.espeak_SetSynthCallback(callback)
    espeak.espeak_Synth(text, ctypes.c_size_t(len(text) + 1), 0, 1, 0, UTF8 | PHONEME_INPUT, None, None)
    asked = [phone.sound for word in words for phone in word]
    heard: list[tuple[int, str]] = []
    for sample, sound in onsets:
        linking = sound in R_SOUNDS and R_SOUNDS.isdisjoint(asked[len(heard) :][:1])  # as in "there is"
        if not linking and not sound.startswith(NOT_PHONES):
            heard.append((sample, sound))
    if len(heard) != len(asked):
        raise ValueError(f"asked for {text.decode()}, but heard {' '.join(sound for _, sound in heard)}")
    return np.concatenate(chunks), heard
