import io
import tracemalloc
from itertools import product

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st
from kit import codes, put
from voice_kit import speaker, utterance

import tierwork
from tierwork.voice import store
from tierwork.voice.speaking import search
from tierwork.voice.speaking.pronounce import Omissions, Reader

NEW = "Sumi masi, umu mimisa."


def assert_is_the_recording(speech, corpus, stretch):
    """But for the periods at its ends, sample for sample. A stretch starts at the pitch mark nearest to its label."""
    margin = speech.rate // 40
    ours = speech.samples[round(stretch.start * speech.rate) + margin : round(stretch.end * speech.rate) - margin]
    theirs = corpus[stretch.attrs["recording"]].audio()[0]
    first = round(float(stretch.attrs["source_start"]) * speech.rate) + margin
    assert min(abs(ours - theirs[first + lag :][: len(ours)]).max() for lag in range(-4, 5)) < 1e-5


def test_a_sentence_of_the_corpus_comes_back_as_its_recording(toy, voice):
    speech = voice.speak("Sami musa misu.")
    (stretch,) = speech.annotation.tiers[2]
    assert stretch.label == "take1 0.2000 1.4000"
    assert_is_the_recording(speech, tierwork.open(toy / "corpus"), stretch)


def test_bits_sentences_come_back_with_their_reductions(german, miniatures):
    voice, own, units = tierwork.Voice(german.path), 0, 0
    for recording in list(tierwork.open(miniatures["bits-us"]))[:54:4]:
        sources = voice.speak(recording.attrs["prompt"]).annotation.tiers[3].item_attrs["recording"]
        own, units = own + sources.count(recording.id), units + len(sources)
    assert own / units > 0.98
    phones = voice.speak("Die Bäckerin schiebt 12 süße Brötchen in den heißen Ofen.").annotation.tiers[1].labels
    assert "h aɪ s n ʔ oː f ə n" in " ".join(phones)


def test_a_statement_that_was_said_with_a_rise_comes_back_as_its_recording(german):
    speech = tierwork.Voice(german.path).speak("Zwischen den Felsen wachsen Moos und winzige gelbe Blüten.")
    assert set(speech.annotation.tiers[2].item_attrs["recording"]) == {"US10010032"}


def test_pruning_never_misses_the_cheapest_join(toy):
    stored = store.load(toy / "voice")
    edges, rng = stored.arrays.edges, np.random.default_rng(4)
    scales = np.append(np.full(12, 0.1), [0.2, 4]).astype("f4")

    def join(left, right):
        gap = (edges[left + 1] - edges[right]) * scales
        pitch = min(abs(gap[13]), 1.6 if edges[left + 1, 13] and edges[right, 13] else 0.3)
        return 0 if left + 1 == right else 0.5 + np.linalg.norm(gap[:12]) + abs(gap[12]) + pitch

    previous, units = rng.permutation(60)[:30], rng.permutation(60)[:30]
    totals, came = np.sort(rng.uniform(0, 6, 30)), np.zeros(30, int)
    best = search._join(previous, totals, units, came, edges, scales, 0.5)
    costs = np.reshape(
        [total + join(left, unit) for unit, (left, total) in product(units, zip(previous, totals, strict=True))],
        (30, 30),
    )
    assert best == pytest.approx(costs.min(axis=1), abs=1e-4)
    assert came.tolist() == costs.argmin(axis=1).tolist()


@pytest.mark.parametrize("diphone", [False, True])
def test_joins_do_not_click(tmp_path, diphone):
    """A click is a sharper bend than any in the recordings, whose sounds are dull so as to hide none."""
    for n in range(6):
        utterance(tmp_path / f"c/{n}.wav", ["umu", "mumu"], pitch=105 + 7 * n, seed=n)
    corpus = tierwork.open(tmp_path / "c")
    corpus.voice_build(tmp_path / "v")
    speech = tierwork.Voice(tmp_path / "v").speak("[[m m m u u u u m m u u m m m u]]", diphone=diphone)
    sources = [stretch.attrs for stretch in speech.annotation.tiers[2]]
    spliced = [corpus[s["recording"]].audio(float(s["source_start"]), float(s["source_end"]))[0] for s in sources]

    def sharpest(*signals):
        return max(abs(np.diff(signal, 2)).max() for signal in signals)

    limit = 1.3 * sharpest(*(recording.audio()[0] for recording in corpus))
    assert sharpest(speech.samples) < limit < sharpest(np.concatenate(spliced))


