import pytest
from kit import bits, put

import tierwork


@pytest.mark.parametrize(
    ("option", "text"),
    [
        ("model", '{"version": 1, "x": ' + "[" * 5000),
        ("reductions", "a = " + "[" * 5000),
        ("reductions", "version = " + "1" * 5000),
    ],
    ids=["deep model", "deep rules", "long number"],
)
def test_a_damaged_model_or_file_of_rules_is_a_clear_error(tmp_path, option, text):
    bits(tmp_path / "disc")
    with pytest.raises(tierwork.TierworkError, match=r"damaged\.file"):
        tierwork.open(tmp_path / "disc").align(tmp_path / "out", **{option: put(tmp_path / "damaged.file", text)})
