"""A finding as the signal view shows it, with the channel that it is about."""

import re
from dataclasses import asdict

from tierwork.base.findings import Finding
from tierwork.base.json_values import Json
from tierwork.corpus.recording import RecordingReader

_CHANNEL = re.compile(r"\bchannel (\d+)")
"""How a finding about a file with several channels says which it means."""


def described_finding(finding: Finding, reader: RecordingReader) -> Json:
    """A finding for a page, with the `channel` that it is about, or None."""
    signal = next((signal for signal in reader.signals() if signal.path == finding.path), None)
    channel = None
    if signal and signal.channels == 1:
        channel = signal.channel
    elif signal and (named := _CHANNEL.search(finding.message)):
        channel = int(named[1])
    return asdict(finding) | {"channel": channel}
