"""The optional extras, whose packages are imported on first use."""

from importlib.util import find_spec

from tierwork.base.errors import TierworkError


def require(module: str, extra: str, job: str) -> None:
    """Raise an error that names the `extra` which brings `module`, unless that is installed."""
    if find_spec(module) is None:
        raise TierworkError(f"{job} needs the optional extra '{extra}': pip install 'tierwork[{extra}]'")
