"""One recording of a corpus."""

import warnings
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from tierwork.base.errors import TierworkWarning
from tierwork.base.findings import Finding
from tierwork.corpus.recording import RecordingReader, Signal
from tierwork.model.annotation import Annotation
from tierwork.model.tier import Tier

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from tierwork.corpus.speaker_channels import ChannelOption, SpeakerChannels
    from tierwork.picture.figure import Picture


class Recording:
    """A recording of a corpus. Its files are read when first needed."""

    def __init__(self, reader: RecordingReader) -> None:
        self._reader = reader

    def __repr__(self) -> str:
        return f"<Recording {self.id}>"

    @property
    def id(self) -> str:
        """The id by which the corpus knows the recording."""
        return self._reader.recording.id

    @property
    def speaker(self) -> str | None:
        """The id of the recording's one speaker, where the corpus names one."""
        return self._reader.speaker

    @property
    def attrs(self) -> Mapping[str, str]:
        """What the file names and the corpus's tables say of the recording."""
        return dict(self._reader.recording.attrs)

    @property
    def seconds(self) -> float | None:
        """The length of the audio, or None without any."""
        return self._reader.seconds

    @property
    def signals(self) -> tuple[Signal, ...]:
        """The audio files that can be opened."""
        return self._reader.signals()

    @property
    def annotation(self) -> Annotation:
        """The tiers of all its files, with inherited times and speakers filled in."""
        return self._reader.annotation

    @property
    def tiers(self) -> tuple[Tier, ...]:
        """The tiers of its `annotation`."""
        return self.annotation.tiers

    @property
    def findings(self) -> tuple[Finding, ...]:
        """What reading its annotations and audio headers found."""
        return self._reader.findings()

    def audio(
        self,
        start: float | None = None,
        end: float | None = None,
        *,
        channel: "ChannelOption" = None,
        speaker: str | None = None,
        dtype: str = "float32",
    ) -> "tuple[NDArray[Any], int]":
        """Read one channel from `start` to `end` seconds, and return the samples and their rate.

        `channel` is a name, a number from 0 or `mix`. By default it is the channel of `speaker`, or else that of the
        whole recording; docs/guides/channels.md has the rules. A range ends where the audio does.
        Raises `ReadError` if no file supplies the channel, and warns of a file that is damaged.
        """
        from tierwork.audio.excerpt import read_seconds
        from tierwork.corpus.speaker_channels import SpeakerChannels, refuse_other_speakers

        channels = self._channels if channel is None else SpeakerChannels(self._reader, channel)
        if speaker is not None:
            refuse_other_speakers([self._reader], [speaker])
        sound = channels.open(channels.of_recording() if speaker is None else channels.of(speaker, start, end))
        samples, findings = read_seconds(sound, start, end, dtype=dtype)
        for finding in findings:
            warnings.warn(str(finding), TierworkWarning, stacklevel=2)
        return samples, sound.rate

    @cached_property
    def _channels(self) -> "SpeakerChannels":
        """Which channel each speaker of the recording is on."""
        from tierwork.corpus.speaker_channels import SpeakerChannels

        return SpeakerChannels(self._reader)

    def picture(
        self,
        start: float | None = None,
        end: float | None = None,
        *,
        channel: "ChannelOption" = None,
        tiers: str | Sequence[str] | None = None,
        ipa: bool = False,
        ceiling: float = 5000.0,
    ) -> "Picture":
        """Draw the stretch from `start` to `end` seconds; without `end`, 15 seconds at most.

        `tiers` are names or roles, from the top. `ceiling` is the spectrogram's highest frequency.
        """
        from tierwork.picture.figure import Picture

        return Picture(self._reader, start, end, channel=channel, tiers=tiers, ipa=ipa, ceiling=ceiling)

    def _repr_html_(self) -> str:
        """Show a picture of the recording's start in a notebook."""
        return self.picture()._repr_html_()
