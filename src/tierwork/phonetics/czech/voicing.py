"""Voicing in Czech: a cluster of paired consonants takes it from its last member, also across words."""

from collections.abc import Sequence

_PAIRS = "p-b t-d tj-dj k-g f-v s-z sh-zh x-h c-dz ch-dzh rsh-rzh"
_VOICED = dict(pair.split("-") for pair in _PAIRS.split())
_VOICELESS = {voiced: voiceless for voiceless, voiced in _VOICED.items()}
_PASSIVE = ("v", "rzh")
"""These lose their voice like the others, but give it to none."""


def assimilated(phones: Sequence[str], *, voiced: bool | None = False) -> tuple[str, ...]:
    """Phones with their voicing settled. `voiced` is what follows the word; None leaves its end as it is.

    >>> assimilated("v z t a h".split()), assimilated("l e c k d o".split())
    (('f', 's', 't', 'a', 'x'), ('l', 'e', 'dz', 'g', 'd', 'o'))
    """
    said = list(phones)
    for at in reversed(range(len(said))):
        if voiced is not None:
            said[at] = (_VOICED if voiced else _VOICELESS).get(said[at], said[at])
        if said[at] in _VOICED:
            voiced = False
        elif said[at] not in _PASSIVE:
            voiced = True if said[at] in _VOICELESS else None
    for at in range(1, len(said)):
        if said[at] == "rzh" and said[at - 1] in _VOICED:
            said[at] = "rsh"
    return tuple(said)


def before_words(phones: Sequence[str]) -> list[tuple[str, ...]]:
    """The forms of a pronunciation before a voiceless and before a voiced consonant, where they differ from it.

    >>> before_words("n a d j e s t".split()), before_words(["s", "e"])
    ([('n', 'a', 'd', 'j', 'e', 'z', 'd')], [])
    """
    start = len(phones)
    while start and (phones[start - 1] in _VOICED or phones[start - 1] in _VOICELESS):
        start -= 1
    forms = ((*phones[:start], *assimilated(phones[start:], voiced=voiced)) for voiced in (False, True))
    return [form for form in forms if form != tuple(phones)]
