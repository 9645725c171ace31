import pytest

from tierwork.phonetics.tones import CLASSES, tone


@pytest.mark.parametrize(
    ("label", "classes"),
    [
        ("-", "boundary intermediate"),
        ("%", "boundary intonational"),
        ("H%", "boundary intonational high"),
        ("L-H%", "boundary intonational rising"),
        ("H*L", "accent falling"),
        ("L*H", "accent rising"),
        ("L+H*", "accent rising"),
        ("!H*", "accent high downstepped"),
        ("*L", "accent low"),
        ("*", "accent"),
        ("..L", "trail low"),
    ],
)
def test_each_label_and_its_uncertain_form(label, classes):
    sure, unsure = tone(label), tone(f"{label}? ")
    assert sure.type == unsure.type == classes.split()[0]
    assert (sure.uncertain, unsure.uncertain, sure.base) == (False, True, unsure.base)
    assert sure.classes == {*classes.split(), "certain"} <= {*CLASSES}
    assert unsure.classes == {*classes.split(), "uncertain"}


def test_both_spellings_of_the_low_accent():
    assert tone("*L") == tone("L*")


@pytest.mark.parametrize("label", ["", "?", "H", "H*??", "h*", "Haus", "H*%"])
def test_what_is_no_tone(label):
    assert tone(label) is None
