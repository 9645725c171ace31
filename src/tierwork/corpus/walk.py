"""Listing the files under a corpus's roots."""

import os
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from tierwork.base.errors import ReadError
from tierwork.base.findings import UNREADABLE, Finding, StrPath


class File(NamedTuple):
    path: str
    """Absolute, and as the file system spells it."""
    name: str
    """From its root, with `/` between folders, composed (NFC) and without a CD-ROM's `;1`."""
    root: str
    """The folder that `name` starts from."""


class LeftOut(NamedTuple):
    path: str
    reason: str


@dataclass
class Listing:
    """The files under some roots, in order of root and name, and those passed over."""

    files: list[File] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    def leave_out(self, finding: Finding) -> None:
        self.left_out.append(LeftOut(finding.path or "", finding.message))
        self.findings.append(finding)


def walk(roots: Iterable[StrPath]) -> Listing:
    """List the roots, which are folders or single files. Links are followed, but no folder is entered twice."""
    listing = Listing()
    entered: dict[tuple[int, int], str] = {}
    for given in roots:
        root = os.path.abspath(given)
        if os.path.isdir(root):
            _descend(root, listing, entered)
        elif os.path.isfile(root):
            listing.files.append(File(root, tidy(os.path.basename(root)), os.path.dirname(root)))
        else:
            raise ReadError(UNREADABLE.finding("there is no such folder or file", given))
    listing.files = list({file.path: file for file in listing.files}.values())
    return listing


def tidy(name: str) -> str:
    if not name.isascii():
        name = unicodedata.normalize("NFC", os.fsencode(name).decode("utf-8", "backslashreplace").replace("\\", "%"))
    return name[:-2].removesuffix(".") if name.endswith(";1") else name


def _descend(root: str, listing: Listing, entered: dict[tuple[int, int], str]) -> None:
    folders = [(root, "")]
    while folders:
        folder, prefix = folders.pop()
        try:
            status = os.stat(folder)
            if status.st_ino and (first := entered.get((status.st_dev, status.st_ino))):
                if first != folder:
                    listing.left_out.append(LeftOut(folder, f"the same folder as {first}, which is read once"))
                continue
            entered[status.st_dev, status.st_ino] = folder
            with os.scandir(folder) as scan:
                entries = sorted(scan, key=lambda entry: entry.name)
        except OSError as error:
            listing.leave_out(UNREADABLE.finding(f"the folder cannot be listed: {error.strerror}", folder))
            continue
        below = []
        for entry in entries:
            name = entry.name
            if name[0] == "." or name == "__MACOSX":
                side_file = name.startswith(("._", ".DS_Store", "__"))
                listing.left_out.append(LeftOut(entry.path, "macOS side file" if side_file else "hidden"))
            elif os.path.isfile(entry.path) if entry.is_symlink() else entry.is_file():
                listing.files.append(File(entry.path, prefix + tidy(name), root))
            elif os.path.isdir(entry.path):
                below.append((entry.path, f"{prefix}{tidy(name)}/"))
            else:
                what = "a link that leads nowhere" if entry.is_symlink() else "a device or pipe"
                listing.leave_out(UNREADABLE.finding(f"this is {what}", entry.path))
        folders += reversed(below)
