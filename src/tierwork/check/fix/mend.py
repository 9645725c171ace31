"""The outcomes of a repair: the new content, its description, or the reason why there is none."""

from dataclasses import dataclass


class Unmendable(Exception):  # noqa: N818
    """The file cannot be repaired without a person's decision. The message says why."""


@dataclass(frozen=True, slots=True)
class Repair:
    """What is done to one file about one rule's findings, or, where `mended` is False, why nothing is."""

    path: str
    code: str
    message: str
    mended: bool = True
    copy: str | None = None
    """The repaired file, once it is written."""


@dataclass(frozen=True, slots=True)
class Patch:
    """A repaired file: `head`, and then the original's bytes from `rest` on, if that is given."""

    head: bytes
    rest: int | None = None


OPT_IN = "--unsafe-fixes"
