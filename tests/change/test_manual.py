"""The pages on changing a corpus run as they are written."""

from pathlib import Path
from xml.etree import ElementTree

import pytest
import soundfile

import tierwork


def hierarchy(path):
    """Each tier's name and its parent's, without the speaker, and its number of items."""
    tiers = ElementTree.parse(path).getroot().iter("TIER")
    return [(t.get("TIER_ID").split("@")[0], t.get("PARENT_REF", "").split("@")[0], len(t)) for t in tiers]


def test_the_tutorial_on_a_glossed_corpus(manual, texts):
    original = Path(texts).read_text("utf-8")
    first, *_, last = manual("tutorials/glossed-corpus.md")
    assert Path(texts).read_text("utf-8") == original.replace("go-PST", "go-PFV")
    assert [sum("ni-ka" in line for line in each.out.splitlines()) for each in (first, last)] == [2, 2]
    (copy,) = Path("public").rglob("*.eaf")
    assert hierarchy(copy) == hierarchy(texts)
    assert not [name for name in ("Maria", "Mary", "Lomé", "Kofi", "Field", "KM") if name in copy.read_text("utf-8")]
    samples, rate = soundfile.read(copy.with_suffix(".wav"))
    assert (samples[: 4 * rate].any(), samples[5 * rate :].all()) == (False, True)


@pytest.mark.full
def test_the_guide(manual):
    manual("guides/changing.md")
    assert len(tierwork.open("tierwork-demo/corpora/bits-us", overlay="corrected").find("words == Waldhonig")) > 0
    written = [path.read_bytes() for path in Path("public").rglob("*") if path.is_file()]
    assert (any(b"[redacted]" in data for data in written), any(b"Honig" in data for data in written)) == (True, False)
