import pytest
from kit import wav

import tierwork
from tierwork.corpus.discovery.detect_layout import recognise
from tierwork.corpus.discovery.walk import File


@pytest.mark.parametrize("size", [999, 1000, 9999, 10_000, 50_000])
def test_the_layout_is_that_of_most_files_whatever_their_number(size):
    others = min(size // 3, 700)
    names = [f"A/{n}.wav" if n < others else f"DATA/US{10010000 + n}_0.wav" for n in range(size)]
    assert recognise([File(f"/disc/{name}", name, "/disc") for name in names]).name == "bits-us"


@pytest.mark.parametrize(
    ("names", "is_corpus"),
    [(["2024cl01"], False), (["0011DP01", "0011CL02"], False), (["US10010001_0", "US10010001_1"], True)],
)
def test_names_alone_make_no_corpus_of_a_sub_folder(tmp_path, names, is_corpus):
    for name in [*(f"anna/{n}" for n in range(9)), *(f"ben/{name}" for name in names)]:
        wav(tmp_path / f"{name}.wav", 0.1)
    assert ("FILE014" in str(tierwork.open(tmp_path).info())) == is_corpus
