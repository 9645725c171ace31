import shutil

import pytest

import tierwork


@pytest.fixture
def fixes(tmp_path):
    (tmp_path / "fixes").mkdir()
    return tmp_path / "fixes"


@pytest.fixture
def over(miniatures, fixes):
    """Open a miniature with the overlay."""
    return lambda layout: tierwork.open(miniatures[layout], overlay=fixes)


@pytest.fixture
def copy(miniatures, tmp_path):
    """Copy the files of a miniature that have this in their names."""

    def copy(layout, name):
        for path in miniatures[layout].rglob(f"*{name}*.*"):
            target = tmp_path / layout / path.relative_to(miniatures[layout])
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, target)
        return tmp_path / layout

    return copy
