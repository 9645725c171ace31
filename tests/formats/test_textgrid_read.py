import json
import struct
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tierwork.base.errors import ReadError
from tierwork.formats.annotations.textgrid import bulk, grammar
from tierwork.formats.registry import read_source
from tierwork.formats.source import Source

TIERS = [
    ("IntervalTier", "words", [(0, 0.5, ""), (0.5, 1.25, "grün"), (1.25, 2, 'a "kite"')]),
    ("TextTier", "tones", [(0.75, "H*")]),
]
ROWS = [("words", TIERS[0][2]), ("tones", [(0.75, 0.75, "H*")])]


def quoted(text):
    return '"' + text.replace('"', '""') + '"'


def as_text(tiers=TIERS, *, long=True, indent="    ", blank=" "):
    """A grid from 0 to 2 s, spelled without the writer's help."""
    lines = [(0, "xmin = ", 0), (0, "xmax = ", 2), (0, "tiers? ", "<exists>"), (0, "size = ", len(tiers))]
    lines.append((0, "item []:", None))
    for number, (kind, name, items) in enumerate(tiers, 1):
        noun, keys = ("intervals", "xmin xmax text") if kind == "IntervalTier" else ("points", "number mark")
        lines += [(1, f"item [{number}]:", None), (2, "class = ", quoted(kind)), (2, "name = ", quoted(name))]
        lines += [(2, "xmin = ", 0), (2, "xmax = ", 2), (2, f"{noun}: size = ", len(items))]
        for position, (*times, label) in enumerate(items, 1):
            lines.append((2, f"{noun} [{position}]:", None))
            lines += [(3, f"{key} = ", value) for key, value in zip(keys.split(), [*times, quoted(label)], strict=True)]
    if long:
        body = [indent * depth + key + ("" if value is None else f"{value}{blank}") for depth, key, value in lines]
    else:
        body = [str(value) for *_, value in lines if value is not None]
    return "\n".join(['File type = "ooTextFile"', 'Object class = "TextGrid"', "", *body, ""])


def as_binary(tiers=TIERS):
    def text(label):
        if label.isascii():
            return struct.pack(">H", len(label)) + label.encode()
        return struct.pack(">HH", 0xFFFF, len(label)) + label.encode("utf-16-be")

    data = b"ooBinaryFile\x08TextGrid" + struct.pack(">2d?i", 0, 2, True, len(tiers))
    for kind, name, items in tiers:
        data += bytes([len(kind)]) + kind.encode() + text(name) + struct.pack(">2di", 0, 2, len(items))
        data += b"".join(struct.pack(f">{len(times)}d", *times) + text(label) for *times, label in items)
    return data


CHRONOLOGICAL = '''"Praat chronological TextGrid text file"
0 2 ! Time domain.
2 ! Number of tiers.
"IntervalTier" "words" 0 2
"TextTier" "tones" 0 2
1 0 0.5 ""
! words:
1 0.5 1.25
  "grün"
2 0.75 "H*"
1 1.25 2 "a ""kite"""'''


def read(content):
    return read_source(Source("a.TextGrid", content.encode() if isinstance(content, str) else content))[0]


def rows(annotation):
    return [(tier.name, [(item.start, item.end, item.label) for item in tier]) for tier in annotation.tiers]


def codes(annotation):
    return [finding.code for finding in annotation.findings]


