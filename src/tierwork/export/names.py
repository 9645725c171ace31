"""File names for recordings."""

import re
from pathlib import Path

_UNSAFE = re.compile(r'[\x00-\x1f<>:"\\|?*]|^\.')


def file_for(folder: Path, id: str, ending: str) -> Path:
    """The place for a recording's file, its folders made. No id leads out of `folder` or to a name Windows refuses."""
    names = [_UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", name) or "%" for name in id.split("/")]
    path = folder.joinpath(*names[:-1], names[-1] + ending)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path
