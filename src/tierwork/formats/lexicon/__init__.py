"""Pronunciation lexica: on each line a word, then how it is said."""

from tierwork.formats.lexicon.detect import WORD_NAME
from tierwork.formats.lexicon.reader import read_lexicon

__all__ = ["WORD_NAME", "read_lexicon"]