FORMS = {
    "long": as_text(),
    "tabs": as_text(indent="\t", blank=""),
    "short": as_text(long=False),
    "old short": as_text(long=False).replace('File"\nObject class = ', 'File short"\n'),
    "commented": as_text().replace("item []:", 'item []: ! 3 "tiers"'),
    "titled": "Take 2\n\n" + as_text(),
    "chronological": CHRONOLOGICAL,
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-be", "utf-16-le"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_every_text_form_reads_alike(form, encoding, line_end):
    annotation = read(("\ufeff" + FORMS[form].replace("\n", line_end)).encode(encoding))
    assert (rows(annotation), annotation.span, codes(annotation)) == (ROWS, (0, 2), [])
    assert [(tier.kind, tier.span) for tier in annotation.tiers] == [("interval", (0, 2)), ("point", (0, 2))]


def test_latin_1_is_read_with_a_note():
    annotation = read(as_text().encode("latin-1"))
    assert (rows(annotation), codes(annotation)) == (ROWS, ["TEXT001"])


def test_binary_lengths_count_code_points():
    assert read(as_binary()) == read(as_text())
    tiers = [("TextTier", "𝄞", [(0.5, "𝄞a𝄞𝄞"), (1, "b")])]
    assert read(as_binary(tiers)) == read(as_text(tiers))


@pytest.mark.parametrize(
    ("form", "lines"), [("long", [16, 20, 24]), ("short", [13, 16, 19]), ("chronological", [6, 8, 11])]
)
def test_items_know_their_lines(form, lines):
    assert [item.line for item in read(FORMS[form]).tiers[0]] == lines


@pytest.mark.parametrize("content", [as_text([]), as_text([]).split("<")[0] + "<absent>", as_binary([])])
def test_a_grid_without_tiers_opens(content):
    annotation = read(content)
    assert (annotation.tiers, annotation.span, codes(annotation)) == ((), (0, 2), [])


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("0.75", "3/4", None),
        ("0.75", "75%", None),
        ("0.75", "0x0.Cp0", None),
        ("0.75", "+ 7.5E-1", None),
        ("size = 3", "size = 2", "GRID003"),
        ("size = 3", "size = 999999999", "GRID003"),
        ("points: size = 1", "points: size = 0", "GRID003"),
        ("size = 2", "size = 1", "GRID003"),
        ("1.25", "1,25", "GRID004"),
        ("0.5", ".5", "GRID004"),
        ("0.75", "0.75s", "GRID004"),
        ('""kite""', '"kite"', "GRID005"),
        ("xmax = ", "xmax=", "GRID005"),
        ("<exists>", "<exi>", "GRID005"),
        ("H*", "H\0*", "GRID005"),
    ],
)
def test_odd_spellings_are_read_right(old, new, code):
    annotation = read(as_text().replace(old, new))
    assert (rows(annotation), codes(annotation)) == (ROWS, [code] if code else [])


def test_a_lone_quote_does_not_cut_a_label_short():
    annotation = read(as_text().replace("grün", '5" tall'))
    assert (annotation.tiers[0].labels[1], codes(annotation)) == ('5" tall', ["GRID005"])


@pytest.mark.parametrize("damage", ["xmin = NaN", "xmin = 1e999", "xmin = 1/0", "xmin = --undefined--", ""])
def test_a_damaged_item_is_named_and_the_rest_is_read(damage):
    annotation = read(as_text().replace("xmin = 0.5", damage))
    assert [tier.labels for tier in annotation.tiers] == [("", 'a "kite"'), ("H*",)]
    assert codes(annotation) == ["GRID002"]
    assert "'words': 'grün'" in annotation.findings[0].message


def test_an_unknown_tier_does_not_leak_into_the_one_before():
    annotation = read(as_text([*TIERS, TIERS[1]]).replace("TextTier", "PitchTier", 1))
    assert (rows(annotation), codes(annotation)[0]) == (ROWS, "GRID002")


def test_a_cut_names_the_tier_and_the_line():
    annotation = read(as_text().split("kite")[0] + "ki")
    assert annotation.tiers[0].labels == ("", "grün")
    assert [str(finding) for finding in annotation.findings] == [
        "a.TextGrid:26: GRID001 the file ends in tier 'words', after 2 of 3 intervals"
    ]


PLAIN = [("IntervalTier", "words", [(0, 1.5, "red"), (1.5, 2, "kite")]), TIERS[1]]


@pytest.mark.parametrize("data", [as_text(PLAIN).encode(), as_text(PLAIN, long=False).encode(), as_binary(PLAIN)])
def test_a_cut_anywhere_is_one_error_and_keeps_only_what_is_true(data):
    whole = rows(read(data))
    for size in range(data.index(b"IntervalTier"), len(data.rstrip())):
        annotation = read(data[:size])
        assert codes(annotation) == ["GRID001"], size
        for (name, items), (true_name, true_items) in zip(rows(annotation), whole, strict=False):
            assert (name, items) == (true_name, true_items[: len(items)])


