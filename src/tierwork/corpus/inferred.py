"""A corpus's layout with what was inferred written out, for the user to edit."""

import json
import os
from typing import Any

import msgspec
from msgspec.structs import fields, replace

from tierwork.base.arguments import listed
from tierwork.corpus.census import Census
from tierwork.corpus.layout.files import GENERAL
from tierwork.corpus.layout.schema import Roles
from tierwork.corpus.opened import OpenedCorpus
from tierwork.corpus.roles import ROLES
from tierwork.corpus.speakers.tier_names import tier_pattern


def inferred_layout(corpus: OpenedCorpus, census: Census) -> bytes:
    """The text of a layout file that states what was inferred about the corpus, with notes on editing it."""
    layout = corpus.layout
    notes = ["A tierwork layout. Edit it, then open the corpus with --layout and this file's name."]
    if layout.name in (GENERAL, "emudb"):
        layout = replace(layout, roles=_roles_in_use(layout.roles, census))
        names = ", ".join(json.dumps(name, ensure_ascii=False) for name in dict.fromkeys(t.name for t in census.tiers))
        notes.append(f"Under [roles], `utterances`, `words` and `phones` each name a tier. The tiers here: {names}")
    for _, kind, table in corpus.reference.tables:
        if kind not in layout.tables:
            if table.source and corpus.holds(table.source):
                layout = replace(layout, tables=(replace(kind, match=os.path.basename(table.source)), *layout.tables))
            else:
                notes.append("The speaker table lies outside the corpus, so it still needs --speakers.")
    return "".join(f"# {note}\n" for note in notes).encode() + b"\n" + msgspec.toml.encode(_with_own_defaults(layout))


def _with_own_defaults(value: Any) -> Any:
    """A layout, or a part of one, in which each value that equals its default is that very object.

    Only those does msgspec leave out, and a layout from the cache has copies.
    """
    if isinstance(value, msgspec.Struct):
        stated = [(field.name, getattr(value, field.name), field.default) for field in fields(value)]
        return replace(
            value, **{name: usual if its == usual else _with_own_defaults(its) for name, its, usual in stated}
        )
    return tuple(map(_with_own_defaults, value)) if type(value) is tuple else value


def _roles_in_use(roles: Roles, census: Census) -> Roles:
    """The roles with only those patterns that the user chose or that some tier of the corpus fits."""

    def is_used(role: str, template: str) -> bool:
        """Whether a role's name pattern matches a tier in use, or the role is one of `together`."""
        # A speaker's tier may play another role than its name suggests, as a `tx@A` of single words does.
        tiers = [tier for its_role, tier in census.roles if its_role == role or "@{speaker}" in template]
        return role in roles.together or any(map(tier_pattern(template).fullmatch, tiers))

    used = {role: tuple(name for name in listed(getattr(roles, role)) if is_used(role, name)) for role in ROLES}
    return replace(roles, **used)
