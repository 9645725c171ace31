"""WAV, and what libsndfile decodes."""

import io
import struct

import numpy as np
import pytest
import soundfile
from numpy.testing import assert_array_equal
from sound_kit import signal, sphere

import tierwork
from tierwork.audio.file import looks_like_audio, open_audio

X = signal(20_000, 2)


def encoded(format, subtype=None):
    stream = io.BytesIO()
    soundfile.write(stream, X / 32768 if subtype in ("FLOAT", "DOUBLE") else X, 16000, subtype, format=format)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("format", "subtype"),
    [
        *(("WAV", subtype) for subtype in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ALAW", "ULAW")),
        *[("WAV", "IMA_ADPCM"), ("WAVEX", "PCM_24"), ("RF64", None), ("FLAC", None), ("FLAC", "PCM_24")],
        *[("AIFF", None), ("AU", None), ("OGG", None), ("MP3", None)],
    ],
)
def test_content_decides_and_ranges_are_exact(saved, format, subtype):
    path = saved(data := encoded(format, subtype), "misnamed.sph")
    file = open_audio(path)
    whole, findings = file.read()
    assert (looks_like_audio(path), file.rate, file.frames, file.findings, findings) == (
        True,
        16000,
        len(whole),
        (),
        (),
    )
    np.testing.assert_allclose(whole, soundfile.read(io.BytesIO(data), dtype="float32")[0], rtol=0, atol=1e-6)
    assert_array_equal(file.read(12_345, 13_000)[0], whole[12_345:13_000])


@pytest.mark.parametrize("format", ["WAV", "RF64", "AIFF", "AU", "FLAC", "MP3", "OGG"])
def test_a_file_that_is_cut_short_is_read_as_far_as_it_goes(decode, format):
    data = encoded(format)
    samples, codes = decode(data[: len(data) * 9 // 10])
    assert "AUD001" in codes
    assert len(samples) < len(X)
    assert len(samples) > len(X) // 2 or format == "OGG"  # Ogg gives only whole pages.
    assert_array_equal(samples, decode(data)[0][: len(samples)])


@pytest.mark.parametrize(
    ("size", "trailer", "frames", "codes"),
    [
        (0xFFFFFFFF, b"", 20_000, ["AUD004"]),
        (0, b"", 20_000, ["AUD004"]),
        (80_000, b"LIST\4\0\0\0INFO", 20_000, []),
        (40_000, b"", 10_000, ["AUD002"]),
    ],
)
def test_sizes_of_the_data_chunk(decode, size, trailer, frames, codes):
    data = encoded("WAV")
    samples, found = decode(data[:40] + struct.pack("<I", size) + data[44:] + trailer)
    assert_array_equal(samples, X[:frames])
    assert found == codes


def test_an_unknown_wav_coding_is_refused_by_its_tag(decode):
    data = encoded("WAV")
    with pytest.raises(tierwork.ReadError, match="0x1234"):
        decode(data[:20] + b"\x34\x12" + data[22:])


def test_read_audio_takes_seconds_and_warns_of_a_cut(saved):
    data = sphere(X[:, 0].tobytes())
    samples, rate = tierwork.read_audio(saved(data), 0.5, 0.75)
    assert rate == 8000
    assert_array_equal(samples, X[4000:6000, 0] / 32768)
    with pytest.warns(tierwork.TierworkWarning, match="cut short"):
        assert len(tierwork.read_audio(saved(data[:3024]))[0]) == 1000


@pytest.mark.parametrize("loud_first", [True, False])
def test_an_mp3_without_its_length_is_read_to_its_end(decode, loud_first):
    noise = np.random.default_rng(1).uniform(-0.5, 0.5, 16000)
    parts = [noise, np.zeros(80000)]
    soundfile.write(stream := io.BytesIO(), np.concatenate(parts if loud_first else parts[::-1]), 16000, format="MP3")
    data = stream.getvalue()
    streamed = data[data.index(data[:2], data.index(b"Xing") + 150) :]  # As if written to a pipe.
    samples, codes = decode(streamed)
    assert codes == ["AUD004"]
    assert 96000 <= len(samples) < 96000 + 3 * 576
