import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tierwork.base.errors import ReadError
from tierwork.formats.registry import read_source
from tierwork.formats.source import Source

BAS = '<Metadata><OtherMetadata LHD="Partitur 1.3"/><OtherMetadata SAM="1000"/></Metadata>'


def anchors(unit, **offsets):
    return "".join(f'<Anchor id="{name}" offset="{offset}" unit="{unit}"/>\n' for name, offset in offsets.items())


def arc(kind, start, end, **features):
    inner = "".join(f'<Feature name="{name}">{value}</Feature>' for name, value in features.items())
    return f'<Annotation type="{kind}" start="{start}" end="{end}">{inner}</Annotation>\n'


def graph(*parts, timeline="T"):
    return f'<AG xmlns="" timeline="{timeline}">{"".join(parts)}</AG>'


def timeline(name, href, unit="8kHz"):
    return f'<Timeline id="{name}"><Signal id="S{name}" unit="{unit}" xlink:href="{href}"/></Timeline>'


def document(*parts):
    return f'<AGSet xmlns="http://www.ldc.upenn.edu/atlas/ag/">{"".join(parts)}</AGSet>'.encode()


def read(*parts):
    return read_source(Source("a.ags", document(*parts)))


def codes(annotation):
    return [(finding.code, finding.line) for finding in annotation.findings]


BAS_PARTS = (
    BAS,
    timeline("T", "/data/a.par", "word"),
    graph(anchors("word", w0=0, w1=1, w2=2), anchors("samples", s0=0, s1=250), arc("KAN", "w0", "w1", kan='f"ax')),
    graph(arc("KAN", "w1", "w2", kan="b"), arc("ORT", "w0", "w1", ort="\n\t\tfr&quot;uh\n\t"), arc("ORT", "w1", "w2")),
    graph(arc("NOI", "w1", "w1", noi="&lt;#>"), arc("TLN", "w0", "w2", tln="DE>EN\tearly")),
    graph(arc("SAP", "s0", "s1", sap="a\\S"), arc("PRM", "s1", "s1", prm="H*")),
)


def test_a_graph_made_from_partitur():
    (annotation,) = read(*BAS_PARTS)
    assert [(t.name, t.kind, t[0].label, t[0].start, t[0].end) for t in annotation.tiers] == [
        ("KAN", "symbol", 'f"ax', None, None),
        ("ORT", "symbol", "früh", None, None),
        ("NOI", "symbol", "<#>", None, None),
        ("TLN", "symbol", "early", None, None),
        ("SAP", "interval", "a§", 0, 0.25),
        ("PRM", "point", "H*", 0.25, 0.25),
    ]
    assert [(r.parent, r.kind, r.child, list(r.pairs)) for r in annotation.relations] == [
        (1, "same", 0, [(0, 0), (1, 1)]),
        (1, "after", 2, [(0, 0)]),
        (1, "before", 2, [(1, 0)]),
        (3, "covers", 1, [(0, 0), (0, 1)]),
    ]
    assert (annotation.attrs, annotation.recording) == ({"LHD": "Partitur 1.3", "SAM": "1000"}, None)
    assert annotation.tier("ORT").anchors == (("w0", "w1"), ("w1", "w2"))
    assert not any(each.extra for each in (annotation, *annotation.tiers))
    assert codes(annotation) == []


def test_ends_that_are_last_samples():
    arcs = graph(anchors("1000Hz", a=0, b=99, c=100, d=199), arc("SAP", "a", "b"), arc("SAP", "c", "d"))
    (annotation,) = read(BAS, arcs)
    assert (annotation.tiers[0].ends, codes(annotation)) == ((0.1, 0.2), [("AG006", 5)])
    assert read(arcs)[0].tiers[0].ends == (0.099, 0.199)


@pytest.mark.parametrize(
    ("unit", "offset", "rate"),
    [
        ("16kHz", 4800, 16000),
        ("22050Hz", 6615, 22050),
        ("secs", "0.3", None),
        ("miliseconds", 300, 1000),
        ("", 2400, 8000),
    ],
)
def test_units(unit, offset, rate):
    (annotation,) = read(timeline("T", "a.wav"), graph(anchors(unit, a=0, b=offset), arc("w", "a", "b")))
    assert (annotation.tiers[0].ends, annotation.tiers[0].rate, codes(annotation)) == ((0.3,), rate, [])


