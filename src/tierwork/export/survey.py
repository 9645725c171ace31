"""The first pass of an export: one recording's annotation and audio header, read into a plan."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from tierwork.audio.channel import ChannelReader
from tierwork.audio.file import AudioFile, reads_to_its_end
from tierwork.base.contents.files import is_packed
from tierwork.base.errors import ReadError
from tierwork.base.findings import Finding, Rule, has_errors
from tierwork.base.messages import count
from tierwork.corpus.assemble import is_unusable
from tierwork.corpus.catalogue.clips import Clip, ClipReader
from tierwork.corpus.census import stated_speakers
from tierwork.corpus.derived.disagreements import DisagreeingStretch, disagreeing_stretches
from tierwork.corpus.discovery.split_calls import sides_of
from tierwork.corpus.layout.patterns import fill
from tierwork.corpus.layout.schema import Layout
from tierwork.corpus.recording import RecordingReader
from tierwork.corpus.recording_files import RecordingFiles
from tierwork.corpus.roles import is_translation
from tierwork.corpus.speaker_channels import MIX, ChannelId, SpeakerChannels, by_speaker
from tierwork.corpus.speakers.identity import key_in
from tierwork.corpus.utterances import (
    Utterance,
    covered,
    mismatch_findings,
    transcript_tokens,
    utterances_of,
    words_outside,
)
from tierwork.export.cutting.disagreements import UtterancePart, cut_at_disagreements
from tierwork.export.cutting.overlaps import without_display_times
from tierwork.export.cutting.windows import cut_at_words
from tierwork.export.options import Options
from tierwork.export.table.columns import PlanColumns, columns_of
from tierwork.export.table.plan import UNASSIGNED, UNUSABLE_LEFT_OUT, ExportPlan, Reason, Segment
from tierwork.formats.broadcast import NONTRANS
from tierwork.formats.writing.flat_rows import printable
from tierwork.lexicon.spoken import training_text
from tierwork.model.annotation import Annotation
from tierwork.model.clock import OVERRUN, Span, to_seconds, to_ticks
from tierwork.model.loss import Loss, total
from tierwork.phonetics.markup import Token, is_simple, is_unclear, render, tokenise, tokenise_each
from tierwork.phonetics.markup.tokens import left_out

if TYPE_CHECKING:
    import polars as pl

Hits = frozenset[tuple[float | None, float | None, str | None]]
"""The start, end and speaker of each utterance of a recording that a query touches."""
TokenChoice = Callable[[Iterable[Token]], Sequence[Token]]
"""A target's way from an utterance's tokens to those that are rendered."""

_NO_WORDS_LEFT_OUT = Loss(None, "recordings", 1, "recordings without words are left out")

FEWER_WORDS = Rule(
    "EXP008",
    "fewer-words-than-transcript",
    "warning",
    "A recording is exported whole with the text of its word tier, which has less than three quarters as many words "
    "as its transcript. If the labels stop early, the text lacks some of the speech. Complete or remove the word tier.",
)


def hits_by_recording(table: "pl.DataFrame") -> dict[str, Hits]:
    """The rows of a search's table, by recording."""
    found: dict[str, set[tuple[float | None, float | None, str | None]]] = {}
    for recording, start, end, speaker in table.select("recording", "start", "end", "speaker").iter_rows():
        found.setdefault(recording, set()).add((start, end, key_in(recording, speaker)))
    return {recording: frozenset(hits) for recording, hits in found.items()}


class Wanted(NamedTuple):
    """What a target takes of a recording. These are the fields of `Target` that the first pass needs."""

    whole: bool
    tokens: TokenChoice
    naming: Callable[[RecordingFiles], str]
    reads: Callable[[AudioFile, bool], bool] | None


