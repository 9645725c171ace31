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

    def leader(person: Person) -> Person:
        """The person who stands for everyone that must be in one split with this one."""
        while (above := leaders.setdefault(person, person)) != person:
            leaders[person] = person = leaders[above]
        return person

    kept = [(segment, _people_in(plan, segment)) for plan in plans for segment in plan.kept]
    for _, (first, *others) in kept:
        for other in others:
            leaders[leader(other)] = leader(first)
    lengths: dict[Person, float] = {}
    for segment, people in kept:
        lengths[leader(people[0])] = lengths.get(leader(people[0]), 0.0) + segment.seconds
    if len(lengths) < len(shares):
        what = count(len(lengths), "speaker" if len(lengths) == len(leaders) else "inseparable group")
        raise UsageError(f"{len(shares)} splits that share no speaker cannot be made from {what}")
    split_of = distribute(lengths, shares, seed)
    for plan in plans:
        plan.segments = [
            each if each.dropped else replace(each, split=split_of[leader(_people_in(plan, each)[0])])
            for each in plan.segments
        ]


def distribute(lengths: Mapping[Person, float], shares: Mapping[str, float], seed: int) -> dict[Person, str]:
    """Give each person a split, so that the splits' seconds come near their shares.

    The smaller splits take, in a seeded order, whoever brings them nearer their share. The largest gets the rest.
    """
    left = sorted(lengths, key=lambda person: blake2b(ascii((seed, person)).encode()).digest())
    largest, *smaller = sorted(shares, key=lambda name: -shares[name])
    split_of, total = dict.fromkeys(lengths, largest), sum(lengths.values())
    for waiting, name in zip(range(len(smaller), 0, -1), smaller, strict=True):
        lack, taken = shares[name] * total, set[Person]()
        for person in left:
            if lengths[person] < 2 * lack and len(left) - len(taken) > waiting:
                taken.add(person)
                lack -= lengths[person]
        taken = taken or {min(left, key=lengths.__getitem__)}
        split_of |= dict.fromkeys(taken, name)
        left = [person for person in left if person not in taken]
    return split_of


def doubts(plans: Sequence[ExportPlan], layout: Layout, local_ids: Container[str]) -> Iterator[Finding]:
    """Warnings about the speakers who may be in several splits under other ids."""
    people = {person for plan in plans for segment in plan.kept for person in _people_in(plan, segment)}
    ids = sorted(id for id, _ in people if id)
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
    if unnamed := len(people) - len(ids):
        message = f"no speaker is known in {count(unnamed, 'recording')}, and each counts as one speaker, {ending}"
        yield UNKNOWN_IDENTITY.finding(message)


def stand_in_parts(layout: Layout) -> str:
    """In words, what makes a speaker's id where the corpus marks none, such as `session and role`."""
    template = layout.stand_in_speaker or ""
    return " and ".join(fields_in(template)) or template


def _people_in(plan: ExportPlan, segment: Segment) -> list[Person]:
    """Who speaks in a segment. A whole recording without a speaker of its own has all who are named in it."""
    ids = [segment.speaker] if segment.speaker else () if segment.number else plan.speakers
    return [(id, "") for id in ids] or [("", plan.recording.id)]
