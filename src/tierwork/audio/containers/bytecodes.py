"""Codings of one byte a sample: G.711's A-law and mu-law, and 8-bit PCM."""

from functools import cache

import numpy as np

from tierwork.audio.handle import Samples


@cache
def levels(coding: str) -> Samples:
    """The int16 value of each of the 256 bytes in `alaw`, `ulaw`, `pculaw`, `signed` or `unsigned`.

    >>> int(levels("alaw").max()), int(levels("ulaw").max())
    (32256, 32124)
    """
    byte = np.arange(256)
    code = byte ^ (0x55 if coding == "alaw" else 0xFF)
    sign, exponent, mantissa = 1 - 2 * (code >> 7), (code >> 4) & 7, code & 15
    if coding == "alaw":
        values = -sign * np.where(exponent, (8 * mantissa + 132) << exponent, 16 * mantissa + 8)
    elif coding == "ulaw":
        values = sign * (((8 * mantissa + 132) << exponent) - 132)
    elif coding == "pculaw":
        values = levels("ulaw")[[int(f"{number:08b}"[::-1], 2) for number in range(256)]]
    else:
        values = ((byte ^ 0x80 if coding == "signed" else byte) - 128) * 256
    return np.asarray(values, np.int16)


def compand(samples: Samples, coding: str) -> Samples:
    """The `alaw` or `ulaw` byte of each int16 sample."""
    return np.asarray(_companding_table(coding)[samples.view(np.uint16)])


@cache
def _companding_table(coding: str) -> Samples:
    """The table that `compand` looks up: a byte for each int16 value, by its bits read as unsigned."""
    value = np.arange(65536, dtype=np.uint16).view(np.int16).astype(np.int32)
    negative = value < 0
    size = np.where(negative, ~value, value) if coding == "alaw" else np.minimum(np.abs(value), 32635) + 132
    exponent = np.maximum(np.frexp(size)[1] - 8, 0)
    mantissa = (size >> (np.maximum(exponent, 1 if coding == "alaw" else 0) + 3)) & 15
    return np.asarray((negative << 7 | exponent << 4 | mantissa) ^ (0xD5 if coding == "alaw" else 0xFF), np.uint8)
