"""Our reading of the ends of plain FLAC and MP3 files, beside libsndfile's."""

import shutil
import subprocess
from functools import partial

import numpy as np
import pytest
import soundfile

import tierwork
from tierwork.audio.containers import flac, libsndfile
from tierwork.audio.file import open_audio, reads_to_its_end
from tierwork.base.errors import ReadError


def described(describe, path):
    try:
        return describe(str(path))
    except ReadError:
        return None


@pytest.mark.parametrize(
    ("subtype", "channels", "rate"), [("PCM_S8", 1, 8000), ("PCM_16", 2, 44100), ("PCM_24", 8, 96000)]
)
def test_it_is_libsndfiles_also_in_a_file_that_is_cut_short(tmp_path, subtype, channels, rate):
    path = tmp_path / "a.flac"
    soundfile.write(path, np.random.default_rng(0).uniform(-1, 1, (5000, channels)), rate, subtype)
    data = path.read_bytes()
    assert flac.stream_info(data) == (rate, channels, int(subtype.strip("PCM_S")), 5000)
    for size in (len(data), 300, *range(4, 100, 7)):
        path.write_bytes(data[:size])
        assert described(open_audio, path) == described(libsndfile.describe, path)


def test_tags_are_kept(tmp_path):
    with soundfile.SoundFile(tmp_path / "a.flac", "w", 8000, 1) as file:
        file.artist = "Ann"
        file.write(np.zeros(80))
    assert open_audio(tmp_path / "a.flac").header["artist"] == "Ann"


@pytest.mark.parametrize("frames", [1, 4095, 4096, 4097, 50_000, 4096 * 130])
def test_the_checksum_shows_a_whole_file_and_no_other(tmp_path, frames):
    path = tmp_path / "a.flac"
    soundfile.write(path, np.random.default_rng(frames).normal(0, 0.1, frames), 16000)
    data = path.read_bytes()
    assert open_audio(path, check_end=True).is_whole
    for damaged in (
        data[:-1],
        data[:-3],
        data[: max(90, len(data) // 2)],
        data[:-4] + bytes([data[-4] ^ 1]) + data[-3:],
    ):
        path.write_bytes(damaged)
        file = open_audio(path, check_end=True)
        assert not file.is_whole
        assert not reads_to_its_end(file)


def test_a_tag_at_the_end_is_left_to_the_decoder(tmp_path):
    soundfile.write(path := tmp_path / "a.flac", np.random.default_rng(0).normal(0, 0.1, 9000), 16000)
    path.write_bytes(path.read_bytes() + b"TAG" + bytes(125))
    assert reads_to_its_end(open_audio(path))


@pytest.mark.parametrize("rate", [8000, 22050, 32000, 48000])
@pytest.mark.parametrize("encoder", ["libsndfile", "ffmpeg"])
def test_an_mp3_is_described_as_libsndfile_does_and_has_that_many_frames(tmp_path, rate, encoder):
    if encoder == "ffmpeg" and not shutil.which("ffmpeg"):
        pytest.skip("needs ffmpeg")
    rng, path = np.random.default_rng(rate), tmp_path / "a.mp3"
    for channels in (1, 2):
        samples = rng.normal(0, 0.1, (rng.integers(3000, 9000), channels))
        soundfile.write(path if encoder == "libsndfile" else tmp_path / "a.wav", samples, rate)
        if encoder == "ffmpeg":
            subprocess.run(["ffmpeg", "-v", "error", "-y", "-i", tmp_path / "a.wav", path], check=True)
        file = open_audio(path, check_end=True)
        assert file.is_whole
        assert file == libsndfile.describe(str(path))
        assert file.frames == len(soundfile.read(path)[0])
        data = path.read_bytes()
        for damaged in (data[:-1], data[: len(data) // 2].ljust(len(data), b"\0")):
            path.write_bytes(damaged)
            assert not (file := described(partial(open_audio, check_end=True), path)) or not file.is_whole


def test_an_mp3_whose_download_ends_in_zeros_is_not_exported(tmp_path, tmp_path_factory):
    for name in "ab":
        soundfile.write(tmp_path / f"{name}.mp3", np.random.default_rng(0).normal(0, 0.1, 48000), 16000)
        (tmp_path / f"{name}.txt").write_text("yes")
    data = (tmp_path / "b.mp3").read_bytes()
    (tmp_path / "b.mp3").write_bytes(data[: len(data) // 3].ljust(len(data), b"\0"))
    assert tierwork.open(tmp_path).export(tmp_path_factory.mktemp("out"), to="lhotse").counts["utterances"] == 1
