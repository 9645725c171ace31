import json
from contextlib import suppress
from itertools import accumulate, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tierwork
from tierwork.base.errors import ReadError
from tierwork.formats.registry import identify, read_source
from tierwork.formats.source import Source

HEADER = "LHD: Partitur 1.3\nSAM: 1000\nLBD:\n"
WORDS = "ORT: 0 rote\nORT: 1 Drachen\n"
PHONES = "MAU: 0 99 -1 <p:>\nMAU: 100 99 0 r\nMAU: 200 99 0 6\nMAU: 300 49 -1 <p:>\nMAU: 350 149 1 d\n"
FULL = (
    f'{HEADER}{WORDS}KAN: 0 r"o:t@\nKAN: 1 d r a x n\n{PHONES}NOI: 0;1 <#>\nTLN: 0,1 DE>EN\tsch"on red\nPRM: 250 H*\n'
)


def read(text, encoding="utf-8"):
    (annotation,) = read_source(Source("a.par", text.encode(encoding)), "partitur")
    return annotation


def found(annotation):
    return [(finding.code, finding.line) for finding in annotation.findings]


def links(annotation):
    names = [tier.name for tier in annotation.tiers]
    return {f"{names[r.parent]} {r.kind} {names[r.child]}": list(r.pairs) for r in annotation.relations}


def test_an_ordinary_file():
    annotation = read(FULL)
    assert (annotation.attrs, found(annotation)) == ({"LHD": "Partitur 1.3", "SAM": "1000"}, [])
    assert not any(each.extra for each in (annotation, *annotation.tiers))
    assert annotation.tier("KAN").labels == ('r"o:t@', "d r a x n")
    assert (annotation.tier("TLN")[0].label, annotation.tier("TLN")[0].attrs) == ("schön red", {"direction": "DE>EN"})
    phones = annotation.tier("MAU")
    assert (phones[2].label, phones[2].start, phones[2].end, phones[2].line, phones.rate) == ("6", 0.2, 0.3, 10, 1000)
    assert links(annotation) == {
        "ORT same KAN": [(0, 0), (1, 1)],
        "ORT covers MAU": [(0, 1), (0, 2), (1, 4)],
        "ORT after NOI": [(0, 0)],
        "ORT before NOI": [(1, 0)],
        "TLN covers ORT": [(0, 0), (0, 1)],
    }


def test_links_give_the_expected_times():
    times = {tier.name: [(i.start, i.end, i.timing) for i in tier] for tier in read(FULL).resolved().tiers}
    assert times["ORT"] == times["KAN"] == [(0.1, 0.3, "derived"), (0.35, 0.5, "derived")]
    assert (times["TLN"], times["NOI"]) == ([(0.1, 0.5, "derived")], [(0.3, 0.35, "bounded")])


