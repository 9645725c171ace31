"""What a layout's `[check]` table may say. docs/check.md explains each key."""

import msgspec


class Expectations(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """The facts that a corpus is checked against."""
