import json
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import pytest
from kit import put

import tierwork
from tierwork import Annotation, ConflictError, Tier, UsageError, WriteError
from tierwork.edit.journal import Change, ItemState, stale

BITS = "US10010001"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def rows(tier):
    return [(item.label, item.start, item.end) for item in tier if item.label]


def test_edits_need_a_place(miniatures):
    with pytest.raises(UsageError, match=r"--overlay.*--in-place"):
        tierwork.open(miniatures["bits-us"]).edit(BITS)


@pytest.mark.parametrize("in_place", [False, True])
def test_repeats_stay_in_step_and_the_next_search_sees_the_edit(copy, fixes, in_place):
    root = copy("bits-us", BITS)
    before, corpus = contents(root), tierwork.open(root, overlay=[] if in_place else fixes)
    assert not len(corpus.find("SAP == ZZ"))
    draft = corpus.edit(BITS, in_place=in_place)
    draft.insert("SAP", draft.annotation.tier("SAP")[5].start + 0.01, "ZZ")
    draft.relabel("ORT", 1, "späten")
    draft.delete("PRM", 0)
    assert draft.save().counts["files"] == 3
    assert len(corpus.find("[SAP == ZZ ^ ORT == späten]")) == 1
    assert (contents(root) == before) != in_place
    read = {path.suffix: tierwork.read(path) for path in (root if in_place else fixes).rglob(f"{BITS}.*")}
    assert [tier.name for tier in read[".TextGrid"].tiers] == ["phonemes", "prosody"]
    for name, own in (("SAP", "phonemes"), ("PRM", "prosody")):
        assert rows(read[".par"].tier(name)) == rows(read[".TextGrid"].tier(own)) == rows(read[".ags"].tier(name))
    assert read[".ags"].tier("ORT").labels[1] == "späten"


def test_a_bundle_follows_its_partitur_and_a_table_s_tier_goes_to_json(over, fixes):
    draft = over("taxi").edit("0011CL02")
    draft.relabel("ORT", 1, "evening")
    draft.relabel("KAN", 1, "i:vnIN")
    draft.relabel("translation", 0, "guten Abend")
    draft.save()
    word = tierwork.read(next(fixes.rglob("*_annot.json"))).tier("ORT")[1]
    assert (word.label, word.attrs["KAN"]) == ("evening", "i:vnIN")
    assert over("taxi")["0011CL02"].annotation.tier("translation").labels == ("guten Abend",)


def test_an_overlay_s_own_file_keeps_its_tiers(tmp_path, fixes):
    def tier(name):
        return Tier(name, "interval", ("a",), (0.0,), (1.0,))

    tierwork.write(Annotation([tier("notes"), tier("words")]), tmp_path / "own" / "anna" / "take.TextGrid")
    tierwork.write(Annotation([replace(tier("words"), labels=("b",))]), fixes / "anna" / "take.TextGrid")
    draft = tierwork.open(tmp_path / "own", overlay=fixes).edit("anna/take")
    draft.relabel("notes", 0, "c")
    draft.save()
    tiers = tierwork.open(tmp_path / "own", overlay=fixes)["anna/take"].tiers
    assert {tier.name: tier.labels for tier in tiers} == {"notes": ("c",), "words": ("b",)}


def test_a_repeat_that_was_corrected_outside_is_never_overwritten(copy):
    root = copy("bits-us", BITS)
    draft = tierwork.open(root).edit(BITS, in_place=True)
    draft.relabel("SAP", 2, "ZZ")
    repeat, label = next(root.rglob("*.TextGrid")), draft.annotation.tier("SAP").labels[6]
    repeat.write_bytes(outside := repeat.read_bytes().replace(f'"{label}"'.encode(), b'"YY"', 1))
    assert [(finding.code, finding.path) for finding in draft.save().findings] == [("EDIT002", str(repeat))]
    assert repeat.read_bytes() == outside
    assert tierwork.read(next(root.rglob("*.ags"))).tier("SAP").labels[2] == "ZZ"


