"""Parsing the TOML that users write."""

import re
import tomllib
from typing import Any

MAX_KEY_PARTS = 64
"""The parser's memory grows with the square of this."""

_DEEP_KEY = re.compile(rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{MAX_KEY_PARTS}}}""")


def parse_toml(text: str) -> dict[str, Any]:
    """The values in a TOML text. Raises `ValueError`, and nothing else, if it is not TOML or is
    nested too deeply.
    """
    if _DEEP_KEY.search(text):
        raise ValueError(f"a key may have {MAX_KEY_PARTS} parts at most")
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise ValueError("the values are nested too deeply") from None