def test_features_and_metadata_are_all_kept():
    metadata = '<Metadata><dc:title>A\n title</dc:title><MetadataElement name="k">v</MetadataElement></Metadata>'
    word = arc("w", "a", "a", pos="NN", label=' gr"un ', note="", again="VB").replace("again", "pos")
    (annotation,) = read(metadata, graph(anchors("sec", a=1), word))
    assert (annotation.attrs, annotation.tiers[0].labels) == ({"title": "A title", "k": "v"}, (' gr"un ',))
    assert annotation.tiers[0][0].attrs == {"pos": "NN", "note": "", "pos.4": "VB"}


def test_anchors_without_offsets_bound_and_relate_their_arcs():
    arcs = arc("w", "a", "b"), arc("w", "b", "c"), arc("pos", "b", "c")
    (annotation,) = read(graph(anchors("sec", a=1, b=-1, c=3), *arcs))
    assert [(r.kind, list(r.pairs)) for r in annotation.relations] == [("same", [(1, 0)])]
    assert annotation.tiers[0].ends == (None, 3)
    assert {(item.start, item.end, item.timing) for item in annotation.resolved().tiers[0]} == {(1, 3, "bounded")}


@pytest.mark.parametrize(
    ("files", "names"),
    [(("x/a.wav", "D:b"), ["a", "b"]), (("x/a.wav", "y/a.wav"), ["x/a", "y/a"]), (("", ""), ["T", "U"])],
)
def test_many_recordings(files, names):
    first = graph(anchors("sec", a=0, b=1), arc("w", "a", "b"))
    found = read(timeline("T", files[0]), timeline("U", files[1]), first, graph(arc("p", "a", "b"), timeline="U"))
    assert [(each.recording, each.tiers[0].name) for each in found] == list(zip(names, "wp", strict=True))


@pytest.mark.parametrize(
    ("parts", "finding"),
    [
        ([graph(anchors("sec", a=0, b="1,5"), arc("w", "a", "b"))], ("AG001", 2)),
        ([graph(anchors("ticks", a=0, b=1), arc("w", "a", "b"))], ("AG002", 1)),
        ([graph(anchors("sec", a=0), anchors("sec", a=1), arc("w", "a", "a"))], ("AG003", 2)),
        ([graph(anchors("sec", a=0), arc("w", "a", "b"), arc("w", "b", "a"))], ("AG004", 2)),
        ([timeline("A", "a"), timeline("B", "b"), graph(anchors("sec", a=0), arc("w", "a", "a"))], ("AG005", 1)),
    ],
)
def test_one_fault_gives_one_finding(parts, finding):
    annotation = read(*parts)[-1]
    assert (codes(annotation), annotation.tiers[0].name) == ([finding], "w")


def test_arcs_after_an_unescaped_label_are_found():
    (annotation,) = read(graph(anchors("sec", a=0), arc("w", "a", "a", label="<nib>"), arc("w", "a", "a", label="b")))
    assert (annotation.tiers[0].labels[1:], codes(annotation)) == (("b",), [("XML001", 2)])


@given(st.integers(0, len(document(*BAS_PARTS)) - 1))
def test_a_file_cut_anywhere_is_reported(size):
    try:
        findings = read_source(Source("a.ags", document(*BAS_PARTS)[:size]))[0].findings
    except ReadError as error:
        findings = [error.finding]
    assert "error" in {finding.severity for finding in findings}


def test_real_graphs(samples):
    paths = list((samples / "annotation-graph").rglob("*.xml"))
    assert len(paths) >= 7
    for path in paths:
        found = read_source(Source.open(path))
        ids = [name for each in found for tier in each.tiers for name in tier.ids]
        assert (sorted(ids), found[0].findings) == (sorted(re.findall('<Annotation id="(.*?)"', path.read_text())), ())
    timit = read_source(Source.open(samples / "annotation-graph/agtk/timit.xml"))
    assert [each.recording for each in timit] == ["sa1", "sa2", "si1027", "si1657", "si648"]
    assert (timit[0].tier("phn")[1].label, timit[0].tier("phn")[1].start) == ("sh", 3050 / 16000)
