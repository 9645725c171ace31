"""Gathering one speaker's takes, from the corpus's phone labels or else by aligning its transcripts."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from tierwork.align.corpus import plan_alignment
from tierwork.base.arguments import listed
from tierwork.base.errors import UsageError, unknown
from tierwork.base.findings import Finding, StrPath
from tierwork.base.messages import count
from tierwork.base.parallel import map_each
from tierwork.corpus.census import people_of
from tierwork.corpus.chosen_markup import in_markup
from tierwork.corpus.inference.unclear import refuse_unclear_tables
from tierwork.corpus.layout.patterns import fill
from tierwork.corpus.opened import OpenedCorpus
from tierwork.corpus.recording import RecordingReader
from tierwork.corpus.speaker_channels import (
    EVERYONE,
    UNTOLD,
    ChannelOption,
    by_speaker,
    channel_id,
    check_channel_option,
    laryngographs,
    report_untold,
)
from tierwork.corpus.speakers.identity import key_in, keys_naming, speaker_key
from tierwork.lexicon.language_codes import chosen_language, language_code
from tierwork.lexicon.pronouncer import Pronouncer, pronouncer_for
from tierwork.lexicon.weak_forms import with_weak_forms
from tierwork.phonetics import alphabet
from tierwork.phonetics.markup import is_phone
from tierwork.voice.building.labelled import read_session
from tierwork.voice.building.takes import Session, Take, aligned_words, takes_of


class Gathered(NamedTuple):
    """The recordings that a voice is built from, with their takes."""

    sessions: list[Session]
    speaker: str | None
    pronouncer: Pronouncer
    aligned: set[str]
    """The recordings that had no phone labels."""
    has_larynx: bool
    findings: list[Finding]


def gather(
    corpus: OpenedCorpus,
    speaker: str | None,
    lexica: Sequence[StrPath],
    language: str | None,
    channel: ChannelOption,
    jobs: int,
    spelling: StrPath | None = None,
) -> Gathered:
    """Choose the speaker and language, read their recordings, and align those that have no phone labels.

    Raises `UsageError` if no recording has both audio and words or timed phones.
    """
    refuse_unclear_tables(corpus.listing)
    check_channel_option(corpus, channel)
    if speaker is not None:
        corpus = _of_speaker(_with_stand_ins(corpus), speaker)
    corpus = _in_language(corpus, chosen_language(corpus, language))
    if speaker is None:  # Stand-ins are offered only once it is known which of them have words.
        corpus = _with_stand_ins(_of_speaker(corpus, None))
    given, first = by_speaker(channel), next(iter(corpus.recordings), None)
    if first and laryngographs(corpus.layout) & {channel_id(corpus.reader(first), name) for name in given.values()}:
        raise UsageError("a laryngograph records no speech; choose a microphone with --channel")
    pronouncer = pronouncer_for(corpus, lexica, language, spelling=spelling)
    if not pronouncer.lexica and (labelled_in := _alphabet_of_labels(corpus)):
        pronouncer = pronouncer_for(corpus, lexica, language, alphabet=labelled_in, spelling=spelling)
    pronouncer, findings, sessions = with_weak_forms(pronouncer), list(pronouncer.findings), {}
    corpus = in_markup(corpus, pronouncer.markup)
    read = partial(read_session, corpus.layout, channel, speaker, pronouncer)
    for session, found in map_each(read, corpus.by_position(), jobs=jobs, doing="Reading"):
        findings += found
        if session:
            sessions[session.id] = session
    if not sessions:
        cause = f"; first, {findings[0]}" if findings else ""
        raise UsageError(f"no recording has both audio and words or timed phones{cause}")
    sessions = _with_speaker_ids(corpus, sessions)
    speaker = _chosen_speaker(speaker, {name for session in sessions.values() for name in session.speakers})
    sessions = {id: session for id, session in sessions.items() if speaker is None or speaker in session.speakers}
    if unlabelled := {id for id, session in sessions.items() if not session.takes}:
        recordings = {key: recording for key, recording in corpus.recordings.items() if recording.id in sessions}
        heard = {EVERYONE, *(key for each in sessions.values() for id in each.speakers for key in keys_naming(id))}
        given = {whom: name for whom, name in given.items() if speaker_key(whom) in heard}
        plan = plan_alignment(replace(corpus, recordings=recordings), pronouncer, channel=given, jobs=jobs)
        findings += (finding for finding in plan.findings if finding.code != UNTOLD.code)
        for aligned in replace(plan, tasks=tuple(task for task in plan.tasks if task.script.id in unlabelled)).run(
            jobs=jobs
        ):
            findings += aligned.findings
            session, takes = sessions[aligned.id], list[Take]()
            for each in aligned.utterances:
                takes += takes_of(list(aligned_words(each, pronouncer.alphabet)), each.utterance, session)
            sessions[aligned.id] = replace(session, takes=tuple(takes))
    own = [
        replace(session, takes=tuple(take for take in session.takes if key_in(id, take.speaker) == key_in(id, speaker)))
        for id, session in sessions.items()
    ]
    findings += report_untold({session.id: session.untold for session in own})
    has_larynx = any(session.larynx for session in own)
    return Gathered(
        [session for session in own if session.takes], speaker, pronouncer, unlabelled, has_larynx, findings
    )


def _with_speaker_ids(corpus: OpenedCorpus, sessions: dict[str, Session]) -> dict[str, Session]:
    """The sessions with their speakers as the whole corpus calls them."""
    people = people_of(corpus, ((corpus.reader(id).recording, sorted(each.speakers)) for id, each in sessions.items()))
    return {
        id: replace(session, speakers=frozenset(people.id_of(id, label) for label in session.speakers))
        for id, session in sessions.items()
    }


def _with_stand_ins(corpus: OpenedCorpus) -> OpenedCorpus:
    """The corpus with the layout's `stand_in_speaker` as the speaker of each recording that names none."""
    if not (template := corpus.layout.stand_in_speaker):
        return corpus
    recordings = {
        key: recording.copy(attrs={"speaker": name, **recording.attrs})
        if (name := fill(template, recording.attrs))
        else recording
        for key, recording in corpus.recordings.items()
    }
    return replace(corpus, recordings=recordings)


