import os
import shutil

import pytest
from numpy.testing import assert_array_equal
from sound_kit import checksum, shortened, signal, sphere

import tierwork
from tierwork import ReadError, UsageError, WriteError

X = signal()
BODY = X.tobytes()
LINES = (b"; dubbed from tape", b"database_id -s10 TAXI", b"town -s4 Plz\xf2 ; Latin-2")
PLAIN = sphere(BODY, *LINES, take="a", gain=3, level=0.5)
ALAW = sphere(BODY, sample_coding="alaw", sample_n_bytes=1, sample_byte_format="1", sample_count=2000)


def test_reading_writes_nothing(saved, run):
    path = saved(PLAIN)
    before = path.stat().st_ino
    assert ["database_id", "TAXI"] in [line.split() for line in run("header", path).out.splitlines()]
    assert run("header", path, "--json").json == tierwork.header(path)
    assert (path.stat().st_ino, path.read_bytes()) == (before, PLAIN)


def test_an_edit_changes_only_its_own_lines(saved, run):
    path = saved(PLAIN)
    path.chmod(0o640)
    run("header", path, "--set", "take=12", "--set", "level=2", "--delete", "gain", "--set", "note=a=b; c")
    assert path.read_bytes() == sphere(BODY, *LINES, b"note -s6 a=b; c", take="12", level=2.0)
    assert path.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("setting", "line"),
    [
        ("age=37", "age -i 37"),
        ("room=007", "room -s3 007"),
        ("snr=12.5", "snr -r 12.5"),
        ("speaker_id=37", "speaker_id -s2 37"),
        ("start_time=1.50", "start_time -r 1.5"),
        ("gain=+04", "gain -i 4"),
        ("name=Jiří", "name -s6 Jiří"),
        ("empty=", "empty -s0 "),
    ],
)
def test_types(saved, run, setting, line):
    run("header", path := saved(PLAIN), "--set", setting)
    assert f"\n{line}\n".encode() in path.read_bytes()


def test_deleting_and_setting_changes_a_type(saved):
    assert tierwork.header(saved(PLAIN), delete="gain", set={"gain": "high"})["header"]["gain"] == "high"


@pytest.mark.parametrize("data", [PLAIN, shortened(X), sphere(BODY, sample_coding="pcm,embedded-wavpack1.0")], ids=len)
def test_the_header_grows_and_the_samples_stay(saved, data):
    result = tierwork.header(path := saved(data), set={"prompt": "a" * 2000})
    assert result["header"]["prompt"] == "a" * 2000
    assert (path.read_bytes()[:16], path.read_bytes()[3072:]) == (b"NIST_1A\n   3072\n", data[1024:])


@pytest.mark.full
@pytest.mark.parametrize("program", ["ffmpeg", "sox"])
def test_other_programs_read_a_grown_header(saved, peer, program):
    tierwork.header(path := saved(PLAIN), set={f"note_{number}": "a" * 20 for number in range(60)})
    assert_array_equal(peer(program, path), X.ravel())


