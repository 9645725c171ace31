"""An export under way: a hidden folder with a journal, from which an interrupted export goes on."""

import json
import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from tierwork.base.errors import WriteError
from tierwork.base.findings import StrPath
from tierwork.base.output import new_folder
from tierwork.export.job import Piece

UNFINISHED = ".unfinished"
WORK = ".work"
"""A folder in the stage for files that only the lists are made from."""


@dataclass(frozen=True, slots=True)
class Stage:
    home: Path

    @property
    def folder(self) -> Path:
        return self.home / UNFINISHED / "files"

    @property
    def journal(self) -> Path:
        return self.home / UNFINISHED / "journal.jsonl"

    def resume(self, keys: Collection[str]) -> dict[str, Piece]:
        """The recordings that are written already, under one of these keys and whole. All other files are removed."""
        done: dict[str, Piece] = {}
        self.folder.mkdir(parents=True, exist_ok=True)
        self.journal.touch()
        for line in self.journal.read_bytes().splitlines():
            with suppress(ValueError, OSError, msgspec.ValidationError):  # The last line may be torn.
                key, piece = msgspec.convert(json.loads(line), tuple[str, Piece])
                if key in keys and all((self.folder / name).stat().st_size == n for name, n in piece.files.items()):
                    done[key] = piece
        self.journal.write_bytes(b"")
        for key, piece in done.items():
            self.note(key, piece)
        wanted = {name for piece in done.values() for name in piece.files}
        for name in [name for name in _files(self.folder) if name not in wanted]:
            (self.folder / name).unlink()
        return done

    def note(self, key: str, piece: Piece) -> None:
        with self.journal.open("a", encoding="ascii") as journal:
            journal.write(json.dumps([key, msgspec.to_builtins(piece)]) + "\n")

    def publish(self) -> list[str]:
        """Move the files into their home. Returns the other files that are there."""
        shutil.rmtree(self.folder / WORK, ignore_errors=True)
        for folder, _, _ in os.walk(self.folder, topdown=False):
            with suppress(OSError):
                os.rmdir(folder)
        old = [name for name in _files(self.home) if not name.startswith(".") and not (self.folder / name).exists()]
        self.journal.unlink()
        with new_folder(self.home, overwrite=True) as scratch:
            for entry in self.folder.iterdir():
                entry.rename(scratch / entry.name)
        return sorted(old)


def refuse_occupied(output: StrPath, *, overwrite: bool) -> None:
    """As `new_folder` would, but an unfinished export does not count."""
    if os.path.exists(output) and not os.path.isdir(output):
        raise WriteError(f"{output} is a file; name a folder to write")
    if os.path.isdir(output) and not overwrite and set(os.listdir(output)) - {UNFINISHED}:
        ask = "pass --overwrite (in Python, overwrite=True)"
        raise WriteError(f"{output} is not empty; choose another folder, or {ask} to replace files in it")


@contextmanager
def staged(output: StrPath) -> Iterator[Stage]:
    """The stage of an export to `output`. It outlives the block only if its journal has something to go on from."""
    stage, is_new = Stage(Path(os.path.realpath(output))), not os.path.exists(output)
    try:
        yield stage
    except OSError as error:
        raise WriteError(f"cannot write {output}: {error.strerror or error}") from error
    finally:
        if not (os.path.exists(stage.journal) and stage.journal.stat().st_size):
            shutil.rmtree(stage.home / UNFINISHED, ignore_errors=True)
            if is_new:
                with suppress(OSError):
                    stage.home.rmdir()


def _files(folder: Path) -> Iterator[str]:
    for parent, _, names in os.walk(folder):
        prefix = Path(parent).relative_to(folder)
        yield from ((prefix / name).as_posix() for name in names)
