"""What the studio's tests share: sounds, the files of a page of the docs, and a stand-in for sounddevice."""

import re
import wave
from pathlib import Path
from types import ModuleType, SimpleNamespace

import numpy as np
from kit import put

DOCS = Path(__file__).parents[1] / "docs"
RATE = 16000


def utterance(before=0.3, spoken=0.6, after=0.3, gain=0.3, rate=RATE, seed=0):
    """A buzz between two stretches of faint noise, as (frames, 1)."""
    time = np.arange(round(spoken * rate)) / rate
    buzz = gain * np.sin(2 * np.pi * 140 * time) * (0.75 + 0.25 * np.sin(25 * time))
    samples = np.concatenate([np.zeros(round(before * rate)), buzz, np.zeros(round(after * rate))])
    samples += np.random.default_rng(seed).normal(0, 0.0005, len(samples))
    return (np.rint(np.clip(samples, -1, 0.99997) * 32768) / 32768).astype("float32")[:, None]


def stored(path):
    """A WAV file's rate and its samples as fractions of full scale, by the standard library's reader."""
    with wave.open(str(path)) as file:
        width, data = file.getsampwidth(), file.readframes(file.getnframes())
        assert (file.getnchannels(), len(data)) == (1, width * file.getnframes())
        wide = np.zeros((file.getnframes(), 4), np.uint8)
        wide[:, 4 - width :] = np.frombuffer(data, np.uint8).reshape(-1, width)
        return file.getframerate(), wide.view("<i4")[:, 0] / 2**31


def save_examples(page, folder):
    """Write each block of a page that follows "`NAME`:"."""
    for name, text in re.findall(r"`([\w.-]+)`:\n\n```\w+\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL):
        put(folder / name, text)


def fake_sounddevice():
    """One interface with eight inputs. `streams` are those that were opened; a test calls their callbacks."""
    module = ModuleType("sounddevice")
    device = {"index": 0, "name": "Yamaha 02R", "hostapi": 0, "max_input_channels": 8, "default_samplerate": 44100.0}

    def query_devices(name=None, kind=None):
        if name not in (None, 0) and str(name) not in device["name"]:
            raise ValueError(f"No input device matching {name!r}")
        return [device] if name is None else device

    def stream(**options):
        module.streams.append(SimpleNamespace(**options, start=lambda: None, close=options["finished_callback"]))
        return module.streams[-1]

    vars(module).update(query_devices=query_devices, query_hostapis=lambda _: {"name": "ALSA"}, InputStream=stream)
    vars(module).update(streams=[], PortAudioError=type("PortAudioError", (Exception,), {}), __spec__=object())
    return module
