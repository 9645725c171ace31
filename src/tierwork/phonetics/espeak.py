"""Letter to sound by eSpeak NG, whose library comes with the optional extra `espeak`."""

import ctypes
import re
from functools import cache, lru_cache
from importlib.util import find_spec
from threading import Lock

from tierwork.base.errors import TierworkError
from tierwork.base.extras import require
from tierwork.phonetics.alphabet import is_nucleus, load
from tierwork.phonetics.phoneset import Sound

_SYNCHRONOUS, _DO_NOT_EXIT, _UTF8, _IPA_WITH_BLANKS = 2, 0x8000, 1, 2 | ord(" ") << 8
_STRESS = {"ˈ": "primary", "ˌ": "secondary"}
_SWITCH = re.compile(r"\([a-z-]+\)")
_LOCK = Lock()
"""The library has one voice and one buffer for the whole process."""


def is_installed() -> bool:
    return find_spec("espeakng_loader") is not None


def speaks(language: str) -> bool:
    """Whether eSpeak NG has a voice for the language. Raises `TierworkError` without the extra."""
    with _LOCK:
        return _select(language)


def pronounce(word: str, language: str) -> list[Sound]:
    """The sounds of a word said alone, in a language that eSpeak NG `speaks`."""
    text, said = ctypes.c_char_p(word.encode(errors="replace")), ""
    with _LOCK:
        while text.value and _select(language):
            said += " " + _library().espeak_TextToPhonemes(ctypes.byref(text), _UTF8, _IPA_WITH_BLANKS).decode()
    sounds, stress, ipa = [], "none", load("ipa")
    for token in _SWITCH.sub(" ", said).split():
        stress = _STRESS.get(token[0], stress)
        bare = token.lstrip("ˈˌ")
        for phone in filter(None, map(ipa.phone, ipa.split(bare))):
            sounds.append(Sound(phone.ipa, stress if is_nucleus(phone) else None))
            stress = "none" if is_nucleus(phone) else stress
    return sounds


@cache
def _library() -> ctypes.CDLL:
    require("espeakng_loader", "espeak", "pronouncing a language other than Czech")
    import espeakng_loader

    library = ctypes.CDLL(espeakng_loader.get_library_path())
    library.espeak_TextToPhonemes.restype = ctypes.c_char_p
    if library.espeak_Initialize(_SYNCHRONOUS, 0, espeakng_loader.get_data_path().encode(), _DO_NOT_EXIT) <= 0:
        raise TierworkError(f"eSpeak NG cannot read its data in {espeakng_loader.get_data_path()}")
    return library


@lru_cache(maxsize=1)
def _select(language: str) -> bool:
    return bool(re.fullmatch("[a-z0-9-]{2,30}", language)) and not _library().espeak_SetVoiceByName(language.encode())
