"""Roles that the user names with `--role`, in place of the layout's."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from tierwork.base.arguments import listed
from tierwork.base.errors import UsageError, unknown
from tierwork.corpus.layout.schema import ROLE_NAMES, Layout
from tierwork.corpus.recording import RecordingReader
from tierwork.corpus.recording_files import RecordingFiles
from tierwork.corpus.speakers.tier_names import as_pattern, headings_of, matching_tiers

ChosenRoles = Mapping[str, str | Iterable[str]]
"""By role, the names of its tiers."""


def with_chosen_roles(layout: Layout, chosen: ChosenRoles) -> Layout:
    """The layout, with each chosen role given to all of its tiers. Raises `UsageError` for an unknown role."""
    patterns: dict[str, tuple[str, ...]] = {}
    for name, tiers in chosen.items():
        role = name.lower()
        if role not in ROLE_NAMES:
            raise unknown("role", name, ROLE_NAMES)
        patterns[role] = (*patterns.get(role, ()), *(as_pattern(tier.strip()) for tier in listed(tiers)))
    together = tuple(dict.fromkeys((*layout.roles.together, *patterns)))
    guess = layout.roles.guess and "utterances" not in patterns
    return replace(layout, roles=replace(layout.roles, **patterns, together=together, guess=guess))


def refuse_missing_tiers(roles: Iterable[str], layout: Layout, recordings: Iterable[RecordingFiles]) -> None:
    """Raise `UsageError` if a role names a tier that no recording has."""
    missing, seen = _missing_tiers(roles, layout, recordings)
    if missing:
        raise UsageError(f"--role: {unknown('tier', min(missing), seen)}")


def each_with_its_roles(
    corpora: Sequence[tuple[Layout, Iterable[RecordingFiles]]], chosen: ChosenRoles
) -> list[Layout]:
    """Each corpus's layout, with those of the chosen tiers that it has. Raises `UsageError` for one that none has."""
    layouts, missing_by_corpus, seen = [], [], list[str]()
    for layout, recordings in corpora:
        missing, names = _missing_tiers(chosen, with_chosen_roles(layout, chosen), recordings)
        present = {
            role: [tier for tier in listed(tiers) if as_pattern(tier.strip()) not in missing]
            for role, tiers in chosen.items()
        }
        layouts.append(with_chosen_roles(layout, {role: tiers for role, tiers in present.items() if tiers}))
        missing_by_corpus.append(missing)
        seen += names
    if nowhere := set.intersection(*missing_by_corpus):
        raise UsageError(f"--role: {unknown('tier', min(nowhere), dict.fromkeys(seen))}")
    return layouts


def _missing_tiers(
    roles: Iterable[str], layout: Layout, recordings: Iterable[RecordingFiles]
) -> tuple[set[str], list[str]]:
    """The roles' patterns that no recording has, and the tiers met on the way. The first recording often has all."""
    missing = {pattern for role in roles for pattern in listed(getattr(layout.roles, role.lower()))}
    seen: dict[str, None] = {}
    for recording in recordings:
        if not missing:
            break
        tiers = RecordingReader(recording, layout).assembly.annotation.tiers
        missing -= {pattern for pattern, _ in matching_tiers(headings_of(tiers), tuple(sorted(missing)))}
        missing -= {f"recording.{name}" for name in recording.attrs}
        seen.update(dict.fromkeys(tier.name for tier in tiers))
    return missing, list(seen)
