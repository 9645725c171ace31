"""NIST RTTM, for diarisation: `type file channel start duration word subtype speaker confidence [lookahead]`."""

from tierwork.formats.annotations.rttm.reader import read, sniff
from tierwork.formats.annotations.rttm.writer import write_all
from tierwork.formats.format import Format, singly

FORMAT = Format("rttm", "NIST RTTM", (".rttm",), sniff, read, singly(write_all), write_all=write_all)
