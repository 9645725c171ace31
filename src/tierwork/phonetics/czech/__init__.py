"""Czech letter to sound, in the Pilsen alphabet."""

from tierwork.phonetics.czech.sounds import pronounce
from tierwork.phonetics.czech.voicing import before_words

__all__ = ["before_words", "pronounce"]
