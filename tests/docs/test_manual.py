"""The manual says what the code does."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from memvault.memory import codec
from scripts import reference

ROOT = Path(__file__).resolve().parents[2]
PAGES = [*sorted(reference.DOCS.glob("*.md")), *sorted(ROOT.glob("README*.md")), ROOT / "vault-template" / "README.md"]
WALKTHROUGHS = ("index.md", "daily-use.md", "settings.md")  # their examples run as written, in order
NEVER_ENDING = ("site serve", "mcp", "COMMAND")


def blocks(page, language):
    return re.findall(rf"(?ms)^```(?:{language})\n(.*?)^```", page.read_text(encoding="utf-8"))


def commands_on(page):
    """Every memvault command in a shell block or a code span."""
    text = re.sub(r"(?s)<!-- generated.*?<!-- end -->", "", page.read_text(encoding="utf-8"))
    spans = re.findall(r"`(memvault [a-z][^`]*)`", re.sub(r"(?s)```.*?```", "", text))
    lines = re.findall(r"(?m)^(?:\$ )?(memvault [a-z].*)", "".join(blocks(page, "sh|console")))
    found = (" ".join(re.split(r" [|>&] |\s+#", command)[0].split()) for command in (*lines, *spans))
    return [command for command in dict.fromkeys(found) if not any(word in command for word in NEVER_ENDING)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_generated_parts_are_current(page):
    assert reference.rewritten(page) == page.read_text(encoding="utf-8"), "run: python -m scripts.reference"


@pytest.mark.parametrize("name", WALKTHROUGHS)
def test_walkthroughs_run_as_written(person, project, name):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    script = "".join(blocks(reference.DOCS / name, "sh"))
    done = subprocess.run(
        ["bash", "-e"],
        input=script,
        env=person.environment({"PATH": path}),
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, bool(done.stdout)) == (0, True), done.stderr


@pytest.mark.parametrize("page", [page for page in PAGES if commands_on(page)], ids=lambda page: page.name)
def test_every_command_shown_is_understood(cli, project, checkout, tmp_path, page):
    """With real values for the placeholders, a command may find fault, but never with how it was called."""
    cli.git(tmp_path, "init", "--quiet", "--bare", "remote.git")
    id = project.add("Totals are integer cents").id
    values = {r"\bID\b|m7k2q9xw4t": id, r"\bURL\b|git@\S+": tmp_path / "remote.git", r"\bNAME\b": "shop", r"\.\.\.": ""}
    values |= {r"FILE:A-B": "README.md:1-1", r"DATE\\\|REF|\bCOMMIT\b": "HEAD", r"[\[\]]": "", r"~/": f"{tmp_path}/"}
    for command in commands_on(page):
        typed = command
        for placeholder, value in values.items():
            typed = re.sub(placeholder, str(value), typed)
        result = cli(*shlex.split(typed)[1:], code=None)
        only_named = command.count(" ") == 1 or re.search("does not exist|requires an argument", result.err)
        assert result.code != 2 or (only_named and "No such" not in result.err), (command, result.err)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_python_examples_run(person, checkout, page):
    done = subprocess.run(
        [sys.executable, "-"], input="".join(blocks(page, "python")), capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stderr


def test_the_example_memory_is_what_we_would_write():
    (example,) = blocks(reference.DOCS / "format.md", "markdown")
    assert codec.render(codec.parse(example)) == example


def test_the_demo_shows_the_loop_and_builds_the_site(tmp_path):
    command = [sys.executable, "-m", "examples.demo", tmp_path / "demo"]
    steps = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout.split("## ")[1:]
    assert all("integer cents" in step for step in steps[1:4])
    assert (steps[4].count("<memvault>"), steps[4].count("(nothing)")) == (1, 1)
    assert (tmp_path / "demo" / "site" / "index.html").is_file()
