"""Linking the untimed words of a glossed text to the timed words that an aligner found for them."""

from collections.abc import Iterator

from tierwork.corpus.derived.punctuation import counterparts
from tierwork.corpus.recording import RecordingReader
from tierwork.corpus.roles import OF_IMPLIED_UNITS
from tierwork.corpus.utterances import covered
from tierwork.model.hierarchy import items_below
from tierwork.model.relation import Relation, with_pairs
from tierwork.phonetics.markup import tokens_of

_LEAST_SHARE = 0.5
"""Of a tier's items that must have a timed word of the same letters, for it to hold the same words."""


def links_to_timed_words(reader: RecordingReader) -> Iterator[Relation]:
    """Links to each tier of timed words from the untimed tier that has the same words, and from their utterances.

    With them, a gloss leads to its word's times. The utterances need theirs since links go before times, and some
    sentences may not be divided into words.
    """
    annotation, markup = reader.annotation, reader.layout.markup
    if not (reader.layout.roles.guess and annotation.relations):
        return
    tiers = annotation.tiers
    # Words that divide their sentence's time may have time slots, but those are no aligner's.
    in_roles = {each.position for each in (*reader.roles.words, *reader.roles.phones, *reader.roles.utterances)}
    rows = {link.child for link in annotation.relations if link.kind == "covers"} - in_roles
    rows = {row for row in rows if not OF_IMPLIED_UNITS.fullmatch(tiers[row].name)}
    for words in (each for each in reader.roles.words if tiers[each.position].kind == "interval"):
        timed, spoken = words.position, reader.tokens[words]
        if any(items_below(annotation.relations, timed, row) is not None for row in rows):
            continue  # The glosses hang from these very words.
        by_utterance = {each.position: covered(annotation, each.position, timed) for each in reader.roles.utterances}
        candidates = []
        for row in sorted(rows):
            written, pairs = tokens_of(tiers[row], markup), []
            for position, below in by_utterance.items():
                for item, untimed in (items_below(annotation.relations, position, row) or {}).items():
                    ours = below.get(item, [])
                    found = counterparts([written[n] for n in untimed], [spoken[n] for n in ours])
                    pairs += [(untimed[old], ours[new]) for old, new in found]
            if pairs and len({old for old, _ in pairs}) >= _LEAST_SHARE * sum(token.spoken for token in written):
                candidates.append((len(written) - len(pairs), row, pairs))
        if candidates:
            _, row, pairs = min(candidates)
            yield with_pairs(Relation(row, timed, "same", (), ()), pairs)
            for position, below in by_utterance.items():
                if pairs := [(item, word) for item, its in below.items() for word in its]:
                    yield with_pairs(Relation(position, timed, "covers", (), ()), pairs)
