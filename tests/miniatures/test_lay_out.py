"""The miniatures are complete and agree with themselves, as judged by readers that are not tierwork's."""

import json
import re
from importlib.resources import files
from itertools import pairwise

import numpy as np
import pytest
import soundfile
from lxml import etree

from tierwork.miniatures import lay_out

LATEX = {'"a': "ä", '"o': "ö", '"u': "ü", '"A': "Ä", '"O': "Ö", '"U': "Ü", '"s': "ß", r"\S": "§"}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    return lay_out(tmp_path_factory.mktemp("demo"))


@pytest.fixture(scope="module")
def sentences(demo):
    return sorted(demo["bits-us"].glob("DVD?/ANNOT/SES*/*.par"))


def rows(path, separator=None, encoding="utf-8"):
    return [line.split(separator) for line in path.read_text(encoding).splitlines()]


def tier(path, key):
    return [row[1:] for row in rows(path) if row[0] == f"{key}:"]


def unescaped(text):
    return re.sub(r'"[aouAOUs]|\\S', lambda match: LATEX[match[0]], text)


def samples(path):
    return soundfile.read(path, dtype="int16")[0]


def channel(par, number):
    return par.parents[2] / "DATA" / par.parent.name / f"{par.stem}_{number}.wav"


def level(signal):
    return np.sqrt(np.mean(signal.astype(float) ** 2))


def test_each_corpus_says_that_it_is_synthetic(demo):
    assert list(demo) == ["bits-us", "voa-czech", "taxi", "cslu-stories"]
    for name, folder in demo.items():
        assert folder.name == name
        readmes = [path.read_text("utf-8") for path in folder.rglob("README")]
        assert readmes
        assert all("synthetic: eSpeak NG" in text for text in readmes)


def test_the_shipped_data_is_under_five_megabytes():
    assert sum(len(file.read_bytes()) for file in (files("tierwork.miniatures") / "data").iterdir()) < 5_000_000


