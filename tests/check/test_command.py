"""The command and its Python equivalent: output, choice of rules, waivers, samples and bad input."""

import os
import random
import re
import tomllib
from dataclasses import replace
from pathlib import Path

import msgspec
import pytest
from check_kit import change, found, labels, remove, sound, speech
from kit import codes, put

import tierwork
from tierwork.check import registry
from tierwork.check.result import explain
from tierwork.check.text_form import text_form
from tierwork.corpus.layout import expectations

DOCS = Path(__file__).parents[2] / "docs"
REVERSED = [(0.2, 0.5, "red"), (0.6, 0.4, "kite")]
CLIPPED = sound("5.wav", (20 * speech(seed=30)).clip(-1, 1))


@pytest.fixture
def faulty(damaged):
    """An error in recording 3, and a warning in 5."""
    return damaged("folder", labels(words=REVERSED), CLIPPED)


def test_findings_are_grouped_and_the_worst_come_first(run, damaged):
    damaged("folder", *(labels(f"{n}.TextGrid", words=REVERSED) for n in range(10)), CLIPPED)
    lines = run("check", "folder", status=1).out.splitlines()
    assert lines[2] == "error TIM001 reversed-interval (10)"
    assert re.fullmatch(r"folder/0.TextGrid:\d+: TIM001 words 'kite' from 0.6 to 0.4 s ends before it starts", lines[3])
    assert lines[8:11] == ["… and 5 more; --all or --json lists them", "", "warning SIG003 clipping (1)"]
    assert lines[-1] == "10 errors, 1 warning, 0 notes"
    assert run("check", "folder", "--all", status=1).out.count(": TIM001") == 10


def test_json_has_the_place_and_the_time(run, faulty):
    first = run("check", faulty, "--json", status=1).json["findings"][0]
    assert (first["path"], first["recording"], first["start"], first["end"]) == (
        str(faulty / "3.TextGrid"),
        "3",
        0.6,
        0.4,
    )


@pytest.mark.parametrize(
    ("flags", "expected", "status"),
    [
        (["--select", "sig"], ["SIG003"], 0),
        (["--select", "sig", "--strict"], ["SIG003"], 1),
        (["--select", "clipping, TIM001"], ["SIG003", "TIM001"], 1),
        (["--select", "TIM", "--select", "SIG", "--ignore", "SIG003"], ["TIM001"], 1),
        (["--ignore", "TIM"], ["SIG003"], 0),
    ],
)
def test_rules_are_chosen(run, faulty, flags, expected, status):
    assert codes(run("check", faulty, "--json", *flags, status=status).json) == expected


def test_a_cause_that_is_not_shown_hides_nothing(damaged):
    corpus = tierwork.open(damaged("folder", change("3.wav", lambda data: data[:8000])))
    assert codes(corpus.check()) == ["AUD001"]
    assert codes(corpus.check(select="TIM")) == ["TIM005"]


def test_an_unknown_rule_is_refused(run, faulty):
    assert "TIM001" in run("check", faulty, "--ignore", "TIM0001", status=2).err


def test_explain_needs_no_corpus(run):
    assert run("check", "--explain", "bpf004").out.startswith("BPF004 dangling-link (error)\n  A line links")
    assert "overlap" in run("check", "--explain", "all").out
    assert {rule.code[:3] for rule in explain("UTF")} == {"UTF"}


def test_every_rule_has_a_page_and_causes_that_exist():
    rules = explain()
    names = {registry.DAMAGE, *(rule.code for rule in rules), *(registry.family(rule.code) for rule in rules)}
    assert [rule.code for rule in rules if len(rule.explanation) < 40] == []
    for check in registry.checks().values():
        assert {*check.after, *check.after_any, *check.replaces} <= names


def test_the_manual(manual, tmp_path, clean):
    waivers, layout = re.findall(r"```toml\n(.*?)```", (DOCS / "guides/check.md").read_text("utf-8"), re.DOTALL)
    put(tmp_path / "waivers.toml", waivers)
    outputs = manual("guides/check.md")
    assert re.search(r"dialogues +86 or 78 +3 +below", outputs[0].out)
    assert "CHK002 waiver 2" in outputs[3].out
    assert "The demo is a miniature of the corpus.\n  FIG001" in (tmp_path / "KNOWN-ERRORS").read_text("utf-8")
    result = tierwork.open(clean["folder"], layout=put(tmp_path / "mine.toml", layout)).check()
    assert set(codes(result)) == {"SIG001", "FIG001"}


