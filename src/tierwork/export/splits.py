"""The splits of an export: those that the corpora give, and new train, dev and test sets that share no speaker."""

from collections import ChainMap, Counter, defaultdict
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from hashlib import blake2b
from pathlib import PurePath

import polars as pl

from tierwork.base.bulk.frames import REPEATED, distinct, mapped
from tierwork.base.contents.files import open_file
from tierwork.base.errors import UsageError
from tierwork.base.findings import Finding, Rule
from tierwork.base.messages import count, some
from tierwork.base.names import fold, safe_id, unique, unused_name
from tierwork.corpus.layout.patterns import fields_in
from tierwork.corpus.layout.schema import Layout
from tierwork.corpus.layout.splits import PURPOSE_WORD, is_for_training, purposes
from tierwork.corpus.records.items import ATTRIBUTE
from tierwork.corpus.speakers.identity import may_be_several_people
from tierwork.export.folder_speakers import check_folder_speakers
from tierwork.export.options import SPLITS, Options
from tierwork.export.sources import ExportedCorpus
from tierwork.export.table.plan import UNASSIGNED, UNUSABLE_LEFT_OUT, ExportPlan, Reason, Segment
from tierwork.export.table.plans import IS_KEPT, REASON, SECONDS, PlanTable

UNKNOWN_IDENTITY = Rule(
    "EXP004",
    "identity-not-known",
    "warning",
    "The splits share no speaker id, but some ids do not tell one person from another across recordings. "
    "A voice may then be in two splits, and flatter a test score. Test on named speakers only, if there are any.",
)

TOO_FEW_SPEAKERS = Rule(
    "EXP022",
    "corpus-not-divided",
    "warning",
    "Each corpus is divided by itself, but this one has fewer speakers than there are new sets. It goes whole into "
    "the largest, so the others say nothing about it.",
)
WITHOUT_SPLIT = Rule(
    "EXP011",
    "audio-without-split",
    "warning",
    "The export has splits, but some of its audio is in none of them. That is kept apart as `unassigned`, since it may "
    "hold the test set's speakers or sentences. Add it to a training set only if you know that it does not.",
)

_RESERVED = ("audio", "all")
"""Targets have a folder `audio` beside those of the splits, and `datasets` calls the union of all splits `all`."""

_WHO_SPEAKS = "`tierwork info` says where the speakers come from, and --pattern takes them from the names of files"

Person = tuple[str, str]
"""A speaker's id and nothing, or nothing and the id of a recording that names no speaker."""


def in_order(segments: pl.DataFrame) -> dict[str, bool]:
    """The splits that these segments are in, each with whether it is for training.

    Those for training come first, then dev sets, test sets, and the others.
    """
    training: dict[str, bool] = dict(
        segments.select("split", "training").unique(keep="last", maintain_order=True).iter_rows()
    )

    def rank(name: str) -> list[object]:
        """A split's sort key: training first, then by purpose, then by name."""
        return [not training[name], *(purposes(name) != {purpose} for purpose in SPLITS), name == UNASSIGNED, name]

    return {name: training[name] for name in sorted(training, key=rank)}


def settle(table: PlanTable, options: Options, local_ids: Container[str]) -> list[Finding]:
    """Give every segment that is kept the split that it has in the export, and return the warnings about that.

    The corpora's own splits stay. With `options.split`, their training splits and the corpora without splits are
    divided. `local_ids` are the speakers who are known within one recording only.
    """
    stated = [set() if options.ignore_splits else _stated_splits(table, *each) for each in table.by_corpus()]
    names = _names_in_export(sorted(set().union(*stated))) | _common_names(stated)
    if names or options.split:
        _drop_unusable_recordings(table)
    parts = []
    for (corpus, is_own), its_splits in zip(table.by_corpus(), stated, strict=True):
        without = UNASSIGNED if its_splits or (names and not options.split) else ""
        training = [split for split in its_splits if is_for_training(split, corpus.opened.layout)]
        own = mapped(table.segments.select("plan", "split").filter(is_own)["split"], _spelling)
        named = mapped(own, (dict.fromkeys(distinct(own), without) | names).get)
        parts.append(pl.DataFrame({"split": named, "training": own.is_in(training)}))
    table.segments = table.segments.with_columns(pl.concat(parts))
    findings = _divide(table, options, local_ids) if options.split else []
    # Where corpora share a split's name, it counts as one for training only if it does in all of them.
    others = distinct(table.kept("split", "training").filter(training=False)["split"])
    table.segments = table.segments.with_columns(pl.col("training") & ~pl.col("split").is_in(others))
    for corpus, is_own in table.by_corpus():
        if seconds := table.kept(SECONDS.filter(is_own, pl.col("split") == UNASSIGNED).sum()).item():
            message = f"{seconds:,.1f} s of {corpus.name} are in no split, and are exported as {UNASSIGNED}"
            findings.append(WITHOUT_SPLIT.finding(message))
    return findings


def _spelling(split: str) -> str:
    """A split's name without case or outer blanks, for comparing."""
    return fold(split.strip())


