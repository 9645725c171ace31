import pytest
from hypothesis import given
from hypothesis import strategies as st

from tierwork.formats.syntax.bas_escapes import decode_labels, split_directions

ESCAPES = str.maketrans({"ä": '"a', "ö": '"o', "ü": '"u', "Ä": '"A', "Ö": '"O', "Ü": '"U', "ß": '"s', "§": "\\S"})


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ('m"u"sten "Apfel <"ahm>', "müßten Äpfel <ähm>"),
        ('"Ol', "Öl"),
        ('""Uber" sagt er', '"Über" sagt er'),
        ('"Haus" "uber', '"Haus" über'),
        ('"uber "alles"', 'über "alles"'),
        ('"Fu"s"', '"Fuß"'),
        ('schön gr"un "uber', "schön grün über"),
    ],
)
def test_escapes_are_decoded(written, meant):
    assert decode_labels("ORT", written.split()) == meant.split()


@pytest.mark.parametrize("text", ['"and"', '"Also, so," he said', '"so', 'schön "Auto', '12" disc', '"a" "u"'])
def test_quotation_marks_stay(text):
    assert decode_labels("ORT", text.split()) == text.split()
    assert decode_labels("TLN", [text]) == [text]


def test_phonetic_tiers_keep_secondary_stress():
    assert decode_labels("KAN", ['f"ax', "t\\S"]) == ['f"ax', "t§"]


def test_a_nul_in_a_label_does_not_split_it():
    assert decode_labels("ORT", ['a\0f"ur', "b"]) == ["a\0für", "b"]


@given(st.lists(st.from_regex(r"[a-zäöüÄÖÜ][a-zäöüß]{0,6}§?", fullmatch=True)))
def test_german_words_come_back(words):
    assert list(decode_labels("ORT", [word.translate(ESCAPES) for word in words])) == words


def test_only_translations_have_a_direction():
    assert split_directions("TLN", ["DE>EN\tyes", "no"]) == (["yes", "no"], {"direction": ("DE>EN", None)})
    assert split_directions("ORT", ["DE>EN"]) == (["DE>EN"], {})
