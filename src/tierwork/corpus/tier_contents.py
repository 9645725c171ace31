"""Telling from its labels that a tier holds no speech, whatever its name says."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import Literal

from tierwork.model.tier import Tier

Content = Literal["ids", "glosses", "phones", "subwords"]

_SAMPLE = 40
_ID = re.compile(r"(?P<stem>\S*?|\S+ (?=0))(?P<number>[0-9]{1,12})[a-z]?")
_SYLLABLE = re.compile(r"[^\W\d_]+[1-9]{1,2}")
"""A syllable with the number of its tone, such as `ma3`, looks like an id."""
_GLOSS = re.compile(
    r"(?:^|[-.=:])(?:[123](?i:sg|pl|du)|SG|PL|DU|NOM|ACC|GEN|DAT|ERG|ABS|LOC|ALL(?=[-.=])|INS|PST|PRS|FUT|I?PFV|PROG|NEG"
    r"|DEF|INDF|DET|DEM|POSS|COP|CAUS|REFL|IMP|IRR|NMLZ|TOP(?=[-.=])|FOC)(?:$|[-.=:])"
)
"""A word with one of the commonest abbreviations of the Leipzig Glossing Rules."""
_ARPABET_VOWEL = re.compile(r"(?:A[AEHOWY]|E[HRY]|I[HY]|O[WY]|U[HW])[012]?")
_PHONE = re.compile(rf"\S{{1,5}}_[BIES]|{_ARPABET_VOWEL.pattern}|[CDSTZ]H|HH|JH|NG|[BDFGKLMNPRSTVWYZ]")
"""A phone with Kaldi's mark for its place in the word, or one of ARPAbet."""
_MAY_BE_OTHER = re.compile(rf"[0-9_▁Ġ#@]|<b>|<space>|[-.=:][A-Z]{{2}}|[A-Z]{{2}}[-.=:]| {_ARPABET_VOWEL.pattern} ")
"""Each kind of content has one of these. Most tiers of words have none, and are passed quickly."""
_PAUSE = re.compile(r"(?i:sil|sp|spn|nsn|<eps>|<sil>)(?:_[BIES])?")
_SUBWORD = re.compile(r"[▁Ġ]\S*|##\S+|\S+@@|<b>|\S+<space>\S+")
"""A token of SentencePiece, WordPiece or byte-pair encoding, or a token or whole segment of NeMo's aligner."""


def content_of(tier: Tier) -> Content | None:
    """What a tier's labels are, if they are plainly not what someone says."""
    if not _MAY_BE_OTHER.search(" ".join(("", *tier.labels[:_SAMPLE], ""))):
        return None
    labels = [
        label for label in islice(filter(None, map(str.strip, tier.labels)), _SAMPLE) if not _PAUSE.fullmatch(label)
    ]
    if not labels:
        return None
    if _are_ids(labels) and not all(map(_SYLLABLE.fullmatch, labels)):
        return "ids"
    if all(map(_PHONE.fullmatch, labels)) and len(set(labels)) > 2 and any(len(label) > 1 for label in labels):
        return "phones"
    if 5 * sum(map(bool, map(_SUBWORD.fullmatch, labels))) >= len(labels):
        return "subwords"
    words = " ".join(labels).split()
    glossed = [word for word in words if not word.islower() or not word.isalpha() if _GLOSS.search(word)]
    return "glosses" if 5 * len(glossed) >= len(words) and not all(map(str.isalpha, glossed)) else None


def _are_ids(labels: Sequence[str]) -> bool:
    """Whether the labels number their items, as `story.001` and `story.002` do. Spoken digits are no ids."""
    found = []
    for label in labels:
        id = _ID.fullmatch(label)
        if id is None:
            return False
        found.append(id)
    if len({id["stem"] for id in found}) > 2 or len(set(labels)) < len(labels):
        return False
    is_padded = len(found[0]["number"]) > 2 and found[0]["number"].startswith("0")
    numbers = [int(id["number"]) for id in found]
    if not found[0]["stem"]:
        return is_padded and len(found) > 1 and numbers == list(range(numbers[0], numbers[0] + len(numbers)))
    return is_padded or (len(found) > 1 and numbers == sorted(numbers) and any(map(str.isalpha, found[0]["stem"])))


def is_numbering(tier: Tier) -> bool:
    """Whether a tier holds ids or rising numbers. Alone, some of these could be what a speaker counts."""
    labels = list(islice(filter(None, map(str.strip, tier.labels)), _SAMPLE))
    if labels and all(re.fullmatch(r"[0-9]{1,9}(?:\.[0-9]{1,9})?", label) for label in labels):
        numbers = [tuple(map(int, label.split("."))) for label in labels]
        return numbers == sorted(set(numbers))
    return bool(labels) and _are_ids(labels)


def subdivides(tier: Tier, other: Tier) -> bool:
    """Whether a tier has many more items than the other and shorter labels, as phones have beside words."""
    ours, theirs = ([label for label in each.labels if label and not _PAUSE.fullmatch(label)] for each in (tier, other))
    return bool(theirs) and 2 * len(ours) >= 3 * len(theirs) and sum(map(len, ours)) <= 2.5 * len(ours)


def lists_speakers(tier: Tier) -> bool:
    """Whether a tier's labels only say who speaks, as Transcriber's turns do. A turn of several names them all."""
    pairs = [pair for pair in zip(tier.labels, tier.item_attrs.get("speaker", ()), strict=False) if pair[1]]
    return bool(pairs) and all(label == speaker for label, speaker in pairs)
