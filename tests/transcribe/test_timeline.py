"""Long recordings in UTF, from Python."""

import shutil
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kit import put, report, rows, utf, wav

import tierwork
from tierwork.base.errors import ConflictError, UsageError, WriteError
from tierwork.formats import registry
from tierwork.formats.source import Source
from tierwork.transcribe import lines as steps
from tierwork.transcribe.broadcast import Broadcast

NEWS = "voa_cze_19990209"


def timeline(root, id="news", overlay=()):
    return tierwork.open(root, overlay=overlay).transcribe(in_place=not overlay, author="first").timeline(id)


@pytest.fixture
def voa(talk):
    """The talk as a broadcast of the layout voa-czech."""
    (talk / "audio").mkdir()
    (talk / "news.wav").rename(talk / f"audio/{NEWS}.wav")
    return talk


def test_lines_are_proposed_from_pauses_and_dropouts(voa):
    found = timeline(voa, NEWS)
    assert found.dropouts == ((13, 14),)
    assert [(line.start, line.opens, line.section) for line in found.lines] == [
        (0, "section", "nontrans"),
        (2.25, "section", "report"),
        (6.4, "mark", "report"),  # The two short pauses after it would leave short lines.
        (13, "section", "dropout"),
        (14, "section", "report"),
        (16.25, "section", "nontrans"),
    ]
    assert list(voa.iterdir()) == [voa / "audio"]


@pytest.mark.parametrize("in_place", [True, False])
def test_a_new_transcript_is_written_as_voas_are(voa, fixes, in_place):
    corpus = tierwork.open(voa, overlay=fixes)
    found = corpus.transcribe(in_place=in_place, author="first").timeline(NEWS)
    found.write(1, "Dobrý večer.")
    found.write(2, "{breath Dnes[NOISE %er [NOISE bo<fragment>")
    assert found.mark(11.15, offset=len("{breath Dnes[NOISE")) == 3
    found.turn(2, 'Hlas "Č"', sex="female")
    found.save()
    text = ((voa if in_place else fixes) / f"{NEWS}.utf").read_bytes().decode("iso-8859-2")
    assert text.split("\n", 2)[2] == (
        '<section type="nontrans" startTime="0.000" endTime="2.250">\n</section>\n'
        '<section type="report" startTime="2.250" endTime="13.000">\n'
        '<turn speaker="sp1_0209" spkrtype="unknown" startTime="2.250" endTime="6.400">\n Dobrý\n večer\n .\n</turn>\n'
        '<turn speaker="Hlas &#34;Č&#34;" spkrtype="female" startTime="6.400" endTime="13.000">\n'
        '{breath\n Dnes [NOISE\n<time sec="11.150">\n %er\n[NOISE\n bo<fragment>\n</turn>\n</section>\n'
        '<section type="nontrans" startTime="13.000" endTime="14.000">\n'
        "<!-- prior signal interrupted -->\n<!-- following signal interrupted -->\n</section>\n"
        '<section type="report" startTime="14.000" endTime="16.250">\n'
        '<turn speaker="sp1_0209" spkrtype="unknown" startTime="14.000" endTime="16.250">\n<separator></turn>\n'
        '</section>\n<section type="nontrans" startTime="16.250" endTime="20.000">\n</section>\n'
        "</bn_episode_trans>\n</utf>\n"
    )
    for each in (corpus, tierwork.open(voa, overlay=fixes)):
        assert each.find("words =~ .* & speaker.sex == female").table["label"].to_list() == ["Dnes", "bo"]
    found.undo()
    assert found.save().counts == {"files": 1, "changes": 1}
    assert corpus.journal().select("author", "tier", "after").row(-1) == ("first", "turn", "sp1_0209")
    assert [line.text for line in timeline(voa, NEWS, fixes).lines] == [line.text for line in found.lines]


