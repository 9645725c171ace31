"""Labels that last too long or too short for speech."""

from tierwork.base.messages import count, excerpt
from tierwork.check.recording_facts import RecordingFacts, clock
from tierwork.check.registry import DAMAGE, Faults, recording_rule

_WRONG_TIMES = ("TIM001", "TIM002", "TIM005", "TIM007", "TIM009", "TIM013", "LAB014")


@recording_rule("LAB009", "warning", after_any=_WRONG_TIMES)
def implausible_duration(facts: RecordingFacts) -> Faults:
    """A phone lasts longer than `timing.max_phone`, by default 1.5 s, or under a millisecond; or a word longer than
    `timing.max_word`, by default 5 s, or under 5 ms. A boundary is misplaced, or a pause has no label of its own."""
    timing = facts.expected.timing
    for items, least, most in ((facts.phones, 0.001, timing.max_phone), (facts.words, 0.005, timing.max_word)):
        for position, spoken in items.items():
            chosen = set(spoken)
            for start, end, item in facts.timed.get(position, ()):
                if not least <= round(end - start, 6) <= most and end > start and item in chosen:
                    yield facts.at(position, item), f"{facts.describe(position, item)} lasts {clock(end - start)} s"


@recording_rule("LAB010", "warning", after_any=(*_WRONG_TIMES, DAMAGE, "AUD001", "SET004", "SIG001", "COPY003"))
def implausible_rate(facts: RecordingFacts) -> Faults:
    """An utterance of five words or more has over 40 letters a second, which is twice a fast speaker's rate; or one of
    over 20 s without timed words has less than one. Text and audio do not belong together, or one of them is cut."""
    for utterance in facts.utterances:
        words = [token.text for token in utterance.tokens if token.spoken]
        start = utterance.start or 0.0
        end = facts.reader.seconds if utterance.end is None else utterance.end
        if not words or end is None or end <= start:
            continue
        rate = sum(map(len, words)) / (end - start)
        if (rate > 40 and len(words) >= 5) or (rate < 1 and end - start > 20 and not any(utterance.spans)):
            whole = next(map(facts.at, facts.tokens), facts.file(facts.recording.path))
            place = facts.at(*utterance.item) if utterance.item else whole
            yield place, f"{count(len(words), 'word')} in {clock(end - start)} s: {excerpt(' '.join(words))}"


@recording_rule("LAB014", "error")
def wrong_frame_length(facts: RecordingFacts) -> Faults:
    """A label file counts in frames of a length that the layout's `files` do not list, or in one that puts the end of
    its labels far from the audio's, where another listed length would fit. All its times are then wrong. Correct
    `MillisecondsPerFrame`."""
    for position, tier in facts.stated:
        place, rows = facts.at(position), facts.timed.get(position)
        allowed = facts.expected.about(place.path or "").frame_ms
        if not (allowed and tier.rate and rows):
            continue
        frame, last, seconds = 1000 / float(tier.rate), max(row[1] for row in rows), facts.reader.seconds
        if not any(abs(frame - each) < 1e-6 for each in allowed):
            yield place, f"its frames last {frame:g} ms, not {' or '.join(f'{each:g}' for each in allowed)}"
        elif seconds and (position in facts.phones or position in facts.words):
            for each in allowed:
                if abs(last * each / frame - seconds) < 0.02 * seconds and abs(last - seconds) > 0.3 * seconds:
                    yield place, f"its frames last {frame:g} ms, but its labels fit the audio with {each:g} ms"