def _in_language(corpus: OpenedCorpus, language: str | None) -> OpenedCorpus:
    """The corpus without the recordings that state another language."""
    recordings = {
        key: recording
        for key, recording in corpus.recordings.items()
        if language_code(recording.attrs.get("language")) in (language, None)
    }
    return replace(corpus, recordings=recordings)


def _of_speaker(corpus: OpenedCorpus, speaker: str | None) -> OpenedCorpus:
    """The corpus without the recordings whose names already tell that they are of another speaker.

    Without `speaker`, raises `UsageError` if they name several.
    """
    recordings = corpus.recordings
    stated = {key: recording.attrs.get("speaker") for key, recording in recordings.items()}
    for key, recording in recordings.items():
        if recording.id in corpus.guessed_speakers:  # What the files say goes before a folder's name.
            stated[key] = corpus.reader(key).speaker
    named = set(filter(None, stated.values()))
    if (speaker is not None and speaker_key(speaker) in map(speaker_key, named)) or (speaker is None and named):
        speaker = _chosen_speaker(speaker, named)
        recordings = {
            key: recording
            for key, recording in recordings.items()
            if speaker_key(stated[key] or speaker or "") == speaker_key(speaker or "")
        }
    return replace(corpus, recordings=recordings)


def _chosen_speaker(speaker: str | None, speakers: Collection[str]) -> str | None:
    """The corpus's spelling of `speaker`, or else its only speaker. Raises `UsageError` if that is not one speaker.

    None if the corpus names none.
    """
    if speaker is not None:
        for id in sorted(speakers):
            if speaker_key(id) == speaker_key(speaker):
                return id
        raise unknown("speaker", speaker, sorted(speakers))
    if len(speakers) > 1:
        some = ", ".join(sorted(speakers)[:12])
        if len(speakers) > 12:
            some += ", …"
        raise UsageError(f"the corpus has {count(len(speakers), 'speaker')} ({some}); choose one with --speaker")
    return next(iter(speakers), None)


def _alphabet_of_labels(corpus: OpenedCorpus) -> str | None:
    """The alphabet of the phone labels, judged from a few recordings.

    With it, rules write the phones that the labellers did.
    """
    recordings, labels = corpus.by_position(), set[str]()
    for recording in recordings[:: len(recordings) // 12 + 1]:
        reader = RecordingReader(recording, corpus.layout)
        labels.update(label for part in reader.roles.phones for label in part.of(reader.annotation.tiers).labels)
    phones = {label.strip() for label in labels if is_phone(label, corpus.layout.markup)}
    return alphabet.best(phones, listed(corpus.layout.alphabet)).name if phones else None
