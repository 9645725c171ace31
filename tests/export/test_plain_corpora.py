"""Several of a user's own corpora in one export."""

import gzip
import json
from pathlib import Path

from kit import codes, put, wav


def corpus(name, speakers, seconds=1, header="file,text,speaker"):
    rows = [f"{wav(f'{name}/{name}{n}.wav', seconds).name},say {name} again,s{n}\n" for n in range(speakers)]
    put(f"{name}/rows.csv", f"{header}\n{''.join(rows)}")
    return name


def speakers(split):
    rows = gzip.decompress(Path(f"out/{split}/supervisions.jsonl.gz").read_bytes()).splitlines()
    return {json.loads(row)["speaker"] for row in rows}


def test_each_corpus_is_in_each_new_set_or_wholly_in_train(run):
    names = corpus("long", 5, 20), corpus("short", 5, 1, "path,sentence,speaker"), corpus("two", 2)
    report = run("export", *names, "--to", "lhotse", "-o", "out", "--split", "80,10,10", "--json").json
    found = {split: {each.partition("/")[0] for each in speakers(split)} for split in ("train", "dev", "test")}
    assert found == {"train": {"long", "short", "two"}, "dev": {"long", "short"}, "test": {"long", "short"}}
    assert "EXP022" in codes(report)


def test_folders_of_one_form_are_one_corpus_unless_each_has_a_layout(run):
    export = ["export", corpus("a", 2), corpus("b", 2), "--to", "lhotse", "-o", "out", "--overwrite", "--json"]
    assert ("EXP023" in codes(run(*export).json), speakers("")) == (True, {"s0", "s1"})
    run(*export, "--layout", "folder", "--layout", "folder")
    assert speakers("") == {"a/s0", "a/s1", "b/s0", "b/s1"}
    assert "once for each folder" in run(*export, *["--layout", "folder"] * 3, status=2).err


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
