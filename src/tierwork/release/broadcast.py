"""Utterances as the sections, turns, chunks and tokens of a UTF transcript."""

from itertools import groupby

from tierwork.corpus.layout import Layout
from tierwork.model.tier import Tier
from tierwork.phonetics.markup import tokenise
from tierwork.release.draft import Draft
from tierwork.release.pieces import Piece
from tierwork.release.plan import Plan
from tierwork.release.spelling import running


def add_broadcast(draft: Draft, piece: Piece, layout: Layout, plan: Plan) -> None:
    """One report spans the recording. A speaker who is not known gets the stand-in that the source's layout names."""
    source, seconds = piece.loader.layout.markup, piece.seconds
    spoken = [each for each in piece.utterances if each.has_words]
    last = seconds or max((each.end or 0.0 for each in spoken), default=0.0)
    if not (spoken and last):
        return
    chunks, tokens, turns = [], [], []
    of_chunks, of_turns = [], []
    for speaker, said in groupby(spoken, key=lambda each: each.speaker or plan.speaker or "unknown"):
        first = len(chunks)
        for each in said:
            is_all = each.item is None and piece.text and _same_words(piece)
            labels = [t.label for t in tokenise(running(piece.text if is_all else each.tokens, source, layout), "utf")]
            of_turns.append((len(turns), len(chunks)))
            of_chunks += [(len(chunks), n) for n in range(len(tokens), len(tokens) + len(labels))]
            chunks.append((" ".join(labels), each.start or 0.0, min(each.end or last, last)))
            tokens += labels
        turns.append((speaker, chunks[first][1], chunks[-1][2]))
    speakers = tuple(speaker for speaker, _, _ in turns)
    attrs = {"speaker": speakers, "spkrtype": tuple(plan.sexes.get(speaker, "unknown") for speaker in speakers)}
    draft.put(Tier("section", "interval", ("report",), (0.0,), (last,)))
    whole = [(0, n) for n in range(len(turns))]
    draft.put(
        Tier("turn", "interval", *zip(*turns, strict=True), item_attrs=attrs), ("section", "turn", "covers", whole)
    )
    marked = {"markup": "utf"}
    draft.put(
        Tier("chunk", "interval", *zip(*chunks, strict=True), attrs=marked), ("turn", "chunk", "covers", of_turns)
    )
    draft.put(Tier("token", "symbol", tuple(tokens), attrs=marked), ("chunk", "token", "covers", of_chunks))


def _same_words(piece: Piece) -> bool:
    return [t.text.lower() for t in piece.text if t.spoken] == [
        w.token.text.lower() for w in piece.words if w.token.spoken
    ]
