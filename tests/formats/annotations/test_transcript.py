import pytest

from tierwork.base.errors import ReadError
from tierwork.formats.annotations import transcript
from tierwork.formats.registry import read_source
from tierwork.formats.source import Source


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_lines_are_joined(encoding, end):
    (annotation,) = read_source(Source("a.txt", f"{end}Река  широка. {end}{end} 川 <br>{end}".encode(encoding)))
    (tier,) = annotation.tiers
    assert (tier.name, tier.kind, tier.attrs) == ("transcript", "symbol", {"scope": "recording"})
    assert (tier.labels, tier[0].line, annotation.findings) == (("Река  широка. 川 <br>",), 2, ())


@pytest.mark.parametrize("data", [b"", b" \r\n", b"\xef\xbb\xbf"])
def test_an_empty_file_has_no_item(data):
    assert read_source(Source("a.lab", data))[0].tiers[0].labels == ()


@pytest.mark.parametrize(
    "text",
    [
        "7 swans flew by",
        "1999 2000 and 2001 were dry years",
        "3.5 million people live there",
        "0 4 7 1 1",
        "4 7 1\n2 9 3",
        "1. Go left.\n2. Go right.",
        "12 30 is when we meet.\nBring a map.",
        "one\nword\na\nline",
    ],
)
def test_sentences_with_numbers_are_text(text):
    assert transcript.sniff(Source("a.txt", text.encode()))


@pytest.mark.parametrize(
    "data",
    [
        b"0 41200 The river was wide.\n",
        b"2260 4600 the\n4600 8640 river\n",
        b"1200000 3400000 river\n",
        b"0.5\t1\triver\n",
        b"0.50 0.75 river\n",
        b"0,5;0,75;the\n0,75;1,2;river\n",
        b"0.31 H*\n0.92 L%\n",
        b"signal a\ncomment made today\nfont x\n#\n 0.31 121 r\n",
        b'#!MLF!#\n"*/a.lab"\nriver\n.\n',
        b"1\n00:00:01,000 --> 00:00:02,000\nThe river.\n",
        b"take1 A 0.50 0.25 river\n",
        b"RIFF\x24\x08\0\0WAVEfmt ",
        b"\x1f\x8b\x08",
        bytes(100),
    ],
)
def test_timed_labels_and_binary_data_are_refused(data):
    assert not transcript.sniff(Source("a.txt", data))


def test_binary_data_is_refused_by_name_too():
    with pytest.raises(ReadError, match="binary"):
        read_source(Source("a.txt", b"\x01\x02\x03"), "transcript")


def test_real_timed_labels_are_refused(samples):
    rows = [path for folder in ("esps", "ctm", "stm", "rttm") for path in (samples / folder).rglob(f"*.{folder}")]
    paths = [*rows, *(samples / "esps").rglob("*.lab"), *(samples / "htk").rglob("*.mlf")]
    assert paths
    assert [path.name for path in paths if transcript.sniff(Source.open(path))] == []


def test_a_table_with_the_text_between_its_times_is_no_transcript():
    text = "Line\tSpkr\tStTime\tContent\tEnTime\n1\tAnn\t0.5\tIn simpler terms.\t4.711\n2\tBo\t4.8\tYes.\t5.25\n"
    assert not transcript.sniff(Source("talk.txt", text.encode()))