def _stated_splits(table: PlanTable, corpus: ExportedCorpus, is_own: pl.Expr) -> set[str]:
    """All the splits of a corpus, also those that the filters or a subset leave nothing of."""
    splits = distinct(table.of_recordings(f"{ATTRIBUTE}split", table.recordings.select("plan").filter(is_own)))
    splits += distinct(table.segments.select("plan", "split").filter(is_own)["split"])
    if corpus.opened.whole:
        splits += {recording.attrs.get("split", "") for recording in corpus.opened.whole.recordings.values()}
    return set(map(_spelling, splits)) - {""}


def _names_in_export(splits: Sequence[str]) -> dict[str, str]:
    """For each split, a name that can be a folder's. No two differ only in `-` and `_`, which `datasets` needs."""
    wanted = [*_RESERVED, *(safe_id(split, also="-") for split in splits)]
    names = unique(wanted, [*_RESERVED, *splits], key=lambda name: name.replace("-", "_"))
    return dict(zip(splits, names[len(_RESERVED) :], strict=True))


def _common_names(stated: Sequence[set[str]]) -> dict[str, str]:
    """One name for the splits that different corpora call differently, as `dev` and `validation`.

    >>> _common_names([{"train", "dev"}, {"train", "validation", "testing"}])
    {'dev': 'dev', 'validation': 'dev'}
    """
    names: dict[str, str] = {}
    for purpose in SPLITS:
        by_corpus = [
            [name for name in its if PURPOSE_WORD.fullmatch(name) and purposes(name) == {purpose}] for its in stated
        ]
        synonyms = sorted({name for its in by_corpus for name in its})
        if len(synonyms) > 1 and all(len(its) < 2 for its in by_corpus):
            names |= dict.fromkeys(synonyms, purpose)
    return names


def _drop_unusable_recordings(table: PlanTable) -> None:
    """Keep rejected recordings out of the splits of a target that takes whole recordings. Others never have them."""
    kept = table.kept("plan")
    plans = kept["plan"].filter(table.of_recordings("is_unusable", kept))
    dropped = pl.when(pl.col("plan").is_in(plans.implode())).then(pl.lit(Reason.UNUSABLE, REASON)).otherwise("dropped")
    table.segments = table.segments.with_columns(dropped=dropped)
    table.notes["losses"] |= {plan: [UNUSABLE_LEFT_OUT] for plan in plans}


def _divide(table: PlanTable, options: Options, local_ids: Container[str]) -> list[Finding]:
    """Make the new sets that `options.split` asks for. Returns the warnings about their speakers.

    Splits that are not for training stay. Raises `UsageError` if only those are there, or if folders may hide shared
    speakers.
    """
    findings: list[Finding] = []
    is_to_divide = IS_KEPT & (pl.col("training") | (pl.col("split") == ""))
    segments = table.segments.with_row_index().filter(is_to_divide).select("index", "plan", SECONDS.alias("seconds"))
    for corpus, is_own in table.by_corpus():
        if plans := table.plans(segments.filter(is_own)["plan"].unique().sort()):
            if corpus.opened.layout.manifests and not options.ignore_splits:
                for plan in plans:
                    _refuse_lone_held_out(plan)
            check_folder_speakers(corpus.opened, plans)
            findings += _doubts(plans, corpus.opened.layout, local_ids)
    staying = in_order(table.segments.filter(IS_KEPT, ~is_to_divide))
    if staying and segments.is_empty():
        raise UsageError(
            f"--split divides only the splits for training, and there is none among {some(list(staying))}. "
            "To divide these, add --ignore-splits (in Python, ignore_splits=True)"
        )
    plans = table.plans(segments["plan"].unique().sort())
    copies = _copies_without_speakers(plans)
    people = (
        [*_people_in(plan, segment), *copies.get(plan.source_id, ())]
        for plan in plans
        for segment in plan.kept
        if segment.training or not segment.split
    )
    groups, lengths = _inseparable_groups(people, len(options.split)), defaultdict[str, Counter[Person]](Counter)
    prefixes = pl.coalesce(pl.when(is_own).then(pl.lit(corpus.prefix)) for corpus, is_own in table.by_corpus())
    for group, (prefix, seconds) in zip(groups, segments.select(prefixes, "seconds").iter_rows(), strict=True):
        lengths[prefix][group] += seconds
    split_of, too_small = _divide_each(lengths, options.split, options.seed)
    for prefix in too_small:
        message = (
            f"{prefix.rstrip('/')} has too few speakers to divide among the new sets, so all of it is in the largest"
        )
        findings.append(TOO_FEW_SPEAKERS.finding(message))
    purposes_given = pl.Series([split_of[group] for group in groups], dtype=pl.String)
    named = purposes_given.replace({purpose: _new_name(purpose, staying) for purpose in options.split})
    table.segments = table.segments.with_columns(
        table.segments["split"].cast(pl.String).scatter(segments["index"], named).cast(REPEATED),
        table.segments["training"].scatter(segments["index"], purposes_given == "train"),
    )
    return findings


