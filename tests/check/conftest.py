import json
import os
import re
import shutil

import pytest
from check_kit import labels, sound, speech
from kit import put

_KEPT = {
    "bits-us": r"DVD[12]/(README|DOC/(?!BITS-US.XML))|US100[123]0001|US100[123]0002",
    "voa-czech": r"README|\.tbl|19990315|19990412",
    "taxi": r"README|doc/|DBconfig|001[12]",
    "cslu-stories": r"README|-204-|-207-|-226-",
}


def _emudb(root):
    def level(name, type, **more):
        return {"name": name, "type": type, "attributeDefinitions": [{"name": name, "type": "STRING", **more}]}

    def item(id, name, label, **times):
        return {"id": id, "labels": [{"name": name, "value": label}], **times}

    levels = [level("word", "ITEM"), level("phone", "SEGMENT", legalLabels=["a", "b"])]
    links = [{"type": "ONE_TO_MANY", "superlevelName": "word", "sublevelName": "phone"}]
    put(root / "db_DBconfig.json", json.dumps({"name": "db", "levelDefinitions": levels, "linkDefinitions": links}))
    phones = [item(3 + n, "phone", "ab"[n], sampleStart=2000 + 2000 * n, sampleDur=1999) for n in range(2)]
    bundle = {
        "name": "x",
        "annotates": "x.wav",
        "sampleRate": 8000,
        "levels": [
            {"name": "word", "type": "ITEM", "items": [item(1, "word", "A"), item(2, "word", "B")]},
            {"name": "phone", "type": "SEGMENT", "items": phones},
        ],
        "links": [{"fromID": 1, "toID": 3}, {"fromID": 2, "toID": 4}],
    }
    put(root / "s_ses/x_bndl/x_annot.json", json.dumps(bundle))
    sound("s_ses/x_bndl/x.wav", speech())(root)


@pytest.fixture(scope="session")
def clean(miniatures, tmp_path_factory):
    """A few recordings of each miniature, a folder of TextGrids and an emuDB, by layout."""
    top = tmp_path_factory.mktemp("clean")
    for layout, pattern in _KEPT.items():
        for path in miniatures[layout].rglob("*"):
            name = path.relative_to(miniatures[layout]).as_posix()
            if path.is_file() and re.search(pattern, name):
                put(top / layout / name, path.read_bytes())
    table = top / "taxi/doc/TRANS.TXT"
    put(table, re.sub("0013.*\n", "", table.read_text("utf-8")))
    (top / "folder").mkdir()
    for number in range(10):
        sound(f"{number}.wav", speech(seed=number))(top / "folder")
        labels(f"{number}.TextGrid")(top / "folder")
    _emudb(top / "emudb")
    return {path.name: path for path in top.iterdir()}


@pytest.fixture
def damaged(clean, tmp_path):
    def make(layout, *damages):
        root = shutil.copytree(clean[layout], tmp_path / layout, copy_function=os.link)
        for damage in damages:
            damage(root)
        return root

    return make
