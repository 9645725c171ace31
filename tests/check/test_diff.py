import random
import shutil
import subprocess
from functools import cache

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from kit import JA_NEIN, bits, grid, put, sphere, wav

import tierwork
from tierwork import diff
from tierwork.model.sequences import SequenceItem, aligned

WORDS = [(0, 0.2, ""), (0.2, 0.5, "grün"), (0.5, 0.8, "Haus"), (0.8, 1, "")]


def kinds(result):
    return sorted((change.what, change.how) for change in result.changes)


@pytest.fixture
def sides(tmp_path):
    return tmp_path / "old", tmp_path / "new"


def edits(old, new):
    pairs = list(aligned(*([SequenceItem(label, None) for label in side] for side in (old, new))))
    assert [i for i, _ in pairs if i is not None] == list(range(len(old)))
    assert [j for _, j in pairs if j is not None] == list(range(len(new)))
    return sum(i is None or j is None or old[i] != new[j] for i, j in pairs)


@given(st.text("abc", max_size=9), st.text("abc", max_size=9))
def test_alignment_takes_the_fewest_edits(old, new):
    @cache
    def distance(i, j):
        if not (i and j):
            return i + j
        return min(distance(i - 1, j) + 1, distance(i, j - 1) + 1, distance(i - 1, j - 1) + (old[i - 1] != new[j - 1]))

    assert edits(old, new) == distance(len(old), len(new))


def test_long_tiers_are_cut_where_they_agree():
    chance = random.Random(1)
    old = [str(chance.randrange(40)) for _ in range(4000)]
    new = ["x" if n % 100 == 50 else label for n, label in enumerate(old)][700:]
    assert edits(old, new) == 700 + 33
    assert edits(["a"] * 900, ["b"] * 700) == 900
    assert edits(["a"] * 900, ["a"] * 899) == 1


def test_recordings_added_removed_and_renamed(sides):
    old, new = sides
    for folder, takes in ((old, {"a": 0, "b": 1, "c": 2}), (new, {"A": 0, "d": 1, "e": 3})):
        for name, offset in takes.items():
            wav(folder / f"{name}.wav", offset=offset)
    result = diff(old, new)
    assert [(c.recording, c.how, c.new) for c in result.changes] == [
        ("e", "added", None),
        ("c", "removed", None),
        ("b", "renamed", "d"),
    ]
    assert result.summary == "4 recordings: 1 same, 1 only recoded, 1 added, 1 removed"


def test_another_speakers_take_is_another_recording(sides):
    for folder, speaker, offset in zip(sides, ("anna", "ben"), (1, 2), strict=True):
        wav(folder / "carl/one.wav")
        wav(folder / f"{speaker}/two.wav", offset=offset)
    assert kinds(diff(*sides)) == [("recording", "added"), ("recording", "removed")]


def test_other_forms_are_no_other_content(sides):
    old, new = sides
    for name in "ab":
        sphere(old / f"{name}.sph")
        wav(new / f"{name}.wav")
        text = grid(old / f"{name}.TextGrid", {"words": WORDS}).read_text("utf-8")
    put(new / "a.TextGrid", text.replace("\n", "\r\n").replace("ü", "u\u0308"), "utf-16")
    tierwork.convert(old / "b.TextGrid", new / "b.eaf")
    result = diff(old, new)
    assert kinds(result) == [("audio", "recoded")] * 2 + [("file", "converted"), ("file", "recoded")]
    assert result.same_content


@pytest.fixture(scope="module")
def speech(miniatures):
    return tierwork.open(miniatures["voa-czech"])["voa_cze_19990315"].audio(3, 5)


@pytest.mark.parametrize(
    ("name", "subtype"),
    [
        ("a.flac", "PCM_24"),
        ("a.wav", "ALAW"),
        ("a.wav", "ULAW"),
        ("a.wav", "PCM_U8"),
        ("a.wav", "FLOAT"),
        ("a.ogg", "VORBIS"),
    ],
)
def test_recoded_audio_is_told_from_edited_audio(sides, speech, name, subtype):
    (samples, rate), (old, new) = speech, sides
    soundfile.write(put(old / "a.wav", b""), samples, rate, "PCM_16")
    soundfile.write(put(new / name, b""), samples, rate, subtype)
    assert kinds(diff(old, new)) == [("audio", "recoded")]
    loudest, muted = int(np.argmax(samples)), samples.copy()
    muted[loudest - 800 : loudest + 800] = 0
    soundfile.write(new / name, muted, rate, subtype)
    [change] = diff(old, new).changes
    assert change.how == "changed"
    assert change.time == pytest.approx((loudest - 800) / rate, abs=0.07)


