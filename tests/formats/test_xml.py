import pytest

from tierwork.base.errors import ReadError
from tierwork.formats.source import Source
from tierwork.formats.syntax.xml import local_name, parse_xml


def parse(data):
    source = Source("a.xml", data if isinstance(data, bytes) else data.encode())
    return parse_xml(source), [(finding.code, finding.line) for finding in source.findings]


@pytest.mark.parametrize(
    ("declared", "used"),
    [
        ("UTF-8", "utf-8"),
        ("UTF-8", "utf-8-sig"),
        ("UTF-8", "utf-16"),
        ("ISO-8859-2", "iso-8859-2"),
        ("latin2", "utf-8"),
    ],
)
def test_encodings(declared, used):
    root, found = parse(f'\r\n<?xml version="1.0" encoding="{declared}"?>\r\n<a>ře<!-- & -->č</a>'.encode(used))
    assert (root.text, root.sourceline, found) == ("řeč", 3, [])


def test_stray_bytes():
    root, found = parse(b"<a>geht\xb4s</a>")
    assert (root.text, found) == ("geht´s", [("TEXT001", None)])
    root, found = parse("<a>grün\n".encode() + b"\xb4</a>")
    assert (root.text, found) == ("grün\n\ufffd", [("XML003", 2)])


def test_an_undeclared_prefix_is_no_fault_and_hides_none():
    root, found = parse("<a><dc:title/></a>")
    assert (local_name(root[0].tag), found) == ("title", [])
    assert parse("<a>" + "<dc:title/>" * 300 + "\n<b>")[1] == [("XML001", 2)]


def test_entities_and_dtds_are_not_loaded(tmp_path):
    (tmp_path / "note.txt").write_text("outside")
    (tmp_path / "a.dtd").write_text('<!ATTLIST a added CDATA "yes"> and a fault')
    root, found = parse(
        f'<!DOCTYPE a SYSTEM "{tmp_path}/a.dtd" [<!ENTITY x SYSTEM "{tmp_path}/note.txt"><!ENTITY y "inside">\n'
        f'<!ENTITY % p SYSTEM "{tmp_path}/a.dtd"> %p;]>\n<a b="&y;">\n&x; &lt;&#228;<![CDATA[&]]></a>'
    )
    assert (dict(root.attrib), root.text) == ({"b": "&y;"}, "\n&x; <ä&")
    assert found == [("XML002", 3), ("XML002", 4)]


def test_a_damaged_file_is_read_as_far_as_it_goes():
    root, found = parse("<a>\n<b>one</b>\n<b x=1/><b>&lt;two&gt;</b>\n<b>thr")
    assert [b.text for b in root.iter("b") if b.text] == ["one", "<two>", "thr"]
    assert found == [("XML001", 3)]


def test_a_second_root_is_reported():
    assert parse("<a/>\n<a/>")[1] == [("XML001", 2)]


@pytest.mark.parametrize(("text", "code"), [("", "FILE001"), ("words", "FILE001"), ("<a>" * 300, "FILE002")])
def test_refusals(text, code):
    with pytest.raises(ReadError) as caught:
        parse(text)
    assert (caught.value.finding.code, caught.value.finding.line) == (code, 1)
