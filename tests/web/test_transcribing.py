"""What the queue asks of the server."""

import json
import shutil
from pathlib import Path

import pytest
from kit import grid, put, wav

import tierwork
from tierwork.studio.booth.editable_table import EditableTable

STORED = Path(__file__).parents[1] / "stored"
SEEN = {"recording": "US10010001", "version": "", "transcript": "ja"}


def shown(page, recording=None, **params):
    return page.get("turn", task="transcribe", **({"recording": recording} if recording else {}), **params)


def finish(page, turn, author="", status=200, **typed):
    body = {"recording": turn["id"], "version": turn["version"], **typed}
    return page.post("turn", body, status, task="transcribe", author=author)


def keep(page, turn, author="", **typed):
    page.post("turn/keep", {"recording": turn["id"], "version": turn["version"], **typed}, author=author)


@pytest.fixture
def clips(tmp_path):
    wav(tmp_path / "clips/a.wav")
    wav(tmp_path / "clips/b.wav")
    return tmp_path / "clips"


def test_a_viewer_that_only_shows_transcribes_nothing(visit, disc):
    assert "--edit" in visit(disc).post("turn", SEEN, 400, task="transcribe")["error"]


def test_edits_from_the_signal_view_come_first(visit, disc, tmp_path):
    page = visit(disc, tmp_path / "fixes", edit=True)
    page.edit("relabel", tier=0, item=0, label="jo")
    assert "save those first" in page.post("turn", SEEN, 400, task="transcribe")["error"]


def test_the_queue_and_the_signal_view_follow_a_save(visit, tmp_path):
    wav(tmp_path / "clips/long.wav", 61)
    wav(tmp_path / "clips/short.wav")
    page = visit(tmp_path / "clips", edit=True, in_place=True, author="first")
    assert page.get("turn", task="transcribe")["long"]
    short = page.get("turn", task="transcribe", recording="long", onward=True)
    assert page.get("recording", recording="short")["tiers"] == []
    finish(page, short["turn"], transcript="ja")
    assert [label for *_, label in page.items("transcript", "short")] == ["ja"]
    assert [page.get("turn", task="validate", author=name)["waiting"] for name in ("", "second")] == [0, 1]


def test_a_half_typed_turn_outlasts_a_restart_and_is_not_in_the_corpus(visit, clips):
    page = visit(clips, edit=True, in_place=True)
    keep(page, shown(page, "a")["turn"], "first", transcript="For the twen")
    keep(page, shown(page, "b")["turn"], "first", translation="only this")
    assert sorted(path.name for path in clips.iterdir()) == ["a.wav", "b.wav"]

    page = visit(clips, edit=True, in_place=True)
    again = shown(page)
    assert (again["unfinished"]["transcript"], again["turn"]["state"], again["waiting"]) == ("For the twen", "open", 2)
    assert shown(page, "b")["unfinished"]["translation"] == "only this"
    finish(page, again["turn"], transcript="For the twentieth time")
    page.post("turn/forget", recording="b")
    assert shown(page)["counts"] == {"usable": 1, "open": 1}


def test_unfinished_text_is_kept_for_each_person_and_credited_to_who_typed_it(visit, clips):
    page = visit(clips, edit=True, in_place=True)
    turn = shown(page)["turn"]
    keep(page, turn, "first", transcript="one")
    keep(page, turn, "second", transcript="two")
    texts = [shown(page, author=name)["unfinished"]["transcript"] for name in ("first", "second", "third")]
    assert texts == ["one", "two", "two"]
    finish(page, turn, "third", transcript="two")
    assert shown(page, "a")["turn"]["transcriber"] == "second"


def test_a_stored_unfinished_turn_opens_and_a_newer_one_is_left_alone(visit, clips):
    page = visit(clips, edit=True, in_place=True)
    turn, stored = shown(page)["turn"], (STORED / "unfinished-turn-1.json").read_text()
    path = put(page.viewer.transcribing._unfinished.path("a"), stored)
    assert shown(page)["unfinished"]["translation"] == "Zum zwanzig"
    put(path, newer := stored.replace('"version": 1', '"version": 2'))
    assert "upgrade" in finish(page, turn, status=400, transcript="x")["error"]
    assert path.read_text() == newer


