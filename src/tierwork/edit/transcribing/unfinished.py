"""Text that was typed for a turn and not yet finished. It is kept outside the corpus, so nothing exports it."""

import json
from hashlib import blake2b
from pathlib import Path

import msgspec

from tierwork.base.errors import ReadError
from tierwork.base.findings import UNREADABLE
from tierwork.base.output import explained, new_file
from tierwork.base.private import private_folder
from tierwork.corpus.contents import Contents
from tierwork.formats.json_text import decode_json

VERSION = 1


class Unfinished(msgspec.Struct, frozen=True):
    """What one person has typed for one turn."""

    author: str
    based_on: str
    """The version of the saved turn that they saw."""
    transcript: str
    translation: str


class _Versioned(msgspec.Struct):
    version: int


class _Stored(_Versioned):
    recording: str
    texts: list[Unfinished]
    """At most one for each author, the latest last."""


class UnfinishedTurns:
    """A private file for each unfinished turn of one corpus and place of saving."""

    def __init__(self, contents: Contents, *, in_place: bool) -> None:
        self._corpus = _digest((sorted(contents.roots), None if in_place else contents.overlays[-1]))

    def of(self, id: str, author: str) -> Unfinished | None:
        """Return the author's own text for a turn, or else the latest of anyone."""
        texts = self._read(id)
        return next((text for text in texts if text.author == author), texts[-1] if texts else None)

    def among(self, ids: list[str]) -> set[str]:
        """Return those of the turns that are unfinished."""
        names = {path.name for path in self._folder().glob("*.json")}
        return {id for id in ids if _file_name(id) in names} if names else set()

    def keep(self, id: str, text: Unfinished) -> None:
        self._write(id, [*(other for other in self._read(id) if other.author != text.author), text])

    def forget(self, id: str, author: str | None = None) -> None:
        """Remove one author's text for a turn, or everyone's."""
        self._write(id, [text for text in self._read(id) if author not in (None, text.author)])

    def path(self, id: str) -> Path:
        return self._folder() / _file_name(id)

    def _folder(self) -> Path:
        return private_folder("state", "turns") / self._corpus

    def _read(self, id: str) -> list[Unfinished]:
        """Raises `ReadError` for a file that is damaged or newer, which is therefore never replaced."""
        path = self.path(id)
        try:
            data = path.read_bytes()
            if decode_json(data, _Versioned).version == VERSION:
                return decode_json(data, _Stored).texts
            why = "a newer tierwork wrote it; upgrade tierwork"
        except (FileNotFoundError, NotADirectoryError):
            return []
        except (OSError, msgspec.MsgspecError) as error:
            why = f"{error}; mend or delete the file"
        raise ReadError(UNREADABLE.finding(f"the unfinished text of {id} cannot be read: {why}", path))

    def _write(self, id: str, texts: list[Unfinished]) -> None:
        path = self.path(id)
        if texts:
            with new_file(path, overwrite=True) as scratch:
                scratch.write_text(json.dumps(msgspec.to_builtins(_Stored(VERSION, id, texts))) + "\n")
        elif path.exists():
            with explained(path):
                path.unlink()


def _file_name(id: str) -> str:
    return f"{_digest(id)}.json"


def _digest(value: object) -> str:
    return blake2b(repr(value).encode(), digest_size=12).hexdigest()
