"""Where a recording's edits go, and writing them there together with their journal."""

import os
import stat
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from tierwork.base.contents.files import is_packed, without_gz
from tierwork.base.errors import ConflictError, ReadError, UsageError, WriteError
from tierwork.base.findings import Finding, Rule
from tierwork.base.lock import lock
from tierwork.base.output import explained, new_file
from tierwork.corpus.assemble import Assembly
from tierwork.corpus.layout.files import GENERAL
from tierwork.corpus.layout.schema import Annotations
from tierwork.corpus.opened import OpenedCorpus
from tierwork.corpus.recording import RecordingReader
from tierwork.corpus.recording_files import RecordingFiles
from tierwork.edit import journal
from tierwork.edit.documents import Document
from tierwork.formats import registry
from tierwork.formats.lines.cue_tiers import has_repeats
from tierwork.formats.patching.splice import EncodingError
from tierwork.formats.source import Source, split_name
from tierwork.model.annotation import Annotation, select
from tierwork.model.loss import Loss
from tierwork.model.tier import Tier

OUT_OF_STEP = Rule(
    "EDIT002",
    "repeat-out-of-step",
    "warning",
    "The edits were saved, but not to this file, which repeats the annotation in another format. It is damaged, "
    "cannot hold them, or has changes of its own. Merge any such changes, and write it anew with `tierwork convert`.",
)

OURS = Annotations(match="*")
"""The kind of a file that is new to an overlay."""
_USE_OVERLAY = "save to an overlay instead"


class NeedsUnicodeError(EncodingError):
    """Edits are not saved, since a file's encoding lacks one of their letters. `save(unicode=True)` recodes it."""

    def __str__(self) -> str:
        return f"{super().__str__()} (in Python, save with unicode=True)"


@dataclass
class PendingWrites:
    """The files that a save is going to write, with what it loses and finds."""

    files: dict[str, tuple[bytes, Annotations]] = field(default_factory=dict)
    sources: dict[int, str] = field(default_factory=dict)
    """By position, the file that each tier is in afterwards."""
    losses: list[Loss] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    may_recode: bool = False
    recoded: set[str] = field(default_factory=set)
    """The files that become Unicode."""
    hidden: set[str] = field(default_factory=set)
    """The names of the emptied tiers that an overlay's file leaves out."""

    def join(self, recording: RecordingFiles) -> None:
        """Make the new files the recording's overlays, with each main file over its repeats."""
        known = dict([*recording.annotations, *recording.overlays])
        new = [(path, kind) for path, (_, kind) in self.files.items() if path not in known]
        recording.overlays += sorted(new, key=lambda file: not file[1].repeats)


