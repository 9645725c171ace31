"""Who spoke, from tier names, participants, headers and diarisations; and what overlays do to that."""

import random
from itertools import count

import numpy as np
import pytest
import soundfile

import tierwork
from tierwork.corpus.utterances import utterances_of
from tierwork.phonetics.markup import render

SECONDS = 20
ANN = [(0.5, 3.0, "Where were you born?"), (9.0, 11.0, "And then, what?")]
BO = [(2.5, 8.5, "In a small town, by the sea."), (11.5, 15.0, "We moved.")]


def said(**turns):
    """Each speaker's turns as `heard` gives them."""
    rows = sorted((start, speaker, text) for speaker, its in turns.items() for start, _, text in its)
    return [(speaker, text) for _, speaker, text in rows]


def heard(root, id="talk", **options):
    utterances = utterances_of(tierwork.open(root, **options)._opened.reader(id))
    return [(each.speaker, render(each.tokens, "plain")) for each in utterances if each.has_words]


def hits(root, query, **options):
    return sorted(tierwork.open(root, **options).find(query).table.select("speaker", "label").rows(), key=str)


def codes(root, **options):
    return [finding["code"] for finding in tierwork.open(root, **options).info()["findings"]]


def audio(folder, name="talk", channels=1):
    folder.mkdir(parents=True, exist_ok=True)
    noise = np.random.default_rng(0).normal(0, 0.05, (SECONDS * 8000, channels))
    soundfile.write(folder / f"{name}.wav", noise, 8000)
    return folder


def grid(folder, tiers, name="talk"):
    """A short TextGrid, as Praat writes it, with the gaps filled."""
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", 0, SECONDS, "<exists>", len(tiers)]
    for tier, items in tiers.items():
        rows, done = [], 0
        for start, end, label in [*items, (SECONDS, SECONDS, "")]:
            rows += [row for row in ((done, start, ""), (start, end, label)) if row[0] < row[1]]
            done = end
        lines += ['"IntervalTier"', f'"{tier}"', 0, SECONDS, len(rows)]
        lines += [cell for start, end, label in rows for cell in (start, end, '"' + label.replace('"', '""') + '"')]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{name}.TextGrid").write_text("\n".join(map(str, lines)) + "\n", encoding="utf-8")
    return folder


def eaf(folder, *tiers):
    """Each tier is a name, a participant, a parent and items: timed ones, or a label or a list for each parent."""
    ids, body, times, numbers = {}, "", set(), count()
    for name, participant, parent, items in tiers:
        kind = "timed" if parent is None else "parts" if isinstance(items[0], list) else "same"
        body += f'<TIER TIER_ID="{name}" LINGUISTIC_TYPE_REF="{kind}"'
        body += f' PARTICIPANT="{participant}"' * bool(participant) + f' PARENT_REF="{parent}"' * bool(parent) + ">"
        ids[name] = []
        for position, item in enumerate(items):
            for place, label in enumerate(item if kind == "parts" else [item[2] if kind == "timed" else item]):
                if kind == "timed":
                    start, end = (round(1000 * time) for time in item[:2])
                    times |= {start, end}
                    tag, refs = "ALIGNABLE_ANNOTATION", f'TIME_SLOT_REF1="t{start}" TIME_SLOT_REF2="t{end}"'
                else:
                    tag, refs = "REF_ANNOTATION", f'ANNOTATION_REF="{ids[parent][position]}"'
                    refs += f' PREVIOUS_ANNOTATION="{ids[name][-1]}"' if place else ""
                ids[name].append(f"a{next(numbers)}")
                body += f'<ANNOTATION><{tag} ANNOTATION_ID="{ids[name][-1]}" {refs}>'
                body += f"<ANNOTATION_VALUE>{label}</ANNOTATION_VALUE></{tag}></ANNOTATION>"
        body += "</TIER>"
    slots = "".join(f'<TIME_SLOT TIME_SLOT_ID="t{time}" TIME_VALUE="{time}"/>' for time in sorted(times))
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "talk.eaf").write_text(
        f'<ANNOTATION_DOCUMENT FORMAT="3.0"><HEADER/><TIME_ORDER>{slots}</TIME_ORDER>{body}'
        '<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="timed" TIME_ALIGNABLE="true"/>'
        '<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="same" CONSTRAINTS="Symbolic_Association"/>'
        '<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="parts" CONSTRAINTS="Symbolic_Subdivision"/></ANNOTATION_DOCUMENT>',
        encoding="utf-8",
    )
    return folder


