import random

import pytest

from tierwork.phonetics.alphabet import load, names
from tierwork.phonetics.canonical import align

SIGNS = {"match": "", "substitution": "!", "insertion": "+", "primary": "1", "secondary": "2", "none": ""}


@pytest.mark.parametrize(
    ("name", "form", "said", "expected", "deleted"),
    [
        ("sampa-de", "Q|'E|s|@|n", "Eq s n", "E1 s n", "Q @"),
        ("sampa-de", "Q|'E|s|@|n", "E q s n", "E1 E1 s n", "Q @"),
        ("sampa-de", "Q'aIn#f\"ax", "aI~ n f a x§", "aI1 n f a2 x", "Q"),
        ("sampa-de", "r'a~", "r a", "r a~1!", ""),
        ("sampa-de", "'Stra:s@", "S t r a s @", "S t r a:1! s @", ""),
        ("sampa-de", "h'aUs", "h a U s", "h aU1 aU1 s", ""),
        ("sampa-de", "l'aI@n", "l a @ n", "l aI1! @ n", ""),
        ("sampa-de", "ts'aIt", "ts aI t", "t_s aI1 t", ""),
        ("sampa-de", "v'i:6", "v i:6", "v i:_61", ""),
        ("sampa-de", "h'art", "h a 6 t", "h a1 r! t", ""),
        ("sampa-de", "h'art", "h a6 t", "h a_r1! t", ""),
        ("sampa-de", "g'ans", "g a n t s", "g a1 n + s", ""),
        ("sampa-de", "a'a", "a", "a1", "a"),
        ("sampa-de", "t'a", "t s", "t +", "a"),
        ("sampa-de", "d'as", "d a ???", "d a1 s!", ""),
        ("sampa-de", "d'a", "", "", "d a"),
        ("sampa-de", "", "a", "+", ""),
        ("sampa-en", "'tSIl", "t S I l", "tS tS I1 l", ""),
        ("timit", "ch er1 ch", "tcl ch er tcl ch", "ch ch er1 ch ch", ""),
        ("timit", "ae1 k t", "ae kcl tcl t", "ae1 k t t", ""),
        ("timit", "b ah1 t ax n", "bcl b ah q en", "b b ah1 t! n!", "ax"),
        ("worldbet", "kh @ th", "kc kh @ @_? tc", "kh kh @ @ th", ""),
        ("ipa", "ˈt͡saɪ̯t", "t s aɪ t", "t͡s t͡s aɪ̯1 t", ""),
    ],
)
def test_alignment(name, form, said, expected, deleted):
    found = align(form, tuple(said.split()), name)
    rows = zip(found.canonical, found.stress, found.edit, strict=True)
    assert [
        (phone or "").replace(" ", "_") + SIGNS[stress] + SIGNS[edit] for phone, stress, edit in rows
    ] == expected.split()
    assert found.deleted == tuple(deleted.split())


@pytest.mark.parametrize("name", names())
def test_any_labels_are_aligned(name):
    rng, notation = random.Random(3), load(name).notation
    symbols = [*notation.symbols, *list(notation.modifiers)[:3], *notation.stress, "*", "<p:>", ""]
    for _ in range(300):
        form, said = (rng.choices(symbols, k=rng.randrange(7)) for _ in range(2))
        found = align(rng.choice(["", " "]).join(form), tuple(said), name)
        assert len(found.canonical) == len(found.stress) == len(said)
        assert [phone is None for phone in found.canonical] == [edit == "insertion" for edit in found.edit]


def test_dropped_phones_are_the_deleted_ones():
    rng = random.Random(2)
    symbols = [symbol for symbol in load("sampa-de").notation.phones if len(symbol) == 1 and symbol != "?"]
    for _ in range(300):
        form = rng.sample(symbols, 8)
        said = tuple(symbol for symbol in form if rng.random() < 0.7)
        found = align("|".join(form), said, "sampa-de")
        assert (found.canonical, found.deleted) == (said, tuple(symbol for symbol in form if symbol not in said))


@pytest.mark.parametrize(("wanted", "said"), [(300, 2), (2, 300), (300, 250)])
def test_very_long_words(wanted, said):
    found = align("t" * wanted, ("d",) * said, "sampa-de")
    assert found.edit.count("substitution") == min(wanted, said)
