import random
import re
import subprocess

import pytest
from kit import grid, put, wav

from tierwork import diff


def counts(errors):
    return tuple(errors[key] for key in ("same", "substituted", "deleted", "inserted"))


def by_speaker(errors):
    return {each["speaker"].lower(): counts(each) for each in errors["speakers"]}


def sclite(reference, hypothesis):
    """By speaker, the words that are correct, substituted, deleted and inserted."""
    command = ["sctk", "sclite", "-r", reference, "stm", "-h", hypothesis, "ctm", "-o", "rsum", "stdout"]
    report = subprocess.run(command, capture_output=True, check=True, text=True).stdout
    lines = re.findall(r"\|\s*(\S+)\s*\|\s*\d+\s+\d+\s*\|\s*(\d+)\s+(\d+)\s+(\d+)\s+(\d+)", report)
    return {name: tuple(map(int, numbers)) for name, *numbers in lines if name != "Sum"}


def conversation(folder, seed, turns, vocabulary, slips):
    """An STM file, and a CTM file with errors, some of them between the turns."""
    rng, words = random.Random(seed), [f"w{n}" for n in range(vocabulary)]
    weights = [1 / rank for rank in range(1, vocabulary + 1)]
    stm, ctm, time = [], [], 0
    for _ in range(turns):
        said = rng.choices(words, weights, k=rng.randint(1, 20))
        stm.append(f"a 1 {rng.choice(['ann', 'bo'])} {time:.2f} {time + 0.3 * len(said):.2f} {' '.join(said)}\n")
        for word in [*said, None]:
            heard = rng.choices(words, weights, k=rng.randint(0, 2)) if rng.random() < slips else [word]
            ctm += [f"a 1 {time + 0.1 * n + 0.02:.2f} 0.08 {text.upper()}\n" for n, text in enumerate(heard) if text]
            time += 0.3
    return put(folder / "ref.stm", "".join(stm)), put(folder / "hyp.ctm", "".join(ctm))


@pytest.mark.full
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("vocabulary", "slips"), [(4, 0.8), (30, 0.5), (1000, 0.15)])
def test_the_counts_are_sclites(tmp_path, seed, vocabulary, slips):
    files = conversation(tmp_path, seed, 150, vocabulary, slips)
    assert by_speaker(diff(*files).word_errors) == sclite(*files)


@pytest.mark.full
def test_nists_example_with_two_channels_and_alternatives(samples, tmp_path):
    # Left out: tags after a semicolon, the hyphens of fragments, and all but the first of a CTM file's alternatives.
    marks = r"(?m)^;;.*\n|\\;|;\S*|(?<= )-|-(?=\s)|^.*<ALT_BEGIN>.*\n|^.*<ALT>(?s:.*?)<ALT_END>.*\n"
    files = [
        put(tmp_path / name.rpartition("/")[2], re.sub(marks, "", (samples / name).read_text()))
        for name in ("stm/sctk/lvc_ref.stm", "ctm/sctk/lvc_hyp.ctm")
    ]
    assert by_speaker(diff(*files).word_errors) == sclite(*files)


def test_errors_by_speaker_and_the_worst_utterances(tmp_path, run):
    put(tmp_path / "ref.stm", "a 1 Ann 0 2 Well, the red kite.\na 1 Bo 2 4 [laughter] Is it?\n")
    words = [(0, 0.5, "the"), (0.5, 1, "RED"), (1, 2, "kit"), (2, 2.5, "is"), (2.5, 3, "it"), (3, 4, "so")]
    grid(tmp_path / "hyp.TextGrid", {"words": words}, 4)
    errors = run("diff", "ref.stm", "hyp.TextGrid", "--json").json["word_errors"]
    assert (errors["words"], errors["wer"]) == (6, 0.5)
    assert by_speaker(errors) == {"ann": (2, 1, 1, 0), "bo": (2, 0, 0, 1)}
    assert [(each["start"], each["old"], each["new"]) for each in errors["worst"]] == [
        (0, "well the red kite", "the red kit"),
        (2, "is it", "is it so"),
    ]
    printed = run("diff", "ref.stm", "hyp.TextGrid").out
    assert re.search(r"\(all\) +6 +1 +1 +1 +50.0%", printed)
    assert "Ann, at 0.00 s: 2 errors in 4 words" in printed
    assert counts(diff(tmp_path / "hyp.TextGrid", tmp_path / "ref.stm").word_errors) == (4, 1, 1, 1)


