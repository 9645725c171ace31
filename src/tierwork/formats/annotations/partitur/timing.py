"""Turning the sample numbers of a Partitur file into seconds."""

import re
from collections.abc import Mapping
from fractions import Fraction
from functools import lru_cache
from operator import add, sub

from tierwork.base.findings import Rule
from tierwork.formats.annotations.partitur.scan import Block
from tierwork.formats.source import Source
from tierwork.model.clock import all_to_seconds
from tierwork.model.tier import Times

FULL_LENGTHS = Rule(
    "BPF008",
    "durations-are-lengths",
    "note",
    "Partitur stores a segment's length minus one, but the segments of this tier only meet if their durations are "
    "full lengths, so they were read as such. Other programs may see overlaps of one sample.",
)

OUR_SYSTEM = "tierwork"
"""The value of SYS in a file that tierwork arranged, whose durations follow the standard even where none meet."""

# 48.000 is refused: it is more likely 48 kHz with a separator than 48 Hz.
_RATE = re.compile(r"(?!\d{1,3}\.\d{3}(?!\d))([0-9]{1,9}(?:\.[0-9]{1,9})?)(?:\s*Hz)?", re.IGNORECASE)


@lru_cache(maxsize=32)
def parse_rate(text: str) -> Fraction | None:
    """The value of SAM, or None if it is no rate."""
    match = _RATE.fullmatch(text)
    return (Fraction(match[1]) or None) if match else None


def tier_times(
    source: Source, blocks: Mapping[str, Block], rate: Fraction, *, standard: bool
) -> dict[str, tuple[Times, Times]]:
    """The starts and ends of the timed tiers, half-open. With `standard`, only a tier's own segments count."""
    begins = {key: list(map(int, block.columns["begin"])) for key, block in blocks.items() if "begin" in block.columns}
    sums = {
        key: list(map(add, begins[key], map(int, block.columns["duration"])))
        for key, block in blocks.items()
        if "duration" in block.columns
    }
    steps = {key: list(map(sub, begins[key][1:], sums[key])) for key in sums}
    votes = {key: steps[key].count(1) - steps[key].count(0) for key in sums}
    times: dict[str, tuple[Times, Times]] = {}
    for key in begins:
        ends = starts = all_to_seconds(begins[key], rate)
        if key in sums:
            short = int((votes[key] or standard or _others_vote(key, begins, sums, votes)) >= 0)
            if not short:
                message = f"the durations of {key} are full lengths, not lengths minus one"
                source.report(FULL_LENGTHS, message, blocks[key].lines[0])
            if steps[key].count(short) == len(steps[key]):
                ends = starts[1:] + all_to_seconds([sums[key][-1] + short], rate)
            else:
                ends = all_to_seconds([total + short for total in sums[key]], rate)
        times[key] = starts, ends
    return times


def _others_vote(key: str, begins: dict[str, list[int]], sums: dict[str, list[int]], votes: dict[str, int]) -> int:
    """Judge by the other tiers what the durations mean in a tier whose segments do not meet.

    The result is above zero if they are lengths minus one, and below zero if they are lengths.

    The reading wins that puts more of its ends on the other tiers' boundaries, or else the one that they follow.
    """
    edges: set[int] = set()
    for other in filter(votes.get, votes):
        edges.update(begins[other], [total + (votes[other] > 0) for total in sums[other]])
    return sum((total + 1 in edges) - (total in edges) for total in sums[key]) or sum(votes.values())
