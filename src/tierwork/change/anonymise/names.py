"""Finding names in text."""

import re
import unicodedata
from collections.abc import Iterable

from tierwork.formats.columns.cells import UNSPACED

_LETTER = r"[^\W\d_]"


class Names:
    """Some names, which are found in any letter case and with endings. Those in `exact` are found only as they are.

    >>> Names(["Anna", "Tom"]).replaced("Annas Hund, ANNA, Hannah, annals, anna_2, annas, Toms, Tomorrow", "X")
    'X Hund, X, Hannah, annals, X_2, X, X, Tomorrow'
    """

    def __init__(self, names: Iterable[str], exact: Iterable[str] = (), allowed: Iterable[str] = ()) -> None:
        forms = [
            _pattern(spelling, in_any_case=in_any_case)
            for group, in_any_case in ((names, True), (exact, False))
            for spelling in {unicodedata.normalize(form, name) for name in group if name for form in ("NFC", "NFD")}
        ]
        self._pattern = re.compile("|".join(sorted(forms, key=lambda form: (-len(form), form))) or "(?!)")
        self._allowed = frozenset(allowed)

    def found_in(self, text: str) -> list[str]:
        """The names in a text, as it spells them."""
        return [found for found in self._pattern.findall(text) if found not in self._allowed]

    def replaced(self, text: str, label: str) -> str:
        """The text with a label in place of each name."""
        return self._pattern.sub(lambda found: found[0] if found[0] in self._allowed else label, text)


def _pattern(name: str, *, in_any_case: bool) -> str:
    """The regular expression for one name. In a script without blanks, it is found anywhere."""
    spelt = "[-=]?".join(map(re.escape, re.split("[-=]", name)))  # A sentence lacks the hyphens of a glossed word.
    if UNSPACED.search(name):
        return spelt
    if in_any_case:
        # The shorter a name, the likelier it is that another word begins with it.
        as_given, otherwise = {1: ("0", "0"), 2: ("0", "0"), 3: ("2", "0"), 4: ("", "1")}.get(len(name), ("", ""))
        initial = re.escape(name[0] + name[0].upper())
        spelt = rf"(?=[{initial}])(?i:{spelt}){_LETTER}{{0,{as_given}}}|(?i:{spelt}){_LETTER}{{0,{otherwise}}}"
    return rf"(?<!{_LETTER})(?:{spelt})(?!{_LETTER})"
