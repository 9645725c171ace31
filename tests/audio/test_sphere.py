import csv
import hashlib
import pickle
import random
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sound_kit import checksum, shortened, shortpack, signal, sphere

from tierwork import ReadError
from tierwork.audio.file import open_audio

X = signal()
BODY = X.tobytes()
ONE_BYTE = {"sample_n_bytes": 1, "sample_byte_format": "1", "sample_count": 4}


@pytest.mark.parametrize(("order", "dtype"), [("01", "<i2"), ("10", ">i2")])
@pytest.mark.parametrize("size", [1024, 2048])
def test_pcm(decode, order, dtype, size):
    x = signal(500, 2)
    fields = {"channel_count": 2, "sample_count": 500, "sample_byte_format": order, "sample_checksum": checksum(x)}
    samples, codes = decode(sphere(x.astype(dtype).tobytes(), size=size, **fields))
    assert_array_equal(samples, x)
    assert codes == []


@pytest.mark.parametrize(
    ("coding", "body", "values"),
    [
        ("pcm", b"\x00\x7f\x80\xff", [0, 32512, -32768, -256]),
        ("ulaw", b"\xff\x7f\x80\x00", [0, 0, 32124, -32124]),
        ("MU-LAW", b"\xfe\x7e\x80\x00", [8, -8, 32124, -32124]),
        ("pculaw", b"\x7f\x7e\x01\x00", [8, -8, 32124, -32124]),
        ("alaw", b"\xd5\x55\xaa\x2a", [8, -8, 32256, -32256]),
    ],
)
def test_one_byte_codings(decode, coding, body, values):
    samples, codes = decode(sphere(body, sample_coding=coding, sample_checksum=sum(body), **ONE_BYTE))
    assert (samples.ravel().tolist(), codes) == (values, [])


def test_shortpack(decode):
    x = np.concatenate([X, np.zeros((100, 1), "i2"), [[-32768], [32767]]]).astype("i2")
    data = sphere(shortpack(x), sample_count=len(x), sample_byte_format="shortpack-v0", sample_checksum=checksum(x))
    assert_array_equal(decode(data)[0], x)
    assert decode(data)[1] == []
    samples, codes = decode(data[:1500])
    assert_array_equal(samples, x[: len(samples)])
    assert (len(samples) > 200, codes) == (True, ["AUD001"])


@pytest.mark.parametrize(
    ("line", "value", "codes"),
    [
        (b"x -s10 TAXI", "TAXI", ["SPH001"]),
        (b"x -s2 TAXI", "TAXI", ["SPH001"]),
        (b"x -s 4 TAXI", "TAXI", ["SPH001"]),
        (b"x -s6 M\xfcller", "Müller", ["SPH001"]),
        ("x -s7 Müller".encode(), "Müller", []),
        (b"x -s11  9-SEP-1982", " 9-SEP-1982", []),
        (b"x -s3 a;b ; a comment\n; another", "a;b", []),
        (b"x -s0", "", []),
        (b"x\t-i\t-3 ; dB\r", -3, []),
        (b"x -r 2", 2.0, []),
        (b"x -i many", "many", ["SPH002"]),
        (b"x -i 1\nx -i 2", 1, ["SPH002"]),
        (b"x = 1", None, ["SPH002"]),
    ],
)
def test_a_sloppy_line_never_eats_the_next(saved, line, value, codes):
    file = open_audio(saved(sphere(BODY, line, b"next -i 7")))
    assert (file.header.get("x"), file.header["next"], file.frames) == (value, 7, 1000)
    assert [finding.code for finding in file.findings] == codes


@pytest.mark.parametrize(
    ("fields", "codes"),
    [
        ({"sample_coding": None}, []),
        ({"sample_rate": 8000.0}, []),
        ({"channel_count": None}, ["SPH002"]),
        ({"sample_n_bytes": None}, ["SPH002"]),
        ({"sample_byte_format": None}, ["SPH002"]),
        ({"sample_count": None}, ["AUD004"]),
        ({"sample_count": 999_999_999}, ["AUD004"]),
        ({"sample_count": 10**15}, ["AUD001"]),
        ({"sample_count": 900}, ["AUD002"]),
        ({"sample_checksum": 0}, ["SPH003"]),
    ],
)
def test_missing_and_wrong_fields(decode, fields, codes):
    samples, found = decode(sphere(BODY, **fields))
    assert_array_equal(samples, X)
    assert found == codes


def test_a_size_without_its_padding(decode):
    assert_array_equal(decode(sphere(b"", sample_count=1000).replace(b"   1024", b"1024") + b"   " + BODY)[0], X)


def test_audio_that_is_cut_short_is_not_padded(decode):
    samples, codes = decode(sphere(BODY)[: 1024 + 601])
    assert_array_equal(samples, X[:300])
    assert codes == ["AUD001"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"not audio at all", "not audio"),
        (b"NIST_1A\nlarge\n", "second line"),
        (b"NIST_1A\n99999999999\n", "limit"),
        (sphere(BODY)[:500], "ends inside"),
        (sphere(BODY).replace(b"end_head", b"        "), "end_head"),
        (sphere(BODY, sample_rate=None), "sample_rate"),
        (sphere(BODY, channel_count=0), "channel_count"),
        (sphere(BODY, sample_coding="pcm,embedded-shorten-v2.00"), "no shorten stream"),
        (sphere(BODY, sample_coding="pcm,embedded-wavpack1.0"), "wavpack"),
        (sphere(BODY, sample_coding="raw"), "raw"),
        (sphere(BODY, sample_byte_format="1032", sample_n_bytes=4), "1032"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_their_cause(decode, data, cause):
    with pytest.raises(ReadError) as error:
        decode(data)
    assert cause in error.value.finding.message


def test_a_damaged_header_gives_samples_or_a_read_error(decode):
    rng, outcomes = random.Random(1), set()
    for _ in range(300):
        data = bytearray(sphere(BODY))
        for _ in range(rng.randint(1, 3)):
            data[rng.randrange(8, 160)] = rng.choice(b"0123456789-. \n\0;e\xff")
        try:
            outcomes.add(decode(bytes(data))[0].ndim)
        except ReadError:
            outcomes.add("refused")
    assert outcomes == {2, "refused"}


def test_a_range_far_into_a_file(saved):
    path = saved(sphere(b"", sample_count=2**31))
    with path.open("r+b") as stream:
        stream.seek(1024 + 2**32 - len(BODY))  # A sparse file of 4 GB.
        stream.write(BODY)
    file = pickle.loads(pickle.dumps(open_audio(path)))
    (block,) = file.blocks(2**31 - 600, 2**31 + 5, [])
    assert_array_equal(block, X[400:])


def test_opening_imports_neither_numpy_nor_numba(saved):
    code = "import sys; from tierwork.audio.file import open_audio as o; print(o(sys.argv[1]).frames, *sys.modules)"
    words = subprocess.check_output([sys.executable, "-c", code, saved(shortened(X))], text=True).split()
    assert words[0] == "1000"
    assert not {"numpy", "numba"} & set(words)


def test_real_files_decode_bit_for_bit(samples, decode):
    rows = list(csv.DictReader((samples / "sphere/EXPECTED.tsv").read_text().splitlines(), delimiter="\t"))
    wanted = {row["file"]: row["sha256"] for row in rows if "wavpack" not in row["file"]}
    assert len(wanted) > 10
    assert {
        name: hashlib.sha256(decode(samples / "sphere" / name)[0].tobytes()).hexdigest() for name in wanted
    } == wanted
