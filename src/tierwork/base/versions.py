"""Short hashes that name a version of what a web page shows. They mean the same after a restart of the server."""

import marshal
from hashlib import blake2b
from typing import Any

_BY_VALUE = 2
"""The last version of `marshal` that gives equal values equal bytes, whichever objects hold them."""


def digest(*values: Any) -> str:
    """A short hash of some texts, numbers, bytes, or lists of those."""
    return blake2b(marshal.dumps(values, _BY_VALUE), digest_size=8).hexdigest()
