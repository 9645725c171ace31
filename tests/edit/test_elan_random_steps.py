import random
from collections import Counter

import pytest
from elan_kit import draft_of, generated, judged, random_step, shown

import tierwork
from tierwork.base.errors import UsageError


def words(annotation):
    return Counter(word for tier in annotation.tiers if tier.name != "pos" for word in " ".join(tier.labels).split())


@pytest.mark.parametrize("seed", [*range(2), *(pytest.param(n, marks=pytest.mark.full) for n in range(2, 40))])
def test_every_step_that_is_taken_is_saved_by_elans_rules_and_can_be_undone(tmp_path, seed):
    rng, original = random.Random(seed), generated(seed).encode()
    draft, path = draft_of(tmp_path, original)
    taken, refusals = 0, []
    for _ in range(25):
        before = draft.annotation
        try:
            kind = random_step(draft, rng)
        except UsageError as refusal:
            assert draft.annotation == before
            refusals.append(str(refusal))
            continue
        taken += 1
        draft.save()
        assert {id: note[:3] for id, note in judged(path.read_bytes()).items()} == shown(draft.annotation)
        back = tierwork.open(tmp_path)["take"].annotation
        assert not back.findings
        for read, edited in zip(back.tiers, draft.annotation.tiers, strict=True):
            assert (read.labels, read.starts, read.ends) == (edited.labels, edited.starts, edited.ends)
        if kind not in ("relabel", "delete"):
            assert not words(before) - words(draft.annotation)
        assert b'TIME_VALUE="15000"' in path.read_bytes()
    assert taken > 5
    assert not [message for message in refusals if "does not allow" in message]  # Each cause has its own message.
    while draft.can_undo:
        draft.undo()
    draft.save()
    assert path.read_bytes() == original
