import io
import os
import random
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from sound_kit import BLOCKSIZE, QLPC, QUIT, ZERO, long, shorten, shortened, shortpack, signal, sphere, stream, unsigned

from tierwork import ReadError

EVERY = (0, 1, QLPC, 2, 3)
X = signal(1500, 2)
X[512:768] = 0


@given(
    version=st.sampled_from([1, 2]),
    channels=st.integers(1, 3),
    block=st.sampled_from([1, 2, 7, 64]),
    means=st.sampled_from([0, 1, 4]),
    shift=st.sampled_from([0, 3]),
    commands=st.lists(st.sampled_from(EVERY), min_size=1, max_size=5),
    ends=st.lists(st.integers(0, 160), min_size=2, max_size=2).map(sorted),
)
def test_any_stream_and_any_range_of_it(decode, channels, ends, **options):
    x = signal(150, channels) >> options["shift"] << options["shift"]
    x[64:128] = 0
    data = shortened(x, **options)
    samples, codes = decode(data)
    assert_array_equal(samples, x)
    assert codes == []
    assert_array_equal(decode(data, *ends)[0], x[slice(*ends)])


def test_full_scale_and_a_code_longer_than_a_word(decode):
    x = np.zeros((600, 1), "i2")
    x[100], x[300:310:2], x[301:310:2] = 32767, 32767, -32768
    assert_array_equal(decode(shortened(x, commands=(3,)))[0], x)


def test_state_carries_over_from_one_call_of_the_kernel_to_the_next(decode):
    x = signal(70_000)
    data = shortened(x, block=1000, commands=EVERY)
    assert_array_equal(decode(data)[0], x)
    assert_array_equal(decode(data, 65_000, 67_000)[0], x[65_000:67_000])


@pytest.mark.parametrize(
    ("type", "values"), [(0, [0, 8, 32124, -8, -16, 0]), (8, [0, 8, 32124, 0, -8, -32124])], ids=["old", "new"]
)
def test_mu_law(decode, type, values):
    body = shorten(np.array([[0], [1], [127], [-1], [-2], [-128]]), type=type, means=0)
    samples, codes = decode(sphere(body, sample_coding="ulaw,embedded-shorten-v2.00", sample_n_bytes=1, sample_count=6))
    assert (samples.ravel().tolist(), codes) == (values, [])


def test_a_shn_file(decode):
    wav = io.BytesIO()
    soundfile.write(wav, X, 8000, format="WAV")
    samples, codes = decode(shorten(X, head=wav.getvalue()[:44]))
    assert_array_equal(samples, X)
    assert codes == []


def test_a_stream_that_is_cut_gives_its_whole_blocks(decode):
    data = shortened(X, commands=EVERY)
    for size in range(1040, len(data) - 4, 37):
        samples, codes = decode(data[:size])
        assert_array_equal(samples, X[: len(samples)])
        assert codes == ["AUD001"]
    assert len(samples) >= 1280


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (stream("", version=0), "shorten version 0"),
        (stream("", version=3), "shorten version 3"),
        (stream(unsigned(QUIT, 2), type=9), "A-law"),
        (stream("", channels=1000), "damaged"),
        (stream("", block=1 << 20), "damaged"),
        (b"ajkg", "cut short"),
        (stream(unsigned(BLOCKSIZE, 2) + long(65535) + unsigned(ZERO, 2) * 5000), "samples a byte"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(decode, body, cause):
    with pytest.raises(ReadError) as error:
        decode(sphere(body, sample_coding="pcm,embedded-shorten-v2.00"))
    assert cause in error.value.finding.message


def test_corruption_is_refused_or_reported(decode):
    rng, mono = random.Random(2), X[:, :1]
    packed = sphere(shortpack(mono), sample_count=1500, sample_byte_format="shortpack-v0")
    ulaw = sphere(shorten(mono >> 7, type=8, means=0), sample_coding="ulaw", sample_n_bytes=1, sample_count=1500)
    checked, reported = [shortened(X, commands=EVERY, version=version) for version in (1, 2)], 0
    for _ in range(600):
        data = bytearray(source := rng.choice([*checked, packed, ulaw]))
        place, size = rng.randrange(1028, rng.choice([1050, len(data)])), rng.choice([1, 1, 4, 200])
        data[place : place + size] = rng.choice([rng.randbytes(size), bytes(size), b"\xff" * size, b""])
        try:
            samples, codes = decode(bytes(data))
        except ReadError:
            continue
        reported += bool(codes)
        assert codes or source not in checked or np.array_equal(samples, X)
    assert reported > 300


@pytest.mark.full
def test_corruption_stays_within_the_arrays(tmp_path):
    """Compiled code checks no index unless Numba is told to, and then it must not use the cached code."""
    environment = os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    test = f"{__file__}::test_corruption_is_refused_or_reported"
    result = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", test], env=environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout


@pytest.mark.full
@pytest.mark.parametrize("version", [1, 2])
def test_ffmpeg_agrees_with_the_encoder_of_these_tests(saved, peer, version):
    x = X[:1280]
    assert_array_equal(peer("ffmpeg", saved(shortened(x, version=version, commands=EVERY))), x.ravel())


@pytest.mark.parametrize("name", ["test.shn", "seekable.shn"])
def test_real_shn_files(samples, decode, name):
    folder = samples / "shorten/shorten-3.6-mono"
    assert_array_equal(decode(folder / name)[0][:, 0], soundfile.read(folder / "test.wav", dtype="int16")[0])
