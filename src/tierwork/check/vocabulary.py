"""A lexicon beside the words that it should cover."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from tierwork.check.corpus_facts import CorpusFacts, Use, once
from tierwork.check.registry import FaultLocation
from tierwork.corpus.layout.expectations import LexiconFacts
from tierwork.model.reference import Entry, Lexicon


@dataclass
class Vocabulary:
    survey: CorpusFacts
    facts: LexiconFacts
    lexicon: Lexicon | None

    def key(self, word: str) -> str:
        return word if self.facts.case == "exact" else word.lower()

    def place(self, entry: Entry) -> FaultLocation:
        return FaultLocation(self.lexicon.source if self.lexicon else None, entry.line)

    @property
    def name(self) -> str:
        return os.path.basename(self.lexicon.source or "") if self.lexicon else ""

    @cached_property
    def spelled_out(self) -> dict[str, list[str]]:
        """What the layout's `mapping` table makes of headwords such as `3` and `km`."""
        table, found = self.survey.tables.get(self.facts.mapping or ""), dict[str, list[str]]()
        for cells in (list(row.values()) for row in table or ()):
            found.setdefault(self.key(cells[0]), []).extend(map(self.key, cells[1:2]))
        return found

    @cached_property
    def entries(self) -> dict[str, list[Entry]]:
        """By word as a transcript has it. One of several words that a headword stands for has no entry of its own."""
        found: dict[str, list[Entry]] = {}
        for entry in self.lexicon or ():
            found.setdefault(key := self.key(entry.word), []).append(entry)
            for text in self.spelled_out.get(key, ()):
                for word in (words := text.split()):
                    found.setdefault(word, []).extend([entry] * (len(words) == 1))
        return found

    @cached_property
    def word_list(self) -> dict[str, FaultLocation] | None:
        listed = self.survey.column(self.facts.word_list)
        return None if listed is None else {self.key(word): place for word, place in listed.items()}

    @cached_property
    def used(self) -> dict[str, tuple[str, Use]]:
        """The words of the lexicon's language, each with its first spelling."""
        found: dict[str, tuple[str, Use]] = {}
        for (language, word), use in self.survey.uses["word"].items():
            if self.facts.language in (None, language):
                found.setdefault(self.key(word), (word, use))
        return found

    @cached_property
    def spare(self) -> list[Entry]:
        """The first entry of each headword that no transcript uses."""
        needed = {self.key(entry.word) for word in self.used for entry in self.entries.get(word, ())}
        needed |= {
            key for key, texts in self.spelled_out.items() if any(w in self.used for t in texts for w in t.split())
        }
        first = {self.key(entry.word): entry for entry in reversed(self.lexicon.entries if self.lexicon else ())}
        return [entry for key, entry in reversed(first.items()) if key not in needed]

    def forms(self) -> Iterator[tuple[str, str, Use]]:
        """The words that an annotation gives a pronunciation, with that pronunciation."""
        for (language, word, form), use in self.survey.uses["form"].items():
            if self.facts.language in (None, language):
                yield word, form, use


@once
def vocabularies(survey: CorpusFacts) -> list[Vocabulary]:
    """Those that the layout describes, or else each lexicon of the corpus, in any letter case."""
    lexica = survey.corpus.reference.lexica
    described = survey.facts.lexica or [LexiconFacts(name, case="any") for name in lexica]
    return [Vocabulary(survey, facts, lexica.get(facts.name)) for facts in described]