@pytest.mark.parametrize(
    ("data", "edit", "cause"),
    [
        (PLAIN, {"set": {"sample_count": 5}}, "longer than stated"),
        (PLAIN, {"set": {"sample_count": 0}}, "does not give the length"),
        (PLAIN, {"set": {"channel_count": 2}}, "cut short"),
        (PLAIN, {"set": {"channel_count": 2, "sample_count": 500}}, "read as 2 x"),
        (PLAIN, {"set": {"sample_rate": 16000}}, "16000 Hz"),
        (PLAIN, {"set": {"sample_byte_format": 10}}, "big-endian"),
        (PLAIN, {"set": {"sample_checksum": 1}}, "add up to"),
        (PLAIN, {"set": {"sample_coding": "raw"}}, "cannot be decoded"),
        (PLAIN, {"delete": "sample_rate"}, "no sample_rate"),
        (ALAW, {"set": {"sample_coding": "ulaw"}}, "mu-law"),
        (ALAW, {"delete": "sample_coding"}, "no sample_coding"),
        (shortened(X), {"set": {"sample_coding": "pcm"}}, "shortened"),
        (shortened(X), {"set": {"sample_count": 999}}, "longer than stated"),
        (sphere(BODY, sample_count=7), {"set": {"sample_count": 1000, "sample_rate": 16000}}, "sample_rate is wrong"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_edit_that_misdescribes_the_samples_needs_force(saved, data, edit, cause):
    with pytest.raises(WriteError, match=cause):
        tierwork.header(path := saved(data), **edit)
    assert path.read_bytes() == data
    tierwork.header(path, force=True, **edit)
    assert path.read_bytes()[:1024] != data[:1024]
    assert path.read_bytes()[1024:] == data[1024:]


@pytest.mark.parametrize(
    ("fault", "repair"),
    [
        ({"sample_count": 1600}, {"sample_count": 1000}),
        ({"sample_count": 999_999_999}, {"sample_count": 1000}),
        ({"sample_rate": None}, {"sample_rate": 8000}),
        ({"sample_rate": "fast"}, {"sample_rate": "8000"}),
        ({"channel_count": 2}, {"channel_count": 1}),
        ({"sample_byte_format": None}, {"sample_byte_format": "01"}),
        ({"sample_byte_format": "10", "sample_checksum": checksum(X)}, {"sample_byte_format": "01"}),
        ({"sample_checksum": 1}, {"sample_checksum": checksum(X)}),
    ],
    ids=str,
)
def test_a_repair_that_the_file_bears_out_goes_through(saved, decode, fault, repair):
    path = saved(sphere(BODY, **fault))
    assert tierwork.header(path, set=repair)["findings"] == []
    samples, codes = decode(path)
    assert_array_equal(samples, X)
    assert codes == []


def test_lines_that_cannot_be_understood_can_be_mended(saved):
    path = saved(sphere(BODY, b"x = 1", b"y -i 1", b"y -i 2"))
    tierwork.header(path, delete=["x"], set={"y": 3})
    assert path.read_bytes() == sphere(BODY, y=3)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--set", "gain"], "KEY=VALUE"),
        (["--set", "gain=loud"], "whole number"),
        (["--set", "level=1,5"], "decimal point"),
        (["--set", "gain=1", "--set", "gain=2"], "two values"),
        (["--set", "two words=1"], "cannot name"),
        (["--set", "end_head=1"], "cannot name"),
        (["--set", "take=a\nsample_rate -i 1"], "one line"),
        (["--set", "Sample_Rate=1"], "only in case"),
        (["--set", "take=" + "a" * 2**20], "limit"),
        (["--delete", "gian"], "gain"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_arguments_change_nothing(saved, run, arguments, cause):
    path = saved(PLAIN)
    assert cause in run("header", path, *arguments, status=2).err
    assert (path.read_bytes(), list(path.parent.iterdir())) == (PLAIN, [path])


def test_output_leaves_the_original(saved, run):
    path, out = saved(PLAIN), saved(b"before", "out.sph")
    assert "--overwrite" in run("header", path, "--set", "gain=9", "-o", out, status=2).err
    run("header", path, "--set", "gain=9", "-o", out, "--overwrite")
    assert (path.read_bytes(), out.read_bytes()) == (PLAIN, PLAIN.replace(b"gain -i 3", b"gain -i 9"))


def test_a_failed_write_leaves_the_file_whole(saved, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(shutil, "copyfileobj", full)
    with pytest.raises(WriteError, match="No space"):
        tierwork.header(path := saved(PLAIN), set={"gain": 9})
    assert (path.read_bytes(), list(path.parent.iterdir())) == (PLAIN, [path])


def test_a_read_only_file_is_not_replaced(saved):
    (path := saved(PLAIN)).chmod(0o444)
    if os.access(path, os.W_OK):
        pytest.skip("this user may write any file")
    with pytest.raises(WriteError, match="read-only"):
        tierwork.header(path, set={"gain": 9})


def test_other_files_and_values_are_refused(saved):
    with pytest.raises(ReadError, match="not a SPHERE file"):
        tierwork.header(saved(b"RIFF\0\0\0\0WAVE"))
    with pytest.raises(UsageError, match="string or a number"):
        tierwork.header(saved(PLAIN), set={"take": None})
