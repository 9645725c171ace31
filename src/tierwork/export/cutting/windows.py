"""Windows of a limited length, as Whisper takes them: long utterances cut up, and short ones joined."""

import dataclasses
from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate
from math import inf

from msgspec.structs import replace

from tierwork.corpus.utterances import Utterance
from tierwork.export.table.plan import ExportPlan, Reason, Segment
from tierwork.model.clock import EPSILON, OVERRUN, Span
from tierwork.model.loss import Loss

MAX_PAUSE = 2.0
"""Seconds between two utterances of one window. A longer gap may hold speech that no one transcribed."""


def cut_at_words(utterance: Utterance, audio_seconds: float, limit: float) -> list[Utterance]:
    """Cut an utterance that is longer than `limit` seconds at its longest pauses, until the pieces fit.

    It comes back whole if a word lacks times or lies outside the audio. A piece with no place to cut stays too long.
    """
    tokens, spans = utterance.tokens, utterance.spans
    seconds = (audio_seconds if utterance.end is None else utterance.end) - (utterance.start or 0.0)
    if seconds <= limit or not spans or any(t.spoken and not span for t, span in zip(tokens, spans, strict=True)):
        return [utterance]
    sounds = [
        (position, *span)
        for position, (token, span) in enumerate(zip(tokens, spans, strict=True))
        if span and token.label.strip() and token.type not in ("pause", "punctuation")
    ]
    if not sounds or sounds[0][1] < -OVERRUN or max(end for *_, end in sounds) > audio_seconds + OVERRUN:
        return [utterance]
    reach = list(accumulate((end for *_, end in sounds), max))
    edges = [0, *(position for position, *_ in sounds[1:]), len(tokens)]
    pieces, todo = [], [(0, len(sounds))]
    while todo:
        first, last = todo.pop()
        start, end = sounds[first][1], reach[last - 1]
        # Pauses count to a tenth of a second, so that speech without any is cut in the middle.
        cuts = [
            (round(sounds[at][1] - reach[at - 1], 1), -abs(2 * at - first - last), at)
            for at in range(first + 1, last)
            if end - start > limit and sounds[at][1] >= reach[at - 1] - OVERRUN
        ]
        if cuts:
            todo += (max(cuts)[2], last), (first, max(cuts)[2])
        else:
            own = slice(edges[first], edges[last])
            pieces.append(dataclasses.replace(utterance, tokens=tokens[own], spans=spans[own], start=start, end=end))
    return pieces


def pack_into_windows(plan: ExportPlan, limit: float) -> list[Segment]:
    """The plan's segments, with those that are kept packed into windows or dropped as unfit for one.

    Translations that this loses are added to `plan.losses`.
    """
    breaks = [*plan.nontrans, *plan.interruptions]
    crosses, blocked = _overlap_test(breaks), _overlap_test([*breaks, *plan.strays])
    runs: list[list[Segment]] = []
    earlier_end = -inf  # How far the segments before the last run reach.
    for segment in plan.segments:
        if not segment.dropped and crosses(segment.start + OVERRUN, segment.end - OVERRUN):
            segment = replace(segment, dropped=Reason.STRADDLING)
        if not segment.dropped and segment.seconds > limit:
            segment = replace(segment, dropped=Reason.OVER_WINDOW)
        run = runs[-1] if runs else None
        if (
            run
            and not (segment.dropped or run[0].dropped)
            and segment.speaker == run[0].speaker
            and segment.split == run[0].split
            and segment.channel == run[0].channel
            and round(segment.end - run[0].start, 9) <= limit
            and -OVERRUN <= segment.start - run[-1].end <= MAX_PAUSE + EPSILON
            and earlier_end <= run[-1].end + OVERRUN
            and not blocked(min(run[-1].end, segment.start), max(run[-1].end, segment.start))
        ):
            run.append(segment)
        else:
            earlier_end = max([earlier_end, *(each.end for each in run or ())])
            runs.append([segment])
    partial = sum(len({bool(each.translation) for each in run}) > 1 for run in runs)
    plan.losses.append(Loss(None, "attributes", partial, "a window that is translated in part has no translation"))
    return [run[0] if run[0].dropped else _window(run) for run in runs]


def _window(run: Sequence[Segment]) -> Segment:
    """One segment that joins a run of them, and keeps their times and texts as its `parts`."""
    translations = [each.translation for each in run if each.translation]
    return replace(
        run[0],
        end=max(each.end for each in run),
        text=" ".join(each.text for each in run),
        unclear=any(each.unclear for each in run),
        translation=" ".join(translations) if len(translations) == len(run) else None,
        parts=tuple((each.start, each.end, each.text) for each in run),
    )


def _overlap_test(spans: Sequence[Span]) -> Callable[[float, float], bool]:
    """A test of whether any of the spans touches a stretch."""
    ordered = sorted(spans)
    starts, reach = [start for start, _ in ordered], [-inf, *accumulate((end for _, end in ordered), max)]
    return lambda start, end: reach[bisect_right(starts, end + EPSILON)] >= start - EPSILON
