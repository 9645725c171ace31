"""Listing the files under a corpus's roots."""

import errno
import os
import unicodedata
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from tierwork.base.bulk.blocks import PackedBlocks, in_blocks
from tierwork.base.contents.files import holder_of, is_archive, is_file, is_folder, without_gz
from tierwork.base.errors import ReadError
from tierwork.base.findings import UNREADABLE, Finding, Rule, StrPath

if TYPE_CHECKING:
    from tierwork.corpus.discovery.archives import Archive

LINK_OUT = Rule(
    "FILE011",
    "link-leads-out",
    "warning",
    "A symbolic link leads out of the folders that were opened, so it is not followed. If you trust the corpus's "
    "links, pass --follow-links, or open the link's target too.",
)

_PACKED_ENDINGS = frozenset({"zip", "tar", ".gz", "tgz", "bz2", "tbz", ".xz", "txz", "zst", ".7z", "rar"})
"""The last three letters of the names of all archives and packed files, by which plain files are told quickly."""


class File(NamedTuple):
    """A file under one of the corpus's roots."""

    path: str
    """Absolute, and as the file system spells it. An archive counts as a folder."""
    name: str
    """From its root, with `/` between folders, composed (NFC) and without `.gz` or a CD-ROM's `;1`."""
    root: str
    """The folder that `name` starts from."""


class LeftOut(NamedTuple):
    """A file or folder that is not read, and why."""

    path: str
    reason: str


@dataclass
class Listing:
    """The files under some roots, root by root, and those passed over."""

    files: Sequence[File] = ()
    left_out: list[LeftOut] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
    """Every folder that was listed."""
    archives: list[str] = field(default_factory=list)
    """The zips and tars that lie in those folders."""
    is_all_that_was_read: bool = True
    """False once pairing has looked for audio by its path, which may lead anywhere."""

    def leave_out(self, finding: Finding) -> None:
        """Record a finding, and list its file as left out."""
        self.left_out.append(LeftOut(finding.path or "", finding.message))
        self.findings.append(finding)

    def pack(self) -> None:
        """Keep the files in a tenth of the memory, at the cost of unpacking them whenever they are read."""
        if not isinstance(self.files, PackedBlocks):
            columns = (tuple(zip(*block, strict=True)) for block in in_blocks(self.files))
            self.files = PackedBlocks.of(columns, _files_in, len(self.files))


def _files_in(columns: Sequence[Sequence[str]]) -> list[File]:
    """The files whose paths, names and roots these are."""
    return list(map(File, *columns))


class Bounds:
    """Some folders, for testing whether a path lies inside them once links are followed.

    `path in bounds` says whether a path lies in one of them, once all links are followed.
    """

    def __init__(self, roots: Iterable[StrPath]) -> None:
        self._prefixes = tuple(os.path.join(os.path.realpath(root), "") for root in roots)
        self._real_folder: Callable[[str], str] = cache(os.path.realpath)

    def __contains__(self, path: StrPath) -> bool:
        folder, name = os.path.split(path)
        is_plain = name not in ("", ".", "..") and not os.path.islink(path)
        real = os.path.join(self._real_folder(folder), name) if is_plain else os.path.realpath(path)
        return os.path.join(real, "").startswith(self._prefixes)


def walk(roots: Iterable[StrPath], *, follow_links: bool = False, enter_archives: bool = True) -> Listing:
    """List the roots, which are folders, archives or single files. No folder is entered twice.

    A link is followed if it stays within the roots, or with `follow_links` wherever it leads. With `enter_archives`, a
    zip or tar in a folder is listed as a folder is, unless it is a copy of other files. Raises `ReadError` if a root
    does not exist, or there is nothing but archives that must be unpacked.
    """
    listing, roots = Listing(), list(roots)
    bounds = None if follow_links else Bounds(roots)
    entered: dict[tuple[int, int], str] = {}
    files: list[File] = []
    for given in roots:
        root = os.path.abspath(given)
        if os.path.isdir(root):
            files += _files_below(root, bounds, listing, entered)
        elif is_folder(root):
            files += _files_of_archive_root(root, listing)
        elif is_file(root):
            files.append(File(root, tidy(os.path.basename(root)), os.path.dirname(root)))
        else:
            raise ReadError(UNREADABLE.finding("there is no such folder or file", given))
    listing.files = list({file.path: file for file in files}.values()) if len(roots) > 1 else files
    if any(file.name[-3:].lower() in _PACKED_ENDINGS for file in listing.files):
        if enter_archives:
            _enter_archives(listing)
            _leave_out_compressed_archives(listing)
        _name_as_unpacked(listing)
    return listing


def tidy(name: str) -> str:
    """A file's name composed (NFC), with undecodable bytes escaped, and without a CD-ROM's `;1`."""
    if not name.isascii():
        name = unicodedata.normalize("NFC", os.fsencode(name).decode("utf-8", "backslashreplace").replace("\\", "%"))
    return name[:-2].removesuffix(".") if name.endswith(";1") else name


def _files_below(
    root: str, bounds: Bounds | None, listing: Listing, entered: dict[tuple[int, int], str]
) -> Iterator[File]:
    """Yield every file below `root`. `entered` has the folders met so far, by device and inode.

    Hidden files, devices and links that cannot be followed are noted as left out.
    """
    folders = deque([(root, "")])
    while folders:
        folder, prefix = folders.pop()
        below = []
        for entry in _entries(folder, listing, entered):
            name = entry.name
            if name[0] == "." or name == "__MACOSX":
                side_file = name.startswith(("._", ".DS_Store", "__"))
                listing.left_out.append(LeftOut(entry.path, "macOS side file" if side_file else "hidden"))
            elif entry.is_symlink() and (fault := _fault_of_link(entry.path, bounds)):
                listing.leave_out(fault)
            elif entry.is_file():
                yield File(entry.path, prefix + tidy(name), root)
            elif not entry.is_dir():
                listing.leave_out(UNREADABLE.finding("this is a device or pipe", entry.path))
            elif entry.is_symlink():  # These come last, so that a folder is known by its own name.
                folders.appendleft((entry.path, f"{prefix}{tidy(name)}/"))
            else:
                below.append((entry.path, f"{prefix}{tidy(name)}/"))
        folders += reversed(below)


