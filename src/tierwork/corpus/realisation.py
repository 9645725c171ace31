"""Canonical against realised phones, word by word, as attributes of the phones and the words."""

from collections.abc import Sequence
from functools import lru_cache

from tierwork.corpus.recording import Loader
from tierwork.corpus.roles import Part
from tierwork.corpus.utterances import covered
from tierwork.phonetics import alphabet
from tierwork.phonetics.canonical import align
from tierwork.phonetics.markup import is_phone

Attributes = dict[str, list[str | None]]

_Row = tuple[str | None, ...]

_OF_WORDS = ("deleted", "substitutions", "insertions", "deletions")
_OF_PHONES = ("canonical", "stress", "edit")
_LONGEST_SENTENCE = 1000
"""Phones that are aligned in one go, where the words give no hold."""


def realisations(loader: Loader) -> dict[int, Attributes]:
    """By tier position, columns to add: `canonical`, `stress` and `edit` for phones, and for words their
    `canonical` form, the phones `deleted` from it, and counts of `substitutions`, `insertions` and `deletions`."""
    cast, found = loader.cast, {}
    for words in cast.words:
        canonical = next((part for part in cast.canonical if part.speaker == words.speaker), None)
        phones = next((part for part in cast.phones if part.speaker == words.speaker), None)
        if canonical:
            forms = canonical_forms(loader, words, canonical)
            found[words.position] = {"canonical": forms}
            if phones:
                of_words, found[phones.position] = _compare(loader, words, phones, forms)
                found[words.position] |= of_words
    return found


def canonical_forms(loader: Loader, words: Part, canonical: Part) -> list[str | None]:
    annotation = loader.annotation
    labels = canonical.of(annotation.tiers).labels
    if canonical.position == words.position:
        return [label or None for label in labels]
    forms: list[str | None] = [None] * len(annotation.tiers[words.position])
    for word, items in covered(annotation, words.position, canonical.position).items():
        forms[word] = " ".join([labels[item] for item in items]).strip() or None
    return forms


def _compare(loader: Loader, words: Part, phones: Part, forms: list[str | None]) -> tuple[Attributes, Attributes]:
    tier = phones.of(loader.annotation.tiers)
    labels, convention = tier.labels, tier.attrs.get("markup", loader.layout.markup)
    spoken = {label for label in set(labels) if is_phone(label, convention)}
    name = alphabet.best(spoken, loader.alphabets or alphabet.names()).name

    of_words: list[_Row] = [(None,) * len(_OF_WORDS)] * len(forms)
    rows: list[_Row] = [(None,) * len(_OF_PHONES)] * len(labels)
    below = covered(loader.annotation, words.position, phones.position)
    if not below:  # No phone is known to be in any word, which is not to say that all were dropped.
        realised = [item for item, label in enumerate(labels) if label in spoken]
        if all(forms) and len(realised) <= _LONGEST_SENTENCE:
            of_phones, _ = _of_word(" ".join(filter(None, forms)), tuple([labels[item] for item in realised]), name)
            for item, values in zip(realised, of_phones, strict=True):
                rows[item] = values
    for word, form in enumerate(forms if below else ()):
        items = below.get(word, [])
        realised = [item for item in items if labels[item] in spoken]
        if form and (realised or not items):  # A word that is labelled as a noise was not compared by its labeller.
            of_phones, of_words[word] = _of_word(form, tuple([labels[item] for item in realised]), name)
            for item, values in zip(realised, of_phones, strict=True):
                rows[item] = values
    return _columns(_OF_WORDS, of_words), _columns(_OF_PHONES, rows)


@lru_cache(maxsize=2**16)
def _of_word(form: str, realised: tuple[str, ...], name: str) -> tuple[list[_Row], _Row]:
    result = align(form, realised, name)
    counts = result.edit.count("substitution"), result.edit.count("insertion"), len(result.deleted)
    of_phones: list[_Row] = list(zip(result.canonical, result.stress, result.edit, strict=True))
    return of_phones, (" ".join(result.deleted), *map(str, counts))


def _columns(names: Sequence[str], rows: Sequence[_Row]) -> Attributes:
    return dict(zip(names, map(list, zip(*rows, strict=True)), strict=False))
