"""From all that the rules found to one finding for each cause."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate
from math import inf

from tierwork.base.findings import UNREADABLE, Finding
from tierwork.check.registry import DAMAGE, Check, checks, family
from tierwork.check.survey import some

_OF_ONE_KIND = 100
"""Findings of one rule in one file. The rest are counted."""
_NEAR = 0.001
_RANKS = {"error": 0, "warning": 1, "note": 2}
_READ_FROM_REPEAT = "REC001"


def condensed(findings: Iterable[Finding]) -> list[Finding]:
    """Without repetitions and mere consequences; the worst first, then by code and place."""
    unique = list(dict.fromkeys(findings))
    replaced = {(f.path, code) for f in unique if f.code in checks() for code in checks()[f.code].replaces}
    by_recording: dict[str | None, list[Finding]] = {}
    for finding in unique:
        if (finding.path, finding.code) not in replaced:
            by_recording.setdefault(finding.recording, []).append(finding)
    kept = _pooled([finding for found in by_recording.values() for finding in _unexplained(found)])
    return _capped(sorted(kept, key=lambda f: (_RANKS[f.severity], f.code, f.path or "", f.line or 0, f.start or 0)))


def _unexplained(findings: list[Finding]) -> Iterable[Finding]:
    serious = [finding for finding in findings if finding.severity != "note"]
    causes: dict[tuple[str, str | None], _Stretches] = {}
    for finding in findings:
        if check := checks().get(finding.code):
            key = finding.code, finding.path if check.after else None
            if key not in causes:
                causes[key] = _Stretches(cause for cause in serious if _explains(cause, check, finding.path))
            if causes[key].touch(finding):
                continue
        if not (finding.code == _READ_FROM_REPEAT and serious):
            yield finding


def _explains(cause: Finding, check: Check, path: str | None) -> bool:
    # Audio that is cut short, or a file that gave nothing, does not change what another file says.
    is_felt = cause.path == path or (family(cause.code) != "AUD" and cause.code != UNREADABLE.code)
    is_damage = cause.severity == "error" and cause.code not in checks() and is_felt
    names = {cause.code, family(cause.code), *[DAMAGE] * is_damage}
    named = check.after_any + (check.after if cause.path == path else ())
    return cause.code != check.rule.code and not names.isdisjoint(named)


class _Stretches:
    """The times that some findings are about. One without times is about all."""

    def __init__(self, findings: Iterable[Finding]) -> None:
        spans = sorted(map(_span, findings))
        self.starts, self.reach = [start for start, _ in spans], list(accumulate((end for _, end in spans), max))

    def touch(self, finding: Finding) -> bool:
        start, end = _span(finding)
        before = bisect_right(self.starts, end + _NEAR)
        return before > 0 and self.reach[before - 1] >= start - _NEAR


def _span(finding: Finding) -> tuple[float, float]:
    start, end = finding.start, finding.end
    return (-inf, inf) if start is None or end is None else (min(start, end), max(start, end))


def _pooled(findings: list[Finding]) -> Iterable[Finding]:
    pools: dict[tuple[str, str], list[Finding]] = {}
    for finding in findings:
        if finding.code in checks() and checks()[finding.code].pooled:
            pools.setdefault((finding.code, finding.message), []).append(finding)
        else:
            yield finding
    for first, *rest in pools.values():
        others = list(dict.fromkeys(f.recording or "" for f in rest if f.recording != first.recording))
        yield replace(first, message=f"{first.message}; likewise in {some(others)}") if others else first


def _capped(findings: list[Finding]) -> list[Finding]:
    def key(finding: Finding) -> tuple[str, str | None, str | None]:
        return finding.code, finding.path, finding.recording

    totals, kept = Counter(map(key, findings)), []
    seen: Counter[tuple[str, str | None, str | None]] = Counter()
    for finding in findings:
        seen[its := key(finding)] += 1
        is_capped = finding.recording and finding.code in checks() and checks()[finding.code].scope == "recording"
        if not is_capped or seen[its] <= _OF_ONE_KIND:
            kept.append(finding)
        elif seen[its] == _OF_ONE_KIND + 1:
            kept.append(replace(finding, message=f"{totals[its] - _OF_ONE_KIND:,} more of this kind are not listed"))
    return kept