def texts(turns):
    return [text for *_, text in turns]


def numbered(turns):
    return [(start, end, f"talk.{n:03}") for n, (start, end, _) in enumerate(turns)]


def aligned(turns):
    """Bare words in lower case, evenly spaced in their turns."""
    rows = []
    for start, end, text in turns:
        words = [word.strip('.,?!"').lower() for word in text.split()]
        edges = np.linspace(start, end, len(words) + 1).round(4).tolist()
        rows += zip(edges, edges[1:], words, strict=False)
    return rows


def words_of(**turns):
    return sorted(((speaker, word) for speaker, its in turns.items() for *_, word in aligned(its)), key=str)


STYLES = ["{}", "{} - utterances", "{} - words", "tx@{}", "{}_Transcription-txt-en", "{}_phrase-txt-qaa-x-abc"]


@pytest.mark.parametrize("second", STYLES)
@pytest.mark.parametrize("first", STYLES)
def test_speakers_tiers_are_one_role_in_any_mix_of_styles(tmp_path, first, second):
    grid(tmp_path, {first.format("Ann"): ANN, second.format("Bo"): BO})
    assert heard(tmp_path) == said(Ann=ANN, Bo=BO)


@pytest.mark.parametrize(
    "others",
    [
        {"Bo": [(1.0, 1.3, "mhm"), (9.5, 9.8, "yeah"), (10.0, 10.4, "uh-huh")]},
        {"Bo": [(4.0, 4.5, "Paris"), (12.0, 12.5, "nothing")]},
        {"Bo": BO, "Cy": [(8.0, 9.4, "Was it far?"), (16.0, 18.0, "So did we.")]},
        {"Bo": [(0.9, 3.6, "I was born in May."), (9.4, 11.5, "Not much at all.")]},
        {"Bo": [(4.0, 6.0, "私は東京で生まれました")]},
    ],
    ids=["back-channels", "one-word answers", "three speakers", "much overlap", "no blanks"],
)
def test_bare_names_are_speakers_where_the_tiers_take_turns(tmp_path, others):
    extra = {
        "notes": [(16.0, 19.0, "the phone rings here")],
        "Geräusche": [(5.0, 6.0, "[door]")],
        "Ann-en": [(start, end, "some other words") for start, end, _ in ANN],
        "Wort": aligned(ANN),
    }
    grid(tmp_path, {"Ann": ANN, **others, **extra})
    assert heard(tmp_path) == said(Ann=ANN, **others)
    assert codes(tmp_path) == []
    assert sorted(tierwork.open(tmp_path).speakers) == ["Ann", *others]


def test_a_lone_tier_of_text_holds_utterances_and_names_nobody(tmp_path):
    grid(tmp_path / "f1", {"ortho": ANN, "comments": BO})
    assert heard(tmp_path, "f1/talk") == said(f1=ANN)


def test_tiers_of_single_labels_are_no_speakers(tmp_path):
    grid(tmp_path, {"vowel": [(1, 2, "a"), (5, 6, "i")], "closure": [(3, 4, "p")]})
    assert (heard(tmp_path), codes(tmp_path), list(tierwork.open(tmp_path).speakers)) == ([], [], [])


@pytest.mark.parametrize("shift", [0, 0.1])
def test_a_text_and_its_translation_are_refused_until_a_role_is_named(tmp_path, run, shift):
    spanish = [(start + shift, end, "otras palabras más") for start, end, _ in ANN]
    root = grid(audio(tmp_path / "c"), {"English": ANN, "Spanish": spanish})
    grid(audio(root, "other"), {"Ann": ANN, "Bo": BO}, "other")
    (finding,) = tierwork.open(root).info()["findings"]
    assert (finding["code"], finding["severity"]) == ("REC006", "error")
    assert "--role utterances=English --role utterances=Spanish" in finding["message"]
    assert (heard(root), heard(root, "other")) == ([], said(Ann=ANN, Bo=BO))
    assert heard(root, role={"utterances": "English"}) == [(None, text) for text in texts(ANN)]
    both = run(
        "find", "utterances =~ .", root, "--role", "utterances=English", "--role", "utterances=Spanish", "--json"
    )
    assert {hit["speaker"] for hit in both.json} == {"English", "Spanish"}


