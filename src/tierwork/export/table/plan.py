"""What an export will take from each recording: small rows, with neither tokens nor samples.

They are structs, which pass between processes much faster than dataclasses.
"""

from enum import StrEnum

from msgspec import Struct, field

from tierwork.base.findings import Finding, Rule
from tierwork.corpus.recording_files import RecordingFiles
from tierwork.corpus.speaker_channels import ChannelId
from tierwork.model.clock import Span, to_seconds
from tierwork.model.loss import Loss

ASSUMED = Rule(
    "EXP009",
    "clip-channel-assumed",
    "warning",
    "The audio has several channels that differ, and neither the files nor the levels tell which one a speaker is on. "
    "Their clips are cut from the mix, or from one channel where there can be no mix. Choose with --channel SPEAKER=N.",
)
SILENT = Rule(
    "EXP010",
    "silent-clip-left-out",
    "warning",
    "An utterance or a hit has text, but its audio is digital silence, or its speaker is not heard on the channel. It "
    "is left out. Check that the transcript, its times and the channel belong to this audio.",
)
UNUSABLE_LEFT_OUT = Loss(None, "recordings", 1, "recordings that the corpus marks as unusable are left out")

UNASSIGNED = "unassigned"
"""The split of what is in none, where there are others."""


class Reason(StrEnum):
    """Why audio is dropped. Where several hold for one instant, the ledger counts the first."""

    QUERY = "no hit of the query"
    SPEAKER = "other speakers"
    ATTRIBUTE = "other attributes"
    CHANNEL = "other channels"
    DAMAGED = "damaged"
    SILENT = "silent audio"
    DISAGREEING = "disagrees with its text"
    UNCLEAR = "unclear speech"
    STRADDLING = "across an interruption"
    OVER_WINDOW = "longer than the window"
    TOO_SHORT = "too short"
    TOO_LONG = "too long"
    NOT_TRANSCRIBED = "nontrans sections"
    UNUSABLE = "marked unusable"
    NO_WORDS = "recordings without words"
    BETWEEN = "between utterances"


class Segment(Struct, frozen=True, gc=False):
    """An utterance, a part of one, a window of several, or a whole recording. Its times lie on the audio's samples."""

    start: float
    end: float
    text: str = ""
    speaker: str | None = None
    unclear: bool = False
    translation: str | None = None
    number: str = ""
    """What tells it from the recording's other segments; empty for the whole recording."""
    hit: bool = True
    """Whether it passes the query."""
    fault: str | None = None
    """Why its text may not match its audio."""
    dropped: Reason | None = None
    parts: tuple[tuple[float, float, str], ...] = ()
    """The times and texts of a window's utterances."""
    name: str = ""
    """Its id in the export."""
    split: str = ""
    """At first as the corpus gives it, and from `splits.settle` on as the export calls it."""
    training: bool = False
    """Whether its split is one to train on."""
    channel: ChannelId = 0
    """The one that it is cut from."""

    @property
    def seconds(self) -> float:
        """The segment's length, in seconds."""
        return round(self.end - self.start, 9)


class ExportPlan(Struct):
    """What an export takes from one recording, and what it drops."""

    recording: RecordingFiles
    rate: int = 0
    """Of the channel that is exported; 0 if it cannot be opened."""
    frames: int = 0
    segments: list[Segment] = field(default_factory=list)
    """In order of time, the dropped ones too."""
    speakers: dict[str, dict[str, str]] = field(default_factory=dict)
    """By id, what the annotation states of each."""
    nontrans: list[Span] = field(default_factory=list)
    interruptions: list[Span] = field(default_factory=list)
    """Stretches somewhere in which the signal drops out."""
    strays: list[Span] = field(default_factory=list)
    """The words outside every utterance."""
    rest: Reason = Reason.BETWEEN
    """Why the audio that is in no segment is dropped."""
    channel: ChannelId = 0
    """The one on which the whole recording is heard."""
    untold: tuple[str, ...] = ()
    """The speakers whose channel cannot be told."""
    idle_tiers: tuple[str, ...] = ()
    """The names of its tiers, if none of them has a role that gives text."""
    translated_into: str | None = None
    corpus: str = ""
    """The name of the corpus that the recording is from."""
    prefix: str = ""
    """Where several corpora are exported, what stands before the ids of this one's recordings and speakers."""
    name: str = ""
    """The recording's id in the export."""
    original: str | None = None
    """The absolute path of its audio, if the target can take that as it is."""
    is_unusable: bool = False
    """Whether the corpus rejects the recording as a whole."""
    findings: list[Finding] = field(default_factory=list)
    losses: list[Loss] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    """Each noise, hesitation or other mark that is left out of the text."""
    guessed: list[str] = field(default_factory=list)
    """In spoken text, each number or abbreviation that was written in the usual one of several readings."""
    unsaid: list[str] = field(default_factory=list)
    """In spoken text, each number or sign that could not be written in words."""

    @property
    def source_id(self) -> str:
        """The recording's own id, after its corpus's name if there are several."""
        return self.prefix + self.recording.id

    @property
    def seconds(self) -> float:
        """The recording's length, in seconds."""
        return to_seconds(self.frames, self.rate or 1)

    @property
    def kept(self) -> list[Segment]:
        """The segments that were not dropped."""
        return [segment for segment in self.segments if not segment.dropped]

    def speakers_of(self, segment: Segment) -> list[str]:
        """Who speaks in a segment. A whole recording without a speaker of its own has all who are named in it."""
        if segment.speaker:
            return [segment.speaker]
        return [] if segment.number else list(self.speakers)

    def audio_names(self) -> dict[ChannelId, str]:
        """For targets that list whole files, the id of each channel that has segments.

        No recording's id holds a `+`, so these clash with none.
        """
        channels = dict.fromkeys(segment.channel for segment in self.segments)
        if len(channels) == 1:
            return dict.fromkeys(channels, self.name)
        return {channel: f"{self.name}+{channel}" for channel in sorted(channels, key=str)}
