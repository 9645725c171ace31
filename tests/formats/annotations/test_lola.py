from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tierwork.base.errors import ReadError
from tierwork.formats.annotations import lola
from tierwork.formats.registry import read_source
from tierwork.formats.source import Source

CLEAN = "MillisecondsPerFrame: 3.0\nEND OF HEADER\n3 40 .pau\n40 71 >i\n"


def read(text, name="call.phn", encoding="utf-8"):
    return read_source(Source(name, text.encode(encoding)))[0]


def faults(annotation):
    return [(finding.code, finding.line) for finding in annotation.findings]


def test_rows():
    annotation = read(CLEAN)
    (tier,) = annotation.tiers
    assert [(i.label, i.start, i.end, i.line) for i in tier] == [(".pau", 0.009, 0.12, 3), (">i", 0.12, 0.213, 4)]
    assert (tier.rate, tier.attrs, annotation.findings) == (Fraction(1000, 3), {"markup": "cslu"}, ())


@pytest.mark.parametrize(
    ("name", "tier"),
    [("a.PHN;1", "phones"), ("a.ptl", "phones"), ("a.b.wrd", "words"), ("a.com", "comments"), ("a.txt", "labels")],
)
def test_the_suffix_names_the_tier(name, tier):
    assert read(CLEAN, name).tiers[0].name == tier


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN.replace("\n", "\r\n"), "utf-8-sig"),
        (CLEAN.replace("\n", "\r"), "utf-16"),
        (CLEAN.replace(" ", "\t").replace("\n", " \n\n") + "\x1a", "ascii"),
        (CLEAN.lower().replace("3.0", "3,0").rstrip(), "ascii"),
    ],
)
def test_saved_another_way(text, encoding):
    annotation = read(text, encoding=encoding)
    assert (annotation, annotation.findings) == (read(CLEAN), ())


def test_fractional_frames_and_quoted_labels():
    annotation = read('MillisecondsPerFrame: 0.125\nEND OF HEADER\n0.8 12.4 "el mar"\n20 16 ""\n20 24 "a\n')
    found = [(item.label, item.start, item.end) for item in annotation.tiers[0]]
    assert found == [("el mar", 0.0001, 0.00155), ("", 0.0025, 0.002), ('"a', 0.0025, 0.003)]
    assert not annotation.findings


@pytest.mark.parametrize(
    ("unit", "line"),
    [
        ("", 1),
        *((f"\nMillisecondsPerFrame: {value}\n", 2) for value in ("", "0", "-1", "nan", "1e999", "1/3", "three")),
        ("MillisecondsPerFrame: 1\nMillisecondsPerFrame: 3\n", 2),
    ],
)
def test_the_unit_is_never_guessed(unit, line):
    with pytest.raises(ReadError) as caught:
        read(f"{unit}END OF HEADER\n0 10 a\n")
    assert (caught.value.finding.code, caught.value.finding.line) == ("LOLA001", line)


def test_damaged_rows():
    annotation = read(CLEAN + "71 x n\n80 90 z\n90 9")
    assert annotation.tiers[0].labels == (".pau", ">i", "z", "")
    assert faults(annotation) == [("LOLA002", 5), ("LOLA003", 7)]


def test_no_end_of_header():
    annotation = read(CLEAN.replace("END OF HEADER\n", ""))
    assert (annotation, faults(annotation)) == (read(CLEAN), [("LOLA004", 2)])


def test_other_header_lines_are_kept():
    assert read("Site: 4\n" + CLEAN).extra == {"lola": {"header": ["Site: 4"]}}


def test_timit_is_not_lola():
    assert not lola.sniff(Source("sa1.phn", b"0 3050 h#\n3050 4559 sh\n"))


@given(st.integers(0, 10**9), st.integers(1, 10**5))
def test_times_are_the_nearest_floats(frame, microseconds):
    tier = read(f"MillisecondsPerFrame: {microseconds / 1000:.6f}\nEND OF HEADER\n0 {frame} a\n").tiers[0]
    assert tier.ends == (float(f"{frame * microseconds}e-6"),)
