"""Building a unit-selection voice from a corpus, and speaking with it."""

import os
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import numpy as np

from tierwork.audio.convert import format_for
from tierwork.audio.handle import Samples
from tierwork.audio.write import choose_target, write_blocks
from tierwork.base.arguments import Paths, listed
from tierwork.base.errors import UsageError
from tierwork.base.findings import Finding, StrPath
from tierwork.base.inputs import refuse_inputs
from tierwork.base.output import new_file, new_folder, refuse_existing
from tierwork.corpus.speaker_channels import ChannelOption
from tierwork.corpus.task import PublicCorpus
from tierwork.formats import registry
from tierwork.formats.format import WriteOptions
from tierwork.lexicon.sources import open_text
from tierwork.model.annotation import Annotation
from tierwork.model.report import Report
from tierwork.voice import store
from tierwork.voice.speaking.pronounce import Omissions, Reader
from tierwork.voice.speaking.search import Search
from tierwork.voice.speaking.speech import Manner, Spoken, describe, speak

_FACTORS = (0.4, 2.5)
_LETTERS_A_SECOND = 6
"""Fewer than anyone reads."""


@dataclass(frozen=True, slots=True)
class VoiceReport(Report):
    """What `Corpus.voice_build` made.

    `counts` has `recordings`, of which so many were `aligned` and `with_laryngograph`; the `seconds` of speech;
    and the `phones`, `units` and `diphones` in use.
    """

    speaker: str | None = None
    left_out: dict[str, int] = field(default_factory=dict)
    """Units, by reason."""
    coverage: float = 0.0
    """The estimated share of the diphones in new text that the voice has."""
    missing: tuple[str, ...] = ()
    """The diphones that it lacks, the most needed first."""


@dataclass(frozen=True, slots=True)
class Speech:
    """Spoken text: `float32` samples, and the tiers `words`, `phones`, `stretches` and `units`."""

    samples: Samples
    rate: int
    annotation: Annotation
    findings: tuple[Finding, ...]


def voice_build(
    self: PublicCorpus,
    output: StrPath,
    *,
    speaker: str | None = None,
    language: str | None = None,
    lexicon: Paths = (),
    spelling: StrPath | None = None,
    channel: ChannelOption = None,
    overwrite: bool = False,
    jobs: int = 1,
) -> VoiceReport:
    """Build a voice from one speaker's recordings, in the folder `output`.

    - `speaker`: whose voice it is, where the corpus has several speakers.
    - `lexicon`: files of pronunciations. `language`: for pronouncing the words that no lexicon has.
    - `spelling`: for the same, a table of letters and their sounds, or `letters` to use each as a phone.
    - `channel`: by default, the speaker's own.

    docs/guides/voice.md describes the method.
    """
    from tierwork.voice.building.build import build
    from tierwork.voice.building.gather import gather

    corpus = self._opened
    corpus.refuse_inside(output)
    refuse_inputs(store.files(output), chain(listed(lexicon), [spelling], corpus.files()))
    rows = corpus.reference.tables_by_name().get("mapping", ())
    mapping = {row["prompt"]: row["orthography"] for row in rows if row.get("prompt") and row.get("orthography")}
    with new_folder(output, overwrite=overwrite) as folder:
        gathered = gather(corpus, speaker, listed(lexicon), language, channel, jobs, spelling)
        built = build(gathered, mapping, folder, jobs)
    return VoiceReport(
        os.fspath(output),
        built.counts,
        findings=tuple(dict.fromkeys(built.findings)),
        speaker=gathered.speaker,
        left_out=built.left_out,
        coverage=round(built.coverage.share, 4),
        missing=tuple(map(" ".join, built.coverage.missing)),
    )


