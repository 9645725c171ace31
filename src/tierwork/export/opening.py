"""What was found out on opening a corpus that bears on its export."""

from collections.abc import Iterator, Sequence

from tierwork.base.findings import Finding, Rule
from tierwork.base.messages import some
from tierwork.corpus.opened import OpenedCorpus
from tierwork.export.folder_speakers import goes_by_folder
from tierwork.export.table.plan import ExportPlan

GUESSED = Rule(
    "EXP020",
    "read-from-tables",
    "note",
    "The export's texts, times, speakers or splits come from the columns that are named here, which were inferred. "
    "If one is wrong, choose with --column or --time-unit, and export again.",
)
FROM_FOLDERS = Rule(
    "EXP021",
    "read-from-folders",
    "note",
    "The export's speakers or splits are the names of folders. If they are not, save the layout with `tierwork info "
    "--write-layout`, and correct `speaker_level` or `splits` under [folders].",
)

_NOTES_THAT_MATTER = ("MAN009", "TAB007", "ASR003")
"""Audio from outside the corpus, and transcripts that are not read."""


def findings_on_opening(corpus: OpenedCorpus) -> Iterator[Finding]:
    """The errors and warnings about the corpus's files, the notes that bear on an export, and what was guessed."""
    for finding in corpus.listing.findings:
        if finding.severity != "note" or finding.code in _NOTES_THAT_MATTER:
            yield finding
    if corpus.layout.records and not corpus.layout_path:
        from tierwork.corpus.inference.explanation import describe_records, in_words

        yield from (GUESSED.finding(in_words(each)) for each in describe_records(corpus.layout))


def guesses_from_folders(corpus: OpenedCorpus, plans: Sequence[ExportPlan]) -> Iterator[Finding]:
    """Say which folders were taken for the splits, and for the speakers of what is exported."""
    if corpus.layout.folders.splits and not corpus.layout_path:
        yield FROM_FOLDERS.finding(f"the splits are taken from the folders {some(corpus.layout.folders.splits)}")
    guessed = (
        plan
        for plan in (plans if corpus.guessed_speakers else ())
        if plan.recording.id in corpus.guessed_speakers and goes_by_folder(plan)
    )
    if folders := sorted({plan.recording.attrs["speaker"] for plan in guessed}):
        yield FROM_FOLDERS.finding(f"the speakers are taken from the folders {some(folders)}")


def files_not_understood(corpus: OpenedCorpus) -> list[str]:
    """The files that were left out, each with the reason. Tables go first, as the likeliest to hold transcripts."""
    tables = {finding.path for finding in corpus.listing.findings if finding.code.startswith("TAB")}
    files = sorted(corpus.listing.left_out, key=lambda file: file.path not in tables)
    more = [f"and {len(files) - 8:,} more files, which `tierwork info` lists"] if len(files) > 8 else []
    return [*(f"not understood: {path}: {reason}" for path, reason in files[:8]), *more]
