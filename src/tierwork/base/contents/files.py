"""Opening a corpus's files by path, wherever their bytes lie.

An archive counts as a folder, so `VCTK.zip/txt/a.txt` names a member. A Parquet file counts as a folder of columns, so
`train.parquet/audio/17` names a cell. A name that ends in `.gz` gives the unpacked bytes. Failures are `OSError`.
A plain file takes none of these ways: they are tried only once the system has found no such path.
"""

import errno
import os
import re
import stat
from collections.abc import Hashable
from functools import partial
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

from tierwork.base import polars_calls  # noqa: F401 - It must note this process's id before any fork.
from tierwork.base.errors import ReadError
from tierwork.base.findings import TOO_BIG, UNREADABLE, StrPath

if TYPE_CHECKING:
    from tierwork.base.contents.archives import Directory
    from tierwork.base.contents.content import Content

ARCHIVE_SUFFIXES = (".zip", ".tar")
GZIP_SUFFIXES = (".gz", ".GZ")

_HOLDER = re.compile(rf"\.(?:zip|tar|parquet)(?:;1)?(?=[/{re.escape(os.sep)}])", re.IGNORECASE)
_CELL = re.compile(r"([^/]+)/([0-9]{1,18})")
_READ_BYTES = os.O_RDONLY | getattr(os, "O_BINARY", 0) | getattr(os, "O_NONBLOCK", 0)  # A pipe would wait.
_BLOCK = 2**16
_NO_FILE = "this is a folder, a pipe or a device, not a file"


class _Found(NamedTuple):
    """A file's content, and a value that tells this state of it from any other."""

    content: "Content"
    version: Hashable


def cell_path(shard: StrPath, column: str, row: int) -> str:
    """The path of a cell of a Parquet file. Rows count from 0, and the column has bytes or a struct with `bytes`."""
    return os.path.join(shard, column.replace("%", "%25").replace("/", "%2F"), str(row))


def holder_of(path: StrPath) -> str | None:
    """The archive or Parquet file on the disk that the path leads into, or None if it leads into none."""
    name = os.fspath(path)
    for suffix in _HOLDER.finditer(name):
        if os.path.isfile(name[: suffix.end()]):
            return name[: suffix.end()]
    return None


def is_packed(path: StrPath) -> bool:
    """Whether other programs cannot read the path as it is, and nothing can be written to it."""
    return os.fspath(path).endswith(GZIP_SUFFIXES) or holder_of(path) is not None


def without_gz(name: str) -> str:
    """A name as it is once the file is unpacked.

    >>> without_gz("asr_en.tsv.gz"), without_gz("asr_en.tsv")
    ('asr_en.tsv', 'asr_en.tsv')
    """
    return name[:-3] if name.endswith(GZIP_SUFFIXES) else name


def without_archive_suffixes(name: str, path: str) -> str:
    """The `name` of the file at `path` as it is once its archives are unpacked: `f1.zip/a` becomes `f1/a`."""
    shorter = _HOLDER.sub("", name)
    return shorter if shorter == name or holder_of(path) else name


def is_archive(path: StrPath) -> bool:
    """Whether the name is that of an archive which can be read in place. Office files are zips too, but no archives."""
    return os.fspath(path).removesuffix(";1").lower().endswith(ARCHIVE_SUFFIXES)


def is_file(path: StrPath) -> bool:
    """Whether the path names a file, a member or a cell. Nothing is unpacked, so a cell may prove to be missing."""
    if os.path.isfile(path):
        return True
    try:
        holder, inner = _split(os.fspath(path))
        return inner in directory_of(holder).members if is_archive(holder) else bool(_CELL.fullmatch(inner))
    except OSError:
        return False


def is_folder(path: StrPath) -> bool:
    """Whether the path names a folder, an archive or a folder in an archive."""
    if os.path.isdir(path):
        return True
    if is_archive(path) and is_file(path):
        return True
    try:
        holder, inner = _split(os.fspath(path))
        return is_archive(holder) and any(name.startswith(f"{inner}/") for name in directory_of(holder).members)
    except OSError:
        return False