def test_a_tier_that_is_named_as_a_translation_leaves_no_doubt(tmp_path):
    grid(tmp_path, {"Kalam": ANN, "free translation": [(start, end, "other words") for start, end, _ in ANN]})
    assert (heard(tmp_path), codes(tmp_path)) == ([(None, text) for text in texts(ANN)], [])


def test_labels_within_turns_are_passed_over_with_a_warning(tmp_path):
    grid(tmp_path, {"Ann": ANN, "Bo": BO, "target": [(3.2, 3.6, "VOT")]})
    assert (heard(tmp_path), codes(tmp_path)) == (said(Ann=ANN, Bo=BO), ["REC007"])


@pytest.mark.parametrize(("channels", "found"), [(2, []), (1, ["REC006"])])
def test_two_people_may_say_the_same_at_once_on_two_channels(tmp_path, channels, found):
    grid(audio(tmp_path, channels=channels), {"Ann": ANN, "Bo": ANN})
    assert (heard(tmp_path), codes(tmp_path)) == ([] if found else said(Ann=ANN, Bo=ANN), found)


def test_a_participant_beats_the_name_and_reaches_all_of_their_tiers(tmp_path):
    eaf(
        tmp_path,
        ("ref@A", "Ann", None, numbered(ANN)),
        ("tx@A", None, "ref@A", texts(ANN)),
        ("free", None, "tx@A", ["wo", "was"]),
        ("gesture@A", None, None, [(1, 2, "point")]),
        ("ref@Bo", "unknown", None, numbered(BO)),
        ("tx@Bo", None, "ref@Bo", texts(BO)),
        ("ft@Bo", None, "ref@Bo", ["am Meer", "fort"]),
    )
    assert heard(tmp_path) == said(Ann=ANN, Bo=BO)
    speakers = [{item.speaker for item in tier} for tier in tierwork.open(tmp_path)["talk"].annotation.tiers]
    assert speakers == [{"Ann"}] * 4 + [{"Bo"}] * 3
    assert list(tierwork.open(tmp_path).speakers) == ["Ann", "Bo"]


def test_participants_name_the_speakers_of_tiers_of_any_name(tmp_path):
    eaf(tmp_path, ("Q", "Ann", None, ANN), ("Q-de", "Ann", "Q", ["wo denn", "was denn"]), ("R", "Bo", None, BO))
    assert heard(tmp_path) == said(Ann=ANN, Bo=BO)


@pytest.mark.parametrize(("top", "row"), [("ref@{}", "tx@{}"), ("{}_phrase-segnum-en", "{}_word-txt-xx")])
def test_a_row_of_words_is_cut_at_the_tier_above_it(tmp_path, top, row):
    tiers = []
    for name, turns in (("Ann", ANN), ("Bo", BO)):
        tiers += [(top.format(name), None, None, numbered(turns))]
        tiers += [(row.format(name), None, top.format(name), [text.split() for text in texts(turns)])]
    root = eaf(tmp_path / "c", *tiers)
    tierwork.open(root).info(write_layout=tmp_path / "saved.toml")
    assert heard(root) == heard(root, layout=tmp_path / "saved.toml") == said(Ann=ANN, Bo=BO)


def test_text_that_is_not_yet_divided_into_words_is_kept(tmp_path):
    words = [[word.strip() for word in ANN[0][2].split()]]
    eaf(tmp_path, ("tx@Ann", None, None, ANN), ("words@Ann", None, "tx@Ann", words), ("tx@Bo", None, None, BO))
    assert heard(tmp_path) == said(Ann=ANN, Bo=BO)
    assert len(hits(tmp_path, "words =~ .")) == len(aligned(ANN + BO))


def test_words_alone_make_utterances_from_pause_to_pause(tmp_path):
    grid(tmp_path, {"Ann - words": aligned(ANN), "words@Bo": aligned(BO)})
    bare = [(speaker, " ".join(word for *_, word in aligned([(0, 1, text)]))) for speaker, text in said(Ann=ANN, Bo=BO)]
    assert heard(tmp_path) == bare
    found = tierwork.open(tmp_path).find("utterances =~ .").table
    assert sorted(found.select("start", "end").rows()) == sorted(turn[:2] for turn in ANN + BO)


def test_a_tier_of_everyones_words_does_not_double_the_speakers_tiers(tmp_path):
    grid(tmp_path, {"words": aligned([ANN[0], BO[1]]), "Ann - words": aligned(ANN[:1]), "Bo - words": aligned(BO[1:])})
    assert hits(tmp_path, "words =~ .") == words_of(Ann=ANN[:1], Bo=BO[1:])


