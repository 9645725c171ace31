import json

import pytest
from kit import grid, put, sphere

import tierwork

# Layout version 1, as a user would store it: every later release must read this text.
FIFTH = """\
version = 1
name = "fieldwork"
id = "{village}-{speaker}-{item}"
channels = ["mouth", "nose"]
encoding = "cp1250"
markup = "speechdat"

[fields]
item = '\\d+'
village = { pattern = '[a-z]+', case = "upper" }

[attributes]
language = { of = "village", values = { NORTH = "cs" } }

[roles]
words = "slova"

[[signals]]
match = "{village}/{speaker}_{item}.{channel}.sph"

[[annotations]]
match = "{village}/labels/{speaker}_{item}.grid"

[[tables]]
name = "people"
match = "people.csv"
speakers = { column = "code" }

[[tables]]
name = "glosses"
match = "glosses.tsv"
columns = ["item", "gloss"]
recordings = { column = "item", attribute = "item" }
tiers = ["gloss"]

[[lexica]]
name = "words"
match = "*.dic"
"""


def test_a_fifth_corpus_takes_a_toml_file_and_no_code(tmp_path):
    folder = tmp_path / "corpus"
    for channel in ("mouth", "nose"):
        sphere(folder / f"north/s7_01.{channel}.sph")
    grid(folder / "north/labels/s7_01.grid", {"slova": [(0, 0.4, "[fil]"), (0.4, 1, "*žába")]})
    put(folder / "people.csv", "code;sex\ns7;žena\n", "cp1250")
    put(folder / "glosses.tsv", "01\tfrog\n")
    put(folder / "main.dic", "žába\tzh aa b a\n", "cp1250")

    corpus = tierwork.open(folder, layout=put(tmp_path / "fieldwork.toml", FIFTH))
    info, recording = corpus.info(), corpus["NORTH-s7-01"]
    assert (info["layout"], info["left_out"], info["findings"]) == ("fieldwork", [], [])
    assert info["speakers"] == [{"id": "s7", "sex": "female"}]
    assert [signal.name for signal in recording.signals] == ["mouth", "nose"]
    assert recording.annotation.tier("gloss").labels == ("frog",)
    assert corpus.lexica["words"].lookup("žába") == ("zh aa b a",)

    corpus.export(tmp_path / "out", to="huggingface", channel="nose")
    row = json.loads((tmp_path / "out/metadata.jsonl").read_text())
    assert (row["text"], row["speaker"], row["language"]) == ("žába", "s7", "cs")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version = 1", "", "needs the line `version = 1`"),
        ("version = 1", "version = 2", "of version 1, not 2"),
        ("[roles]", "[roles", r"toml:15: .*not valid TOML"),
        ("words = ", "word = ", "unknown field `word`"),
        ("speechdat", "speechdata", "no markup 'speechdata'"),
        ("cp1250", "cp9999", "no encoding 'cp9999'"),
        ("'\\d+'", "'(\\d+'", "bad regular expression"),
        ("{speaker}_{item}.grid", "{speaker}.grid", r"the id needs \{item\}"),
        ("{speaker}_{item}.grid", "{speaker_{item}.grid", "neither a"),
        ('id = "{village}', 'id = "{village.__class__}', "only text and"),
        ('tiers = ["gloss"]', 'tiers = ["glos"]', "choose from item, gloss"),
    ],
)
def test_a_faulty_layout_names_its_fault(tmp_path, old, new, message):
    with pytest.raises(tierwork.ReadError, match=message):
        tierwork.open(tmp_path, layout=put(tmp_path / "mine.toml", FIFTH.replace(old, new)))


def test_an_unknown_layout_lists_the_shipped_ones(tmp_path):
    with pytest.raises(tierwork.UsageError, match="choose from bits-us"):
        tierwork.open(tmp_path, layout="bits")


def test_an_unknown_alphabet_is_refused_with_the_known_ones(tmp_path):
    text = 'version = 1\nname = "x"\nid = "{path}"\nalphabet = "sampa-dee"\n[[signals]]\nmatch = "{path}.wav"\n'
    with pytest.raises(tierwork.ReadError, match=r"mine\.toml.*alphabet.*sampa-dee.*sampa-de\b"):
        tierwork.open(tmp_path, layout=put(tmp_path / "mine.toml", text))