def test_stored_waivers_apply(run, faulty):
    stored = DOCS.parent / "tests/stored/waivers-1.toml"
    result = run("check", faulty, "--waivers", stored, "--known-errors", "KNOWN", "--json").json
    assert codes(result) == ["SIG003"]
    assert [(each["code"], each["reason"]) for each in result["waived"]] == [("TIM001", "The original is lost.")]
    assert re.search(r"\nThe original is lost.\n  3.TextGrid:\d+: TIM001", Path("KNOWN").read_text("utf-8"))
    assert "exists" in run("check", faulty, "--waivers", stored, "--known-errors", "KNOWN", status=2).err
    assert "inside" in run("check", faulty, "--waivers", stored, "--known-errors", faulty / "K", status=2).err


@pytest.mark.parametrize("narrowing", ['path = "4.*"', 'path = "older/3.*"', 'recording = "4"', 'message = "red"'])
def test_a_waiver_that_fits_nothing_is_stale(faulty, narrowing):
    text = f'\ufeffversion = 1\r\n[[waivers]]\r\ncode = "TIM"\r\nreason = "x"\r\n{narrowing}\r\n'
    waivers = put(faulty / "waivers.toml", text)
    assert codes(tierwork.open(faulty).check(waivers=waivers)) == ["CHK002", "SIG003", "TIM001"]
    assert codes(tierwork.open(faulty).check(waivers=waivers, ignore="TIM002")) == ["SIG003", "TIM001"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("version = 2", "version = 1"),
        ("version = 1\n[[waivers]\n", "line 2"),
        ('version = 1\n[[waivers]]\ncode = "TIM001"', "reason"),
        ('version = 1\n[[waivers]]\ncode = "TIM001"\nreason = "x"\nfile = "a"', "file"),
        ('version = 1\n[[waivers]]\ncode = "TIM999"\nreason = "x"', "TIM999"),
    ],
)
def test_bad_waivers_are_refused(run, clean, text, cause):
    error = run("check", clean["folder"], "--waivers", put("w.toml", text), status=2).err
    assert "w.toml" in error
    assert cause in error


def test_the_sample_is_seeded_and_grows(run, clean):
    def drawn(size, seed=0):
        return tierwork.open(clean["folder"]).check(select="TIM001", sample=size, seed=seed).sample

    assert [len(drawn(size)) for size in (3, "30%", "auto", 99)] == [3, 3, 10, 10]
    assert drawn(3) == drawn(3) != drawn(3, seed=1)
    assert set(drawn(3)) < set(drawn(6))
    assert (drawn(1)[0].text, drawn(1)[0].start, drawn(1)[0].end) == ("red kite", 0.0, 1.0)
    assert "5%" in run("check", clean["folder"], "--sample", "0", status=2).err


def test_either_reading_of_a_manual_passes(clean, tmp_path):
    layout = tomllib.loads((Path(expectations.__file__).parent / "shipped/taxi.toml").read_text("utf-8"))
    layout["check"]["figures"] = [
        {"what": "a", "count": "values", "of": "session", "stated": [86, 2]},
        {"what": "b", "count": "recordings", "or_where": {"role": "HP"}, "stated": [2]},
        {"what": "c", "count": "rows", "of": "absent", "stated": [2]},
    ]
    corpus = tierwork.open(clean["taxi"], layout=put(tmp_path / "l.toml", msgspec.toml.encode(layout)))
    figures = corpus.check(select="FIG").figures
    assert [(f.found, f.verdict) for f in figures] == [(2, "agrees"), (2, "agrees"), (None, "unknown")]


def test_a_release_of_ones_own_has_not_the_manuals_figures(damaged):
    root = damaged("taxi", lambda root: put(root / "doc/RELEASE.json", "{}"))
    assert tierwork.open(root).check(select="FIG").figures == ()


def test_a_gap_that_a_release_declares_is_a_note(damaged):
    declare = '{"incomplete": ["0011CL02"]}'
    root = damaged("taxi", remove("0011CL0[24].pcm"), lambda root: put(root / "RELEASE.json", declare))
    findings = tierwork.open(root).check(select="SET001").findings
    assert [(f.recording, f.severity) for f in findings] == [("0011CL04", "warning"), ("0011CL02", "note")]


