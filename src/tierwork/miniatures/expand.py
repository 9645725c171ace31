"""Turn a compressed sound into the audio files of a corpus."""

import io
import zlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
import soundfile
import soxr
from msgspec.structs import replace
from numpy.typing import NDArray

from tierwork.audio.write import write_audio
from tierwork.miniatures.manifest import MiniatureSound

Signal = NDArray[np.float32]
Samples = NDArray[np.int16]

ROOM_PATHS = {0.00175: 0.4, 0.0071: 0.07, 0.0113: -0.05, 0.0187: 0.03}
"""Delay in seconds and gain of the direct sound at 60 cm, and of three reflections."""
LARYNX_LEAD = 0.0007
"""Seconds that sound takes from the vocal folds to the headset."""
CROSSTALK = 0.1
"""The gain with which a speaker's microphone picks up the other speaker."""


def expand(recording: MiniatureSound, sounds: Mapping[str, bytes], folder: Path) -> None:
    """Write a recording's files under a folder. Where one of them is A-law, its copies hold the same values."""
    voice = decode(recording, sounds[recording.source])
    if recording.partner:
        partner = decode(replace(recording, source=recording.partner), sounds[recording.partner])
        voice = np.rint(np.column_stack([voice + CROSSTALK * partner, partner + CROSSTALK * voice])).astype(np.int16)
    if any(file.coding == "alaw" for file in recording.files):
        voice = _through_alaw(voice, recording.rate)
    for file in recording.files:
        samples = voice
        if file.channel != "voice":
            signal = _room(voice, recording.rate) if file.channel == "room" else _larynx(recording, len(voice))
            samples = _with_noise(signal, recording.noise, file.path)
        path = folder / file.path
        path.parent.mkdir(parents=True, exist_ok=True)
        write_audio(path, samples, recording.rate, format=file.format, coding=file.coding, header=file.header)


def decode(recording: MiniatureSound, ogg: bytes) -> Samples:
    """The voice at the recording's rate, over its noise floor."""
    signal, rate = soundfile.read(io.BytesIO(ogg), dtype="float32")
    voice = _with_noise(soxr.resample(signal, rate, recording.rate) * 32768, recording.noise, recording.source)
    for start, end in recording.silences:
        voice[start:end] = 0
    # The labels were put on crossings of this very signal, but another machine's decoder may round otherwise.
    crossings = np.array(recording.crossings, dtype=np.intp)
    voice[crossings - 1] = np.minimum(voice[crossings - 1], -1)
    voice[crossings] = np.maximum(voice[crossings], 1)
    return voice


@cache
def _noise() -> Signal:
    """Gaussian noise that is the same in every run."""
    # RandomState, unlike Generator, promises the same numbers in every version of NumPy.
    return np.random.RandomState(0).standard_normal(1 << 20).astype(np.float32)


def _with_noise(signal: Signal, level: int, name: str) -> Samples:
    """The signal as 16-bit samples, over noise that is always the same for one `name`."""
    start = zlib.crc32(name.encode()) % (len(_noise()) // 2)
    noise = np.resize(_noise()[start : start + len(signal)], len(signal))
    return np.asarray(np.rint(signal + level * noise), dtype=np.int16)


def _through_alaw(samples: Samples, rate: int) -> Samples:
    """The samples rounded to the levels of A-law."""
    coded = io.BytesIO()
    soundfile.write(coded, samples, rate, "ALAW", format="WAV")
    coded.seek(0)
    return np.asarray(soundfile.read(coded, dtype="int16")[0])


def _room(voice: Samples, rate: int) -> Signal:
    """The voice as a microphone in the room hears it."""
    room = np.zeros(len(voice), np.float32)
    for seconds, gain in ROOM_PATHS.items():
        delay = round(seconds * rate)
        room[delay:] += np.float32(gain) * voice[:-delay]
    return room


def _larynx(recording: MiniatureSound, length: int) -> Signal:
    """The contact of the vocal folds: a steep rise at each closure, a slow fall, and a flat open phase."""
    phases = np.linspace(0, 1, 201)
    contact = np.sin(np.pi / 2 * np.interp(phases, [0, 0.06, 0.62], [0, 1, 0])) ** 2
    contact -= contact.mean()
    signal = np.zeros(length, np.float32)
    for stretch in recording.pulses:
        closures = np.cumsum(stretch) - round(LARYNX_LEAD * recording.rate)
        # Half a period more at each end, in which the signal swells and dies away.
        times = [closures[0] - stretch[1] // 2, *closures, closures[-1] + stretch[-1] // 2]
        cycles = [-0.5, *range(len(closures)), len(closures) - 0.5]
        cycle = np.interp(np.arange(times[0], times[-1]), times, cycles)
        swell = np.minimum(2 * np.minimum(cycle - cycles[0], cycles[-1] - cycle), 1)
        signal[times[0] : times[-1]] = 12000 * swell * np.interp((cycle + 0.03) % 1, phases, contact)
    return signal
