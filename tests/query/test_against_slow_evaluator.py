"""The fast search against a slow, obvious one, on generated corpora and queries. They share no code."""

import json
import operator
import random
import re
from itertools import pairwise, product

import pytest
from kit import grid, put, wav

import tierwork

LEVELS = "ABC"
LABELS = ["a", "b", "ab", "{", "?", "it's", "a|b"]
COMPARE = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, ">=": operator.ge}


class Recording:
    """Three levels of (start, end, label) in tenths of a second, and which item lies under which."""

    def __init__(self, rng, linked):
        self.items = {level: self._tiling(rng, size) for level, size in zip(LEVELS, (3, 7, 14), strict=True)}
        self.under = {}
        for upper, lower in product(LEVELS, repeat=2):
            pairs = product(enumerate(self.items[upper]), enumerate(self.items[lower]))
            within = {(m, n) for (m, top), (n, low) in pairs if top[0] <= low[0] and low[1] <= top[1]}
            self.under[upper, lower] = set() if linked else within
        if linked:  # Any links at all: shared children, orphans and crossings.
            for upper, lower in pairwise(LEVELS):
                tops, lows = range(len(self.items[upper])), range(len(self.items[lower]))
                self.under[upper, lower] = {
                    (m, n) for n in lows for m in rng.sample(tops, rng.randint(0, len(tops)))[:2]
                }
            self.under["A", "C"] = {
                (a, c) for a, b in self.under["A", "B"] for via, c in self.under["B", "C"] if b == via
            }

    @staticmethod
    def _tiling(rng, most):
        cuts = [0, *sorted(rng.sample(range(1, 20), rng.randint(0, most))), 20]
        return [(start, end, rng.choice(LABELS)) for start, end in pairwise(cuts)]

    def save_grid(self, path):
        grid(
            path, {name: [(a / 10, b / 10, label) for a, b, label in rows] for name, rows in self.items.items()}, end=2
        )

    def save_bundle(self, folder, name):
        def id(level, n):
            return 100 * LEVELS.index(level) + n + 1

        levels = []
        for level, rows in self.items.items():
            items = [{"id": id(level, n), "labels": [{"name": level, "value": row[2]}]} for n, row in enumerate(rows)]
            for item, (start, end, _) in zip(items, rows, strict=True) if level == "C" else ():
                item |= {"sampleStart": 800 * start, "sampleDur": 800 * (end - start) - 1}
            levels.append({"name": level, "type": "SEGMENT" if level == "C" else "ITEM", "items": items})
        links = [{"fromID": id(u, m), "toID": id(v, n)} for u, v in pairwise(LEVELS) for m, n in self.under[u, v]]
        bundle = {"name": name, "annotates": f"{name}.wav", "sampleRate": 8000, "levels": levels, "links": links}
        put(folder / f"s_ses/{name}_bndl/{name}_annot.json", json.dumps(bundle))
        wav(folder / f"s_ses/{name}_bndl/{name}.wav", 2)


def write_config(folder):
    levels = [
        {"name": n, "type": "SEGMENT" if n == "C" else "ITEM", "attributeDefinitions": [{"name": n, "type": "STRING"}]}
        for n in LEVELS
    ]
    links = [{"type": "MANY_TO_MANY", "superlevelName": u, "sublevelName": v} for u, v in pairwise(LEVELS)]
    config = {"name": "db", "mediafileExtension": "wav", "levelDefinitions": levels, "linkDefinitions": links}
    put(folder / "db_DBconfig.json", json.dumps(config))


def random_term(rng, level):
    """A term as its text, and a function that says whether an item of a recording meets it."""
    above, below = LEVELS[: LEVELS.index(level)], LEVELS[LEVELS.index(level) + 1 :]
    kind = rng.choice(["==", "==", "!=", "=~", "!~", *["position"] * bool(above), *["count"] * bool(below)])
    if kind == "position":
        upper, where, holds = rng.choice(above), rng.choice(["Start", "Medial", "End"]), rng.random() < 0.7

        def meets(recording, n):
            families = [sorted(c for p, c in recording.under[upper, level] if p == m) for m in range(20)]
            places = [(family[0] == n, family[-1] == n) for family in families if n in family]
            placed = any({"Start": a, "End": z, "Medial": not a and not z}[where] for a, z in places)
            return placed if holds else bool(places) and not placed

        return f"{where}({upper}, {level}) == {int(holds)}", meets
    if kind == "count":
        lower, sign, number = rng.choice(below), rng.choice(list(COMPARE)), rng.randint(0, 3)
        text = f"Num({level}, {lower}) {sign} {number}"
        return text, lambda r, n: COMPARE[sign](sum(m == n for m, _ in r.under[level, lower]), number)
    is_pattern = "~" in kind
    labels = rng.sample(["a", "^a$", "b$", ".*", r"\?"] if is_pattern else LABELS, rng.randint(1, 3))
    text = " | ".join("'{}'".format(x.replace("'", "''")) if re.search(r"['|^]", x) else x for x in labels)

    def meets(recording, n):
        label = recording.items[level][n][2]
        return any(re.search(x, label) if is_pattern else x == label for x in labels) == (kind[0] == "=")

    return f"{level} {kind} {text}", meets


