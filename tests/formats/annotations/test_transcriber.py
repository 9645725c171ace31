from dataclasses import replace
from xml.etree import ElementTree

import pytest

from tierwork.formats import registry
from tierwork.formats.format import WriteOptions
from tierwork.formats.source import Source
from tierwork.model.annotation import Annotation
from tierwork.model.relation import Relation
from tierwork.model.tier import Tier

NEWS = """\
<?xml version="1.0" encoding="ISO-8859-1"?>
<Trans audio_filename="news" xml:lang="fr"><Topics><Topic id="to1" desc="météo"/></Topics>
<Speakers><Speaker id="s1" name="Zoé" type="female"/><Speaker id="s2" name="Luc"/></Speakers>
<Episode program="matin"><Section type="report" topic="to1" startTime="0" endTime="6">
<Turn speaker="s1" startTime="0" endTime="4" channel="studio">
<Sync time="0"/>il fait <Event desc="toux" type="noise"/> beau
<Sync time="2.5"/><Background time="2.5" type="music" level="low"/>très beau
</Turn>
<Turn speaker="s1 s2" startTime="4" endTime="6">
<Sync time="4"/><Who nb="1"/>merci<Who nb="2"/>de rien
</Turn>
</Section></Episode></Trans>
"""


def read(text):
    data = text if isinstance(text, bytes) else text.encode("latin-1")
    (annotation,) = registry.read_source(Source("news.trs", data))
    return annotation


def write(annotation):
    return registry.to_bytes(annotation, "transcriber", WriteOptions())


def chunks(annotation):
    return [(item.start, item.end, item.speaker, item.label) for item in annotation.resolved().tier("chunk")]


def test_syncs_cut_a_turn_and_those_who_speak_at_once_share_their_times():
    news = read(NEWS)
    alone = [(0, 2.5, "Zoé", "il fait beau"), (2.5, 4, "Zoé", "très beau")]
    assert chunks(news) == [*alone, (4, 6, "Zoé", "merci"), (4, 6, "Luc", "de rien")]
    assert (news.tier("turn").labels, news.findings) == (("Zoé", "Zoé + Luc"), ())


def test_details_become_attributes_and_tiers():
    news = read(NEWS)
    assert news.attrs == {"audio_filename": "news", "language": "fr", "program": "matin"}
    assert news.tier("section")[0].attrs == {"topic": "météo"}
    assert news.tier("turn")[0].attrs == {"speaker": "Zoé", "spkrtype": "female", "bandwidth": "studio"}
    assert [(item.label, item.attrs) for item in news.tier("event")] == [("toux", {"type": "noise", "after": "2"})]
    assert [(item.label, item.start) for item in news.tier("background")] == [("music", 2.5)]


def test_a_file_comes_back_whole():
    data, losses = write(read(NEWS))
    assert (read(data), losses) == (read(NEWS), [])


@pytest.mark.parametrize(
    ("old", "new", "code", "line"),
    [
        ('<Sync time="2.5"/>', '<Sync time="2:30"/>', "TRS001", 7),
        ('endTime="4"', "", "TRS001", 5),
        ('speaker="s1"', 'speaker="s9"', "TRS002", 5),
        ('nb="2"', 'nb="3"', "TRS002", 10),
        ('name="Luc"', 'name="Zoé"', "TRS002", 3),
        ("très", "<b>très</b>", "TRS003", 7),
        ("</Section>", "oublié</Section>", "TRS003", 4),
    ],
)
def test_a_fault_is_reported_and_the_words_are_kept(old, new, code, line):
    news = read(NEWS.replace(old, new, 1))
    assert [(finding.code, finding.line) for finding in news.findings] == [(code, line)]
    assert " ".join(news.tier("chunk").labels) == "il fait beau très beau merci de rien"


def test_the_speakers_tiers_of_another_format_become_turns():
    ann = Tier("Ann - words", "interval", ("so", "well"), (0.0, 1.0), (0.5, 2.0), attrs={"speaker": "Ann"})
    bo = Tier("Bo - words", "interval", ("a < b",), (2.0,), (3.0,), attrs={"speaker": "Bo"})
    back = read(write(Annotation((bo, ann)))[0])
    assert chunks(back) == [(0, 0.5, "Ann", "so"), (0.5, 1, "Ann", ""), (1, 2, "Ann", "well"), (2, 3, "Bo", "a < b")]
    assert back.tier("turn").labels == ("Ann", "Bo")


def test_a_second_parent_is_a_loss():
    news = read(NEWS)
    _, losses = write(replace(news, relations=(Relation(1, 2, "covers", (1,), (0,)), *news.relations)))
    assert [(loss.tier, loss.kind, loss.count) for loss in losses] == [("turn", "links", 1)]


def plainly(data):
    """Each turn's times, speakers, time marks and words, without our reader."""
    root = ElementTree.XML(data)
    names = {speaker.get("id"): speaker.get("name") for speaker in root.iter("Speaker")}
    return [
        (
            (float(turn.get("startTime")), float(turn.get("endTime"))),
            " + ".join(names[id] for id in turn.get("speaker", "").split()),
            {float(turn.get("startTime")), *(float(sync.get("time")) for sync in turn.iter("Sync"))},
            " ".join(turn.itertext()).split(),
        )
        for turn in root.iter("Turn")
    ]


@pytest.mark.full
def test_real_files_and_our_copies_have_the_same_turns_marks_and_words(samples):
    paths = sorted(samples.glob("trs/**/*.trs"))
    assert paths
    for path in paths:
        ours = read(path.read_bytes())
        turns = [((turn.start, turn.end), turn.label, {turn.start}, []) for turn in ours.tier("turn")]
        (link,) = (link for link in ours.relations if ours.tiers[link.child].name == "chunk")
        for turn, position in link.pairs:
            chunk = ours.tier("chunk")[position]
            turns[turn][2].add(chunk.start)
            turns[turn][3].extend(chunk.label.split())
        assert turns == plainly(path.read_bytes()) == plainly(write(ours)[0]), path
