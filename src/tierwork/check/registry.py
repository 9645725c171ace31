"""The checks: a rule, the function that finds its faults, and the other faults that would explain them."""

import inspect
import pkgutil
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeVar

from tierwork.base.errors import TierworkError, unknown
from tierwork.base.findings import RULES, Finding, Rule, Severity

if TYPE_CHECKING:
    from tierwork.check.corpus_facts import CorpusFacts
    from tierwork.check.recording_facts import RecordingFacts

DAMAGE = "damage"
"""Among a check's causes: any error that a reader reported."""


class FaultLocation(NamedTuple):
    """Where a fault is: in which file, line, recording and stretch of time, as far as these are known."""

    path: str | None = None
    line: int | None = None
    recording: str | None = None
    start: float | None = None
    end: float | None = None

    def during(self, start: float, end: float) -> "FaultLocation":
        return self._replace(start=start, end=end)


Faults = Iterable[tuple[FaultLocation, str]]
_OfRecording = TypeVar("_OfRecording", bound="Callable[[RecordingFacts], Faults]")
_OfCorpus = TypeVar("_OfCorpus", bound="Callable[[CorpusFacts], Faults]")


@dataclass(frozen=True, slots=True)
class Check:
    """A rule, with the function that finds its faults and the way in which they are condensed."""

    rule: Rule
    scope: Literal["recording", "corpus"]
    find: Callable[[Any], Faults]
    after: tuple[str, ...] = ()
    """Codes or families whose findings explain this rule's, in the same file and at the same time."""
    after_any: tuple[str, ...] = ()
    """The same for any file of the recording."""
    after_line: tuple[str, ...] = ()
    """Codes whose findings explain this rule's on the same line."""
    replaces: tuple[str, ...] = ()
    """Codes of findings that say less about the same file."""
    listens: bool = False
    """Whether it needs the samples, and not only the headers."""
    folded: bool = False
    """Whether more than three findings in one file have one cause."""
    pooled: bool = False
    """Whether equal messages from several recordings have one cause."""

    def findings(self, subject: Any) -> Iterable[Finding]:
        """Run the rule on the facts of a recording or of a corpus."""
        for (path, line, recording, start, end), message in self.find(subject):
            yield self.rule.finding(message, path, line, recording, start=start, end=end)


_CHECKS: dict[str, Check] = {}


def recording_rule(code: str, severity: Severity, **how: Any) -> Callable[[_OfRecording], _OfRecording]:
    """Register a function that looks at one recording. Its name and docstring are the rule's name and page."""
    return lambda find: _register(find, code, severity, "recording", how)


def corpus_rule(code: str, severity: Severity, **how: Any) -> Callable[[_OfCorpus], _OfCorpus]:
    """Register a function that looks at the corpus, once every recording has been seen."""
    return lambda find: _register(find, code, severity, "corpus", how)


def _register(find: Any, code: str, severity: Severity, scope: Any, how: dict[str, Any]) -> Any:
    page = " ".join((inspect.getdoc(find) or "").split())
    _CHECKS[code] = Check(Rule(code, find.__name__.replace("_", "-"), severity, page), scope, find, **how)
    return find


@cache
def checks() -> dict[str, Check]:
    """Every check, by code."""
    from tierwork.check import rules

    for module in pkgutil.iter_modules(rules.__path__):
        import_module(f"{rules.__name__}.{module.name}")
    return dict(sorted(_CHECKS.items()))


@cache
def all_rules() -> dict[str, Rule]:
    """Every rule of the product, by code. A rule is declared beside its code, so those modules are imported."""
    checks()
    package = Path(__file__).parents[1]
    for file in sorted(package.rglob("*.py")):
        if b"= Rule(" in file.read_bytes():
            name = ".".join(file.relative_to(package.parent).with_suffix("").parts)
            with suppress(ImportError, TierworkError):  # Without its extra, it cannot report either.
                import_module(name.removesuffix(".__init__"))
    return dict(sorted(RULES.items()))


def family(code: str) -> str:
    """The letters of a code, such as `TIM` for `TIM001`."""
    return code.rstrip("0123456789")


def codes_named(names: Iterable[str]) -> frozenset[str]:
    """The codes that codes, rule names or families such as `TIM` stand for, in any letter case.

    >>> sorted(codes_named(["reversed-interval", "copy"]))
    ['COPY001', 'COPY002', 'COPY003', 'TIM001']
    """
    found: set[str] = set()
    for name in names:
        # Importing every module with a rule takes a while, and most names are known without it.
        is_at_hand = any(family(name.upper()) == family(code) for code in checks()) or name.upper() in RULES
        rules = (RULES if is_at_hand else all_rules()).values()
        codes = {r.code for r in rules if name.upper() in (r.code, family(r.code), r.name.upper())}
        if not codes:
            raise unknown("rule", name, [*(r.code for r in rules), *(r.name for r in rules)])
        found |= codes
    return frozenset(found)
