import csv
import io
import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tierwork.base.errors import ReadError
from tierwork.formats.lexicon import read_lexicon
from tierwork.formats.source import Source
from tierwork.formats.tables import read_table
from tierwork.formats.tables.wordlist import read_list

SENTENCES = {
    "columns": ["id", "sampa", "prompt", "words"],
    "separator": ";",
    "free": "prompt",
    "key": re.compile(r"\d+"),
}
PEOPLE = {"columns": ["id", "sex", "age", "fl"], "separator": "\t", "required": 2, "key": re.compile(r"S\d+")}
PAIRS = {"columns": ["written", "spoken"], "separator": "\t"}
TWO_PEOPLE = ({"id": "S1", "sex": "W", "age": "40", "fl": "ENG, FR"}, {"id": "S2", "sex": "M", "fl": "EL"})


def read(text, **options):
    return read_table(Source("t.tbl", text.encode()), **options)


def values(table):
    return [list(row.values()) for row in table]


def faults(table):
    return [(finding.code, finding.line) for finding in table.findings]


HEADED = [
    "ID\tSex\tAge\tFL\nS1\tW\t40\tENG, FR\nS2\tM\t\tEL\n",
    "# id \t SEX\tAge\tFL\t\r\n\r\nS1 \t W\t40\tENG, FR\t\r\nS2\tM\t\tEL\t\r\n\t\t\t\t\r\n",
    "\ufeffsep=;\nID;Sex;Age;FL\nS1;W;40;ENG, FR\n;;;\nS2;M;;EL",
    'Our speakers, 2005,,\n,,,\nID,Sex,Age,FL\nS1,W,40,"ENG, FR"\n# left in May\nS2,M,,EL\n',
    'Exported:,2020-01-01\nProject,Voices\n\nID,Sex,Age,FL\nS1, W, 40, "ENG, FR"\nS2, M, , EL\n',
    '"ID","Sex","Age","FL"\n"S1","W",40,"ENG, FR"\n"S2","M",,"EL"\n',
    'ID\tSex\tAge\tFL\nS1\tW\t40\t"ENG, FR"\nS2\tM\t\tEL\n',
    "FL;Age;Sex;ID\nENG, FR;40;W;S1\nEL;;M;S2\n",
    ";ID;Sex;Age;FL\n;S1;W;40;ENG, FR\n;S2;M;;EL\n",
    "ID  Sex  Age  FL\n--  ---  ---  --\nS1  W    40   ENG, FR\nS2  M         EL\n",
    "Who;;Facts;\nID;Sex;Age;FL\nS1;W;40;ENG, FR\nID;Sex;Age;FL\nS2;M;;EL\n",
]


@pytest.mark.parametrize("options", [PEOPLE, {}], ids=["declared", "own"])
@pytest.mark.parametrize("text", HEADED)
def test_a_table_reads_the_same_however_it_was_saved(text, options):
    table = read(text, **options)
    assert (table.rows, table.findings) == (TWO_PEOPLE, ())


@pytest.mark.parametrize("top", ["", "Speakers\n\n", "# a comment\n", "Speaker ID\tGender\tAge\tFL\n"])
def test_declared_columns_need_no_header(top):
    table = read(top + "S1\tW\t40\tENG, FR\nS2\tM\t\tEL\n", **PEOPLE)
    assert (table.rows, table.findings, table.source) == (TWO_PEOPLE, (), "t.tbl")


def test_an_unknown_header_is_noted():
    table = read("Nr\tGeschlecht\tAlter\tSprachen\nS1\tW\n", **PEOPLE)
    assert (values(table), faults(table)) == ([["S1", "W"]], [("TAB003", 1)])


def test_a_header_adds_columns():
    assert read("ID\tHome Town\tSex\nS1\tBrno\tW\n", **PEOPLE).rows == ({"id": "S1", "home town": "Brno", "sex": "W"},)


def test_columns_without_a_name_of_their_own_are_kept():
    table = read("id,town,town\ns1,Brno,Kiel\n")
    assert (table.columns, faults(table)) == (("id", "town", "column 3"), [("TAB002", 1)])
    table = read("1;a;b;c;x\n2;a;b;c;x\n3;a;b;c;x\n", **SENTENCES)
    assert (table.rows[0]["prompt"], table.rows[0]["column 5"], faults(table)) == ("b", "x", [("TAB002", 1)])


@pytest.mark.parametrize(
    "prompts",
    [
        ['"Ja", sagt sie.', "Nein."],
        ['"Ja."', "Nein."],
        ['"Komm her', 'sagt sie"'],
        ['"Komm; geh"', '"Ja" oder "Nein"'],
        ["Eins; zwei;drei", '5" breit'],
    ],
)
def test_an_archives_quotes_and_separators_stay(prompts):
    rows = [[str(n), "j'a:", prompt, "ja"] for n, prompt in enumerate(prompts)]
    table = read("\n".join(map(";".join, rows)), **SENTENCES)
    assert (values(table), table.findings) == (rows, ())


def test_a_quoted_cell_may_span_lines():
    table = read('id,note,age\ns1,"calm,\nlow",40\ns2,,41\n')
    assert (values(table), table.lines) == ([["s1", "calm,\nlow", "40"], ["s2", "41"]], (2, 4))


def test_bad_rows_are_reported_and_the_rest_is_read():
    table = read("Sl1\tW\nS2\tM\nS3\nS4\tM\t1\t2\t3\nnobody\tW\nS6\tW\n", **PEOPLE)
    assert values(table) == [["S2", "M"], ["S6", "W"]]
    assert faults(table) == [("TAB001", line) for line in (1, 3, 4, 5)]