def test_the_second_of_two_drafts_does_not_replace_the_first_s_save(over, fixes):
    one, other, third = (over("bits-us").edit(BITS) for _ in range(3))
    one.relabel("SAP", 2, "XX")
    other.relabel("SAP", 3, "YY")
    third.relabel("SAP", 3, "ZZ")
    one.save()
    assert not other.save().findings
    with pytest.raises(ConflictError, match=r"SAP at .* Yours: 'ZZ'. On disk: 'YY'"):
        third.save()
    assert over("bits-us")[BITS].annotation.tier("SAP").labels[2:4] == ("XX", "YY")
    assert tierwork.read(next(fixes.rglob("*.TextGrid"))).tiers[0].labels[2:4] == ("XX", "YY")


def test_undoing_several_saves_gives_every_file_its_bytes_and_its_mode(copy):
    root = copy("bits-us", BITS)
    next(root.rglob("*.par")).chmod(0o640)
    before, draft = contents(root), tierwork.open(root).edit(BITS, in_place=True)
    draft.relabel("SAP", 2, "ZZ")
    draft.save()
    draft.delete("SAP", 5, "end")
    draft.save()
    for _ in range(2):
        draft.undo()
        draft.save()
    assert {path: path.read_bytes() for path in before} == before
    assert sys.platform == "win32" or next(root.rglob("*.par")).stat().st_mode & 0o777 == 0o640


def grid_in(encoding, path, label):
    tierwork.write(Annotation([Tier("words", "interval", (label, "b"), (0.0, 1.0), (1.0, 2.0))]), path)
    path.write_bytes(data := path.read_text(encoding="utf-8").encode(encoding))
    return data


def test_a_file_becomes_unicode_only_if_that_is_allowed(tmp_path):
    before = grid_in("iso-8859-2", path := tmp_path / "x.TextGrid", "řeč")
    draft = tierwork.open(tmp_path, encoding="iso-8859-2").edit("x", in_place=True)
    draft.relabel("words", 1, "ʃ")
    with pytest.raises(tierwork.NeedsUnicodeError, match="unicode=True"):
        draft.save()
    assert path.read_bytes() == before
    draft.save(unicode=True)
    draft.relabel("words", 1, "ʒ")
    draft.save()
    assert tierwork.read(path).tiers[0].labels == ("řeč", "ʒ")
    draft.undo()
    draft.undo()
    draft.save()
    assert path.read_bytes() == before


def test_a_file_whose_encoding_was_guessed_is_never_recoded(tmp_path):
    before = grid_in("windows-1251", path := tmp_path / "x.TextGrid", "речь")
    draft = tierwork.open(tmp_path).edit("x", in_place=True)
    draft.relabel("words", 1, "ʃ")
    with pytest.raises(WriteError, match="--encoding"):
        draft.save(unicode=True)
    draft.relabel("words", 1, "c")
    draft.save()
    assert path.read_bytes() == before.replace(b'"b"', b'"c"')


def test_a_label_is_corrected_in_a_file_that_is_cut_short(tmp_path):
    whole = grid_in("utf-8", path := tmp_path / "x.TextGrid", "a")
    path.write_bytes(damaged := whole[: whole.rindex(b"xmax")])
    draft = tierwork.open(tmp_path).edit("x", in_place=True)
    draft.relabel("words", 0, "c")
    draft.save()
    assert path.read_bytes() == damaged.replace(b'"a"', b'"c"')


@pytest.mark.parametrize("length", [0, 3000])
def test_a_strict_draft_refuses_by_name_what_partitur_cannot_hold(tmp_path, length):
    rows = (f"ORT: {n} w{n}\nMAU: {n * 100} 99 {n} p{n}\n" for n in range(length + 3))
    put(tmp_path / "x.par", "LHD: Partitur 1.3\nSAM: 1000\nLBD:\n" + "".join(rows))
    draft = tierwork.open(tmp_path).edit("x", in_place=True)
    draft.strict = True
    with pytest.raises(UsageError, match="relabelling 'p1' in MAU is refused"):
        draft.relabel("MAU", 1, "two\nlines")
    assert not draft.can_undo
    draft.insert("MAU", 0.15)  # As the viewer does it: first the boundary, and then its label.
    draft.relabel("MAU", 2, "q")
    draft.save()


def test_a_released_journal_on_captions_leaves_fresh_hits_alone():
    was, now = ([ItemState(f"Bo: your {word}", 1.0, 2.0)] for word in ("dark", "park"))
    change = Change(1, datetime.now(UTC), "a", "a", "utterances", was, now)
    assert stale([change], [("a", "your park", 1.0, 2.0), ("a", "your dark", 1.0, 2.0)]) == [False, True]


