"""Finding the recording whose audio file a row names."""

import os
import re
from collections import defaultdict
from functools import cached_property

import polars as pl

from tierwork.base.bulk.frames import folded, frame_of, looked_up
from tierwork.base.contents.files import is_file
from tierwork.base.findings import Finding
from tierwork.base.names import fold
from tierwork.corpus.discovery.locate_audio import Located, Locator
from tierwork.corpus.discovery.walk import Bounds, Listing, tidy
from tierwork.corpus.recording_files import RecordingFiles, safe_id
from tierwork.corpus.records.items import FILE, KEY, LINE
from tierwork.formats.manifests.manifest import Audio, Reference

_SUFFIX = re.compile(r"\.[a-z][a-z0-9]{1,4}$")
_LAST_NAME = r"[^/\\]*$"


class AudioNames:
    """Finds recordings by the paths of their audio, and adds those whose audio no pattern has found.

    `clips` has the key and the audio of the recordings that are not among the `recordings`, in order of key.
    """

    def __init__(self, recordings: dict[str, RecordingFiles], clips: pl.DataFrame | None, listing: Listing) -> None:
        self._recordings, self._listing = recordings, listing
        self._clips = pl.DataFrame(schema={KEY: pl.String, "audio": pl.String}) if clips is None else clips
        self._scopes: dict[str, str] = {}
        self._found: dict[tuple[str, str], str | None] = {}
        self._added: dict[str, str] = {}
        self._by_path: dict[str, str] = {}
        """The key of each audio file's recording, by the file's path. It has the files that rows may mean."""
        self._by_name: dict[str, list[tuple[str, str]]] = defaultdict(list)
        """For the same files, by name without a suffix: the whole path in that form, and the recording."""

    def are_keys(self, keys: pl.Series) -> pl.Series:
        """For each folded id, whether a recording has it."""
        return looked_up(self._clips, KEY, keys)[KEY].is_not_null() | keys.is_in(self._recordings.keys())

    def keys_of(self, rows: pl.DataFrame) -> pl.Series:
        """For each row, the folded id of the recording whose audio it names, or null if that is unclear.

        Most rows give the path from their own folder, or the name of the only such file below it. The rest are looked
        up one by one.
        """
        names = rows.select(FILE, "audio", pl.col(FILE).str.replace(_LAST_NAME, "").alias("folder"))
        exact = looked_up(self._audio, "path", names["folder"] + names["audio"])[KEY]
        near = looked_up(self._audio_of_unique_name, "name", _names_of(rows["audio"]))
        is_below = near["path"].str.starts_with(pl.lit(names["folder"])) & ~rows["audio"].str.contains(r"[/\\]")
        keys = exact.fill_null(near.select(pl.when(is_below).then(KEY)).to_series())
        if (rest := (keys.is_null() & rows["audio"].is_not_null()).arg_true()).is_empty():
            return keys
        self._learn_namesakes(rows["audio"].gather(rest))
        others = rows.select("audio", FILE, LINE, "recording")[rest].iter_rows()
        return keys.scatter(rest, pl.Series([self._key_of(*row) for row in others], dtype=pl.String))

    @cached_property
    def _audio(self) -> pl.DataFrame:
        """Each audio file that a pattern has found: its recording's key, its path, and its name without a suffix."""
        files = {path: key for key, recording in self._recordings.items() for path, _ in recording.signals}
        own = frame_of({KEY: list(files.values()), "audio": list(files)}, self._clips.schema)
        audio = pl.concat([self._clips, own]).rename({"audio": "path"}).sort("path")
        return audio.with_columns(name=_names_of(audio["path"]))

    @cached_property
    def _audio_of_unique_name(self) -> pl.DataFrame:
        """The audio files whose names no other has."""
        return self._audio.filter(pl.col("name").is_unique()).sort("name")

    def _learn_namesakes(self, given: pl.Series) -> None:
        """Add to the look-up tables the audio files whose names are like those that some rows give."""
        names = pl.concat([_names_of(given), folded(given).str.extract(f"({_LAST_NAME})")])
        for key, path, name in self._audio.filter(pl.col("name").is_in(names.implode())).iter_rows():
            if path not in self._by_path:
                self._by_path[path] = key
                self._by_name[name].append((_SUFFIX.sub("", _comparable(path)), key))

    def _key_of(self, given: str | None, path: str, line: int | None, id: str | None) -> str | None:
        """The folded id of the recording whose audio a row of the file `path` names, or None if that is unclear.

        A recording that has to be added gets the `id`, if there is one and it is free.
        """
        if not given:
            return None
        if given.startswith(path + os.sep):
            cell = f"{os.path.splitext(self._names[path])[0]}/{os.path.basename(given):0>6}"
            return self._add(given, id, cell)
        folder = path.rpartition(os.sep)[0]
        if (folder, given) not in self._found:
            self._found[folder, given] = self._find(given, folder, Audio("", (), path, line or 0), id)
        return self._found[folder, given]

    def _find(self, given: str, folder: str, row: Audio, id: str | None) -> str | None:
        """The key of the recording whose audio a row names, or None. A newly found file gets a recording."""
        stem = _comparable(given)
        is_path = "/" in stem
        exact = os.path.normpath(os.path.join(folder, given)) if is_path else f"{folder}{os.sep}{given}"
        if key := self._by_path.get(exact) or self._added.get(exact):
            return key
        if not (is_path and is_file(exact)):
            keys = self._by_ending(stem, folder) or self._by_ending(_SUFFIX.sub("", stem), folder)
            if len(keys) == 1 or not is_path:
                return keys.pop() if len(keys) == 1 else None
        self._listing.is_all_that_was_read = False
        found = self._locator.locate(row, Reference("file", given))
        if not isinstance(found, Located):
            return None
        name = self._names.get(found.path) or tidy(os.path.basename(found.path))
        if found.path not in self._by_path and os.path.basename(found.path) != os.path.basename(given):
            self._learn_namesakes(pl.Series([tidy(os.path.basename(found.path))]))  # It lies behind a link.
        return self._by_path.get(found.path) or self._add(found.path, id, os.path.splitext(name)[0])

    def findings(self) -> list[Finding]:
        """The findings about audio that lies outside the corpus, or elsewhere than the rows say."""
        return self._locator.findings() if "_locator" in vars(self) else []

    def _by_ending(self, stem: str, folder: str) -> set[str]:
        """The recordings near a folder whose audio has a path that ends in `stem`, or in which `stem` ends."""
        namesakes = self._by_name.get(stem.rpartition("/")[2])
        if not namesakes:
            return set()
        scope, ending = self._scope_of(folder), "/" + stem.removeprefix("./").lstrip("/")
        return {
            key
            for its_path, key in namesakes
            if its_path.startswith(scope) and (its_path.endswith(ending) or ending.endswith(its_path[len(scope) - 1 :]))
        }

    def _scope_of(self, folder: str) -> str:
        """The nearest folder, from this one upwards, that holds any audio."""
        if folder not in self._scopes:
            scope = _comparable(folder)
            while scope and scope not in self._folders:
                scope = scope.rpartition("/")[0]
            self._scopes[folder] = f"{scope}/"
        return self._scopes[folder]

    def _add(self, path: str, id: str | None, otherwise: str) -> str:
        """Make a recording for an audio file that has none yet, under an unused id, and return its key."""
        if path not in self._added:
            first_choice = name = safe_id(id if id and not self._is_taken(safe_id(id)) else otherwise)
            number = 1
            while self._is_taken(name):
                number += 1
                name = f"{first_choice}~{number}"
            self._recordings[fold(name)] = RecordingFiles(name, {}, [(path, 0)])
            self._added[path] = fold(name)
        return self._added[path]

    def _is_taken(self, id: str) -> bool:
        """Whether a recording has this id."""
        return fold(id) in self._recordings or fold(id) in self._keys_of_clips

    @cached_property
    def _keys_of_clips(self) -> set[str]:
        return set(self._clips[KEY])

    @cached_property
    def _folders(self) -> set[str]:
        """Every folder that has audio in or below it."""
        folders: set[str] = set()
        for folder in map(_comparable, self._audio["path"].str.replace(rf"[/\\]{_LAST_NAME}", "").unique()):
            while folder and folder not in folders:
                folders.add(folder)
                folder = folder.rpartition("/")[0]
        return folders

    @cached_property
    def _names(self) -> dict[str, str]:
        """The name of each listed file, by its path."""
        return {file.path: file.name for file in self._listing.files}

    @cached_property
    def _locator(self) -> Locator:
        """The locator that looks for audio within the corpus's folders."""
        return Locator(Bounds({file.root for file in self._listing.files}))


def _names_of(paths: pl.Series) -> pl.Series:
    """The last name of each path, in the form of `_comparable` and without its suffix."""
    names = folded(paths.str.replace_all("\\", "/", literal=True).str.split("/").list.last())
    return names.str.strip_suffix(";1").str.replace(_SUFFIX.pattern, "")


def _comparable(path: str) -> str:
    """A path with its case folded, with forward slashes, and without the `;1` of a CD-ROM."""
    return fold(path).replace("\\", "/").removesuffix(";1")
