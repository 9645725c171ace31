"""The hidden folder in which an export or a release is written, and from which an interrupted one goes on."""

import json
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from hashlib import blake2b
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import msgspec

from tierwork.base.bulk.blocks import each_of
from tierwork.base.errors import WriteError
from tierwork.base.findings import StrPath
from tierwork.base.lock import lock
from tierwork.base.output import explained, move_into, new_file, refuse_occupied
from tierwork.base.parallel import map_each
from tierwork.base.scratch import is_scratch
from tierwork.base.stamp import file_stamp
from tierwork.corpus.recording_files import RecordingFiles

Task = TypeVar("Task")
Result = TypeVar("Result")

UNFINISHED = ".unfinished"
WORK = ".work"
"""A folder in the stage for files that only the lists are made from."""
_MOVING = "moving"
"""Says that all the files around the stage came out of it."""


class JournalEntry(msgspec.Struct, array_like=True):
    """What the journal knows of a recording that is finished."""

    key: str
    sizes: dict[str, int]
    """Of its files, by their paths within the stage's folder."""
    result: Any


@dataclass(frozen=True, slots=True)
class Stage:
    """The hidden folder within `home` where the files wait until all are written."""

    home: Path

    @property
    def folder(self) -> Path:
        """The folder in which the files are written until all are done."""
        return self.home / UNFINISHED / "files"

    @property
    def journal(self) -> Path:
        """The file that lists the tasks done so far."""
        return self.home / UNFINISHED / "journal.jsonl"

    def write_each(
        self,
        write: Callable[[Task], tuple[Result, Iterable[str]]],
        tasks: Sequence[Task],
        key_of: Callable[[Task], str],
        result_type: type[Result],
        jobs: int,
        doing: str = "Writing",
    ) -> tuple[Iterator[Result], int]:
        """Do each task that an interrupted run has not done. Returns all results, and how many were there already.

        The tasks are done as their results are taken. `write` puts one recording's files into the `folder`, and returns
        a result and their paths. `key_of` gives the task's `resume_key`. Both must pickle, and the result must be of a
        type that msgspec can store as JSON.
        """
        done = self._resume(map(key_of, tasks), result_type)
        todo = each_of([at for at in range(len(tasks)) if at not in done], tasks.__getitem__) if done else tasks
        entries = map_each(partial(_write_one, write, key_of, self.folder), todo, jobs=jobs, doing=doing)

        def results() -> Iterator[Result]:
            for position in range(len(tasks)):
                if position in done:
                    yield done.pop(position)
                else:
                    self.note(entry := next(entries))
                    yield entry.result
            next(entries, None)  # This lets the workers go.

        return results(), len(done)

    def _resume(self, keys: Iterable[str], result_type: type[Result]) -> dict[int, Result]:
        """The results of the tasks that are done already, by the position of their key. Other files are removed.

        A fresh run asks for no key, and does not wait for the disk.
        """
        done: dict[int, JournalEntry] = {}
        self.journal.touch()
        lines = self.journal.read_bytes().splitlines()
        if lines:
            positions = {key: position for position, key in enumerate(keys)}
            intact = self._intact_entries(lines, result_type)
            done = {positions[entry.key]: entry for entry in intact if entry.key in positions}
            with new_file(self.journal, overwrite=True) as scratch:
                scratch.write_text("".join(map(_journal_line, done.values())), "ascii")
        for name in _files(self.folder).difference(name for entry in done.values() for name in entry.sizes):
            (self.folder / name).unlink()
        return {position: entry.result for position, entry in done.items()}

    def _intact_entries(self, lines: Iterable[bytes], result_type: type) -> Iterator[JournalEntry]:
        """Yield the journal's entries whose files are all there, in the sizes that were noted."""
        for line in lines:
            with suppress(ValueError, OSError, msgspec.ValidationError):  # The last line may be torn.
                entry = msgspec.convert(json.loads(line), JournalEntry)
                entry.result = msgspec.convert(entry.result, result_type)
                if all((self.folder / name).stat().st_size == size for name, size in entry.sizes.items()):
                    yield entry

    def note(self, entry: JournalEntry) -> None:
        """Add a finished recording to the journal."""
        with self.journal.open("a", encoding="ascii") as journal:
            journal.write(_journal_line(entry))

    def publish(self) -> list[str]:
        """Move the files into their home, the audio before its lists. Returns the other files that are there."""
        shutil.rmtree(self.folder / WORK, ignore_errors=True)
        _remove_empty_folders(self.folder)
        old: list[str] = []
        if all(name == UNFINISHED or is_scratch(name) for name in os.listdir(self.home)):
            (self.home / UNFINISHED / _MOVING).touch()
        else:
            old = sorted(name for name in _files(self.home) - _files(self.folder) if not name.startswith("."))
        move_into(self.folder, self.home, waits=_waits_for_audio)
        self.journal.unlink()
        return old


