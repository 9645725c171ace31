"""Getting ready to align a corpus: reading and pronouncing its words, and fitting a model to its speech."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from tierwork.align.boundaries.learn import MOST_SECONDS, learn
from tierwork.align.findings import BY_RULE, UNKNOWN_WORDS
from tierwork.align.fitting import fitted_model
from tierwork.align.hmm.counts import Voices
from tierwork.align.hmm.sampling import choose_passages
from tierwork.align.hmm.units import GARBAGE
from tierwork.align.model import Model
from tierwork.align.recording import Aligner, RecordingToAlign
from tierwork.align.reductions import Reduction
from tierwork.align.result import Aligned
from tierwork.align.script import RawScript, Script, ScriptWriter, read_corrected, read_raw_script
from tierwork.base.errors import UsageError
from tierwork.base.extras import require
from tierwork.base.findings import Finding
from tierwork.base.messages import count, excerpt
from tierwork.base.parallel import map_each
from tierwork.corpus.census import people_of
from tierwork.corpus.opened import OpenedCorpus
from tierwork.corpus.speaker_channels import ChannelOption, check_channel_option, report_untold
from tierwork.lexicon.pronouncer import Pronouncer


@dataclass(frozen=True, slots=True)
class AlignmentJob:
    """A trained aligner and its work. `findings` are about the corpus, and about recordings that have no task."""

    aligner: Aligner
    tasks: tuple[RecordingToAlign, ...]
    by_rule: Counter[str]
    unknown: Counter[str]
    findings: tuple[Finding, ...]
    learnt: int = 0
    """The number of corrected boundaries that the refiner was taught with."""

    def run(self, *, jobs: int = 1) -> Iterator[Aligned]:
        """Align each recording that has words and audio, in the corpus's order."""
        return map_each(self.aligner.align, self.tasks, jobs=jobs, doing="Aligning")


def plan_alignment(
    corpus: OpenedCorpus,
    pronouncer: Pronouncer,
    *,
    raw_scripts: Sequence[RawScript] | None = None,
    model: Model | None = None,
    teachers: Sequence[OpenedCorpus] = (),
    reductions: Sequence[Reduction] = (),
    channel: ChannelOption = None,
    snap: bool = False,
    faithful: bool = False,
    jobs: int = 1,
) -> AlignmentJob:
    """Fit a model to the corpus, unless one is given, and learn from the phones of `teachers`. Nothing is written.

    `for aligned in plan_alignment(corpus, pronouncer).run()` gives the words and phones of each recording.
    `raw_scripts` are aligned in place of the corpus's own transcripts.
    Raises `UsageError` if there is nothing to align, or too little to train on.
    """
    if teachers:
        require("sklearn", "learn", "learning from corrected labels")
    check_channel_option(corpus, channel)
    writer, findings = ScriptWriter(pronouncer, reductions), list(pronouncer.findings)
    if raw_scripts is None:
        read = partial(read_raw_script, corpus.layout, channel)
        raw_scripts = list(map_each(read, corpus.by_position(), jobs=jobs, doing="Reading"))
    scripts = _scripts(corpus, raw_scripts, writer, 0, findings)
    findings += report_untold({raw.recording.id: raw.untold for raw in raw_scripts})
    if not scripts:
        raise UsageError(f"no recording has both words and audio that can be read{_first_cause(findings)}")
    findings += _word_findings(scripts, writer, pronouncer)
    taught: list[Script] = []
    for number, teacher in enumerate(teachers, 1):
        source = 0 if teacher.roots == corpus.roots else number
        its_channel = channel if teacher.layout.name == corpus.layout.name else None
        read = partial(read_corrected, teacher.layout, its_channel, pronouncer.alphabet)
        raw_scripts = list(map_each(read, list(teacher.recordings.values()), jobs=jobs, doing="Reading"))
        found = _scripts(teacher, raw_scripts, ScriptWriter(pronouncer, reductions), source, findings)
        if not found:
            place = (teacher.overlays or teacher.roots)[-1]
            raise UsageError(f"{place} has no timed phones with audio to learn from; name their tier 'phones'")
        taught += found
    taught = choose_passages(taught, MOST_SECONDS)

    model, voices = fitted_model(model, scripts, taught, findings, jobs)
    aligner, learnt = Aligner(model, snap, faithful), 0
    if taught:
        refiner, learnt = learn(aligner, _tasks(taught, voices), jobs)
        aligner = replace(aligner, model=replace(model, refiner=refiner))
    return AlignmentJob(
        aligner, _tasks(scripts, voices), writer.by_rule, writer.unknown, (*dict.fromkeys(findings),), learnt
    )


def _scripts(
    corpus: OpenedCorpus, raw_scripts: Sequence[RawScript], writer: ScriptWriter, source: int, findings: list[Finding]
) -> list[Script]:
    """A script for each raw script that has audio. The findings of all raw scripts are added to `findings`."""
    findings += (finding for raw in raw_scripts for finding in raw.findings)
    people = people_of(corpus, ((raw.recording, filter(None, raw.speakers)) for raw in raw_scripts))
    return [writer.script(raw, people, source) for raw in raw_scripts if raw.audio]


def _tasks(scripts: Sequence[Script], voices: Voices) -> tuple[RecordingToAlign, ...]:
    """Pair each script with the adaptations to its own speakers."""
    return tuple(
        RecordingToAlign(s, {name: voices[name] for name in map(s.voice, s.passages) if name in voices})
        for s in scripts
    )


def _first_cause(findings: Sequence[Finding]) -> str:
    """Quote the first error, or else the first finding, as a clause to end a message with."""
    return f"; first, {min(findings, key=lambda finding: finding.severity != 'error')}" if findings else ""


def _word_findings(scripts: Sequence[Script], writer: ScriptWriter, pronouncer: Pronouncer) -> Iterator[Finding]:
    """Report the words that no lexicon has. Raises `UsageError` if no word has a pronunciation."""
    why = pronouncer.lack_of_rules()
    if all(script.units() <= {GARBAGE} for script in scripts):
        alternative = f", or {why}" if why else ""
        raise UsageError(f"none of the words has a pronunciation; give a lexicon with --lexicon{alternative}")
    if writer.unknown:
        yield UNKNOWN_WORDS.finding(f"aligned as spn: {_listed(writer.unknown)}{f'; {why}' if why else ''}")
    if writer.by_rule:
        yield BY_RULE.finding(f"pronounced by rule: {_listed(writer.by_rule)}")


def _listed(words: Counter[str]) -> str:
    """Count the words for a message, and quote the most frequent.

    >>> print(_listed(Counter("a b a".split())))
    2 words, said 3 times: 'a' (2), 'b' (1)
    """
    some = ", ".join(f"{excerpt(word, 30)} ({times:,})" for word, times in words.most_common(8))
    if len(words) > 8:
        some += ", …"
    return f"{count(len(words), 'word')}, said {count(words.total(), 'time')}: {some}"
