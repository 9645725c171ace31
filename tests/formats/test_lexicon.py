import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tierwork.base.errors import ReadError
from tierwork.formats.lexicon import read_lexicon
from tierwork.formats.source import Source

SPACED = [("+mluvit", "m l u v i t"), ("do<fragment>", "d o"), ("led", "l e t"), ("led", "l e d"), ("led", "l e t")]
BARRED = [("3", "d|r|'aI"), ("#", "r|'aU|t|@"), ("Ei", "'aI"), ("da", "d|a:")]
JOINED = [("**", "usb"), ("[fil]", "QE:"), ("Abfahrt", "'apf\"a:6t"), ("Idee", "\"id'e:"), ("Ion", "\"i'o:n")]


def read(text):
    return read_lexicon(Source("words.lex", text.encode()))


def pairs(lexicon):
    return [(entry.word, entry.pronunciation) for entry in lexicon]


def faults(lexicon):
    return [(finding.code, finding.line) for finding in lexicon.findings]


@pytest.mark.parametrize("entries", [SPACED, BARRED, JOINED])
@pytest.mark.parametrize("gap", ["\t", " \t   ", "\t\t", " ", "      ", ";", ", "])
@pytest.mark.parametrize("top", ["", "# written in March\n", ";;; some comment\n", "Word{}Pronunciation\n"])
def test_a_lexicon_reads_the_same_however_it_was_saved(entries, gap, top):
    lexicon = read(top.format(gap) + "\r\n".join(map(gap.join, entries)))
    assert (pairs(lexicon), lexicon.findings) == (entries, ())


@pytest.mark.parametrize("entries", [SPACED, BARRED, JOINED])
@pytest.mark.parametrize("gap", ["\t", " ", ";"])
def test_a_title_is_noted(entries, gap):
    lexicon = read("Spoken words\n\n" + "\n".join(map(gap.join, entries)))
    assert (pairs(lexicon), faults(lexicon)) == (entries, [("LEX002", 1)])


def test_tabs_and_blanks_may_alternate():
    lexicon = read("Nový Bor\tn o v ii b o r\nden     d e n\nden\t    d e nj\nnoc\tn o c\n")
    assert pairs(lexicon) == [("Nový Bor", "n o v ii b o r"), ("den", "d e n"), ("den", "d e nj"), ("noc", "n o c")]


def test_a_filler_at_the_top_is_no_title():
    assert read("<unk> NOISE\nno N OW\ngo G OW\nso S OW\n").lookup("<unk>") == ("NOISE",)


def test_half_entries_are_reported():
    lexicon = read("den\nnoc\tn o c\nNová Paka\t\n\td e n\nStará Boleslav\nles\tl e s\npes\tp e s\nves\tv e s\n")
    assert [entry.word for entry in lexicon] == ["noc", "les", "pes", "ves"]
    assert faults(lexicon) == [("LEX001", line) for line in (1, 3, 4, 5)]


def test_a_header_orders_the_columns_and_names_attributes():
    (entry,) = read("SAMPA;Count;Word\nd e n;12;den\n")
    assert (entry.word, entry.pronunciation, entry.attrs, entry.line) == ("den", "d e n", {"count": "12"}, 2)


def test_further_columns_give_a_warning():
    assert faults(read("den\td\te\tn\n")) == [("LEX003", 1)]


@pytest.mark.parametrize(
    "said", [("d e n", "n o c"), ("d|'e|n", "n|'o|c"), ("de:n", "nO:ts"), ("dɛn", "nɔts"), ("d'En", "n'Ots")]
)
def test_reversed_columns_are_turned_round_with_a_warning(said):
    lexicon = read(f"{said[0]}\tden\n{said[1]}\tnoc\n")
    assert (pairs(lexicon), faults(lexicon)) == ([("den", said[0]), ("noc", said[1])], [("LEX003", 1)])


def test_words_with_apostrophes_are_not_taken_for_phones():
    entries = [("l'eau", "l o"), ("d'or", "d O R"), ("l'an", "la~")]
    lexicon = read("\n".join(map("\t".join, entries)))
    assert (pairs(lexicon), lexicon.findings) == (entries, ())


def test_variant_numbers_probabilities_and_comments_are_attributes():
    lexicon = read("a 0.9 AH\na(2) EY # letter\nb(2) B IY\nBahnhof b a: n # h o: f\n")
    assert pairs(lexicon) == [("a", "AH"), ("a", "EY"), ("b(2)", "B IY"), ("Bahnhof", "b a: n # h o: f")]
    assert [entry.attrs for entry in lexicon] == [{"probability": "0.9"}, {"variant": "2", "comment": "letter"}, {}, {}]


def test_a_word_list_is_refused():
    with pytest.raises(ReadError, match="no line has a word and its pronunciation"):
        read("den\nnoc\n")


@given(
    st.lists(st.tuples(st.from_regex(r"[a-cč+*<\[3]{1,5}", fullmatch=True), st.text("ab\"'|", min_size=1)), min_size=1),
    st.sampled_from("\t;,"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_the_csv_module_writes_comes_back(entries, separator, quoting):
    out = io.StringIO()
    csv.writer(out, delimiter=separator, quoting=quoting).writerows(entries)
    assert pairs(read(out.getvalue())) == entries


@pytest.mark.full
@pytest.mark.parametrize(
    "name",
    ["lexicon/wikipron/ces_latn_narrow.tsv", "lexicon/wikipron/deu_latn_broad.tsv", "speech/timit/lexicon.txt"],
)
def test_real_lexica_with_tabs(samples, name):
    lexicon = read_lexicon(Source.open(samples / name))
    expected = [tuple(line.split("\t")) for line in (samples / name).read_text("utf-8").splitlines()]
    assert (pairs(lexicon), lexicon.findings) == (expected, ())


def test_cmudict(samples):
    lexicon = read_lexicon(Source.open(samples / "lexicon/cmudict/cmudict-excerpt.dict"))
    phones = set((samples / "lexicon/cmudict/cmudict.symbols").read_text().split())
    assert (len(lexicon), lexicon.findings) == (9649, ())
    assert {phone for entry in lexicon for phone in entry.pronunciation.split()} <= phones
