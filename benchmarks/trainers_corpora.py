"""Corpora in the shapes of LibriSpeech and Common Voice, with random text. Every 50 clips are links to one file."""

import io
import os
import random
from hashlib import sha256, sha512
from itertools import accumulate
from pathlib import Path

import numpy as np
import soundfile

_LINKS = 50
_COLUMNS = (
    "client_id path sentence_id sentence sentence_domain up_votes down_votes age gender accents variant locale segment"
)


def librispeech(folder: Path, utterances: int) -> Path:
    """Chapters of 50 utterances, each of 35 words."""
    words, sound = _Words("ABDEGIKLMNORSTU"), _noise(16000, 12, "FLAC")
    for chapter, first in enumerate(range(0, utterances, _LINKS), 1000):
        stem, home = f"{chapter // 2}-{chapter}", folder / f"train-clean-100/{chapter // 2}/{chapter}"
        names = [f"{stem}-{number:04}" for number in range(min(_LINKS, utterances - first))]
        home.mkdir(parents=True)
        (home / f"{stem}.trans.txt").write_text("".join(f"{name} {words.take(35)}\n" for name in names))
        _write_clips([home / f"{name}.flac" for name in names], sound)
    return folder


def common_voice(folder: Path, clips: int) -> Path:
    """One language, with 50 clips for each speaker. Each clip is in `validated.tsv`, and also in one split's table."""
    words, rng, home = _Words("abdeéiklmnorstu"), random.Random(2), folder / "fr"
    (home / "clips").mkdir(parents=True)
    sound = _noise(48000, 5, "MP3")
    tables = {
        name: (home / f"{name}.tsv").open("w", encoding="utf-8") for name in ("validated", "train", "dev", "test")
    }
    for table in tables.values():
        table.write("\t".join(_COLUMNS.split()) + "\n")
    numbers = rng.sample(range(17_000_000, 40_000_000), clips)
    for speaker, first in enumerate(range(0, clips, _LINKS)):
        names = [f"common_voice_fr_{number}.mp3" for number in numbers[first : first + _LINKS]]
        _write_clips([home / "clips" / name for name in names], sound)
        client = sha512(speaker.to_bytes(4)).hexdigest()
        person = rng.choice(["\t", "twenties\tmale_masculine", "fifties\tfemale_feminine"])
        for name in names:
            sentence = f"{words.take(4).capitalize()}, {words.take(6)}."
            row = f"{client}\t{name}\t{sha256(name.encode()).hexdigest()}\t{sentence}\t\t2\t0\t{person}\t\t\tfr\t\n"
            tables["validated"].write(row)
            tables[{0: "dev", 1: "test"}.get(speaker % 20, "train")].write(row)
    for table in tables.values():
        table.close()
    return folder


class _Words:
    """Random words, whose frequencies follow Zipf's law. One in a hundred has an apostrophe."""

    def __init__(self, letters: str) -> None:
        self._rng = random.Random(1)
        spellings = ("".join(self._rng.choices(letters, k=self._rng.randint(2, 8))) for _ in range(30_000))
        self._words = [f"{word[:-1]}'{word[-1]}" if n % 100 == 99 else word for n, word in enumerate(spellings)]
        self._weights = list(accumulate(1 / rank for rank in range(1, len(self._words) + 1)))

    def take(self, number: int) -> str:
        return " ".join(self._rng.choices(self._words, cum_weights=self._weights, k=number))


def _noise(rate: int, seconds: int, format: str) -> bytes:
    """The bytes of an audio file of quiet noise."""
    file = io.BytesIO()
    soundfile.write(file, np.random.default_rng(0).normal(0, 0.005, rate * seconds), rate, format=format)
    return file.getvalue()


def _write_clips(paths: list[Path], sound: bytes) -> None:
    paths[0].write_bytes(sound)
    for path in paths[1:]:
        os.link(paths[0], path)