def disk_status(path: StrPath) -> os.stat_result:
    """`os.stat` of the file, or of the archive or Parquet file that holds it."""
    try:
        return os.stat(path)
    except (NotADirectoryError, FileNotFoundError):
        holder = holder_of(path)
        if holder is None or not is_file(path):
            raise
        return os.stat(holder)


def file_size(path: StrPath) -> int:
    """How many bytes `open_file` gives."""
    return _find(os.fspath(path)).content.size if is_packed(path) else os.stat(path).st_size


def open_file(path: StrPath, buffering: int = -1, *, gunzip: bool = True) -> BinaryIO:
    """Open a file, member or cell as a seekable stream. Without `gunzip`, a `.gz` stays packed.

    Raises `OSError` if it cannot be opened.
    """
    name = os.fspath(path)
    plain = _open_plain(name)
    if plain is not None:
        return open(plain[0], "rb", buffering=buffering)
    from tierwork.base.contents.content import stream_of

    return stream_of((_find(name) if gunzip else _find_as_stored(name)).content)


def read_ends(path: str, first: int, last: int) -> tuple[bytes, bytes, int]:
    """The `first` bytes of a file, member or cell, its `last` bytes, and its size. Raises `OSError`."""
    plain = _open_plain(path)
    if plain is None:
        content = _find(path).content
        return content.read_at(0, first), content.read_at(max(0, content.size - last), last), content.size
    descriptor, size = plain
    try:
        start = os.read(descriptor, first)
        if last:
            os.lseek(descriptor, max(0, size - last), os.SEEK_SET)
        return start, os.read(descriptor, last) if last else b"", size
    finally:
        os.close(descriptor)


def read_file(path: StrPath, limit: int, *, gunzip: bool = True) -> bytes:
    """All the bytes of a file, archive member or Parquet cell. Raises `OSError` if there are more than `limit`.

    Without `gunzip`, a `.gz` stays packed.
    """
    name = os.fspath(path)
    plain = _open_plain(name)
    if plain is None:
        content = (_find(name) if gunzip else _find_as_stored(name)).content
        if name.endswith(GZIP_SUFFIXES) and content.read_at(limit, 1):  # Its size is known only by unpacking it all.
            raise _too_big(limit)
        if content.size > limit:
            raise _too_big(limit)
        return content.read_at(0, content.size)
    # A file object would cost as much again as the reading, for each of a corpus's many small files.
    descriptor, size = plain
    try:
        if size > limit:
            raise _too_big(limit)
        if size > 2**30:  # One call gives 2 GiB at most, and joining the parts would take twice the memory.
            with open(descriptor, "rb", closefd=False) as file:
                return file.read(size)
        data = os.read(descriptor, size + 1)
        while len(data) != size and (more := os.read(descriptor, min(limit - len(data) + 1, 2**30))):
            data += more
        return data
    finally:
        os.close(descriptor)


def copy_file(path: StrPath, target: StrPath) -> None:
    """Write the bytes of a file, member or cell to a plain file."""
    import shutil

    if not is_packed(path):
        shutil.copyfile(path, target)
        return
    with open_file(path) as source, open(target, "wb") as copy:
        shutil.copyfileobj(source, copy)


def has_same_bytes(one: StrPath, other: StrPath) -> bool:
    """Whether two files can be read, and are alike in every byte."""
    try:
        if file_size(one) != file_size(other):
            return False
        with open_file(one) as first, open_file(other) as second:
            return all(block == second.read(_BLOCK) for block in iter(partial(first.read, _BLOCK), b""))
    except OSError:
        return False


def read_error(path: StrPath, error: OSError) -> ReadError:
    """The error to raise for a failure of one of these functions."""
    rule = TOO_BIG if error.errno == errno.EFBIG else UNREADABLE
    reason = error.strerror or str(error)
    return ReadError(rule.finding(reason if reason == _NO_FILE else f"cannot be read: {reason}", path))


def directory_of(archive: str) -> "Directory":
    """The members of an archive. It is read once in each process, and again only if the archive changes."""
    return _directory(_find(archive))


def _too_big(limit: int) -> OSError:
    """The error for a file of over `limit` bytes."""
    return OSError(errno.EFBIG, f"such a file may have {limit >> 20:,} MB at most")


