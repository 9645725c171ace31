"""Inferring which folders of a plain corpus sort its files by kind, and which are speakers."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations
from pathlib import PurePath

from tierwork.base.names import fold
from tierwork.corpus.discovery.match_files import Match
from tierwork.corpus.discovery.walk import tidy
from tierwork.corpus.layout.schema import Signals

_SPLIT = re.compile(r"(?:(?P<train>train(?:ing)?)|dev|valid(?:ation)?|val|test(?:ing)?|eval)(?:[-_].*)?")
_NO_SPEAKER = re.compile(
    r"(audio[-_]?)?(wave?s?|flac|sph|mp3)[-_]?\d*k?|(audio|media|sound|video|recording|clip)s?([-_]?files)?|(fe)?male|mix"
    r"|(dialog(ue)?|conversation|interview|sentence|segment|chunk)s?"
    r"|arabic|bengali|cantonese|chinese|czech|danish|dutch|english|finnish|french|german|greek|gujarati|hebrew|hindi"
    r"|hungarian|indonesian|italian|japanese|kannada|korean|malayalam|mandarin|marathi|norwegian|odia|persian|polish"
    r"|portuguese|punjabi|romanian|russian|spanish|swahili|swedish|tamil|telugu|thai|turkish|ukrainian|urdu|vietnamese"
    rf"|(ar|cs|de|en|es|fr|it|ja|ko|nl|pl|pt|ru|uk|zh)([-_][a-z]{{2}})?|{_SPLIT.pattern}"
)
"""The folded name of a folder for one kind of audio or of speech, a sex, a language or one part of a split."""


def kind_folders(matches: Sequence[Match]) -> tuple[str, ...]:
    """Names of folders like `wav` and `TextGrid`: each holds one kind of file, named as in another beside it."""
    stems: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    kinds: dict[tuple[str, str], set[str]] = defaultdict(set)
    for file, kind, fields in matches:
        names = fields["path"].split("/")
        what = "audio" if isinstance(kind, Signals) else file.name.rpartition(".")[2].lower()
        for depth, name in enumerate([*names[:-1], ""]):  # A folder's own files are the nameless sibling.
            parent = fold("/".join(names[:depth]))
            stems[parent][name].add(fold("/".join(names[depth + 1 if name else depth :])))
            kinds[parent, name].add(what)

    found: set[str] = set()
    for parent, children in stems.items():
        by_kind: dict[frozenset[str], list[str]] = defaultdict(list)
        for name in children:
            if not name or kinds[parent, name] == {"audio"} or "audio" not in kinds[parent, name]:
                by_kind[frozenset(kinds[parent, name])].append(name)
        # Several folders of one kind are speakers or takes; merging them would make their files collide.
        alone = [(kind, names[0]) for kind, names in by_kind.items() if len(names) == 1]
        for (one_kind, one), (other_kind, other) in combinations(alone, 2):
            if not one_kind & other_kind and children[one] & children[other]:
                found |= {one, other}
    return tuple(sorted(found - {""}))


def without_folders(kinds: Iterable[str], paths: Iterable[str]) -> list[str]:
    """The paths without the folders named in `kinds`.

    >>> without_folders(["WAV"], ["f1/wav/a", "wav"])
    ['f1/a', 'wav']
    """
    dropped = set(map(fold, kinds))
    if not dropped:
        return list(paths)
    parts = (path.split("/") for path in paths)
    return ["/".join([*(name for name in names[:-1] if fold(name) not in dropped), names[-1]]) for names in parts]


def split_folders(ids: Iterable[str]) -> tuple[str, ...]:
    """The names of the folders that are splits. There are none unless one is for training and another is not.

    >>> split_folders(["train/f1/a", "data/dev-clean/b"]), split_folders(["test_1/a", "test_2/a"])
    (('dev-clean', 'train'), ())
    """
    names = {name for folder in {id.rpartition("/")[0] for id in ids} for name in fold(folder).split("/")}
    found = {name: bool(match["train"]) for name in names if (match := _SPLIT.fullmatch(name))}
    return tuple(sorted(found)) if len(set(found.values())) > 1 else ()


def speaker_level(ids: Iterable[str]) -> int:
    """Which folder of an id is its speaker, from 1: the first at which they differ, or else the last. 0 for none.

    Folders like `train` and `wav` are passed over. So is one like `an4_clstk` above folders like `fash`, if the files'
    names, such as `an251-fash-b`, repeat only the lower.

    >>> speaker_level(["data/f1/a", "data/m1/day2/a"]), speaker_level(["f1/a", "f1/b"]), speaker_level(["a"])
    (2, 1, 0)
    >>> speaker_level(["train/f1/a", "test/m1/a"]), speaker_level(["train/a", "test/b"]), speaker_level(["x/wav/a"])
    (2, 0, 0)
    >>> speaker_level(f"disc{n % 2}/f{n}/an1-f{n}" for n in range(20))
    2
    """
    paths = [fold(id).split("/") for id in ids]
    folders = {tuple(path[:-1]) for path in paths} - {()}
    levels = [set(names) for names in zip(*folders, strict=False)]
    possible = [level for level, names in enumerate(levels, 1) if not all(map(_NO_SPEAKER.fullmatch, names))]
    differing = [level for level in possible if len(levels[level - 1]) > 1]
    if differing:
        sample = [path for path in paths[:: 1 + len(paths) // 200] if len(path) > 1]
        in_names = (level for level in differing[:2] if all(_is_in_name(path[level - 1], path[-1]) for path in sample))
        level = next(in_names, differing[0])
        return level if level == differing[0] or _are_each_in_one(folders, level) else differing[0]
    return len(levels) if len(levels) in possible else 0


def _is_in_name(folder: str, name: str) -> bool:
    """Whether a folder's name starts with a letter, and is one part of a file's name."""
    return folder[:1].isalpha() and folder in re.split(r"[-_. ]", name)


def _are_each_in_one(folders: Iterable[tuple[str, ...]], level: int) -> bool:
    """Whether the folders of a level are many, and each lies in only one above it, as speakers do and tasks do not."""
    paths = {folder[:level] for folder in folders}
    return len({path[-1] for path in paths}) == len(paths) >= 10 * len({path[:-1] for path in paths})


def nearest_folder(path: str, kinds: Iterable[str]) -> str | None:
    """The name of the nearest folder above a file that is none of `kinds`.

    >>> nearest_folder("/voices/slt/WAV/a.wav", ["wav"])
    'slt'
    """
    dropped = set(map(fold, kinds))
    return next((tidy(folder.name) for folder in PurePath(path).parents if fold(folder.name) not in dropped), None)