@pytest.mark.parametrize(
    ("name", "rate"), [("bits-us", 48000), ("voa-czech", 16000), ("taxi", 8000), ("cslu-stories", 8000)]
)
def test_signals_are_clean(demo, name, rate):
    paths = [path for path in demo[name].rglob("*") if path.suffix in {".wav", ".sph", ".al", ".pcm"}]
    assert paths
    for path in paths:
        signal, found = soundfile.read(path, dtype="float32")
        assert found == rate
        assert 0.05 < np.abs(signal).max() < 0.9, path
        assert abs(signal.mean()) < 0.001, path
        assert 0 < level(signal[: rate // 25]) < 0.001, path


def test_bits_has_four_speakers_and_minutes_from_the_first(demo, sentences):
    assert sorted(row[1] for row in rows(demo["bits-us"] / "DVD1/DOC/SPRK.TBL", "\t")[1:]) == ["M", "M", "W", "W"]
    assert {par.stem[2:6] for par in sentences} == {"1001", "1002", "1003", "1004"}
    assert sum(soundfile.info(channel(par, 0)).duration for par in sentences if par.stem[2:6] == "1001") > 180


def test_bits_phones_tile_all_channels_and_meet_at_positive_zero_crossings(sentences):
    for par in sentences:
        assert par.read_bytes().isascii()
        starts, durations = np.array([row[:2] for row in tier(par, "SAP")], int).T
        headset = samples(channel(par, 0))
        assert [0, *(starts + durations + 1)] == [*starts, len(headset)]
        assert durations.min() > 240, par
        assert (headset[starts[1:] - 1] < 0).all()
        assert (headset[starts[1:]] > 0).all()
        assert {soundfile.info(channel(par, number)).frames for number in (1, 2)} == {len(headset)}


def test_bits_labels_lie_on_their_sounds(sentences):
    for par in sentences:
        headset, larynx = samples(channel(par, 0)), samples(channel(par, 1))
        for start, duration, _, label in tier(par, "SAP"):
            middle = slice(int(start) + int(duration) // 4, int(start) + int(duration) * 3 // 4)
            if label == "<p:>":
                assert max(level(headset[middle]), level(larynx[middle])) < 30, par
            elif label in {"a:", "o:", "aI"}:
                assert min(level(headset[middle]), level(larynx[middle])) > 300, par
            elif label == "S":
                assert level(larynx[middle]) < 30 < level(headset[middle]), par


def test_bits_copies_agree(sentences):
    for par in sentences:
        phones = [(int(row[0]), unescaped(row[3])) for row in tier(par, "SAP")]
        tones = [(int(sample), label) for sample, label in tier(par, "PRM")]
        grid = par.with_suffix(".TextGrid").read_text("utf-8")
        items = re.findall(r'(?:xmin|number) = (\S+)\s+(?:xmax = \S+\s+)?(?:text|mark) = "(.*)"', grid)
        assert [(round(float(time) * 48000), label) for time, label in items] == phones + tones
        graph = etree.parse(par.with_suffix(".ags"))
        offsets = {anchor.get("id"): int(anchor.get("offset")) for anchor in graph.iter("{*}Anchor")}
        arcs = [(offsets[arc.get("start")], unescaped(arc[0].text)) for arc in graph.iter("{*}Annotation")]
        words = [(int(number), unescaped(label)) for number, label in tier(par, "ORT") + tier(par, "KAN")]
        assert arcs == words + phones + tones


def test_bits_tables_cover_the_annotations(sentences):
    for par in sentences:
        doc = par.parents[2] / "DOC"
        _, canonical, *_, spelled = rows(doc / "BITS-US.TBL", ";")[int(par.stem[-4:]) - 1]
        mapping = dict(rows(doc / "MAPPING.TBL"))
        lexicon = {mapping.get(word, word): entry for word, entry in rows(doc / "LEXICON.TBL")}
        words = [unescaped(word) for _, word in tier(par, "ORT")]
        assert words == spelled.split()
        assert [entry for _, entry in tier(par, "KAN")] == canonical.split() == [lexicon[word] for word in words]
        assert {int(row[2]) for row in tier(par, "SAP")} == set(range(-1, len(words)))
        used = {unescaped(row[3]).rstrip("q§") for row in tier(par, "SAP")} | set(re.findall(r"[^|' ]+", canonical))
        assert used <= set((doc / "PHONEME.TBL").read_text("utf-8").split())
    assert len(etree.parse(doc / "BITS-US.XML").getroot()) == len(rows(doc / "BITS-US.TBL"))


def test_voa_sections_cover_the_audio_and_only_interruptions_are_silent(demo):
    interruptions = 0
    for path in demo["voa-czech"].glob("LDC2000T53/data/*.utf"):
        audio = samples(demo["voa-czech"] / "LDC2000S89" / "audio" / f"{path.stem}.sph")
        pattern = r'<section type="\w+" startTime="(.*?)" endTime="(.*?)">(.*?)</section>'
        now = 0
        for start, end, body in re.findall(pattern, path.read_text("iso-8859-2"), re.DOTALL):
            assert round(float(start) * 16000) == now
            section, now = audio[now : round(float(end) * 16000)], round(float(end) * 16000)
            times = [float(time) for time in re.findall(r'(?:startTime|sec)="(.*?)"', body)]
            assert all(a < b for a, b in pairwise([*times, float(end)]))
            interruptions += "signal interrupted" in body
            assert not section.any() if "signal interrupted" in body else np.mean(section == 0) < 0.05
        assert now == len(audio)
    assert interruptions == 2


def test_voa_lexica_hold_just_the_spoken_words(demo):
    text = "".join(path.read_text("iso-8859-2") for path in demo["voa-czech"].rglob("*.utf"))
    for markup in ("{breath", "%er", " +", "((", " [PAPER_RUSTLE", "\n[DOOR_SLAM", "<fragment>", "<time "):
        assert markup in text
    words = {word.lower() for word in re.findall(r"^ ([\w+<]\S*)", text, re.MULTILINE)}
    plain, assimilated = (
        {tuple(row) for row in rows(demo["voa-czech"] / "LDC2000S89" / "doc" / name, "\t", "iso-8859-2")}
        for name in ("vocabulary.tbl", "vocab_assim.tbl")
    )
    assert words == {word for word, _ in plain} == {word for word, _ in assimilated}
    assert plain < assimilated
    assert {("tři", "t rsh i"), ("děti", "dj e tj i"), ("kde", "g d e")} <= plain
    assert ("dnes", "d n e z") in assimilated - plain


def test_taxi_signals_agree(demo):
    turns = sorted(demo["taxi"].glob("data/SES*/*.al"))
    assert {path.stem[4:6] for path in turns} == {"PD", "DP", "CL", "HP"}
    for path in turns:
        assert soundfile.info(path).subtype == "ALAW"
        assert b"database_id -s4 TAXI" in path.read_bytes()[:1024]
        (wav,) = demo["taxi"].glob(f"TAXI_emuDB/{path.parent.name}_ses/{path.stem}_bndl/{path.stem}.wav")
        assert np.array_equal(samples(path), samples(path.with_suffix(".pcm")))
        assert np.array_equal(samples(path), samples(wav))


def test_taxi_table_partitur_emudb_and_lexica_agree(demo):
    taxi = demo["taxi"]
    lexica = {code: dict(rows(taxi / "doc" / f"PRON_{code}.LEX")) for code in ("DE", "EN")}
    for code, lexicon in lexica.items():
        assert [[word] for word in lexicon] == rows(taxi / "doc" / f"WORDS_{code}.TXT")
    table = rows(taxi / "doc" / "TRANS.TXT", ";")
    assert {row[0] for row in table} == {path.stem for path in taxi.glob("data/*/????[DC]???.pcm")}
    assert {row[1] for row in table} == {"usable", "garbage"}
    for name, verdict, transcript, translation in table:
        own, other = ("DE", "EN") if "DP" in name else ("EN", "DE")
        words = [[w, lexica[own][w]] for w in transcript.split() if w not in {"[spk]", "[int]", "[sta]"}]
        assert set(translation.split()) <= set(lexica[other])
        (bundle,) = taxi.glob(f"TAXI_emuDB/*/*/{name}_annot.json")
        items = json.loads(bundle.read_bytes())["levels"][1]["items"]
        assert [[label["value"] for label in item["labels"]] for item in items] == words
        par = taxi / "par" / f"{name}.par"
        assert par.exists() == (verdict == "usable")
        if par.exists():
            assert [[a[1], b[1]] for a, b in zip(tier(par, "ORT"), tier(par, "KAN"), strict=True)] == words
            assert tier(par, "TLN")[0][1:] == [f"{own}>{other}", *translation.split()]


def test_stories_come_in_every_documented_form(demo):
    stories = demo["cslu-stories"]
    calls = list(stories.glob("speech/*/*.wav"))
    assert {soundfile.info(path).format for path in calls} == {"WAV", "NIST"}
    assert {path.stem for path in calls} == {path.stem for path in stories.glob("trans/*/*.txt")}
    assert all(int(path.name.split("-")[1]) // 10 == int(path.parent.name) for path in calls)
    frames = [rows(path)[0][1] for path in stories.glob("labels/*/*.phn")]
    assert set(frames) == {"1.0", "3.0"}
    assert len(frames) == len(calls) - 1


def test_stories_labels_fit_their_audio_and_transcripts(demo):
    stories = demo["cslu-stories"]
    for path in stories.glob("labels/*/*.phn"):
        frame = float(rows(path)[0][1]) / 1000
        phones, words, comments = (rows(path.with_suffix(suffix))[2:] for suffix in (".phn", ".wrd", ".com"))
        for boxes in (phones, words):
            assert all(int(a[0]) < int(a[1]) == int(b[0]) for a, b in pairwise(boxes))
        assert {box[0] for box in comments} <= {box[0] for box in words} <= {box[0] for box in phones}
        duration = soundfile.info(stories / "speech" / path.parent.name / f"{path.stem}.wav").duration
        assert 0 <= duration - int(phones[-1][1]) * frame < 0.01
        transcript = (stories / "trans" / path.parent.name / f"{path.stem}.txt").read_text("ascii")
        assert re.sub(r"<\w+>|\[\w+\]", "", transcript).split() == [box[2] for box in words if box[2][0] != "."]
