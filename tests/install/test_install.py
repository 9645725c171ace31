"""Installing as users do, outside the checkout. These fetch packages, so they are slow."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.full

PROJECT = Path(__file__).parents[2]
PYTHONS = os.environ.get("TIERWORK_PYTHONS", sys.executable).split(os.pathsep)
"""The interpreters to install into. The first gets the core alone, and the last every extra."""
EXTRAS = {
    "measure": "parselmouth, matplotlib",
    "view": "fastapi, uvicorn",
    "espeak": "espeakng_loader",
    "learn": "sklearn",
    "cluster": "distributed",
    "record": "fastapi, uvicorn, _sounddevice",
}


def call(*command, folder, status=0):
    clean = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "VIRTUAL_ENV")}
    done = subprocess.run(command, cwd=folder, env=clean, capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stdout + done.stderr


@pytest.fixture
def uv(tmp_path):
    program = pytest.importorskip("uv").find_uv_bin()
    return lambda *arguments: call(program, "--quiet", *arguments, folder=tmp_path)


def test_a_wheel_runs_the_demo_with_the_core_alone_and_each_extra_adds_its_packages(uv, tmp_path):
    uv("build", "--wheel", "--out-dir", tmp_path, PROJECT)
    (wheel,) = tmp_path.glob("*.whl")
    uv("venv", "--python", PYTHONS[0])
    uv("pip", "install", wheel)
    command = tmp_path / ".venv/bin/tierwork"
    assert "Try next" in call(command, "demo", folder=tmp_path)
    assert "tierwork[view]" in call(command, "view", "tierwork-demo/corpora/taxi", folder=tmp_path, status=2)
    for extra, modules in EXTRAS.items():
        uv("pip", "install", "--exact", f"{wheel}[{extra}]")
        call(tmp_path / ".venv/bin/python", "-c", f"import {modules}", folder=tmp_path)


def test_a_git_url_runs_the_demo_with_every_extra(uv, tmp_path):
    if not (PROJECT / ".git").exists():
        pytest.skip("this is no git checkout")
    uv("venv", "--python", PYTHONS[-1])
    uv("pip", "install", f"tierwork[all] @ git+{PROJECT.as_uri()}")
    call(tmp_path / ".venv/bin/tierwork", "demo", folder=tmp_path)
    assert (tmp_path / "tierwork-demo/vowels.png").is_file()
    assert list(tmp_path.glob(".venv/lib/*/site-packages/tierwork/web/static/viewer/index.html"))
