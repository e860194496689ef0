import re

import pytest
from click.testing import CliRunner

from memvault import cli as commands


def run(*arguments):
    return CliRunner().invoke(commands.cli, arguments)


def test_help_opens_with_ten_commands_and_names_every_other_but_the_plumbing():
    daily, _, rest = run("--help").output.partition("Every day:")[2].partition("More")
    assert len(re.findall(r"(?m)^  \w+", daily)) == 10
    plumbing = {"hook", "mcp", "status-line", "work", "shell-note", "fetch", "merge-driver", "git-hook"}
    assert set(commands._MODULES) - set(re.findall(r"[\w-]+", daily + rest)) == plumbing
    assert all(run(name, "--help").exit_code == 0 for name in commands._MODULES)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        *(("remember", "add TEXT"), ("ls", "list"), ("rm", "forget ID"), ("pin", "edit ID --pin")),
        *(("serach", "search"), ("STATUS", "status"), ("remeber", "add TEXT"), ("snyc", "sync"), ("lsit", "list")),
    ],
)
def test_another_word_or_a_typo_gets_a_suggestion(typed, meant):
    result = run(typed, "something")
    assert (result.exit_code, f"Did you mean `memvault {meant}`?" in result.output) == (2, True)


def test_nonsense_gets_none():
    assert "Did you mean" not in run("xyzzy").output