def refuse_taken(output: StrPath, *, overwrite: bool) -> None:
    """Refuse an output folder that is in use. An unfinished run and the files that it has moved do not count."""
    is_moving = os.path.exists(Path(output, UNFINISHED, _MOVING))
    refuse_occupied(output, overwrite=overwrite or is_moving, own=UNFINISHED)


@contextmanager
def staged(output: StrPath) -> Iterator[Stage]:
    """Open the hidden folder in which the files for `output` are written until all are done.

    It outlives the block only if its journal has something to go on from. Raises `WriteError` if another command is
    writing there.
    """
    stage, is_new = Stage(Path(os.path.realpath(output))), not os.path.exists(output)
    with explained(output), _locked(stage, output) as file:
        try:
            yield stage
        finally:
            if sys.platform == "win32":
                file.close()  # Windows removes no open file.
            _clear_up(stage, is_new=is_new)


@contextmanager
def _locked(stage: Stage, output: StrPath) -> Iterator[BinaryIO]:
    """Make a stage's folders, and hold its lock file. Raises `WriteError` if another command has it.

    That command removes the stage when it ends, which may be between any two of these steps.
    """
    path = stage.home / UNFINISHED / "lock"
    stage.home.mkdir(parents=True, exist_ok=True)
    with ExitStack() as stack:
        try:
            path.parent.mkdir(exist_ok=True)
            file = stack.enter_context(path.open("wb"))
            is_ours = lock(file.fileno()) is not False and os.path.samestat(os.fstat(file.fileno()), path.stat())
            if is_ours:
                stage.folder.mkdir(exist_ok=True)
        except (FileNotFoundError, FileExistsError):
            is_ours = False
        if not is_ours:
            raise WriteError(f"another command is writing to {output}")
        yield file


def resume_key(facts: object, *recordings: RecordingFiles) -> str:
    """A digest that changes with the `repr` of the facts, and whenever one of the recordings' files does."""
    paths = [path for each in recordings for path, _ in (*each.annotations, *each.overlays, *each.signals)]
    paths += [path for each in recordings for path in each.record_paths]
    return blake2b(ascii((facts, [file_stamp(path) for path in paths])).encode(), digest_size=16).hexdigest()


def _write_one(
    write: Callable[[Task], tuple[object, Iterable[str]]], key_of: Callable[[Task], str], folder: Path, task: Task
) -> JournalEntry:
    """Run one writing task, and return its journal entry with the sizes of its files."""
    key = key_of(task)  # Before the files are read, so that a change meanwhile makes the result stale.
    result, names = write(task)
    return JournalEntry(key, {name: os.path.getsize(os.path.join(folder, name)) for name in names}, result)


def _clear_up(stage: Stage, *, is_new: bool) -> None:
    """Remove the stage unless there is something to resume, and with it a home that is new and empty."""
    if not (stage.journal.exists() and stage.journal.stat().st_size):
        hidden = stage.home / UNFINISHED
        with suppress(OSError):  # The lock goes last, since another command may begin as soon as it is gone.
            for path in sorted(hidden.iterdir(), key=lambda path: path.name == "lock"):
                if path.is_dir():
                    shutil.rmtree(path)
                else:
                    path.unlink()
            hidden.rmdir()
        if is_new:
            with suppress(OSError):
                stage.home.rmdir()


def _journal_line(entry: JournalEntry) -> str:
    """A journal entry as a line of JSON."""
    return json.dumps(msgspec.to_builtins(entry)) + "\n"


def _remove_empty_folders(folder: Path) -> None:
    """Remove the empty folders below one, which a recording that was given up may have left."""
    for parent, names, _ in os.walk(folder, topdown=False):
        for name in names:
            with suppress(OSError):
                Path(parent, name).rmdir()


def _waits_for_audio(path: Path) -> bool:
    """Whether a file or folder is not audio, and so is moved into place after the audio."""
    return path.name != "audio" and path.suffix not in (".wav", ".flac", ".mp3")


def _files(folder: Path) -> set[str]:
    """The paths of all files below a folder, relative to it."""
    prefixes = ((Path(parent).relative_to(folder).parts, names) for parent, _, names in os.walk(folder))
    return {"/".join((*parts, name)) for parts, names in prefixes for name in names}
