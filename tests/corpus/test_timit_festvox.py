"""TIMIT and Festvox voices, which are layout files alone."""

import pytest
from kit import put, rows, sphere, wav

import tierwork


def timit(root, folder="TRAIN/DR1/FVMH0", case=str.upper):
    sphere(root / case(f"{folder}/SA1.WAV"), rate=16000)
    labels = {"TXT": "0 16000 She had.\n", "WRD": "4000 8000 she\n8000 12000 had\n", "PHN": "0 4000 h#\n4000 6000 sh\n"}
    for suffix, text in labels.items():
        put(root / case(f"{folder}/SA1.{suffix}"), text)
    return root


def voice(folder, text):
    wav(folder / "wav/a0001.wav")
    wav(folder / "prompt-wav/a0001.wav")
    put(folder / "lab/a0001.lab", "#\n0.25 125 pau\n1.0 125 ow\n")
    put(folder / "etc/txt.done.data", f'( a0001 "{text}" )\n')
    return folder


@pytest.mark.parametrize("case", [str.upper, str.lower])
@pytest.mark.parametrize(("folder", "subset"), [("TIMIT/TEST/DR1/FVMH0", "test"), ("dr1-fvmh0", None)])
def test_the_disc_and_the_sample_read_alike(tmp_path, folder, subset, case):
    corpus = tierwork.open(timit(tmp_path, folder, case))
    (recording,) = corpus
    assert (corpus.layout, recording.id, recording.attrs.get("subset")) == ("timit", "FVMH0_SA1", subset)
    assert {tier.name: rows(tier) for tier in recording.tiers} == {
        "utterances": [(0, 1, "She had.")],
        "words": [(0.25, 0.5, "she"), (0.5, 0.75, "had")],
        "phones": [(0, 0.25, "h#"), (0.25, 0.375, "sh")],
    }
    assert corpus.speakers["FVMH0"].attrs == {"sex": "female", "dialect": "New England"}
    assert (corpus.info()["findings"], corpus.info()["left_out"]) == ([], [])


def test_the_disc_s_documents_describe_speakers_sentences_and_words(tmp_path):
    put(tmp_path / "DOC/SPKRINFO.TXT", ";ID Sex DR\nVMH0  F  1  TRN  03/11/86  01/08/60  5'05\"  WHT  BS  A COLD\n")
    put(tmp_path / "DOC/PROMPTS.TXT", "; Prompts\nShe had it. (sa1)\n")
    put(tmp_path / "DOC/TIMITDIC.TXT", "; Words\nread~v_past  /r eh1 d/\nread~v_pres  /r iy1 d/\n")
    corpus = tierwork.open(timit(tmp_path))
    speaker = corpus.speakers["FVMH0"].attrs
    assert (speaker["sex"], speaker["height"], speaker["comments"]) == ("female", "5'05\"", "A COLD")
    assert corpus["FVMH0_SA1"].attrs["prompt"] == "She had it."
    assert list(corpus.lexica["timitdic"].lookup("read")) == ["r eh1 d", "r iy1 d"]
    assert corpus.info()["findings"] == []


def test_a_voice(tmp_path):
    corpus = tierwork.open(voice(tmp_path / "slt", "Oh."))
    (recording,) = corpus
    assert (corpus.layout, recording.id, recording.speaker) == ("festvox", "a0001", "slt")
    assert list(map(rows, recording.tiers)) == [[(0, 0.25, "pau"), (0.25, 1, "ow")], [(None, None, "Oh.")]]
    assert ([file["reason"] for file in corpus.info()["left_out"]], corpus.info()["findings"]) == (
        ["a working file of Festvox's tools"],
        [],
    )


@pytest.mark.parametrize("roots", [["."], ["slt", "bdl"]])
def test_each_voice_has_its_own_text(tmp_path, roots):
    voice(tmp_path / "slt", "Oh.")
    voice(tmp_path / "bdl", "Owe.")
    corpus = tierwork.open(*(tmp_path / root for root in roots))
    found = {recording.id: (recording.speaker, recording.tiers[1].labels) for recording in corpus}
    assert found == {"bdl/a0001": ("bdl", ("Owe.",)), "slt/a0001": ("slt", ("Oh.",))}


@pytest.mark.parametrize(
    ("page", "name"), [("reference/corpora/timit.md", "FVMH0_SA1"), ("reference/corpora/festvox.md", "a0001")]
)
def test_the_manual_s_examples_run(tmp_path, manual, page, name):
    timit(tmp_path / "TIMIT")
    voice(tmp_path / "cmu_us_slt_arctic", "Oh.")
    manual(page)
    assert [path.stem for path in (tmp_path / "grids").rglob("*.TextGrid")] == [name]


def test_the_timit_sample_has_the_files_own_sample_numbers(samples):
    corpus = tierwork.open(samples / "speech/timit")
    phones = corpus["FALK0_SA1"].tiers[2]
    lines = [f"{round(start * 16000)} {round(end * 16000)} {label}" for start, end, label in rows(phones)]
    assert (len(corpus), lines) == (110, (samples / "speech/timit/dr3-falk0/sa1.phn").read_text().splitlines())


def test_the_arctic_sample(samples):
    corpus = tierwork.open(samples / "speech/arctic_slt")
    phones, transcript = corpus["arctic_a0001"].tiers
    assert (corpus.layout, len(corpus), phones[0].label) == ("festvox", 593, "pau")
    assert transcript.labels == ("Author of the danger trail, Philip Steels, etc.",)