class Store:
    """A recording's annotation files as they were loaded, and the place for its edits.

    Every save patches the loaded bytes with all the edits so far, so that undoing them gives those bytes back.
    """

    def __init__(self, corpus: OpenedCorpus, recording: RecordingFiles, *, in_place: bool) -> None:
        require_place(corpus, in_place=in_place)
        self._corpus, self._in_place = corpus, in_place
        self.recording = recording.copy()
        """The files that were loaded, without those that a save has made since."""
        self._kinds = dict([*recording.annotations, *recording.overlays])
        self._loaded = {path: _content(path) for path in self._kinds}
        self._on_disk = dict(self._loaded)
        self._documents: dict[str, Document | None] = {}
        self._parsed: dict[str, Annotation] = {}
        self._recoded: set[str] = set()
        self._hidden: set[str] = set()
        self._diverged: set[str] = set()
        """Repeats that another program has changed, and that must not be overwritten."""

    def reuse(self, assembly: Assembly) -> None:
        """Spare a save from parsing a file again, if the assembly is that one file just as it was read."""
        path = assembly.annotation.source
        if path in self._kinds and {*assembly.sources} == {path} and assembly.annotation.recording is None:
            kind = self._kinds[path]
            # A typed transcript's times were fitted to the audio.
            if not (kind.tiers or kind.rename or kind.drop or assembly.annotation.format == "typed"):
                self._parsed[path] = assembly.annotation

    def changed_outside(self) -> dict[str, Annotations]:
        """Return the files that another program has changed, removed or made in the overlay, with their kinds."""
        places = {self.place(path): kind for path, kind in self._kinds.items()}
        watched = ({} if self._in_place else {self._json_path(): OURS}) | places | self._kinds
        return {path: kind for path, kind in watched.items() if _content(path) != self._on_disk.get(path)}

    def protect_repeats(self, earlier: "Store", changed: Iterable[str], main: Annotation, rate: int | None) -> None:
        """Note which of the repeats that were changed outside no longer say what the resolved `main` does."""
        for path in {*changed, *earlier._diverged}:
            with suppress(ReadError):
                if path in self._kinds and self._kinds[path].repeats and (document := self._read(path, rate)):
                    in_step = document.repeating(main.tiers).annotation
                    if not all(map(_says_the_same, document.annotation.tiers, in_step.tiers)):
                        self._diverged.add(path)

    def plan(
        self,
        edited: Annotation,
        sources: Sequence[str | None],
        changed: Sequence[int],
        shown: Sequence[Tier],
        rate: int | None,
        emptied: Collection[str] = (),
        *,
        unicode: bool = False,
    ) -> PendingWrites:
        """Work out which files a save writes, and their content.

        `changed` are the positions of all the tiers that were edited since loading, and `shown` the resolved tiers that
        the edits affect. A file may go without the tiers that are named as `emptied`. `unicode` lets a file be recoded
        if its encoding lacks a letter. Raises `WriteError` if a file that exists would lose something.
        """
        plan = PendingWrites(may_recode=unicode, hidden=set(self._hidden))
        for source in dict.fromkeys(sources[position] for position in changed):
            path, kind, document = self._destination(source, rate)
            # The file must hold the current form of each of its tiers, since it will lie over all other files.
            ours = [
                n
                for n in range(len(sources))
                if sources[n] in (source, path) and (n in changed or edited.tiers[n].name in document.names)
            ]
            names = {edited.tiers[n].name for n in ours}
            ours += [
                n
                for n, tier in enumerate(edited.tiers)
                if tier.name in {*document.names} - names and not self._in_place
            ]
            ours += [n for n, file in plan.sources.items() if file == path and n not in ours]
            document = self._with_open_end(document.holding(edited, sorted(ours)))
            data, losses = self._to_bytes(plan, document, path)
            if gone := document.left_out(path, data, emptied):
                data, losses = self._to_bytes(plan, document.without(gone), path)
                plan.hidden |= gone
            losses = [loss for loss in losses if loss.tier not in emptied]
            if path in self._loaded and losses:
                raise WriteError("\n  ".join([f"{path} is not saved, since it would lose:", *map(str, losses)]))
            plan.files[path] = data, kind
            plan.sources |= dict.fromkeys(ours, path)
            plan.losses += losses
            self._plan_repeats(plan, kind, shown, rate, of_original=source not in dict(self.recording.overlays))
        if not self._in_place:
            self._plan_hiding(plan, edited, changed, rate)
        plan.files = {path: file for path, file in plan.files.items() if file[0] != self._on_disk.get(path)}
        return plan

    def holds(
        self, excerpt: Annotation, sources: Sequence[str | None], changed: Iterable[int], rate: int | None
    ) -> bool:
        """Whether a few items of the `changed` tiers surely can be saved. Only `plan` can tell that they cannot."""
        for source in {sources[position] for position in changed}:
            path, _, document = self._destination(source, rate)
            positions = [n for n, tier in enumerate(excerpt.tiers) if sources[n] == source and len(tier)]
            part = select(excerpt, positions)
            is_ascii = all(label.isascii() for tier in part.tiers for label in tier.labels)
            if not is_ascii and document.source and not document.source.read_as.startswith("utf"):
                return False
            own_names = dict(zip(document.names, document.own_names, strict=True))
            names = tuple(own_names.get(tier.name, tier.name) for tier in part.tiers)
            stated = replace(document.annotation, tiers=part.tiers, relations=part.relations)
            try:
                _, losses = Document(stated, names, None, rate).to_bytes(path)
            except WriteError:
                return False
            if any(loss.kind != "gaps" for loss in losses):
                return False
        return True

    def write(self, plan: PendingWrites, changes: Iterable[journal.Change]) -> Path:
        """Write a plan's files, and return the folder of their journal.

        Raises `ConflictError`, and writes nothing, if another program has just changed one.
        """
        with lock_folder(folder := home_of(self._corpus, next(iter([*plan.files, *plan.sources.values()])))):
            for path in self.changed_outside():
                raise ConflictError(f"{path} was changed by another program just now; nothing is saved, so save again")
            if plan.files:
                write_all(folder, {path: data for path, (data, _) in plan.files.items()}, changes)
        self._on_disk |= {path: data for path, (data, _) in plan.files.items()}
        self._recoded, self._hidden = plan.recoded, plan.hidden
        return folder

    def _with_open_end(self, document: Document) -> Document:
        """Return a typed transcript without its last end, if the file states none and it is still the audio's."""
        stated = document.stated
        if not (stated and stated.format == "typed" and stated.tiers[0].ends[-1:] == (None,)):
            return document
        tier, *others = document.annotation.tiers
        if tier.ends[-1:] != (RecordingReader(self.recording, self._corpus.layout).seconds,):
            return document
        tiers = (replace(tier, ends=(*tier.ends[:-1], None)), *others)
        return replace(document, annotation=replace(document.annotation, tiers=tiers))

    def _to_bytes(self, plan: PendingWrites, document: Document, path: str) -> tuple[bytes, list[Loss]]:
        """Make a document's file.

        Raises `NeedsUnicodeError` if its encoding lacks a letter and it may not be recoded.
        """
        try:
            return document.to_bytes(path)
        except EncodingError as error:
            if not (plan.may_recode or path in self._recoded):
                raise NeedsUnicodeError(error.path, error.encoding, error.character) from None
        plan.recoded.add(path)
        return document.to_bytes(path, recode=True)

    def _read(self, path: str, rate: int | None) -> Document | None:
        """Return a file as it was loaded, or None if it is about several recordings.

        Raises `ReadError` if it cannot be read.
        """
        if path not in self._documents:
            layout, kind, overlay = self._corpus.layout, self._kinds[path], path in dict(self.recording.overlays)
            data = self._loaded[path]
            if data is None:
                data = Source.open(path).data  # This raises the error that says why it cannot be read.
            source = Source(path, data, encoding=layout.encoding, rate=rate)
            if path in self._parsed:
                stated, others = self._parsed[path], list[Annotation]()
            else:
                stated, *others = registry.read_source(source, None if overlay else kind.format)
            self._documents[path] = None if others else Document.of(source, stated, kind, layout, overlay=overlay)
        return self._documents[path]

    def _json_path(self) -> str:
        """The overlay's `ID.json`, which takes the edits that no other file can."""
        return os.path.join(self._corpus.overlays[-1], f"{self.recording.id}.json")

    def _destination(self, source: str | None, rate: int | None) -> tuple[str, Annotations, Document]:
        """Return the file that takes a source's tiers, its kind, and what it is to hold besides them.

        Tiers from a file about many recordings, or from rolling captions that would be copied, go to a JSON file in the
        overlay. In place, a file about many recordings raises `WriteError`.
        """
        kinds = self._kinds
        document = self._read(source, rate) if source in kinds else None
        if document and document.stated and has_repeats(document.stated) and self.place(source or "") != source:
            document = None  # A copy of rolling captions could take the edits no better than the original.
        if source and document:
            path, kind = self.place(source), kinds[source]
        elif self._in_place:
            raise WriteError(
                f"{source} is a table, or is about many recordings, and is not changed in place; {_USE_OVERLAY}"
            )
        else:
            path, kind = self._json_path(), OURS
        if path in kinds:
            document = document if path == source else self._read(path, rate)
        return path, kind, document or Document(Annotation(), (), None, rate)

    def _plan_hiding(self, plan: PendingWrites, edited: Annotation, changed: Sequence[int], rate: int | None) -> None:
        """Plan to write emptied tiers to `ID.json`.

        If the overlay's file just left them out, their originals would show through.
        """
        path, kind, document = self._destination(None, rate)
        names = {*plan.hidden, *document.names}
        if any(edited.tiers[n].name in names and plan.sources[n] != path for n in changed):
            ours = [n for n, tier in enumerate(edited.tiers) if tier.name in names or plan.sources.get(n) == path]
            plan.files[path] = document.holding(edited, ours).to_bytes(path)[0], kind

    def _plan_repeats(
        self, plan: PendingWrites, kind: Annotations, shown: Sequence[Tier], rate: int | None, *, of_original: bool
    ) -> None:
        """Plan the same edits for each file that repeats one of this `kind`.

        One that cannot take them gives a finding. `NeedsUnicodeError` is raised instead, for the caller to handle.
        """
        recording = self.recording
        files = (
            recording.overlays if self._in_place and not of_original else [*recording.annotations, *recording.overlays]
        )
        for path, (source, its_kind) in {
            self.place(p): (p, k) for p, k in files if k.repeats and k.repeats == kind.name
        }.items():
            try:
                document = self._read(source, rate)
                updated = document and document.repeating(shown)
                if updated != document and source in self._diverged:
                    raise WriteError("another program has changed it")
                if updated and (updated != document or self._on_disk.get(path) != self._loaded.get(path)):
                    plan.files[path] = self._to_bytes(plan, updated, path)[0], its_kind
            except NeedsUnicodeError:
                raise
            except (ReadError, WriteError) as error:
                plan.findings.append(OUT_OF_STEP.finding(f"not kept in step: {error}", source, recording=recording.id))

    def place(self, source: str) -> str:
        """Say where a file's edits go: into itself, or into the last overlay under a name that pairs as it does."""
        if self._in_place or _inside(source, overlay := self._corpus.overlays[-1]):
            return source
        if "{path}" in self._corpus.layout.id:
            name, own = without_gz(os.path.basename(source)), self.recording.id.rpartition("/")[2]
            # In a plain folder, `a_TK.eaf` may have been paired with `a.wav` by the media that it names.
            keeps_tail = name.startswith(f"{own}." if self._corpus.layout.name == GENERAL else own)
            tail = name[len(own) :] if keeps_tail else split_name(source)[1]
            return os.path.normpath(os.path.join(overlay, self.recording.id + tail))
        return os.path.join(overlay, os.path.relpath(without_gz(source), home_of(self._corpus, source)))


