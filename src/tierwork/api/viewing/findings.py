"""The checker's findings, the worst first."""

from collections import Counter
from dataclasses import asdict, dataclass

from tierwork.api.corpus import Corpus
from tierwork.api.describe import Json
from tierwork.base.errors import UsageError
from tierwork.base.findings import RULES, SEVERITIES, Finding
from tierwork.corpus.contents import Contents


@dataclass(frozen=True)
class Findings:
    found: list[Finding]
    rules: dict[str, Json]
    """By code. They travel with the findings, since a process knows only the rules of the modules that it has used."""

    def kinds(self) -> list[Json]:
        counts = Counter((finding.code, finding.severity) for finding in self.found)
        return [
            self.rules.get(code, {}) | {"code": code, "severity": severity, "count": n}
            for (code, severity), n in counts.items()
        ]

    def rows(self, code: str, first: int, size: int) -> Json:
        """Some of the findings of one rule, or of all."""
        numbers = [n for n, finding in enumerate(self.found) if code in ("", finding.code)]
        return {"total": len(numbers), "rows": [asdict(self[n]) | {"n": n} for n in numbers[first : first + size]]}

    def __getitem__(self, n: int) -> Finding:
        if not 0 <= n < len(self.found):
            raise UsageError(f"there is no finding number {n}")
        return self.found[n]


def check(contents: Contents, jobs: int) -> Findings:
    found = sorted(Corpus(contents).check(jobs=jobs).findings, key=lambda f: (SEVERITIES.index(f.severity), f.code))
    return Findings(found, {code: asdict(rule) for code, rule in RULES.items()})
