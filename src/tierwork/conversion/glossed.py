"""Taking the speech out of a glossed text, whose tiers' names do not tell a writer its sentences from its glosses."""

from dataclasses import replace

from tierwork.corpus.assemble import Assembly
from tierwork.corpus.layout.files import GENERAL, shipped
from tierwork.corpus.recording import RecordingReader
from tierwork.corpus.recording_files import RecordingFiles
from tierwork.corpus.utterances import utterances_of
from tierwork.model.annotation import Annotation
from tierwork.model.loss import Loss
from tierwork.model.tier import Tier
from tierwork.phonetics.markup import render


def as_utterances(annotation: Annotation) -> tuple[list[Annotation], list[Loss]]:
    """The utterances that a corpus would have in this annotation, as its only tier, and the loss of the other tiers.

    An annotation without dependent tiers, or without known utterances, stays as it is.
    """
    stated = Assembly(annotation, [annotation.source] * len(annotation.tiers))
    reader = RecordingReader(RecordingFiles("", {}), shipped()[GENERAL], stated)
    found = [each for each in utterances_of(reader) if each.item and each.tokens] if annotation.relations else []
    if not found:
        return [annotation], []
    speakers = tuple(each.speaker for each in found)
    tier = Tier(
        "utterances",
        "interval",
        tuple(render(each.tokens, "verbatim") for each in found),
        tuple(each.start for each in found),
        tuple(each.end for each in found),
        item_attrs={"speaker": speakers} if any(speakers) else {},
    )
    loss = Loss(None, "tiers", len(annotation.tiers) - 1, "only the speech is written; choose another tier with --tier")
    return [replace(annotation, tiers=(tier,), relations=())], [loss]
