"""What is particular to each corpus, and the readings that its manual leaves open."""

import pytest
from kit import JA_NEIN, bits, codes, gap, grid, partitur, put, ramp, report, rows, sphere, utf, wav

import tierwork


def names(recording):
    return [tier.name for tier in recording.tiers]


class TestBits:
    def test_three_files_are_one_recording(self, tmp_path):
        bits(tmp_path)
        recording = tierwork.open(tmp_path)["us10010001"]
        assert (recording.id, recording.speaker, recording.seconds) == ("US10010001", "1001", 1.0)
        assert [signal.name for signal in recording.signals] == ["headset", "laryngograph", "room"]
        assert rows(recording.annotation.tier("ORT")) == [(0.1, 0.4, "ja"), (0.4, 0.8, "nein")]
        samples, rate = recording.audio(0.5, 1.0, channel="room", dtype="int16")
        assert (rate, samples.tolist()) == (8000, ramp(8000, 2000)[4000:].tolist())

    def test_the_laryngograph_never_stands_in_for_the_headset(self, tmp_path):
        bits(tmp_path)
        (tmp_path / "DATA/US10010001_0.wav").unlink()
        with pytest.raises(tierwork.ReadError, match="no audio for channel headset"):
            tierwork.open(tmp_path)["US10010001"].audio()

    def test_annotation_names_may_carry_the_channel(self, tmp_path):
        par = bits(tmp_path)
        par.rename(par.with_name("US10010001_0.par"))
        grid(tmp_path / "US10010001_0.TextGrid", {"phon": [(0, 1, "x")]})
        assert names(tierwork.open(tmp_path)["US10010001"]) == ["ORT", "KAN", "SAP", "PRM"]

    @pytest.mark.parametrize(
        "tiers", [{"1": [(0, 1, "j")], "2": [(0, 1, "H*")]}, {"ToBI": [(0.5, "H*")], "Laute": [(0, 1, "j")]}]
    )
    def test_a_repeat_stands_in_for_an_unreadable_partitur(self, tmp_path, tiers):
        bits(tmp_path).write_bytes(b"")
        grid(tmp_path / "US10010001.TextGrid", tiers)
        recording = tierwork.open(tmp_path)["US10010001"]
        assert {tier.name: tier.labels for tier in recording.tiers} == {"SAP": ("j",), "PRM": ("H*",)}
        assert codes(recording) == ["FILE001", "REC001"]

    @pytest.mark.parametrize("name", ["SPRK.TBL", "SRPK.TBL"])
    def test_speakers_join_their_rows_from_every_disc(self, tmp_path, name):
        for number, row in ((1, "SES2001\tW\t41"), (2, "SES2002\tM\t44")):
            bits(tmp_path / f"dvd{number}", f"US100{number}0001")
            put(tmp_path / f"dvd{number}/DOC/{name}", row + "\n")
        speakers = tierwork.open(tmp_path).speakers
        assert {id: speaker.attrs for id, speaker in speakers.items()} == {
            "1001": {"sex": "female", "age": "41"},
            "1002": {"sex": "male", "age": "44"},
        }

    @pytest.mark.parametrize("id", ["0001", "1"])
    def test_sentences_join_their_prompts_and_details(self, tmp_path, id):
        bits(tmp_path)
        put(tmp_path / "DOC/BITS-US.TBL", f"{id};j|'a: n|'aI|n;Ja; nein.;ja nein\n")
        sentences = '<s id="s1"><w pos="PTKANT">Ja</w><w pos="PTKANT">nein</w></s><s id="s2"><w pos="NN">Haus</w></s>'
        put(tmp_path / "DOC/BITS-US.XML", f"<corpus>{sentences}</corpus>")
        put(tmp_path / "DOC/KNOWN-ERRORS", "Sentence 7 clips.\n")
        corpus = tierwork.open(tmp_path)
        attrs = corpus["US10010001"].attrs
        assert (attrs["sentence"], attrs["prompt"], attrs["w.pos"]) == ("0001", "Ja; nein.", "PTKANT PTKANT")
        assert [errors["text"] for errors in corpus.info()["known_errors"]] == ["Sentence 7 clips."]

    def test_a_second_copy_of_a_file_is_left_out_with_a_warning(self, tmp_path):
        bits(tmp_path)
        partitur(tmp_path / "backup/US10010001.par", JA_NEIN)
        put(tmp_path / "notes.docx", "")
        info = tierwork.open(tmp_path).info()
        assert [file["path"] for file in info["left_out"]] == [
            str(tmp_path / "backup/US10010001.par"),
            str(tmp_path / "notes.docx"),
        ]
        assert (codes(info), info["tiers"][0]["items"]) == (["FILE004", "FILE005"], 2)


