import pytest
from voice_kit import speaker

import tierwork


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    """A folder with the synthetic speaker's `corpus` and `voice`."""
    home = tmp_path_factory.mktemp("toy")
    lexicon = speaker(home / "corpus")
    tierwork.open(home / "corpus").voice_build(home / "voice", lexicon=lexicon)
    return home


@pytest.fixture(scope="session")
def voice(toy):
    return tierwork.Voice(toy / "voice")


@pytest.fixture(scope="session")
def german(miniatures, tmp_path_factory):
    """The report of a voice from the demo's BITS-US."""
    return tierwork.open(miniatures["bits-us"]).voice_build(tmp_path_factory.mktemp("german"), speaker="1001")
