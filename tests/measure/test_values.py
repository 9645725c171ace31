import json
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
import soundfile
from kit import bits, codes, grid, put

import tierwork
from tierwork.corpus.opened import open_corpus
from tierwork.measure import measurements

parselmouth = pytest.importorskip("parselmouth")

A, I = (700, 1200, 2600, 3500, 4500), (300, 2200, 2900, 3600, 4500)  # noqa: E741


def vowel(f0, formants, seconds=0.3, rate=16000):
    """Harmonics that fall by 6 dB an octave, through resonators of 80 Hz bandwidth."""
    harmonics = np.arange(f0, rate / 2, f0)
    s, gain = 2j * np.pi * harmonics, 1 / harmonics.astype(complex)
    for formant in formants:
        pole = -np.pi * 80 + 2j * np.pi * formant
        gain *= abs(pole) ** 2 / ((s - pole) * (s - pole.conjugate()))
    wave = (gain @ np.exp(np.outer(s, np.arange(round(seconds * rate)) / rate))).real
    return 0.5 * wave / abs(wave).max()


def record(path, *parts, rate=16000):
    soundfile.write(put(path, b""), np.concatenate(parts), rate, subtype="PCM_16")


def measure_hits(corpus, table, **options):
    """Measure a table of hits that no query has found."""
    return measurements.measure(SimpleNamespace(_opened=corpus, table=table, query="", _ipa_by_id=dict), **options)


def hits(*rows):
    """Rows of recording, start and end. The speaker is the recording's folder."""
    columns = [
        (f"{id}:x:{n}", id, id.rpartition("/")[0] or None, "x", "a", start, end, "own", end - start)
        for n, (id, start, end) in enumerate(rows)
    ]
    texts = dict.fromkeys(["id", "recording", "speaker", "tier", "label"], pl.String)
    schema = texts | {"start": pl.Float64, "end": pl.Float64, "timing": pl.String, "duration": pl.Float64}
    return pl.DataFrame(columns, schema=schema, orient="row")


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """Two speakers, each with [a], [i], silence and noise for 0.3 s each."""
    root = tmp_path_factory.mktemp("vowels")
    noise = np.random.default_rng(1).uniform(-0.3, 0.3, 4800)
    record(root / "m/one.wav", vowel(100, A), vowel(120, I), np.zeros(4800), noise)
    record(root / "f/one.wav", *(vowel(200, np.multiply(v, 1.1)) for v in (A, I)), np.zeros(4800), noise)
    put(root / "speakers.csv", "speaker,sex\nm,M\nf,W\n")
    return root


@pytest.fixture
def measure(root):
    contents = open_corpus([root], speakers=root / "speakers.csv")
    return lambda *rows, **options: measure_hits(contents, hits(*rows), **options)


VOWELS = [("m/one", 0.05, 0.25), ("f/one", 0.05, 0.25), ("m/one", 0.35, 0.55), ("f/one", 0.35, 0.55)]


def test_synthetic_vowels_give_their_known_values(measure):
    table = measure(*VOWELS, what="f0,formants,b1,hnr", at="50, mean").table
    for suffix in ("", "_50"):
        assert table["f0" + suffix].to_list() == pytest.approx([100, 200, 120, 200], rel=0.005)
        assert table["f1" + suffix].to_list() == pytest.approx([700, 770, 300, 330], abs=65)
        assert table["f2" + suffix].to_list() == pytest.approx([1200, 1320, 2200, 2420], rel=0.06)
        assert 40 < table["b1" + suffix][0] < 160
        assert table["harmonicity" + suffix].min() > 20
    assert table["missing"].count() == 0


def test_a_tone_and_white_noise_give_their_known_values(tmp_path, measure):
    record(tmp_path / "tone.wav", 0.2 * np.sin(2 * np.pi * 1000 * np.arange(8000) / 16000))
    tone = measure_hits(open_corpus([tmp_path]), hits(("tone", 0.1, 0.4)), what="intensity,cog").table
    assert tone.select("intensity", "cog").row(0) == pytest.approx((10 * np.log10(0.02 / 4e-10), 1000), abs=0.05)
    noise = measure(("m/one", 0.9, 1.2), what="moments").table
    assert noise.select("cog", "spread").row(0) == pytest.approx((4000, 8000 / 12**0.5), rel=0.05)
    assert noise.select("skewness", "kurtosis").row(0) == pytest.approx((0, -1.2), abs=0.15)