class Voice:
    """A voice's folder, opened once to say many things. Raises `ReadError` if it is no voice, or damaged."""

    def __init__(self, path: StrPath) -> None:
        self._stored, self._files = store.load(path), store.files(os.path.abspath(path))
        self._reader, self._search = Reader(self._stored), Search(self._stored.arrays)
        manifest = self._stored.manifest
        self.rate, self.speaker, self.language = manifest.rate, manifest.speaker, manifest.language

    def __repr__(self) -> str:
        return f"<Voice {self.speaker or 'of no named speaker'}: {self.language}, {self.rate} Hz>"

    def speak(self, text: str, *, diphone: bool = False, speed: float = 1.0, pitch: float = 1.0) -> Speech:
        """Say a text into memory. `speed` and `pitch` are factors, and either one turns on `diphone`.

        Raises `UsageError` if nothing of the text can be said.
        """
        omissions = Omissions()
        sentences = list(self._sentences(text, _manner(diphone, speed, pitch), omissions))
        *starts, length = np.cumsum([0, *(len(spoken.samples) for spoken in sentences)]).tolist()
        annotation = describe(self._stored, zip(starts, sentences, strict=True), length)
        samples = np.concatenate([spoken.samples for spoken in sentences])
        return Speech(samples, self.rate, annotation, self._findings(omissions))

    def say(
        self,
        text: str,
        output: StrPath,
        *,
        textgrid: StrPath | None = None,
        diphone: bool = False,
        speed: float = 1.0,
        pitch: float = 1.0,
        overwrite: bool = False,
    ) -> Report:
        """Say a text of any length into an audio file, a sentence at a time.

        The report counts `sentences`, `words`, `phones`, `joins` and `seconds`.
        `diphone` joins diphones, and imposes duration and pitch.
        """
        if not (format := format_for(output)):
            raise UsageError(f"{output} is not named as an audio file; end it in .wav, .flac, .ogg, .mp3 or .sph")
        refuse_inputs((output, textgrid), self._files)
        if textgrid:
            refuse_existing(textgrid, overwrite=overwrite)
            if Path(textgrid).resolve() == Path(output).resolve():
                raise UsageError("the audio and the TextGrid need a file each")
        omissions, counts, kept = Omissions(), Counter[str](), []
        sentences = self._sentences(text, _manner(diphone, speed, pitch), omissions)
        first = next(sentences)

        def blocks() -> Iterator[Samples]:
            """Yield each sentence's samples as it is spoken, and count its words, phones and joins."""
            for spoken in chain([first], sentences):
                if textgrid:
                    kept.append((counts["frames"], spoken._replace(samples=np.empty(0))))
                words = [word for word in spoken.words if not word.is_pause]
                counts.update(sentences=1, words=len(words), phones=sum(len(word.phones) for word in words))
                counts.update(joins=spoken.joins, frames=len(spoken.samples))
                yield spoken.samples[:, None]

        target = choose_target(format, None, self.rate, 1, bits=16, floats=False)
        with new_file(output, overwrite=overwrite) as scratch:
            frames = round(len(text) / _LETTERS_A_SECOND / speed * self.rate)
            write_blocks(scratch, blocks(), target, frames=frames, header={})
            if textgrid:
                data, _ = registry.to_bytes(describe(self._stored, kept, counts["frames"]), "textgrid", WriteOptions())
                with new_file(textgrid, overwrite=overwrite) as grid:
                    grid.write_bytes(data)
        seconds = counts.pop("frames") / self.rate
        return Report(os.fspath(output), {**counts, "seconds": seconds}, findings=self._findings(omissions))

    def _sentences(self, text: str, manner: Manner, omissions: Omissions) -> Iterator[Spoken]:
        """Speak a text, a sentence at a time. Raises `UsageError` if nothing of it can be said."""
        script = None
        for script in self._reader.read(text, omissions):
            yield speak(self._stored, self._search, script, manner)
        if script is None:
            causes = "; ".join(finding.message for finding in self._findings(omissions))
            raise UsageError(f"there is nothing to say: {causes or 'the text has no words'}")

    def _findings(self, omissions: Omissions) -> tuple[Finding, ...]:
        """Report what a text held that was not said as written."""
        by = self._reader.pronouncer
        why = (
            by.lack_of_rules()
            if by.language or by.spelling
            else "build the voice with --language to pronounce words by rule"
        )
        return tuple(omissions.findings(why))


def voice_say(
    voice: StrPath,
    text: str,
    output: StrPath,
    *,
    textgrid: StrPath | None = None,
    diphone: bool = False,
    speed: float = 1.0,
    pitch: float = 1.0,
    overwrite: bool = False,
) -> Report:
    """Open a voice and say a text into an audio file. The options are those of `Voice.say`."""
    return Voice(voice).say(
        text, output, textgrid=textgrid, diphone=diphone, speed=speed, pitch=pitch, overwrite=overwrite
    )


def read_text(path: StrPath | None, encoding: str | None) -> str:
    """Read the text to say from a file, or from standard input. Raises `UsageError` if it is not plain text."""
    text = open_text(name := path or "standard input", encoding, None if path else sys.stdin.buffer).text
    if "\0" in text or text.startswith("%PDF-"):
        raise UsageError(f"{name} is not plain text; save it as a .txt file, or name its encoding with --encoding")
    return text


def _manner(diphone: bool, speed: float, pitch: float) -> Manner:
    """Check the options of speaking, and gather them. A changed speed or pitch turns on `diphone`."""
    for name, factor in (("speed", speed), ("pitch", pitch)):
        if not _FACTORS[0] <= factor <= _FACTORS[1]:
            raise UsageError(f"{name} is a factor from {_FACTORS[0]} to {_FACTORS[1]}, not {factor:g}")
    return Manner(diphone or speed != 1 or pitch != 1, speed, pitch)
