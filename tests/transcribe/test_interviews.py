"""The timeline on utterances: in a new TextGrid, and in a recording's own TextGrid, ELAN file or captions."""

import random
from xml.etree import ElementTree

import numpy as np
import pytest
import soundfile
from kit import put

import tierwork
from tierwork.base.errors import ConflictError, UsageError
from tierwork.corpus.utterances import utterances_of
from tierwork.model.annotation import Annotation
from tierwork.model.relation import Relation
from tierwork.model.tier import Tier

TEXTS = [
    "I - I mean", "at 5 p.m. in the U.S.", 'she said "stop."', "ah\u202f! «\u00a0bon\u00a0»",
    "[laugh] so:: (.) <yes> & no", " two  blanks", "cafe\u0301 😀 中", "two\nlines", "ខ្ញុំ\u200bទៅ",
]  # fmt: skip
SAID = [("Ann", 1.0, 4.0, "so where was it"), ("Ben", 3.5, 6.0, "down by the river"), ("Ann", 8.0, 11.0, "oh I see")]


def timeline(root, overlay=()):
    return tierwork.open(root, overlay=overlay).transcribe(in_place=not overlay, author="first").timeline("news")


def typed(found):
    return [(line.speaker, line.start, line.end, line.text) for line in found.lines if line.text]


def at(found, text):
    return [line.text for line in found.lines].index(text)


def tier(name, rows, **more):
    _, starts, ends, labels = zip(*rows, strict=True)
    return Tier(name, "interval", labels, starts, ends, **more)


def transcript(folder, suffix):
    """Write `SAID` as a user's file would have it. In ELAN, Ann's utterances have translations."""
    own = {name: [row for row in SAID if row[0] == name] for name in ("Ann", "Ben")}
    tiers, links = [tier(name, rows) for name, rows in own.items()], []
    if suffix == "eaf":
        tiers = [tier(f"tx@{name}", rows, attrs={"speaker": name}) for name, rows in own.items()]
        tiers.append(Tier("ft@Ann", "symbol", ("wo war es", "ach so")))
        links = [Relation(0, 2, "same", (0, 1), (0, 1))]
    elif suffix != "TextGrid":
        tiers = [tier("utterances", SAID, item_attrs={"speaker": tuple(row[0] for row in SAID)})]
    tierwork.write(Annotation(tuple(tiers), tuple(links), span=(0, 20)), folder / f"news.{suffix}")
    return folder / f"news.{suffix}"


@pytest.mark.parametrize("in_place", [True, False])
@pytest.mark.parametrize("text", TEXTS)
def test_a_text_comes_back_as_typed(talk, fixes, tmp_path, text, in_place):
    overlay = () if in_place else fixes
    found = timeline(talk, overlay)
    found.write(2, text)
    found.save()
    assert timeline(talk, overlay).lines == found.lines
    tierwork.open(talk, overlay=overlay).export(tmp_path / "out", to="textgrid")
    for folder in (talk if in_place else fixes, tmp_path / "out"):
        assert 'text = "{}" \n'.format(text.replace('"', '""')) in (folder / "news.TextGrid").read_text("utf-8")


@pytest.mark.full
def test_praat_reads_two_speakers_who_overlap(talk):
    parselmouth = pytest.importorskip("parselmouth")
    found = timeline(talk)
    found.speaker("sp1_news", name="Ann")
    found.write(1, "so, where was it?")
    found.write(found.add(5, 7, "101"), "mhm")
    found.save()
    grid, call = parselmouth.read(found.path), parselmouth.praat.call
    said = [
        (
            call(grid, "Get tier name", n),
            call(grid, "Get label of interval", n, call(grid, "Get interval at time", n, 6)),
        )
        for n in (1, 2)
    ]
    assert said == [("Ann - utterances", "so, where was it?"), ("101 - utterances", "mhm")]
    assert typed(timeline(talk)) == [("Ann", 2.25, 6.4, "so, where was it?"), ("101", 5, 7, "mhm")]


def test_one_named_speaker_is_found_again(talk):
    found = timeline(talk)
    found.turn(1, "Ann")
    found.write(1, "yes")
    found.save()
    assert [each.name for each in tierwork.read(found.path).tiers] == ["Ann - utterances"]
    assert timeline(talk).lines == found.lines
    assert tierwork.open(talk).find("utterances == yes").table["speaker"].to_list() == ["Ann"]