PRAAT = """\
sound = Read from file: "{path}"
To Pitch: 0, 75, 300
f0_50 = Get value at time: 0.3, "Hertz", "linear"
f0 = Get mean: 0.1, 0.5, "Hertz"
selectObject: sound
To Formant (burg): 0, 5, 5000, 0.025, 50
f2_25 = Get value at time: 2, 0.2, "hertz", "linear"
b2_25 = Get bandwidth at time: 2, 0.2, "hertz", "linear"
f2 = Get mean: 2, 0.1, 0.5, "hertz"
selectObject: sound
To Intensity: 75, 0, "yes"
intensity_50 = Get value at time: 0.3, "cubic"
intensity = Get mean: 0.1, 0.5, "energy"
selectObject: sound
To Harmonicity (cc): 0.01, 75, 0.1, 1
harmonicity_25 = Get value at time: 0.2, "cubic"
harmonicity = Get mean: 0.1, 0.5
selectObject: sound
Extract part: 0.1, 0.5, "Hamming", 1, "no"
To Spectrum: "yes"
cog = Get centre of gravity: 2
kurtosis = Get kurtosis: 2
"""


@pytest.mark.full
@pytest.mark.skipif(not shutil.which("praat"), reason="needs Praat")
def test_values_are_those_of_the_praat_program(tmp_path):
    noise = np.random.default_rng(2).normal(0, 0.003, 9600)
    record(tmp_path / "c/m/one.wav", np.concatenate([vowel(100, A), vowel(120, I)]) + noise)
    names = [line.split()[0] for line in PRAAT.splitlines() if " = Get" in line]
    text = PRAAT.format(path=tmp_path / "c/m/one.wav") + "".join(f"appendInfoLine: {name}\n" for name in names)
    printed = subprocess.check_output(["praat", "--run", put(tmp_path / "a.praat", text)], text=True)
    options = {"what": "f0,f2,b2,intensity,hnr,moments", "pitch_range": (75, 300), "formant_ceiling": 5000}
    table = measure_hits(open_corpus([tmp_path / "c"]), hits(("m/one", 0.1, 0.5)), at="25,50,mean", **options).table
    for name, line in zip(names, printed.split(), strict=True):
        # Praat 6.1.38 and 6.3 window an extracted part a little differently.
        assert table[name][0] == pytest.approx(float(line), rel=1e-3 if name in ("cog", "kurtosis") else 1e-5), name


def test_a_track_reads_the_analysis_of_the_whole_recording(root, measure):
    table = measure(("m/one", 0.25, 0.35), ("m/one", 0.5, 0.5), what="f2", track=True, step=0.02).table
    assert table["time"].to_list() == [0.25, 0.27, 0.29, 0.31, 0.33, 0.5]
    assert table["percent"].to_list() == [0, 20, 40, 60, 80, None]
    whole = parselmouth.Sound(str(root / "m/one.wav")).to_formant_burg(maximum_formant=5000)
    assert table["f2"].to_list() == [whole.get_value_at_time(2, time) for time in table["time"]]


def test_every_null_has_its_reason(root):
    spans = [(0.7, 0.8), (1.0, 1.1), (0.0, 0.004), (2.0, 2.1), (0.1, 0.2)]
    table = hits(*(("m/one", *span) for span in spans))
    table[4, "duration"] = None
    table = measure_hits(open_corpus([root]), table, what="f0,intensity,hnr,cog", at=50).table
    every = "f0_50, intensity_50, harmonicity_50, cog_50"
    assert table["missing"].to_list() == [
        "f0_50, harmonicity_50: unvoiced; intensity_50, cog_50: silent",
        "f0_50: unvoiced",
        f"{every}: too near the edge of the audio",
        f"{every}: outside the audio",
        f"duration, {every}: no times of its own",
    ]
    assert table.select(every.split(", ")).count().row(0) == (0, 1, 1, 1)


