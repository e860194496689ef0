"""Install memvault in every supported way, outside the checkout, and run the main loop in each.

    python -m benchmarks.installs PYTHON...

Each of pip, pipx and uv installs the wheel, the sdist and a git URL of the last commit, taking the given interpreters
in turn. Then each interpreter gets the lowest declared versions of the dependencies, extras included.
"""

import itertools
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from tests.support.main_loop import run_main_loop

ROOT = Path(__file__).resolve().parents[1]
UV = [sys.executable, "-m", "uv", "--quiet"]


def install(tool: str, source: str, python: str, folder: Path) -> Path:
    """Returns the installed command."""
    places = {"PIPX_HOME": folder / "pipx", "PIPX_MAN_DIR": folder / "man", "UV_TOOL_DIR": folder / "tools"}
    places |= dict.fromkeys(("PIPX_BIN_DIR", "UV_TOOL_BIN_DIR"), folder / "bin")
    steps = {
        "pip": [[python, "-m", "venv", folder], [folder / "bin" / "pip", "install", "--quiet", source]],
        "pipx": [[*UV, "tool", "run", "pipx", "install", "--quiet", "--python", python, source]],
        "uv": [[*UV, "tool", "install", "--python", python, source]],
        "uv, lowest versions": [
            [*UV, "venv", "--python", python, folder],
            [*UV, "pip", "install", "--python", folder, "--resolution", "lowest-direct", f"{source}[multilingual]"],
        ],
    }
    for step in steps[tool]:
        subprocess.run(step, env=os.environ | places, cwd=folder.parent, check=True, capture_output=True)
    return folder / "bin" / "memvault"


def combinations(dist: Path, pythons: list[str]) -> Iterator[tuple[str, str, str, str]]:
    sources = {"wheel": next(dist.glob("*.whl")), "sdist": next(dist.glob("*.tar.gz")), "git": f"git+{ROOT.as_uri()}"}
    for (row, tool), (column, kind) in itertools.product(enumerate(("pip", "pipx", "uv")), enumerate(sources)):
        yield tool, kind, str(sources[kind]), pythons[(row + column) % len(pythons)]
    for python in pythons:
        yield "uv, lowest versions", "source", str(ROOT), python


def main(pythons: list[str]) -> None:
    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run([*UV, "build", "--out-dir", scratch, ROOT], check=True)
        for tool, kind, source, python in combinations(Path(scratch), pythons):
            with tempfile.TemporaryDirectory() as own:
                try:
                    context = run_main_loop(install(tool, source, python, Path(own, "install")), Path(own, "user"))
                    outcome = "ok" if "Postgres" in context else "the decision wasn't recalled"
                except (AssertionError, subprocess.CalledProcessError) as error:
                    outcome = f"failed: {getattr(error, 'stderr', error)}"
            failures += outcome != "ok"
            version = subprocess.run([python, "--version"], capture_output=True, text=True, check=True).stdout.strip()
            print(f"{tool:22}{kind:8}{version:16}{outcome}", flush=True)
    sys.exit(1 if failures else 0)


if __name__ == "__main__":
    main(sys.argv[1:] or [sys.executable])
