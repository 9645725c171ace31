"""What people's files hold beside the speech stays out of the text, and ordinary speech about numbers stays in."""

import json
from pathlib import Path

import pytest
from kit import codes, grid, put, wav

import tierwork
from tierwork import Relation, Tier


def findings_on(text, **options):
    wav("folder/talk.wav", seconds=20)
    put("folder/talk.txt", text)
    return codes(tierwork.open("folder", **options).check())


@pytest.mark.parametrize(
    "text",
    [
        "start=0.50 so we went down to the river",
        "we went down &amp; came back",
        "{'text': 'we went down to the river'}",
        "\\tx we went down to the river\n\\ge 1PL go down to DEF river\n\\ft We went down.",
        "Ann > we went down to the river\nBo > and then\nAnn > we came back again\nBo > I see that",
        "えっ嘘でしょ。,エッウソデショ。",
        "卡尔普#2陪外孙#1玩滑梯#4",
    ],
)
def test_more_than_speech_is_an_error(text):
    assert "REC021" in findings_on(text)


@pytest.mark.parametrize(
    "text",
    [
        "We met at 10:30 and left at 11:45, so it took 1.25 hours.",
        "In John 3:16 and again in 4:12 it says so.",
        "It costs 3.50, or 4.20 with milk.\n12 people came.\n7 left early.",
        "He said: come in.\nShe said: no, thank you.",
        "The speaker of the house rose.",
    ],
)
def test_ordinary_speech_is_none(text):
    assert "REC021" not in findings_on(text)


def test_naming_the_role_accepts_the_text(run):
    findings_on("we went down &amp; came back")
    assert "REC021" in run("export", "folder", "--to", "nemo", "-o", "refused", status=2).err
    run("export", "folder", "--role", "transcript=transcript", "--to", "nemo", "-o", "accepted")


def exported(run, *flags):
    """The rows of the folder's export, and what the command said."""
    output = run("export", "folder", *flags, "--to", "huggingface", "-o", "set", "--overwrite")
    lines = next(Path("set").rglob("metadata.jsonl")).read_text("utf-8").splitlines()
    return list(map(json.loads, lines)), output.err


@pytest.mark.parametrize(
    "text",
    [
        "(Transcribed by Service.ai. Go Unlimited to remove this message.)\n\nWe went down to the river.",
        "We went down to the river.\n\nTranscribed by https://service.example",
        "May 4, 2026\nWalk - Transcript\n00:00:00\nAnn Lee: We went\nAnn Lee: down to the river.\n\n"
        "Transcription ended after 00:00:20\n\nThis editable transcript was computer generated and might have errors.",
    ],
)
def test_a_services_notice_is_no_speech(run, text):
    findings_on(text)
    assert [row["text"] for row in exported(run)[0]] == ["We went down to the river."]


def test_a_checked_text_beside_a_recognisers_is_a_question(run):
    wav("folder/call.wav", seconds=20)
    said = ("my name is elizabeth smith", "my name is alyssa smith"), ("how can i help you", "how can i help you")
    rows = [
        {"start_ms": 5000 * n, "offset_ms": 5000 * n + 900, "duration_ms": 2500, "human_transcript": a, "transcript": b}
        for n, (a, b) in enumerate(said, 1)
    ]
    put("folder/call.json", json.dumps(rows))
    assert "human_transcript" in run("export", "folder", "--to", "nemo", "-o", "no", status=2).err
    found, _ = exported(run, "--column", "text=human_transcript")
    assert [(row["start"], row["end"], row["text"]) for row in found] == [(5, 7.5, said[0][0]), (10, 12.5, said[1][0])]


