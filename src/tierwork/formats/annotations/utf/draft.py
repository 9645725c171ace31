"""Collecting the tiers and links of a UTF file while it is being read."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from tierwork.model.annotation import Annotation
from tierwork.model.relation import LinkKind, Relation
from tierwork.model.tier import Kind, Tier
from tierwork.phonetics.markup import Token

SPANS = ("unclear", "foreign", "overlap", "noscore", "aside", "enamex", "timex", "numex", "nomex")
"""Each is a pair of tags, `b_NAME` and `e_NAME`, and a tier."""
NOTHING_HEARD = "<b_unclear><e_unclear>"
"""The token for speech of which no word was made out."""

_KINDS: dict[str, Kind] = {
    "section": "interval",
    "turn": "interval",
    "chunk": "interval",
    "token": "symbol",
    "comment": "symbol",
    **{name: "interval" if name in ("overlap", "noscore") else "symbol" for name in SPANS},
    "wtime": "interval",
    "background": "point",
    "recording_change": "point",
}
_LINKS: dict[str, LinkKind] = {"wtime": "same"}


@dataclass(slots=True)
class UtfItem:
    """An item of any tier but `token`."""

    position: int
    line: int
    label: str
    start: float | None
    end: float | None
    attrs: Mapping[str, str]


@dataclass(slots=True)
class UtfBuilder:
    """The items, tokens and links that have been read so far."""

    attrs: dict[str, str] = field(default_factory=dict)
    rows: dict[str, list[UtfItem]] = field(default_factory=lambda: {"turn": [], "chunk": []})
    tokens: list[Token] = field(default_factory=list)
    token_lines: list[int] = field(default_factory=list)
    expansions: dict[int, str] = field(default_factory=dict)
    """The `e_form` of each token that is a contraction."""
    links: dict[tuple[str, str], tuple[list[int], list[int]]] = field(
        default_factory=lambda: defaultdict(lambda: ([], []))
    )

    def add(
        self,
        tier: str,
        line: int,
        label: str = "",
        start: float | None = None,
        end: float | None = None,
        attrs: Mapping[str, str] | None = None,
    ) -> UtfItem:
        rows = self.rows.setdefault(tier, [])
        rows.append(UtfItem(len(rows), line, label, start, end, attrs or {}))
        return rows[-1]

    def link(self, upper: str, parent: UtfItem, lower: str, child: UtfItem) -> None:
        parents, children = self.links[upper, lower]
        parents.append(parent.position)
        children.append(child.position)

    def cover(self, tier: str, row: UtfItem, tokens: range) -> None:
        """Link an item to its tokens, and label it with them."""
        parents, children = self.links[tier, "token"]
        parents += [row.position] * len(tokens)
        children += tokens
        row.label = " ".join([token.label for token in self.tokens[tokens.start : tokens.stop]])

    def annotation(self) -> Annotation:
        names = [name for name in _KINDS if name in self.rows or name == "token"]
        tiers = (self._token_tier() if name == "token" else _tier(name, self.rows[name]) for name in names)
        relations = [
            Relation(names.index(upper), names.index(lower), _LINKS.get(upper, "covers"), (*parents,), (*children,))
            for (upper, lower), (parents, children) in self.links.items()
            if parents
        ]
        relations.sort(key=lambda link: (link.parent, link.child))
        return Annotation(tuple(tiers), tuple(relations), attrs=self.attrs)

    def _token_tier(self) -> Tier:
        columns: dict[str, tuple[str | None, ...]] = {"type": tuple([token.type for token in self.tokens])}
        if any(noises := tuple([token.noise for token in self.tokens])):
            columns["noise"] = noises
        if self.expansions:
            columns["e_form"] = tuple(map(self.expansions.get, range(len(self.tokens))))
        labels = tuple([token.label for token in self.tokens])
        return Tier("token", "symbol", labels, item_attrs=columns, lines=self.token_lines, attrs={"markup": "utf"})


def _tier(name: str, rows: list[UtfItem]) -> Tier:
    keys = dict.fromkeys(key for row in rows for key in row.attrs)
    columns = {key: tuple([row.attrs.get(key) for row in rows]) for key in keys}
    return Tier(
        name,
        _KINDS[name],
        tuple([row.label for row in rows]),
        tuple([row.start for row in rows]),
        tuple([row.end for row in rows]),
        ids=columns.pop("id", ()),
        item_attrs=columns,
        lines=[row.line for row in rows],
        attrs={"markup": "utf"} if name == "chunk" else {},
    )
