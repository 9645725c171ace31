"""All that the viewer knows of one corpus."""

import os
from bisect import bisect_left
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from threading import Lock
from typing import Any

from tierwork.api.corpus import Corpus
from tierwork.api.hits import search
from tierwork.base.errors import TierworkError, UsageError
from tierwork.base.findings import StrPath
from tierwork.base.json_values import Json
from tierwork.base.names import fold
from tierwork.base.stamp import file_stamp
from tierwork.corpus.opened import OpenedCorpus
from tierwork.corpus.speaker_channels import (
    MIX,
    ChannelId,
    ChannelOption,
    SpeakerChannels,
    check_channel_option,
    open_channel,
)
from tierwork.edit import journal
from tierwork.edit.save import journal_folders, require_place
from tierwork.index.refresh import current_index
from tierwork.measure.speaker_settings import Ceiling
from tierwork.query.catalogue import Catalogue
from tierwork.query.review.queues import Coding, Reviews, SeenHit
from tierwork.query.syntax import parse
from tierwork.web.viewer.background import Background
from tierwork.web.viewer.findings import Findings, check
from tierwork.web.viewer.formants import Formants
from tierwork.web.viewer.listing import folder_stamps, has_same_files
from tierwork.web.viewer.open_recordings import OpenRecordings
from tierwork.web.viewer.overview import Overview, survey
from tierwork.web.viewer.places import place_of_finding, place_of_hit
from tierwork.web.viewer.reading import reading
from tierwork.web.viewer.recording_list import RecordingList
from tierwork.web.viewer.search import Search
from tierwork.web.viewer.sound import ChannelView
from tierwork.web.viewer.transcribing import TranscribingState
from tierwork.web.viewer.voice import VoiceBox

_SEARCHES = 8