def phones(words):
    return [(start, end, word[0]) for start, end, word in words]


def by_speaker(**turns):
    tiers = {}
    for name, its in turns.items():
        tiers |= {f"{name} - words": aligned(its), f"{name} - phones": phones(aligned(its))}
    return tiers


@pytest.mark.parametrize("style", STYLES)
def test_utterances_and_their_punctuation_survive_an_aligners_overlay(tmp_path, style):
    root = grid(audio(tmp_path / "c/session"), {style.format("Ann"): ANN, style.format("Bo"): BO}).parent
    overlay = grid(tmp_path / "o", by_speaker(ann=ANN, Bo=BO))
    assert heard(root, "session/talk", overlay=overlay) == said(Ann=ANN, Bo=BO)
    assert hits(root, "words =~ .", overlay=overlay) == words_of(Ann=ANN, Bo=BO)
    corpus = tierwork.open(root, overlay=overlay)
    assert list(corpus.speakers) == ["Ann", "Bo"]
    assert [f for f in corpus.check().findings if f.severity == "error"] == []


def test_a_released_layout_of_bare_names_takes_no_aligners_tier_for_a_speaker(tmp_path):
    root, overlay = grid(tmp_path / "c", {"Ann": ANN, "Bo": BO}), grid(tmp_path / "o", by_speaker(Ann=ANN, Bo=BO))
    (tmp_path / "own.toml").write_text(
        'version = 1\nname = "own"\nid = "{path}"\n[roles]\nutterances = "{speaker}"\n'
        '[[annotations]]\nmatch = "{path}.TextGrid"\n'
    )
    assert heard(root, overlay=overlay, layout=tmp_path / "own.toml") == said(Ann=ANN, Bo=BO)


def test_an_overlay_for_one_speaker_leaves_the_others_words(tmp_path):
    root = grid(tmp_path / "c", {"Ann": ANN, "Bo": BO})
    assert heard(root, overlay=grid(tmp_path / "o", by_speaker(Ann=ANN))) == said(Ann=ANN, Bo=BO)


def test_a_later_alignment_replaces_an_earlier_one_of_other_tier_names(tmp_path):
    root = grid(tmp_path / "c", {"Ann": ANN, "Bo": BO})
    old = grid(tmp_path / "old", {"words": aligned([*ANN, BO[1]]), "Bo - words": aligned(BO[:1])})
    new = grid(tmp_path / "new", by_speaker(Ann=ANN, Bo=BO))
    correction = grid(tmp_path / "correction", {"words": aligned([*ANN, BO[1]])})
    for overlays in ([old], [old, new], [new, old], [old, correction]):
        assert hits(root, "words =~ .", overlay=overlays) == words_of(Ann=ANN, Bo=BO)


def test_a_word_that_an_overlay_corrects_stays_corrected(tmp_path):
    root = grid(tmp_path / "c", {"utterances": [(1, 6, 'A well-known "cat", Zyx said.')]})
    words = [(1 + n / 2, 1.5 + n / 2, word) for n, word in enumerate(["a", "well", "known", "hat", "<unk>", "said"])]
    assert heard(root, overlay=grid(tmp_path / "o", {"words": words})) == [(None, 'A well-known "hat", Zyx said.')]


@pytest.mark.parametrize("seed", range(25))
def test_words_of_mixed_tiers_go_to_their_own_speakers(tmp_path, seed):
    """The first release put each utterance on the first free tier, whoever spoke it."""
    chance, turns = random.Random(seed), {}
    for name in ("Ann", "Bo", "Cy"):
        edges = sorted(edge / 10 for edge in chance.sample(range(1, 10 * SECONDS), 6))
        sentences = (" ".join(chance.choices(["so", "we", "yes", "no"], k=chance.randint(1, 6))) for _ in range(3))
        turns[name] = [(a, b, f"{text}.") for a, b, text in zip(edges[::2], edges[1::2], sentences, strict=True)]
    tiers = {}
    for turn, name in sorted((turn, who) for who in turns for turn in turns[who]):
        free = "words" if tiers.get("words", [(0, 0)])[-1][1] <= turn[0] else f"{name} - words"
        tiers.setdefault(free, []).extend(aligned([turn]))
    root = grid(tmp_path / "c", {f"{name} - utterances": its for name, its in turns.items()})
    overlay = grid(tmp_path / "o", tiers)
    assert sorted(heard(root, overlay=overlay)) == sorted(said(**turns))
    assert hits(root, "words =~ .", overlay=overlay) == words_of(**turns)