def _entries(folder: str, listing: Listing, entered: dict[tuple[int, int], str]) -> list[os.DirEntry[str]]:
    """A folder's entries in order of name; none if it was listed before or cannot be listed.

    Either case is noted in `listing`, and the folder is added to `entered`.
    """
    try:
        status = os.stat(folder)
        if status.st_ino and (first := entered.get((status.st_dev, status.st_ino))):
            if first != folder:
                listing.left_out.append(LeftOut(folder, f"the same folder as {first}, which is read once"))
            return []
        entered[status.st_dev, status.st_ino] = folder
        listing.folders.append(folder)
        with os.scandir(folder) as scan:
            return sorted(scan, key=attrgetter("name"))
    except OSError as error:
        listing.leave_out(UNREADABLE.finding(f"the folder cannot be listed: {error.strerror}", folder))
        return []


def _fault_of_link(path: str, bounds: Bounds | None) -> Finding | None:
    """Why a symbolic link is not followed, or None if it is."""
    try:
        os.stat(path)
    except OSError as error:
        known = {errno.ENOENT: "leads nowhere", errno.ELOOP: "leads round in a loop"}
        fault = known.get(error.errno or 0, f"cannot be followed: {error.strerror}")
        return UNREADABLE.finding(f"this is a link that {fault}", path)
    if bounds is not None and path not in bounds:
        message = "this link leads out of the corpus and is not followed; --follow-links reads it"
        return LINK_OUT.finding(message, path)
    return None


def _files_of_archive_root(root: str, listing: Listing) -> list[File]:
    """The files of a root that is an archive or a folder in one. Raises `ReadError` if none can be read."""
    from tierwork.corpus.discovery.archives import list_archive

    archive = list_archive(holder_of(root) or root)
    if archive.findings and not archive.members:
        raise ReadError(archive.findings[0])
    below = os.path.join(root, "")
    archive.members = {path: size for path, size in archive.members.items() if path.startswith(below)}
    archive.hidden = [path for path in archive.hidden if path.startswith(below)]
    return _members(archive, root, listing)


def _members(archive: "Archive", root: str, listing: Listing) -> list[File]:
    """An archive's files in order of their paths. Those that are not read are left out of the listing."""
    listing.left_out += (LeftOut(path, "hidden") for path in archive.hidden)
    for finding in archive.findings:
        listing.leave_out(finding)
    start = len(os.path.join(root, ""))
    paths = sorted(archive.members)
    return [File(path, "/".join(map(tidy, path[start:].split(os.sep))), root) for path in paths]


def _enter_archives(listing: Listing) -> None:
    """Put each archive's files in its place, but for those that are copies of loose files or of a larger archive's."""
    listing.archives = paths = [file.path for file in listing.files if is_archive(file.name)]
    if not paths:
        return
    from tierwork.corpus.discovery.archives import KnownFiles, list_archive

    known = KnownFiles(file.path for file in listing.files)
    archives = {path: list_archive(path) for path in paths}
    for archive in sorted(archives.values(), key=lambda archive: (-len(archive.members), len(archive.path))):
        is_copy, copied, warning = known.compare(archive)
        if warning:
            listing.leave_out(warning)
        elif is_copy:
            listing.left_out.append(LeftOut(archive.path, "an archive of files that are also outside it"))
        else:
            listing.left_out += (LeftOut(path, "it is also outside the archive") for path in sorted(copied))
            archive.members = {path: size for path, size in archive.members.items() if path not in copied}
            known.add(archive)
        if is_copy:
            del archives[archive.path]
    files: list[File] = []
    for file in listing.files:
        if file.path in archives:
            files += _members(archives[file.path], file.root, listing)
        elif not is_archive(file.name):
            files.append(file)
    listing.files = files


def _leave_out_compressed_archives(listing: Listing) -> None:
    """Say how to unpack the archives that cannot be read in place. Raises `ReadError` if there is nothing else."""
    candidates = [file.path for file in listing.files if file.name[-3:].lower() in _PACKED_ENDINGS]
    if all(path.endswith(".gz") and not path.lower().endswith(".tar.gz") for path in candidates):
        return
    from tierwork.corpus.discovery.archives import has_audio_suffix, unpacking_advice

    advice = {path: finding for path in candidates if (finding := unpacking_advice(path))}
    listing.files = [file for file in listing.files if file.path not in advice]
    has_audio = any(has_audio_suffix(file.name) for file in listing.files)
    for finding in advice.values():
        if not listing.files:
            raise ReadError(finding)
        listing.leave_out(replace(finding, severity="note") if has_audio else finding)


def _name_as_unpacked(listing: Listing) -> None:
    """Take `.gz` from the files' names, and leave out a file that lies beside its unpacked copy."""
    paths = {file.path for file in listing.files}
    files = []
    for file in listing.files:
        name = without_gz(file.name)
        if name == file.name:
            files.append(file)
        elif file.path[:-3] in paths:
            listing.left_out.append(LeftOut(file.path, "its unpacked copy is read"))
        else:
            files.append(file._replace(name=name))
    listing.files = files


def common_folder(roots: Iterable[str]) -> str:
    """The folder that holds all the roots, which may be files."""
    return os.path.commonpath([root if is_folder(root) else os.path.dirname(root) for root in roots])
