"""Running the rules over a corpus: first over each recording, then over the whole."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial

from tierwork.base.findings import Finding, Rule
from tierwork.base.parallel import map_batches
from tierwork.check import gather
from tierwork.check.causes import condensed
from tierwork.check.corpus_facts import CorpusFacts, Summary, Uses
from tierwork.check.figures import figures_of
from tierwork.check.recording_facts import RecordingFacts
from tierwork.check.registry import FaultLocation, checks
from tierwork.check.releases import with_declared_gaps
from tierwork.check.splits import Part, may_leak, parts_of
from tierwork.corpus.layout.schema import Layout
from tierwork.corpus.opened import OpenedCorpus
from tierwork.corpus.recording_files import RecordingFiles
from tierwork.corpus.utterances import mismatch_findings
from tierwork.formats.manifests.emudb_config import EmuConfig

RULE_FAILED = Rule(
    "CHK001",
    "rule-failed",
    "error",
    "A rule could not finish, so faults of its kind may have gone unseen here. The other rules and recordings were "
    "checked. The file is probably odd in a way that tierwork does not expect; please report it.",
)

_MISSPELLINGS = ("LAB004", "LAB005", "LAB006", "LAB007", "LAB011", "COPY001")
_FOUND_BY_DECODING = ("AUD001", "SPH003", "FILE001")
_LEAKED_AUDIO = "SPLIT002"
_LEAKS = ("SPLIT001", _LEAKED_AUDIO, "SPLIT003")


@dataclass
class _Batch:
    """What one worker found in its recordings."""

    findings: list[Finding] = field(default_factory=list)
    summaries: list[Summary] = field(default_factory=list)
    uses: Uses = field(default_factory=Uses)


def run_checks(corpus: OpenedCorpus, wanted: Callable[[str], bool], jobs: int) -> tuple[list[Finding], CorpusFacts]:
    """Check a corpus.

    Returns the findings whose codes are `wanted`, readers' and rules' alike, and the facts gathered on the way. They
    have the layout's severities, and those that repeat or follow from others are condensed. A rule that fails is always
    reported.
    """
    facts, findings = CorpusFacts(corpus, jobs), list(corpus.listing.findings)
    active = [check for code, check in checks().items() if wanted(code)]
    listens = any(check.listens for check in active) or any(map(wanted, _FOUND_BY_DECODING))
    codes = [check.rule.code for check in active if check.scope == "recording"]
    leak_codes = list(filter(wanted, _LEAKS)) if may_leak(facts.recordings, corpus.layout) else []
    examine = partial(_check_recordings, corpus.layout, corpus.reference.configurations, codes, leak_codes, listens)
    for batch in map_batches(examine, facts.recordings, jobs=jobs, doing="Checking"):
        findings += batch.findings
        facts.summaries += batch.summaries
        facts.uses.add(batch.uses)
    facts.identify_speakers()
    for rows in corpus.speaker_rows:
        findings += rows.unused(list(facts.speakers), "speaker")
    for check in active:
        if check.scope == "corpus":
            with _guarded(f"the rule {check.rule.code}", FaultLocation(), findings):
                findings.extend(check.findings(facts))
    if wanted("FIG001") or wanted("FIG002"):
        with _guarded("counting", FaultLocation(), findings):
            facts.figures = tuple(figures_of(facts))
    severities = corpus.layout.check.severity
    kept = (replace(f, severity=severities[f.code]) if f.code in severities else f for f in findings)
    shown = condensed(f for f in kept if wanted(f.code) or f.code == RULE_FAILED.code)
    return with_declared_gaps(shown, corpus), facts


def _check_recordings(
    layout: Layout,
    configurations: Sequence[EmuConfig],
    codes: list[str],
    leak_codes: list[str],
    listens: bool,
    recordings: Sequence[RecordingFiles],
) -> _Batch:
    """Run the rules of these `codes` on each recording, and gather its facts.

    `leak_codes` are the rules about splits that will need facts too. `listens` has the audio decoded. A step or a rule
    that fails becomes a finding, and the others still run.
    """
    batch = _Batch()
    for recording in recordings:
        facts, summary, uses = RecordingFacts(recording, layout, configurations), Summary(), Uses()
        found: list[Finding] = []
        guarded = partial(_guarded, place=facts.file(recording.path), findings=found)
        with guarded("reading"):
            found += facts.reader.findings()
            found += mismatch_findings(facts.reader, facts.utterances) if facts.reader.roles.words else ()
            gather.describe_files(facts, summary)
        parts: list[Part] = []
        if leak_codes:
            with guarded("finding the splits"):
                parts += parts_of(facts)
                facts.needs_fingerprints = bool(parts) and _LEAKED_AUDIO in leak_codes
        if listens:
            with guarded("decoding"):
                gather.describe_sound(facts, summary)
        if parts:
            with guarded("describing the splits"):
                gather.describe_splits(facts, summary, parts)
        for code in codes:
            with guarded(f"the rule {code}"):
                found.extend(checks()[code].findings(facts))
        with guarded("collecting labels"):
            gather.gather(facts, {(f.path, f.line) for f in found if f.line and f.code in _MISSPELLINGS}, uses)
        batch.findings += (*found, *_attributed_to(recording, facts.met))
        batch.summaries.append(summary)
        batch.uses.add(uses)
    return batch


def _attributed_to(recording: RecordingFiles, findings: Iterable[Finding]) -> list[Finding]:
    """The findings, each naming this recording."""
    return [replace(finding, recording=recording.id) for finding in findings]


@contextmanager
def _guarded(doing: str, place: FaultLocation, findings: list[Finding]) -> Iterator[None]:
    """Turn any exception into a finding, so that one failing rule does not stop the check.

    A failure whose cause is already among the recording's `findings` is not added again.
    """
    try:
        yield
    except Exception as error:
        cause = f" failed: {error!r}"[:300]
        # What many rules need fails for each of them alike.
        earlier = (f for f in findings if f.code == RULE_FAILED.code and f.recording == place.recording)
        if not any(f.message.endswith(cause) for f in earlier):
            findings.append(RULE_FAILED.finding(doing + cause, place.path, None, place.recording))
