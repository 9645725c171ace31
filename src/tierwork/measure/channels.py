"""Which channel each measure is taken from."""

import re

from tierwork.base.errors import UsageError
from tierwork.corpus.contents import Contents
from tierwork.measure.request import BANDWIDTHS, FORMANTS

_LARYNGOGRAPH = re.compile(r"laryn.*|electroglott.*|egg|lx", re.IGNORECASE)


def channels_of(
    contents: Contents, measures: tuple[str, ...], channel: str | int | None, f0_channel: str | int | None
) -> dict[str, int]:
    """The number of each measure's channel. By default that is the first which is not a laryngograph's."""
    glottal = {n for n, name in enumerate(contents.layout.channels) if _LARYNGOGRAPH.fullmatch(name)}
    microphone = min(set(range(len(glottal) + 1)) - glottal)
    usual = microphone if channel is None else _number(contents, channel)
    if usual in glottal and set(measures) & {*FORMANTS, *BANDWIDTHS}:
        raise UsageError("a laryngograph records no formants; for f0 alone, use --f0-channel (in Python, f0_channel)")
    if f0_channel is not None and "f0" not in measures:
        raise UsageError("a channel is given for f0, but f0 is not among the measures")
    for_f0 = usual if f0_channel is None else _number(contents, f0_channel)
    return {measure: for_f0 if measure == "f0" else usual for measure in measures}


def _number(contents: Contents, channel: str | int) -> int:
    # A name means the same in every recording.
    return next((contents.loader(id).channel_number(channel) for id in contents.groups), 0)
