import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tierwork import lexicon_pronounce
from tierwork.phonetics import czech
from tierwork.phonetics.alphabet import load

FIRST = """
oběd: o b j e t; hvozd: h v o s t; kresba: k r e z b a; vchod: f x o t; svět: s v j e t; tři: t rsh i; keř: k e rsh
dřevo: d rzh e v o; město: m nj e s t o; děti: dj e tj i; banka: b a ng k a; měkký: m nj e k ii; džbán: dzh b aa n
pouze: p ow z e; používat: p o u zh ii v a t; neuron: n ew r o n; podzim: p o d z i m; existence: e g z i s t e n c e
rádio: r aa d i j o; politici: p o l i t i c i; realismus: r e a l i z m u s; protiklad: p r o tj i k l a t
unikát: u n i k aa t; unikat: u nj i k a t; štika: sh tj i k a; řeznický: rzh e z nj i c k ii
ČTK: ch ee t ee k aa; VLK: v l k; Müller: m i l e r; česko-slovenský: ch e s k o s l o v e n s k ii
"""


def said(word):
    return [" ".join(phones) for phones in czech.pronounce(word)]


@pytest.mark.parametrize("case", re.split("[;\n] ?", FIRST.strip()))
def test_the_likeliest_variant(case):
    word, phones = case.split(": ")
    assert said(word)[0] == said(unicodedata.normalize("NFD", word))[0] == phones


def test_variants_and_words_that_cannot_be_read():
    assert said("sedm") == ["s e d m", "s e d u m"]
    assert said("shoda") == ["z h o d a", "s x o d a"]
    assert said("") == said("A4") == said("мир") == []


@given(st.text("aábcčdďeéěfghiíjklmnňoópqrřsštťuúůvwxyýzž-", max_size=14))
def test_any_spelling_gives_pilsen_phones_and_ends_voiceless(word):
    variants = czech.pronounce(word)
    assert bool(variants) == bool(word.strip("-"))
    for phones in variants:
        assert all(map(load("pilsen").phone, phones))
        assert phones[-1] not in ("b", "d", "dj", "g", "v", "z", "zh", "h", "dz", "dzh", "rzh")
        assert all(len(form) == len(phones) for form in czech.before_words(phones))


@pytest.mark.full
def test_agreement_with_wiktionary(samples):
    def plain(ipa):
        return re.sub("[ \u0361\u0329\u032fʔ]", "", unicodedata.normalize("NFD", ipa)).replace("ɱ", "m")

    listed, first = {}, {}
    for line in (samples / "lexicon/wikipron/ces_latn_narrow.tsv").read_text("utf-8").splitlines():
        word, ipa = line.split("\t")
        listed.setdefault(word, set()).add(plain(ipa))
    for entry in lexicon_pronounce(listed, language="cs")["entries"]:
        first.setdefault(entry["word"], plain(entry["pronunciation"]))
    assert first.keys() == listed.keys()
    assert sum(first[word] in listed[word] for word in listed) / len(listed) >= 0.9845
