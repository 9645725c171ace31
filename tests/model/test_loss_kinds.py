import re
from pathlib import Path
from typing import get_args

from tierwork.model.loss import Loss, Losses, LossKind


def test_the_manual_lists_every_kind_of_loss_and_no_other():
    page = (Path(__file__).parents[2] / "docs" / "reference/formats/README.md").read_text(encoding="utf-8")
    table = page.partition("## Kinds of loss")[2].partition("\n## ")[0]
    assert tuple(re.findall(r"^\| `(.+?)` \|", table, re.MULTILINE)) == get_args(LossKind)


def test_only_losses_with_a_count_are_collected():
    losses = Losses()
    losses.add("words", "order", 0, "items were sorted by time")
    losses.add("words", "names", True, "the tier was renamed")
    assert losses == [Loss("words", "names", 1, "the tier was renamed")]
    assert type(losses[0].count) is int