def write_all(folder: Path, files: Mapping[str, bytes], changes: Iterable[journal.Change]) -> None:
    """Write every file beside its place, note the changes in the folder's journal, and only then move the files.

    Raises `WriteError` for a packed file.
    """
    for path in filter(is_packed, files):
        raise WriteError(f"{path} is packed, and is not changed in place; {_USE_OVERLAY}, or unpack it")
    with ExitStack() as stack:
        for path, data in files.items():
            stack.enter_context(new_file(path, overwrite=True)).write_bytes(data)
        with explained(folder / journal.NAME):
            journal.append(folder, changes, _journal_mode(files))


def _journal_mode(files: Iterable[str]) -> int:
    """Return a new journal's permissions. It quotes labels, so whoever may not read these files gets no access."""
    mode = 0o666
    for path in filter(os.path.exists, files):
        for readable, access in ((stat.S_IRGRP, stat.S_IRWXG), (stat.S_IROTH, stat.S_IRWXO)):
            if not os.stat(path).st_mode & readable:
                mode &= ~access
    return mode


@contextmanager
def lock_folder(folder: Path) -> Iterator[None]:
    """Keep other people from saving into a folder meanwhile, where the system has such locks.

    It waits for anyone who has the lock.
    """
    with ExitStack() as stack:
        with suppress(OSError):  # Windows opens no folder.
            stack.callback(os.close, descriptor := os.open(folder, os.O_RDONLY))
            lock(descriptor, wait=True)
        yield


