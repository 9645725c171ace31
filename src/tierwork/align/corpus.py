"""Getting ready to align a corpus: reading and pronouncing its words, and training on a sample of its speech."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from tierwork.align import model as stored
from tierwork.align.listen import Listener
from tierwork.align.model import Model
from tierwork.align.pieces import LONGEST
from tierwork.align.recording import Aligner, Task
from tierwork.align.reductions import Reduction
from tierwork.align.result import Aligned
from tierwork.align.sampling import gather
from tierwork.align.script import Scribe, read_draft
from tierwork.align.tape import RATE
from tierwork.align.train import enrol, flat_start, plain_voices, train
from tierwork.base.findings import Finding
from tierwork.base.parallel import map_each
from tierwork.corpus.contents import Contents
from tierwork.lexicon.pronouncer import Pronouncer


@dataclass(frozen=True, slots=True)
class Plan:
    """A trained aligner and its work. `findings` are about the corpus, and about recordings that have no task."""

    aligner: Aligner
    tasks: tuple[Task, ...]
    by_rule: Counter[str]
    unknown: Counter[str]
    findings: tuple[Finding, ...]

    def run(self, *, jobs: int = 1) -> Iterator[Aligned]:
        """Each recording that has words and audio, in the corpus's order."""
        return map_each(self.aligner.align, self.tasks, jobs=jobs, doing="Aligning")


def plan_alignment(
    contents: Contents,
    pronouncer: Pronouncer,
    *,
    model: Model | None = None,
    reductions: Sequence[Reduction] = (),
    channel: str | int | None = None,
    snap: bool = False,
    jobs: int = 1,
) -> Plan:
    """Train on the corpus, unless a `model` is given. No file is written.

    `for aligned in plan_alignment(contents, pronouncer).run()` gives the words and phones of each recording.
    """
    groups, scribe = list(contents.groups.values()), Scribe(pronouncer, reductions)
    scripts, findings = [], list(pronouncer.findings)
    for draft in map_each(partial(read_draft, contents.layout, channel), groups, jobs=jobs, doing="Reading"):
        findings += draft.findings
        if draft.utterances:
            scripts.append(scribe.script(draft))
    top = model.top if model else min(RATE, *(script.rate for script in scripts)) // 2
    listener = Listener(contents.layout, channel, top)
    samples = gather(scripts, listener, jobs)
    voices = plain_voices(samples)
    short = [sample for sample in samples if len(sample.features) <= LONGEST]
    if model is None:
        acoustics = train(short, voices, flat_start(samples, voices, scribe.units))
        model = stored.from_bytes(stored.to_bytes(Model(acoustics, top)))
    model = replace(model, acoustics=model.acoustics.extended(scribe.units))
    voices = enrol(short, voices, model.acoustics)
    tasks = (Task(s, {name: voices[name] for name in map(s.voice, s.passages) if name in voices}) for s in scripts)
    return Plan(Aligner(model, listener, snap), tuple(tasks), scribe.by_rule, scribe.unknown, tuple(findings))
