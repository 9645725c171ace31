import re
import shutil
import struct
import wave
from pathlib import Path

import pytest
from check_kit import change
from kit import JA_NEIN, bits, codes, grid, put, ramp, report, sphere, utf, wav

import tierwork

WORDS = [(0, 0.5, "grün"), (0.5, 1, "Haus")]


@pytest.fixture
def corpus(tmp_path):
    return tmp_path / "corpus"


def edit(path, old, new):
    assert old in path.read_bytes()
    return put(path, path.read_bytes().replace(old, new, 1))


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def mended(corpus, code, **options):
    """The repaired copy, once it is seen that the finding is gone, no other has come, and the corpus is as it was."""
    before, output = snapshot(corpus), corpus.parent / "repairs"
    result = tierwork.open(corpus).check(fix=True, output=output, **options)
    [repair] = [each for each in result.repairs if each.code == code]
    assert repair.mended, repair.message
    after = set(codes(tierwork.open(corpus, overlay=output).check()))
    assert after <= set(codes(result)) - {code}
    assert snapshot(corpus) == before
    return Path(repair.copy)


def refused(corpus, code):
    [repair] = [each for each in tierwork.open(corpus).check(fix=True).repairs if each.code == code]
    assert not repair.mended
    return repair.message


@pytest.mark.parametrize("encoding", ["latin-1", "utf-8", "utf-8-sig", "utf-16"])
def test_partitur_gets_its_escapes(corpus, encoding):
    text = bits(corpus).read_text()
    put(bits(corpus), text.replace("nein", "grün").replace("0 j\n", "0 j§\n"), encoding)
    assert mended(corpus, "SET008").read_text() == text.replace("nein", 'gr"un').replace("0 j\n", "0 j\\S\n")


def test_a_letter_without_an_escape_is_left(corpus):
    bits(corpus, body=JA_NEIN.replace("nein", "Dvořák"))
    assert refused(corpus, "SET008") == "ascii has no 'ř', as on line 5"


def test_text_is_recoded_to_the_layouts_encoding(corpus):
    for day in ("09", "10"):
        path = utf(corpus / f"voa_cze_199902{day}.utf", report(0, 1, ["řeč"]))
    right = path.read_bytes()
    put(path, right.decode("iso-8859-2"))
    assert mended(corpus, "SET008").read_bytes() == right


def test_two_encodings_in_one_file_are_left(corpus):
    edit(bits(corpus, body=JA_NEIN.replace("nein", "grün")), b"0 j\n", b"0 j\xa7\n")
    assert "both UTF-8 and" in refused(corpus, "SET008")


def test_an_assumed_encoding_needs_the_opt_in(corpus):
    path = grid(corpus / "a.TextGrid", {"words": WORDS})
    right = path.read_bytes()
    put(path, right.decode(), "latin-1")
    assert "--unsafe-fixes" in refused(corpus, "TEXT001")
    assert mended(corpus, "TEXT001", unsafe_fixes=True).read_bytes() == right


@pytest.mark.parametrize("usual", [b"\n", b"\r\n"])
def test_line_ends_become_those_of_the_other_files(corpus, usual):
    for name in "abc":
        path = grid(corpus / f"{name}.TextGrid", {"words": WORDS})
        right = put(path, path.read_bytes().replace(b"\n", usual)).read_bytes()
    edit(path, usual, b"\r")
    assert mended(corpus, "SET010").read_bytes() == right


def test_of_two_files_the_one_that_is_reported_gets_the_others_line_ends(corpus):
    right = grid(corpus / "a.TextGrid", {"words": WORDS}).read_bytes()
    put(corpus / "b.TextGrid", right.replace(b"\n", b"\r\n"))
    assert mended(corpus, "SET010").read_bytes() == right


def test_known_errors_and_the_report_may_go_with_the_repairs(corpus, tmp_path):
    bits(corpus, body=JA_NEIN.replace("800 799", "800 800"))
    waivers, out = put(tmp_path / "waivers.toml", "version = 1"), tmp_path / "repairs"
    mended(corpus, "TIM002", waivers=waivers, known_errors=out / "KNOWN-ERRORS", report=out / "report.html")
    assert {"KNOWN-ERRORS", "report.html"} < {path.name for path in out.iterdir()}


@pytest.mark.parametrize(("code", "duration"), [("TIM002", "800"), ("TIM004", "798")])
def test_one_sample_between_neighbours(corpus, code, duration):
    right = tierwork.read(bits(corpus))
    bits(corpus, body=JA_NEIN.replace("800 799", f"800 {duration}"))
    assert tierwork.read(mended(corpus, code)) == right


def test_a_larger_overlap_needs_the_opt_in(corpus):
    bits(corpus, body=JA_NEIN.replace("800 799", "800 879"))
    assert "--unsafe-fixes" in refused(corpus, "TIM002")
    assert tierwork.read(mended(corpus, "TIM002", unsafe_fixes=True)).tier("SAP").starts[2] == 1640 / 8000
    bits(corpus, body=JA_NEIN.replace("800 799", "800 1200"))
    assert refused(corpus, "TIM002") == "the overlap is more than rounding"