def test_what_the_format_cannot_hold_is_refused(over, fixes):
    draft = over("bits-us").edit(BITS)
    draft.relabel("SAP", 2, "two\nlines")
    with pytest.raises(WriteError, match="partitur cannot hold SAP"):
        draft.save()
    assert not contents(fixes)


def test_a_failed_write_leaves_every_file_as_it_was(copy, monkeypatch):
    root = copy("bits-us", BITS)
    draft, before = tierwork.open(root).edit(BITS, in_place=True), contents(root)
    draft.relabel("SAP", 2, "a:")
    write = Path.write_bytes

    def full_disk(path, data):
        if b"ooTextFile" in data:
            raise OSError(28, "No space left on device")
        return write(path, data)

    monkeypatch.setattr(Path, "write_bytes", full_disk)
    with pytest.raises(WriteError, match="No space"):
        draft.save()
    assert contents(root) == before


def test_the_journal_says_who_changed_what_and_which_rows_are_stale(over, miniatures, fixes, run):
    corpus = over("bits-us")
    run(
        "find",
        "phones =~ .* & recording.sentence == 0001 & speaker.id == 1001",
        miniatures["bits-us"],
        "-o",
        "hits.csv",
    )
    draft = corpus.edit(BITS, author="second pass")
    phones = draft.annotation.tier("SAP")
    draft.move("SAP", 5, "end", phones.ends[5] + 0.005)
    draft.relabel("SAP", 10, "ZZ")
    draft.save()
    journal = corpus.journal().select("author", "tier", "before", "after").rows()
    assert journal[1] == ("second pass", "SAP", phones.labels[10], "ZZ")
    assert corpus.journal()["moved"].to_list() == [pytest.approx(0.005, abs=1e-4), None]
    found = run("journal", miniatures["bits-us"], "--overlay", fixes, "--stale", "hits.csv", "--json").json
    assert [row["start"] for row in found] == [phones.starts[n] for n in (5, 6, 10)]
    assert not len(corpus.stale(corpus.find("phones =~ .*").table))
    draft.undo()
    draft.save()
    assert len(corpus.stale("hits.csv")) == 2
    assert "3 changes" in run("journal", miniatures["bits-us"], "--overlay", fixes).out


def test_a_journal_of_version_1_opens_and_a_torn_line_hides_nothing(over, fixes):
    journal = Path(shutil.copy(Path(__file__).parents[1] / "stored/journal-1.jsonl", fixes / ".tierwork-journal.jsonl"))
    journal.write_bytes(journal.read_bytes() + b'{"version":1,"ti')
    draft = over("bits-us").edit(BITS)
    draft.relabel("SAP", 2, "ZZ")
    draft.save()
    assert over("bits-us").journal()["after"].to_list() == ["a:", "ZZ"]
    journal.write_text('{"version": 2}\n')
    with pytest.raises(tierwork.ReadError, match="newer"):
        over("bits-us").journal()


def test_corrections_made_in_praat_come_back_with_their_links(copy, fixes, tmp_path):
    parselmouth = pytest.importorskip("parselmouth")
    corpus = tierwork.open(copy("bits-us", BITS), overlay=fixes)
    corpus.export(tmp_path / "out", to="textgrid")
    draft, path = corpus.edit(BITS), str(tmp_path / "out" / f"{BITS}.TextGrid")
    assert draft.merge(path) == []
    assert not draft.changed
    words, phones = draft.annotation.tier("ORT"), draft.annotation.tier("SAP")
    grid, call, later = parselmouth.read(path), parselmouth.praat.call, phones.ends[phones.starts.index(words.ends[0])]
    call(grid, "Insert boundary", 3, words.ends[2] - 0.01)
    call(grid, "Set interval text", 3, phones.ends.index(words.ends[2]) + 2, "h")
    call(grid, "Remove boundary at time", 1, words.ends[0])
    call(grid, "Insert boundary", 1, later)
    for number, label in ((2, "im"), (3, words.labels[1])):
        call(grid, "Set interval text", 1, number, label)
    call(grid, "Insert point tier", 5, "remarks")
    grid.save_as_binary_file(path)
    assert [finding.message for finding in draft.merge(path)] == ["the recording has no tier remarks"]
    draft.save()
    assert len(corpus.find(f"[SAP == h ^ ORT == {words.labels[2]}]")) == 1
    saved = corpus[BITS].annotation.tier("ORT")
    assert rows(saved)[:2] == [("im", words.starts[0], later), (words.labels[1], later, words.ends[1])]
    assert rows(saved)[2:] == rows(words)[2:]