@pytest.mark.parametrize(
    "text",
    [
        FULL.replace("\n", "\r\n"),
        FULL.replace("\n", " \t\n\n"),
        FULL.replace(": ", ": \t").rstrip(),
        FULL.replace("MAU:", "  mau:").replace("0,1", "0 ,1"),
        FULL.replace("ORT: ", "ORT: 0"),
        FULL + "\x1a",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_spelling_changes_nothing(text, encoding):
    (annotation,) = read_source(Source("a.txt", text.encode(encoding)))
    assert (annotation, found(annotation)) == (read(FULL), [])


def test_segments_without_links_and_points_with_them():
    annotation = read(HEADER + WORDS + "IPA: 10 9 322 @\nPRB: \t15 \t1 TON: H*; FUN: NA\n")
    assert [(t.kind, t[0].label, t[0].start, t[0].end) for t in annotation.tiers[1:]] == [
        ("interval", "322 @", 0.01, 0.02),
        ("point", "TON: H*; FUN: NA", 0.015, 0.015),
    ]
    assert links(annotation) == {"ORT covers PRB": [(1, 0)]}


def test_links_at_the_edges():
    annotation = read(HEADER + WORDS + "NOI: -1;0 a\nNOI: 1;2 b\nNOI: 1;-1 c\n")
    assert links(annotation) == {"ORT after NOI": [(1, 1), (1, 2)], "ORT before NOI": [(0, 0)]}
    assert found(annotation) == found(read(HEADER + "NOI: -1;0 a\n")) == []


def test_without_ort_links_lead_to_kan_or_to_blank_words():
    assert "KAN covers MAU" in links(read(HEADER + WORDS.replace("ORT", "KAN") + PHONES))
    annotation = read(HEADER + PHONES + "NOI: 1;2 a\nMAS: 0 5 900000000000 b\n").resolved()
    words = annotation.tiers[-1]
    assert (words.attrs, words.labels, words.starts[:2]) == ({"synthetic": "true"}, ("",) * 4, (0.1, 0.35))
    assert found(annotation) == [("BPF011", 4)]


@pytest.mark.parametrize(
    ("rows", "kind", "label", "link"),
    [
        (["0 a", "1 b"], "symbol", "a", "ORT same XYZ"),
        (["0 1 a", "1 2 b"], "symbol", "1 a", "ORT same XYZ"),
        (["0,1 a"], "symbol", "a", "XYZ covers ORT"),
        (["0 a", "0 b"], "symbol", "a", "ORT covers XYZ"),
        (["0 99 6", "100 99 7"], "interval", "6", None),
        (["0 99 322 @", "100 99 101 p"], "interval", "322 @", None),
        (["0 499 speech"], "interval", "speech", None),
        (["0 a", "250 b"], "point", "a", None),
        (["0 99 -1 a", "100 99 0 6"], "interval", "a", "ORT covers XYZ"),
        (["120 0 a", "400 1 b"], "point", "a", "ORT covers XYZ"),
    ],
)
def test_unknown_tiers(rows, kind, label, link):
    annotation = read(HEADER + WORDS + "".join(f"XYZ: {row}\n" for row in rows))
    assert (annotation.tier("XYZ").kind, annotation.tier("XYZ").labels[0]) == (kind, label)
    assert (list(links(annotation)), found(annotation)) == ([link] if link else [], [("BPF003", 6)])


def test_an_unknown_key_before_lbd_is_header():
    annotation = read("XYZ: 1 a\n" + HEADER + WORDS)
    assert (annotation.attrs["XYZ"], found(annotation)) == ("1 a", [])


@pytest.mark.parametrize(
    ("body", "end", "notes"),
    [
        ("SAP: 100 100 -1 a\n", 0.201, 0),
        ("SAP: 100 100 -1 a\nSAP: 200 100 -1 b\n", 0.2, 1),
        ("SAP: 100 100 -1 a\nSAP: 200 100 -1 b\nMAU: 0 4 -1 a\nMAU: 5 4 -1 b\n", 0.2, 1),
        ("SAP: 100 100 -1 a\nMAU: 0 5 -1 a\nMAU: 5 5 -1 b\n", 0.2, 2),
        ("SAP: 100 100 -1 a\nMAU: 0 199 -1 a\nMAU: 200 4 -1 b\n", 0.2, 1),
        ("SAP: 100 100 -1 a\nSAP: 200 9 -1 b\nSAP: 210 9 -1 c\nSAP: 220 9 -1 d\n", 0.201, 0),
    ],
)
def test_the_data_decide_what_a_duration_is(body, end, notes):
    annotation = read(HEADER + body)
    assert (annotation.tier("SAP").ends[0], [code for code, _ in found(annotation)]) == (end, ["BPF008"] * notes)


@pytest.mark.parametrize(
    ("text", "code", "line"),
    [
        (HEADER + WORDS + "MAU: 0 x 0 a\n", "BPF001", 6),
        (HEADER + WORDS + "MAU: 0 " + "9" * 5000 + " 0 a\n", "BPF001", 6),
        (HEADER + WORDS + "MA", "BPF001", 6),
        (HEADER + "# checked\n" + WORDS, "BPF002", 4),
        (HEADER + WORDS + "MAU: 0 9 7 a\nMAU: 10 9 7 b\n", "BPF004", 6),
        (HEADER + WORDS + "NOI: 0;5 a\n", "BPF004", 6),
        (HEADER + "ORT: 0 a\nORT: 2 c\nKAN: 0 a\nKAN: 1 b\nKAN: 2 c\nMAU: 0 9 1 b\n", "BPF004", 7),
        (HEADER.replace("LBD:\n", "") + WORDS, "BPF005", 3),
        (HEADER.replace("SAM", "NCH") + WORDS, "BPF005", 2),
        ("SAM: 8000\n" + HEADER + WORDS, "BPF005", 3),
        (WORDS, "BPF005", 1),
        (HEADER + WORDS + "MAU: 0 9 1\n", "BPF006", 6),
        (HEADER.replace("1000", "0") + WORDS + PHONES, "BPF007", 2),
        (HEADER.replace("1000", "48.000") + WORDS + PHONES, "BPF007", 2),
        (WORDS + PHONES, "BPF007", 1),
        (HEADER + WORDS + "ORT: 1 c\nORT: 3 d\n", "BPF009", 6),
        (HEADER + WORDS + "KAN: 0 a\nKAN: 0 b\n", "BPF009", 7),
        (HEADER + WORDS + "TLN: 0,0 a\n", "BPF009", 6),
        (HEADER + WORDS + "ORT: 3 c\n", "BPF010", 6),
        (HEADER + WORDS + "KAN: 0 a\n", "BPF010", 5),
    ],
)
def test_one_fault_gives_one_finding(text, code, line):
    annotation = read(text)
    assert (found(annotation), len(annotation.tier("ORT"))) == ([(code, line)], text.count("ORT:"))


def test_what_gives_no_item_or_link_is_kept():
    annotation = read("ORT: 1 a\n# checked\nMAU: 5 9 7 a\n")
    assert (annotation.extra, annotation.tier("ORT").ids) == ({"partitur": {"unparsed": ["# checked"]}}, ("1",))
    assert annotation.tier("MAU").starts == (None,)
    assert annotation.tier("MAU").extra == {"partitur": {"begin": [5], "duration": [9], "dangling": [[0, "on", 7]]}}


def test_a_manual_that_quotes_a_line_is_not_partitur():
    assert identify(Source("README", b"Words look\nlike this:\nORT: 0 ja\nand so on.\n")) is None


@given(st.lists(st.integers(1, 10**7), min_size=2), st.sampled_from([8000, 44100, 48000]), st.integers(0, 1))
def test_times_are_exact(lengths, rate, short):
    edges = list(accumulate(lengths, initial=0))
    phones = read(f"SAM: {rate}\nLBD:\n" + "".join(f"MAU: {a} {b - a - short} -1 x\n" for a, b in pairwise(edges)))
    assert [(item.start, item.end) for item in phones.tiers[0]] == [(a / rate, b / rate) for a, b in pairwise(edges)]


KEYS = st.sampled_from(["ORT:", "KAN:", "MAU:", "NOI:", "PRB:", "XYZ:", "SAM:", "LBD:", ""])
FIELDS = st.lists(st.sampled_from(["0", "1", "02", "-1", "0,1", "1;2", "-1;0", "900", "a", "²", "\xa0"]), max_size=4)


@given(st.lists(st.tuples(KEYS, FIELDS), max_size=12))
def test_any_lines_are_read_or_refused(rows):
    with suppress(ReadError):
        annotation = read("".join(f"{key} {' '.join(fields)}\n" for key, fields in rows))
        assert all(1 <= finding.line <= len(rows) for finding in annotation.findings)


def test_the_same_items_and_links_as_emur(samples):
    bundles = sorted((samples.parent / "reference/aeBPF_emuDB").rglob("*_annot.json"))
    assert len(bundles) == 7
    for path in bundles:
        theirs = json.loads(path.read_bytes())
        (ours,) = read_source(Source.open(samples / f"bpf/emuR-ae/BPF_collection/{theirs['name']}.par"))
        levels = {level["name"]: level["items"] for level in theirs["levels"]}
        assert {label["name"]: label["value"] for label in levels.pop("bundle")[0]["labels"][1:]} == ours.attrs
        places = {item["id"]: (name, n) for name, items in levels.items() for n, item in enumerate(items)}
        for name, items in levels.items():
            for item, mine in zip(items, ours.tier(name), strict=True):
                for label in item["labels"]:
                    assert ours.tier(label["name"]).labels[places[item["id"]][1]] == label["value"]
                if "sampleStart" in item:
                    first, last = item["sampleStart"], item["sampleStart"] + item["sampleDur"]
                    assert (mine.start, mine.end) == (first / 20000, (last + 1) / 20000)
        wanted = {
            (places[link["fromID"]], places[link["toID"]]) for link in theirs["links"] if link["fromID"] in places
        }
        covers = {tuple(key.split(" covers ")): pairs for key, pairs in links(ours).items() if "covers" in key}
        assert {((upper, a), (lower, b)) for (upper, lower), pairs in covers.items() for a, b in pairs} == wanted
        assert found(ours) == []


def test_a_file_at_48_khz(samples):
    (annotation,) = read_source(Source.open(samples.parent / "cases/bpf-48k-pause.par"))
    last = [(tier[-1].start, tier[-1].end, tier[-1].label) for tier in annotation.resolved().tiers]
    assert last == [(0.1, 0.5, "ja"), (0.1, 0.5, "j|'a:"), (0.2, 0.5, "a:§"), (0.3, 0.3, "H*L")]


def test_spk_gives_words_and_their_phones_a_speaker(tmp_path):
    text = (
        "LHD: Partitur 1.3\nSAM: 16000\nLBD:\nORT:\t0\tja\nORT:\t1\tso\nSPK:\t0\tAnn\nSPK:\t1\tBo\n"
        "MAU:\t0\t799\t0\tj\nMAU:\t800\t799\t1\tz\n"
    )
    (tmp_path / "a.par").write_text(text)
    annotation = tierwork.read(tmp_path / "a.par")
    assert [item.speaker for item in annotation.resolved().tier("MAU")] == ["Ann", "Bo"]
    tierwork.write(annotation, tmp_path / "b.par", strict=True)
    assert (tmp_path / "b.par").read_text() == text
