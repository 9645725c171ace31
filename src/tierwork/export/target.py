"""What a module must supply to add an export target."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tierwork.base.findings import Finding
from tierwork.corpus.recording import Loader
from tierwork.model.loss import Loss


@dataclass(frozen=True, slots=True)
class Options:
    channel: str | int | None = None
    text: str = "plain"
    spread: bool = False


@dataclass(slots=True)
class Piece:
    """What one recording adds to an export."""

    rows: list[dict[str, Any]] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    seconds: float = 0.0
    losses: list[Loss] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Target:
    name: str
    write: Callable[[Loader, Path, Options], Piece]
    """Write one recording's files into the folder. It runs in a worker."""
    finish: Callable[[Sequence[dict[str, Any]], Path], None] | None = None
    """Write the lists, given the rows of all recordings."""
    needs_speakers: bool = False
