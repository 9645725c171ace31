"""An export under way: a hidden folder with a journal, from which an interrupted export goes on."""

import json
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from tierwork.base.errors import WriteError
from tierwork.base.findings import StrPath
from tierwork.base.lock import lock
from tierwork.base.output import new_file, refuse_occupied
from tierwork.base.scratch import is_scratch
from tierwork.export.job import WrittenFiles

UNFINISHED = ".unfinished"
WORK = ".work"
"""A folder in the stage for files that only the lists are made from."""
_MOVING = "moving"
"""Says that all the files around the stage came out of it."""


@dataclass(frozen=True, slots=True)
class Stage:
    """The hidden folder within `home` where an export's files wait until all are written."""

    home: Path

    @property
    def folder(self) -> Path:
        return self.home / UNFINISHED / "files"

    @property
    def journal(self) -> Path:
        return self.home / UNFINISHED / "journal.jsonl"

    def resume(self, keys: Iterable[str]) -> dict[int, WrittenFiles]:
        """The recordings that are written already, and whole, by the position of their key. Other files are removed.

        A fresh export asks for no key, and does not wait for the disk.
        """
        done: dict[str, WrittenFiles] = {}
        positions: dict[str, int] = {}
        self.journal.touch()
        if lines := self.journal.read_bytes().splitlines():
            positions = {key: position for position, key in enumerate(keys)}
            done = {key: written for key, written in self._intact_entries(lines) if key in positions}
            with new_file(self.journal, overwrite=True) as scratch:
                scratch.write_text("".join(map(_journal_line, done, done.values())), "ascii")
        for name in _files(self.folder).difference(name for written in done.values() for name in written.files):
            (self.folder / name).unlink()
        return {positions[key]: written for key, written in done.items()}

    def _intact_entries(self, lines: Iterable[bytes]) -> Iterator[tuple[str, WrittenFiles]]:
        """Yield the journal's entries whose files are all there, in the sizes that were noted."""
        for line in lines:
            with suppress(ValueError, OSError, msgspec.ValidationError):  # The last line may be torn.
                key, written = msgspec.convert(json.loads(line), tuple[str, WrittenFiles])
                if all((self.folder / name).stat().st_size == size for name, size in written.files.items()):
                    yield key, written

    def note(self, key: str, written: WrittenFiles) -> None:
        """Add a finished recording to the journal."""
        with self.journal.open("a", encoding="ascii") as journal:
            journal.write(_journal_line(key, written))

    def publish(self) -> list[str]:
        """Move the files into their home, the audio before its lists. Returns the other files that are there."""
        shutil.rmtree(self.folder / WORK, ignore_errors=True)
        _remove_empty_folders(self.folder)
        old: list[str] = []
        if all(name == UNFINISHED or is_scratch(name) for name in os.listdir(self.home)):
            (self.home / UNFINISHED / _MOVING).touch()
        else:
            old = sorted(name for name in _files(self.home) - _files(self.folder) if not name.startswith("."))
        _move(self.folder, self.home)
        self.journal.unlink()
        return old


def refuse_taken(output: StrPath, *, overwrite: bool) -> None:
    """Refuse an output folder that is in use. An unfinished export and the files that it has moved do not count."""
    is_moving = os.path.exists(Path(output, UNFINISHED, _MOVING))
    refuse_occupied(output, overwrite=overwrite or is_moving, own=UNFINISHED)


@contextmanager
def staged(output: StrPath) -> Iterator[Stage]:
    """The stage of an export to `output`. It outlives the block only if its journal has something to go on from."""
    stage, is_new = Stage(Path(os.path.realpath(output))), not os.path.exists(output)
    try:
        stage.folder.mkdir(parents=True, exist_ok=True)
        with (stage.home / UNFINISHED / "lock").open("wb") as file:
            if lock(file.fileno()) is False:
                raise WriteError(f"another export is writing to {output}")
            try:
                yield stage
            finally:
                file.close()  # Windows removes no open file.
                _clear_up(stage, is_new=is_new)
    except OSError as error:
        raise WriteError(f"cannot write {output}: {error.strerror or error}") from error


def _clear_up(stage: Stage, *, is_new: bool) -> None:
    """Remove the stage unless there is something to resume, and with it a home that is new and empty."""
    if not (stage.journal.exists() and stage.journal.stat().st_size):
        shutil.rmtree(stage.home / UNFINISHED, ignore_errors=True)
        if is_new:
            with suppress(OSError):
                stage.home.rmdir()


def _journal_line(key: str, written: WrittenFiles) -> str:
    return json.dumps([key, msgspec.to_builtins(written)]) + "\n"


def _remove_empty_folders(folder: Path) -> None:
    """Remove the empty folders below one, which a recording that was given up may have left."""
    for parent, names, _ in os.walk(folder, topdown=False):
        for name in names:
            with suppress(OSError):
                Path(parent, name).rmdir()


def _move(source: Path, home: Path) -> None:
    """Move a folder's contents into `home`, audio first, so that no list names audio that has yet to arrive.

    A folder that is new to `home` goes in one step.
    """
    for entry in sorted(source.iterdir(), key=lambda path: (not _is_audio(path), path.is_file(), path.name)):
        if entry.is_dir() and (home / entry.name).is_dir():
            _move(entry, home / entry.name)
        else:
            os.replace(entry, home / entry.name)


def _is_audio(path: Path) -> bool:
    return path.name == "audio" or path.suffix in (".wav", ".flac", ".mp3")


def _files(folder: Path) -> set[str]:
    """The paths of all files below a folder, relative to it."""
    prefixes = ((Path(parent).relative_to(folder).parts, names) for parent, _, names in os.walk(folder))
    return {"/".join((*parts, name)) for parts, names in prefixes for name in names}
