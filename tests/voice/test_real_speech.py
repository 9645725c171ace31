"""Voices from transcripts alone and from recorded people, and the manual."""

from difflib import SequenceMatcher

import numpy as np
import pytest

import tierwork

pytestmark = pytest.mark.full


def test_the_manual(manual, tmp_path):
    pytest.importorskip("espeakng_loader")
    manual("guides/voice.md")
    assert tierwork.read(tmp_path / "zug.TextGrid").tiers[0].labels.count("dritten") == 1


def test_one_czech_speaker_of_broadcasts_is_aligned_and_speaks(miniatures, tmp_path):
    corpus = tierwork.open(miniatures["voa-czech"])
    with pytest.raises(tierwork.UsageError, match="choose one with --speaker"):
        corpus.voice_build(tmp_path / "v")
    name = next(iter(corpus.speakers))
    report = corpus.voice_build(tmp_path / "v", speaker=name)
    assert report.counts["aligned"] == report.counts["recordings"] > 0
    speech = tierwork.Voice(tmp_path / "v").speak("Led padá v Brně, v lese, v Praze. 25.")
    assert "".join(speech.annotation.tiers[1].labels) == "lɛtpadaːvbrɲɛvlɛsɛfprazɛdvat͡sɛtpjɛt"
    for unit in speech.annotation.tiers[3]:
        turns = next(tier for tier in corpus[unit.attrs["recording"]].annotation.tiers if tier.name == "turn")
        assert [turn.label for turn in turns if turn.start <= float(unit.attrs["source_start"]) < turn.end] == [name]


def test_a_recogniser_understands_a_voice_from_arctic(samples, tmp_path):
    pytest.importorskip("espeakng_loader")
    decoder = pytest.importorskip("pocketsphinx").Decoder(samprate=16000, loglevel="FATAL")
    tierwork.open(samples / "speech/arctic_slt").voice_build(tmp_path / "v", language="en-us")
    said = (
        "the morning train was late again. we had dinner with some old friends. she is looking for her black coat. "
        "nobody could tell me the time. he came back with a basket of apples. the house stands near the river."
    )
    voice, heard = tierwork.Voice(tmp_path / "v"), []
    for sentence in said.split(". "):
        decoder.start_utt()
        decoder.process_raw(np.rint(voice.speak(sentence).samples * 32767).astype("<i2").tobytes(), full_utt=True)
        decoder.end_utt()
        heard += decoder.hyp().hypstr.split()
    assert SequenceMatcher(None, said.replace(".", "").split(), heard).ratio() > 0.75