class Viewer:
    """The viewer's state for one corpus. It answers at once, and surveys and checks the corpus meanwhile.

    Several threads may use it. Call `close` when done.
    """

    def __init__(
        self,
        corpus: Corpus,
        *,
        edit: bool = False,
        in_place: bool = False,
        author: str | None = None,
        review: StrPath | None = None,
        codes: str | None = None,
        blind: bool = False,
        formant_ceiling: Ceiling = None,
        voice: StrPath | None = None,
        channel: ChannelOption = None,
        jobs: int = 1,
    ) -> None:
        check_channel_option(corpus._opened, channel)
        self._speaker_channels = lru_cache(12)(partial(SpeakerChannels, option=channel))
        self.voice = VoiceBox(voice, corpus._opened) if voice else None
        self.formants = Formants(formant_ceiling, channel)
        self._new_search = partial(Search, coding=Coding.of(codes) if codes else None, blind=blind)
        opened = corpus._opened
        if codes and not review:
            raise UsageError("--codes needs --review FILE, which keeps them for `find`, `measure` and `diff`")
        if edit:
            require_place(opened, in_place=in_place)
        elif in_place:
            raise UsageError("--in-place says where edits go, so it needs --edit")
        self.saves_to = None if not edit else "the originals" if in_place else opened.overlays[-1]
        self.open_recordings = OpenRecordings(corpus, edit=edit, in_place=in_place, author=author)
        self._new_transcribing = (
            partial(TranscribingState, in_place=in_place, author=author, channel=channel) if edit else None
        )
        self._folders = folder_stamps(opened)
        self._show(corpus)
        self._reviews = Reviews(opened, review, author)
        self._reviews.read()
        self._searches: dict[tuple[str, str], Search] = {}
        self._searching, self._decoding = Lock(), Lock()
        self._tracks, self._recording_lists = lru_cache(12)(self._new_track), lru_cache(1)(self._new_recording_list)
        self._renewing, self._saves = Lock(), self._journal_stamps()
        self._first = self._background = self._latest = self._examine(jobs)

    def close(self) -> None:
        """Stop the survey and the check that were started with the viewer."""
        self._first.stop()

    def list_again(self) -> None:
        """Take in recordings and files that were added, renamed or removed since the corpus was last listed."""
        with self._renewing:
            folders = folder_stamps(self.opened)
            if folders == self._folders or self.opened.reopen is None:
                return
            try:
                known, fresh = self.opened.recordings, self.opened.reopen()
            except TierworkError:  # The page must still load, or edits could not be saved.
                return
            self._folders = folders
            # A draft belongs to the `RecordingFiles` that it was started on, so those stay.
            edited = set(self.open_recordings.unsaved())
            kept = {
                key: recording
                for key, recording in known.items()
                if recording.id in edited
                or (key in fresh.recordings and has_same_files(recording, fresh.recordings[key]))
            }
            if len(kept) == len(known) and fresh.recordings.keys() <= known.keys():
                return
            recordings = dict(sorted((dict(fresh.recordings.items()) | kept).items()))
            self._show(Corpus(replace(fresh, recordings=recordings)))
            self.open_recordings.use(self.corpus)
            self._saves = self._journal_stamps()
            self._background = self._latest = self._examine(1)

    def describe(self) -> Json:
        """Describe the corpus for the pages: its name, layout, folders and size, and what is unsaved."""
        corpus = self.opened
        return {
            "name": " + ".join(os.path.basename(root) or root for root in corpus.roots),
            "title": corpus.layout.title,
            "layout": corpus.layout.name,
            "roots": corpus.roots,
            "overlays": corpus.overlays,
            "recordings": len(corpus.recordings),
            "saves_to": self.saves_to,
            "voice": self.voice and self.voice.name,
            "unsaved": self.open_recordings.unsaved(),
        }

    @property
    def survey(self) -> Overview | None:
        """The corpus's overview, or None until it is ready. Raises `TierworkError` if making it has failed."""
        return self._ready("survey")  # type: ignore[no-any-return]

    @property
    def findings(self) -> Findings | None:
        """The checker's findings, or None until they are ready. Raises `TierworkError` if the check has failed."""
        return self._ready("findings")  # type: ignore[no-any-return]

    @property
    def recording_list(self) -> RecordingList:
        """The list of recordings, which gains columns once the overview is ready."""
        with self._renewing:  # The survey must be of these very recordings.
            future = self._background.results["survey"]
            return self._recording_lists(future, future.done() and not future.exception())

    def renew(self) -> bool:
        """Survey and check again if edits were saved since. False until the results of that are in.

        Until then the earlier results are served, so that a list that is being looked at stays as it is.
        """
        with self._renewing:
            if not self._latest.results["findings"].done():
                return self._latest is self._background and self._saves == self._journal_stamps()
            self._background = self._latest
            if (saves := self._journal_stamps()) == self._saves:
                return True
            self._saves, self._latest = saves, self._examine(1)  # A process with threads must not fork.
            return False

    def neighbours(self, id: str) -> Json:
        """The ids of the recordings before and after one."""
        n = bisect_left(self._ids, fold(id), key=fold)
        return {"previous": self._ids[n - 1] if n else None, "next": next(iter(self._ids[n + 1 : n + 2]), None)}

    def reading(self, id: str) -> Json:
        """The text of a recording or of its session, with unsaved edits, for the reading page."""
        return reading(self.opened, self.open_recordings.view_of(id).reader)

    def recording(self, id: str) -> Json:
        """A recording for the signal view. Its `channels` include the mix, and `channel` is the one to hear first."""
        described = self.open_recordings.describe(id)
        usual, channels = self.channel(id), described["channels"]
        present = [channel for channel in channels if "missing" not in channel]
        is_one_file = len(self.open_recordings.view_of(id).reader.recording.signals) == 1
        if present and (usual == MIX or (len(present) > 1 and is_one_file and not self.opened.layout.channels)):
            channels = [*channels, present[0] | {"number": MIX, "name": MIX}]
        return described | {"channels": channels, "channel": usual} | self.neighbours(id)

    def item(self, id: str, tier: int, n: int) -> Json:
        """All about an item, with the `channel` that it is heard on."""
        item = self.open_recordings.view_of(id).item(tier, n)
        return item | {"channel": self.channel(id, item["speaker"], item["start"], item["end"])}

    def channel(
        self, id: str, speaker: str | None = None, start: float | None = None, end: float | None = None
    ) -> ChannelId:
        """The channel of a speaker, of a stretch, or else of the whole recording."""
        channels = self._speaker_channels(self.open_recordings.view_of(id).reader)
        return channels.of_recording() if speaker is None and start is None else channels.of(speaker, start, end)

    def track(self, id: str, channel: ChannelId) -> ChannelView:
        """The view of one channel of a recording, which is cached until its file changes."""
        file = open_channel(self.open_recordings.view_of(id).reader, channel).file
        with self._decoding:
            return self._tracks(id, channel, file_stamp(file.path))

    def formant_tracks(
        self, id: str, channel: ChannelId, speaker: str | None, ceiling: float | None, start: float, end: float
    ) -> Json:
        """The formants of a stretch of one channel, with the settings of a speaker, or else of the recording's own."""
        reader = self.open_recordings.view_of(id).reader
        voice = self.formants.voice(self.opened, id, speaker or reader.speaker, ceiling)
        return self.formants.tracks(open_channel(reader, channel), voice, start, end)

    def search(self, query: str, version: str | None = None) -> Search:
        """Run a query on the files as they are now, or return the hits of `version` while those are in memory."""
        with self._searching:
            found = self._searches.pop((query, version or ""), None)
            if found is None:
                parse(query)  # A mistyped query should not have to wait for the index.
                wait([self._latest.results["survey"]])  # It is building the same index.
                found = self._new_search(search(Catalogue(current_index(self.opened, 1)), query), self._reviews)
            self._searches = dict([*self._searches.items(), ((query, found.version), found)][-_SEARCHES:])
            return found

    def queues(self) -> list[Json]:
        """The reviews that can be resumed, the latest first."""
        return [
            {"query": query, "hits": queue.hits, "judged": len({mark.hit for mark in queue.marks})}
            for query, queue in reversed(self._reviews.read().items())
            if queue.marks
        ]

    def place_of_hit(self, id: str) -> Json:
        """The recording, times and item of the hit with this id."""
        return place_of_hit(self.opened, id)

    def place_in_queue(self, hit: SeenHit) -> Json:
        """Where a hit of a review lies now. Edits may have renumbered the items, so the hit's time decides."""
        seen = {"recording": hit.recording, "start": hit.start, "end": hit.end}
        place: Json = {name: value for name, value in seen.items() if value is not None}
        with suppress(UsageError):
            place = self.place_of_hit(hit.id) | place
        if {"item", "start", "end"} <= place.keys():
            place["item"] = self.open_recordings.view_of(hit.recording).geometry_of(place["tier"]).successor(place)
        return place

    def place_of_finding(self, id: str) -> Json:
        """The recording, times and item of the finding with this id, or `pending` while the check runs."""
        if (findings := self.findings) is None:
            return {"pending": True}
        finding = findings[id]
        if finding.recording is None:
            raise UsageError(f"this finding is about no one recording: {finding}")
        return place_of_finding(finding, self.open_recordings.view_of(finding.recording).reader)

    def _show(self, corpus: Corpus) -> None:
        """Make this the corpus that is shown."""
        self.corpus = corpus
        self.opened: OpenedCorpus = corpus._opened
        self._ids = [recording.id for recording in self.opened.recordings.values()]
        self.transcribing = self._new_transcribing(corpus, self.open_recordings) if self._new_transcribing else None

    def _ready(self, name: str) -> Any:
        """The result of a step of the background work, or None while it runs."""
        future = self._background.results[name]
        return future.result() if future.done() else None

    def _examine(self, jobs: int) -> Background:
        """Start to survey and check the corpus in the background."""
        surveying, checking = partial(survey, self.opened, jobs), partial(check, self.opened, jobs)
        return Background({"survey": surveying, "findings": checking}, apart=jobs > 1)

    def _journal_stamps(self) -> list[tuple[int, ...]]:
        """The stamps of the edit journals. Every save changes one."""
        return [file_stamp(folder / journal.NAME) for folder in journal_folders(self.opened)]

    def _new_recording_list(self, surveying: Future[Overview], is_ready: bool) -> RecordingList:
        """Make the list of recordings, with the overview's columns if that is ready."""
        return RecordingList(self.opened, surveying.result() if is_ready else None)

    def _new_track(self, id: str, channel: ChannelId, _: tuple[int, ...]) -> ChannelView:
        """Make the view of a channel. The last argument is the file's stamp, which only serves as the cache's key."""
        return ChannelView(open_channel(self.opened.reader(id), channel))
