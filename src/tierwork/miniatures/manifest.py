"""Which audio files the demo makes from which compressed sound."""

from typing import Literal

from msgspec import Struct

TEXTS = "texts.tar.xz"
"""The corpora's text files, under their paths in the demo's folder."""
SOUNDS = "sounds.tar.xz"
"""One Ogg Vorbis file for each recording, and the manifest."""
MANIFEST = "manifest.json"


class AudioFile(Struct, frozen=True, omit_defaults=True):
    """A file that the demo writes, and how it is stored."""

    path: str
    format: Literal["wav", "sphere"] = "wav"
    coding: Literal["pcm", "alaw"] = "pcm"
    channel: Literal["voice", "larynx", "room"] = "voice"
    header: dict[str, str | int] | None = None


class MiniatureSound(Struct, frozen=True, omit_defaults=True):
    """A sound and the files made from it. Times are sample numbers at `rate`."""

    source: str
    rate: int
    noise: int
    """The standard deviation of the noise floor, in 16-bit steps."""
    files: tuple[AudioFile, ...]
    partner: str = ""
    """In a conversation, the sound of the other speaker, who has the second channel."""
    silences: tuple[tuple[int, int], ...] = ()
    """Half-open stretches of digital silence."""
    crossings: tuple[int, ...] = ()
    """Samples that must be positive and follow a negative one."""
    pulses: tuple[tuple[int, ...], ...] = ()
    """For each voiced stretch, its first glottal pulse and then the length of each period."""