@pytest.mark.full
@pytest.mark.parametrize(
    "options", ["-ar 8000 b.wav", "-ar 44100 b.flac", "-ar 8000 -c:a pcm_alaw b.wav", "-b:a 64k b.mp3"]
)
def test_audio_that_ffmpeg_recoded(tmp_path, speech, options):
    soundfile.write(tmp_path / "a.wav", *speech)
    subprocess.run(["ffmpeg", "-v", "error", "-i", "a.wav", *options.split()], cwd=tmp_path, check=True)
    recoded = tmp_path / options.split()[-1]
    assert kinds(diff(tmp_path / "a.wav", recoded)) == [("audio", "recoded")]
    soundfile.write(tmp_path / "a.wav", speech[0][::-1], speech[1])
    assert kinds(diff(tmp_path / "a.wav", recoded)) == [("audio", "changed")]


def test_one_sample_of_one_channel(sides):
    for side in sides:
        bits(side)
    room = sides[1] / "DATA/US10010001_2.wav"
    room.write_bytes(room.read_bytes()[:-2] + b"\0\0")
    [change] = diff(*sides).changes
    assert (change.name, change.time) == ("room", 7999 / 8000)
    assert "in 1 sample " in change.message


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("1 nein", "1 neun", ("label", "changed", "ORT", "nein", "neun")),
        ("799 1 n\nSAP: 4000 1599", "800 1 n\nSAP: 4001 1598", ("boundary", "changed", "SAP", 0.5, 0.500125)),
        ("799 1 n\nSAP: 4000 1599 1 aI", "2399 1 n", ("label", "removed", "SAP", "aI", None)),
        ("3200 799 1 n", "3200 799 0 n", ("link", "changed", "SAP", "nein", "ja")),
        ("PRM: 4800", "PRM: 4880", ("boundary", "changed", "PRM", 0.6, 0.61)),
        ("PRM: 4800 H*L\n", "", ("tier", "removed", "PRM", None, None)),
    ],
)
def test_one_edit_is_one_change(sides, before, after, expected):
    bits(sides[0])
    bits(sides[1], body=JA_NEIN.replace(before, after))
    assert [(c.what, c.how, c.name, c.old, c.new) for c in diff(*sides).changes] == [expected]


def test_a_repeat_that_was_edited_alone(sides):
    for side, label in zip(sides, "ab", strict=True):
        grid(bits(side).with_suffix(".TextGrid"), {"SAP": [(0, 1, label)]})
    assert [change.message for change in diff(*sides).changes] == [
        "SAP: 'a' → 'b' at 0 s, in US10010001.TextGrid alone"
    ]


def test_lexica_and_tables(sides):
    for side, lexicon, age in zip(
        sides, ("ja\tja:\nnein\tnaIn\nso\tzo:\n", "nein\tnaIn\nja\tja\nda\tda:\n"), (30, 31), strict=True
    ):
        bits(side)
        put(side / "DOC/LEXICON.TBL", lexicon)
        put(side / "DOC/SPRK.TBL", f"SES2001\tW\t{age}\tA. Name\n")
    assert [(c.what, c.how, c.key, c.old, c.new) for c in diff(*sides).changes] == [
        ("lexicon", "changed", "ja", "ja:", "ja"),
        ("lexicon", "removed", "so", "zo:", None),
        ("lexicon", "added", "da", None, "da:"),
        ("table", "changed", "SES2001", "age=30", "age=31"),
    ]


def test_an_entry_that_one_volume_has_lost(sides):
    for side in sides:
        bits(side / "DVD1")
        for volume in ("DVD1", "DVD2"):
            put(side / volume / "DOC/LEXICON.TBL", "ja\tja:\nnein\tnaIn\n")
    put(sides[1] / "DVD2/DOC/LEXICON.TBL", "ja\tja:\n")
    assert kinds(diff(*sides)) == [("lexicon", "changed")]


def test_agreement_with_an_aligner(sides, run):
    old, new = sides
    bits(old)
    bits(old, "US10010002")
    phones = [
        (0, 0.105, ""),
        (0.105, 0.215, "j"),
        (0.215, 0.43, "a:"),
        (0.43, 0.56, "m"),
        (0.56, 0.7, "aI"),
        (0.7, 0.8, "n"),
        (0.8, 1, ""),
    ]
    grid(new / "US10010001.TextGrid", {"phones": phones})
    result = run("diff", old, new, "--json").json
    [tier] = result["agreement"]
    assert (tier["old_tier"], tier["new_tier"], result["recordings"]["not_compared"]) == ("SAP", "phones", 1)
    # Five of 25 pairs are equal by chance.
    assert tier["labels"] == {"same": 4, "substituted": 1, "deleted": 0, "inserted": 0, "agreement": 0.8, "kappa": 0.75}
    assert tier["boundaries"]["within_ms"] == {"10": 3 / 6, "20": 4 / 6, "50": 5 / 6}
    assert tier["boundaries"]["bias_ms"] == pytest.approx(110 / 6)
    assert {"old": "n", "new": "m", "count": 1} in tier["confusions"]
    assert diff(new, old).agreement[0]["boundaries"]["bias_ms"] == pytest.approx(-110 / 6)
    assert "83.3%" in run("diff", old, new, "--strict", status=1).out