def test_diphones_are_joined_within_phones(voice):
    _, phones, stretches, _ = voice.speak("Sumi masu.", diphone=True).annotation.tiers
    assert len(stretches) > 1
    assert not set(stretches.starts[1:]) & set(phones.starts)


@pytest.mark.parametrize(("speed", "pitch"), [(1, 1), (0.6, 1), (1.7, 1), (1, 0.75), (1.2, 1.5)])
def test_speed_and_pitch_are_imposed(voice, speed, pitch):
    praat = pytest.importorskip("parselmouth")
    speech = voice.speak("Umu mama imi.", diphone=True, speed=speed, pitch=pitch)
    words = speech.annotation.tiers[0]
    assert words.ends[-1] - words.starts[0] == pytest.approx(1.0 / speed, rel=0.02)
    track = praat.Sound(speech.samples.astype(float), speech.rate).to_pitch().selected_array["frequency"]
    assert np.median(track[track > 0]) == pytest.approx(120 * pitch, rel=0.06)


def test_the_command_writes_audio_and_a_textgrid_that_names_the_sources(run, toy, tmp_path):
    report = run(
        "voice", "say", toy / "voice", f"{NEW} Mama?", "-o", "a.wav", "--textgrid", "a.TextGrid", "--json"
    ).json
    assert {name: report["counts"][name] for name in ("sentences", "words")} == {"sentences": 2, "words": 5}
    info = soundfile.info(tmp_path / "a.wav")
    assert (info.subtype, info.duration) == ("PCM_16", report["counts"]["seconds"])
    grid, corpus = tierwork.read(tmp_path / "a.TextGrid"), tierwork.open(toy / "corpus")
    assert grid.span == (0, info.duration)
    for unit in filter(lambda unit: unit.label, grid.tiers[3]):
        id, start, end = unit.label.split()
        source = tierwork.read(toy / f"corpus/{id}.TextGrid").tiers[1]
        middles = ((grid.tiers[1], (unit.start + unit.end) / 2), (source, (float(start) + float(end)) / 2))
        said, recorded = (next(i.label for i in tier if i.start <= time < i.end) for tier, time in middles)
        assert said == recorded
        assert corpus[id].seconds > float(end)
    assert "exists" in run("voice", "say", toy / "voice", NEW, "-o", "b.wav", "--textgrid", "a.TextGrid", status=2).err
    assert not (tmp_path / "b.wav").exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_text_comes_from_a_file_or_a_pipe(run, toy, tmp_path, monkeypatch, encoding):
    data = put(tmp_path / "text", f"\r\n{NEW.upper()}\r\n", encoding).read_bytes()
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
    for name, source in {"a": [NEW], "b": ["--file", "text"], "c": ["-"]}.items():
        run("voice", "say", toy / "voice", *source, "-o", f"{name}.wav")
    assert len({(tmp_path / f"{name}.wav").read_bytes() for name in "abc"}) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([""], "the text has no words"),
        (["... ?"], "the text has no words"),
        (["😀"], "signs left out: '😀'"),
        (["你好"], "words left out: '你好'"),
        (["[[m 7 a]]"], "'7' in [[m 7 a]] is no phone of ipa"),
        (["mama", "--speed", "0"], "speed is a factor from 0.4 to 2.5"),
        (["mama", "--pitch", "nan"], "pitch is a factor"),
        ([], "give either the text"),
    ],
)
def test_nothing_to_say_is_never_silence(run, toy, tmp_path, arguments, message):
    assert message in run("voice", "say", toy / "voice", *arguments, "-o", "a.wav", status=2).err
    assert list(tmp_path.iterdir()) == []