def survey_batch(
    layout: Layout,
    prefix: str,
    options: Options,
    wanted: Wanted,
    tasks: Sequence[RecordingFiles | tuple[RecordingFiles, Hits]],
) -> PlanColumns:
    """Read recordings into the columns of their plans. Under a query, each comes with its hits."""
    clips, plans = ClipReader(layout, check_end=wanted.reads is not None), []
    takes_clips = not (wanted.whole or options.window or options.channel is not None)
    for task in tasks:
        recording, hits = task if isinstance(task, tuple) else (task, None)
        audio: AudioFile | None
        if clip := takes_clips and clips.read(recording):
            plan, audio = _survey_clip(recording, clip, layout, options, wanted.tokens, hits), clip.audio
        else:
            plan, audio = _survey(recording, layout, options, wanted, hits)
        plan.name = wanted.naming(replace(plan.recording, id=prefix + recording.id) if prefix else plan.recording)
        if audio and wanted.reads and _serves_as_it_is(audio, plan, options, wanted.reads):
            plan.original = audio.path
        plans.append(plan)
    return columns_of(plans)


def _serves_as_it_is(
    audio: AudioFile, plan: ExportPlan, options: Options, reads: Callable[[AudioFile, bool], bool]
) -> bool:
    """Whether a target's lists can name a recording's own audio file, so that nothing has to be written."""
    path = audio.path
    is_as_asked = audio.rate == (options.rate or plan.rate) and options.audio_format in (None, audio.format)
    is_plain = audio.channels == 1 and not audio.findings and path.lower().endswith(f".{audio.format}")
    is_one_field = path.isprintable() and " " not in path
    if options.relative or not (plan.segments and is_as_asked and is_plain and is_one_field) or is_packed(path):
        return False
    is_one_utterance = len(plan.segments) == 1 and (plan.segments[0].start, plan.segments[0].end) == (0, plan.seconds)
    return reads(audio, is_one_utterance) and reads_to_its_end(audio)


def _survey_clip(
    recording: RecordingFiles, clip: Clip, layout: Layout, options: Options, tokens: TokenChoice, hits: Hits | None
) -> ExportPlan:
    """Make the plan that `_survey` would for a clip."""
    plan = ExportPlan(
        recording, clip.audio.rate, clip.audio.frames, speakers=clip.speakers, is_unusable=clip.is_unusable
    )
    if clip.is_unusable:
        plan.rest, plan.losses = Reason.UNUSABLE, [UNUSABLE_LEFT_OUT]
        return plan
    text, is_doubtful = clip.text, False
    if not (options.text == "plain" and tokens is tuple and is_simple(text, layout.markup)):
        own = tokenise_each([text], layout.markup)[0]
        if not any(token.spoken for token in own):
            plan.rest, plan.losses = Reason.NO_WORDS, [_NO_WORDS_LEFT_OUT]
            return plan
        chosen = tokens(own)
        _note_left_out(plan, chosen, options)
        text, is_guess = _text_of(plan, chosen, layout, options)
        is_doubtful = is_guess or is_unclear(own)
    speaker, split = next(iter(clip.speakers), None), recording.attrs.get("split", "")
    plan.segments.append(
        Segment(0.0, plan.seconds, text, speaker, is_doubtful, hit=hits is None or bool(hits), split=split)
    )
    return plan


def _note_left_out(plan: ExportPlan, tokens: Iterable[Token], options: Options) -> None:
    """Note in the plan the marks among some tokens that the exported text lacks."""
    if options.text != "verbatim":
        plan.left_out += left_out(tokens, keeps_punctuation=options.text != "normalised")


def _text_of(plan: ExportPlan, tokens: Iterable[Token], layout: Layout, options: Options) -> tuple[str, bool]:
    """The exported text of some tokens, and whether a number in it is guessed or unsaid, which the plan notes."""
    language = plan.recording.attrs.get("language") or layout.language or options.language
    said = training_text(tokens, options.text, layout.markup, language, options.replacements)
    plan.guessed += said.guessed
    plan.unsaid += said.unsaid
    return said.text, bool(said.guessed or said.unsaid)