@pytest.mark.parametrize(
    ("layout", "id", "old", "new", "query"),
    [
        ("taxi", "0011CL02", "morning", "evening", "[ORT == good -> ORT == evening]"),
        ("voa-czech", "voa_cze_19990315", "Dobrý večer", "Hezký nový den", "[words == nový -> words == den]"),
    ],
)
def test_untimed_words_corrected_in_a_textgrid_come_back(over, tmp_path, layout, id, old, new, query):
    corpus, path = over(layout), tmp_path / "corrected.TextGrid"
    tierwork.write(corpus[id].annotation, path)
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    draft = corpus.edit(id)
    assert draft.merge(path) == []
    draft.save()
    assert corpus.find(query).table["recording"].to_list() == [id]


def test_the_ae_database_keeps_its_links_in_place(samples, tmp_path):
    root = shutil.copytree(next((samples / "emudb/emuR-ae").rglob("*_DBconfig.json")).parent, tmp_path / "ae")
    for path in [root, *root.rglob("*")]:
        path.chmod(0o755)
    corpus = tierwork.open(root)
    id = next(iter(corpus)).id
    draft, words = corpus.edit(id, in_place=True), rows(corpus[id].annotation.tier("Word"))
    draft.insert("Phonetic", words[0][2] - 0.01, "H")
    draft.save()
    again = tierwork.open(root)[id]
    assert rows(again.annotation.tier("Word")) == words
    assert rows(again.annotation.tier("Phonetic")) == rows(draft.annotation.tier("Phonetic"))
    assert not again.findings


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize(
    ("layout", "id", "name"),
    [("bits-us", BITS, "PRM"), ("taxi", "0011CL02", "TLN"), ("voa-czech", "voa_cze_19990315", "comment")],
)
def test_a_tier_s_last_item_stays_deleted_until_that_is_undone(copy, fixes, layout, id, name, in_place):
    def on_disk():
        tiers = tierwork.open(root, layout=layout, overlay=overlay)[id].annotation.tiers
        return {tier.name: tier.labels for tier in tiers if len(tier) and tier.name != "story"}

    root, overlay = copy(layout, id), [] if in_place else fixes
    before, draft = on_disk(), tierwork.open(root, layout=layout, overlay=overlay).edit(id, in_place=in_place)
    for _ in before[name]:
        draft.delete(name, 0)
    assert not draft.save().losses
    assert on_disk() == {other: labels for other, labels in before.items() if other != name}
    while draft.can_undo:
        draft.undo()
    draft.save()
    assert on_disk() == before


def test_a_turn_is_split_inside_a_chunk(over):
    draft = over("voa-czech").edit("voa_cze_19990315")
    chunk, tokens = draft.annotation.tier("chunk")[0], draft.annotation.tier("token").labels
    draft.insert("turn", time := round(chunk.start + 0.5, 3), "Host")
    draft.save()
    saved = over("voa-czech")["voa_cze_19990315"].annotation
    assert (saved.tier("turn")[1].label, saved.tier("turn")[1].start) == ("Host", time)
    assert rows(saved.tier("chunk"))[0] == (chunk.label, chunk.start, time)
    assert saved.tier("token").labels == tokens


def test_a_dangling_link_stays_on_its_line(tmp_path, fixes):
    text = "LHD: Partitur 1.3\nSAM: 1000\nLBD:\nORT: 0 ab\nMAU: 0 99 0 a\nMAU: 100 99 7 b\nMAU: 200 99 0 c\n"
    put(tmp_path / "own/x.par", text)
    draft = tierwork.open(tmp_path / "own", overlay=fixes).edit("x")
    draft.delete("MAU", 0)
    draft.save()
    assert re.findall(r"MAU.*[ \t](.*)[ \t](.*)", (fixes / "x.par").read_text()) == [("7", "b"), ("0", "c")]