def test_amazons_json(run):
    def item(content, *times):
        return {"alternatives": [{"content": content}], **dict(zip(("start_time", "end_time"), times, strict=False))}

    items = [item("Come", "0.5", "0.8"), item("in", "0.8", "1.0"), item("."), item("Thanks", "1.5", "2.0"), item("!")]
    turns = [{"speaker_label": "spk_0", "items": items[:2]}, {"speaker_label": "spk_1", "items": items[3:4]}]
    wav("folder/talk.wav", seconds=3)
    results = {"transcripts": [{"transcript": "Come in. Thanks!"}], "speaker_labels": {"segments": turns}}
    put("folder/talk.json", json.dumps({"jobName": "talk", "results": results | {"items": items}}))
    rows = [(row["start"], row["end"], row["text"], row["speaker"][-5:]) for row in exported(run)[0]]
    assert rows == [(0.5, 1, "Come in.", "spk_0"), (1.5, 2, "Thanks!", "spk_1")]


def test_underlying_forms_under_a_transcription_are_not_its_text(run):
    phrases = Tier("utterances", "interval", ("ta impo, mi.", "sa imbe"), (0.0, 1.0), (1.0, 2.0))
    words = Tier("words", "symbol", ("ta", "inpo", "mi", "sa", "inbe"))
    link = Relation(0, 1, "covers", (0, 0, 0, 1, 1), (0, 1, 2, 3, 4))
    tierwork.write(tierwork.Annotation((phrases, words), (link,)), wav("folder/story.wav", 2).with_suffix(".eaf"))
    assert [row["text"] for row in exported(run)[0]] == list(phrases.labels)
    assert [row["text"] for row in exported(run, "--role", "words=words")[0]] == ["ta inpo mi", "sa inbe"]


def test_googles_json_gives_each_word_once(run):
    said = [("Come", "0s", "0.800s"), ("in.", "0.800s", "1s"), ("Thanks.", "1.500s", "2s")]
    words = [dict(zip(("word", "startTime", "endTime"), word, strict=True)) for word in said]
    tagged = [word | {"speakerTag": tag} for word, tag in zip(words, (1, 1, 2), strict=True)]
    wav("folder/talk.wav", seconds=3)
    put("folder/talk.json", json.dumps({"results": [{"alternatives": [{"words": each}]} for each in (words, tagged)]}))
    rows = [(row["start"], row["end"], row["text"], row["speaker"][-1]) for row in exported(run)[0]]
    assert rows == [(0, 1, "Come in.", "1"), (1.5, 2, "Thanks.", "2")]


def test_speakers_in_a_list_of_their_own(run):
    words = [{"start": n, "end": n + 0.9, "text": text} for n, text in enumerate(["Come", "in", "now", "thank", "you"])]
    turns = [{"start": 0, "end": 2.9, "speaker": "Ann"}, {"start": 3, "end": 4.9, "speaker": "Bo"}]
    wav("folder/talk.wav", seconds=5)
    put("folder/talk.json", json.dumps({"words": words, "paragraphs": turns}))
    assert [(row["speaker"], row["text"]) for row in exported(run)[0]] == [("Ann", "Come in now"), ("Bo", "thank you")]


@pytest.mark.parametrize(
    ("texts", "ends"),
    [
        (("we went down to", "the river and then", "came back home"), [2, 4, 8]),
        (("we went down to", "down to the river", "the river and back"), [4, 6, 8]),
    ],
)
def test_rows_that_overlap_are_shortened_unless_they_repeat_their_words(run, texts, ends):
    wav("folder/talk.wav", seconds=8)
    put("folder/talk.json", json.dumps([{"text": t, "start": 2.0 * n, "duration": 4.0} for n, t in enumerate(texts)]))
    assert [row["end"] for row in exported(run)[0]] == ends


def test_conversation_analysis_needs_its_markup(run):
    wav("folder/talk.wav", seconds=8)
    ann = [(0, 1, "ah;="), (2, 3, "in[teres]ANting it is."), (3, 3.5, "(0.5)"), (6, 7, "ah::;")]
    grid("folder/talk.TextGrid", {"Ann": ann, "Bo": [(1, 2, "we went down;"), (4, 6, "to the RIver;")]}, 8)
    assert "REC022" in run("export", "folder", "--to", "nemo", "-o", "no", status=None).err
    rows = [(row["speaker"], row["text"]) for row in exported(run, "--markup", "gat")[0]]
    assert (rows[2], len(rows)) == (("Ann", "interesANting it is."), 5)


