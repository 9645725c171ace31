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
from tierwork.base.output import lock_file, new_file
from tierwork.export.job import Piece

UNFINISHED = ".unfinished"
WORK = ".work"
"""A folder in the stage for files that only the lists are made from."""
_AUDIO = (".wav", ".flac", ".mp3")
_MOVING = "moving"
"""Says that all the files around the stage came out of it."""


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
        self.journal.touch()
        for line in self.journal.read_bytes().splitlines():
            with suppress(ValueError, OSError, msgspec.ValidationError):  # The last line may be torn.
                key, piece = msgspec.convert(json.loads(line), tuple[str, Piece])
                if key in keys and all((self.folder / name).stat().st_size == n for name, n in piece.files.items()):
                    done[key] = piece
        with new_file(self.journal, overwrite=True) as scratch:
            scratch.write_text("".join(map(_line, done, done.values())), "ascii")
        wanted = {name for piece in done.values() for name in piece.files}
        for name in [name for name in _files(self.folder) if name not in wanted]:
            (self.folder / name).unlink()
        return done

    def note(self, key: str, piece: Piece) -> None:
        with self.journal.open("a", encoding="ascii") as journal:
            journal.write(_line(key, piece))

    def publish(self) -> list[str]:
        """Move the files into their home, the audio before its lists. Returns the other files that are there."""
        shutil.rmtree(self.folder / WORK, ignore_errors=True)
        new = sorted(_files(self.folder), key=lambda name: (not name.endswith(_AUDIO), name))
        old = sorted({name for name in _files(self.home) if not name.startswith(".")}.difference(new))
        if os.listdir(self.home) == [UNFINISHED]:
            (self.home / UNFINISHED / _MOVING).touch()
        for folder in {os.path.dirname(name) for name in new}:
            (self.home / folder).mkdir(parents=True, exist_ok=True)
        for name in new:
            os.replace(os.path.join(self.folder, name), os.path.join(self.home, name))
        self.journal.unlink()
        return old


def refuse_occupied(output: StrPath, *, overwrite: bool) -> None:
    """As `new_folder` would, but an unfinished export does not count."""
    if os.path.exists(output) and not os.path.isdir(output):
        raise WriteError(f"{output} is a file; name a folder to write")
    if overwrite or not os.path.isdir(output) or Path(output, UNFINISHED, _MOVING).exists():
        return
    if set(os.listdir(output)) - {UNFINISHED}:
        ask = "pass --overwrite (in Python, overwrite=True)"
        raise WriteError(f"{output} is not empty; choose another folder, or {ask} to replace files in it")


@contextmanager
def staged(output: StrPath) -> Iterator[Stage]:
    """The stage of an export to `output`. It outlives the block only if its journal has something to go on from."""
    stage, is_new = Stage(Path(os.path.realpath(output))), not os.path.exists(output)
    try:
        stage.folder.mkdir(parents=True, exist_ok=True)
        with (stage.home / UNFINISHED / "lock").open("wb") as lock:
            if not lock_file(lock):
                raise WriteError(f"another export is writing to {output}")
            try:
                yield stage
            finally:
                lock.close()  # Windows removes no open file.
                _clear_up(stage, is_new=is_new)
    except OSError as error:
        raise WriteError(f"cannot write {output}: {error.strerror or error}") from error


def _clear_up(stage: Stage, *, is_new: bool) -> None:
    if not (stage.journal.exists() and stage.journal.stat().st_size):
        shutil.rmtree(stage.home / UNFINISHED, ignore_errors=True)
        if is_new:
            with suppress(OSError):
                stage.home.rmdir()


def _line(key: str, piece: Piece) -> str:
    return json.dumps([key, msgspec.to_builtins(piece)]) + "\n"


def _files(folder: Path) -> Iterator[str]:
    for parent, _, names in os.walk(folder):
        prefix = Path(parent).relative_to(folder)
        yield from ((prefix / name).as_posix() for name in names)