def test_a_rule_that_fails_is_a_finding_and_the_rest_go_on(faulty, monkeypatch):
    def fail(subject):
        if getattr(subject, "recording", None) is None or subject.recording.id == "4":
            raise ZeroDivisionError("oops")
        return ()

    for code in ("TIM002", "TIM003", "SET006"):
        monkeypatch.setitem(registry.checks(), code, replace(registry.checks()[code], find=fail))
    findings = tierwork.open(faulty).check().findings
    assert [(f.code, f.recording) for f in findings] == [
        ("CHK001", None),
        ("CHK001", "4"),
        ("TIM001", "3"),
        ("SIG003", "5"),
    ]
    assert findings[1].message == "the rule TIM002 failed: ZeroDivisionError('oops')"


def test_a_reader_that_fails_is_one_finding(faulty, monkeypatch):
    monkeypatch.setattr("tierwork.corpus.recording.assemble", lambda *_: 1 / 0)
    assert codes(tierwork.open(faulty / "5.wav").check(ignore="SET")).count("CHK001") == 1


def test_many_faults_in_one_file_are_counted(damaged):
    root = damaged("folder", labels(words=[(0.001 * n + 0.0005, 0.001 * n, "a") for n in range(150)]))
    findings = tierwork.open(root).check(select="TIM001").findings
    assert (len(findings), findings[-1].message) == (101, "50 more of this kind are not listed")


def test_labels_and_names_stay_text(run, damaged):
    damaged("folder", labels(words=[(0.6, 0.4, "\x1b[2J[red]")]))
    out = run("check", "folder", status=1).out
    assert "\x1b" not in out
    assert "[red]" in out


def test_line_ends_are_counted(tmp_path):
    form = text_form(str(put(tmp_path / "a", b"a\r\nb\nc\xe4\r")))
    assert form[1:] == ("8-bit", 3, {"LF": 1, "CRLF": 1, "CR": 1})


@pytest.mark.full
@pytest.mark.parametrize("layout", ["bits-us", "voa-czech", "taxi", "cslu-stories", "folder", "emudb"])
def test_no_damage_stops_a_rule(damaged, layout):
    root, chance = damaged(layout), random.Random(layout)
    files = [path for path in found(root, "*") if path.is_file()]
    originals = {path: path.read_bytes() for path in files}
    for _ in range(int(os.environ.get("TIERWORK_ROUNDS", "8"))):
        for path, data in originals.items():
            lines = data[:20000].split(b"\n")
            for _ in range(chance.choice([0, 0, 1, 3])):
                a, b = chance.randrange(len(lines)), chance.randrange(len(lines))
                junk = chance.choice([b"", b"0", b"-1", b"99999999999", b"1e9", b"\xff", b'"'])
                lines[a] = chance.choice([lines[b], b"", lines[a][:5], re.sub(rb"\d+", junk, lines[a], count=1)])
            path.unlink()
            path.write_bytes((b"\n".join(lines) + data[20000:])[: chance.choice([None] * 12 + [0, 44, 1024, 1100])])
        before = {path: path.read_bytes() for path in files}
        findings = tierwork.open(root, layout=layout).check(sample=3).findings
        assert [str(finding) for finding in findings if finding.code == "CHK001"] == []
        assert {path: path.read_bytes() for path in found(root, "*") if path.is_file()} == before


@pytest.mark.full
def test_processes_find_the_same(miniatures, monkeypatch):
    monkeypatch.setattr("tierwork.base.parallel._WORTH_A_POOL_SECONDS", 0)
    corpus = tierwork.open(miniatures["bits-us"])
    assert corpus.check(jobs=2) == corpus.check()


@pytest.mark.full
def test_the_cases_of_other_tools(cases):
    expected = {"real-overlap": "TIM002", "zero-length": "TIM009", "duplicate-tier-names": "LAB016"}
    for name in (*expected, "float-overlap", "negative-times", "control-plain", "binary", "utf8-bom-crlf"):
        findings = tierwork.open(cases / f"{name}.TextGrid").check().findings
        assert [f.code for f in findings if f.severity != "note"] == ([expected[name]] if name in expected else [])


def test_the_waivers_are_not_written_over(clean, tmp_path):
    waivers = put(tmp_path / "waivers.toml", "version = 1")
    with pytest.raises(tierwork.UsageError, match="is read by this command"):
        tierwork.open(clean["emudb"]).check(waivers=waivers, known_errors=waivers, overwrite=True)
