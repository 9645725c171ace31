from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tierwork.voice.language import Speller
from tierwork.voice.text import LONGEST_SENTENCE, sentences


def read(text, language="en", mapping=None):
    """Sentences with `/` between them, and each boundary as a mark."""
    found = sentences(text, Speller(language, mapping or {}), Counter())
    return " / ".join(" ".join(word.text + ("", ",", ".", "?")[word.ending] for word in each) for each in found)


@pytest.mark.parametrize(
    ("language", "text", "said"),
    [
        ("en-us", "Mr. Day paid $3.50, i.e. 5%.", "mister Day paid 3 dollars 50, that is 5 percent."),
        ("en", "On May 3, 1984 at 7:05 it was -2 °C", "On May third, 19 84 at 7 oh 5 it was minus 2 degrees Celsius."),
        ("en", "J. R. Smith won't. Will I? “No…”", "J R Smith won't. / Will I? / No."),
        ("en", "Pi is 3.1415; 1,984 isn’t", "Pi is 3.1415, 1,984 isn’t."),
        ("en", "We met Bo, Al, etc. Then we left.", "We met Bo, Al, et cetera. / Then we left."),
        ("en", "A title\r\n\r\nA well-known line\r\ngoes on", "A title. / A well-known line goes on."),
        ("de", "Am 3. Mai um 9.30 Uhr, z.B. in Nr. 7.", "Am dritten Mai um 9 Uhr 30, zum Beispiel in Nummer 7."),
        ("de", "Es waren 12. Der 1. kam 1989.", "Es waren 12. / Der erste kam 19 hundert 89."),
        ("de", "Das macht 2,50 € für 1 kg", "Das macht 2 Euro 50 für ein Kilogramm."),
        ("cs", "Např. 3. května 1 500 Kč, tj. 2,5 %", "například třetího května 1500 korun, to jest 2 celá 5 procent."),
        ("fr", "Cafe\u0301 (noir)", "Café, noir."),
    ],
)
def test_text_is_spelled_out(language, text, said):
    assert read(text, language) == said


def test_the_corpus_s_mapping_comes_first_but_leaves_longer_numbers_and_dates():
    mapping = {"3": "drei", "g": "Gramm", "Nr.": "Numero", "1984": "neunzehn vierundachtzig"}
    said = read("Nr. 3 wog 30 g oder 3,5g am 3. Mai 1984, gut", "de", mapping)
    assert said == "Numero drei wog 30 Gramm oder 3,5 Gramm am dritten Mai neunzehn vierundachtzig, gut."


def test_text_without_punctuation_is_cut():
    assert [len(each) for each in sentences("la " * 130, Speller("en", {}), Counter())] == [*[LONGEST_SENTENCE] * 2, 10]


@given(st.text(st.sampled_from("ab1 20.,:?$€%<>-[]\n😀") | st.characters()), st.sampled_from(["en", "de", "cs"]))
def test_any_text_gives_sentences_that_end(text, language):
    for sentence in sentences(text, Speller(language, {}), Counter()):
        assert sentence[-1].ending
        assert all(word.text for word in sentence)