def test_a_programs_sections_and_sexes_are_kept(talk):
    found = timeline(talk)
    found.turn(2, "Ann", sex="female")
    found.section(2, "filler")
    found.section(4, "nontrans")
    found.write(2, "yes")
    found.save()
    assert timeline(talk).lines == found.lines
    assert (found.lines[2].section, found.lines[2].sex, found.lines[4].speaker) == ("filler", "female", "")
    assert tierwork.open(talk).find("utterances =~ .+ & speaker.sex == female").table["label"].to_list() == ["yes"]


def test_pauses_are_those_of_all_channels(talk):
    """The second speaker is 30 dB quieter, which the mix would hide. The third channel has only hiss."""
    loudness = np.full((12 * 8000, 3), 1e-4)
    loudness[: 4 * 8000, 0], loudness[7 * 8000 :, 1] = 0.2, 0.006
    soundfile.write(talk / "news.wav", np.random.default_rng(0).normal(0, loudness), 8000, "FLOAT")
    found = timeline(talk)
    assert found.pauses == ((4, 7),)
    assert [bool(line.speaker) for line in found.lines] == [True, False, True]


def test_a_channel_that_is_switched_off_for_long_still_has_its_pauses(talk):
    loudness = np.zeros((16 * 8000, 2))
    loudness[: 8 * 8000, 0] = loudness[8 * 8000 :, 1] = 0.1
    loudness[3 * 8000 : 4 * 8000, 0] = loudness[12 * 8000 : 13 * 8000, 1] = 0.01
    soundfile.write(talk / "news.wav", np.random.default_rng(0).normal(0, loudness), 8000)
    assert (timeline(talk).pauses, timeline(talk).dropouts) == (((3, 4), (12, 13)), ())


def test_a_silent_channel_makes_no_pause_of_the_other(talk):
    soundfile.write(talk / "news.wav", np.random.default_rng(0).normal(0, [0, 0.1], (24000, 2)), 8000)
    assert timeline(talk).pauses == ()


def test_undoing_all_steps_removes_the_new_file(talk):
    found = timeline(talk)
    found.write(1, "yes")
    found.save()
    found.undo()
    found.save()
    assert not (talk / "news.TextGrid").exists()
    found.redo()
    found.save()
    assert typed(timeline(talk)) == [("sp1_news", 2.25, 6.4, "yes")]


@pytest.mark.parametrize("suffix", ["TextGrid", "eaf", "srt", "vtt"])
def test_a_correction_changes_only_its_text(talk, suffix):
    path = transcript(talk, suffix)
    before = put(path, path.read_bytes().replace(b"\n", b"\r\n")).read_bytes()
    found = timeline(talk)
    assert (typed(found), found.changed) == (SAID, False)
    found.write(at(found, "oh I see"), "oh, I - see")
    found.save()
    was, now = ([line for line in data.split(b"\n") if b"DATE=" not in line] for data in (before, path.read_bytes()))
    assert now == [line.replace(b"oh I see", b"oh, I - see") for line in was]
    found.undo()
    found.save()
    assert path.read_bytes() == before


def test_an_elan_translation_stays_with_its_utterance(talk):
    path = transcript(talk, "eaf")
    found = timeline(talk)
    found.mark(9, offset=2)
    with pytest.raises(UsageError, match="would lose its annotations in ft@Ann"):
        found.turn(at(found, "oh"), "Ben")
    found.turn(at(found, "I see"), "Cy")
    found.speaker("Ben", name="Benjamin")
    found.save()
    root = ElementTree.parse(path).getroot()
    values = {note.get("ANNOTATION_ID"): note.findtext("ANNOTATION_VALUE") for note in root.iterfind("*/ANNOTATION/*")}
    translated = {values[note.get("ANNOTATION_REF")]: note[0].text for note in root.iter("REF_ANNOTATION")}
    assert translated == {"so where was it": "wo war es", "oh": "ach so"}
    assert {each.get("PARTICIPANT") for each in root.iter("TIER")} - {None} == {"Ann", "Benjamin", "Cy"}


def exported(talk, overlay=()):
    loader = tierwork.open(talk, overlay=overlay)._opened.reader("news")
    return [
        " ".join(token.label for token in each.tokens if token.spoken)
        for each in utterances_of(loader)
        if each.has_words
    ]