def _survey(
    recording: RecordingFiles, layout: Layout, options: Options, wanted: Wanted, hits: Hits | None
) -> tuple[ExportPlan, AudioFile | None]:
    """Read one recording into a plan of its segments, before any filter is applied.

    Also returns the audio file that all its segments lie in, if there is one. For a target that takes whole recordings,
    the plan has one segment. Audio that cannot be opened becomes a finding of the plan.
    """
    whole, tokens = wanted.whole, wanted.tokens
    reader, plan, broken = RecordingReader(recording, layout), ExportPlan(recording), False
    plan.is_unusable = is_unusable(recording, layout)
    channels = SpeakerChannels(reader, options.channel)
    plan.channel = channels.of_recording()
    try:
        file = channels.open(plan.channel).file
    except ReadError as error:
        plan.findings.append(error.finding)
    else:
        plan.rate, plan.frames, broken = file.rate, file.frames, has_errors(file.findings)
    stand_in = fill(layout.stand_in_speaker, recording.attrs) if layout.stand_in_speaker else None
    # A whole recording is read again when it is written, so here only if the choice depends on what is said in it.
    if not whole or options.speaker or options.attribute or options.split or options.unclear == "drop":
        plan.speakers = stated_speakers(reader) or ({stand_in: {}} if stand_in else {})
        plan.findings += reader.findings(all_signals=False)
        if reader.language and not recording.attrs.get("language"):
            plan.recording = recording.copy(attrs=recording.attrs | {"language": reader.language})
    elif recording.attrs.get("speaker"):
        plan.speakers = {recording.attrs["speaker"]: {}}
    if whole:
        split = "" if options.ignore_splits else _split_of_whole(plan, reader)
        unclear = options.unclear == "drop" and any(is_unclear(each.tokens) for each in utterances_of(reader))
        plan.segments = [
            Segment(
                0.0, plan.seconds, unclear=unclear, hit=hits is None or bool(hits), split=split, channel=plan.channel
            )
        ]
    elif plan.is_unusable:
        plan.rest = Reason.UNUSABLE
    else:
        _add_utterances(plan, reader, channels, options, tokens, hits, broken=broken, stand_in=stand_in)
        plan.untold = channels.untold
    if plan.rate and channels.has_choice and _leaves_channel_open(options, whole=whole):
        plan.losses += _channel_losses(plan, channels)
    if plan.rest == Reason.UNUSABLE:
        plan.losses = [UNUSABLE_LEFT_OUT]
    elif plan.rest != Reason.BETWEEN:
        plan.losses = [_NO_WORDS_LEFT_OUT]
    elif not whole and has_errors(reader.assembly.findings):
        plan.rest = Reason.DAMAGED  # What seems to lie between utterances may be the ones that were lost.
    plan.losses = total(plan.losses)
    return plan, _only_file(plan, channels)


def _only_file(plan: ExportPlan, channels: SpeakerChannels) -> AudioFile | None:
    """The audio file of a plan's segments, if they are all on one channel and that can be opened."""
    used = {segment.channel for segment in plan.segments}
    with suppress(ReadError):
        return channels.open(*used).file if len(used) == 1 else None
    return None


def _split_of_whole(plan: ExportPlan, reader: RecordingReader) -> str:
    """The split of a recording that is exported whole. It is in none if its utterances are in several."""
    own = plan.recording.attrs.get("split", "")
    if not reader.layout.records:  # Only records give an utterance a split of its own.
        return own
    splits = {utterance.split or "" for utterance in utterances_of(reader) if not utterance.unusable}
    if len(splits) < 2:
        return next(iter(splits), own)
    message = f"recordings with utterances of several splits are {UNASSIGNED}"
    plan.losses.append(Loss(None, "attributes", 1, message))
    return UNASSIGNED


