"""The index on disk: one file, replaced whole, so that no lock is needed and a killed writer harms nothing.

The file is a mark, the header's length, a checksum of all that follows, the JSON header, and the aligned arrays.
"""

import mmap
import struct
import zlib
from pathlib import Path

import msgspec
import numpy as np

from tierwork.base.output import new_file
from tierwork.corpus.index.columns import Column, Key, Tables, Text, numbers

_START = struct.Struct("<16sQQ")
_MARK = b"tierwork index 1"
_ALIGNMENT = 64


class _Entry(msgspec.Struct, array_like=True):
    key: Key
    name: str
    dtype: str
    size: int
    values: list[str | None] | None


class _Header(msgspec.Struct, array_like=True):
    stamp: str
    entries: list[_Entry]


def save(tables: Tables, path: Path, stamp: str) -> None:
    """Raises `WriteError` if the cache cannot be written."""
    arrays, entries = [], []
    for key, table in tables.items():
        for name, column in table.items():
            arrays.append(np.ascontiguousarray(numbers(table, name)))
            values = list(column.values) if isinstance(column, Text) else None
            entries.append(_Entry(key, name, arrays[-1].dtype.str, len(column), values))
    header = msgspec.json.encode(_Header(stamp, entries))
    with new_file(path, overwrite=True) as scratch, scratch.open("wb") as file:
        file.seek(_START.size)
        checksum = 0
        for block in (memoryview(header), *(array.data for array in arrays)):
            padding = bytes(-(file.tell() + block.nbytes) % _ALIGNMENT)
            file.writelines([block, padding])
            checksum = zlib.crc32(padding, zlib.crc32(block, checksum))
        file.seek(0)
        file.write(_START.pack(_MARK, len(header), checksum))


def load(path: Path, stamp: str) -> Tables | None:
    """The tables, mapped into memory; None if the file is missing, damaged, or has another stamp."""
    try:
        with path.open("rb") as file:
            mark, header_size, checksum = _START.unpack(file.read(_START.size))
            found = 0
            while block := file.read(1 << 20):
                found = zlib.crc32(block, found)
            if mark != _MARK or found != checksum:
                return None
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        offset = _START.size + header_size
        header = msgspec.json.decode(data[_START.size : offset], type=_Header)
    except (OSError, struct.error, msgspec.MsgspecError):
        return None
    if header.stamp != stamp:
        return None
    tables: Tables = {}
    for entry in header.entries:
        offset += -offset % _ALIGNMENT
        array = np.frombuffer(data, entry.dtype, entry.size, offset)
        column: Column = array if entry.values is None else Text(array, entry.values)
        tables.setdefault(entry.key, {})[entry.name] = column
        offset += array.nbytes
    return tables