@pytest.mark.parametrize("suffix", ["TextGrid", "eaf"])
@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("red kites", [("red", 1, 2), ("kites", 2, 3)]),
        ("Red, kite.", [("Red", 1, 2), ("kite", 2, 3)]),
        ("kite", [("kite", 2, 3)]),
        ("a red kite", [("a", 1, 1.5), ("red", 1.5, 2), ("kite", 2, 3)]),
        ("a red old kite", [("a", 1, 1.25), ("red", 1.25, 1.5), ("old", 1.5, 2), ("kite", 2, 3)]),
        ("red sea gull", [("red", 1, 2), ("sea", 2, 2.5), ("gull", 2.5, 3)]),
        ("", []),
    ],
)
def test_aligned_words_are_shown_as_lines_and_follow_a_correction(talk, suffix, text, words):
    aligned = tier("Ann - words", [(0, 1, 2, "red"), (0, 2, 3, "kite"), (0, 8, 9, "yes")])
    tierwork.write(Annotation((aligned,), span=(0, 20)), path := talk / f"news.{suffix}")
    found = timeline(talk)
    assert typed(found) == [("Ann", 1, 3, "red kite"), ("Ann", 8, 9, "yes")]
    with pytest.raises(UsageError, match="its words are in the tier Ann - words"):
        found.turn(at(found, "red kite"), "Ben")
    found.write(at(found, "red kite"), text)
    assert [finding.code for finding in found.save().findings] == ["EDIT003"]
    saved = tierwork.read(path).tier("Ann - words")
    assert [(item.label, item.start, item.end) for item in saved if item.label] == [*words, ("yes", 8, 9)]
    assert typed(timeline(talk)) == typed(found)


@pytest.mark.parametrize("suffix", ["TextGrid", "eaf", "srt"])
def test_an_aligners_overlay_follows_a_correction_and_keeps_its_own_spellings(talk, fixes, suffix):
    transcript(talk, suffix)
    rows = [(0, 8, 9, "ooh"), (0, 9, 10, "i"), (0, 10, 11, "see")]
    tierwork.write(Annotation((tier("Ann - words", rows),), span=(0, 20)), fixes / "news.TextGrid")
    found = timeline(talk, fixes)
    found.write(at(found, "oh I see"), "oh I know")
    found.write(at(found, "so where was it"), "so what")
    found.save()
    assert exported(talk, fixes) == ["so what", "down by the river", "ooh I know"]
    assert typed(timeline(talk, fixes)) == typed(found)


def test_elan_words_without_times_follow_a_correction(talk):
    tiers = tier("utterances", SAID[2:]), Tier("words", "symbol", ("oh", "I", "see"))
    tierwork.write(Annotation(tiers, (Relation(0, 1, "covers", (0, 0, 0), (0, 1, 2)),)), talk / "news.eaf")
    found = timeline(talk)
    found.write(at(found, "oh I see"), "I do see it")
    found.save()
    assert exported(talk) == ["I do see it"]


def test_a_correction_adds_nothing_to_another_speakers_words(talk):
    said = [tier(f"tx@{row[0]}", [row], attrs={"speaker": row[0]}) for row in SAID[1:]]
    words = tier("words", [(0, 8, 9, "oh"), (0, 9, 11, "see")], attrs={"speaker": "Ann"})
    tierwork.write(Annotation((*said, words)), path := talk / "news.eaf")
    found = timeline(talk)
    found.write(at(found, "down by the river"), "down by the sea")
    found.save()
    assert tierwork.read(path).tier("words").labels == ("oh", "see")
    assert exported(talk) == ["down by the sea", "oh see"]


def test_words_stay_where_the_lines_hold_only_numbers(talk):
    tiers = tier("utterances", [(0, 1, 3, "u1")]), tier("words", [(0, 1, 2, "red"), (0, 2, 3, "kite")])
    tierwork.write(Annotation(tiers, span=(0, 20)), talk / "news.TextGrid")
    found = timeline(talk)
    found.write(at(found, "u1"), "u2")
    found.save()
    assert exported(talk) == ["red kite"]


def test_files_that_repeat_each_other_are_left_as_they_are(miniatures, fixes):
    def opened():
        return tierwork.open(miniatures["bits-us"], overlay=fixes).transcribe().timeline("US10010001")

    found = opened()
    with pytest.raises(UsageError, match="which the timeline cannot change"):
        found.write(next(n for n, line in enumerate(found.lines) if line.text), "nein")
    found.write(0, "ja - so")
    found.save()
    assert opened().lines[0].text == "ja - so"
    with pytest.raises(UsageError, match="another file repeats it"):
        tierwork.open(miniatures["bits-us"]).transcribe(in_place=True).timeline("US10010001")


