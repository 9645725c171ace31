import json
from fractions import Fraction
from pathlib import Path

import pytest

from tierwork.base.errors import ReadError
from tierwork.formats import registry
from tierwork.formats.format import WriteOptions
from tierwork.formats.source import Source
from tierwork.model.annotation import Annotation
from tierwork.model.relation import Relation
from tierwork.model.tier import Tier

STORED = (Path(__file__).parents[2] / "stored/annotation-1.json").read_text("utf-8")
TAKE = Annotation(
    (
        Tier(
            "words",
            "symbol",
            ("ja", '"so"'),
            item_attrs={"pos": ("ITJ", None)},
            ids=("w1", None),
            attrs={"speaker": "Ann"},
            timings=("derived", "none"),
            speakers=("Ann", None),
        ),
        Tier(
            "phones",
            "interval",
            ("j", "a:"),
            (0.1, 0.25),
            (0.25, None),
            anchors=(("t1", "t2"), ("t2", "t3")),
            rate=Fraction(16000),
            span=(0.0, 1.0),
        ),
        Tier("tones", "point", ("H*",), (0.3,), rate=Fraction(1000, 3)),
    ),
    (Relation(0, 1, "covers", (0, 0), (0, 1)), Relation(0, 2, "after", (0,), (0,), {"mine": [1]})),
    attrs={"place": "Plzeň"},
    span=(0.0, 1.5),
    recording="take",
    extra={"partitur": {"unparsed": ["# checked"]}},
)


def read(text):
    return registry.read_source(Source("take.json", text.encode()))


def test_version_1_still_opens():
    assert read(STORED) == [TAKE]


def test_the_writer_gives_the_stored_form():
    assert registry.to_bytes(TAKE, "json", WriteOptions()) == (STORED.encode(), [])


@pytest.mark.parametrize("style", [{}, {"indent": 40, "sort_keys": True}, {"separators": (",", ":")}])
def test_another_program_may_save_it_in_its_own_way(style):
    assert read(json.dumps(json.loads(STORED), **style)) == [TAKE]


@pytest.mark.parametrize(
    ("old", "new", "cause", "line"),
    [
        ('"version": 1', '"version": 2', "JSON001.*upgrade", 3),
        ('"version": 1', '"version": 1, "note": ""', "'note' is unknown", 3),
        ('"start": 0.3', '"strat": 0.3', "strat", 36),
        ('"start": 0.25', '"start": "0,25"', "start", 28),
        ('"kind": "point"', '"kind": "event"', "event", 33),
        ("16000", "0", "rate", 24),
        ('"label": "j",', '"label": "j"', "JSON", 27),
        ("[0, 1]]", "[0, 2]]", "an item that tier 'phones' does not have", 40),
        ('"child": 2', '"child": 3', "names tier 3", 40),
        (', "anchors": ["t1", "t2"]', "", "anchors", 21),
        (', "timing": "none"', "", "timing", 11),
    ],
)
def test_a_faulty_edit_is_refused_with_its_line(old, new, cause, line):
    with pytest.raises(ReadError, match=cause) as error:
        read(STORED.replace(old, new))
    assert error.value.finding.line == line
