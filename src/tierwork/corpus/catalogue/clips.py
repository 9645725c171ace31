"""Reading a clip without building its tiers: one mono audio file, and the text that a row of a table gives it.

This gives what `RecordingReader` would, several times as fast. It leaves to that reader every clip about which there
is anything to report.
"""

from typing import NamedTuple

from tierwork.audio.file import AudioFile, open_audio
from tierwork.base.arguments import listed
from tierwork.base.errors import ReadError
from tierwork.corpus.assemble import unusable_reason
from tierwork.corpus.catalogue.packed import TRANSCRIPT
from tierwork.corpus.find_roles import is_only_transcript
from tierwork.corpus.inference.not_speech import conversation_marks, not_speech
from tierwork.corpus.layout.schema import Layout
from tierwork.corpus.recording_files import RecordingFiles
from tierwork.corpus.speaker_channels import first_microphone
from tierwork.model.tier import Tier


class Clip(NamedTuple):
    """What is known of a clip once its audio's header is read."""

    audio: AudioFile
    text: str
    """Empty if there is none, or if the corpus rejects the clip."""
    speakers: dict[str, dict[str, str]]
    """Its speaker's label, if it has one, with what its row says of them."""
    is_unusable: bool


class ClipReader:
    """Reads the recordings of one layout that are clips. `check_end` is passed to `open_audio`."""

    def __init__(self, layout: Layout, *, check_end: bool = False) -> None:
        self._layout, self._check_end = layout, check_end
        has_other_text = any(name.startswith("recording.") for name in listed(layout.roles.transcript))
        has_own_rules = layout.derive or layout.utterances or layout.unusable or layout.stand_in_speaker
        self._has_clips = not (has_other_text or has_own_rules or first_microphone(layout)) and is_only_transcript(
            Tier(TRANSCRIPT, "symbol", ("",)), layout.roles
        )

    def read(self, recording: RecordingFiles) -> Clip | None:
        """The recording as a clip, or None if it is more than that or has a fault."""
        if not (self._has_clips and recording.is_clip and recording.texts.keys() <= {TRANSCRIPT}):
            return None
        text, table, _ = recording.texts.get(TRANSCRIPT, ("", None, None))
        if text and self._layout.roles.guess:
            tiers, sources = [Tier(TRANSCRIPT, "symbol", (text,))], [table]
            if any(not_speech(tiers, sources, ())) or any(conversation_marks(tiers, sources)):
                return None
        try:
            audio = open_audio(recording.signals[0][0], check_end=self._check_end)
        except ReadError:
            return None
        if audio.findings or audio.channels > 1 or not audio.frames:
            return None
        attrs, speakers = recording.attrs, {}
        if speaker := attrs.get("speaker"):
            speakers[speaker] = {name: attrs[name] for name in self._layout.speaker_attributes if name in attrs}
        reason = unusable_reason(recording, self._layout)
        return None if reason == "" else Clip(audio, "" if reason else text, speakers, bool(reason))