def test_a_bundle_s_unknown_keys_stay_with_their_item(tmp_path):
    items = [{"id": n, "samplePoint": 10 * n, "labels": [{"name": "T", "value": f"t{n}"}]} for n in (1, 2, 3)]
    items[1]["note"] = "unsure"
    bundle = {"name": "x", "sampleRate": 1000, "levels": [{"name": "T", "type": "EVENT", "items": items}], "links": []}
    path = put(tmp_path / "own/x_annot.json", json.dumps(bundle))
    draft = tierwork.open(tmp_path / "own").edit("x", in_place=True)
    draft.delete("T", 0)
    draft.save()
    assert json.loads(path.read_text())["levels"][0]["items"] == items[1:]


@pytest.mark.parametrize(("word", "links"), [(0, "0;1"), (1, "0;1"), (2, "1;2")])
def test_a_noise_keeps_its_place_when_a_word_beside_it_goes(tmp_path, word, links):
    words = "".join(f"ORT: {n} {label}\n" for n, label in enumerate("abcd"))
    path = put(tmp_path / "x.par", f"LHD: Partitur 1.3\nSAM: 1000\nLBD:\n{words}NOI: 1;2 [int]\n")
    draft = tierwork.open(tmp_path).edit("x", in_place=True)
    draft.delete("ORT", word)
    draft.save()
    assert path.read_text().splitlines()[-1].split() == ["NOI:", links, "[int]"]


@pytest.mark.parametrize(
    "step",
    [
        lambda draft: draft.delete("turn", 0),
        lambda draft: draft.relabel("turn", 0, ""),
        lambda draft: draft.relabel("section", 0, "news"),
        lambda draft: draft.relabel("token", 0, "two words"),
        lambda draft: draft.move("turn", 0, "end", draft.annotation.tier("turn").ends[0] - 0.05, alone=True),
    ],
)
def test_what_utf_cannot_hold_is_refused_on_saving_or_if_strict_at_once(over, fixes, step):
    step(draft := over("voa-czech").edit("voa_cze_19990315"))
    with pytest.raises(WriteError):
        draft.save()
    assert contents(fixes) == {}
    draft.undo()
    draft.strict = True
    with pytest.raises(UsageError, match=r"ing '.+' in \w+ is refused.*In UTF"):
        step(draft)
    assert not draft.changed


def test_a_program_may_pass_through_what_utf_cannot_hold(over):
    draft = over("voa-czech").edit("voa_cze_19990315")
    turns, chunks = draft.annotation.tier("turn"), draft.annotation.tier("chunk")
    draft.delete("chunk", chunks.ends.index(turns.ends[0]), "end")  # This chunk lies in two turns, until they join.
    draft.delete("turn", 0, "end")
    draft.save()
    assert over("voa-czech")["voa_cze_19990315"].annotation.tier("turn").ends == turns.ends[1:]


@pytest.mark.parametrize("name", ["section", "turn"])
def test_the_parts_of_a_section_or_a_turn_keep_its_name(over, name):
    def on_disk():
        return over("voa-czech")["voa_cze_19990315"].annotation.tier(name).labels

    before, draft = on_disk(), over("voa-czech").edit("voa_cze_19990315")
    whole = draft.annotation.tier(name)[1]
    draft.insert(name, whole.start + 0.5)
    draft.save()
    assert on_disk() == (*before[:2], *before[1:])
    draft.delete(name, 1, "end")
    draft.save()
    assert on_disk() == before


def test_a_transcript_that_is_left_behind_is_named(over):
    draft = over("taxi").edit("0011CL02")
    draft.relabel("ORT", 1, "evening")
    (finding,) = draft.save().findings
    assert (finding.code, Path(finding.path).name) == ("EDIT003", "TRANS.TXT")
    assert finding.message.startswith("transcript no longer agrees with ORT")
    draft.relabel("transcript", 0, draft.annotation.tier("transcript").labels[0].replace("morning", "evening"))
    assert not draft.save().findings


@pytest.mark.full
def test_no_file_changes_if_its_journal_takes_only_half_a_line(copy):
    pytest.importorskip("resource")
    root = copy("bits-us", BITS)
    put(root / ".tierwork-journal.jsonl", "\n" * 100_000)
    before = next(root.rglob("*.par")).read_bytes()
    script = f"""if True:
        import resource, tierwork
        draft = tierwork.open({str(root)!r}).edit({BITS!r}, in_place=True)
        draft.relabel("SAP", 2, "ZZ")
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_020, 100_020))
        draft.save()
    """
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert re.search(r"WriteError: cannot write .*journal", ended.stderr)
    assert next(root.rglob("*.par")).read_bytes() == before