def _leaves_channel_open(options: Options, *, whole: bool) -> bool:
    """Whether the user has chosen no channel. Single speakers' channels do not settle a whole recording's."""
    return options.channel is None or (whole and "*" not in by_speaker(options.channel))


def _channel_losses(plan: ExportPlan, channels: SpeakerChannels) -> Iterator[Loss]:
    """Yield the loss of the channels that are mixed into one, or that are left out."""
    used = {segment.channel for segment in plan.segments if not segment.fault}
    file = channels.open(plan.channel).file
    if MIX in used:
        yield Loss(None, "channels", 1, "a file's channels are mixed into one; see --channel")
    elif 0 < len(used) < file.channels:
        yield Loss(None, "channels", 1, "a file's other channels are left out; see --channel")


def _add_utterances(
    plan: ExportPlan,
    reader: RecordingReader,
    channels: SpeakerChannels,
    options: Options,
    tokens: TokenChoice,
    hits: Hits | None,
    *,
    broken: bool,
    stand_in: str | None,
) -> None:
    """Add a segment to the plan for each utterance, or several for one that is longer than the window.

    `broken` says that the audio has errors. `stand_in` is the speaker of utterances that name none. The plan also gets
    the losses and findings. Nothing is added without audio or words; `plan.rest` says why words are lacking.
    """
    utterances = utterances_of(reader)
    if not any(utterance.has_words for utterance in utterances):
        plan.rest = Reason.DAMAGED if has_errors(reader.assembly.findings) else Reason.NO_WORDS
        if not (reader.roles.words or reader.roles.utterances or reader.roles.transcript):
            plan.idle_tiers = tuple(tier.name for tier in reader.annotation.tiers if any(tier.labels))
    if not plan.rate or plan.rest != Reason.BETWEEN:
        return
    annotation = reader.annotation
    stray, plan.strays = words_outside(reader, utterances)
    plan.findings += mismatch_findings(reader, utterances)
    utterances, overlaps = without_display_times(reader, utterances)
    plan.findings += (*overlaps, *_shorter_than_transcript(reader, utterances))
    plan.losses.append(Loss(None, "items", stray, "words outside every utterance are left out"))
    _note_left_out(plan, (token for utterance in utterances for token in tokens(utterance.tokens)), options)
    _add_breaks(plan, reader)
    usual_target = reader.layout.check.translated_into.get(plan.recording.attrs.get("language", ""))
    plan.translated_into = _translation_language(annotation) or usual_target
    stated = _stated_channels(reader) if channels.has_choice else {}
    disagreeing = list(disagreeing_stretches(annotation)) if options.disagreements == "drop" else []
    for number, (utterance, translation) in enumerate(zip(utterances, _translated(reader, utterances), strict=True), 1):
        if not (utterance.has_words or utterance.damaged or utterance.unusable or is_unclear(utterance.tokens)):
            continue
        key = utterance.start, utterance.end, key_in(plan.recording.id, utterance.speaker)
        hit = hits is None or (key in hits if utterance.item else bool(hits))
        side = stated.get(utterance.item)
        channel = channels.of(utterance.speaker, utterance.start, utterance.end, stated=side)
        fault = _fault(utterance, plan, broken) or _lack_of_channel(channels, channel)
        is_elsewhere = not fault and _is_on_another_column(channels, channel, side)
        dropped = None
        if utterance.unusable:
            dropped = Reason.UNUSABLE
        elif is_elsewhere and not channels.is_given_for(utterance.speaker):
            dropped = Reason.CHANNEL
        elif not fault and not channels.is_heard(channel, utterance.speaker, utterance.start, utterance.end):
            dropped = Reason.SILENT
        pieces = [UtterancePart(utterance)] if fault else _cut(utterance, disagreeing, plan.seconds, options.window)
        if translation and len(pieces) > 1:
            plan.losses.append(Loss(None, "attributes", 1, "an utterance that is cut up loses its translation"))
            translation = None
        for part, (piece, agrees) in enumerate(pieces, 1):
            start, end = _on_samples(plan, piece.start, piece.end)
            text, is_guess = _text_of(plan, tokens(piece.tokens) if piece.has_words else (), reader.layout, options)
            segment = Segment(
                start,
                end,
                text,
                piece.speaker or stand_in,
                is_unclear(piece.tokens) or is_guess,
                translation
                and printable(render(tokenise(translation, reader.layout.markup), options.style, plan.translated_into)),
                f"{number:04}-{part:02}" if len(pieces) > 1 else f"{number:04}" if utterance.item else "",
                hit,
                fault or (None if start < end else "it has no length"),
                dropped or (None if agrees else Reason.DISAGREEING),
                split=utterance.split or "",
                channel=channel,
            )
            plan.segments.append(segment)
    plan.segments.sort(key=lambda segment: (segment.start, segment.end))
    if options.window:
        _drop_digital_silence(plan, channels)


