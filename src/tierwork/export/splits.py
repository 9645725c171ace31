"""Train, dev and test sets that share no speaker."""

from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from hashlib import blake2b

from msgspec.structs import replace

from tierwork.base.errors import UsageError
from tierwork.base.findings import Finding, Rule
from tierwork.base.messages import count
from tierwork.corpus.layout.patterns import fields_in
from tierwork.corpus.layout.schema import Layout
from tierwork.corpus.speakers.identity import may_be_several_people
from tierwork.export.plan import ExportPlan, Segment

UNKNOWN_IDENTITY = Rule(
    "EXP004",
    "identity-not-known",
    "warning",
    "The splits share no speaker id, but some ids do not tell one person from another across recordings. "
    "A voice may then be in two splits, and flatter a test score. Test on named speakers only, if there are any.",
)

Person = tuple[str, str]
"""A speaker's id and nothing, or nothing and the id of a recording that names no speaker."""


def assign(plans: Sequence[ExportPlan], shares: Mapping[str, float], seed: int) -> None:
    """Give every segment that is kept its split. Speakers who share a segment stay together."""
    leaders: dict[Person, Person] = {}

    def leader(voice: Person) -> Person:
        while (above := leaders.setdefault(voice, voice)) != voice:
            leaders[voice] = voice = leaders[above]
        return voice

    kept = [(segment, _voices(plan, segment)) for plan in plans for segment in plan.kept]
    for _, (first, *others) in kept:
        for other in others:
            leaders[leader(other)] = leader(first)
    lengths: dict[Person, float] = {}
    for segment, voices in kept:
        lengths[leader(voices[0])] = lengths.get(leader(voices[0]), 0.0) + segment.seconds
    if len(lengths) < len(shares):
        what = count(len(lengths), "speaker" if len(lengths) == len(leaders) else "inseparable group")
        raise UsageError(f"{len(shares)} splits that share no speaker cannot be made from {what}")
    homes = deal(lengths, shares, seed)
    for plan in plans:
        plan.segments = [
            each if each.dropped else replace(each, split=homes[leader(_voices(plan, each)[0])])
            for each in plan.segments
        ]


def deal(lengths: Mapping[Person, float], shares: Mapping[str, float], seed: int) -> dict[Person, str]:
    """The smaller splits take, in a seeded order, whoever brings them nearer their share. The largest gets the rest."""
    left = sorted(lengths, key=lambda voice: blake2b(ascii((seed, voice)).encode()).digest())
    largest, *smaller = sorted(shares, key=lambda name: -shares[name])
    homes, total = dict.fromkeys(lengths, largest), sum(lengths.values())
    for waiting, name in zip(range(len(smaller), 0, -1), smaller, strict=True):
        lack, taken = shares[name] * total, set[Person]()
        for voice in left:
            if lengths[voice] < 2 * lack and len(left) - len(taken) > waiting:
                taken.add(voice)
                lack -= lengths[voice]
        taken = taken or {min(left, key=lengths.__getitem__)}
        homes |= dict.fromkeys(taken, name)
        left = [voice for voice in left if voice not in taken]
    return homes


def doubts(plans: Sequence[ExportPlan], layout: Layout, local_ids: Container[str]) -> Iterator[Finding]:
    """Warnings about the speakers who may be in several splits under other ids."""
    voices = {voice for plan in plans for segment in plan.kept for voice in _voices(plan, segment)}
    ids = sorted(id for id, _ in voices if id)
    ending = "so one voice may be in two splits"
    if local := [id for id in ids if id in local_ids]:
        some = f"{len(local):,} of {count(len(ids), 'speaker')}, such as {local[0]},"
        yield UNKNOWN_IDENTITY.finding(f"{some} are known within one recording only, {ending}")
    appearances = Counter(id for plan in plans for id in plan.speakers if may_be_several_people(id))
    recurring = sorted(id for id, number in appearances.items() if number > 1 and id in ids and id not in local)
    if recurring and any(len(plan.speakers) > 1 for plan in plans):
        names = ", ".join(recurring)
        yield UNKNOWN_IDENTITY.finding(f"{names} may each stand for other people in other recordings, {ending}")
    if made_of := stand_in_parts(layout):
        yield UNKNOWN_IDENTITY.finding(f"the corpus marks no speakers, and the splits go by {made_of}, {ending}")
    if unnamed := len(voices) - len(ids):
        message = f"no speaker is known in {count(unnamed, 'recording')}, and each counts as one speaker, {ending}"
        yield UNKNOWN_IDENTITY.finding(message)


def stand_in_parts(layout: Layout) -> str:
    """In words, what makes a speaker's id where the corpus marks none, such as `session and role`."""
    template = layout.stand_in_speaker or ""
    return " and ".join(fields_in(template)) or template


def _voices(plan: ExportPlan, segment: Segment) -> list[Person]:
    """A whole recording without a speaker of its own has all those that are named in it."""
    ids = [segment.speaker] if segment.speaker else () if segment.number else plan.speakers
    return [(id, "") for id in ids] or [("", plan.recording.id)]
