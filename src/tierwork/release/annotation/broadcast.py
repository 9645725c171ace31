"""Utterances as the sections, turns, chunks and tokens of a UTF transcript."""

from itertools import groupby

from tierwork.corpus.speakers.identity import key_in
from tierwork.model.tier import Tier
from tierwork.phonetics.markup import tokenise
from tierwork.release.annotation.builder import AnnotationBuilder
from tierwork.release.annotation.spelling import running
from tierwork.release.annotation.words import text_of

_Row = tuple[str, float, float]


def add_broadcast(builder: AnnotationBuilder) -> None:
    """Add the tiers of a UTF transcript, with one report that spans the recording.

    A speaker who is not known gets the stand-in that the source's layout names.
    """
    excerpt, plan = builder.excerpt, builder.plan
    spoken = [each for each in excerpt.utterances if each.has_words]
    last = excerpt.seconds or max((each.end or 0.0 for each in spoken), default=0.0)
    if not (spoken and last):
        return
    chunks: list[_Row] = []
    turns: list[_Row] = []
    tokens: list[str] = []
    of_chunks, of_turns = [], []
    for speaker, said in groupby(spoken, key=lambda each: each.speaker or plan.speaker or "unknown"):
        first = len(chunks)
        for each in said:
            text = running(each.tokens if each.item else text_of(builder), builder.spec)
            labels = [token.label for token in tokenise(text, "utf")]
            of_turns.append((len(turns), len(chunks)))
            of_chunks += [(len(chunks), n) for n in range(len(tokens), len(tokens) + len(labels))]
            chunks.append((" ".join(labels), each.start or 0.0, min(each.end or last, last)))
            tokens += labels
        turns.append((speaker, chunks[first][1], chunks[-1][2]))
    speakers = tuple(speaker for speaker, _, _ in turns)
    sexes = {key_in(plan.source, id): sex for id, sex in plan.sexes.items()}
    attrs = {
        "speaker": speakers,
        "spkrtype": tuple(sexes.get(key_in(plan.source, speaker), "unknown") for speaker in speakers),
    }
    marked, of_report = {"markup": "utf"}, [(0, n) for n in range(len(turns))]
    builder.put(Tier("section", "interval", ("report",), (0.0,), (last,)))
    builder.put(
        Tier("turn", "interval", *zip(*turns, strict=True), item_attrs=attrs), ("section", "turn", "covers", of_report)
    )
    builder.put(
        Tier("chunk", "interval", *zip(*chunks, strict=True), attrs=marked), ("turn", "chunk", "covers", of_turns)
    )
    builder.put(Tier("token", "symbol", tuple(tokens), attrs=marked), ("chunk", "token", "covers", of_chunks))
    builder.use(builder.roles.utterances, builder.roles.transcript, builder.roles.words)
