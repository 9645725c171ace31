"""Open annotated speech corpora as their archives shipped them."""

from tierwork.base.errors import TierworkWarning

__all__ = ["TierworkWarning"]