def test_an_emudb_s_words_come_back_from_a_textgrid(samples, fixes, tmp_path):
    corpus = tierwork.open(samples / "emudb/emuR-ae", overlay=fixes)
    corpus.export(tmp_path / "out", to="textgrid")
    draft, path = corpus.edit("0000/msajc003"), tmp_path / "out/0000/msajc003.TextGrid"
    assert (draft.merge(path), draft.changed) == ([], False)
    before = draft.annotation.tier("Word")
    path.write_text(path.read_text().replace('"friends"', '"fiends"'))
    assert draft.merge(path) == []
    draft.save()
    words = corpus["0000/msajc003"].annotation.tier("Word")
    assert (rows(words), words[2].attrs) == (rows(before), {**before[2].attrs, "Text": "fiends"})
    assert corpus.journal().select("tier", "before", "after").rows() == [("Text", "friends", "fiends")]


def test_an_emptied_tier_that_its_format_would_fill_again_is_not_called_saved(tmp_path):
    turn = '<Turn startTime="0" endTime="2"><Sync time="0"/>yes</Turn>'
    text = f'<Trans><Episode><Section type="report" startTime="0" endTime="2">{turn}</Section></Episode></Trans>'
    put(tmp_path / "x.trs", text)
    draft = tierwork.open(tmp_path).edit("x", in_place=True)
    draft.delete("section", 0)
    with pytest.raises(WriteError, match="cannot hold section"):
        draft.save()


def test_a_strict_draft_refuses_a_move_in_a_file_about_many_recordings(tmp_path):
    put(tmp_path / "all.ctm", "x 1 0.0 1.0 a\nx 1 1.0 1.0 b\ny 1 0.0 1.0 c\n")
    draft = tierwork.open(tmp_path).edit("x", in_place=True)
    draft.strict = True
    with pytest.raises(UsageError, match=r"moving 'a'.* many recordings"):
        draft.move(0, 0, "end", 0.5)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such permissions")
def test_the_journal_of_a_private_file_is_private(tmp_path):
    tierwork.write(Annotation([Tier("words", "interval", ("a",), (0.0,), (1.0,))]), tmp_path / "x.TextGrid")
    (tmp_path / "x.TextGrid").chmod(0o600)
    draft = tierwork.open(tmp_path).edit("x", in_place=True)
    draft.relabel("words", 0, "b")
    draft.save()
    assert (tmp_path / ".tierwork-journal.jsonl").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(("encoding", "label", "is_saved"), [("cp1251", "другой", False), ("cp1252", "größer", True)])
def test_a_new_accent_is_not_written_into_text_that_is_misread(tmp_path, encoding, label, is_saved):
    before = grid_in(encoding, path := tmp_path / "x.TextGrid", label)
    draft = tierwork.open(tmp_path).edit("x", in_place=True)
    draft.relabel("words", 1, "café")
    if is_saved:
        draft.save()
        assert path.read_bytes() == before.replace(b'"b"', b'"caf\xe9"')
    else:
        with pytest.raises(WriteError, match="--encoding"):
            draft.save()
        draft.undo()
        draft.delete("words", 0, "end")
        draft.save()
        assert label in path.read_bytes().decode(encoding)


@pytest.mark.parametrize(("old", "new"), [("teh", "the"), ("said", "once said"), ("privet", "da"), ("I ", "So I ")])
def test_a_corrected_cue_keeps_its_tags(tmp_path, old, new):
    cue = "<v.loud Ann>I said <lang ru>privet</lang> &amp; <00:02.000><i>teh</i> <ruby>K<rt>kan</rt></ruby>"
    path = put(tmp_path / "x.vtt", text := f"WEBVTT\n\n00:01.000 --> 00:03.000\n{cue}\n")
    draft = tierwork.open(tmp_path).edit("x", in_place=True)
    draft.relabel(0, 0, draft.annotation.tiers[0].labels[0].replace(old, new))
    draft.save()
    assert path.read_text() == text.replace(old, new)
    draft.relabel(0, 0, "other")
    draft.save()
    assert path.read_text() == text.replace(cue, "<v.loud Ann>other")
