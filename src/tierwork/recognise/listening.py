"""Running the recogniser over a corpus, so that an interrupted run goes on at the window where it stopped."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from typing import TypeVar

from tierwork.corpus.opened import OpenedCorpus
from tierwork.corpus.recording_files import RecordingFiles
from tierwork.corpus.speaker_channels import ChannelOption, plain_option
from tierwork.export.stage import UNFINISHED, Stage, resume_key
from tierwork.recognise.languages import whisper_code
from tierwork.recognise.survey import Survey, survey
from tierwork.recognise.whisper import HeardWord, Recogniser
from tierwork.recognise.windows import RecordingAudio, WindowToRecognise, recognise_window

Task = TypeVar("Task")
Result = TypeVar("Result")


def listen(
    stage: Stage,
    recogniser: Recogniser,
    corpus: OpenedCorpus,
    recordings: Sequence[RecordingFiles],
    language: str | None,
    channel: ChannelOption,
) -> tuple[list[Survey], list[list[list[HeardWord]]], int]:
    """Give each recording's survey, the words of each of its stretches, and the number of windows that were resumed.

    Without a cluster all is done in this process, by one model with several threads: a model takes gigabytes, and
    does not survive a fork.
    """
    key_of = partial(_recording_key, (recogniser.stamp, language, plain_option(channel), corpus.layout.name))
    surveys_stage = Stage(stage.home / UNFINISHED)  # The surveys have a journal of their own.
    surveys_stage.folder.mkdir(parents=True, exist_ok=True)
    work = partial(_without_files, partial(survey, recogniser, corpus.layout, language, channel))
    surveys = list(surveys_stage.write_each(work, recordings, key_of, Survey, 1, doing="Finding speech")[0])

    tasks = []
    for recording, found in zip(recordings, surveys, strict=True):
        channels = tuple(source.channel for source in found.sources)
        audio = RecordingAudio(key_of(recording), recording, corpus.layout, channels, found.alone)
        tasks += [WindowToRecognise(audio, window, whisper_code(found.language)) for window in found.windows]
    results, resumed = stage.write_each(
        partial(_without_files, partial(recognise_window, recogniser)),
        tasks,
        _window_key,
        list[list[HeardWord]],
        1,
        doing="Recognising",
    )
    remaining = iter(list(results))
    words = [[own for window in islice(remaining, len(found.windows)) for own in window] for found in surveys]
    return surveys, words, resumed


def _without_files(work: Callable[[Task], Result], task: Task) -> tuple[Result, list[str]]:
    """Do a task whose whole result goes into the stage's journal."""
    return work(task), []


def _recording_key(options: object, recording: RecordingFiles) -> str:
    """A digest of all that the recognition of a recording depends on."""
    return resume_key((options, recording.id, recording.facts()), recording)


def _window_key(task: WindowToRecognise) -> str:
    """A digest of all that the words of a window depend on."""
    return resume_key((task.audio.key, task.window, task.language))
