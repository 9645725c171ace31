"""For Hugging Face `datasets`: an audio folder, with one clip and one row of `metadata.jsonl` for each utterance."""

import re
from collections.abc import Iterator

import msgspec

from tierwork.base.findings import Finding, Rule
from tierwork.base.messages import some
from tierwork.corpus.layout.splits import PURPOSE_WORD, purposes
from tierwork.export.data_card import dataset_names, write_card
from tierwork.export.job import Job, audio_name
from tierwork.export.options import Options
from tierwork.export.table.plan import Segment
from tierwork.export.target import ALL_ATTRIBUTES, Export, Target
from tierwork.model.loss import Loss

LOAD_BY_PATH = Rule(
    "EXP012",
    "splits-need-the-card",
    "note",
    'The export has splits besides train, dev and test. `load_dataset("audiofolder", data_dir=DIR)` knows only those '
    "three, and joins or passes over the others. `load_dataset(DIR)` reads the data card, and gives each by itself.",
)

_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d[\d:Z+-]*)?")


def write(job: Job) -> None:
    """Write a clip for each utterance of a recording."""
    job.write_clips(lambda segment: (_folder(segment.split, segment.training), _clip_path(segment, job.options)))


def finish(export: Export) -> Iterator[Loss | Finding]:
    """Write each split's `metadata.jsonl`, and the data card.

    Yields a loss for dates that had to be respelled, and a finding for splits with unusual names.
    """
    folders = {split: _folder(split, is_for_training) for split, is_for_training in export.splits.items()}
    respelled = _partly_dates(export)
    for split, folder in folders.items():
        with export.file(folder, "metadata.jsonl").open("wb") as file:
            for segment, row in export.rows(split):
                row |= {name: row[name].replace("-", "/", 2) for name in respelled if _DATE.fullmatch(row[name])}
                file.write(msgspec.json.encode({"file_name": _clip_path(segment, export.options), **row}) + b"\n")
    prefixes = {split: folder and f"{folder}/" for split, folder in folders.items()}
    write_card(export, {split: [f"{at}metadata.jsonl", f"{at}audio/*"] for split, at in prefixes.items()})
    message = f"dates in {some(respelled)} are written with slashes, since `datasets` could not load them otherwise"
    yield Loss(None, "attributes", len(respelled), message)
    unusual = [name for name in dataset_names(export.splits).values() if name not in ("train", "validation", "test")]
    if unusual:
        yield LOAD_BY_PATH.finding(f'to get {some(unusual)}, call load_dataset(DIR), not load_dataset("audiofolder")')


def _folder(split: str, is_for_training: bool) -> str:
    """The folder of a split, named so that `datasets` cannot take it for a split of another purpose."""
    spoken_of = purposes(split)
    if is_for_training:
        return split if spoken_of == {"train"} else f"train-{_without_purpose(split)}"
    return split if spoken_of in ({"dev"}, {"test"}) else _without_purpose(split)


def _clip_path(segment: Segment, options: Options) -> str:
    """A clip's path within its split."""
    return audio_name(f"audio/{_without_purpose(segment.name)}", options)


def _without_purpose(name: str) -> str:
    """A name with the words that `datasets` would take for a split in capitals, in which it passes them over."""
    return PURPOSE_WORD.sub(lambda word: word[0].upper(), name)


def _partly_dates(export: Export) -> list[str]:
    """The attributes' columns that hold dates and other text too.

    `datasets` guesses each column's type anew for every 10 MB of every split, and fails if the guesses differ.
    """
    kinds: dict[str, set[bool]] = {name: set() for name in export.attributes.names}
    for part in export.parts():
        for column in export.attributes.of(part):
            kinds[column.name].update(column.str.contains(f"^(?:{_DATE.pattern})$").unique())
    return [name for name, found in kinds.items() if len(found) == 2]


TARGET = Target("huggingface", write, finish, audio_formats=("wav", "flac", "mp3"), attributes=ALL_ATTRIBUTES)