def require_place(corpus: OpenedCorpus, *, in_place: bool) -> None:
    """Raise `UsageError` unless edits have an overlay to go to, or may change the originals.

    Packed originals cannot be changed.
    """
    if not (in_place or corpus.overlays):
        raise UsageError(
            "edits need a place: name a folder with --overlay DIR, or change the originals with --in-place"
        )
    files = (path for recording in corpus.recordings.values() for path, _ in recording.annotations)
    if not corpus.overlays and (first := next(files, None)) and is_packed(first) and all(map(is_packed, files)):
        raise UsageError(f"packed files such as {first} are not changed in place; pass --overlay DIR, or unpack them")


def journal_folders(corpus: OpenedCorpus) -> Iterator[Path]:
    """List the folders that can hold a journal, the last overlay first."""
    folders = (Path(root) for root in (*reversed(corpus.overlays), *corpus.roots))
    return iter(dict.fromkeys(folder if folder.is_dir() else folder.parent for folder in folders))


def home_of(corpus: OpenedCorpus, path: str | None) -> Path:
    """Return the root or overlay that holds a file, and so its journal."""
    folders = list(journal_folders(corpus))
    return next((each for each in folders if _inside(path or "", each)), Path(path).parent if path else folders[-1])


def _inside(path: str, folder: str | Path) -> bool:
    """Whether a path lies in a folder."""
    return Path(path).is_relative_to(folder)


def _says_the_same(one: Tier, other: Tier) -> bool:
    """Whether two tiers have the same labels, at the same times to a millisecond."""
    ours, theirs = ([item for item in tier if item.label] for tier in (one, other))
    return len(ours) == len(theirs) and all(
        a.label == b.label and max(abs((a.start or 0) - (b.start or 0)), abs((a.end or 0) - (b.end or 0))) < 0.001
        for a, b in zip(ours, theirs, strict=True)
    )


def _content(path: str) -> bytes | None:
    """A file's bytes, or None if it cannot be read."""
    try:
        return Source.open(path).data
    except ReadError:
        return None
