"""The wheel, installed away from the checkout with nothing but its own dependencies, runs the main loop."""

import subprocess
import sys
from pathlib import Path

from tests.support.main_loop import run_main_loop

ROOT = Path(__file__).resolve().parents[2]
REAL_HOME = Path.home()  # where the user's package index is configured


def test_the_installed_wheel_runs_the_main_loop(tmp_path, monkeypatch):
    with monkeypatch.context() as outside:
        outside.setenv("HOME", str(REAL_HOME))
        uv = [sys.executable, "-m", "uv", "--quiet"]
        subprocess.run([*uv, "build", "--python", sys.executable, "--out-dir", tmp_path / "dist", ROOT], check=True)
        subprocess.run([*uv, "venv", "--python", sys.executable, tmp_path / "venv"], check=True)
        (wheel,) = (tmp_path / "dist").glob("*.whl")  # built from the sdist, so that is whole too
        subprocess.run([*uv, "pip", "install", "--python", tmp_path / "venv", wheel], check=True)
    assert not list((tmp_path / "venv").glob("lib/*/site-packages/pytest"))
    assert "Postgres" in run_main_loop(tmp_path / "venv" / "bin" / "memvault", tmp_path / "user")