PIECES = [
    '"',
    '""',
    " ",
    "\t",
    "\n",
    "!",
    ",",
    ".",
    "-",
    "0",
    "5",
    "e",
    "i",
    "n",
    "x",
    "=",
    "]",
    "[",
    "ʃ",
    "\0",
    "\x85",
]
PIECES += ["<exists>", "TextTier", "IntervalTier", "xmin = 1", "item [2]:", '" \n            text = "', "1e999", "null"]
hostile = st.lists(st.sampled_from(PIECES), max_size=4).map("".join)
times = st.sampled_from([0, 0.5, 1]) | st.floats(allow_nan=False, allow_infinity=False) | st.integers(-(2**70), 2**70)


@st.composite
def grids(draw, labels):
    tiers = []
    for kind in draw(st.lists(st.sampled_from(["IntervalTier", "TextTier"]), min_size=1, max_size=3)):
        edges, gapless = draw(st.lists(times, max_size=5)), draw(st.booleans())
        items = [(a, b if gapless else draw(times), draw(labels)) for a, b in pairwise(edges)]
        tiers.append((kind, "t", items if kind == "IntervalTier" else [item[1:] for item in items]))
    layout = {"long": st.booleans(), "indent": st.sampled_from(["", "\t", "    "]), "blank": st.sampled_from(["", " "])}
    return tiers, as_text(tiers, **draw(st.fixed_dictionaries(layout)))


def agrees_with_the_grammar(text):
    """Whether the bulk path takes the text. If it does, nothing may differ."""
    quick = bulk.read(text)
    if quick is not None:
        source = Source("a.TextGrid", text.encode())
        slow = grammar.read(source)
        assert (quick, source.findings) == (slow, ())
        assert [list(tier.lines) for tier in quick.tiers] == [list(tier.lines) for tier in slow.tiers]
    return quick is not None


@given(grids(hostile.filter(lambda label: "\0" not in label)))
def test_hostile_labels_survive_and_only_line_breaks_leave_the_bulk_path(grid):
    tiers, text = grid
    labels = [tuple(item[-1] for item in items) for *_, items in tiers]
    annotation = read(text)
    assert ([tier.labels for tier in annotation.tiers], codes(annotation)) == (labels, [])
    assert agrees_with_the_grammar(text) == ("\n" not in "".join(sum(labels, ())))


@settings(max_examples=100)
@given(grids(hostile), st.lists(st.tuples(st.floats(0, 1), st.integers(0, 3), hostile), max_size=3))
def test_after_any_edits_the_paths_agree_and_nothing_crashes(grid, edits):
    text = grid[1]
    for place, length, piece in edits:
        at = int(place * len(text))
        text = text[:at] + piece + text[at + length :]
    agrees_with_the_grammar(text)
    try:
        read(text)
    except ReadError as error:
        assert error.finding.path == "a.TextGrid"  # noqa: PT017


@pytest.mark.parametrize("long", [pytest.param(True, marks=pytest.mark.full), False])
def test_the_paths_agree_after_every_single_edit(long):
    text = as_text(long=long, indent=" ")
    edits = [text[:at] + piece + text[at + cut :] for at in range(len(text)) for cut in (0, 1) for piece in SINGLES]
    assert 0 < sum(map(agrees_with_the_grammar, edits)) < len(edits)


SINGLES = ["", '"', " ", "\n", "!", ",", ".", "-", "5", "a", "n", "<", "]"]


def test_the_hard_cases(samples):
    folder = samples.parent / "cases"
    for name, want in json.loads((folder / "EXPECTED.json").read_text()).items():
        if name.endswith(".TextGrid") and "tiers" in want:
            annotation = read_source(Source.open(folder / name))[0]
            got = [(tier, [row for row in items if row[2]]) for tier, items in rows(annotation)]
            wanted = [(t["name"], [(a, a if b is None else b, c) for a, b, c in t["items"]]) for t in want["tiers"]]
            assert got == wanted, name
            assert any(f.severity != "note" for f in annotation.findings) == want.get("reported", False), name
