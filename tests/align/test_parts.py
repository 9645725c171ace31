from itertools import product
from pathlib import Path

import numpy as np
import pytest
from kit import grid, put

import tierwork
from tierwork.align.boundaries.labels import Boundary, boundaries, matching_time, read_labels
from tierwork.align.hmm.graph import word_graph
from tierwork.align.reductions import load_reductions, reduced
from tierwork.align.script import NOISE, ScriptWord, Variant
from tierwork.corpus.opened import open_corpus
from tierwork.lexicon.pronouncer import pronouncer_for
from tierwork.phonetics.markup import Token


@pytest.mark.parametrize("seed", range(4))
def test_both_searches_agree_with_trying_every_path(seed):
    words = [ScriptWord(Token("w", "word"), (Variant(NOISE, ("a", "b"), 0.7), Variant(NOISE, ("b",), 0.3)))]
    graph = word_graph(words, {"": [0], "a": [1], "b": [2]}.__getitem__)
    scores = -3 * np.random.default_rng(seed).random((5, 3))
    arcs = dict(zip(zip(graph.sources, graph.targets, strict=True), graph.weights, strict=True))
    paths = {
        path: np.prod([arcs[arc] for arc in steps]) * np.exp(scores[range(5), graph.columns[[*path]]].sum())
        for path in product(range(len(graph.columns)), repeat=5)
        if {*(steps := list(zip((0, *path), path, strict=False)))} <= arcs.keys() and not graph.needs[path[-1]]
    }
    shares = np.zeros((5, len(graph.columns)))
    for path, weight in paths.items():
        shares[range(5), path] += weight / sum(paths.values())
    assert graph.shares(scores) == pytest.approx(shares, abs=1e-6)
    assert graph.best_steps(scores).tolist() == graph.step_of[[*max(paths, key=paths.get)]].tolist()


def test_closures_join_their_releases_and_boundaries_pair_by_kind(tmp_path):
    labels = ["h#", "tcl", "t", "ix", "pau", "s"]
    grid(tmp_path / "a.TextGrid", {"phones": [(n / 10, (n + 1) / 10, label) for n, label in enumerate(labels)]})
    (read,) = read_labels(open_corpus([tmp_path]).reader("a"), "arpabet")
    corrected = list(boundaries(read))
    assert [each.time for each in corrected] == [0.1, 0.3, 0.4, 0.5, 0.6]
    assert matching_time(Boundary(0.355, "d", "ɪ"), corrected) == 0.3
    assert matching_time(Boundary(0.3, "m", "ɪ"), corrected) is None
    assert matching_time(Boundary(0.2, "t", "ɪ"), corrected) is None


def forms(text, rules="de", language="de"):
    pronouncer = pronouncer_for(None, (), language, alphabet="sampa-de")
    return {" ".join(form.phones) for form, _ in reduced(pronouncer.read(text), load_reductions(rules), pronouncer)}


def test_german_reductions():
    assert forms("h 'a: b @ n") >= {"h a: b m", "h a: b n", "h a: m"}
    assert forms("z 'a: g @ n") >= {"z a: g N", "z a: N"}
    assert forms("Q 'I s t") == {"I s t", "Q I s", "I s"}
    assert forms("f 'Y n f") == {"f Y m f"}
    assert forms("j 'a:") == forms("h 'a: b @ n", language="en") == set()


def test_rules_of_ones_own(tmp_path):
    assert forms("t 'a: k t", Path(__file__).parents[1] / "stored/aligner-rules-1.toml") == {"t a: k"}
    for text, message in (
        ("version = 2\nrules = []", "version 1"),
        ('version = 1\nrules = [{phones = "tt t9", become = ""}]', "rule 1"),
    ):
        with pytest.raises(tierwork.UsageError, match=message):
            load_reductions(put(tmp_path / "rules.toml", text))
    with pytest.raises(tierwork.UsageError, match="choose from de"):
        load_reductions("xx")
