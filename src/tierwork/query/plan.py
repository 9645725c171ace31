"""Planning a query: every name is looked up and every mistake is found, before any row is searched."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from tierwork.base.errors import QueryError, UsageError
from tierwork.base.messages import some
from tierwork.corpus.roles import IMPLIED_ROLES
from tierwork.corpus.speakers.identity import keys_naming, speaker_key
from tierwork.index.columns import TextColumn
from tierwork.index.layers import RAW, TIMINGS, Layer
from tierwork.query import syntax
from tierwork.query.catalogue import Catalogue, View
from tierwork.query.comparisons import BadLabelError, Select, plan_comparison, plan_label_test
from tierwork.query.missing_roles import missing_role
from tierwork.query.patterns import pattern_for
from tierwork.query.syntax import Word

_NEEDED_FOR = {
    "syllables": "they are made of phones in a known alphabet",
    "pauses": "they lie between words that have times",
    "phrases": "they are made of words that have times",
    "turns": "they are made of words or utterances that have times",
}


@dataclass(frozen=True)
class Test:
    """A condition on an item's label or on one of its properties."""

    layer: Layer
    select: Select


@dataclass(frozen=True)
class Position:
    """A condition on where an item stands within the item above it: `Start`, `Medial` or `End`."""

    layer: Layer
    upper: Layer
    where: str
    holds: bool


@dataclass(frozen=True)
class Count:
    """A condition on how many items lie below an item: `Num`."""

    layer: Layer
    lower: Layer
    operator: str
    number: int


@dataclass(frozen=True)
class Items:
    """The items of a view that meet every condition."""

    view: View
    conditions: tuple[Test | Position | Count, ...]
    marked: View | None


@dataclass(frozen=True)
class PlannedPair:
    """A sequence or a dominance, which matches on the layer of its left side."""

    operator: str
    left: "QueryPlan"
    right: "QueryPlan"

    @property
    def view(self) -> View:
        """The view on which the pair matches, which is that of its left side."""
        return self.left.view


QueryPlan = Items | PlannedPair


def plan(query: str, catalogue: Catalogue) -> tuple[QueryPlan, list[str]]:
    """Parse a query and look up its names.

    Returns the plan, and hints on why it may find less than the user expects. Raises `QueryError`.
    """
    planner = _Planner(query, catalogue)
    return planner.plan(syntax.parse(query)), list(dict.fromkeys(planner.hints))


