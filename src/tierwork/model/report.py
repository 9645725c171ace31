"""What a job that writes files has to say afterwards."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tierwork.base.findings import Finding
from tierwork.model.loss import Loss


@dataclass(frozen=True, slots=True)
class Report:
    """Where the output is, how much it holds, what it could not hold, and what was found on the way."""

    path: str
    counts: Mapping[str, float] = field(default_factory=dict)
    losses: tuple[Loss, ...] = ()
    findings: tuple[Finding, ...] = ()