def test_two_speakers_turns_are_parted_where_the_layout_forbids_overlap(damaged, tmp_path):
    def earlier(data):
        second = list(re.finditer(rb'<turn [^>]*startTime="([0-9.]+)"', data))[1]
        return data[: second.start(1)] + b"%.3f" % (float(second[1]) - 0.001) + data[second.end(1) :]

    root = damaged("voa-czech", change("*0315.utf", earlier))
    (repair,) = tierwork.open(root).check(select="TIM", fix=True, output=tmp_path / "out").repairs
    assert (repair.code, repair.mended) == ("TIM002", True)
    assert not tierwork.open(root, overlay=tmp_path / "out").check(select="TIM").findings


def test_a_rewritten_file_keeps_its_encoding_and_line_ends(corpus):
    path = grid(corpus / "a.TextGrid", {"words": [(0, 0.5004, "grün"), (0.5, 1, "Haus")]})
    put(path, path.read_text("utf-8").replace("\n", "\r\n"), "utf-16")
    copy = mended(corpus, "TIM002")
    assert '"grün" \r\n' in copy.read_bytes().decode("utf-16").replace('"\r', '" \r')
    assert tierwork.read(copy).tier("words").ends == (0.5, 1)


def test_a_textgrids_count_as_praat_needs_it(corpus):
    parselmouth = pytest.importorskip("parselmouth")
    edit(grid(corpus / "a.TextGrid", {"words": WORDS}), b"1.0\n2\n", b"1.0\n1\n")
    read = parselmouth.read(str(mended(corpus, "GRID003")))
    assert parselmouth.praat.call(read, "Get label of interval", 1, 2) == "Haus"


def test_a_sphere_headers_count(corpus):
    right = sphere(corpus / "a.sph").read_bytes()
    edit(corpus / "a.sph", b"count -i 8000", b"count -i 7000")
    assert mended(corpus, "AUD002").read_bytes() == right


def test_a_count_that_the_checksum_bears_out_is_left(corpus):
    line = b"sample_checksum -i %d\nend_head\n" % (ramp(8000).sum() % 65536)
    path = edit(sphere(corpus / "a.sph"), b"end_head\n".ljust(len(line)), line)
    put(path, path.read_bytes() + b"junk")
    assert "sample_checksum" in refused(corpus, "AUD002")


def test_a_wav_from_a_pipe_gets_its_length(corpus):
    right = wav(corpus / "a.wav").read_bytes()
    edit(corpus / "a.wav", b"data" + struct.pack("<I", 16000), b"data\xff\xff\xff\xff")
    assert mended(corpus, "AUD004").read_bytes() == right


def test_audio_that_is_cut_short_needs_the_opt_in(corpus):
    put(corpus / "a.wav", wav(corpus / "a.wav").read_bytes()[:-2000])
    assert "--unsafe-fixes" in refused(corpus, "AUD001")
    with wave.open(str(mended(corpus, "AUD001", unsafe_fixes=True))) as file:
        assert file.getnframes() == 7000


def test_a_repair_of_another_version_is_not_read(corpus):
    bits(corpus, body=JA_NEIN.replace("800 799", "800 800"))
    mended(corpus, "TIM002")
    bits(corpus, body=JA_NEIN.replace("nein", "neun"))
    opened = tierwork.open(corpus, overlay=corpus.parent / "repairs")
    assert opened["US10010001"].annotation.tier("ORT").labels == ("ja", "neun")
    assert "FILE012" in codes(opened.check())


def test_the_first_version_of_the_list_of_repairs(corpus, tmp_path):
    put(corpus / "anna/a.txt", b"one\r\ntwo\n")
    wav(corpus / "anna/a.wav")
    put(tmp_path / "repairs/anna/a.txt", "three\n")
    listed = shutil.copy(
        Path(__file__).parents[1] / "stored/repairs-1.json", tmp_path / "repairs/tierwork-repairs.json"
    )
    [recording] = tierwork.open(corpus / "anna", overlay=tmp_path / "repairs")
    assert recording.annotation.tier("transcript").labels == ("three",)
    with pytest.raises(tierwork.UsageError, match="later version"):
        tierwork.open(corpus, overlay=edit(Path(listed), b": 1,", b": 2,").parent)


def test_no_output_reaches_the_corpus(corpus, run, tmp_path):
    roots = [corpus / "DVD1", corpus / "DVD2"]
    bits(roots[0], body=JA_NEIN.replace("800 799", "800 800"))
    bits(roots[1], "US10020001")
    before = snapshot(tmp_path)
    assert "would repair TIM002" in run("check", *roots, "--fix", status=1).out
    assert "--fix" in run("check", *roots, "-o", "out", status=2).err
    assert "inside the corpus" in run("check", *roots, "--fix", "-o", roots[0] / "out", status=2).err
    assert "--overwrite" in run("check", *roots, "--fix", "-o", corpus, status=2).err
    assert "inside the corpus" in run("check", *roots, "--fix", "-o", corpus, "--overwrite", status=2).err
    assert snapshot(tmp_path) == before


def test_the_manual(manual):
    outputs = manual("guides/repairs.md")
    assert "The content is the same." in outputs[3].out
