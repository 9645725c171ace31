import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tierwork.base.errors import ReadError
from tierwork.formats.registry import read_source
from tierwork.formats.source import Source
from tierwork.model.hierarchy import items_below
from tierwork.phonetics.markup import is_unclear, render, tokens_of

BROADCAST = """\
<utf dtd_version="utf-1.0" audio_filename="news" language="Czech">
<bn_episode_trans program="news">
<section type="report" startTime="0" endTime="4.5">
<turn speaker="Hlas Řeky" spkrtype="female" startTime="0" endTime="3">
{breath
 Příští
 vlak [DOOR_SLAM
 .
<time sec="1.25">
<time sec="1.5">
[NOISE
 ((
 snad
 ))
</turn>
<turn speaker="sp1_0301" spkrtype="male" startTime="3" endTime="4.5">
 %er
 +přijeď
 zí<fragment>
</turn>
</section>
<section type="nontrans" startTime="4.5" endTime="5">
<!--prior signal interrupted -->
</section>
</bn_episode_trans>
</utf>
"""


def read(text, encoding="utf-8"):
    return read_source(Source("news.utf", text.encode(encoding)), "utf")[0]


def conversation(text):
    turn = f"<turn speaker=A spkrtype=male startTime=0 endTime=9>\n{text}\n</turn>"
    return read(f"<utf><conversation_trans>{turn}</conversation_trans></utf>")


def faults(annotation):
    return [(finding.code, finding.line) for finding in annotation.findings]


def below(annotation, upper, lower):
    names = [tier.name for tier in annotation.tiers]
    return items_below(annotation.relations, names.index(upper), names.index(lower))


def rows(tier):
    return [(item.label, item.start, item.end) for item in tier]


def test_broadcast():
    annotation = read(BROADCAST)
    section, turn, chunk, token, comment = annotation.tiers
    assert rows(section) == [("report", 0, 4.5), ("nontrans", 4.5, 5)]
    assert rows(turn) == [("Hlas Řeky", 0, 3), ("sp1_0301", 3, 4.5)]
    assert turn[0].attrs == {"speaker": "Hlas Řeky", "spkrtype": "female"}
    assert rows(chunk) == [
        ("{breath Příští vlak .", 0, 1.25),
        ("", 1.25, 1.5),
        ("[NOISE (( snad ))", 1.5, 3),
        ("%er +přijeď zí<fragment>", 3, 4.5),
    ]
    assert token.item_attrs["type"] == (
        *("speaker_noise", "word", "word", "punctuation", "background_noise", "unclear", "unclear", "unclear"),
        *("hesitation", "mispronounced", "fragment"),
    )
    assert (token[2].attrs["noise"], token[2].line, token[1].attrs) == ("[DOOR_SLAM", 7, {"type": "word"})
    assert below(annotation, "turn", "chunk") == {0: [0, 1, 2], 1: [3]}
    assert below(annotation, "section", "token") == {0: [*range(11)]}
    assert (comment.labels, below(annotation, "section", "comment")[1]) == (("prior signal interrupted",), [0])
    assert (annotation.attrs["program"], annotation.findings) == ("news", ())


def test_tokens_inherit_a_window_and_a_speaker():
    item = read(BROADCAST).resolved().tier("token")[6]
    assert (item.label, item.start, item.end, item.timing, item.speaker) == ("snad", 1.5, 3, "bounded", "Hlas Řeky")


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (BROADCAST, "iso-8859-2"),
        (BROADCAST.replace("\n", "\r\n\r\n") + "\x1a", "utf-8-sig"),
        (BROADCAST, "utf-16"),
        (BROADCAST.replace('"', "'").replace("spkrtype", "spkrType").replace("male", "MALE"), "utf-8"),
        (re.sub(r"</?\w+", lambda tag: tag[0].upper(), BROADCAST), "utf-8"),
        (re.sub(r'Time="(.*?)"', r"Time = \1", BROADCAST).replace('spkrtype="male"', "\nmale"), "utf-8"),
        (BROADCAST.replace('1.25">', '1,25"/>').replace("Ř", "&#344;").replace("š", "&#353;"), "utf-8"),
        (
            "<!DOCTYPE utf SYSTEM 'utf.dtd'>\n" + BROADCAST.replace("%", "<nonlexeme>").replace(" .", "<period>"),
            "utf-8",
        ),
    ],
)
def test_written_another_way(text, encoding):
    (annotation,) = read_source(Source("news.sgml", text.encode(encoding)))
    assert annotation == read(BROADCAST)
    assert all(finding.severity == "note" for finding in annotation.findings)


