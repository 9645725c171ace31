"""What programs may rely on. To accept additions to surface.txt, run this with TIERWORK_ACCEPT=1."""

import dataclasses
import inspect
import os
from pathlib import Path

import pytest
import typer
from kit import bits, put

import tierwork
from tierwork.cli import application
from tierwork.corpus.task import TaskMethod

SNAPSHOT = Path(__file__).with_name("surface.txt")
MADE_BY_USERS = {
    "Annotation",
    "Entry",
    "Format",
    "Lexicon",
    "Relation",
    "Table",
    "Target",
    "Tier",
    "Voice",
    "WriteOptions",
}
PRINTING_JSON = [
    "info disc",
    "show disc --recording US10010001",
    "show disc/DATA/US10010001_0.wav",
    "convert disc/ANNOT/SES1001/US10010001.par -o take.TextGrid",
    "export disc --to huggingface -o training",
    "check disc",
    "diff disc other",
    "find phones==vowel disc",
    "measure phones==vowel disc --what duration",
    "lexicon words disc",
    "lexicon build disc",
    "lexicon pronounce words.txt --language cs",
]
KEYED_BY_DATA = {"attrs", "header", "dropped", "splits", "sources", "speaker_sources"}


def signature(name, function):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    positional = ("*" * (p.kind is p.VAR_POSITIONAL) + p.name for p in parameters if p.kind < p.KEYWORD_ONLY)
    yield f"{name}({', '.join(positional)})"
    assert all(p.kind is not p.VAR_KEYWORD for p in parameters), f"{name} must name its options"
    yield from (f"{name}({p.name}=)" for p in parameters if p.kind is p.KEYWORD_ONLY)


def python_names():
    for name in tierwork.__all__:
        value = getattr(tierwork, name)
        if not inspect.isclass(value):
            yield from signature(name, value)
            continue
        yield from signature(name, value) if name in MADE_BY_USERS else [name]
        fields = dict.fromkeys(f.name for f in dataclasses.fields(value)) if dataclasses.is_dataclass(value) else {}
        own = {
            key: member for kind in value.__mro__ if "tierwork" in kind.__module__ for key, member in vars(kind).items()
        }
        for key, member in (fields | own).items():
            if isinstance(member, TaskMethod):
                member = getattr(value, key)
            if not key.startswith("_"):
                yield from signature(f"{name}.{key}", member) if inspect.isfunction(member) else [f"{name}.{key}"]


def flags(command, path=""):
    for parameter in command.params:
        yield from (f"{path} {flag}".strip() for flag in (*parameter.opts, *parameter.secondary_opts) if flag[0] == "-")
    for name, below in getattr(command, "commands", {}).items():
        yield from flags(below, f"{path} {name}")


def keys(value, path):
    if isinstance(value, list):
        for each in value:
            yield from keys(each, path)
    elif isinstance(value, dict):
        for key, each in value.items():
            yield f"{path}.{key}"
            if key not in KEYED_BY_DATA:
                yield from keys(each, f"{path}.{key}")


def test_nothing_public_is_removed_and_nothing_is_added_by_accident(run, tmp_path):
    pytest.importorskip("fastapi")
    bits(tmp_path / "disc")
    bits(tmp_path / "other", body="ORT: 0 ja\nSAP: 0 799 0 j\nSAP: 800 1599 0 a\n")
    put(tmp_path / "words.txt", "ano\n")
    printed = ((words, run(*words, "--json", status=None).json) for words in map(str.split, PRINTING_JSON))
    parts = {
        "python": python_names(),
        "flag": flags(typer.main.get_command(application())),
        "json": (
            key for words, result in printed for key in keys(result, "-".join(words[: 1 + (words[0] == "lexicon")]))
        ),
        "rule": (f"{rule.code} {rule.name}" for rule in tierwork.explain()),
    }
    now = {f"{kind} {line}" for kind, lines in parts.items() for line in lines}
    if os.environ.get("TIERWORK_ACCEPT"):
        SNAPSHOT.write_text("".join(f"{line}\n" for line in sorted(now.union(SNAPSHOT.read_text().splitlines()))))
    released = set(SNAPSHOT.read_text().splitlines())
    assert sorted(released - now) == []
    assert sorted(now - released) == []