@pytest.mark.parametrize(
    "text",
    [
        "z. B.\tzum Beispiel\n#\tNummer\n1,5\teins fünf\n",
        "z. B.\t\tzum Beispiel\n#\t\t\tNummer\n1,5\teins fünf\n",
        "# signs\nz. B.;zum Beispiel;\n#;Nummer;\n1,5;eins fünf;\n",
        'z. B.,zum Beispiel\n#,Nummer\n"1,5",eins fünf\n',
        "z. B.  zum Beispiel\n#      Nummer\n1,5    eins fünf\n",
    ],
)
def test_cells_may_hold_blanks_and_signs(text):
    table = read(text, **PAIRS)
    assert (values(table), table.findings) == ([["z. B.", "zum Beispiel"], ["#", "Nummer"], ["1,5", "eins fünf"]], ())


def test_totals_and_units_are_not_rows():
    table = read("id,age,size\n,years,cm\ns1,40,170\nTotal,40,170\n")
    assert (values(table), faults(table)) == ([["s1", "40", "170"]], [("TAB003", 2), ("TAB003", 4)])


@pytest.mark.parametrize("text", ["name,town\nanna,Brno\nbert,Kiel\n", "name town\nanna Brno\nbert Kiel\n"])
def test_a_table_of_words_alone_starts_with_its_header(text):
    assert read(text).rows == ({"name": "anna", "town": "Brno"}, {"name": "bert", "town": "Kiel"})


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("PK\x03\x04\x14\x00", {}, "save it as CSV"),
        ("\x01\x02\x03" * 9, {}, "save it as CSV"),
        ("\n \n", PEOPLE, "empty"),
        ("s1,Brno\ns2,Kiel\n", {}, "no header"),
        ("anna,f\nbert,m\n", {}, "no header"),
        ("W\tS1\nM\tS2\n", PEOPLE, "in this order"),
        ("Age\tSex\n40\tW\n", PEOPLE, "no column 'id'"),
    ],
)
def test_what_is_no_such_table_is_refused(text, options, cause):
    with pytest.raises(ReadError, match=cause):
        read(text, **options)


@given(
    st.lists(st.lists(st.text('ab ";,ü', max_size=6).map(str.strip), min_size=3, max_size=3), min_size=1, max_size=6),
    st.sampled_from("\t;,"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_the_csv_module_writes_comes_back(cells, separator, quoting):
    rows = [[str(n), *row] for n, row in enumerate(cells)]
    out = io.StringIO()
    csv.writer(out, delimiter=separator, quoting=quoting).writerows(rows)
    assert values(read(out.getvalue(), **SENTENCES)) == [list(filter(None, row)) for row in rows]


@given(st.lists(st.sampled_from([*'\t\n\n;,"# a1\xa0', "  ", "id", "sex", "S1", "word", "ipa", "sep="])).map("".join))
def test_any_text_is_read_or_refused(text):
    for options in (SENTENCES, PEOPLE, PAIRS, {}):
        with suppress(ReadError):
            table = read(text, **options)
            assert len(table.lines) == len(table)
            assert all(set(row) <= set(table.columns) for row in table)
    with suppress(ReadError):
        assert all(row["entry"] for row in read_list(Source("t", text.encode())))
    with suppress(ReadError):
        assert all(entry.word and entry.pronunciation for entry in read_lexicon(Source("t", text.encode())))


@pytest.mark.parametrize(
    "text",
    [
        "Unnamed: 0,id,sex\n0,7,F\n1,12,M\n",
        '"...1","id","sex"\n1,7,"F"\n2,12,"M"\n',
        '"id"\t"sex"\n"1"\t7\t"F"\n"2"\t12\t"M"\n',
        '"id" "sex"\n"1" 7 "F"\n"2" 12 "M"\n',
        "id,sex\n7,F,\n12,M,\n",
    ],
)
def test_row_numbers_from_pandas_and_r_shift_no_column(text):
    table = read(text)
    assert ([(row["id"], row["sex"]) for row in table], faults(table)) == ([("7", "F"), ("12", "M")], [])


@pytest.mark.parametrize("separator", [" ", "\t", ","])
def test_r_s_quoted_row_names_are_the_first_column(separator):
    text = '"sex" "age"\n"Ann" "F" 31\n"Bo" "M" 40\n'.replace(" ", separator)
    table = read_table(Source("speakers.txt", text.encode()))
    assert [list(row.values()) for row in table.rows] == [["Ann", "F", "31"], ["Bo", "M", "40"]]
    assert (table.columns[1:], table.findings) == (("sex", "age"), ())


@pytest.mark.parametrize("separator", [" ", "\t", ","])
def test_r_s_unquoted_row_names_are_told_from_a_header_that_lacks_its_last_cell(separator):
    def table(header):
        return read_table(Source("speakers.txt", f"{header}\nAnn F 31\nBo M NA\n".replace(" ", separator).encode()))

    assert [row["sex"] for row in table("sex age").rows] == ["F", "M"]
    assert faults(table("speaker sex")) == [("TAB001", 2), ("TAB001", 3)]


def test_r_s_row_names_are_found_where_a_separator_ends_each_line():
    table = read_table(Source("speakers.txt", b"sex,age,\nAnn,F,31,\nBo,M,58,\n"))
    assert [(row["sex"], row["age"]) for row in table.rows] == [("F", "31"), ("M", "58")]
