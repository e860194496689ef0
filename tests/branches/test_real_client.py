"""A spike's decision, through the real Claude Code client."""

import subprocess

from memvault.system import files
from tests.support.client import Client


def test_a_spikes_decision_is_briefed_on_main_only_once_it_is_merged(person, project, checkout, tmp_path):
    def git(*arguments):
        person.git(checkout, *arguments)

    git("switch", "-qc", "spike")
    (checkout / "setup.cfg").write_text("python_requires = >=3.11\n")
    git("add", "setup.cfg")
    git("commit", "-qm", "Raise the floor")
    remember = {"tool": "mcp__memvault__remember", "input": {"text": "We drop Python 3.10", "type": "decision"}}
    with Client(checkout, tmp_path / "client", env={"MEMVAULT_HOME": person.home}) as client:
        subprocess.run([*files.COMMAND, "install"], cwd=checkout, env=client.environment(), check=True)
        client.run("-p", "hello", script=[remember])
        git("switch", "-q", "main")
        assert "We drop Python" not in client.run("-p", "hello").sent()
        assert "only on branch spike" in client.run("-p", "do we drop Python 3.10?").sent()
        git("merge", "-q", "--squash", "spike")
        git("commit", "-qm", "Squashed")
        git("branch", "-qD", "spike")
        briefed = client.run("-p", "hello").sent()
    person.settle()
    assert "We drop Python" in briefed
    assert "only on branch" not in briefed
