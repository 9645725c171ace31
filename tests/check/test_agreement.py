import json
import random
from itertools import accumulate, pairwise

import pytest
from kit import grid, put, wav

from tierwork import diff
from tierwork.phonetics.stress import without_stress

PHONES = [f"{letter}{mark}" for letter in "abdefgiklmnoprstuvz" for mark in ("", ":")]


def compare(folder, old, new, **options):
    end = 1 + max(row[-2] for tiers in (old, new) for rows in tiers.values() for row in rows)
    return diff(grid(folder / "a.TextGrid", old, end), grid(folder / "b.TextGrid", new, end), **options)


def counts(tier):
    return tuple(tier["labels"][key] for key in ("same", "substituted", "deleted", "inserted"))


def rows(times, labels):
    return [(round(a, 4), round(b, 4), label) for (a, b), label in zip(pairwise(times), labels, strict=True)]


def edges(rng, number, shortest=0.06, longest=0.4):
    return list(accumulate((rng.uniform(shortest, longest) for _ in range(number)), initial=1))


def jittered(rng, times, most=0.015):
    return sorted(time + rng.uniform(-most, most) for time in times)


@pytest.mark.full
@pytest.mark.parametrize("seed", [*range(11), 119])
@pytest.mark.parametrize("kind", ["interval", "point"])
def test_kappa_is_that_of_scikit_learn(tmp_path, seed, kind):
    metrics = pytest.importorskip("sklearn.metrics")
    rng = random.Random(seed)
    labels, care = PHONES[: rng.choice([2, 3, 6, 30])], rng.choice([0, 0.5, 0.9])
    first = rng.choices(labels, k=150)
    second = [label if rng.random() < care else rng.choice(labels) for label in first]
    for n in range(5, 150, 9):
        rng.choice([first, second, first[:]])[n] = ""
    times = edges(rng, 150)
    sides = [rows(times, first), rows(jittered(rng, times), second)]
    if kind == "point":
        sides = [[(start, label) for start, _, label in side] for side in sides]
    [tier] = compare(tmp_path, {"code": sides[0]}, {"code": sides[1]}).agreement
    assert tier["labels"]["kappa"] == pytest.approx(metrics.cohen_kappa_score(first, second))
    assert counts(tier)[2:] == (second.count(""), first.count(""))
    assert tier["boundaries"]["within_ms"]["20"] == 1


def test_alternating_labels_that_never_agree(tmp_path):
    times = [n / 10 for n in range(101)]
    [tier] = compare(tmp_path, {"x": rows(times, "ab" * 50)}, {"x": rows(times, "ba" * 50)[:-1]}).agreement
    assert counts(tier) == (0, 99, 1, 0)


@pytest.mark.parametrize("seed", range(5))
def test_tokens_shorter_than_the_jitter(tmp_path, seed):
    rng = random.Random(seed)
    times, first, second = edges(rng, 100, 0.004, 0.03), rng.choices("ab", k=100), rng.choices("ab", k=100)
    [tier] = compare(tmp_path, {"x": rows(times, first)}, {"x": rows(jittered(rng, times, 0.01), second)}).agreement
    same = sum(a == b for a, b in zip(first, second, strict=True))
    assert counts(tier) == (same, 100 - same, 0, 0)


def test_splits_merges_and_neighbours_that_only_touch(tmp_path, run):
    old = [(1, 1.3, "a"), (1.3, 1.4, "b"), (1.4, 1.6, "a"), (1.6, 2, "b"), (3, 3.3, "a")]
    new = [(1, 1.4, "a"), (1.4, 1.6, "b"), (1.6, 1.9, "b"), (1.9, 2, "a"), (3.29, 3.6, "a")]
    [tier] = compare(tmp_path, {"x": old}, {"x": new}).agreement
    assert counts(tier) == (2, 1, 2, 2)
    assert "x: 4 items had no partner, 2 in OLD and 2 in NEW." in run("diff", "a.TextGrid", "b.TextGrid").out


@pytest.mark.parametrize("slipped", [range(61), range(20, 40), range(20, 23)])
def test_an_aligner_that_is_off_by_more_than_a_phone(tmp_path, slipped):
    rng = random.Random(1)
    labels, times = rng.choices(PHONES, k=60), edges(rng, 60, 0.05, 0.1)
    times = [time + 0.3 * (n > slipped[-1]) for n, time in enumerate(times)]
    late = [time + 0.25 * (n in slipped) for n, time in enumerate(times)]
    other = [*labels[:30], "x", *labels[31:]]
    [tier] = compare(tmp_path, {"phones": rows(times, labels)}, {"phones": rows(late, other)}).agreement
    assert counts(tier) == (59, 1, 0, 0)
    assert tier["boundaries"]["mean_ms"] == pytest.approx(250 * len(slipped) / 61, abs=0.1)


def test_a_release_whose_times_all_moved_has_no_other_labels(tmp_path):
    result = compare(tmp_path, {"words": rows([1, 2, 3], "ab")}, {"words": rows([2, 3, 4], "ab")})
    assert [change.what for change in result.changes] == ["boundary"] * 3