def _add_breaks(plan: ExportPlan, reader: RecordingReader) -> None:
    """Note in the plan the sections that are not transcribed, and the comments that mark an interruption."""
    sections = _timed_labels(reader.annotation, "section")
    plan.nontrans = [_on_samples(plan, *span) for label, span in sections if label == NONTRANS]
    if reader.layout.interruption:
        comments = _timed_labels(reader.annotation, "comment")
        plan.interruptions = [span for label, span in comments if reader.layout.interruption.lower() in label]


def _cut(
    utterance: Utterance, disagreeing: Sequence[DisagreeingStretch], audio_seconds: float, window: float | None
) -> list[UtterancePart]:
    """An utterance, cut at its disagreements and then into parts that fit the window."""
    parts = cut_at_disagreements(utterance, disagreeing, audio_seconds)
    if not window:
        return parts
    return [
        UtterancePart(short, agrees) for part, agrees in parts for short in cut_at_words(part, audio_seconds, window)
    ]


def _drop_digital_silence(plan: ExportPlan, channels: SpeakerChannels) -> None:
    """Drop the segments whose audio is digital silence, before they can cost a whole window.

    Unreadable audio is reported when it is written.
    """
    for channel in {segment.channel for segment in plan.kept if not segment.fault}:
        with suppress(ReadError):
            reader = ChannelReader(channels.open(channel))
            for position, segment in enumerate(plan.segments):
                is_candidate = segment.channel == channel and not segment.dropped
                if is_candidate and reader.is_silent(segment.start, segment.end):
                    plan.segments[position] = replace(segment, dropped=Reason.SILENT)


def _stated_channels(reader: RecordingReader) -> dict[tuple[int, int] | None, int | None]:
    """By tier and item, the channel that an utterance names. Files say channel 1 where they mean the recording."""
    found: dict[tuple[int, int] | None, int | None] = {
        (part.position, item): side
        for part in reader.roles.utterances
        for item, side in enumerate(sides_of(reader.annotation.tiers[part.position]))
    }
    return found if any(found.values()) else {}


def _lack_of_channel(channels: SpeakerChannels, channel: ChannelId) -> str | None:
    """Why a channel's audio cannot be opened, or None if it can."""
    try:
        channels.open(channel)
    except ReadError as error:
        return error.finding.message
    return None


def _is_on_another_column(channels: SpeakerChannels, channel: ChannelId, side: int | None) -> bool:
    """Whether an utterance says that it is on another of its file's channels than the one that was asked for."""
    return side is not None and channel not in (side, MIX) and channels.open(channel).file.channels > 1


def _shorter_than_transcript(reader: RecordingReader, utterances: Sequence[Utterance]) -> Iterator[Finding]:
    """Warn if a whole recording's word tier has less than three quarters of its transcript's words."""
    if reader.roles.words and reader.roles.transcript and utterances[0].item is None:
        have, want = (sum(t.spoken for t in tokens) for tokens in (utterances[0].tokens, transcript_tokens(reader)))
        if 4 * have < 3 * want:
            path = reader.assembly.sources[reader.roles.words[0].position]
            yield FEWER_WORDS.finding(f"it has {count(have, 'word')}, and the transcript has {want:,}", path)


