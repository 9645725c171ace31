"""The corpus against the numbers in its manual."""

from tierwork.base.messages import count, some
from tierwork.check.corpus_facts import CorpusFacts
from tierwork.check.figures import figures_of
from tierwork.check.registry import FaultLocation, Faults, corpus_rule


@corpus_rule("FIG001", "note")
def short_of_the_manual(facts: CorpusFacts) -> Faults:
    """Totals lie below the layout's `figures`, or a mean or a distribution differs from them. This is a part of the
    corpus or another release. To demand the whole, raise this rule's severity in the layout."""
    short = [figure for figure in figures_of(facts) if figure.verdict in ("below", "differs")]
    if short:
        named = [f"{figure.what} ({figure.cells[1]}, not {figure.cells[0]})" for figure in short]
        yield FaultLocation(), f"the corpus does not meet {count(len(short), 'figure')} of its manual: {some(named, 2)}"


@corpus_rule("FIG002", "warning")
def more_than_the_manual(facts: CorpusFacts) -> Faults:
    """A total lies above every reading of the manual. Files from elsewhere have come in, or the manual is that of an
    earlier release."""
    for figure in figures_of(facts):
        if figure.verdict == "above":
            yield FaultLocation(), f"{figure.what}: {figure.cells[1]}, and the manual has {figure.cells[0]}"
