"""A synthetic speaker whose glottal closures and phone boundaries are known."""

import numpy as np
import soundfile
from kit import grid, put

FORMANTS = {"a": (750, 1200, 2600), "i": (280, 2300, 3000), "u": (320, 750, 2400), "m": (250, 1100, 2200)}
WORDS = ("mama", "sami", "musa", "misu", "asu", "imi", "suma")


def closures(seconds, rate, pitch, seed=0):
    """The pitch glides by a tenth, with a jitter of half a percent."""
    rng, times = np.random.default_rng(seed), [0.01]
    while times[-1] < seconds:
        times.append(times[-1] + (1 + rng.normal(0, 0.005)) / (pitch * (1 + 0.1 * np.sin(5 * times[-1]))))
    return np.rint(np.array(times[:-1]) * rate).astype(int).clip(0, round(seconds * rate) - 1)


def vowel(pulses, length, rate, formants):
    """Each closure sets three resonances ringing, and the source falls off by 6 dB an octave."""
    train = np.zeros(2 * length)
    train[pulses] = 1
    z = np.exp(-2j * np.pi * np.fft.rfftfreq(2 * length))
    spectrum, radius = np.fft.rfft(train) * (1 - z) / (1 - 0.95 * z) ** 2, np.exp(-np.pi * 90 / rate)
    for formant in formants:
        spectrum /= 1 - 2 * radius * np.cos(2 * np.pi * formant / rate) * z + radius**2 * z**2
    signal = np.fft.irfft(spectrum)[:length]
    return 0.3 * signal / abs(signal).max()


def laryngograph(pulses, length):
    """Contact jumps at each closure and decays, on a slow swell."""
    since = np.arange(length) - pulses[np.maximum(0, np.searchsorted(pulses, np.arange(length), "right") - 1)]
    return 0.3 * np.exp(-abs(since) / np.diff(pulses).mean() * 4) + 0.4 * np.sin(np.arange(length) / length * 6)


def utterance(path, words, *, rate=8000, pitch=120, seed=0):
    """A WAV file and its TextGrid. Phones last 0.1 s, and there is a pause of 0.2 s at either end."""
    phones, rng = "".join(words), np.random.default_rng(seed)
    seconds = round(0.4 + 0.1 * len(phones), 3)
    length, pulses = round(seconds * rate), closures(seconds, rate, pitch, seed)
    signal, fade = rng.normal(0, 2e-4, length), np.hanning(rate // 50)
    for phone in sorted(set(phones)):
        gate = np.repeat([0, 0, *(each == phone for each in phones), 0, 0], rate // 10).astype(float)
        sound = (
            vowel(pulses, length, rate, FORMANTS[phone]) if phone != "s" else np.diff(rng.normal(0, 0.02, length + 1))
        )
        signal += np.convolve(gate, fade / fade.sum(), "same") * sound
    soundfile.write(put(path, b""), signal, rate, "PCM_16")

    def timed(labels):
        edges = np.round(0.2 + 0.1 * np.cumsum([0, *map(len, labels)]), 3)
        return [(0, 0.2, ""), *zip(edges, edges[1:], labels, strict=False), (edges[-1], seconds, "")]

    grid(path.with_suffix(".TextGrid"), {"words": timed(words), "phones": timed(phones)}, seconds)


def speaker(folder, takes=8, **options):
    """Recordings of three words each. Returns a lexicon beside the folder, which also has words that were not said."""
    for n in range(takes):
        words = [WORDS[(n + step * (1 + n // 7)) % len(WORDS)] for step in range(3)]
        utterance(folder / f"take{n}.wav", words, seed=n, **options)
    entries = {word: " ".join(word) for word in (*WORDS, "sumi", "masi", "umu", "mimisa")} | {"shim": "ʃ ɪ m"}
    return put(folder.parent / f"{folder.name}.dict", "".join(f"{word}\t{said}\n" for word, said in entries.items()))