def test_nulls_and_reasons_agree_anywhere(measure):
    random = np.random.default_rng(3)
    starts, lengths = random.uniform(-0.05, 1.25, 150), random.choice([0, 1e-5, 0.003, 0.05, 0.4], 150)
    rows = [("f/one", start, start + length) for start, length in zip(starts, lengths, strict=True)]
    table = measure(*rows, what="f0,f1,f5,b5,intensity,hnr,moments", at="0,100,mean", normalise="lobanov").table
    for row in table.drop(hits().columns).to_dicts():
        explained = {name for part in (row.pop("missing") or "").split("; ") for name in part.split(":")[0].split(", ")}
        assert {name for name, value in row.items() if value is None} == explained - {""}
        assert all(np.isfinite(value) for value in row.values() if value is not None)


def test_settings_go_by_speaker_then_sex_then_everyone(measure, tmp_path):
    def voices(**options):
        return [tuple(voice.values())[:5] for voice in measure(*VOWELS, what="f0", **options).settings["speakers"]]

    assert voices() == [("m", "male", 75, 300, 5000), ("f", "female", 100, 500, 5500)]
    given = voices(pitch_range={"*": "60-400 Hz", "Female": (150, 450)}, formant_ceiling={"M": 4800, "male": 4000})
    assert given == [("m", "male", 60, 400, 4800), ("f", "female", 150, 450, 5500)]
    result = measure(*VOWELS, what="f0", pitch_range={"f": (75, 150)})
    assert result.table["f0"].to_list() == pytest.approx([100, 100, 120, 100], rel=0.01)
    result.write(tmp_path / "out.csv")
    assert json.loads((tmp_path / "out.csv.settings.json").read_text()) == result.settings


def test_settings_come_from_the_table_of_speakers(root, tmp_path):
    speakers = put(tmp_path / "s.csv", "Speaker;Sex;formant_ceiling;pitch_floor\nm;m;4750,5;\nf;f;;140\n")
    settings = measure_hits(open_corpus([root], speakers=speakers), hits(*VOWELS), what="duration").settings
    assert [(v["pitch_floor"], v["formant_ceiling"]) for v in settings["speakers"]] == [(75, 4750.5), (140, 5500)]


def test_a_ceiling_that_rests_on_no_known_sex_is_noted(root, measure):
    def notes(**options):
        return [f.message for f in measure_hits(open_corpus([root]), hits(*VOWELS), **options).findings]

    assert notes(what="f1", formant_ceiling={"f": 5500})[0].startswith("no sex is known for m, so")
    assert notes(what="f1", formant_ceiling=5500) == notes(what="f0") == codes(measure(*VOWELS, what="f1")) == []


@pytest.mark.parametrize("version", [1, 2])
def test_stored_settings_repeat_their_measurement(tmp_path, version):
    stored = json.loads((Path(__file__).parents[1] / f"stored/measure-settings-{version}.json").read_text("utf-8"))
    bits(tmp_path)
    options = {key: stored[key] for key in ("query", "what", "at", "step", "normalise")} | {
        "channel": stored["channels"]["f1"],
        "f0_channel": stored["channels"]["f0"],
        "pitch_range": {voice["id"]: (voice["pitch_floor"], voice["pitch_ceiling"]) for voice in stored["speakers"]},
        "formant_ceiling": {voice["id"]: voice["formant_ceiling"] for voice in stored["speakers"]},
    }
    again = tierwork.open(tmp_path).measure(**options).settings
    again["speakers"] = [{key: voice[key] for key in stored["speakers"][0]} for voice in again["speakers"]]
    again["narrow_band"] = [each for each in again["narrow_band"] if each["formant_ceiling"] != "auto"]
    assert {key: again[key] for key in stored} == stored | {key: again[key] for key in ("version", "tierwork", "praat")}


def test_lobanov_works_within_each_speaker(measure):
    table = measure(*VOWELS, what="f0,f1", at=50, normalise="Lobanov").table
    assert table["f1_50_z"].to_list() == pytest.approx([0.5**0.5] * 2 + [-(0.5**0.5)] * 2)
    alone = measure(VOWELS[0], what="f1", normalise="lobanov").table
    assert alone.select("f1_z", "missing").row(0) == (None, "f1_z: too few values to normalise")


