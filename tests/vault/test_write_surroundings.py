"""A vault works alike whatever the user's git settings, and survives the cleaning of a checkout around it."""

import pytest

from memvault import Project
from memvault.system.git import Git

SETTINGS = {
    "log.follow": "true",
    "log.showSignature": "true",
    "log.excludeDecoration": "x",
    "diff.renames": "copies",
    "diff.orderFile": "/nowhere",
    "diff.external": "false",
    "color.ui": "always",
    "status.showUntrackedFiles": "no",
    "status.branch": "true",
    "core.autocrlf": "true",
    "core.safecrlf": "true",
    "core.ignoreStat": "true",
    "core.logAllRefUpdates": "false",
    "commit.gpgSign": "true",
    "commit.template": "/nowhere",
    "i18n.commitEncoding": "latin1",
    "grep.patternType": "perl",
    "safe.bareRepository": "explicit",
    "fetch.prune": "true",
    "push.gpgSign": "true",
    "init.defaultBranch": "other",
}


def test_the_users_git_settings_change_nothing(person, checkout, tmp_path):
    remote = tmp_path / "remote.git"
    person.git(tmp_path, "init", "--bare", remote)
    (person.folder / ".config/git").mkdir(parents=True)
    (person.folder / ".config/git/ignore").write_text("memories/\ntodo\n*.md\n.idea/\n")
    (person.folder / ".config/git/attributes").write_text("*.md working-tree-encoding=UTF-16\n")
    for key, value in SETTINGS.items():
        person.git(tmp_path, "config", "--global", key, value)
    with Project.init(checkout) as project:
        vault = project.store.paths["team"]
        for path in ("memories/todo/by-hand.md", ".idea/workspace.xml"):
            (vault / path).parent.mkdir()
            (vault / path).write_text("Written by hand\n")
        memory, mistake = project.add("退款要五天。"), project.add("Carts expire hourly.")
        project.team.join(str(remote))
        sent = {change.path for change in project.team.sync(True)[0].outgoing.changes}
        assert "memories/todo/by-hand.md" in sent and ".idea/workspace.xml" not in sent
        (vault / memory.path).write_text((vault / memory.path).read_text() + "也可能更久。\n")
        (purged,) = project.team.forget_for_good([mistake.id], lambda remote: True)
        assert purged.remote_state == "rewritten"
        assert [event.subject for event in project.history.why(memory.id).events] == [
            "Save hand edits to 1 file",
            "Add fact: 退款要五天",
        ]


@pytest.mark.parametrize("how", ["init", "write"])
def test_a_vault_inside_the_checkout_comes_back_after_git_clean(person, checkout, tmp_path, how):
    person.git(tmp_path, "init", "--bare", "remote.git")
    with Project.init(checkout, path=checkout / "memory") as project:
        project.team.join(str(tmp_path / "remote.git"))
        memory, mistake = project.add("Refunds take five days."), project.add("The okapi numbers are wrong.")
        project.team.forget_for_good([mistake.id], lambda remote: True)
        spare = project.store.vault("team").spare
    assert "okapi" not in Git(spare).run("--git-dir=.", "cat-file", "--batch-all-objects", "--batch")
    person.git(checkout, "clean", "-xdff")
    assert not (checkout / "memory").exists()
    with Project.init(checkout) if how == "init" else Project.open(checkout) as project:
        project.add("Carts expire hourly.")
        assert project.get(memory.id).body == memory.body
        assert len(project.history.log(memory.id)) == 1
        assert list(project.team.remotes()) == ["team"]
    assert (checkout / "memory/.git/hooks/pre-push").is_file()
    assert person.git(checkout / "memory", "status", "--porcelain") == ""


def test_a_new_memory_takes_few_git_processes(project, monkeypatch):
    calls, call = [], Git.call
    monkeypatch.setattr(Git, "call", lambda *arguments, **options: calls.append(1) or call(*arguments, **options))
    project.add("Refunds take five days.")
    assert len(calls) <= 4