def test_captions_that_are_cut_elsewhere(tmp_path):
    reference = put(tmp_path / "a.stm", "a 1 Ann 0 2 one two three\na 1 Bo 2 4 four five six\n")
    cues = "1\n00:00:00,000 --> 00:00:03,000\nOne, two, three. Four\n\n2\n00:00:03,000 --> 00:00:04,000\nfive sex\n"
    errors = diff(reference, put(tmp_path / "b.srt", cues)).word_errors
    assert by_speaker(errors) == {"ann": (3, 0, 0, 0), "bo": (2, 1, 0, 0)}


def test_overlapping_speech_against_words_without_speakers(tmp_path):
    reference = put(tmp_path / "a.stm", "a 1 Ann 0 6 i saw a red kite\na 1 Bo 2 4 oh a kite\n")
    heard = ["i", "saw", "oh", "a", "a", "kit", "red", "kite"]
    times = [0, 1, 2, 2.4, 2.8, 3.5, 4.5, 5]
    lines = "".join(f"a 1 {time} 0.3 {word}\n" for time, word in zip(times, heard, strict=True))
    errors = diff(reference, put(tmp_path / "b.ctm", lines)).word_errors
    assert by_speaker(errors) == {"ann": (5, 0, 0, 0), "bo": (2, 1, 0, 0)}


def test_alternatives_and_stretches_that_are_not_scored(tmp_path):
    text = "a 1 Ann 0 3 { um / uh } yes { sir / @ }\na 1 gap 3 5 IGNORE_TIME_SEGMENT_IN_SCORING\n"
    heard = put(tmp_path / "b.ctm", "a 1 0 1 uh\na 1 1 1 yes\na 1 3.5 1 what\n")
    assert by_speaker(diff(put(tmp_path / "a.stm", text), heard).word_errors) == {"ann": (2, 0, 0, 0)}


def test_transcripts_without_times(tmp_path):
    for side, text in (("old", "The red kite flew."), ("new", "the kite flew off")):
        wav(tmp_path / side / "a.wav")
        put(tmp_path / side / "a.txt", text)
    assert counts(diff(tmp_path / "old", tmp_path / "new").word_errors) == (3, 0, 1, 1)


def test_no_rate_without_words_on_both_sides(tmp_path):
    both = grid(tmp_path / "a.TextGrid", {"words": [(0, 1, "ja")], "phones": [(0, 1, "j")]})
    assert diff(both, grid(tmp_path / "b.TextGrid", {"phones": [(0, 1, "j")]})).word_errors is None
    assert diff(both, both, tier="phones").word_errors is None
    assert diff(both, grid(tmp_path / "c.TextGrid", {"words": [(0, 1, "")]})).word_errors["wer"] == 1


@pytest.mark.parametrize(
    ("tiers", "expected"),
    [
        ({"Ann - words": [(0, 1, "red"), (1, 2, "kit")]}, {"ann": (1, 1, 0, 0)}),
        ({"words": [(0, 1, "red"), (1, 2, "kit")]}, {"ann": (1, 1, 0, 0), "bo": (0, 0, 3, 0)}),
        ({"Bo": [(2, 4, "is it so")], "Ann": [(0, 2, "red kit")]}, {"ann": (1, 1, 0, 0), "bo": (3, 0, 0, 0)}),
    ],
)
def test_a_labelling_is_scored_for_the_speakers_that_it_has_tiers_for(tmp_path, tiers, expected):
    wav(tmp_path / "corpus/a.wav")
    grid(tmp_path / "corpus/a.TextGrid", {"Ann": [(0, 2, "Red kite.")], "Bo": [(2, 4, "Is it so?")]}, 4)
    grid(tmp_path / "second/a.TextGrid", tiers, 4)
    assert by_speaker(diff(tmp_path / "corpus", tmp_path / "second").word_errors) == expected