def test_a_file_that_is_not_text_is_not_read_aloud(run, toy, tmp_path):
    for path in (toy / "corpus/take0.wav", put(tmp_path / "book.pdf", "%PDF-1.7 mama")):
        assert "is not plain text" in run("voice", "say", toy / "voice", "--file", path, "-o", "a.wav", status=2).err


def test_a_glottal_stop_alone_is_not_speech(german):
    with pytest.raises(tierwork.UsageError, match="nothing to say"):
        tierwork.Voice(german.path).speak("[[?]]")


def test_what_is_left_out_or_replaced_is_reported(run, toy):
    report = run("voice", "say", toy / "voice", "shim 😀 да mama", "-o", "a.wav", "--json", status=1).json
    assert (codes(report), report["counts"]["words"]) == (["VOICE005", "VOICE006", "VOICE007"], 2)
    assert "says [s] for [ʃ], [i] for [ɪ]" in report["findings"][2]["message"]


def test_other_scripts_are_not_spelled_out_by_rule(german):
    pytest.importorskip("espeakng_loader")
    reader, omissions = Reader(store.load(german.path)), Omissions()
    (script,) = reader.read("Привет Zoë, 21", omissions)
    assert list(omissions.words) == ["Привет"]
    assert "".join(phone.ipa for phone in script.words[-2].phones).endswith("tsvantsɪç")


def test_rare_letters_are_not_said_as_code_points(german):
    pytest.importorskip("espeakng_loader")
    voice = tierwork.Voice(german.path)
    speech = voice.speak("Hạllo ᴀʙ")
    assert speech.annotation.tiers[1].labels == voice.speak("Hallo").annotation.tiers[1].labels
    assert "'ᴀʙ'" in speech.findings[0].message


def test_phones_are_in_the_voice_s_alphabet_or_in_ipa(german):
    voice = tierwork.Voice(german.path)
    for text in ("[[S '2: n]]", "[[ʃ ˈøː n]]", "[[ˈʃøːn]]"):
        assert voice.speak(text).annotation.tiers[1].labels == ("ʃ", "øː", "n")


def test_a_sentence_with_an_abbreviation_comes_back_as_its_recording(tmp_path):
    speaker(tmp_path / "c")
    path = tmp_path / "c/take1.TextGrid"
    path.write_text(path.read_text("utf-8").replace('"musa"', '"km"'), "utf-8")
    lexicon = put(tmp_path / "words.dict", "km\tm u s a\n")
    tierwork.open(tmp_path / "c").voice_build(tmp_path / "v", lexicon=lexicon, language="en")
    assert tierwork.Voice(tmp_path / "v").speak("Sami km misu.").annotation.tiers[2].labels == ("take1 0.2000 1.4000",)


@settings(max_examples=25)
@given(st.lists(st.sampled_from(["mama", "umu,", "sumi?", "[[s]]", "[[a]].", "😀", "x"]), max_size=6), st.booleans())
def test_tiers_lie_in_order_within_the_sound(voice, words, diphone):
    speech = voice.speak(" ".join(["imi", *words]), diphone=diphone)
    for tier in speech.annotation.tiers:
        edges = [0, *np.column_stack([tier.starts, tier.ends]).ravel(), len(speech.samples) / speech.rate]
        assert edges == sorted(edges)
    assert len(speech.annotation.tiers[0]) == 1 + sum(word not in "😀x" for word in words)


@pytest.mark.full
def test_a_long_text_takes_no_more_memory_than_a_short_one(voice, tmp_path):
    peaks = []
    for times in (10, 10, 150):
        tracemalloc.start()
        voice.say(f"{NEW} " * times, tmp_path / "a.wav", overwrite=True)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 2 * peaks[1] < (tmp_path / "a.wav").stat().st_size
