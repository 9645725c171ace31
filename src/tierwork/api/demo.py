"""The demo: miniatures of the four corpora, and the main jobs run on them."""

from importlib.util import find_spec
from pathlib import Path

from tierwork.api.corpus import Corpus, open
from tierwork.base.findings import StrPath
from tierwork.base.output import new_folder
from tierwork.model.report import Report


def demo(folder: StrPath = "tierwork-demo", *, overwrite: bool = False) -> dict[str, dict[str, Report]]:
    """Write the synthetic miniatures to `folder/corpora/LAYOUT`, and what is made from each to `folder/JOB/LAYOUT`.

    Each is exported, VOA is aligned, and with the extra `measure`, BITS's vowels are drawn.
    Returns the reports, by layout and job.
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
    if find_spec("parselmouth") and find_spec("matplotlib"):
        reports["bits-us"]["vowels"] = _draw_vowels(corpora["bits-us"], home / "vowels.png", overwrite)
    return reports


def _draw_vowels(corpus: Corpus, path: Path, overwrite: bool) -> Report:
    hits = corpus.find("phones == monophthong & phones != glottalised | nasalised & speaker.id == 1001")
    measured = hits.add("item.ipa").measure("f1,f2", at=[50])
    measured.plot(path, overwrite=overwrite)
    return Report(str(path), {"vowels": len(measured)}, findings=measured.findings)