def random_query(rng, level, depth, marks):
    """A query as its text, and a function from a recording to its matches: (items, marked items)."""
    if depth == 0 or rng.random() < 0.2:
        terms = [random_term(rng, level) for _ in range(rng.randint(1, 2))]
        marked = not marks and "(" not in terms[0][0] and rng.random() < 0.25
        marks += [level] * marked

        def items(recording):
            met = [n for n in range(len(recording.items[level])) if all(meets(recording, n) for _, meets in terms)]
            return [((n,), {n} if marked else set()) for n in met]

        return "#" * marked + " & ".join(text for text, _ in terms), items
    other = level if rng.random() < 0.5 else rng.choice(LEVELS.replace(level, ""))
    (one, left), (two, right) = (random_query(rng, side, depth - 1, marks) for side in (level, other))

    def sequences(recording):
        pairs = product(left(recording), right(recording))
        return [(a + b, x | y) for (a, x), (b, y) in pairs if a[-1] + 1 == b[0]]

    def dominances(recording):
        def holds(upper, tops, lower, lows):
            return all(any((m, n) in recording.under[upper, lower] for m in tops) for n in lows)

        pairs = product(left(recording), right(recording))
        return [(a, x | y) for (a, x), (b, y) in pairs if holds(level, a, other, b) or holds(other, b, level, a)]

    return (f"[{one} -> {two}]", sequences) if other == level else (f"[{one} ^ {two}]", dominances)


@pytest.mark.parametrize("linked", [False, True], ids=["by time", "by links"])
@pytest.mark.parametrize("seed", range(4))
def test_both_find_the_same(tmp_path, seed, linked):
    rng = random.Random(seed)
    recordings = {f"r{n}": Recording(rng, linked) for n in range(6)}
    for name, recording in recordings.items():
        recording.save_bundle(tmp_path, name) if linked else recording.save_grid(tmp_path / f"{name}.TextGrid")
    if linked:
        write_config(tmp_path)
    corpus, fruitful = tierwork.open(tmp_path), 0
    for _ in range(120):
        level, marks = rng.choice(LEVELS), []
        query, matches = random_query(rng, level, rng.randint(0, 3), marks)
        expected = []
        for name, recording in recordings.items():
            found = matches(recording)
            spans = {(n,) for _, marked in found for n in marked} if marks else {items for items, _ in found}
            rows = recording.items[marks[0] if marks else level]
            expected += [(name, span[0] + 1, "->".join(rows[n][2] for n in span)) for span in sorted(spans)]
        hits = corpus.find(query).table.select("recording", "id", "label").iter_rows()
        got = [(name.removeprefix("s/"), int(id.split(":")[-1].split("-")[0]), label) for name, id, label in hits]
        assert got == expected, query
        fruitful += bool(expected)
    assert fruitful > 40


@pytest.mark.parametrize("form", ["{level}@{speaker}", "{speaker} - {level}", "{speaker}.{level}"])
def test_a_pattern_finds_what_each_speakers_tiers_give_alone(tmp_path, form):
    """All speak at once, so any link by time from one speaker to another would add hits."""
    rng = random.Random(form)
    casts = {"r0": ["Ann", "Bo"], "r1": ["Bo"], "r2": ["Ann", "Bo", "Cy"]}
    parts = {(name, speaker): Recording(rng, linked=False) for name, cast in casts.items() for speaker in cast}
    for name, cast in casts.items():
        tiers = {
            form.format(level=level, speaker=speaker): [(a / 10, b / 10, label) for a, b, label in rows]
            for speaker in reversed(cast)
            for level, rows in parts[name, speaker].items.items()
        }
        grid(tmp_path / f"{name}.TextGrid", tiers, end=2)
    corpus, fruitful = tierwork.open(tmp_path), 0
    for _ in range(80):
        level, marks = rng.choice(LEVELS), []
        query, matches = random_query(rng, level, rng.randint(0, 3), marks)
        query = re.sub(rf"\b[{LEVELS}]\b", form.format(level=r"\g<0>", speaker="*"), query)
        expected = []
        for (name, speaker), part in parts.items():
            found = matches(part)
            spans = {(n,) for _, marked in found for n in marked} if marks else {items for items, _ in found}
            tier = form.format(level=marks[0] if marks else level, speaker=speaker)
            for span in sorted(spans):
                last = f"-{span[-1] + 1}" if len(span) > 1 else ""
                expected.append((f"{name}:{tier}:{span[0] + 1}{last}", tier))
        assert corpus.find(query).table.select("id", "tier").rows() == expected, query
        fruitful += bool(expected)
    assert fruitful > 25