@pytest.mark.parametrize(
    ("stated", "options", "speaker"),
    [("TIS", {}, "TIS"), ("unknown", {}, "f1"), ("?", {}, "f1"), ("TIS", {"pattern": "{speaker}"}, "talk")],
)
def test_a_partitur_header_beats_a_folder_unless_it_is_a_placeholder(tmp_path, stated, options, speaker):
    (tmp_path / "f1").mkdir()
    (tmp_path / "f1/talk.par").write_text(f"LHD: Partitur 1.3\nSAM: 8000\nSPN: {stated}\nLBD:\nORT: 0 ja\n")
    assert hits(tmp_path, "words =~ .", **options) == [(speaker, "ja")]
    assert list(tierwork.open(tmp_path, **options).speakers) == [speaker]


@pytest.mark.parametrize("tier", ["utterances", "words"])
def test_a_diarisation_gives_its_speakers_to_a_transcript_that_has_none(tmp_path, tier):
    turns = [ANN[0], (3.2, 8.5, BO[0][2]), ANN[1]]
    grid(tmp_path / "day1", {tier: turns if tier == "utterances" else aligned(turns)})
    rows = (("Ann", 0.4, 2.7), ("Bo", 3.0, 5.6), ("Ann", 5.0, 0.2), ("Ann", 8.9, 2.0))
    lines = (f"SPEAKER talk 1 {start} {length} <NA> <NA> {name} <NA> <NA>\n" for name, start, length in rows)
    (tmp_path / "day1/talk.rttm").write_text("".join(lines))
    assert [speaker for speaker, _ in heard(tmp_path, "day1/talk")] == ["Ann", "Bo", "Ann"]
    assert [speaker for speaker, _ in hits(tmp_path, "words =~ .")] == ["Ann"] * 7 + ["Bo"] * 7


@pytest.mark.parametrize("cue", ["<v {}>{}", "{}: {}"])
def test_captions_speakers_reach_utterances_and_aligned_words(tmp_path, cue):
    rows = sorted((turn, name) for name, turns in (("Ann", ANN), ("Bo", BO)) for turn in turns)
    cues = (f"00:{start:06.3f} --> 00:{end:06.3f}\n{cue.format(name, text)}\n\n" for (start, end, text), name in rows)
    (tmp_path / "c").mkdir()
    (tmp_path / "c/talk.vtt").write_text("WEBVTT\n\n" + "".join(cues))
    overlay = grid(tmp_path / "o", by_speaker(Ann=ANN, Bo=BO))
    assert heard(tmp_path / "c") == heard(tmp_path / "c", overlay=overlay) == said(Ann=ANN, Bo=BO)


def test_chosen_roles_are_searched_and_saved(tmp_path, run):
    root = grid(tmp_path / "c", {"Ann says": ANN, "Bo says": BO, "Laut {1}": [(1, 2, "a")], "sentence": ANN})
    flags = ["--role", "utterances={speaker} says", "--role", "phones=Laut {1}"]
    assert {hit["speaker"] for hit in run("find", "words =~ .", root, "--json").json} == {"sentence", "Bo says"}
    run("info", root, *flags, "--write-layout", "saved.toml")
    for opening in (flags, ["--layout", "saved.toml"]):
        assert {hit["speaker"] for hit in run("find", "words =~ .", root, *opening, "--json").json} == {"Ann", "Bo"}
        assert len(run("find", "phones =~ .", root, *opening, "--json").json) == 1


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("speech=Ann", "there is no role 'speech'; choose from utterances, words"),
        ("utterances=Anne", "there is no tier 'Anne'; choose from Ann, Bo"),
        ("Ann", "as in utterances=TIER"),
    ],
)
def test_a_wrong_role_or_tier_is_named(tmp_path, run, flag, message):
    root = grid(tmp_path / "c", {"Ann": ANN, "Bo": BO})
    assert message in " ".join(run("info", root, "--role", flag, status=2).err.split())


def test_info_says_what_names_the_speakers(tmp_path, run):
    grid(tmp_path / "c/day1", {"Ann": ANN, "Bo": BO})
    grid(tmp_path / "c/cy", {"utterances": ANN})
    sources = run("info", "c", "--json").json["speaker_sources"]
    assert sources == {"folders": ["cy"], "tier names": ["Ann", "Bo"]}
    assert "From tier names: Ann, Bo" in run("info", "c").out


