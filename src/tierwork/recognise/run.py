"""Recognising a corpus, and writing the result as an overlay."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from math import fsum
from pathlib import Path

from tierwork.align.pronouncing import aligning_pronouncer
from tierwork.base.arguments import Paths, listed
from tierwork.base.cluster import CLIENT
from tierwork.base.errors import UsageError
from tierwork.base.findings import Finding, StrPath
from tierwork.base.inputs import refuse_inputs
from tierwork.base.messages import count, some
from tierwork.corpus.opened import OpenedCorpus
from tierwork.corpus.recording_files import RecordingFiles
from tierwork.corpus.speaker_channels import ChannelOption, SpeakerChannels
from tierwork.corpus.task import PublicCorpus
from tierwork.edit.journal import refuse_corrected
from tierwork.export.stage import refuse_taken, staged
from tierwork.model.report import Report
from tierwork.phonetics.markup import Markup
from tierwork.recognise.findings import DETECTED_LANGUAGE, DOUBTFUL_LANGUAGE
from tierwork.recognise.languages import whisper_code
from tierwork.recognise.listening import listen
from tierwork.recognise.models import DEFAULT_MODEL
from tierwork.recognise.overlay import OverlayWriter, paths_of
from tierwork.recognise.survey import Survey
from tierwork.recognise.timing import HeardRecording, heard_stretch, with_phones
from tierwork.recognise.whisper import HeardWord, Recogniser, open_recogniser
from tierwork.recognise.windows import releasing

_SURE_OF_LANGUAGE = 0.5


@dataclass(frozen=True, slots=True)
class RecognitionReport(Report):
    """What `Corpus.recognise` did.

    `counts` has `recordings`, `seconds`, `utterances`, `words`, `phones`, the words that are `doubtful`, and the
    windows of speech that were `resumed` from an interrupted run.
    """

    model: str = ""
    languages: dict[str, str] = field(default_factory=dict)
    """By recording, the language that its speech was recognised in."""


def recognise(
    self: PublicCorpus,
    output: StrPath,
    *,
    model: StrPath = DEFAULT_MODEL,
    language: str | None = None,
    lexicon: Paths = (),
    spelling: StrPath | None = None,
    channel: ChannelOption = None,
    device: str = "auto",
    overwrite: bool = False,
    jobs: int = 1,
) -> RecognitionReport:
    """Recognise the speech, and write its utterances, words and phones to the folder `output` as an overlay.

    - `model`: a Whisper model's name on the Hugging Face hub, which is downloaded once, or its folder.
    - `language`: such as `de` or `en-us`; by default the one that each recording states, or else the one detected.
    - `lexicon`, `spelling`: how the words are pronounced, as for `align`.
    - `channel`: one channel for all, or each speaker's; by default each side of a conversation is recognised apart.
    - `device`: `cpu`, `cuda`, or `auto` for a GPU where there is one.

    An interrupted run goes on where it stopped. docs/guides/recognise.md describes the method.
    """
    corpus = self._opened
    recordings = [each for each in corpus.recordings.values() if each.signals or each.findings]
    _refuse_early(corpus, recordings, output, [*listed(lexicon), spelling], channel, overwrite, jobs)
    pronouncer_in = partial(aligning_pronouncer, corpus, listed(lexicon), spelling=spelling)
    pronouncer_in(language)  # A lexicon that cannot be read must not wait for hours of recognising.
    recogniser = open_recogniser(os.fspath(model), device, 0 if CLIENT.get() else jobs)
    with staged(output) as stage:
        with releasing(recogniser):
            _refuse_lacking(recogniser, language)
            surveys, words, resumed = listen(stage, recogniser, corpus, recordings, language, channel)
        findings = [finding for each in surveys for finding in each.findings]
        if not any(each.sources for each in surveys):
            raise UsageError(f"no recording can be recognised; first, {findings[0]}")
        by_language: dict[str, list[int]] = defaultdict(list)
        for position, found in enumerate(surveys):
            if found.sources:
                by_language[found.language].append(position)
        writer = OverlayWriter(stage.folder, recogniser.name)
        for code, positions in by_language.items():
            pronouncer = pronouncer_in(code or None)
            heard = [_heard(recordings[n], surveys[n], words[n], pronouncer.markup) for n in positions]
            spoken = [each for each in heard if each.stretches]
            aligned = with_phones(corpus, pronouncer, spoken, jobs, findings) if spoken else ()
            for each in chain(aligned, (each for each in heard if not each.stretches)):
                writer.write(each)
        stage.publish()
    surveyed = {recording.id: found for recording, found in zip(recordings, surveys, strict=True) if found.windows}
    return RecognitionReport(
        os.fspath(output),
        {**writer.counts, "seconds": fsum(each.seconds for each in surveys), "resumed": resumed},
        findings=(*dict.fromkeys(findings), *writer.findings(), *_language_findings(surveyed)),
        model=recogniser.name,
        languages={id: found.language for id, found in surveyed.items()},
    )


def _refuse_early(
    corpus: OpenedCorpus,
    recordings: Sequence[RecordingFiles],
    output: StrPath,
    inputs: Sequence[StrPath | None],
    channel: ChannelOption,
    overwrite: bool,
    jobs: int,
) -> None:
    """Raise for all that can be seen to be wrong before a model is downloaded."""
    if jobs < 1:
        raise UsageError(f"jobs must be 1 or more, not {jobs}")
    if not recordings:
        raise UsageError("no recording has audio to recognise")
    SpeakerChannels(corpus.reader(recordings[0].id), channel)
    corpus.refuse_inside(output)
    refuse_corrected(output)
    refuse_taken(output, overwrite=overwrite)
    outputs = (path for recording in recordings for path in paths_of(Path(output), recording.id))
    refuse_inputs(chain([output], outputs), chain(inputs, corpus.files()))


def _refuse_lacking(recogniser: Recogniser, language: str | None) -> None:
    """Raise `UsageError` if the user names a language that the model lacks."""
    known = recogniser.languages()
    if language and whisper_code(language) not in known:
        raise UsageError(f"the model {recogniser.name} has no language {language!r}; it has {' '.join(sorted(known))}")


def _heard(
    recording: RecordingFiles, found: Survey, words: Sequence[Sequence[HeardWord]], markup: Markup
) -> HeardRecording:
    """Put together a recording's stretches and their `words`, leaving out those that have none."""
    sources = {source.channel: source for source in found.sources}
    places = [(sources[window.channel], stretch) for window in found.windows for stretch in window.stretches]
    stretches = (heard_stretch(*place, own, markup) for place, own in zip(places, words, strict=True))
    return HeardRecording(recording, found.seconds, tuple(each for each in stretches if each.words))


def _language_findings(surveys: Mapping[str, Survey]) -> Iterator[Finding]:
    """Say which languages were detected, and warn if that is in doubt."""
    detected = {id: found for id, found in surveys.items() if found.language_probability is not None}
    numbers = Counter(found.language for found in detected.values()).most_common()
    if not numbers:
        return
    message = "detected " + ", ".join(f"{code} in {count(number, 'recording')}" for code, number in numbers)
    doubted = [
        f"{id} ({found.language})"
        for id, found in detected.items()
        if found.language != numbers[0][0] or (found.language_probability or 0) < _SURE_OF_LANGUAGE
    ]
    if doubted:
        yield DOUBTFUL_LANGUAGE.finding(f"{message}; check {some(doubted)}, or name the language with --language")
    else:
        yield DETECTED_LANGUAGE.finding(message)
