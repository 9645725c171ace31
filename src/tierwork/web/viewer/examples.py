"""Queries to start from, made of a corpus's own tiers and labels. Each has been tried, and finds something."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress

from tierwork.api.hits import search
from tierwork.base.errors import UsageError
from tierwork.base.json_values import Json
from tierwork.corpus.roles import ROLES
from tierwork.query.catalogue import Catalogue

_SHOWN = 8


def quoted(text: str) -> str:
    """A name or a label as a query must spell it.

    >>> print(quoted("Haus"), quoted("tier:words"), quoted("'a:"))
    Haus tier:words '''a:'
    """
    return text if re.fullmatch(r"\w[\w:]*", text) else "'{}'".format(text.replace("'", "''"))


def query_for_word(text: str) -> str | None:
    """The query that was probably meant by a plain word, or None for any other text.

    >>> print(query_for_word("had"), query_for_word("don't"), query_for_word("words =="))
    words == had words == 'don''t' None
    """
    word = text.strip()
    return f"words == {quoted(word)}" if re.fullmatch(r"[^\s=<>~!&|^#\[\]()]+", word) else None


def examples(catalogue: Catalogue, inventories: Mapping[str, Counter[str]]) -> list[Json]:
    """The first few candidate queries that find something, each with its meaning and its number of hits."""
    found: list[Json] = []
    for query, meaning in _candidates(inventories):
        with suppress(UsageError):
            if len(found) < _SHOWN and (hits := len(search(catalogue, query))):
                found.append({"query": query, "meaning": meaning, "hits": hits})
    return found


def _candidates(inventories: Mapping[str, Counter[str]]) -> Iterator[tuple[str, str]]:
    """Queries that may suit a corpus with these labels, each with its meaning."""
    words = [word for word, _ in inventories["words"].most_common(500) if word.isalpha()]
    if word := next((word for word in words if len(word) > 3), None):
        yield f"words == {word}", "One word"
        yield f"words =~ '^{word[:2]}'", "Words that fit a regular expression"
        yield f"[phones == vowel ^ words == {word}]", "The vowels of a word"
        yield f"[words == {words[0]} -> #words =~ '.*']", "What follows a word"
    yield "[#phones == vowel -> phones == nasal]", "Vowels before a nasal"
    yield "phones == vowel & item.stress == primary & speaker.sex == female", "Stressed vowels, by women"
    yield "phones =~ '.*' & item.duration < 0.03", "Phones so short that a boundary may be wrong"
    yield "End(utterances, words) == TRUE", "The last word of each utterance"
    yield "words =~ '.*' & item.type == fragment | mispronounced | unclear", "Words that did not come out right"
    for tier, labels in inventories.items():
        for label, _ in labels.most_common(1):
            if tier not in ROLES and len(label) < 20:
                yield f"{quoted(tier)} == {quoted(label)}", f"The commonest label of {tier}"
