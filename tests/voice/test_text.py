from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tierwork.lexicon.text_expansion import Speller
from tierwork.voice.speaking.text import LONGEST_SENTENCE, sentences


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
        ("en", "$1.50, $0.05, £1.00, $5m", "one dollar 50, 5 cents, one pound, 5 million dollars."),
        ("en", "€2.50 million, $1984", "2.50 million euros, 1984 dollars."),
        ("en", "2020-12-25, 25/12/2020", "December twenty-fifth 2020, December twenty-fifth 2020."),
        ("en", "Jan. 5 or 3 May 1905", "January fifth or the third of May 19 oh 5."),
        ("en", "At 9:00am, 10:30 a.m. or 5:00pm", "At 9 eigh em, 10 30 eigh em or 5 pm."),
        ("en", "Add .5 or 1/2 of 3*4 to #1", "Add 0.5 or one half of 3 times 4 to number 1."),
        ("en", "Henry VIII, Part I, XIV", "Henry the eighth, Part 1, 14."),
        ("en", "A plan A is no plan B. Then go", "A plan Eigh is no plan B. / Then go."),
        ("en", "1914-1918, 750-1250, example.com", "19 14 to 19 18, 750-1250, example dot com."),
        ("en", "555-1234 or (212) 555-0199", "5 5 5, 1 2 3 4 or 2 1 2, 5 5 5, 0 1 9 9."),
        ("en", "+44 20 7946 0958. Dial 911", "plus 4 4, 2 0, 7 9 4 6, 0 9 5 8. / Dial 9 1 1."),
        ("en", "+1000000, 0.1234567, 05-12-2020", "plus 1000000, 0.1234567, 05-12-2020."),
        ("en", "They call 999,000 or 911 men", "They call 999,000 or 911 men."),
        ("en", "US and the WHO use IT. TELL US WHO IT IS", "U-S and the W-H-O use I-T. / TELL US WHO IT IS."),
        ("de", "Tel. 030/1234, Notruf 112", "Telefon 0 3 0, 1 2 3 4, Notruf 1 1 2."),
        ("de", "10 000 000 000 in 01067 Dresden", "10000000000 in 01067 Dresden."),
        ("cs", "tel. 602 123 456, 602 123 456 Kč", "telefon 6 0 2, 1 2 3, 4 5 6, 602123456 korun."),
        ("en", "Ｈｉ \U0001d41b\U0001d432 ﬁne hyphen-\r\nated", "Hi by fine hyphen-ated."),
        ("de", "Am 03.05.2020 um 14:30", "Am dritten Mai 2020 um 14 Uhr 30."),
        ("de", "Vom 1. bis 24.12. kam er", "Vom ersten bis vierundzwanzigsten Dezember kam er."),
        ("de", "1,50 €, 0,05 €, 5,- €, 1 Mio. €", "ein Euro 50, 5 Cent, 5 Euro, eine Million Euro."),
        ("de", "10 000 in der Hauptstr. 5", "10000 in der Hauptstraße 5."),
        ("cs", "T. G. M. ve 20. století, 03.05.2020", "té gé em ve dvacáté století, třetího pátého 2020."),
        ("fr", "Cafe\u0301 (noir)", "Café, noir."),
    ],
)
def test_text_is_spelled_out(language, text, said):
    assert read(text, language) == said


@pytest.mark.parametrize(
    ("language", "words", "for_rules"),
    [
        ("en", "FAQ EPA NASA Sec", "F-Eigh-Q E-P-Eigh NASA Sec"),
        ("de", "ARD EU ADAC TÜV UND NATO Ast", "A-R-D E-U A-D-A-C TÜV UND NATO Ast"),
        ("cs", "OSN USA AŽ ČEZ", "ó-es-en ú-es-á AŽ ČEZ"),
        ("fr", "ONU", "ONU"),
    ],
)
def test_acronyms_are_said_by_their_letters(language, words, for_rules):
    assert " ".join(map(Speller(language, {}).for_rules, words.split())) == for_rules


def test_the_corpus_s_mapping_comes_first_but_leaves_longer_numbers_and_dates():
    mapping = {"3": "drei", "g": "Gramm", "Nr.": "Numero", "1984": "neunzehn vierundachtzig"}
    said = read("Nr. 3 wog 30 g oder 3,5g am 3. Mai 1984, gut", "de", mapping)
    assert said == "Numero drei wog 30 Gramm oder 3,5 Gramm am dritten Mai neunzehn vierundachtzig, gut."


def test_the_mapping_s_numbers_keep_their_signs():
    said = read("-3, 3–10, 10 000, 1/3, 3", "de", {"1": "eins", "3": "drei", "10": "zehn"})
    assert said == "minus 3, 3 bis 10, 10000, ein Drittel, drei."


def test_signs_that_mean_something_are_counted():
    list(sentences("“a” < *b*, 24/7, 2^3 [[a]] [[b", Speller("en", {}), signs := Counter()))
    assert signs == Counter([*"</^", "[["])


def test_text_without_punctuation_is_cut():
    assert [len(each) for each in sentences("la " * 130, Speller("en", {}), Counter())] == [*[LONGEST_SENTENCE] * 2, 10]


@given(st.text(st.sampled_from("abIVX1 230.,:/?$€%<>-[]\n😀") | st.characters()), st.sampled_from(["en", "de", "cs"]))
def test_any_text_gives_sentences_that_end(text, language):
    for sentence in sentences(text, Speller(language, {}), Counter()):
        assert sentence[-1].ending
        assert all(word.text for word in sentence)
