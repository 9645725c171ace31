"""Acoustic measurements of hits through Praat, and plots of them. Both need the optional extra `measure`."""

from importlib.util import find_spec

from tierwork.base.errors import TierworkError


def require(module: str, job: str) -> None:
    if find_spec(module) is None:
        raise TierworkError(f"{job} needs the optional extra 'measure': pip install 'tierwork[measure]'")