@pytest.mark.parametrize("suffix", ["TextGrid", "eaf", "srt"])
def test_an_outside_change_is_merged_unless_it_is_to_the_same_line(talk, suffix):
    path = transcript(talk, suffix)
    found = timeline(talk)
    put(path, path.read_bytes().replace(b"river", b"old mill"))
    found.write(at(found, "oh I see"), "oh")
    found.write(found.add(14, 15, "Cy"), "bye")
    found.save()
    assert [text for *_, text in typed(timeline(talk))] == ["so where was it", "down by the old mill", "oh", "bye"]
    found.undo()
    found.save()
    assert [text for *_, text in typed(timeline(talk))] == ["so where was it", "down by the old mill", "oh I see"]
    changed = put(path, path.read_bytes().replace(b"I see", b"I do see")).read_bytes()
    found.write(at(found, "oh I see"), "ah")
    with pytest.raises(ConflictError, match=r"Yours: 'ah'\. On disk: 'oh I do see'"):
        found.save()
    assert path.read_bytes() == changed


def test_a_step_that_transcriber_cannot_hold_is_refused_when_it_is_taken(talk):
    put(
        talk / "news.trs",
        '<Trans><Speakers><Speaker id="a" name="Ann"/></Speakers><Episode>'
        '<Section type="report" startTime="0" endTime="20"><Turn speaker="a" startTime="0" endTime="20">'
        '<Sync time="0"/>so where<Sync time="5"/>was it<Sync time="9"/>then</Turn></Section></Episode></Trans>',
    )
    rng, found, taken = random.Random(0), timeline(talk), 0
    for _ in range(30):
        try:
            random_step(found, rng)()
        except UsageError:
            continue
        taken += 1
        found.save()
        assert typed(timeline(talk)) == typed(found)
    assert taken > 3


def test_a_conversion_to_elan_links_the_audio_that_there_is(talk, tmp_path):
    soundfile.write(talk / "news.flac", *soundfile.read(talk / "news.wav"))
    (talk / "news.wav").unlink()
    found = timeline(talk)
    found.write(1, "so, yes")
    found.save()
    tierwork.convert(talk, tmp_path / "all", to="elan")
    tierwork.convert(found.path, talk / "news.eaf")
    for path in (talk / "news.eaf", tmp_path / "all/news.eaf"):
        root = ElementTree.parse(path).getroot()
        assert (path.parent / root.find("*/MEDIA_DESCRIPTOR").get("RELATIVE_MEDIA_URL")).samefile(talk / "news.flac")
        assert "so, yes" in [value.text for value in root.iter("ANNOTATION_VALUE")]


def random_step(found, rng):
    n = rng.randrange(len(found.lines))
    line, name, time = found.lines[n], rng.choice(["Ann", "Ben", "Cy", "101"]), round(rng.uniform(0, 19), 2)
    inside = rng.uniform(line.start, line.end)
    return rng.choice(
        [
            *[lambda: found.write(n, rng.choice(["", "well - no", "yes it is so", "at 5 p.m."]))] * 3,
            lambda: found.mark(inside, offset=rng.randrange(6), line=n),
            lambda: found.move(n, line.start + rng.uniform(-1, 1)),
            lambda: found.stretch(n, line.start + rng.uniform(-1, 1), line.end + rng.uniform(-1, 1)),
            lambda: found.add(time, time + 1, name),
            lambda: found.turn(n, name),
            lambda: found.join(n),
            lambda: found.speaker(line.speaker, name=rng.choice([name, "Di"])),
        ]
    )


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("suffix", [None, "TextGrid", "eaf", "srt", "vtt"])
def test_any_steps_are_saved_and_can_be_undone(talk, fixes, suffix, seed):
    overlay, rng = fixes if seed % 2 else (), random.Random(seed)
    if suffix:
        transcript(talk, suffix)
    before = {path: path.read_bytes() for path in talk.glob("news.*")}
    found = timeline(talk, overlay)
    first, taken = typed(found), 0
    for _ in range(25):
        lines = found.lines
        try:
            random_step(found, rng)()
        except UsageError:
            assert found.lines == lines
            continue
        taken += 1
        found.save()
        assert typed(timeline(talk, overlay)) == typed(found)
    assert taken > 8
    while found.can_undo:
        found.undo()
    found.save()
    assert typed(timeline(talk, overlay)) == first
    assert {path: path.read_bytes() for path in talk.glob("news.*")} == before
