from pathlib import Path

import pytest

from memvault.archive import Archive, Evidence
from memvault.errors import InvalidInputError, NotFoundError
from memvault.history import read_log
from tests.support.fake_secrets import fake_token


@pytest.fixture
def on(monkeypatch):
    """Set the day, and the author, of the commits that follow."""

    def set_day(day, author="Tester"):
        monkeypatch.setenv("GIT_AUTHOR_DATE", f"2026-03-{day:02}T12:00:00Z")
        monkeypatch.setenv("GIT_AUTHOR_NAME", author)

    return set_day


@pytest.fixture
def past(on, request):
    on(1)
    project = request.getfixturevalue("project")
    on(2, "Ana")
    old = project.add("Deploys go out on Friday")
    on(4, "Bo")
    project.update(old.id, body="Deploys go out on Monday")
    on(6)
    mine = project.add("回答用中文", scope="private")
    on(8, "Ana")
    new = project.add("Releases are continuous", supersedes=[old.id])
    on(10)
    project.forget(mine.id)
    return project, old.id, mine.id, new.id


def test_log_covers_every_vault_and_filters(past):
    project, old, mine, new = past

    def seen(*id, **options):
        return [(change.id, change.action) for event in project.history.log(*id, **options) for change in event.changes]

    assert seen() == [(mine, "removed"), (new, "added"), (mine, "added"), (old, "changed"), (old, "added")]
    assert seen(mine[:7]) == seen(scope="private") == [(mine, "removed"), (mine, "added")]
    assert seen(author="bo") == [(old, "changed")]
    assert seen(since="2026-03-04", until="2026-03-06") == [(mine, "added"), (old, "changed")]
    assert seen(since="HEAD~1", limit=2) == [(mine, "removed"), (new, "added")]
    with pytest.raises(NotFoundError):
        seen("mnothing")
    with pytest.raises(InvalidInputError):
        seen(since="--all")


def test_as_of(past):
    project, old, mine, new = past

    def then(when):
        return {memory.id: (memory.body, memory.status) for memory in project.history.as_of(when)}

    assert then("2020-01-01") == {}
    assert then("2026-03-02") == then("HEAD~2") == {old: ("Deploys go out on Friday", "active")}
    assert then("2026-03-08").keys() == {old, mine, new}
    assert then("2026-03-08")[old][1] == "superseded"
    assert project.history.as_of("today") == sorted(project.history.as_of("today"), key=lambda memory: memory.path)


def test_as_of_counts_clones_that_had_not_yet_merged(on, past, person):
    project, old, *_ = past
    vault = project.store.vault("team")
    person.git(vault.path, "switch", "-c", "theirs", "HEAD~2")
    on(3)
    theirs = project.add("Logs are kept for a month")
    person.git(vault.path, "switch", "main")
    on(20)
    person.git(vault.path, "merge", "--no-edit", "theirs")
    bodies = {memory.id: memory.body for memory in project.history.as_of("2026-03-05")}
    assert bodies == {old: "Deploys go out on Monday", theirs.id: theirs.body}
    assert sum(change.path == theirs.path for commit in read_log(vault) for change in commit.changes) == 1


def test_diff(past, cli):
    project, old, _, new = past
    (latest,) = project.history.diff(old)
    assert "-Deploys go out on Friday\n+Deploys go out on Monday" in latest.patch
    assert {change.id: change.action for change in project.history.diff(since="2026-03-03")} == {
        old: "changed",
        new: "added",
    }
    assert [change.id for change in project.history.diff(author="Ana")] == [new, old]
    assert [change["id"] for change in cli.json("diff", "HEAD~2..HEAD~1")] == [old]
    file = Path(project.get(new).file)
    file.write_text(file.read_text() + "By hand\n")
    assert "+By hand" in cli("diff").out


def test_revert(past, cli):
    project, old, mine, _ = past
    added, changed = (event.commit for event in reversed(project.history.log(old)))
    with pytest.raises(InvalidInputError, match="has changed since"):
        project.history.revert(added)
    project.history.revert(changed[:8])
    assert project.get(old).body.endswith("Friday")
    project.history.revert(old)
    assert project.get(old).body.endswith("Monday")
    project.history.revert(old, to="2026-03-02")
    assert project.get(old).body.endswith("Friday")
    assert "added" in cli("revert", mine).out
    assert project.get(mine).scope == "private"


def test_why(past, cli):
    project, old, mine, new = past
    Archive(project.store).keep_evidence(new, Evidence("ship whenever it is green", "user"))
    told = cli("why", new).out
    assert all(words in told for words in ("by Ana", "> ship whenever it is green", "Replaced", old))
    assert [memory["id"] for memory in cli.json("why", old)["replaced_by"]] == [new]
    assert project.history.why(mine).memory.status == "forgotten"


def test_a_renamed_file_is_one_memory(past, person):
    project, old, *_ = past
    person.git(project.store.paths["team"], "mv", project.get(old).path, "memories/deploys.md")
    project.store.vault("team").commit_hand_edits()
    assert [event.changes[0].action for event in project.history.log(old)] == ["changed", "changed", "added"]


def test_history_shows_no_secret_and_steers_no_terminal(project, person, cli):
    vault, token = project.store.paths["team"], fake_token()
    (vault / "memories/a.md").write_text(f"{'word ' * 12}{token}\n\x1b]0;title\x07")
    person.git(vault, "add", "--all")
    person.git(vault, "commit", "--no-verify", "-m", f"Add {token} \x1b[2J")
    shown = cli("log", "--patch").out
    assert "[REDACTED:github-token]" in shown
    assert token[:12] not in shown and "\x1b" not in shown
    assert project.history.as_of("HEAD") == []
