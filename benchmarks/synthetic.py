"""Large corpora of random labels, written as plain text. Their audio is silent, and sparse on disk."""

import random
import struct
from itertools import pairwise
from pathlib import Path

BITS_RECORDINGS = 6732
RATE = 48000
VOWELS = ["a", "a:", "aI", "e:", "E", "I", "i:", "o:", "U"]
CONSONANTS = ["b", "d", "f", "g", "k", "l", "m", "n", "s", "S", "t"]


def bits_like(folder: Path, recordings: int) -> Path:
    """Sentences of about 75 phones in the layout of BITS-US: Partitur, TextGrid and three channels each."""
    rng = random.Random(1)
    vocabulary = [_word(rng) for _ in range(5000)]
    for number in range(recordings):
        speaker, sentence = divmod(number, BITS_RECORDINGS // 4)
        name = f"US{1001 + speaker}{sentence + 1:04}"
        words = rng.choices(vocabulary, k=rng.randint(10, 18))
        lines, phones, at = [], [], 0
        for index, word in enumerate(words):
            lines += [f"ORT: {index} {''.join(word).replace(':', 'h')}", f"KAN: {index} {_canonical(word)}"]
            for phone in word:
                length = rng.randint(1500, 7000)
                lines.append(f"SAP: {at} {length - 1} {index} {phone}")
                phones.append((at / RATE, (at := at + length) / RATE, phone))
        tones = [(time, "H*L") for time in sorted(rng.sample(range(1000, at), 10))]
        lines += [f"PRM: {time} {label}" for time, label in tones]
        annotation = folder / f"ANNOT/SES{1001 + speaker}/{name}"
        annotation.parent.mkdir(parents=True, exist_ok=True)
        body = "\n".join(sorted(lines, key=lambda line: line[:3]))
        annotation.with_suffix(".par").write_text(f"LHD: Partitur 1.3\nSAM: {RATE}\nLBD:\n{body}\n")
        tiers = {"SAP": phones, "PRM": [(time / RATE, label) for time, label in tones]}
        annotation.with_suffix(".TextGrid").write_text(_textgrid(tiers, at / RATE))
        for channel in range(3):
            _silence(folder / f"DATA/SES{1001 + speaker}/{name}_{channel}.wav", at)
    return folder


def long_grids(folder: Path, files: int, phones: int) -> Path:
    """TextGrids with `words` and `phones`, and no links between them."""
    rng = random.Random(1)
    folder.mkdir()
    edges = [n / 16 for n in range(phones + 1)]
    for number in range(files):
        labels = rng.choices(VOWELS + CONSONANTS, k=phones)
        tiers = {
            "words": [(*span, f"w{rng.randrange(5000)}") for span in pairwise(edges[::5])],
            "phones": [(*span, label) for span, label in zip(pairwise(edges), labels, strict=True)],
        }
        (folder / f"{number}.TextGrid").write_text(_textgrid(tiers, edges[-1]))
    return folder


def _word(rng: random.Random) -> list[str]:
    syllables = ([rng.choice(CONSONANTS), rng.choice(VOWELS), rng.choice(CONSONANTS)] for _ in range(rng.randint(1, 3)))
    return [phone for syllable in syllables for phone in syllable[: rng.choice((2, 3, 3))]]


def _canonical(word: list[str]) -> str:
    return "|".join([word[0], "'" + word[1], *word[2:]])


def _textgrid(tiers: dict[str, list[tuple]], end: float) -> str:
    lines = ['File type = "ooTextFile"\nObject class = "TextGrid"\n', f"xmin = 0\nxmax = {end}\ntiers? <exists>"]
    lines.append(f"size = {len(tiers)}\nitem []:")
    for number, (name, items) in enumerate(tiers.items(), 1):
        points = len(items[0]) == 2
        kind, unit = ("TextTier", "points") if points else ("IntervalTier", "intervals")
        keys = ("number", "mark") if points else ("xmin", "xmax", "text")
        head = (f'class = "{kind}"', f'name = "{name}"', "xmin = 0", f"xmax = {end}", f"{unit}: size = {len(items)}")
        lines += [f"    item [{number}]:", *(f"        {line}" for line in head)]
        for place, (*times, label) in enumerate(items, 1):
            values = zip(keys, (*times, f'"{label}"'), strict=True)
            lines += [f"        {unit} [{place}]:", *(f"            {key} = {value}" for key, value in values)]
    return "\n".join(lines) + "\n"


def _silence(path: Path, frames: int) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    form = struct.pack("<4sIHHIIHH", b"fmt ", 16, 1, 1, RATE, 2 * RATE, 2, 16)
    with path.open("wb") as file:
        file.write(struct.pack("<4sI4s24s4sI", b"RIFF", 36 + 2 * frames, b"WAVE", form, b"data", 2 * frames))
        file.truncate(44 + 2 * frames)