class _Planner:
    """Turns a parsed query into a plan, and collects hints on the way."""

    def __init__(self, query: str, catalogue: Catalogue) -> None:
        self.query, self.catalogue = query, catalogue
        self.hints: list[str] = []

    def plan(self, node: syntax.Query) -> QueryPlan:
        """Plan a parsed query, or one side of a sequence or dominance."""
        if isinstance(node, syntax.Conjunction):
            return self.items(node)
        left, right = self.plan(node.left), self.plan(node.right)
        one, other = left.view, right.view
        if node.operator == "->" and one.layer is not other.layer:
            raise QueryError(
                f"a sequence stays on one tier, but this goes from {one.name} to {other.name}", self.query, node.at
            )
        if node.operator == "^" and one.layer is other.layer:
            raise QueryError(
                f"`^` relates two tiers, but both sides are on {one.layer.name}; use `&`", self.query, node.at
            )
        if node.operator == "^":
            self.note_if_unrelated(one, other)
        return PlannedPair(node.operator, left, right)

    def note_if_unrelated(self, one: View, other: View) -> None:
        """Add a hint if one view has neither times nor links by which to relate it to the other."""
        dominance = self.catalogue.dominance
        for untimed, timed in ((one.layer, other.layer), (other.layer, one.layer)):
            has_no_times = len(untimed) and len(timed) and untimed.timing.min() >= TIMINGS.index("bounded")
            if has_no_times and not len(dominance.related(untimed, timed)[0]):
                self.hints.append(
                    f"{untimed.name} has no times of its own and no links to {timed.name}, so nothing lies within it; "
                    "`tierwork align` finds the times of words and phones"
                )
                return

    def items(self, node: syntax.Conjunction) -> Items:
        """Plan terms that are joined by `&`, all of which must hold for one item."""
        properties = [term for term in node.terms if isinstance(term, syntax.Test) and term.is_property]
        planned = [(term, *self.term(term)) for term in node.terms if term not in properties]
        if not planned:
            name = properties[0].name
            message = f"{name.text} needs a tier to go with, as in `words =~ .* & {name.text} ...`"
            raise QueryError(message, self.query, name.at)
        view = planned[0][1]
        conditions = [condition for *_, condition in planned]
        marked = [its_view for term, its_view, _ in planned if isinstance(term, syntax.Test) and term.marked]
        for term in properties:
            with self.pointing_at(term.name):
                column = self.catalogue.property(view, term.name.text)
                if isinstance(column, TextColumn) and self.catalogue.is_from_word_table(view, term.name.text):
                    column = column.otherwise(TextColumn(np.zeros(len(column), np.int8), [""]))  # For `!=`.
                test = self.with_speaker_ids(term, view) if term.name.text == "speaker.id" else term
                conditions.append(Test(view.layer, plan_comparison(column, test, self.hints)))
            marked += [view] if term.marked else []
        for _, other, _ in planned:
            if other.layer is not view.layer and not len(self.catalogue.dominance.same(view.layer, other.layer)[0]):
                self.hints.append(f"`&` tests one item, and none is on both {view.name} and {other.name}; try `^`")
        return Items(view, tuple(conditions), marked[0] if marked else None)

    def with_speaker_ids(self, test: syntax.Test, view: View) -> syntax.Test:
        """The test with the ids that its labels name, in any case, and with or without a diarised label's recording."""
        if test.operator not in ("==", "!="):
            return test
        named: dict[str, list[str]] = {}
        for id in filter(None, view.layer.speaker.values):
            for key in keys_naming(id, self.catalogue.index.corpus.layout):
                named.setdefault(key, []).append(id)
        labels = []
        for label in test.labels:
            ids = named.get(speaker_key(label.text), [label.text])
            labels += [replace(label, text=id) for id in ids]
        return replace(test, labels=tuple(labels))

    def term(self, term: syntax.Term) -> tuple[View, Test | Position | Count]:
        """Plan one term. Returns the view whose items it is about, and its condition on them."""
        if isinstance(term, syntax.Test):
            view = self.view(term.name)
            with self.pointing_at(term.name):
                return view, Test(view.layer, plan_label_test(self.catalogue, view, term, self.hints))
        upper, lower = self.view(term.upper), self.view(term.lower)
        if upper.layer is lower.layer or self.catalogue.dominance.is_upside_down(upper.layer, lower.layer):
            raise QueryError(
                f"the upper tier comes first, and {upper.name} is not above {lower.name}", self.query, term.upper.at
            )
        self.note_if_unrelated(upper, lower)
        if isinstance(term, syntax.Count):
            return upper, Count(upper.layer, lower.layer, term.operator, term.number)
        return View(lower.layer), Position(lower.layer, upper.layer, term.where, term.holds)

    def view(self, name: Word) -> View:
        """Look up a tier's or role's name, and add a hint if it has no items or a pattern would find more."""
        with self.pointing_at(name):
            view = self.catalogue.view(name.text)
        if not len(view.layer) and view.layer.key in IMPLIED_ROLES:
            self.hints.append(
                f"there are no {view.name}: {_NEEDED_FOR[view.name]}; `tierwork align` finds words and phones"
            )
        elif not len(view.layer):
            self.hints.append(f"no recording has items on {view.name}; `tierwork info` shows the tiers and their roles")
        elif hint := missing_role(self.catalogue.index, view.layer, name.text):
            self.hints.append(hint)
        sounds = self.catalogue.sounds(self.catalogue.view("phones")) if view.layer.key == "syllables" else None
        if sounds and sounds.strange:
            self.hints.append(f"syllables may be wrong, since the alphabet lacks {some(sounds.strange)}")
        if view.layer.key == RAW + name.text and (pattern := pattern_for(self.catalogue.index, name.text)):
            self.hints.append(f"{name.text} names one tier; the pattern '{pattern}' names others like it")
        return view

    @contextmanager
    def pointing_at(self, word: Word) -> Iterator[None]:
        """Turn a `UsageError` into a `QueryError` that points at this word, or at the label that is at fault."""
        try:
            yield
        except UsageError as error:
            raise QueryError(
                str(error), self.query, error.at if isinstance(error, BadLabelError) else word.at
            ) from None