@pytest.fixture
def talk():
    """Two speakers' words, as two labellers placed them. They speak at once throughout."""
    rng = random.Random(2)
    said = [(edges(rng, 40, 0.15), rng.choices(["yes", "no", "well"], k=40)) for _ in range(2)]
    return [rows(*each) for each in said], [rows(jittered(rng, times), words) for times, words in said]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [(("Ann", "Bo"), ("x", "y")), (("Ann", "Bo"), ("ANN", "y")), (("spk_0", "spk_1"), ("spk_1", "spk_0"))],
)
def test_speakers_tiers_under_other_names(tmp_path, talk, ours, theirs):
    old = {f"{name} - words": words for name, words in zip(ours, talk[0], strict=True)}
    new = {f"{name} - words": words for name, words in zip(theirs[::-1], talk[1][::-1], strict=True)}
    for options in ({}, {"tier": "words"}):
        result = compare(tmp_path, old, new, **options)
        [tier] = result.agreement
        assert counts(tier) == (80, 0, 0, 0)
        assert {(each["old"], each["new"]) for each in tier["speakers"]} == set(zip(ours, theirs, strict=True))
        assert {change.what for change in result.changes} == {"boundary"}
        assert result.word_errors["errors"] == 0


@pytest.mark.parametrize("named", [True, False])
def test_speakers_tiers_against_one_tier(tmp_path, talk, named):
    wav(tmp_path / "corpus/a.wav")
    grid(tmp_path / "corpus/a.TextGrid", {"Ann - words": talk[0][0], "Bo - words": talk[0][1]}, 20)
    words = sorted((*row, f"NA lex s{n}" * named) for n, side in enumerate(talk[1]) for row in side)
    put(tmp_path / "other/a.ctm", "".join(f"a 1 {a} {b - a:.4f} {word} {who}\n" for a, b, word, who in words))
    for sides in (("corpus", "other"), ("other", "corpus"), ("corpus/a.TextGrid", "other/a.ctm")):
        result = diff(*(tmp_path / side for side in sides))
        [tier] = result.agreement
        assert counts(tier) == (80, 0, 0, 0)
        assert (result.word_errors["words"], result.word_errors["errors"]) == (80, 0)


def test_an_item_of_another_speaker_has_no_partner(tmp_path):
    text = "a 1 Ann 0 1 one\na 1 Bo 1 2 two\na 1 {} 2 3 three\n"
    result = diff(put(tmp_path / "old.stm", text.format("Ann")), put(tmp_path / "new.stm", text.format("Bo")))
    assert counts(result.agreement[0]) == (2, 0, 1, 1)
    assert [(change.what, change.old, change.new) for change in result.changes] == [("attribute", "Ann", "Bo")]


@pytest.mark.parametrize(
    ("marked", "bare"),
    [
        ("AH0,ey1,ER2_B,HH AH0 L OW1", "AH,ey,ER_B,HH AH L OW"),
        ("ˈa,ˌeɪ,həˈloʊ,a˥˩,ma³", "a,eɪ,həloʊ,a˥˩,ma³"),
        ("'2:,\"9,%a6,6,''E,g'u:t@n,Q|'a:|b", "2:,9,a6,6,E,gu:t@n,Q|a:|b"),
        ("ma1,ao1,er2,hao3", "ma1,ao1,er2,hao3"),
        ("H%,%H,L-H%,k',e_\"", "H%,%H,L-H%,k',e_\""),
    ],
)
def test_stress_marks(marked, bare):
    assert ",".join(without_stress(marked.split(",")).values()) == bare


def test_ignoring_case_and_stress(tmp_path, run):
    old = {"phones": rows([1, 2, 3, 4], ["W", "IH1", "R"]), "words": [(1, 4, "We're")]}
    new = {"phones": rows([1, 2, 3, 4], ["w", "IH", "R"]), "words": [(1, 4, "were")]}
    assert counts(compare(tmp_path, old, new).agreement[0])[0] == 1
    for flags, same in ((["--ignore-case"], 2), (["--ignore-stress"], 2), (["--ignore-case", "--ignore-stress"], 3)):
        phones, words = run("diff", "a.TextGrid", "b.TextGrid", *flags, "--json").json["agreement"]
        assert (counts(phones)[0], counts(words)[0]) == (same, 0)


def test_a_role_names_each_sides_tier(tmp_path, run):
    for side, name, word in (("old", "heard", "cat"), ("new", "guessed", "hat")):
        grid(tmp_path / side / "a.TextGrid", {name: [(0, 1, "the"), (1, 2, word)]}, 2)
    assert diff(tmp_path / "old", tmp_path / "new").word_errors is None
    roles = "--role", "words=heard", "--role", "words=guessed"
    assert json.loads(run("diff", "old", "new", *roles, "--json").out)["word_errors"]["wer"] == 0.5
    assert "herd" in run("diff", "old", "new", "--role", "words=herd", status=2).err


@pytest.mark.parametrize("new", ["new", "new/a.txt"])
def test_a_recognisers_plain_text_without_audio(tmp_path, new):
    grid(tmp_path / "old/a.TextGrid", {"words": [(0, 1, "the"), (1, 2, "cat")]}, 2)
    put(tmp_path / "new/a.txt", "The hat.")
    assert diff(tmp_path / "old", tmp_path / new).word_errors["wer"] == 0.5
