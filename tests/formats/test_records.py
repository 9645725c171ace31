import pytest

from tierwork.base.errors import ReadError
from tierwork.formats.source import Source
from tierwork.formats.tables.xml_rows import read_records


def read(text):
    return read_records(Source("list.xml", text.encode()))


@pytest.mark.parametrize("tag", ["sentence", "zeile"])
@pytest.mark.parametrize(
    "frame",
    [
        "<all>{}{}{}</all>",
        "<all xmlns='urn:x'><header><by>a</by><by>b</by></header><body><list>{}{}{}</list></body></all>",
        "<all><about><p>a</p><p>b</p></about><part id='1'>{}{}</part><part id='2'>{}</part></all>",
    ],
)
@pytest.mark.parametrize("number", ["id", "Nr", "sent_no"])
def test_the_repeated_element_gives_the_rows(frame, tag, number):
    words = "<word pos='ART'>das</word><word>Tor</word>"
    table = read(frame.format(*(f"<{tag} {number}='{n}'>{words}</{tag}>" for n in "123")))
    assert table.rows == tuple({"id": n, "word.pos": "ART _", "word": "das Tor"} for n in "123")
    assert table.findings == ()


def test_values_stay_with_their_words():
    table = read("""<all>
        <s><num>7</num><text lang="de">In Bad Tölz</text>
          <phrase tone="%"><w><orth>In</orth></w><w><orth>Bad Tölz</orth><accent>H*L</accent></w></phrase></s>
        <s><num>8</num><phrase><w><orth>Ja</orth></w></phrase></s></all>""")
    first = {"text.lang": "de", "text": "In Bad Tölz", "phrase.tone": "%", "w.orth": "In Bad_Tölz", "w.accent": "_ H*L"}
    assert (table.rows, table.lines) == (({"id": "7", **first}, {"id": "8", "w.orth": "Ja"}), (2, 4))


def test_own_text_includes_what_is_marked_inside_it():
    (row,) = read("<all><s id='1'>Das <accent>Tor</accent> ist zu.</s></all>")
    assert row == {"id": "1", "text": "Das Tor ist zu.", "accent": "Tor"}


@pytest.mark.parametrize(("first", "line"), [("<s>a</s>", 1), ("<s id='1'>a</s>", 2)])
def test_a_missing_number_is_reported(first, line):
    table = read(f"<all>{first}\n<s>b</s></all>")
    assert (len(table), [(finding.code, finding.line) for finding in table.findings]) == (2, [("TAB004", line)])


@pytest.mark.parametrize("text", ["<all/>", "1;2;3"])
def test_a_file_without_records_is_refused(text):
    with pytest.raises(ReadError):
        read(text)


def test_too_many_columns_are_refused():
    with pytest.raises(ReadError, match="500 columns"):
        read("<all>" + "".join(f"<s a{n}='x'/>" for n in range(501)) + "</all>")