def test_real_files_of_the_montreal_forced_aligner_and_of_elan(samples):
    for path, speakers in (
        ("textgrid/MFA/michaelandsickmichael.TextGrid", {"michael", "sickmichael"}),
        ("eaf/poio-api/example.eaf", {"K", "W"}),
        ("eaf/speach/test.eaf", {"P001"}),
    ):
        assert {speaker for speaker, _ in hits(samples / path, "utterances =~ .")} == speakers


def test_check_accepts_an_aligners_mark_for_a_word_that_it_cannot_pronounce(tmp_path):
    words = aligned(ANN)
    grid(audio(tmp_path), {"Ann - words": words, "Ann - phones": [(*words[0][:2], "spn"), *phones(words[1:])]})
    assert "TIM014" not in [finding.code for finding in tierwork.open(tmp_path).check().findings]


def test_a_realignment_without_speakers_takes_them_from_the_words_that_it_replaces(tmp_path):
    root = grid(tmp_path / "c", by_speaker(Ann=ANN, Bo=BO))
    in_a_row = [(n, n + 1, word) for n, (*_, word) in enumerate(sorted(aligned(ANN + BO)))]
    assert hits(root, "words =~ .", overlay=grid(tmp_path / "o", {"words": in_a_row})) == words_of(Ann=ANN, Bo=BO)


def test_a_note_of_the_same_name_does_not_displace_the_speakers_tiers(tmp_path):
    grid(audio(tmp_path), {"Ann": ANN, "Bo": BO})
    (tmp_path / "talk.txt").write_text("Recorded in the kitchen.")
    assert heard(tmp_path) == said(Ann=ANN, Bo=BO)
    grid(tmp_path, {"target": ANN[:1]})
    assert heard(tmp_path) == [(None, "Recorded in the kitchen.")]


@pytest.mark.parametrize("name", ["sentence", "text", "transcript"])
@pytest.mark.parametrize("is_chosen", [False, True])
def test_a_tier_with_a_roles_name_may_take_turns_with_another(tmp_path, name, is_chosen):
    grid(audio(tmp_path), {name: ANN, "Bo": BO})
    role = {"utterances": [name, "Bo"]} if is_chosen else None
    assert heard(tmp_path, role=role) == said(**{name: ANN, "Bo": BO})


@pytest.mark.parametrize("name", ["sentence", "transcript"])
def test_a_tier_with_a_roles_name_is_read_alone_beside_a_loose_translation(tmp_path, name):
    grid(audio(tmp_path), {name: ANN, "French": [(start + 0.4, end + 0.4, "et puis quoi") for start, end, _ in ANN]})
    assert heard(tmp_path) == [(None, text) for *_, text in ANN]
    assert codes(tmp_path) == []


def test_one_translation_of_both_speakers_and_the_transcribers_name_are_no_speech(tmp_path):
    later = [(4.0, 8.5, "In a small town."), BO[1]]
    french = [(start, end, "et puis quoi") for start, end, _ in sorted(ANN + later)]
    grid(audio(tmp_path), {"French": french, "Ann": ANN, "Bo": later, "Transcriber": [(0, 20, "Cy Young")]})
    assert heard(tmp_path) == said(Ann=ANN, Bo=later)


def test_both_readings_of_two_tiers_keep_the_other_speaker(tmp_path):
    grid(audio(tmp_path), {"Ann": ANN, "French": [(start, end, "et puis quoi") for start, end, _ in ANN], "Bo": BO})
    [finding] = tierwork.open(tmp_path).info()["findings"]
    assert finding["message"].count("--role utterances=Bo") == 2


@pytest.mark.parametrize("name", ["Tone", "Kan"])
def test_a_speaker_may_have_the_name_of_a_tier_of_tones_or_pronunciations(tmp_path, name):
    grid(audio(tmp_path), {"Ann": ANN, name: BO})
    assert heard(tmp_path) == said(**{"Ann": ANN, name: BO})


def test_a_split_warns_of_letters_that_name_speakers_in_several_recordings(tmp_path):
    for name in ("one", "two"):
        grid(audio(tmp_path / "corpus", name), {"A": ANN, "B": BO}, name)
    report = tierwork.open(tmp_path / "corpus").export(tmp_path / "out", to="huggingface", split=(50, 0, 50))
    assert [finding.message[:8] for finding in report.findings if finding.code == "EXP004"] == ["A, B may"]