def test_a_labellings_tier_finds_its_namesake_or_else_its_role(sides):
    old, new = sides
    bits(old)
    bits(old, "US10010002", JA_NEIN + "MAU: 0 7999 0 j\n")
    for name in ("US10010001", "US10010002"):
        grid(new / f"{name}.TextGrid", {"MAU": [(0, 1, "j")]})
    assert [(t["old_tier"], t["new_tier"]) for t in diff(old, new).agreement] == [("SAP", "MAU"), ("MAU", "MAU")]


def test_a_labelling_in_folders_of_its_own(sides):
    old, new = sides
    wav(old / "takes/a.wav")
    grid(old / "takes/a.TextGrid", {"words": WORDS})
    grid(new / "second/a.TextGrid", {"words": WORDS[:2]})
    assert kinds(diff(old, new)) == [("label", "removed")]


def test_chosen_tiers_of_two_files(tmp_path):
    one = grid(tmp_path / "anna.TextGrid", {"A": WORDS, "other": WORDS})
    two = grid(tmp_path / "ben.TextGrid", {"B": [(0, 0.2, ""), (0.2, 0.52, "grün"), (0.52, 0.8, "Haus"), (0.8, 1, "")]})
    [tier] = diff(one, two, tier="A=B").agreement
    assert tier["boundaries"]["within_ms"] == {"10": 2 / 3, "20": 1, "50": 1}
    with pytest.raises(tierwork.UsageError, match="the tiers C on both sides"):
        diff(one, two, tier="C")


def test_a_damaged_file_is_a_finding_and_the_rest_is_compared(sides, run):
    for side, label in zip(sides, "xy", strict=True):
        for name in "ab":
            wav(side / f"{name}.wav")
            grid(side / f"{name}.TextGrid", {"words": [(0, 1, label)]})
    put(sides[1] / "a.wav", b"RIFF")
    result = run("diff", *sides, "--json", status=1).json
    assert [finding["path"] for finding in result["findings"]] == [str(sides[1] / "a.wav")]
    assert result["agreement"][0]["labels"]["substituted"] == 2
    (sides[0].parent / "empty").mkdir()
    assert "no recording" in run("diff", sides[0], "empty", status=2).err


@pytest.mark.full
@pytest.mark.parametrize("layout", ["bits-us", "taxi", "voa-czech", "cslu-stories"])
@pytest.mark.parametrize("target", ["textgrid", "emudb"])
def test_an_export_changes_no_label(miniatures, tmp_path, layout, target):
    tierwork.open(miniatures[layout]).export(tmp_path / "out", to=target)
    result = diff(miniatures[layout], tmp_path / "out", jobs=2)
    assert result.agreement
    assert result.word_errors["errors"] == 0
    assert [c for c in result.changes if c.is_content and (c.what, c.how) != ("audio", "removed") and c.recording] == []


def test_emurs_conversion_of_partitur_files_says_the_same(samples, reference):
    result = diff(samples / "bpf/emuR-ae", reference / "aeBPF_emuDB")
    assert (result.changes, result.recordings["same"]) == ((), 7)
    assert {tier["new_tier"] for tier in result.agreement} == {"ORT", "KAN", "TRN", "MAU"}


def test_a_copy_is_the_same(miniatures, tmp_path):
    result = diff(miniatures["taxi"], shutil.copytree(miniatures["taxi"], tmp_path / "copy"))
    assert (result.changes, result.recordings["same"]) == ((), 22)


def test_the_manual(manual):
    assert "4 recordings: 4 only recoded" in manual("guides/diff.md")[1].out


def test_another_speaker_in_a_header_is_a_change(tmp_path):
    for side, header in (("old", "LHD: Partitur 1.2\nSPN: 1001"), ("new", "LHD: Partitur 1.3\nSPN: 1003")):
        put(tmp_path / side / "a.par", f"{header}\nSAM: 8000\nLBD:\nORT: 0 ja\n")
    result = tierwork.diff(tmp_path / "old", tmp_path / "new")
    assert [(c.what, c.name, c.old, c.new) for c in result.changes] == [("attribute", "SPN", "1001", "1003")]
    assert not result.same_content


def test_a_document_that_changed_on_one_volume_only(sides):
    for side in sides:
        for number in (1, 2):
            bits(side / f"DVD{number}", f"US100{number}0001")
            put(side / f"DVD{number}/README", "one\n")
    assert kinds(diff(*sides)) == []
    put(sides[1] / "DVD1/README", "two\n")
    assert kinds(diff(*sides)) == [("document", "changed")]
