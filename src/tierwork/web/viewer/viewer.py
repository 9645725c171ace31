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
from tierwork.corpus.opened import Contents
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
from tierwork.query.catalogue import Catalogue
from tierwork.query.syntax import parse
from tierwork.web.viewer.background import Background
from tierwork.web.viewer.findings import Findings, check
from tierwork.web.viewer.listing import folder_stamps, has_same_files
from tierwork.web.viewer.open_recordings import Desk
from tierwork.web.viewer.overview import Survey, survey
from tierwork.web.viewer.places import place_of_finding, place_of_hit
from tierwork.web.viewer.reading import reading
from tierwork.web.viewer.recording_list import Roster
from tierwork.web.viewer.review import Hit, Reviews
from tierwork.web.viewer.search import Search
from tierwork.web.viewer.sound import Track
from tierwork.web.viewer.transcribing import Workbench
from tierwork.web.viewer.voice import VoiceBox

_SEARCHES = 8


class Viewer:
    """It answers at once, and surveys and checks the corpus meanwhile. Several threads may use it; `close` it after."""

    def __init__(
        self,
        corpus: Corpus,
        *,
        edit: bool = False,
        in_place: bool = False,
        author: str | None = None,
        review: StrPath | None = None,
        voice: StrPath | None = None,
        channel: ChannelOption = None,
        jobs: int = 1,
    ) -> None:
        check_channel_option(corpus._contents, channel)
        self._speaker_channels = lru_cache(12)(partial(SpeakerChannels, option=channel))
        self.voice = VoiceBox(voice, corpus._contents) if voice else None
        contents = corpus._contents
        if edit:
            require_place(contents, in_place=in_place)
        elif in_place:
            raise UsageError("--in-place says where edits go, so it needs --edit")
        self.saves_to = None if not edit else "the originals" if in_place else contents.overlays[-1]
        self.desk = Desk(corpus, edit=edit, in_place=in_place, author=author)
        self._new_workbench = partial(Workbench, in_place=in_place, author=author, channel=channel) if edit else None
        self._folders = folder_stamps(contents)
        self._show(corpus)
        self._reviews = Reviews(contents, review, author)
        self._reviews.read()
        self._searches: dict[tuple[str, str], Search] = {}
        self._searching, self._decoding = Lock(), Lock()
        self._tracks, self._rosters = lru_cache(12)(self._new_track), lru_cache(1)(self._new_roster)
        self._renewing, self._saves = Lock(), self._journals()
        self._first = self._background = self._latest = self._examine(jobs)

    def close(self) -> None:
        self._first.stop()

    def list_again(self) -> None:
        """Take in recordings and files that were added, renamed or removed since the corpus was last listed."""
        with self._renewing:
            folders = folder_stamps(self.contents)
            if folders == self._folders or self.contents.reopen is None:
                return
            try:
                known, fresh = self.contents.groups, self.contents.reopen()
            except TierworkError:  # The page must still load, or edits could not be saved.
                return
            self._folders = folders
            # A draft belongs to the group that it was started on, so that group stays.
            edited = set(self.desk.unsaved())
            kept = {
                key: group
                for key, group in known.items()
                if group.id in edited or (key in fresh.groups and has_same_files(group, fresh.groups[key]))
            }
            if len(kept) == len(known) and fresh.groups.keys() <= known.keys():
                return
            groups = dict(sorted((fresh.groups | kept).items()))
            self._show(Corpus(replace(fresh, groups=groups)))
            self.desk.use(self.corpus)
            self._saves = self._journals()
            self._background = self._latest = self._examine(1)

    def describe(self) -> Json:
        contents = self.contents
        return {
            "name": " + ".join(os.path.basename(root) or root for root in contents.roots),
            "title": contents.layout.title,
            "layout": contents.layout.name,
            "roots": contents.roots,
            "overlays": contents.overlays,
            "recordings": len(contents.groups),
            "saves_to": self.saves_to,
            "voice": self.voice and self.voice.name,
            "unsaved": self.desk.unsaved(),
        }

    @property
    def survey(self) -> Survey | None:
        """None until it is ready. Raises `TierworkError` if it has failed, and `findings` likewise."""
        return self._ready("survey")  # type: ignore[no-any-return]

    @property
    def findings(self) -> Findings | None:
        return self._ready("findings")  # type: ignore[no-any-return]

    @property
    def roster(self) -> Roster:
        with self._renewing:  # The survey must be of these very recordings.
            future = self._background.results["survey"]
            return self._rosters(future, future.done() and not future.exception())

    def renew(self) -> bool:
        """Survey and check again if edits were saved since. False until the results of that are in.

        Until then the earlier results are served, so that a list that is being looked at stays as it is.
        """
        with self._renewing:
            if not self._latest.results["findings"].done():
                return self._latest is self._background and self._saves == self._journals()
            self._background = self._latest
            if (saves := self._journals()) == self._saves:
                return True
            self._saves, self._latest = saves, self._examine(1)  # A process with threads must not fork.
            return False

    def neighbours(self, id: str) -> Json:
        """The ids of the recordings before and after one."""
        n = bisect_left(self._ids, fold(id), key=fold)
        return {"previous": self._ids[n - 1] if n else None, "next": next(iter(self._ids[n + 1 : n + 2]), None)}

    def reading(self, id: str) -> Json:
        return reading(self.contents, self.desk.sheet(id).loader)

    def recording(self, id: str) -> Json:
        """A recording for the signal view. Its `channels` include the mix, and `channel` is the one to hear first."""
        described = self.desk.describe(id)
        usual, channels = self.channel(id), described["channels"]
        present = [channel for channel in channels if "missing" not in channel]
        is_one_file = len(self.desk.sheet(id).loader.group.signals) == 1
        if present and (usual == MIX or (len(present) > 1 and is_one_file and not self.contents.layout.channels)):
            channels = [*channels, present[0] | {"number": MIX, "name": MIX}]
        return described | {"channels": channels, "channel": usual} | self.neighbours(id)

    def item(self, id: str, tier: int, n: int) -> Json:
        """All about an item, with the `channel` that it is heard on."""
        item = self.desk.sheet(id).item(tier, n)
        return item | {"channel": self.channel(id, item["speaker"], item["start"], item["end"])}

    def channel(
        self, id: str, speaker: str | None = None, start: float | None = None, end: float | None = None
    ) -> ChannelId:
        """The channel of a speaker, of a stretch, or else of the whole recording."""
        channels = self._speaker_channels(self.desk.sheet(id).loader)
        return channels.of_recording() if speaker is None and start is None else channels.of(speaker, start, end)

    def track(self, id: str, channel: ChannelId) -> Track:
        file = open_channel(self.desk.sheet(id).loader, channel).file
        with self._decoding:
            return self._tracks(id, channel, file_stamp(file.path))

    def search(self, query: str, version: str | None = None) -> Search:
        """The hits that a page has seen as `version`, while those are in memory; otherwise, as the files are now."""
        with self._searching:
            found = self._searches.pop((query, version or ""), None)
            if found is None:
                parse(query)  # A slip of the pen should not have to wait for the index.
                wait([self._latest.results["survey"]])  # It is building the same index.
                found = Search(search(Catalogue(current_index(self.contents, 1)), query), self._reviews)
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
        return place_of_hit(self.contents, id)

    def place_in_queue(self, hit: Hit) -> Json:
        """Edits may have renumbered the items since the search, so the hit's time has the last word."""
        seen = {"recording": hit.recording, "start": hit.start, "end": hit.end}
        place: Json = {name: value for name, value in seen.items() if value is not None}
        with suppress(UsageError):
            place = self.place_of_hit(hit.id) | place
        if {"item", "start", "end"} <= place.keys():
            place["item"] = self.desk.sheet(hit.recording).strip(place["tier"]).successor(place)
        return place

    def place_of_finding(self, id: str) -> Json:
        if (findings := self.findings) is None:
            return {"pending": True}
        finding = findings[id]
        if finding.recording is None:
            raise UsageError(f"this finding is about no one recording: {finding}")
        return place_of_finding(finding, self.desk.sheet(finding.recording).loader)

    def _show(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.contents: Contents = corpus._contents
        self._ids = [group.id for group in self.contents.groups.values()]
        self.workbench = self._new_workbench(corpus, self.desk) if self._new_workbench else None

    def _ready(self, name: str) -> Any:
        future = self._background.results[name]
        return future.result() if future.done() else None

    def _examine(self, jobs: int) -> Background:
        surveying, checking = partial(survey, self.contents, jobs), partial(check, self.contents, jobs)
        return Background({"survey": surveying, "findings": checking}, apart=jobs > 1)

    def _journals(self) -> list[tuple[int, ...]]:
        """Every save changes one."""
        return [file_stamp(folder / journal.NAME) for folder in journal_folders(self.contents)]

    def _new_roster(self, surveying: Future[Survey], is_ready: bool) -> Roster:
        return Roster(self.contents, surveying.result() if is_ready else None)

    def _new_track(self, id: str, channel: ChannelId, _: tuple[int, ...]) -> Track:
        return Track(open_channel(self.contents.loader(id), channel))
