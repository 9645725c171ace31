"""An interview and miniatures of four corpora, in synthetic speech. scripts/render_demo makes their data."""

import tarfile
from importlib.resources import files
from pathlib import Path

import msgspec

from tierwork.miniatures.expand import expand
from tierwork.miniatures.manifest import MANIFEST, SOUNDS, TEXTS, MiniatureSound

__all__ = ["lay_out"]

LAYOUTS = ("bits-us", "voa-czech", "taxi", "cslu-stories")


def lay_out(folder: Path) -> dict[str, Path]:
    """Write the demo's corpora (about 95 MB) into an empty folder, and return the miniatures' folders by layout.

    The interview, which is in no layout, goes into the folder `interview`.
    Raises OSError or WriteError if the folder cannot be written; what was written by then stays.
    """
    for name, content in _members(TEXTS).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    sounds = _members(SOUNDS)
    for recording in msgspec.json.decode(sounds[MANIFEST], type=list[MiniatureSound]):
        expand(recording, sounds, folder)
    return {layout: folder / layout for layout in LAYOUTS}


def _members(archive_name: str) -> dict[str, bytes]:
    """The contents of each file in one of the package's archives, by name."""
    with (files(__name__) / "data" / archive_name).open("rb") as stream, tarfile.open(fileobj=stream) as archive:
        return {member.name: content.read() for member in archive if (content := archive.extractfile(member))}
