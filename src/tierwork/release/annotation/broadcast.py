"""Utterances as the sections, turns, chunks and tokens of a UTF transcript."""

from itertools import groupby

from tierwork.corpus.speakers.identity import key_in
from tierwork.model.tier import Tier
from tierwork.phonetics.markup import tokenise
from tierwork.release.annotation.builder import AnnotationBuilder
from tierwork.release.annotation.spelling import running
from tierwork.release.annotation.words import text_of

_Row = tuple[str, float, float]


def add_broadcast(draft: AnnotationBuilder) -> None:
    """One report spans the recording. A speaker who is not known gets the stand-in that the source's layout names."""
    piece, plan = draft.piece, draft.plan
    spoken = [each for each in piece.utterances if each.has_words]
    last = piece.seconds or max((each.end or 0.0 for each in spoken), default=0.0)
    if not (spoken and last):
        return
    chunks: list[_Row] = []
    turns: list[_Row] = []
    tokens: list[str] = []
    of_chunks, of_turns = [], []
    for speaker, said in groupby(spoken, key=lambda each: each.speaker or plan.speaker or "unknown"):
        first = len(chunks)
        for each in said:
            text = running(each.tokens if each.item else text_of(draft), draft.target)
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
    draft.put(Tier("section", "interval", ("report",), (0.0,), (last,)))
    draft.put(
        Tier("turn", "interval", *zip(*turns, strict=True), item_attrs=attrs), ("section", "turn", "covers", of_report)
    )
    draft.put(
        Tier("chunk", "interval", *zip(*chunks, strict=True), attrs=marked), ("turn", "chunk", "covers", of_turns)
    )
    draft.put(Tier("token", "symbol", tuple(tokens), attrs=marked), ("chunk", "token", "covers", of_chunks))
    draft.use(draft.roles.utterances, draft.roles.transcript, draft.roles.words)
