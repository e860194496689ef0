"""Monorepos, submodules and folders of checkouts, through the real Claude Code client."""

import subprocess

import pytest

from memvault import Project
from memvault.index.filter import Filter
from memvault.system import files
from tests.support.client import Client

TOOLS = ("--permission-mode", "manual", "--allowedTools", "Read")
KNOWLEDGE = Filter(types=("decision", "fact", "preference", "gotcha"))


@pytest.fixture
def talk(person, project, checkout, tmp_path):
    """Hold a conversation in a folder, and wait until it has been captured."""
    with Client(checkout, tmp_path / "client", env={"MEMVAULT_HOME": person.home}) as client:
        subprocess.run([*files.COMMAND, "install"], cwd=checkout, env=client.environment(), check=True)

        def talk(folder, prompt, *options, script=()):
            run = client.run("-p", prompt, *TOOLS, *options, script=script, cwd=folder)
            assert run.returncode == 0, run.stderr
            person.settle()
            return run

        yield talk


def test_each_package_of_a_monorepo_keeps_its_own_and_hears_it_first(talk, project, checkout):
    for package, manifest in (("api", "pyproject.toml"), ("web", "package.json")):
        (checkout / package).mkdir()
        (checkout / package / manifest).touch()
    talk(checkout / "api", "Remember that the dev server listens on port 8000.")
    talk(checkout / "web", "Remember that the dev server moved from port 8000 to port 3000.")
    kept = {memory.origin("package"): memory.body for memory in project.memories(KNOWLEDGE)}
    assert (kept["api"][-10:], kept["web"][-10:]) == ("port 8000.", "port 3000.")
    for package, other in (("api", "web"), ("web", "api")):
        briefing = talk(checkout / package, "hello").sent(0)
        assert briefing.index(kept[package]) < briefing.index(kept[other])
        assert f"in {other}" in briefing


def test_a_conversation_in_a_submodule_has_the_parents_memory(talk, person, project, checkout):
    person.git(checkout, "-c", "protocol.file.allow=always", "submodule", "add", person.make_checkout("lib"), "lib")
    project.add("Carts expire hourly.", pinned=True)
    assert "Carts expire hourly." in talk(checkout / "lib", "Remember that the parser is vendored.").sent(0)
    assert any("parser is vendored" in memory.body for memory in project.memories(KNOWLEDGE))


def test_a_conversation_above_several_checkouts_has_the_memory_of_the_one_that_it_touches(
    talk, person, project, checkout
):
    blog = Project.init(person.make_checkout("blog"))
    project.add("Carts expire hourly.", pinned=True)
    blog.add("Drafts are kept for a year.", pinned=True)
    script = [
        {"tool": "Read", "input": {"file_path": str(checkout / "README.md")}},
        {"tool": "mcp__memvault__remember", "input": {"text": "Queues run on NATS", "type": "decision"}},
    ]
    run = talk(checkout.parent, "Remember that prices include tax.", script=script)
    assert "Carts expire" not in run.sent(0)
    assert "Carts expire" in run.sent(-1)
    assert "Drafts are kept" not in run.sent()

    script = [{"tool": "Read", "input": {"file_path": str(checkout.with_name("blog") / "README.md")}}]
    run = talk(checkout.parent, "Remember that posts are written in Markdown.", "--continue", script=script)
    assert "Drafts are kept" in run.sent(-1)
    shops, blogs = (" ".join(memory.body.lower() for memory in each.memories()) for each in (project, blog))
    assert [words in shops for words in ("include tax", "nats", "markdown")] == [True, True, False]
    assert [words in blogs for words in ("include tax", "nats", "markdown")] == [False, False, True]