@pytest.mark.parametrize("noise", ["[NOISE", "[PAPER_RUSTLE"])
@pytest.mark.parametrize("word", ["řeka", "Brno", "V", "+vlák", "%er", "zí<fragment>", "<fragment>tra"])
@pytest.mark.parametrize("line", [" {0} {1}", " {0}{1}", "{1} {0}", "{1}{0}"])
def test_noise_on_a_words_line(line, word, noise):
    tier = conversation(line.format(word, noise)).tier("token")
    assert (tier.labels, tier.item_attrs["noise"]) == ((word,), (noise,))


def test_noise_in_running_text_is_a_token():
    tier = conversation("so we left, and\nthen [door\nit rained").tier("token")
    assert tier.labels == ("so", "we", "left", ",", "and", "then", "[door", "it", "rained")
    assert "noise" not in tier.item_attrs


def test_spans_and_other_tags():
    annotation = conversation(
        "<contraction e_form=\"[it=>it]['s=>is]\">it's <b_enamex type=LOCATION>Old Town<e_enamex>'s "
        "<b_overlap startTime=2 endTime=3><b_unclear>big<e_overlap> %uh<e_unclear> <!-- hum -->"
        "<background type=Music level=low startTime=4><wtime startTime=5 endTime=6 conf=.9>fair "
        "day<wtime startTime=6 endTime=7>"
    )
    token = annotation.resolved().tier("token")
    assert token.labels == ("it's", "Old", "Town's", "big", "%uh", "fair", "day")
    assert token.item_attrs["type"][2:6] == ("word", "unclear", "hesitation", "word")
    assert token[0].attrs["e_form"] == "[it=>it]['s=>is]"
    assert rows(token)[5:] == [("fair", 5, 6), ("day", 6, 7)]
    assert below(annotation, "enamex", "token") == {0: [1, 2]}
    assert annotation.tier("enamex")[0].attrs == {"type": "LOCATION"}
    assert rows(annotation.tier("overlap")) == [("big", 2, 3)]
    assert rows(annotation.tier("background")) == [("music", 4, 4)]
    assert below(annotation, "chunk", "comment") == {0: [0]}
    assert not annotation.findings


def test_an_empty_unclear_span_shows_in_the_tokens():
    tokens = tokens_of(conversation("so <b_unclear> <e_unclear> then").tier("token"), "plain")
    assert (is_unclear(tokens), render(tokens, "plain")) == (True, "so then")


def test_an_unclosed_guess_ends_with_its_turn():
    annotation = read(BROADCAST.replace(" ))\n", " ne\n"))
    assert annotation.tier("token").item_attrs["type"][6:10] == ("unclear", "unclear", "hesitation", "mispronounced")
    assert faults(annotation) == [("UTF008", 12)]


@pytest.mark.parametrize(
    ("old", "new", "code", "line"),
    [
        ("</turn>\n<turn", "<turn", "UTF002", 4),
        ("</section>\n<section", "<section", "UTF002", 3),
        ("</utf>\n", "", "UTF002", 25),
        (' endTime="3"', "", "UTF003", 4),
        ('endTime="3"', 'endTime="nan"', "UTF003", 4),
        ('sec="1.5"', 'sec="1:5"', "UTF003", 10),
        (' spkrtype="male"', "", "UTF004", 16),
        ('type="report"', 'type="advert"', "UTF004", 3),
        ('sec="1.5">', 'sec="1.5"', "UTF005", 10),
        ('"sp1_0301"', '"sp1_0301', "UTF005", 16),
        ("interrupted -->", "interrupted", "UTF005", 23),
        (" snad", " <b>snad", "UTF006", 13),
        ("<utf", "Monday's news\n<utf", "UTF006", 1),
        ('<turn speaker="sp1_0301" spkrtype="male" startTime="3" endTime="4.5">\n', "", "UTF007", 16),
        (" %er", "<b_aside> %er", "UTF008", 17),
        (" %er", "<e_aside> %er", "UTF008", 17),
        ("</utf>\n", "</utf>\n" + BROADCAST, "UTF009", 27),
    ],
)
def test_one_fault_gives_one_finding_and_costs_no_word(old, new, code, line):
    annotation = read(BROADCAST.replace(old, new))
    assert faults(annotation) == [(code, line)]
    assert annotation.tier("token") == read(BROADCAST).tier("token")


