"""A toy language of hums and hisses, whose boundaries are known to the sample."""

from pathlib import Path

import numpy as np
import pytest
import soundfile
from kit import grid, put

import tierwork

PEAKS = {"a": (750, 1300), "i": (280, 2300), "u": (320, 750), "m": (200, 260), "s": (3600, 3900), "ʃ": (2200, 2700)}
WORDS = ("masi", "sum", "ʃima", "asu", "miʃ", "usam", "ʃa", "imuʃa", "sa", "amis")


class Toy:
    def __init__(self, folder):
        self.root, self.out, self.truth = folder / "toy", folder / "out", {}
        self.lexicon = put(folder / "toy.dict", "".join(f"{word}\t{' '.join(word)}\n" for word in WORDS))

    def say(self, id, seed, words=6, rate=16000):
        """Write a recording and its transcript. `truth` gets its phones as (start, end, label)."""
        random = np.random.default_rng(seed)
        text, labels = [str(word) for word in random.choice(WORDS, words)], [""]
        for word in text:
            labels += [*[""] * bool(labels[-1] == word[0] or (labels[-1] and random.random() < 0.2)), *word]
        pieces = [self._sound(label, random, rate) for label in (*labels, "")]
        edges = (np.cumsum([0, *map(len, pieces)]) / rate).tolist()
        self.truth[id] = list(zip(edges, edges[1:], (*labels, ""), strict=False))
        put(self.root / f"{id}.lab", " ".join(text))
        soundfile.write(self.root / f"{id}.wav", np.concatenate(pieces), rate, "PCM_16")
        return self

    @staticmethod
    def _sound(label, random, rate):
        size = round(rate * random.uniform(*((0.06, 0.14) if label else (0.15, 0.3))))
        floor = random.normal(0, 0.001, size)
        if not label:
            return floor
        hertz = np.fft.rfftfreq(size, 1 / rate)
        shape = sum(1 / (1 + ((hertz - peak) / 150) ** 2) for peak in PEAKS[label])
        source = random.normal(size=size) if label in "sʃ" else np.arange(size) % (rate // 125) == 0
        sound = np.fft.irfft(np.fft.rfft(source - source.mean()) * shape, size)
        return floor + sound / sound.std() * (0.1 if label in "aiu" else 0.03)

    def corpus(self, size=8):
        for n in range(size):
            self.say(f"s{n % 2}/r{n}", n)
        return self

    def align(self, **options):
        return tierwork.open(self.root).align(self.out, **{"lexicon": self.lexicon, "overwrite": True, **options})

    def tier(self, id, name="phones"):
        return tierwork.read(self.out / f"{id}.TextGrid").tier(name)

    def misses(self, *ids, tier="phones"):
        """How much later each phone starts than it truly does."""
        found = [item for id in ids or self.truth for item in self.tier(id, tier) if item.label]
        wanted = [row for id in ids or self.truth for row in self.truth[id] if row[2]]
        assert [item.label for item in found] == [label for *_, label in wanted]
        return np.array([item.start - start for item, (start, *_) in zip(found, wanted, strict=True)])

    def correct(self, folder, ids, late):
        """The labels of someone who puts every boundary `late` seconds late."""
        for id in ids:
            rows, end = self.truth[id], self.truth[id][-1][1]
            moved = [(start and start + late, min(end, stop + late), label) for start, stop, label in rows]
            grid(folder / f"{id}.TextGrid", {"phones": moved}, end)
        return folder

    def files(self):
        return {path.relative_to(self.out): path.read_bytes() for path in self.out.rglob("*.*")}


@pytest.fixture
def toy(tmp_path):
    return Toy(tmp_path)


@pytest.fixture
def stored():
    """A model of the toy language, whose refiner learnt from boundaries that were 25 ms late."""
    return Path(__file__).parents[1] / "stored/aligner-1.json"
