"""The demo: an interview and miniatures of four corpora, and the main jobs run on them."""

from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from tierwork.api.corpus import Corpus, open
from tierwork.base.findings import StrPath
from tierwork.base.output import new_folder
from tierwork.model.report import Report

SENTENCE = "Guten Morgen, die Pinguine fahren heute mit dem Fahrrad zum Leuchtturm."
"""No speaker read it, but the lexicon has its words, so it needs no eSpeak NG."""


def demo(folder: StrPath = "tierwork-demo", *, overwrite: bool = False) -> dict[str, dict[str, Report]]:
    """Write five synthetic corpora to `folder/corpora/NAME`, and what is made from each to `folder/JOB/NAME`.

    The four miniatures are exported, VOA is aligned, and BITS's first speaker becomes a voice that says a new sentence.
    The interview is aligned and, with the extra `measure`, its vowels are measured and drawn.
    Returns the reports, by corpus and job.
    """
    from tierwork.miniatures import lay_out

    home = Path(folder)
    with new_folder(home / "corpora", overwrite=overwrite) as scratch:
        names = list(lay_out(scratch))
    corpora = {name: open(home / "corpora" / name) for name in names}
    reports = {
        name: {to: corpus.export(home / to / name, to=to, overwrite=overwrite) for to in ("textgrid", "huggingface")}
        for name, corpus in corpora.items()
    }
    reports["voa-czech"]["aligned"] = corpora["voa-czech"].align(home / "aligned/voa-czech", overwrite=overwrite)
    reports["bits-us"] |= _speak(corpora["bits-us"], home, overwrite)
    return reports | {"interview": _study_interview(home, overwrite)}


def _speak(corpus: Corpus, home: Path, overwrite: bool) -> dict[str, Report]:
    """Build a voice from the miniature, and say the demo's sentence with it."""
    from tierwork.voice.findings import LITTLE_SPEECH
    from tierwork.voice.run import voice_say

    built = corpus.voice_build(home / "voice", speaker="1001", overwrite=overwrite)
    said = voice_say(built.path, SENTENCE, home / "voice.wav", diphone=True, overwrite=overwrite)
    # That finding advises diphones, which are used.
    findings = tuple(finding for finding in built.findings if finding.code != LITTLE_SPEECH.code)
    return {"voice": replace(built, findings=findings), "said": said}


def _study_interview(home: Path, overwrite: bool) -> dict[str, Report]:
    """Align the interview from its transcript and, if Praat is installed, measure and draw its monophthongs."""
    interview, speakers = home / "corpora/interview", home / "corpora/interview/speakers.csv"
    aligned = open(interview, speakers=speakers).align(home / "aligned/interview", overwrite=overwrite)
    if not (find_spec("parselmouth") and find_spec("matplotlib")):
        return {"aligned": aligned}
    hits = open(interview, overlay=aligned.path, speakers=speakers).find("phones == monophthong")
    measured = hits.add("words").measure("f1,f2", at=[50])
    measured.write(home / "vowels.csv", overwrite=overwrite)
    measured.plot(home / "vowels.png", by="speaker", overwrite=overwrite)
    vowels = Report(str(home / "vowels.csv"), {"vowels": len(measured)}, findings=measured.findings)
    return {"aligned": aligned, "vowels": vowels}