def _refuse_lone_held_out(plan: ExportPlan) -> None:
    """Raise `UsageError` if a recording is in no split, though its manifests' folder is named like a held-out one."""
    for folder in () if "split" in plan.recording.attrs else {PurePath(path).parent for path in plan.recording.shares}:
        if PURPOSE_WORD.fullmatch(name := fold(folder.name)) and purposes(name) != {"train"}:
            raise UsageError(
                f"{folder} is named like a held-out set, and --split would put some of it into train. Name its "
                "training part too, or export it by itself without --split. To divide it, add --ignore-splits"
            )


def _copies_without_speakers(plans: Sequence[ExportPlan]) -> dict[str, list[Person]]:
    """For each recording without a speaker whose audio file is a copy, the original, to stand in for one."""
    by_length: dict[float, list[ExportPlan]] = {}
    for plan in plans:
        if not plan.speakers and plan.recording.signals:
            by_length.setdefault(plan.seconds, []).append(plan)
    firsts: dict[bytes, str] = {}
    copies = {}
    for plan in (plan for alike in by_length.values() if len(alike) > 1 for plan in alike):
        with suppress(OSError):
            with open_file(plan.recording.signals[0][0]) as audio:
                digest = blake2b(audio.read()).digest()
            if (first := firsts.setdefault(digest, plan.source_id)) != plan.source_id:
                copies[plan.source_id] = [("", first)]
    return copies


def _new_name(purpose: str, staying: Collection[str]) -> str:
    """The name of a new set, which must not pass for the corpus's own set of that purpose.

    >>> _new_name("dev", ["validation", "test"]), _new_name("dev", ["dev-clean"])
    ('dev-held-out', 'dev')
    """
    if not any(PURPOSE_WORD.fullmatch(name) and purposes(name) == {purpose} for name in staying):
        return purpose
    return unused_name(purpose if purpose == "train" else f"{purpose}-held-out", staying.__contains__, "-")


def _inseparable_groups(people: Iterable[Sequence[Person]], least: int) -> list[Person]:
    """For each segment, the person who stands for all who must be in one set with its speakers.

    Speakers who share a segment stay together. Raises `UsageError` if there are fewer than `least` such groups.
    """
    leaders: dict[Person, Person] = {}

    def leader(person: Person) -> Person:
        """The person who stands for everyone that must be in one split with this one."""
        while (above := leaders.setdefault(person, person)) != person:
            leaders[person] = person = leaders[above]
        return person

    firsts = []
    for first, *others in people:
        firsts.append(leader(first))
        for other in others:
            leaders[leader(other)] = leader(first)
    groups = list(map(leader, firsts))
    if (number := len(set(groups))) < least:
        what = count(number, "speaker" if number == len(leaders) else "inseparable group")
        raise UsageError(f"{least} splits that share no speaker cannot be made from {what}; {_WHO_SPEAKS}")
    return groups


def _divide_each(
    lengths: Mapping[str, Mapping[Person, float]], shares: Mapping[str, float], seed: int
) -> tuple[dict[Person, str], list[str]]:
    """The new set of each group of speakers, and the corpora with too few. `lengths` are by each corpus's prefix.

    Each corpus is divided by itself, so that none is missing from a set. If all are too small, they are divided as one.
    """
    too_small = [prefix for prefix, its in lengths.items() if len(its) < len(shares)]
    if len(too_small) == len(lengths):
        return distribute(ChainMap(*map(dict, lengths.values())), shares, seed), []
    split_of: dict[Person, str] = {}
    for prefix, its in lengths.items():
        if prefix in too_small:
            split_of |= dict.fromkeys(its, max(shares, key=shares.__getitem__))
        else:
            split_of |= distribute(its, shares, seed, prefix)
    return split_of, too_small


def distribute(
    lengths: Mapping[Person, float], shares: Mapping[str, float], seed: int, prefix: str = ""
) -> dict[Person, str]:
    """Give each person a split, so that the splits' seconds come near their shares.

    The smaller splits take, in a seeded order, whoever brings them nearer their share. The largest gets the rest.
    The order disregards the corpus's `prefix`, so that neither its name nor other corpora change its splits.
    """
    bare = {person: tuple(part.removeprefix(prefix) for part in person) for person in lengths}
    left = sorted(lengths, key=lambda person: blake2b(ascii((seed, bare[person])).encode()).digest())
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


def _doubts(plans: Sequence[ExportPlan], layout: Layout, local_ids: Container[str]) -> Iterator[Finding]:
    """Warnings about the speakers who may be in several splits under other ids."""
    people = {person for plan in plans for segment in plan.kept for person in _people_in(plan, segment)}
    ids = sorted(id for id, _ in people if id)
    ending = "so one voice may be in two splits"
    if local := [id for id in ids if id in local_ids]:
        some = f"{len(local):,} of {count(len(ids), 'speaker')}, such as {local[0]},"
        yield UNKNOWN_IDENTITY.finding(f"{some} are known within one recording only, {ending}")
    appearances = Counter(
        id for plan in plans for id in plan.speakers if may_be_several_people(id.removeprefix(plan.prefix))
    )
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
    """Who speaks in a segment. Where no one is named, the recording stands in."""
    return [(id, "") for id in plan.speakers_of(segment)] or [("", plan.source_id)]
