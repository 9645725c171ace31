"""The audio file that lies beside an annotation and shares its name."""

import os

from tierwork.base.errors import ReadError


def rate_beside(path: str) -> int | None:
    """Its sample rate, or None if there is no such file or it cannot be read."""
    from tierwork.audio.file import AUDIO_SUFFIXES, open_audio

    version = ";1" if path.endswith(";1") else ""
    stem = os.path.splitext(path.removesuffix(";1"))[0]
    for suffix in (".wav", *sorted(AUDIO_SUFFIXES)):
        for name in (stem + suffix + version, stem + suffix.upper() + version):
            if os.path.isfile(name):
                try:
                    return open_audio(name).rate
                except ReadError:
                    continue
    return None
