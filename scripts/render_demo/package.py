"""What is shipped: the text files, the compressed sounds, and the manifest that says how to expand them."""

import io
import tarfile
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import numpy as np
import soundfile
import soxr
from signals import RATE, Signal, band_pass

from tierwork.miniatures.manifest import MANIFEST, SOUNDS, TEXTS, MiniatureSound

COMPRESSION = 0.55
PEAK = 0.6
MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


@dataclass
class Package:
    texts: dict[str, bytes] = field(default_factory=dict)
    sounds: dict[str, bytes] = field(default_factory=dict)
    recordings: list[MiniatureSound] = field(default_factory=list)

    def add_lines(self, path: str, lines: Iterable[str], *, encoding: str = "utf-8") -> None:
        self.texts[path] = "".join(f"{line}\n" for line in lines).encode(encoding)

    def add_sound(self, name: str, sound: Signal, *, rate: int, telephone: bool = False) -> str:
        """Filter, level and compress a sound at the given rate. Returns its name in the archive."""
        sound = band_pass(sound, 250, 3500) if telephone else band_pass(sound, 40, RATE)
        sound = soxr.resample(sound * PEAK / max(np.abs(sound).max(), 0.25), RATE, rate)
        buffer = io.BytesIO()
        with soundfile.SoundFile(buffer, "w", rate, 1, "VORBIS", format="OGG", compression_level=COMPRESSION) as ogg:
            for start in range(0, len(sound), rate):  # libvorbis takes each block onto the stack
                ogg.write(sound[start : start + rate])
        self.sounds[f"{name}.ogg"] = without_serial(buffer.getvalue())
        return f"{name}.ogg"

    def write(self, folder: Path) -> None:
        write_archive(folder / TEXTS, self.texts)
        write_archive(folder / SOUNDS, {MANIFEST: msgspec.json.encode(self.recordings), **self.sounds})


def without_serial(ogg: bytes) -> bytes:
    """libsndfile gives each Ogg stream a random serial number. Zero it, so that equal sounds give equal files."""
    pages, start = [], 0
    while start < len(ogg):
        body = start + 27 + ogg[start + 26]
        page = bytearray(ogg[start : body + sum(ogg[start + 27 : body])])
        page[14:18] = page[22:26] = bytes(4)
        # Ogg's checksum is zlib's with the bits mirrored and no inversion.
        checksum = zlib.crc32(page.translate(MIRRORED), 0xFFFFFFFF) ^ 0xFFFFFFFF
        page[22:26] = checksum.to_bytes(4, "big").translate(MIRRORED)
        pages.append(page)
        start += len(page)
    return b"".join(pages)


def write_archive(path: Path, members: dict[str, bytes]) -> None:
    with tarfile.open(path, "w:xz") as archive:
        for name, content in sorted(members.items()):
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
