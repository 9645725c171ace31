"""Audio files that hold samples and nothing else, so that a layout has to say how they are coded."""

from typing import Annotated, Literal

import msgspec

from tierwork.audio.containers.storage import Storage, uncompressed
from tierwork.audio.handle import CUT_SHORT, AudioFile
from tierwork.base.messages import count

_STORAGE = {
    "alaw": Storage("alaw", 1),
    "ulaw": Storage("ulaw", 1),
    "u8": Storage("unsigned", 1),
    "s8": Storage("signed", 1),
    "s16le": Storage("signed", 2, "<"),
    "s16be": Storage("signed", 2, ">"),
    "s24le": Storage("signed", 3, "<"),
    "s24be": Storage("signed", 3, ">"),
    "s32le": Storage("signed", 4, "<"),
    "s32be": Storage("signed", 4, ">"),
    "f32le": Storage("float", 4, "<"),
    "f32be": Storage("float", 4, ">"),
}


class Headerless(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """How the samples of a file without a header are stored. Channels are interleaved.

    A file that has a WAV, SPHERE, shorten or Ogg header after all is read by its header.
    """

    coding: Literal["alaw", "ulaw", "u8", "s8", "s16le", "s16be", "s24le", "s24be", "s32le", "s32be", "f32le", "f32be"]
    """How a sample is stored."""
    rate: Annotated[int, msgspec.Meta(ge=1, le=2**31 - 1)]
    """The sample rate in Hz."""
    channels: Annotated[int, msgspec.Meta(ge=1, le=1024)] = 1
    """How many channels there are."""
    skip: Annotated[int, msgspec.Meta(ge=0)] = 0
    """Bytes before the first sample."""


def describe(path: str, file_size: int, stated: Headerless) -> AudioFile:
    """Describe a file as `stated`, with the length that its size gives."""
    storage = _STORAGE[stated.coding]
    frames, rest = divmod(max(0, file_size - stated.skip), storage.width * stated.channels)
    message = f"the audio ends {count(rest, 'byte')} into a frame; is it cut short, or not coded as the layout says?"
    findings = (CUT_SHORT.finding(message, path),) if rest else ()
    file = AudioFile(path, "headerless", storage.name, stated.rate, stated.channels, frames, {}, findings)
    return uncompressed(file, storage, stated.skip)