def test_a_broadcast_without_its_transcript_can_be_given_it_again(miniatures, tmp_path):
    original = tierwork.open(miniatures["voa-czech"])
    for recording in original:
        put(tmp_path / f"voa/audio/{recording.id}.sph", open(recording.signals[0].path, "rb").read())  # noqa: SIM115
        wanted = original.transcribe(in_place=True).timeline(recording.id).lines
        found = timeline(tmp_path / "voa", recording.id)
        lost = [(line.start, line.end) for line in wanted if line.section == "dropout"]
        assert [(line.start, line.end) for line in found.lines if line.section == "dropout"] == [
            pytest.approx(span, abs=0.02) for span in lost
        ]
        while len(found.lines) > 1:
            found.join(1)
        for line in wanted[1:]:
            found.mark(line.start)
        for n, line in enumerate(wanted):
            if line.opens == "section":
                found.section(n, line.section)
            if line.speaker and line.opens != "mark":
                found.turn(n, line.speaker, sex=line.sex)
            while line.opens != found.lines[n].opens:
                found.join(n)
            found.write(n, line.text)
        found.save()
    again = tierwork.open(tmp_path / "voa")
    for recording in original:
        for tier in recording.annotation.tiers:
            ours = again[recording.id].annotation.tier(tier.name)
            assert (rows(ours), ours.item_attrs) == (rows(tier), tier.item_attrs)
    assert [finding for finding in again.check().findings if finding.severity != "note"] == []


def test_what_a_file_says_besides_is_kept(talk, fixes):
    source = put(
        talk / "news.utf",
        '<utf dtd_version="utf-1.0" audio_filename="news" language="Czech" scribe="JP">'
        '<bn_episode_trans program="VOA">\n'
        '<section type="report" startTime="1" endTime="9" id="s1" topic="rain">\n<!-- check this -->\n'
        '<turn speaker="A" spkrtype="male" dialect="Brno" startTime="2" endTime="4">\n ano\n<!-- loud -->\n</turn>\n'
        '<turn speaker="B" spkrtype="male" startTime="5" endTime="9">\n ne\n</turn>'
        "</section></bn_episode_trans></utf>\n",
    )
    found = timeline(talk, overlay=fixes)
    assert [(line.start, line.speaker) for line in found.lines] == [
        (0, ""),
        (1, ""),
        (2, "A"),
        (4, ""),
        (5, "B"),
        (9, ""),
    ]
    found.write(4, "ne ne")
    found.save()
    old, new = tierwork.read(source), tierwork.read(fixes / "news.utf")
    assert new.tier("chunk").labels == ("ano", "ne ne")
    assert (new.attrs, *map(new.tier, ("section", "turn", "comment"))) == (
        old.attrs,
        *map(old.tier, ("section", "turn", "comment")),
    )


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        (report(0, 5, ["<b_foreign language=en>", " yes", "<e_foreign>"]), "since it has foreign"),
        (report(0, 5, [" ano"]) + report(4, 9, [" ne"]), "overlap"),
        (report(0, 5, [" ano", "<time sec=soon>", " ne"]), "damaged"),
    ],
)
def test_a_transcript_that_would_lose_something_is_refused(talk, sections, message):
    utf(talk / "news.utf", sections)
    with pytest.raises(UsageError, match=message):
        timeline(talk)


def test_an_outside_change_is_not_overwritten(voa):
    first, second = timeline(voa, NEWS), timeline(voa, NEWS)
    first.write(1, "ano")
    first.save()
    with pytest.raises(ConflictError):
        second.save()
    put(path := voa / f"{NEWS}.utf", path.read_bytes().replace(b"ano", b"ne"))
    first.write(2, "snad")
    first.save()
    put(path, path.read_bytes().replace(b"snad", b"asi"))
    first.write(2, "jistě")
    with pytest.raises(ConflictError):
        first.save()
    assert [line.text for line in timeline(voa, NEWS).lines][1:3] == ["ne", "asi"]