def _open_plain(path: str) -> tuple[int, int] | None:
    """An open descriptor of a plain file, and its size. None if the path is gzipped, or lies inside another file.

    Raises `OSError` if it is missing, or no regular file.
    """
    if path.endswith(GZIP_SUFFIXES):
        return None
    try:
        descriptor = os.open(path, _READ_BYTES)
    except (NotADirectoryError, FileNotFoundError):
        if holder_of(path) is None:
            raise
        return None
    status = os.fstat(descriptor)
    if not stat.S_ISREG(status.st_mode):
        os.close(descriptor)
        raise OSError(errno.EINVAL, _NO_FILE)
    return descriptor, status.st_size


def _split(path: str) -> tuple[str, str]:
    """The innermost archive or Parquet file that a path leads into, and the rest of the path.

    Raises `FileNotFoundError` if it leads into none.
    """
    holder = holder_of(path)
    if holder is None:
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)
    for suffix in _HOLDER.finditer(path, len(holder)):
        if is_archive(holder) and _within(holder, path[: suffix.end()]) in directory_of(holder).members:
            holder = path[: suffix.end()]
    return holder, _within(holder, path)


def _within(holder: str, path: str) -> str:
    """The rest of a path after its `holder`, with `/` between folders."""
    return path[len(holder) + 1 :].replace(os.sep, "/")


def _find(path: str) -> _Found:
    """The content at a path, unpacked if its name ends in `.gz`."""
    from tierwork.base.contents.unpacked import RECENTLY_UNPACKED, gunzipped

    found = _find_as_stored(path)
    if not path.endswith(GZIP_SUFFIXES):
        return found
    version = (found.version, "unpacked")
    likely_size = 4 * found.content.size
    return _Found(RECENTLY_UNPACKED.get(version, partial(gunzipped, found.content), lambda _: likely_size), version)


def _find_as_stored(path: str) -> _Found:
    """The content at a path, still packed if it is a `.gz` file."""
    return _find_on_disk(path) if holder_of(path) is None else _find_within(*_split(path))


def _find_on_disk(path: str) -> _Found:
    """The content of a file that lies in no other. Raises `OSError` if it is missing, or no regular file."""
    from tierwork.base.contents.content import DiskFile

    status = os.stat(path)
    if not stat.S_ISREG(status.st_mode):
        raise OSError(errno.EINVAL, _NO_FILE)
    file = DiskFile(os.path.abspath(path), status.st_size)
    return _Found(file, (file, status.st_ino, status.st_mtime_ns, status.st_ctime_ns))


def _find_within(holder: str, inner: str) -> _Found:
    """The content of a member of an archive, or of a cell of a Parquet file.

    Raises `OSError` if it is missing or cannot be read.
    """
    from tierwork.base.contents.content import ContentError
    from tierwork.base.contents.unpacked import RECENTLY_UNPACKED

    outer = _find(holder)
    version = (outer.version, inner)
    if not is_archive(holder):
        return _Found(_cell(outer, inner), version)
    entry = _directory(outer).members.get(inner)
    if entry is None:
        raise FileNotFoundError(errno.ENOENT, "the archive has no such member")
    if entry.content is None:
        raise ContentError(entry.fault, too_big=entry.too_big)
    return _Found(RECENTLY_UNPACKED.get(version, partial(entry.content, outer.content), lambda _: entry.size), version)


def _cell(shard: _Found, inner: str) -> "Content":
    """The content of the cell that `inner` names as COLUMN/ROW.

    Raises `OSError` if there is none, or the Parquet file is in an archive.
    """
    from urllib.parse import unquote

    from tierwork.base.contents.cells import cell_content
    from tierwork.base.contents.content import ContentError, DiskFile

    cell = _CELL.fullmatch(inner)
    if cell is None:
        raise FileNotFoundError(errno.ENOENT, "a cell of a Parquet file is named by its column and its row")
    if not isinstance(shard.content, DiskFile):
        raise ContentError("the cells of a Parquet file in an archive are not read; unpack the archive")
    return cell_content(shard.content, shard.version, unquote(cell[1]), int(cell[2]))


def _directory(archive: _Found) -> "Directory":
    """An archive's directory, which is read unless it is at hand."""
    from tierwork.base.contents.archives import DIRECTORIES, read_directory

    return DIRECTORIES.get(archive.version, partial(read_directory, archive.content), lambda found: len(found.members))
