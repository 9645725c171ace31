"""Turns from Python: a new call, TAXI itself, and a folder of audio."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st
from kit import grid, put, wav

import tierwork
from tierwork.base.errors import ConflictError, UsageError, WriteError
from tierwork.corpus.layout.expectations import TextExpectations
from tierwork.transcribe.marks import MARKERS, Rules


def work(root, author="first", overlay=()):
    return tierwork.open(root, overlay=overlay).transcribe(in_place=not overlay, author=author)


def labels(corpus, id):
    return {tier.name: list(tier.labels) for tier in corpus[id].annotation.tiers if len(tier)}


def faults(corpus):
    return {(f.code, f.recording) for f in corpus.check().findings if f.severity != "note"}


def contents(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


@pytest.mark.parametrize("in_place", [True, False])
def test_a_new_call_gets_taxis_table(calls, fixes, in_place):
    before, corpus = contents(calls), tierwork.open(calls, overlay=fixes)
    typing = corpus.transcribe(in_place=in_place, author="first")
    assert typing.turns()["id"].to_list() == ["0001DP01", "0001CL02", "0001DP03"]
    typing.usable("0001dp01", " [spk] gru\u0308ß\n Gott ", "hello")
    typing.garbage("0001CL02", "meta-talk")

    table = (calls if in_place else fixes) / "doc/TRANS.TXT"
    assert table.read_bytes().decode() == "0001DP01;usable;[spk] grüß Gott;hello\n0001CL02;garbage;;\n"
    assert in_place or contents(calls) == before
    for each in (corpus, tierwork.open(calls, overlay=fixes)):
        assert each.find("words =~ .*").table["label"].to_list() == ["grüß", "Gott"]
        assert each["0001CL02"].attrs["validation"] == "garbage"
        assert len(each.tables["transcripts"]) == 2
        assert each.transcribe().turns().rows()[1:] == [
            ("0001CL02", "garbage", None, None, "meta-talk", "first", None),
            ("0001DP03", *[None] * 6),
        ]
    assert corpus.journal()["tier"].to_list() == ["validation", "transcript", "translation", "validation", "reason"]


def test_validation_is_a_second_persons_and_lapses_with_a_change(calls):
    first = work(calls)
    with pytest.raises(UsageError, match="nothing to validate"):
        first.validate("0001DP01")
    first.usable("0001DP01", "guten Tak", "hello")
    with pytest.raises(UsageError, match="someone else must"):
        work(calls, "First").validate("0001DP01")
    work(calls, "second").validate("0001DP01", "guten Tag")
    turn = first.turn("0001DP01")
    assert (*turn.texts, turn.transcriber, turn.validator) == ("usable", "guten Tag", "hello", "first", "second")
    put(calls / "doc/TRANS.TXT", "0001DP01;usable;guten Abend;hello\n")
    assert first.turn("0001DP01").validator == ""


def test_people_share_a_table_but_not_a_turn(calls):
    first, second = work(calls), work(calls, "second")
    first.usable("0001DP01", "ja", "yes")
    second.usable("0001CL02", "no", "nein")
    with pytest.raises(ConflictError, match="0001DP01 was changed by someone else"):
        second.garbage("0001DP01", "empty")
    assert (calls / "doc/TRANS.TXT").read_text() == "0001DP01;usable;ja;yes\n0001CL02;usable;no;nein\n"
    second.turn("0001DP01")
    second.garbage("0001DP01", "empty")
    assert (calls / "doc/TRANS.TXT").read_text() == "0001DP01;garbage;;\n0001CL02;usable;no;nein\n"


def test_saves_at_the_same_moment_lose_no_row(calls):
    ids = ["0001DP01", "0001CL02", "0001DP03"]

    def type_on(id, typing):
        for word in "abcdefgh":
            typing.usable(id, word, "x")

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(type_on, ids, [work(calls) for _ in ids]))
    assert sorted((calls / "doc/TRANS.TXT").read_text().split()) == sorted(f"{id};usable;h;x" for id in ids)


@pytest.mark.parametrize(
    ("before", "encoding", "after"),
    [
        (
            "# ours\r\n\r\n0001DP01;garbage\r\n0001CL02;usable;no;nö",
            "cp1252",
            "# ours\r\n\r\n0001DP01;usable;ja;yes\r\n0001CL02;usable;no;nö\r\n",
        ),
        (
            "Turn\tValidation\tTranslation\tTranscript\n0001CL02\tusable\tnö\tno\n",
            "utf-16",
            "Turn\tValidation\tTranslation\tTranscript\n0001CL02\tusable\tnö\tno\n0001DP01\tusable\tyes\tja\n",
        ),
        (
            "0001CL02;garbage;;\n0001DP0;usable;torn\n",
            "utf-8-sig",
            "0001CL02;garbage;;\n0001DP0;usable;torn\n0001DP01;usable;ja;yes\n",
        ),
        ("", "utf-8", "0001DP01;usable;ja;yes\n"),
    ],
)
def test_only_the_turns_line_changes(calls, before, encoding, after):
    table = put(calls / "doc/TRANS.TXT", before, encoding)
    work(calls).usable("0001DP01", "ja", "yes")
    assert table.read_bytes().decode() == after


def test_what_is_refused_leaves_no_trace(calls):
    typing, before = work(calls), contents(calls)
    for text, error, message in [
        ("[fill] ja", UsageError, r"did you mean \[fil]"),
        (" ", UsageError, "without words is garbage"),
        ("ja\u200b", UsageError, r"U\+200B"),
        ("a " * 20_000, UsageError, "20,000 characters"),
    ]:
        with pytest.raises(error, match=message):
            typing.usable("0001DP01", text, "yes")
    with pytest.raises(WriteError, match="take ; out"):
        typing.usable("0001DP01", "ja; nein", "yes", strict=False)
    with pytest.raises(UsageError, match="say why"):
        typing.garbage("0001DP01", " ")
    assert contents(calls) == before


def test_faults_are_those_that_check_would_find(calls):
    typing = work(calls)
    for transcript, translation, is_faulty in [
        ("[spk] [fil] ** *Haupt*bahn ~chen tschü~ geht's U-Bahn", "it's well-known", True),
        ("[spk] [fil] ** *Bahn ~chen tschü~ geht's U-Bahn", "it's well-known", False),
        ("[cough] ja", "yes", True),
        ("[spk ja", "yes", True),
        ("um 5", "at five", True),
        ("ja.", "yes", True),
        ("ja", "[fil] yes", True),
    ]:
        typing.usable("0001DP01", transcript, translation, strict=False)
        found = {code for code, _ in faults(tierwork.open(calls))} & {"LAB004", "LAB005", "LAB006", "LAB007"}
        assert (
            bool(typing.faults(transcript) + typing.faults(translation, translation=True)) == bool(found) == is_faulty
        )


@pytest.mark.parametrize("convention", MARKERS)
@given(text=st.text("ab5 \n*~[]<>{}()%+.,'é😀", max_size=25))
def test_pieces_spell_the_text_and_markers_are_no_faults(convention, text):
    rules = Rules(convention, TextExpectations())
    assert "".join(piece.text for piece in rules.pieces(text)) == text
    assert rules.faults(" ".join(MARKERS[convention]).replace("…", "word")) == []


@pytest.fixture
def taxi(miniatures, tmp_path):
    return shutil.copytree(miniatures["taxi"], tmp_path / "taxi")


@pytest.mark.parametrize("in_place", [True, False])
def test_taxis_partitur_and_emudb_follow_the_transcript(taxi, fixes, in_place):
    corpus = tierwork.open(taxi, overlay=fixes)
    typing, before = corpus.transcribe(in_place=in_place), faults(corpus)
    old, other = labels(corpus, "0011DP01"), labels(corpus, "0011DP03")
    words = [old["ORT"][0], other["ORT"][-1], "[fil]", old["ORT"][-1]]
    translation = old["translation"][0].split()[0]
    for text, noises in [
        (f"[sta] {words[0]} [int] {' '.join(words[1:])} [spk]", ["[sta]", "[int]", "[spk]"]),
        (" ".join(words), None),
    ]:
        assert typing.usable("0011DP01", text, translation).findings == ()
        again = tierwork.open(taxi, overlay=fixes)
        new = labels(again, "0011DP01")
        assert (new["ORT"], new.get("NOI"), new["TLN"], new["transcript"]) == (words, noises, [translation], [text])
        assert new["KAN"] == [old["KAN"][0], other["KAN"][-1], "QE:", old["KAN"][-1]]
        assert faults(again) == before
        if noises:
            [par] = (taxi if in_place else fixes).rglob("0011DP01.par")
            text = par.read_text().replace("\t", " ")
            assert "NOI: -1;0 [sta]\nNOI: 0;1 [int]\nNOI: 3;4 [spk]\n" in text
            assert "TLN: 0,1,2,3 DE>EN" in text

    [finding] = typing.garbage("0011DP01", "noise only").findings
    assert (finding.code, labels(tierwork.open(taxi, overlay=fixes), "0011DP01")) == ("EDIT003", {})
    typing.usable("0011DP01", words[0], translation)
    assert labels(tierwork.open(taxi, overlay=fixes), "0011DP01")["ORT"] == words[:1]


@pytest.mark.parametrize("reopen", [True, False])
def test_an_overlay_can_take_away_the_last_noise_and_give_it_back(miniatures, fixes, reopen):
    corpus = tierwork.open(miniatures["taxi"], overlay=fixes)
    for text, noises in [("good", None), ("good [int]", ["[int]"]), ("[sta] good", ["[sta]"]), ("morning", None)]:
        corpus.transcribe().usable("0011CL02", text)
        again = tierwork.open(miniatures["taxi"], overlay=fixes)
        for each in (corpus, again):
            assert labels(each, "0011CL02").get("NOI") == noises
            assert labels(each, "0011CL02")["ORT"] == [word for word in text.split() if "[" not in word]
        corpus = again if reopen else corpus


def test_a_transcript_that_the_signal_view_saved_is_kept_in_step(calls, fixes):
    put(calls / "doc/TRANS.TXT", "0001DP01;usable;ja;yes\n")
    draft = tierwork.open(calls, overlay=fixes).edit("0001DP01")
    draft.relabel("transcript", 0, "jawohl")
    draft.save()
    typing = work(calls, overlay=fixes)
    assert typing.turn("0001DP01").transcript == "jawohl"
    typing.usable("0001DP01", "nein")
    assert labels(tierwork.open(calls, overlay=fixes), "0001DP01") == {"transcript": ["nein"], "translation": ["yes"]}


@pytest.mark.parametrize("in_place", [True, False])
def test_a_folder_gets_text_files(clips, fixes, in_place):
    put(clips / "anna/two.lab", "old words\n")
    corpus = tierwork.open(clips, overlay=fixes)
    typing, other = (each.transcribe(in_place=in_place) for each in (corpus, tierwork.open(clips, overlay=fixes)))
    typing.usable("anna/one", "Hello; 5 [noise] times.")
    typing.usable("anna/two", "new words", "neue Wörter")
    typing.usable("ben/one", "wrong")
    typing.garbage("ben/one", "empty")
    home = clips if in_place else fixes
    assert [(home / name).read_text() for name in ("anna/one.txt", "anna/two.lab", "ben/one.txt")] == [
        "Hello; 5 [noise] times.\n",
        "new words\n",
        "",
    ]
    for each in (corpus, tierwork.open(clips, overlay=fixes)):
        assert labels(each, "anna/two") == {"transcript": ["new words"], "translation": ["neue Wörter"]}
        assert each.transcribe().turns()["validation"].to_list() == ["usable", "usable", "garbage"]
    for id in ("anna/one", "anna/two"):
        with pytest.raises(ConflictError):
            other.usable(id, "mine")


def test_folders_by_kind_keep_their_ids(tmp_path):
    for name in ("a", "b"):
        wav(tmp_path / f"set/wav/{name}.wav")
    grid(tmp_path / "set/TextGrid/a.TextGrid", {"words": [(0, 1, "old")]})
    typing = work(tmp_path / "set")
    assert [finding.code for finding in typing.usable("a", "new").findings] == ["EDIT003"]
    typing.usable("b", "yes", "ja")
    assert labels(tierwork.open(tmp_path / "set"), "b") == {"transcript": ["yes"], "translation": ["ja"]}


@pytest.mark.parametrize("place", ["in place", "overlay", "aligned in the overlay"])
@pytest.mark.parametrize("suffix", ["TextGrid", "eaf", "json"])
def test_aligned_words_follow_a_corrected_turn(tmp_path, fixes, place, suffix):
    wav(tmp_path / "set/a.wav")
    put(tmp_path / "set/a.txt", "Red kites fly high.\n")
    words = [(0, 0.2, "red"), (0.2, 0.4, "kites"), (0.4, 0.6, "fly"), (0.6, 0.8, "high"), (0.8, 1, "")]
    tiers = {"utterances": [(0, 1, "Red kites fly high.")], "words": words, "phones": [(0, 0.2, "r"), (0.2, 1, "k")]}
    grid(tmp_path / "aligned.TextGrid", tiers)
    home = fixes if place == "aligned in the overlay" else tmp_path / "set"
    tierwork.convert(tmp_path / "aligned.TextGrid", home / f"a.{suffix}")
    original, overlay = contents(tmp_path / "set"), () if place == "in place" else fixes
    corpus = tierwork.open(tmp_path / "set", overlay=overlay)

    [finding] = corpus.transcribe(in_place=not overlay).usable("a", "Red kits high up.").findings
    assert (finding.code, "times are estimates" in finding.message) == ("EDIT003", True)
    for each in (corpus, tierwork.open(tmp_path / "set", overlay=overlay)):
        found = [(word.start, word.end, word.label) for word in each["a"].annotation.tier("words") if word.label]
        assert found == [(0, 0.2, "red"), (0.2, 0.4, "kits"), (0.6, 0.8, "high"), (0.8, 1, "up")]
        assert (labels(each, "a")["utterances"], labels(each, "a")["phones"]) == (["Red kits high up."], ["r", "k"])
        assert (len(each.find("words == kits")), len(each.find("words == kites"))) == (1, 0)
    assert '"kites"' in ((overlay or home) / ".tierwork-journal.jsonl").read_text()
    assert place == "in place" or contents(tmp_path / "set") == original


def test_a_file_that_is_no_annotation_is_not_replaced(clips):
    settings = put(clips / "anna/one.json", '{"gain": 3}')
    with pytest.raises(WriteError, match="in the way"):
        work(clips).usable("anna/one", "yes", "ja")
    with pytest.raises(WriteError, match="not its folder"):
        work(clips / "ben/one.wav").usable("one", "yes")
    assert (settings.read_text(), list(clips.rglob("*.txt"))) == ('{"gain": 3}', [])


def test_the_manual(manual, tmp_path):
    manual("guides/transcribing.md")
    assert (tmp_path / "typed/doc/TRANS.TXT").read_text().startswith("0011DP03;usable;[spk] gern wie viele Personen;")
    chunks = tierwork.read(next((tmp_path / "lines").rglob("voa_cze_19990315.*"))).tier("chunk")
    assert chunks.labels[:2] == ("Dobrý večer ,", "%er vítáme vás .")