def _on_samples(plan: ExportPlan, start: float | None, end: float | None) -> Span:
    """A span, kept within the audio and rounded to its samples. None means the audio's start or end."""
    start = min(max(0.0, start or 0.0), plan.seconds)
    end = plan.seconds if end is None else min(max(start, end), plan.seconds)
    return to_seconds(to_ticks(start, plan.rate), plan.rate), to_seconds(to_ticks(end, plan.rate), plan.rate)


def _fault(utterance: Utterance, plan: ExportPlan, broken: bool) -> str | None:
    """Why an utterance's text may not match its audio, or None."""
    if utterance.damaged:
        return "its annotation is damaged"
    if broken and (utterance.end is None or utterance.end > plan.seconds):
        return "its audio is damaged"
    if (utterance.start or 0) < -OVERRUN or (utterance.end or 0) > plan.seconds + OVERRUN:
        return f"it ends at {utterance.end} s, and the audio lasts from 0 to {plan.seconds} s"
    return None


def _timed_labels(annotation: Annotation, name: str) -> Iterator[tuple[str, Span]]:
    """Yield the label, in lower case, and the span of each timed item on the tiers of this name."""
    for tier in annotation.tiers:
        if tier.name == name:
            for label, start, end in zip(tier.labels, tier.starts, tier.ends, strict=True):
                if start is not None and end is not None:
                    yield " ".join(label.lower().split()), (start, end)


def _translated(reader: RecordingReader, utterances: Sequence[Utterance]) -> list[str | None]:
    """For each utterance, the text that a tier of translations has within it, or None. Each speaker's first counts."""
    tiers = reader.annotation.tiers
    found: list[str | None] = [None] * len(utterances)
    fitting = [n for n, tier in enumerate(tiers) if is_translation(tier.name) and any(tier.labels)]
    first_of_each = {
        frozenset(tiers[n].speakers or [tiers[n].attrs.get("speaker")]): n
        for n in sorted(fitting, key=lambda n: (tiers[n].name.lower() == "tln", n), reverse=True)
    }
    for position in reversed(first_of_each.values()):
        found = [old or new for old, new in zip(found, _texts_on(reader, position, utterances), strict=True)]
    return found


def _texts_on(reader: RecordingReader, position: int, utterances: Sequence[Utterance]) -> list[str | None]:
    """For each utterance, the text that one tier has within it, or None."""
    annotation = reader.annotation
    labels = annotation.tiers[position].labels
    tier = annotation.tiers[position]
    below = {part.position: covered(annotation, part.position, position) for part in reader.roles.utterances}
    middles = sorted(
        ((item.start + item.end) / 2, n)
        for n, item in enumerate(tier)
        if item.start is not None and item.end is not None
    )

    def items_in(utterance: Utterance) -> Sequence[int]:
        """The positions of an utterance's items in the translation, by links or else by time and speaker."""
        if not utterance.item:
            return range(len(labels))
        if utterance.item[0] in below:
            return below[utterance.item[0]].get(utterance.item[1], [])
        # It is a run of words, which no tier holds.
        first, last = (bisect_left(middles, (time or 0.0, 0)) for time in (utterance.start, utterance.end))
        return [n for _, n in middles[first:last] if tier.speaker_at(n) in (None, utterance.speaker)]

    found = map(items_in, utterances)
    return [" ".join(labels[item] for item in items).strip() or None for items in found]


def _translation_language(annotation: Annotation) -> str | None:
    """The language of the translation, which a Partitur file gives as in `DE>EN`."""
    stated = {each for tier in annotation.tiers for each in tier.item_attrs.get("direction", ()) if each}
    if len(stated) != 1:
        return None
    return stated.pop().partition(">")[2].lower() or None
