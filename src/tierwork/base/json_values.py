"""The type of the plain values that commands print as JSON, and that servers send."""

from typing import Any

Json = dict[str, Any]
