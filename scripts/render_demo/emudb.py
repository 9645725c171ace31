"""TAXI's emuDB: a bundle level over the words, which carry their pronunciation as an attribute."""

import json
import uuid
from typing import Any

LEVELS = {"bundle": ["bundle"], "ORT": ["ORT", "KAN"]}


def as_lines(document: dict[str, Any]) -> list[str]:
    return json.dumps(document, ensure_ascii=False, indent=2).splitlines()


def configuration(name: str) -> list[str]:
    levels = [
        {"name": level, "type": "ITEM", "attributeDefinitions": [{"name": key, "type": "STRING"} for key in keys]}
        for level, keys in LEVELS.items()
    ]
    perspective = {
        "name": "default",
        "signalCanvases": {"order": ["OSCI", "SPEC"], "assign": [], "contourLims": []},
        "levelCanvases": {"order": []},
        "twoDimCanvases": {"order": []},
    }
    return as_lines(
        {
            "name": name,
            "UUID": str(uuid.uuid5(uuid.NAMESPACE_OID, f"tierwork demo {name}")),
            "mediafileExtension": "wav",
            "ssffTrackDefinitions": [],
            "levelDefinitions": levels,
            "linkDefinitions": [{"type": "ONE_TO_MANY", "superlevelName": "bundle", "sublevelName": "ORT"}],
            "EMUwebAppConfig": {"perspectives": [perspective], "activeButtons": {"showHierarchy": True}},
        }
    )


def annotation(name: str, rate: int, words: list[tuple[str, str]]) -> list[str]:
    """A bundle with the given words and pronunciations. With none, its levels are empty."""

    def item(number: int, level: str, values: tuple[str, ...]) -> dict[str, Any]:
        return {"id": number, "labels": [{"name": k, "value": v} for k, v in zip(LEVELS[level], values, strict=True)]}

    items = {
        "bundle": [item(1, "bundle", ("",))] if words else [],
        "ORT": [item(number, "ORT", word) for number, word in enumerate(words, 2)],
    }
    return as_lines(
        {
            "name": name,
            "annotates": f"{name}.wav",
            "sampleRate": rate,
            "levels": [{"name": level, "type": "ITEM", "items": items[level]} for level in LEVELS],
            "links": [{"fromID": 1, "toID": word["id"]} for word in items["ORT"]],
        }
    )
