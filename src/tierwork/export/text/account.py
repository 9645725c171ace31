"""What an export says of its text: what was left out or guessed, and which characters it has."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl

from tierwork.base.findings import Finding, Rule
from tierwork.base.messages import count, excerpt
from tierwork.export.table.plans import PlanTable
from tierwork.model.loss import Loss

RARE_CHARACTERS = Rule(
    "EXP030",
    "rare-characters",
    "note",
    "Some characters occur at most ten times in the exported text, and less than once in 10,000. A model cannot learn "
    "them, and they are often slips or look-alikes from another script. Correct them, or use --replacements.",
)

_RARE_COUNT, _RARE_AMONG = 10, 10_000
_NAMED = 8


def text_losses(table: PlanTable) -> Iterator[Loss]:
    """The marks that are left out of the text, and the numbers that are guessed or are not written in words."""
    is_kept = np.zeros(len(table.recordings), dtype=bool)
    is_kept[table.kept("plan")["plan"].to_numpy()] = True
    for name, what, advice in (
        ("left_out", "marks are left out of the text", "--markup and --text"),
        ("guessed", "numbers and abbreviations got the usual one of several readings", "--replacements and --unclear"),
        ("unsaid", "numbers and signs are not written in words", "--language, --replacements and --unclear"),
    ):
        if found := Counter(label for plan, labels in table.notes[name].items() if is_kept[plan] for label in labels):
            commonest = ", ".join(f"{excerpt(label, 30)} {number:,}×" for label, number in found.most_common(_NAMED))
            yield Loss(None, "labels", found.total(), f"{what}, most often {commonest}; see {advice}")


def characters_of(texts: pl.DataFrame) -> dict[str, int]:
    """How often each character occurs in a column of text, the commonest first."""
    counts: Counter[int] = Counter()
    for part in texts.iter_slices():
        found = np.bincount(np.frombuffer(part.to_series().str.join().item().encode("utf-32-le"), "<u4"))
        counts.update({code: int(found[code]) for code in np.flatnonzero(found).tolist()})
    return {chr(code): counts[code] for code in sorted(counts, key=lambda code: (-counts[code], code))}


def rare_characters(characters: Mapping[str, int]) -> Iterator[Finding]:
    """A note that names the rarest characters, if any is rare."""
    total = sum(characters.values())
    rare = [(sign, n) for sign, n in reversed(list(characters.items())) if n <= _RARE_COUNT and n * _RARE_AMONG < total]
    if rare:
        named = ", ".join(f"{sign!r} ({unicodedata.name(sign, 'unnamed').lower()}) {n}×" for sign, n in rare[:_NAMED])
        yield RARE_CHARACTERS.finding(f"the text has {count(len(rare), 'rare character')}: {named}")
