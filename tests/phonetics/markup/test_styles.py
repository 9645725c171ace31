import pytest
from hypothesis import given
from hypothesis import strategies as st

from tierwork.base.errors import UsageError
from tierwork.model.tier import Tier
from tierwork.phonetics.markup import Token, render, tokenise, tokens_of


@pytest.mark.parametrize(
    ("convention", "text", "plain"),
    [
        ("utf", "{breath Vlak +přijel , (( snad )) včas ?", "Vlak přijel, snad včas?"),
        ("utf", "Ano , %er , zítra .", "Ano, zítra."),
        ("utf", "%er , zítra , %mm .", "zítra."),
        ("utf", "Ano . %er . Ne", "Ano. Ne"),
        ("utf", ", ale ne", "ale ne"),
        ("utf", "%er . (( )) ?", ""),
        ("speechdat", "[spk] zum *Bahnhof bit~ **", "zum Bahnhof bit"),
        ("cslu", "uh the ri[ver]* river<ln> <nitl: el rio>", "the ri river el rio"),
        ("plain", "Well, <uh>, yes [noise].", "Well, yes."),
        ("plain", 'He said "[cough] no" — [laughs] — twice.', 'He said "no" — twice.'),
        ("plain", 'He said "[inaudible]" twice ([noise]).', "He said twice."),
        ("plain", 'He said "no [cough]" twice.', 'He said "no" twice.'),
        ("plain", "[music] ¿Qué?", "¿Qué?"),
    ],
)
def test_plain(convention, text, plain):
    assert render(tokenise(text, convention), "plain") == plain


@pytest.mark.parametrize(
    "text",
    [
        "„Nein“, sagte sie – leise – und ging.",
        "« Quoi ? » dit-il.",
        "...and the dogs' bowls—'tis true--were (almost) empty?!",
        "他说：「你好。」",
    ],
)
def test_ordinary_writing_comes_back_as_it_was(text):
    assert render(tokenise(text, "plain"), "plain") == text


@given(st.text("ab é,.?!—\"'«»-3"))
def test_spacing_survives(text):
    text = " ".join(f"{text} word".split())
    tokens = tokenise(text, "plain")
    assert render(tokens, "plain") == render(tokens, "verbatim") == text


@pytest.mark.parametrize(
    "labels",
    [("", "She", "said,", "", '"Go', 'home."', "<p:>"), ("She", "said", ",", '"', "Go", "", "home", ".", '"')],
)
def test_word_tier(labels):
    tokens = tokens_of(Tier("words", "symbol", labels), "plain")
    assert render(tokens, "plain") == 'She said, "Go home."'
    assert render(tokens, "normalised") == "she said go home"


def test_normalised():
    assert render(tokenise("Don't, <uh>, re-use 3.5 Äpfel!", "plain"), "normalised") == "don't re-use 3.5 äpfel"
    assert render(tokenise("Ja, get 'em", "speechdat"), "normalised") == "ja get 'em"


def test_verbatim_has_each_noise_once():
    assert render([Token("vlak", "word", "vlak", "[NOISE")], "verbatim") == "vlak [NOISE"
    assert render(tokenise("far<ln> <bs: no > uh", "cslu"), "verbatim") == "far<ln> <bs: no > uh"


def test_unknown_style():
    with pytest.raises(UsageError, match="choose from plain"):
        render([], "fancy")


def test_nists_hesitations_are_no_words_in_plain_text():
    assert render(tokenise("so %uh 5 % (%HESITATION) more", "plain"), "normalised") == "so 5 % more"
