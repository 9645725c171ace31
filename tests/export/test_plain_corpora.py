"""Several of a user's own corpora in one export."""

import gzip
import json
from pathlib import Path

import pytest
from kit import codes, put, wav

import tierwork


def corpus(name, speakers, seconds=1, header="file,text,speaker", id="s"):
    rows = [f"{wav(f'{name}/{name}{n}.wav', seconds).name},say {name} again,{id}{n}\n" for n in range(speakers)]
    put(f"{name}/rows.csv", f"{header}\n{''.join(rows)}")
    return name


def speakers(split):
    rows = gzip.decompress(Path(f"out/{split}/supervisions.jsonl.gz").read_bytes()).splitlines()
    return {json.loads(row)["speaker"] for row in rows}


def test_each_corpus_is_in_each_new_set_or_wholly_in_train(run):
    names = (
        corpus("long", 5, 20),
        corpus("short", 5, 1, "path,sentence,speaker", "t"),
        corpus("two", 2, 1, "audio,transcript,speaker", "u"),
    )
    report = run("export", *names, "--to", "lhotse", "-o", "out", "--split", "80,10,10", "--json").json
    found = {split: {each.partition("/")[0] for each in speakers(split)} for split in ("train", "dev", "test")}
    assert found == {"train": {"long", "short", "two"}, "dev": {"long", "short"}, "test": {"long", "short"}}
    assert "EXP022" in codes(report)


def test_folders_of_one_form_are_one_corpus_unless_each_has_a_layout(run):
    export = ["export", corpus("a", 2), corpus("b", 2), "--to", "lhotse", "-o", "out", "--overwrite", "--json"]
    assert ("EXP023" in codes(run(*export).json), speakers("")) == (True, {"s0", "s1"})
    run(*export, "--layout", "folder", "--layout", "folder")
    assert speakers("") == {"a/s0", "a/s1", "b/s0", "b/s1"}
    assert "a --layout for each folder" in run(*export, *["--layout", "folder"] * 3, status=2).err


def test_a_folder_that_the_layout_passes_over_is_reported(run):
    layout = 'version = 2\nname = "a"\nid = "a{n}"\nsignals = [{ match = "a{n}.wav" }]\n'
    put("a.toml", f'{layout}records = [{{ match = "rows.csv", audio = "{{file}}", text = "{{text}}" }}]\n')
    assert (
        "b: warning EXP024"
        in run("export", corpus("a", 2), corpus("b", 2), "--layout", "a.toml", "--to", "nemo", "-o", "out").err
    )


def test_a_list_with_doubled_blanks_is_read(run):
    lines = [f"{wav(f'c/u{n}.wav').stem} so{' ' * (1 + n % 2)}it goes on \n" for n in range(8)]
    put("c/text.txt", "".join(lines))
    assert run("info", "c", "--json").json["annotated"] == 8


def test_copies_of_a_clip_without_a_speaker_are_in_one_set(run):
    for n in range(12):
        wav(f"c/u{n}.wav", offset=n // 2)
        put(f"c/u{n}.txt", "so it goes")
    run("export", "c", "--to", "huggingface", "-o", "out", "--split", "34,33,33")
    assert len({(int(path.stem[1:]) // 2, path.parent) for path in Path("out").rglob("*.wav")}) == 6


TRS = """<Trans><Speakers><Speaker id="a" name="Ann Lee"/><Speaker id="b" name="speaker#2"/></Speakers><Episode>
<Section type="report" startTime="0" endTime="4">
<Turn speaker="a" startTime="0" endTime="2"><Sync time="0"/>I saw Max</Turn>
<Turn speaker="a b" startTime="2" endTime="4"><Sync time="2"/><Who nb="1"/>and left<Who nb="2"/>did you</Turn>
</Section></Episode></Trans>"""


@pytest.mark.parametrize("to", ["textgrid", "elan"])
def test_a_transcriber_file_keeps_its_overlapping_words_in_an_export(run, to):
    wav(put("c/a.trs", TRS).with_suffix(".wav"), 4)
    run("export", "c", "--to", to, "-o", "out")
    assert len(tierwork.open("out").find("words =~ .")) == 7


def test_a_transcriber_files_turns_get_codes(run):
    wav(put("c/a.trs", TRS).with_suffix(".wav"), 4)
    run("anonymise", "words == Max", "c", "-o", "out")
    text = Path("out/R001.json").read_text("utf-8")
    assert [each for each in ("Ann", "Max", "speaker#2", "did you") if each in text] == ["did you"]


def test_a_corpus_keeps_its_splits_beside_another_and_under_another_name(run):
    export = ["--to", "lhotse", "-o", "out", "--split", "50,25,25", "--overwrite"]
    run("export", corpus("a", 12), *export)
    alone = speakers("test")
    Path("a").rename("renamed")
    run("export", "renamed", corpus("b", 6, 1, "path,sentence,speaker", "t"), *export)
    assert {each.removeprefix("renamed/") for each in speakers("test") if each[0] == "r"} == alone


def test_a_lone_test_directory_is_not_divided_unasked(run):
    run("export", corpus("a", 6), "--to", "kaldi", "-o", "data/test")
    export = ["export", "data/test", "--to", "lhotse", "-o", "out", "--split", "50,25,25"]
    assert "named like a held-out set" in run(*export, status=2).err
    run(*export, "--ignore-splits")


@pytest.mark.parametrize(("folders", "pattern"), [(("hindi", "tamil"), None), (("xx", "yy"), "{language}/*")])
def test_languages_are_no_speakers(run, folders, pattern):
    for name in folders:
        wav(f"c/{name}/a.wav")
    assert not tierwork.open("c", pattern=pattern).speakers


def test_sessions_in_different_forms_with_the_same_speakers_are_one_corpus(run):
    run("export", corpus("a", 3), corpus("b", 3, 1, "path,sentence,speaker"), "--to", "lhotse", "-o", "out")
    assert speakers("") == {"s0", "s1", "s2"}