def test_a_bad_time_mark_cuts_nothing():
    chunk = read(BROADCAST.replace('sec="1.5"', "")).tier("chunk")
    assert rows(chunk)[1] == ("[NOISE (( snad ))", 1.25, 3)


def test_cut_short_anywhere():
    whole = read(BROADCAST).tier("token").labels
    for size in range(BROADCAST.index(">") + 1, BROADCAST.index("</bn_episode_trans>")):
        annotation = read(BROADCAST[:size])
        assert [f.code for f in annotation.findings if f.severity == "error"] == ["UTF001"]
        kept = annotation.tier("token").labels[:-1]
        assert kept == whole[: len(kept)]
        assert len(kept) >= 7 or size < BROADCAST.index("</turn>")


def test_nothing_to_read():
    with pytest.raises(ReadError, match="no complete tag"):
        read("<utf dtd_ver")


def test_too_many_attributes():
    with pytest.raises(ReadError, match="FILE002"):
        conversation("".join(f"<b_aside a{number}=1>" for number in range(200)))


PIECES = [*re.findall(r"<[^>]*>|\S+|\s", BROADCAST), *"<>\"'=&", "<!--", "<b_unclear>", "<e_unclear>", "<wtime>"]


@given(st.lists(st.sampled_from(PIECES), max_size=60))
def test_every_token_lies_in_one_chunk_whatever_the_damage(pieces):
    annotation = read("<utf><bn_episode_trans>" + "".join(pieces))
    if tokens := len(annotation.tier("token")):
        assert [n for items in below(annotation, "chunk", "token").values() for n in items] == [*range(tokens)]
    annotation.resolved()


def as_utf_filt_scores(token):
    if token.type == "hesitation":
        return "(%hesitation)"
    return f"({token.text})" if token.type == "unclear" else token.text if token.spoken else None


def as_utf_filt_keeps(token):
    return token.label if token.type.endswith(("noise", "hesitation")) else as_utf_filt_scores(token)


@pytest.mark.parametrize(
    ("name", "stm", "encoding", "spell"),
    [
        ("test.eng.utf", "test.eng.stm", "ascii", as_utf_filt_scores),
        ("test.eng.utf", "test.eng.notrans.stm", "ascii", as_utf_filt_keeps),
        ("test.man.utf", "test.man.stm", "gb2312", as_utf_filt_scores),
    ],
)
def test_agrees_with_nists_utf_filt(samples, name, stm, encoding, spell):
    (annotation,) = read_source(Source.open(samples / "utf/sctk" / name, encoding=encoding))
    lines = [line.split() for line in (samples / "utf/sctk" / stm).read_text(encoding).splitlines() if line[0] != ";"]
    tier = annotation.tier("token")
    words = [spell(token) for token in tokens_of(tier, "utf")]
    if spell is as_utf_filt_scores:
        words = [
            " ".join(re.findall(r"=>(\w+)", i.attrs.get("e_form", ""))) or w for i, w in zip(tier, words, strict=True)
        ]
    turns = below(annotation, "turn", "token")
    ours = [
        (turn.label.lower(), turn.start, turn.end, " ".join(filter(None, (words[n] for n in turns[position]))))
        for position, turn in enumerate(annotation.tier("turn"))
    ]
    assert ours == [(line[2], float(line[3]), float(line[4]), " ".join(line[6:])) for line in lines]
    assert not annotation.findings