def test_the_laryngograph_is_used_only_on_request(tmp_path):
    bits(tmp_path)
    for channel, f0 in enumerate((100, 150)):
        record(tmp_path / f"DATA/US10010001_{channel}.wav", vowel(f0, A))
    row, contents = hits(("US10010001", 0.1, 0.2)), open_corpus([tmp_path])
    usual, glottal = (measure_hits(contents, row, what="f0,f1", f0_channel=c).table for c in (None, "laryngograph"))
    assert (round(usual["f0"][0]), round(glottal["f0"][0]), usual["f1"][0]) == (100, 150, glottal["f1"][0])
    with pytest.raises(tierwork.UsageError, match="no formants"):
        measure_hits(contents, row, what="f1", channel=1)
    (tmp_path / "DATA/US10010001_0.wav").unlink()
    assert measure_hits(open_corpus([tmp_path]), row, what="f0").table["missing"][0] == "f0: no readable audio"


def test_telephone_speech_gets_a_lower_ceiling(tmp_path):
    record(tmp_path / "call.wav", vowel(100, A[:4], rate=8000), rate=8000)
    result = measure_hits(open_corpus([tmp_path]), hits(("call", 0.1, 0.2)), what="formants", formant_ceiling=5000)
    assert result.table.select("f1", "f2", "f3").row(0) == pytest.approx(A[:3], rel=0.04)
    assert (codes(result), result.settings["narrow_band"][0]["formants"]) == (["MEAS002"], 4)


def test_bad_recordings_stop_nothing(tmp_path):
    record(tmp_path / "good.wav", vowel(100, A))
    record(tmp_path / "tiny.wav", np.ones(3) / 2)
    put(tmp_path / "junk.wav", "not audio")
    grid(tmp_path / "mute.TextGrid", {"x": [(0, 1, "a")]})
    soundfile.write(tmp_path / "nan.wav", np.full(8000, np.nan), 16000, subtype="FLOAT")
    rows = hits(*((name, 0.1, 0.2) for name in ("tiny", "junk", "mute", "nan", "good")))
    result = measure_hits(open_corpus([tmp_path]), rows, what="f0,f1,intensity,hnr")
    reasons = [reason and reason.partition(": ")[2] for reason in result.table["missing"]]
    assert reasons == ["the audio is too short", "no readable audio", "no readable audio", "the analysis failed", None]
    assert [finding.recording for finding in result.findings if finding.severity != "note"] == ["junk", "mute", "nan"]


@pytest.mark.parametrize("options", [{"at": 50, "normalise": "lobanov"}, {"track": True}])
def test_no_hits_give_an_empty_table_with_the_same_columns(measure, options):
    assert measure(what="f1", **options).table.schema == measure(VOWELS[0], what="f1", **options).table.schema


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"what": "f9"}, "no measure 'f9'"),
        ({"what": ""}, "name something"),
        ({"at": 150}, "0 to 100"),
        ({"at": "nan"}, "0 to 100"),
        ({"at": 0.5}, "midpoint is 50"),
        ({"at": 50, "track": True}, "either"),
        ({"track": True, "step": 0}, "step"),
        ({"normalise": "lobanov"}, "applies to formants"),
        ({"pitch_range": (300, 75)}, "not below"),
        ({"pitch_range": 75}, "75-300"),
        ({"formant_ceiling": "5,500"}, "2000 to 12000"),
        ({"formant_ceiling": {"x": 5000}}, "no speaker or sex 'x'"),
        ({"channel": "left"}, "no channel"),
    ],
)
def test_wrong_options_are_explained(measure, options, message):
    with pytest.raises(tierwork.UsageError, match=message):
        measure(*VOWELS, **{"what": "f0"} | options)


def test_only_durations_work_without_the_extra(measure, monkeypatch):
    monkeypatch.setitem(sys.modules, "parselmouth", None)
    assert measure(VOWELS[0], what="duration").table["duration"][0] == 0.2
    with pytest.raises(tierwork.TierworkError, match=r"^.*tierwork\[measure\]'$"):
        measure(VOWELS[0], what="f0")
