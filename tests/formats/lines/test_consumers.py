"""NIST's scoring tools and ffmpeg take what we write."""

import json
import re
import shutil
import subprocess
from dataclasses import replace

import pytest

import tierwork
from tierwork.model.annotation import Annotation
from tierwork.model.tier import Tier

pytestmark = pytest.mark.full

WORDS = Tier(
    "words",
    "interval",
    ("flies", "red", "kite", "it's", "high"),
    (3.0, 0.0000625, 0.5, 1.75, 2.25),
    (3.5, 0.5, 1 / 3 + 1, 2.25, 2.5),
    item_attrs={"speaker": ("Ann", "Ann", "Ann", "Bo B", "Bo B")},
)
TURNS = Tier(
    "utterances",
    "interval",
    ("red kite", "it's\nhigh", "flies"),
    (0.0, 1.75, 3.0),
    (1.5, 2.5, 3.5),
    item_attrs={"speaker": ("Ann", "Bo B", "Ann")},
)


@pytest.fixture
def call(tmp_path):
    def call(*command):
        if not shutil.which(command[0]):
            pytest.skip(f"{command[0]} is not installed")
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=60)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return call


@pytest.fixture(autouse=True)
def _written(tmp_path):
    takes = [Annotation((TURNS, WORDS), recording=name) for name in ("take 2", "take-1")]
    for suffix in ("stm", "ctm", "rttm"):
        tierwork.write(takes, tmp_path / f"all.{suffix}")


@pytest.mark.parametrize("format", ["stm", "ctm"])
def test_nists_validators_accept_stm_and_ctm(call, format):
    assert "Validated" in call("sctk", f"{format}Validator", "-i", f"all.{format}")


@pytest.mark.parametrize("tiers", [(TURNS, WORDS), (WORDS,), (replace(TURNS, ends=(3.25, 2.5, 3.5)),)])
def test_nists_validator_accepts_rttm(call, tmp_path, tiers):
    tierwork.write(Annotation(tiers), tmp_path / "take.rttm")
    # -u lets words stand outside sentence units, which only NIST's own references mark.
    assert not re.search("ERROR|WARNING", call("sctk", "rttmValidator", "-u", "-i", "take.rttm"))


def score(call, reference, hypothesis):
    """The words of the reference, those that are correct, and the errors."""
    table = call("sctk", "sclite", "-r", reference, "stm", "-h", hypothesis, "ctm", "-o", "rsum", "stdout")
    _, words, correct, _, _, _, errors = map(int, re.findall(r"\d+", re.search(r"\| Sum .*", table)[0])[:7])
    return words, correct, errors


def test_sclite_scores_a_reference_against_itself(call):
    assert score(call, "all.stm", "all.ctm") == (10, 10, 0)


def test_sclite_keeps_the_words_after_a_lone_brace(call, tmp_path):
    tierwork.write(Annotation((replace(TURNS, labels=("{breath red kite", "it's high", "flies")),)), tmp_path / "a.stm")
    tierwork.write(Annotation((WORDS,), recording="a"), tmp_path / "a.ctm")
    assert score(call, "a.stm", "a.ctm") == (6, 5, 1)


def test_sclite_scores_our_copies_as_it_does_nists_files(call, samples, tmp_path):
    originals = samples / "stm/sctk/lvc_ref.stm", samples / "ctm/sctk/lvc_hyp.ctm"
    for path in originals:
        tierwork.convert(path, tmp_path / path.name, strict=True)
    assert score(call, "lvc_ref.stm", "lvc_hyp.ctm") == score(call, *originals)


def test_md_eval_finds_no_diarisation_error_between_two_routes(call, tmp_path):
    tierwork.convert(tmp_path / "all.stm", tmp_path / "turns.rttm")
    assert "DIARIZATION ERROR = 0.00 percent" in call("sctk", "md-eval", "-r", "all.rttm", "-s", "turns.rttm")


@pytest.mark.parametrize(("ours", "theirs"), [("a.srt", "b.vtt"), ("a.vtt", "b.srt")])
def test_ffmpeg_reads_our_subtitles_and_we_read_its(call, tmp_path, ours, theirs):
    cues = Tier("utterances", "interval", ("grün, ʃ", 'two\n"lines"', "7"), (0.0, 1.75, 3725.001), (1.5, 2.5, 3726.0))
    tierwork.write(Annotation((cues,)), tmp_path / ours, strict=True)
    packets = json.loads(call("ffprobe", "-of", "json", "-show_packets", ours))["packets"]
    assert [(packet["pts"], packet["duration"]) for packet in packets] == [(0, 1500), (1750, 750), (3725001, 999)]
    call("ffmpeg", "-nostdin", "-i", ours, theirs)
    assert tierwork.read(tmp_path / theirs).tiers == (cues,)