def test_a_timed_tier_with_the_transcripts_words_gives_the_utterances(run):
    findings_on("We went down to the river. Then we came back.")
    story = [(0, 2, "This is a recording"), (3, 5, "we went down to the river"), (6, 8, "then we came back")]
    grid("folder/talk.TextGrid", {"Story": story}, 20)
    assert [row["text"] for row in exported(run)[0]] == [label for *_, label in story]


def test_deepgrams_json(run):
    said = [("come", "Come", 0.5, 0.8, 0), ("in", "in.", 0.8, 1, 0), ("thanks", "Thanks.", 1.5, 2, 1)]
    words = [dict(zip(("word", "punctuated_word", "start", "end", "speaker"), word, strict=True)) for word in said]
    wav("folder/talk.wav", seconds=3)
    put("folder/talk.json", json.dumps({"results": {"channels": [{"alternatives": [{"words": words}]}]}}))
    rows = [(row["start"], row["end"], row["text"], row["speaker"][-1]) for row in exported(run)[0]]
    assert rows == [(0.5, 1, "Come in.", "0"), (1.5, 2, "Thanks.", "1")]


def test_label_studios_regions_have_their_text_and_their_speaker(run):
    said = [(0.5, 2, "good morning to you", "1"), (3, 5, "I lost my card", "2"), (5.5, 8, "let me check that", "1")]
    result = [
        {"id": f"r{start}", "from_name": key, "value": {"start": start, "end": end, key: [value]}}
        for start, end, text, speaker in said
        for key, value in (("labels", f"Speaker {speaker}"), ("text", text))
    ]
    wav("folder/call.wav", seconds=9)
    put("folder/project.json", json.dumps([{"annotations": [{"result": result}], "data": {"audio": "call.wav"}}]))
    assert [(row["start"], row["end"], row["text"], row["speaker"][-1]) for row in exported(run)[0]] == said


@pytest.mark.parametrize(
    ("cues", "speakers"),
    [
        (["{}MAN: Come in.\nBOY: Thanks.", "{}GROOT: Sit down."], ["BOY", "GROOT", "MAN"]),
        (["{}(Ann Ek)\nCome in.\n-\n \n(Bo Li)\nThanks.", "{}(Ann Ek)\nSit down."], ["Ann Ek", "Bo Li"]),
        (["Speaker 1\n{}Come in.", "Speaker 2\n{}Thanks.", "Speaker 1\n{}Sit (1.7) down."], ["Speaker 1", "Speaker 2"]),
    ],
)
def test_names_in_captions_are_speakers_and_no_text(run, cues, speakers):
    wav("folder/talk.wav", seconds=3)
    timed = [cue.format(f"00:0{n}.000 --> 00:0{n}.900\n") for n, cue in enumerate(cues)]
    put("folder/talk.vtt", "\n\n".join(["WEBVTT", *timed]) + "\n")
    rows = exported(run)[0]
    assert sorted(row["text"] for row in rows) == ["Come in.", "Sit down.", "Thanks."]
    assert sorted({row["speaker"].removeprefix("talk/") for row in rows}) == speakers


def test_kaldi_directories_are_splits(run):
    for folder, id in (("train", "a"), ("train_10k", "a"), ("test", "b")):
        audio = wav(f"folder/{id}.wav").absolute()
        for name, line in {"wav.scp": audio, "text": "good morning", "utt2spk": id}.items():
            put(f"folder/{folder}/{name}", f"{id} {line}\n")
    assert {each.id: each.attrs["split"] for each in tierwork.open("folder")} == {"a": "train", "b": "test"}


def test_a_services_footer_is_no_speech(run):
    wav("folder/talk.wav", seconds=4)
    footer = "These notes were taken with Notes AI (https://notes.example)"
    put("folder/talk.txt", f"Speaker 1 (00:00)\nCome in.\n\n{footer}\n\nSpeaker 2 (00:02)\nThank you.\n")
    assert [row["text"] for row in exported(run)[0]] == ["Come in.", "Thank you."]