class TestVoa:
    @pytest.mark.parametrize(
        ("sides", "stories"),
        [
            (("prior", "following"), [(0, 3, None)]),
            (("prior",), [(0, 1, "end"), (2, 3, None)]),
            (("following",), [(0, 1, None), (2, 3, "start")]),
            ((), [(0, 1, None), (2, 3, None)]),
        ],
    )
    def test_reports_join_only_across_both_comments(self, tmp_path, sides, stories):
        utf(tmp_path / "voa_cze_19990209.utf", report(0, 1, ["a"]) + gap(1, 2, *sides) + report(2, 3, ["b"]))
        tier = tierwork.open(tmp_path)["voa_cze_19990209"].annotation.tier("story")
        assert [(item.start, item.end, item.attrs.get("incomplete")) for item in tier] == stories

    def test_neighbouring_reports_are_two_stories(self, tmp_path):
        utf(tmp_path / "voa_cze_19990209.sgml", report(0, 1, ["a"]) + report(1, 2, ["b"]))
        assert len(tierwork.open(tmp_path)["voa_cze_19990209"].annotation.tier("story")) == 2

    def test_either_release_opens_alone(self, tmp_path):
        sphere(tmp_path / "audio/voa_cze_19990209.sph")
        utf(tmp_path / "text/voa_cze_19990209.utf", report(0, 1, ["žádá"]))
        audio, text = (tierwork.open(tmp_path / name).info() for name in ("audio", "text"))
        assert (audio["layout"], audio["seconds"], audio["tiers"]) == ("voa-czech", 1.0, [])
        assert (text["layout"], text["with_audio"], text["findings"]) == ("voa-czech", 0, [])
        assert [(speaker["id"], speaker["sex"]) for speaker in text["speakers"]] == [("Hlas Č", "female")]


class TestTaxi:
    @pytest.fixture
    def folder(self, tmp_path):
        for turn in ("PD00", "DP01", "CL02"):
            sphere(tmp_path / f"data/SES0040/0040{turn}.al")
            sphere(tmp_path / f"data/SES0040/0040{turn}.pcm")
        partitur(tmp_path / "par/SES0040/0040DP01.par", "ORT: 0 [fil]\nORT: 1 gut\n")
        put(tmp_path / "doc/TRANS.TXT", "0040DP01;usable;[spk] [fil] gut;fine\n0040CL02;garbage\n")
        return tmp_path

    def test_every_turn_is_a_recording(self, folder):
        corpus = tierwork.open(folder)
        assert {recording.id: names(recording) for recording in corpus} == {
            "0040CL02": [],
            "0040DP01": ["ORT", "transcript", "translation"],
            "0040PD00": [],
        }
        turn = corpus["0040DP01"]
        named = {"session": "0040", "role": "DP", "turn": "01"}
        assert turn.attrs == named | {"language": "de", "alphabet": "sampa-de", "validation": "usable"}
        assert [item.attrs["type"] for item in turn.tiers[0]] == ["hesitation", "word"]
        assert (corpus.info()["seconds"], corpus.speakers) == (3.0, {})

    def test_a_garbage_turn_has_no_items_whatever_its_files_say(self, folder):
        partitur(folder / "par/0040CL02.par", "ORT: 0 hello\n")
        turn = tierwork.open(folder)["0040CL02"]
        assert (turn.tiers, codes(turn)) == ((), ["REC003"])

    def test_a_sound_copy_is_played_where_the_first_is_cut_short(self, folder):
        first = folder / "data/SES0040/0040DP01.al"
        first.write_bytes(first.read_bytes()[:5000])
        turn = tierwork.open(folder)["0040DP01"]
        assert len(turn.audio()[0]) == 8000
        assert [(finding.severity, finding.path) for finding in turn.findings] == [("error", str(first))]

    def test_its_emudb_opens_as_one(self, miniatures):
        assert tierwork.open(miniatures["taxi"] / "TAXI_emuDB").layout == "emudb"


def test_stories_takes_riff_and_sphere_and_any_frame_length(tmp_path):
    wav(tmp_path / "speech/10/ENcall-103-G.story-bt.wav")
    sphere(tmp_path / "speech/100/ENcall-1003-G.story-bt.wav", 2)
    put(tmp_path / "labels/10/ENcall-103-G.story-bt.wrd", "MillisecondsPerFrame: 3.0\nEND OF HEADER\n9 200 one\n")
    put(tmp_path / "trans/100/ENcall-1003-G.story-bt.txt", "one<ln>\nday\n")
    corpus = tierwork.open(tmp_path)
    assert (list(corpus.speakers), corpus.info()["seconds"]) == (["1003", "103"], 3.0)
    assert rows(corpus["ENcall-103-G"].annotation.tier("words")) == [(0.027, 0.6, "one")]
    assert corpus["ENcall-1003-G"].annotation.tier("transcript").labels == ("one<ln> day",)


@pytest.mark.parametrize(
    ("folder", "layout", "words"),
    [
        ("emudb/emuR-ae/ae_emuDB", "emudb", "Text"),
        ("emudb/emuR-ae", "emudb", "Text"),
        ("bpf/emuR-ae/BPF_collection", "folder", "ORT"),
        ("textgrid/emuR-ae/TextGrid_collection", "folder", "Text"),
    ],
)
def test_emurs_ae_database_in_three_forms(samples, folder, layout, words):
    info = tierwork.open(samples / folder).info()
    assert (info["layout"], info["recordings"], info["roles"]["words"], info["findings"]) == (layout, 7, [words], [])


@pytest.mark.parametrize(
    ("stated", "audio", "found"), [(16000, 8000, ["REC005"]), (4000, 8000, ["REC005"]), (8000, 16000, [])]
)
def test_a_wrong_sample_rate_is_told_from_resampled_audio(tmp_path, stated, audio, found):
    wav(tmp_path / "a.wav", rate=audio)
    partitur(tmp_path / "a.par", JA_NEIN, rate=stated)
    assert codes(tierwork.open(tmp_path).find("phones == vowel")) == found
