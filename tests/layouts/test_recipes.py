"""The recipes of the manual run as written."""

import os
import re
import subprocess
import sys
from pathlib import Path

from memvault import Project
from tests.support.people import Person

PAGE = Path(__file__).resolve().parents[2] / "docs" / "recipes.md"


def steps(heading):
    section = PAGE.read_text(encoding="utf-8").partition(f"## {heading}\n")[2].partition("\n## ")[0]
    return re.findall(r"(?ms)^```sh\n(.*?)^```", section)


def run(person, folder, script, **variables):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = person.environment({"PATH": path, **variables})
    command = ["bash", "-e", "-c", script]
    done = subprocess.run(
        command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_a_ci_agent_reads_the_teams_memory_and_proposes_on_a_branch(person, project, checkout, tmp_path):
    person.git(tmp_path, "init", "--quiet", "--bare", remote := tmp_path / "vault.git")
    project.add("Refund webhooks retry for three days")
    person("init", "--no-install", "--remote", remote, "--yes")
    published = person.git(remote, "rev-parse", "main")
    agent = Person(tmp_path / "container", "Agent")
    (agent.folder / ".gitconfig").unlink()
    agent.git(agent.folder, "clone", "--quiet", checkout, "shop")
    join, propose = steps("A container or a CI agent")
    assert "three days" in run(agent, agent.folder / "shop", join, VAULT_URL=remote, TASK="Fix the refund webhooks")
    run(agent, agent.folder / "shop", propose)
    assert person.git(remote, "rev-parse", "main") == published
    assert "4 GB" in person.git(remote, "diff", "main", "ci-findings")


def test_a_monorepo(person, checkout):
    for name in ("api/pyproject.toml", "api/CLAUDE.md", "web/package.json", "mobile/pubspec.yaml"):
        (checkout / name).parent.mkdir(exist_ok=True)
        (checkout / name).write_text("Every handler validates its input." if name.endswith(".md") else "")
    whole, own = steps("A monorepo")
    briefing = run(person, checkout, whole).partition("<memvault>")[2]
    assert briefing.index("port 3000") < briefing.index("port 8000")
    assert "in api" in briefing
    run(person, checkout, own)
    mobile = Project.open(checkout / "mobile")
    assert (mobile.name, Project.open(checkout).name) == ("mobile", "shop")
    assert {hit.memory.scope for hit in mobile.search("dev server port")} == {"read:shop"}


def test_an_upgrade_keeps_the_memories(person, project, checkout):
    (checkout / "CLAUDE.md").write_text("Every handler validates its input.")
    kept = project.add("Refund webhooks retry for three days")
    run(person, checkout, "".join(steps("An upgrade")))
    assert [memory.id for memory in project.memories()] == [kept.id]
    assert len(list((person.home / "backups").iterdir())) == 1
