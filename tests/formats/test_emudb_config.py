import json

import pytest

from tierwork.base.errors import ReadError
from tierwork.formats.manifests.emudb_config import (
    Attribute,
    LevelDefinition,
    LinkDefinition,
    TrackDefinition,
    read_config,
)
from tierwork.formats.source import Source

WORD = {"name": "word", "type": "ITEM"}
PHONE = {
    "name": "phone",
    "type": "SEGMENT",
    "attributeDefinitions": [
        {
            "name": "phone",
            "legalLabels": ["a", "m"],
            "labelGroups": [{"name": "nasal", "values": "m"}],
            "type": "STRING",
        }
    ],
}
LINK = {"type": "ONE_TO_MANY", "superlevelName": "word", "sublevelName": "phone"}


def read(**keys):
    text = json.dumps({"name": "kites", "levelDefinitions": [WORD, PHONE], **keys}, indent=1)
    return read_config(Source("kites_DBconfig.json", text.encode("utf-8-sig")))


def test_every_part():
    config = read(
        UUID="1",
        mediafileExtension="flac",
        linkDefinitions=[LINK],
        labelGroups=[{"name": "open", "values": ["a"]}],
        ssffTrackDefinitions=[{"name": "pitch", "columnName": "F0", "fileExtension": "f0", "fileFormat": "ssff"}],
    )
    label = Attribute("phone", ("a", "m"), {"nasal": ("m",)}, {"type": "STRING"})
    assert config.levels == (LevelDefinition("word", "symbol"), LevelDefinition("phone", "interval", (label,)))
    assert config.links == (LinkDefinition("word", "phone", "ONE_TO_MANY"),)
    assert config.tracks == (TrackDefinition("pitch", "F0", ".f0", {"fileFormat": "ssff"}),)
    assert (config.name, config.media_suffix, config.label_groups) == ("kites", ".flac", {"open": ("a",)})
    assert (config.rest, config.findings) == ({"UUID": "1"}, ())


@pytest.mark.parametrize(
    "keys",
    [
        {"linkDefinitions": [{**LINK, "sublevelName": "tone"}]},
        {"linkDefinitions": [{**LINK, "type": "SOME"}]},
        {"levelDefinitions": [WORD, PHONE, {"name": "tone"}], "linkDefinitions": [{**LINK, "sublevelName": "tone"}]},
        {"levelDefinitions": [WORD, PHONE, {"name": "tone", "type": "POINT"}]},
        {"levelDefinitions": [WORD, PHONE, {**WORD, "type": "EVENT"}]},
    ],
)
def test_a_faulty_definition_gives_one_finding_and_the_rest_is_read(keys):
    config = read(**keys)
    assert [(finding.code, bool(finding.line)) for finding in config.findings] == [("EMU001", True)]
    assert ([level.name for level in config.levels], config.links) == (["word", "phone"], ())


def test_a_definition_may_be_repeated():
    config = read(levelDefinitions=[WORD, PHONE, WORD])
    assert (len(config.levels), config.findings) == (2, ())


def test_other_json_is_refused():
    with pytest.raises(ReadError, match="levelDefinitions"):
        read_config(Source("a.json", b"{}"))


def test_real_databases(samples):
    paths = list((samples / "emudb").rglob("*_DBconfig.json"))
    assert len(paths) >= 4
    for path in paths:
        config, raw = read_config(Source.open(path)), json.loads(path.read_bytes())
        assert {level.name for level in config.levels} == {level["name"] for level in raw["levelDefinitions"]}
        assert (len(config.links), config.findings) == (len(raw["linkDefinitions"]), ())
