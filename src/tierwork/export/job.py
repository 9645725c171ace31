"""The second pass of an export: writing one recording's files."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from msgspec import Struct, field

from tierwork.audio.channel import ChannelReader, is_silent, save_blocks, save_clip
from tierwork.audio.handle import Samples
from tierwork.audio.samples import resample_blocks
from tierwork.base.errors import ReadError, WriteError
from tierwork.base.findings import Finding, Rule, has_errors
from tierwork.corpus.recording import RecordingReader
from tierwork.corpus.speaker_channels import ChannelId, open_channel
from tierwork.export.options import Options
from tierwork.export.table.plan import ExportPlan, Segment
from tierwork.formats import registry
from tierwork.formats.format import WriteOptions
from tierwork.model.annotation import Annotation
from tierwork.model.clock import to_seconds, to_ticks
from tierwork.model.loss import Loss

NOT_WRITTEN = Rule(
    "EXP005",
    "annotation-not-written",
    "error",
    "The target's format cannot hold the recording's annotation, so the recording is left out. The rest go on.",
)


class WrittenFiles(Struct):
    """What is known of the files that were written for one recording, and what was lost on the way."""

    rate: int = 0
    frames: int = 0
    """With `rate`, of the whole audio, if that was written."""
    lost: list[str] = field(default_factory=list)
    """The names of the segments that turned out to be damaged or silent."""
    silent: list[str] = field(default_factory=list)
    """Those of them that are silent."""
    cut_at: float | None = None
    """Where the audio turned out to end, if that is before its header says."""
    losses: list[Loss] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)


class Job(Struct):
    """What a target uses to write one recording. Its methods raise `ReadError` if the audio cannot be read at all."""

    reader: RecordingReader
    plan: ExportPlan
    options: Options
    folder: Path
    written: WrittenFiles = field(default_factory=WrittenFiles)
    paths: list[str] = field(default_factory=list)
    """Those of the files that are written, within the export."""

    @property
    def rate(self) -> int:
        """The sample rate to write: the one that was asked for, or else the recording's own."""
        return self.options.rate or self.plan.rate

    def file(self, *path: str) -> Path:
        """The place for a new file. Empty parts, such as the split where there is none, are skipped."""
        relative = "/".join(filter(None, path))
        place = self.folder / relative
        if not place.parent.is_dir():
            place.parent.mkdir(parents=True, exist_ok=True)
        self.paths.append(relative)
        return place

    def render(self, annotation: Annotation, format: str, options: WriteOptions) -> bytes | None:
        """Write an annotation in a format, and return the bytes.

        None, with the recording given up, if the format cannot hold it.
        """
        try:
            data, losses = registry.to_bytes(annotation, format, options)
        except WriteError as error:
            self.written.findings.append(NOT_WRITTEN.finding(str(error)))
            self.written.lost = [segment.name for segment in self.plan.kept]
            return None
        self.written.losses += losses
        return data

    def write_clips(self, path_of: Callable[[Segment], tuple[str, ...]]) -> None:
        """Cut each segment from its channel into a file of its own.

        One that turns out damaged or silent gets no file, and is listed as lost.
        """
        for channel, segments in self._kept_by_channel().items():
            reader = ChannelReader(open_channel(self.reader, channel))
            for segment in segments:
                samples = reader.clip(segment.start, segment.end, self.rate)
                if samples is None or not len(samples) or (reader.is_damaged and not segment.number):
                    self.written.lost.append(segment.name)
                elif is_silent(samples) if self.rate == reader.rate else reader.is_silent(segment.start, segment.end):
                    self.written.lost.append(segment.name)
                    self.written.silent.append(segment.name)
                else:
                    path = self.file(*path_of(segment))
                    self.written.losses += save_clip(path, samples, reader.file, self.rate, self.options.format)
            self.written.findings += reader.findings

    def write_each_channel(self, *, max_bits: int = 64) -> None:
        """Write to `audio/` a whole file for each channel that has segments."""
        names = self.plan.audio_names()
        for channel, segments in self._kept_by_channel().items():
            path = self.write_whole(("audio", names[channel]), {channel: segments}, max_bits=max_bits)
            if set(self.written.lost).issuperset(segment.name for segment in segments):
                (self.folder / path).unlink()
                self.paths.remove(path)

    def write_whole(
        self, stem: Sequence[str], segments: Mapping[ChannelId, Sequence[Segment]], *, max_bits: int = 64
    ) -> str:
        """Write some channels of one file into one file, block by block, and return its path within the export.

        Each channel comes with its segments. Those that turn out to be damaged or silent are lost.
        """
        channels = [open_channel(self.reader, channel) for channel in segments]
        file, findings = channels[0].file, list[Finding]()
        watchers = [_SilenceWatcher(own, file.rate) for own in segments.values()]
        read = 0

        def source_blocks() -> Iterator[Samples]:
            """Read the channels together in blocks, showing each block to its watcher."""
            nonlocal read
            for columns in zip(*(channel.blocks(0, None, findings) for channel in channels), strict=True):
                for watcher, samples in zip(watchers, columns, strict=True):
                    watcher.look_at(read, samples)
                read += len(columns[0])
                yield np.stack(columns, axis=1)

        blocks = source_blocks()
        if self.rate != file.rate:
            blocks = resample_blocks(blocks, file.rate, self.rate, len(channels))
        path = self.file(*stem[:-1], audio_name(stem[-1], self.options))
        about = file.frames * self.rate // file.rate
        frames, losses = save_blocks(
            path, blocks, file, self.rate, self.options.format, about, channels=len(channels), max_bits=max_bits
        )
        self.written.rate, self.written.frames = self.rate, min(frames, self.written.frames or frames)
        self.written.losses += losses
        self.written.findings += findings
        if read < to_ticks(self.plan.seconds, file.rate):
            self.written.cut_at = to_seconds(read, file.rate)
        for own, watcher in zip(segments.values(), watchers, strict=True):
            for segment in (segment for segment in own if segment.text):
                if to_ticks(segment.end, file.rate) > read or (has_errors(findings) and not segment.number):
                    self.written.lost.append(segment.name)
                elif segment.name in watcher.silent:
                    self.written.lost.append(segment.name)
                    self.written.silent.append(segment.name)
        return path.relative_to(self.folder).as_posix()

    def write_beside_annotation(self, *stem: str) -> bool:
        """Write the whole audio for a target that can use an annotation without it. False if there is neither."""
        try:
            self.write_whole(stem, {self.plan.channel: self.plan.kept})
        except ReadError as error:
            self.written.findings.append(error.finding)
            self.written.cut_at = 0.0
            self.discard_files()
            if not self.reader.assembly.annotation.tiers:
                self.written.lost = [segment.name for segment in self.plan.kept]
        self.written.findings += self.reader.findings(all_signals=False)
        return not self.written.lost

    def discard_files(self) -> None:
        """Delete the files that were written for this recording so far."""
        for name in self.paths:
            (self.folder / name).unlink(missing_ok=True)
        self.paths, self.written.losses = [], []

    def _kept_by_channel(self) -> dict[ChannelId, list[Segment]]:
        """The segments that are kept, grouped by channel."""
        found: dict[ChannelId, list[Segment]] = {}
        for segment in self.plan.kept:
            found.setdefault(segment.channel, []).append(segment)
        return found


class _SilenceWatcher:
    """Finds the segments that have text over digital silence, while a channel passes by in blocks."""

    def __init__(self, segments: Sequence[Segment], rate: int) -> None:
        self._ahead = deque(
            sorted((to_ticks(segment.start, rate), to_ticks(segment.end, rate), segment.name) for segment in segments)
        )
        self._silent_so_far: list[tuple[int, int, str]] = []
        self.silent: set[str] = set()
        """The names of those that have passed."""

    def look_at(self, first_frame: int, samples: Samples) -> None:
        """Take the next block of samples, which starts at `first_frame`."""
        last_frame = first_frame + len(samples)
        while self._ahead and self._ahead[0][0] < last_frame:
            self._silent_so_far.append(self._ahead.popleft())
        silent = [
            (first, last, name)
            for first, last, name in self._silent_so_far
            if is_silent(samples[max(0, first - first_frame) : last - first_frame])
        ]
        self.silent.update(name for _, last, name in silent if last <= last_frame)
        self._silent_so_far = [span for span in silent if span[1] > last_frame]


def audio_name(stem: str, options: Options) -> str:
    """A file name with the suffix of the audio format that is written."""
    return f"{stem}.{options.format}"