def test_steps_that_cannot_be_done(voa):
    found = timeline(voa, NEWS)
    found.write(1, "ano")
    before = found.lines
    for step, message in [
        (lambda: found.write(0, "ano"), "in no turn"),
        (lambda: found.write(1, "v 5 p.m."), "cannot hold 'p.m.'"),
        (lambda: found.section(1, "nontrans"), "has words"),
        (lambda: found.section(1, "song"), "type of section"),
        (lambda: found.mark(6.4), "between its neighbours"),
        (lambda: found.mark(float("nan")), "between its neighbours"),
        (lambda: found.move(2, 13.5), "between its neighbours"),
        (lambda: found.add(3, 4, "B"), "cannot overlap"),
        (lambda: found.join(0), "first line"),
        (lambda: found.turn(9, "A"), "no line 9"),
        (lambda: found.turn(1, " "), "needs a name"),
        (lambda: found.turn(1, "A", sex="f"), "sex"),
    ]:
        with pytest.raises(UsageError, match=message):
            step()
    assert found.lines == before


@pytest.mark.parametrize(
    ("name", "texts"),
    [
        ("open", ["So, where did you grow up?", "{breath In Brno[NOISE %er (( I think ))"]),
        ("locked", ["I - I mean", "I was -", "well – no", "café — naïve", "I -- I mean", "wait … what", "a / b"]),
    ],
)
def test_a_file_of_the_first_release_opens_and_keeps_its_tokens(tmp_path, name, texts):
    """That release wrote both files, and then refused to open the second."""
    path = shutil.copy(Path(__file__).parents[1] / f"stored/timeline-1/{name}.utf", tmp_path)
    before = tierwork.read(path)
    wav(tmp_path / f"{name}.wav", before.tier("chunk").ends[-1])
    found = timeline(tmp_path, name)
    assert [line.text for line in found.lines[: len(texts)]] == texts
    assert (found.lines[1].speaker, found.lines[1].sex) == ("guest", "female")
    found.write(-1, "well - yes")
    found.save()
    assert tierwork.read(path).tier("token").labels == (*before.tier("token").labels, "well", "-", "yes")
    assert timeline(tmp_path, name).lines[-1].text == "well - yes"


@given(st.text('aB5 .,:-–/()[]{%+"«', max_size=12))
def test_any_line_that_is_saved_opens_again(text):
    line = steps.Line(0.0, 1.0, "section", "report", "A", text=text)
    try:
        data = Broadcast((line,)).to_bytes("a.utf")
    except WriteError:
        return
    [back] = registry.read_source(Source("a.utf", data))
    assert Broadcast.read(back, 1).annotation().tier("token").labels == back.tier("token").labels


STEPS = st.tuples(st.sampled_from("mmmwwtssjv"), st.integers(0, 99), st.integers(0, 99))


@given(st.lists(STEPS, min_size=10, max_size=40))
def test_any_steps_give_a_file_that_reads_back_with_every_word(taken):
    lines, types = (steps.Line(0.0, 100.0, "section", "report", "A"),), [*steps.SPOKEN, *steps.SILENT]
    for step, one, other in taken:
        n, words = one % len(lines), "".join(line.text for line in lines).replace(" ", "")
        with suppress(UsageError):
            lines = {
                "m": lambda lines, n, other: steps.with_mark(lines, other + n / 7, None)[0],
                "w": lambda lines, n, other: steps.with_text(
                    lines, n, ["ano, ne.", "a[NOISE (( b ))", "<&> 中"][other % 3]
                ),
                "t": lambda lines, n, other: steps.with_turn(lines, n, "ABC"[other % 3]),
                "s": lambda lines, n, other: steps.with_section(lines, n, types[other % 6], "X"),
                "j": lambda lines, n, other: steps.joined(lines, n),
                "v": lambda lines, n, other: steps.moved(lines, n, other),
            }[step](lines, n, other)
        assert step == "w" or "".join(line.text for line in lines).replace(" ", "") == words
    assert all(one.start < one.end == other.start for one, other in pairwise(lines))
    [back] = registry.read_source(Source("a.utf", Broadcast(lines).to_bytes("a.utf")))
    assert [finding for finding in back.findings if finding.severity != "note"] == []
    facts = [
        [(x.start, x.end, x.opens, x.section, x.speaker, x.text) for x in each]
        for each in (lines, Broadcast.read(back, 100).lines)
    ]
    assert facts[0] == facts[1]
