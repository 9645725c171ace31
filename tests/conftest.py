import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick", max_examples=60, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def samples():
    """The folder of real files from other projects. `reference` and `cases` lie beside it."""
    folder = os.environ.get("TIERWORK_SAMPLES")
    if not folder:
        pytest.skip("TIERWORK_SAMPLES is not set")
    return Path(folder).resolve()
