"""Whose speech a subset of a corpus takes from each of its recordings."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tierwork.corpus.speakers.identity import key_in


@dataclass(frozen=True, slots=True)
class ChosenSpeakers:
    """The speakers who count in each recording. By default everyone does."""

    keys: Mapping[str, frozenset[str | None]] = field(default_factory=dict)
    """By recording id, the `key_in` of each chosen speaker. A recording that is not listed is taken whole."""

    def includes(self, recording: str, speaker: str | None) -> bool:
        """Whether a speaker, given by label or by id, counts in a recording. None is for items without a speaker."""
        return recording not in self.keys or key_in(recording, speaker) in self.keys[recording]
