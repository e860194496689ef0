import os
import shlex
import shutil
import sys
from pathlib import Path

import pytest
import uv

from tests.support.client import Client

ROOT = Path(__file__).resolve().parents[2]
OUTSIDE = dict(os.environ)  # where the user's package index is configured


@pytest.fixture
def marketplace(tmp_path):
    """What a clone of the repository gives the plugin."""
    folder = tmp_path / "market place"
    for name in (".claude-plugin", "plugin", "memvault", "vault-template"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, folder)
    return folder


@pytest.fixture
def client(person, checkout, marketplace, tmp_path):
    """A client with the plugin, and with this memvault on its PATH."""
    own = {"HOME": person.folder, "GIT_CONFIG_NOSYSTEM": "1", "MEMVAULT_HOME": person.home, "HF_HUB_OFFLINE": "1"}
    with Client(checkout, tmp_path / "client", env=own) as client:
        installed = client.run("plugin", "install", "memvault", "--marketplace", marketplace)
        assert installed.returncode == 0, installed
        yield client
    person.settle()


@pytest.fixture
def slow_line(client, tmp_path):
    """Takes memvault off the client's PATH, and puts a uv there that waits as long as the returned file exists."""
    folder, blocked = tmp_path / "bin", tmp_path / "blocked"
    folder.mkdir()
    blocked.touch()
    settings = shlex.join(
        f"{name}={value}"
        for name, value in OUTSIDE.items()
        if name == "HOME" or name.upper().startswith(("UV_", "SSL_", "XDG_")) or name.upper().endswith("_PROXY")
    )
    wait = f"while [ -e {shlex.quote(str(blocked))} ]; do sleep 0.2; done"
    (folder / "uv").write_text(f'#!/bin/sh\n{wait}\nexec env {settings} {shlex.quote(uv.find_uv_bin())} "$@"\n')
    (folder / "uv").chmod(0o755)
    (folder / "python3").symlink_to(Path(sys.executable).resolve())
    client.env["PATH"] = f"{folder}:/usr/bin:/bin"
    yield blocked
    blocked.unlink(missing_ok=True)
