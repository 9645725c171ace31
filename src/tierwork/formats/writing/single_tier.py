"""Choosing the tier to write in a format that holds only one."""

from tierwork.formats.format import WriteOptions
from tierwork.formats.writing.choose_tiers import TEXT_TIERS, main_tiers, plain_name
from tierwork.model.annotation import Annotation

_UTTERANCES = ("utterances", "utterance", "utt", "sentences", "sentence", "segments", "segment", "chunk", "trn", "turn")
_WORDS = ("words", "word", "ort", "wor", "wrd", "tokens", "token")
_PHONES = ("phones", "phone", "phonemes", "sap", "mau", "phonetic", "phn", "pho", "phoneme")
_NAMES = {"utterances": _UTTERANCES, "words": _WORDS, "phones": _PHONES}


def choose(annotation: Annotation, options: WriteOptions, *wanted: str) -> list[int]:
    """The positions of the tiers that were asked for; else of the best tier, or of each speaker's best.

    `wanted` are roles or plain names, the best first. After them comes any tier that is named like text.
    """
    if options.tiers:
        return [position for position, tier in enumerate(annotation.tiers) if tier.name in options.tiers]
    return main_tiers(annotation, [*(name for each in wanted for name in _NAMES.get(each, [each])), *TEXT_TIERS])


def playing(annotation: Annotation, role: str) -> list[int]:
    """The position of the tier that is named for a role, or of one such tier for each speaker.
    There may be none.
    """
    best = {position: annotation.tiers[position] for position in main_tiers(annotation, _NAMES[role])}
    return [position for position, tier in best.items() if plain_name(tier) in _NAMES[role] and any(tier.labels)]
