import pytest

from tierwork.formats.source import Source
from tierwork.formats.tables.wordlist import read_list

SIGNS = ["[fil]", "**", '"', "#", ";", ",", "<p:>", "a:", "-", "airport", "word"]


def read(text, *columns):
    return read_list(Source("list.txt", text.encode()), columns=columns)


@pytest.mark.parametrize("form", ["{}", " {} ", "{}\t", "{}\t12", "{} 12", "{:10}a remark"])
@pytest.mark.parametrize("top", ["", "# all of them\n", "Word\tCount\n"])
def test_any_sign_is_an_entry(top, form):
    table = read(top + "\n".join(map(form.format, SIGNS)), "word")
    assert ([row["word"] for row in table], table.findings) == (SIGNS, ())


def test_a_spreadsheets_quotes_are_removed():
    table = read('a;1\n"""";2\n";";3\n', "symbol")
    assert [tuple(row.values()) for row in table] == [("a", "1"), ('"', "2"), (";", "3")]
    assert table.columns == ("symbol", "column 2")


def test_a_title_is_noted_and_an_entry_may_hold_a_blank():
    table = read("German words\n\nBahnhof\nBad Tölz\nStraße\n", "word")
    assert [row["word"] for row in table] == ["Bahnhof", "Bad Tölz", "Straße"]
    assert [(finding.code, finding.line) for finding in table.findings] == [("TAB003", 1)]


@pytest.mark.parametrize("gap", ["\t", " ", "    "])
def test_prose_around_a_table_of_symbols_is_passed_over(gap):
    rows = [("a:", "Tat, Bahn"), ("OY", "neu"), ('"', "secondary stress"), ("p", "Pein")]
    lines = [gap.join(row) for row in rows]
    text = "\n".join(["Extended SAMPA", "=====", "", "Vowels:", *lines[:2], "The rest are not vowels.", *lines[2:]])
    table = read(text, "symbol", "description")
    assert ([tuple(row.values()) for row in table], table.findings) == (rows, ())


@pytest.mark.parametrize("name", ["cmudict/cmudict.symbols", "cmudict/cmudict.phones", "an4/an4.phone"])
def test_real_inventories(samples, name):
    path = samples / "lexicon" / name
    expected = [line.split()[0] for line in path.read_text().splitlines()]
    assert [row["entry"] for row in read_list(Source.open(path))] == expected