def test_a_request_for_an_earlier_version_saves_nothing(visit, clips):
    page = visit(clips, edit=True, in_place=True)
    turn = shown(page)["turn"]
    put(clips / "a.txt", "theirs\n")
    theirs = finish(page, turn, transcript="mine")["theirs"]
    assert (theirs["transcript"], (clips / "a.txt").read_text()) == ("theirs", "theirs\n")
    finish(page, theirs, transcript="mine")
    assert (clips / "a.txt").read_text() == "mine\n"


def test_a_timeline_without_words_goes_back_to_the_queue(visit, clips, tmp_path):
    grid(clips / "a.TextGrid", {"A - utterances": [(0, 0.5, ""), (0.5, 1, "")]})
    grid(clips / "b.TextGrid", {"A - utterances": [(0, 0.5, "yes"), (0.5, 1, "")]})
    page = visit(clips, edit=True, in_place=True)
    empty, typed = shown(page, "a"), shown(page, "b")
    assert [(each["turn"]["state"], each["long"]) for each in (empty, typed)] == [("open", False), ("timed", True)]
    assert "delete them first" in finish(page, typed["turn"], status=400, reason="empty")["error"]
    finish(page, empty["turn"], transcript="no")
    tierwork.open(clips).export(tmp_path / "out", to="kaldi")
    assert sorted(line.split()[1] for line in (tmp_path / "out/text").read_text().splitlines()) == ["no", "yes"]


@pytest.mark.full
def test_a_new_translation_is_exported_with_its_language(visit, miniatures, tmp_path):
    (fixes := tmp_path / "fixes").mkdir()
    page = visit(miniatures["taxi"], fixes, edit=True)
    turn = shown(page, "0012DP03")["turn"]
    assert finish(page, turn, transcript="ja", translation="yes?")["field"] == "translation"
    finish(page, turn, transcript="ja", translation="yes")
    tierwork.open(miniatures["taxi"], overlay=fixes).export(tmp_path / "out", to="huggingface", query="words == ja")
    rows = [json.loads(line) for path in tmp_path.rglob("metadata.jsonl") for line in path.read_text().splitlines()]
    assert [row["translation_language"] for row in rows if row["recording"] == "0012DP03"] == ["en"]


@pytest.fixture
def studio(tmp_path):
    folder = shutil.copytree(STORED / "studio-1", tmp_path / "recordings")
    wav(folder / "audio/1001/1001_0002_0.wav", 3)
    return folder


def test_a_studio_s_free_topic_is_transcribed_in_place(visit, studio):
    page = visit(studio, edit=True, in_place=True)
    finish(page, shown(page)["turn"], transcript="A journey.", translation="Eine Reise.")
    assert (studio / "audio/1001/1001_0002.txt").read_text() == "A journey.\n"
    assert tierwork.open(studio).transcribe(in_place=True).turn("1001_0002").translation == "Eine Reise."


def test_a_studio_s_free_topic_gets_a_timeline_in_place(studio):
    timeline = tierwork.open(studio).transcribe(in_place=True).timeline("1001_0002")
    timeline.write(0, "A journey.")
    timeline.save()
    assert (studio / "audio/1001/1001_0002.TextGrid").exists()
    assert len(tierwork.open(studio).find("utterances == 'A journey.'")) == 1


def test_a_studio_s_notes_and_prompts_are_read_as_typed(studio):
    EditableTable(studio / "speakers.tsv").update([("1001", {"notes": "-has a cold"})])
    EditableTable(studio / "prompts.tsv").update([("0002", {"prompt": "-ing"})])
    corpus = tierwork.open(studio)
    assert (corpus.speakers["1001"].attrs["notes"], corpus["1001_0002"].attrs["prompt"]) == ("-has a cold", "-ing")
