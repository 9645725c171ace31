"""What was found out on opening a corpus that bears on its export."""

import os
from collections.abc import Iterable, Iterator, Sequence

from tierwork.audio.file import AUDIO_SUFFIXES
from tierwork.base.findings import Finding, Rule
from tierwork.base.messages import some
from tierwork.corpus.layout.files import GENERAL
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
READ_AS_ONE = Rule(
    "EXP023",
    "folders-read-as-one",
    "note",
    "Several folders were read as parts of one corpus, so speakers of the same id are one person. If they are "
    "different corpora, give --layout once for each folder, in their order; a plain folder's is `folder`.",
)
FOLDER_LEFT_OUT = Rule(
    "EXP024",
    "nothing-from-folder",
    "warning",
    "One of the folders has audio, but the layout takes none of it, so it is not in the ledger. If it is another "
    "corpus, give --layout once for each folder, in their order.",
)

_NOTES_THAT_MATTER = ("MAN009", "TAB007", "ASR003")
"""Audio from outside the corpus, and transcripts that are not read."""


def findings_on_opening(corpus: OpenedCorpus) -> Iterator[Finding]:
    """The errors and warnings about the corpus's files, the notes that bear on an export, and what was guessed."""
    for finding in corpus.listing.findings:
        if finding.severity != "note" or finding.code in _NOTES_THAT_MATTER:
            yield finding
    if len(corpus.roots) > 1:
        yield from _findings_on_roots(corpus)
    if corpus.layout.records and not corpus.layout_path:
        from tierwork.corpus.inference.explanation import describe_records, in_words

        yield from (GUESSED.finding(in_words(each)) for each in describe_records(corpus.layout))


def _findings_on_roots(corpus: OpenedCorpus) -> Iterator[Finding]:
    """Report the roots whose audio is all left out, and plain folders that may not be parts of one corpus."""
    folders = tuple(os.path.join(root, "") for root in corpus.roots)

    def roots_of(paths: Iterable[str]) -> set[str]:
        """The roots in which any of the files lie."""
        return {folder for path in paths for folder in folders if path.startswith(folder)}

    left_out = roots_of(
        path for path, _ in corpus.listing.left_out if os.path.splitext(path)[1].lower() in AUDIO_SUFFIXES
    )
    is_guessed = corpus.layout.name == GENERAL and corpus.open_part
    if left_out or is_guessed:
        used = roots_of(path for each in corpus.recordings.values() for path, _ in each.signals)
        for folder in sorted(left_out - used):
            yield FOLDER_LEFT_OUT.finding(f"the layout {corpus.layout.name} takes none of its audio", folder[:-1])
        if is_guessed and len(used) > 1:
            message = f"{len(used)} folders are read as one corpus, whose speakers are one where their ids are"
            yield READ_AS_ONE.finding(f"{message}; to keep them apart, pass --layout folder once for each")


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
