from pathlib import Path

import pytest

from memvault.errors import InvalidInputError, NotFoundError
from memvault.memory.record import Memory
from memvault.vault.archive import Archive, Evidence
from memvault.vault.history import changelists, facade
from memvault.vault.history.commits import changes_in
from memvault.vault.sightings import Sighting, open_sightings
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
    assert sum(change.path == theirs.path for change in changes_in(vault.git, "HEAD")) == 1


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


def test_a_memory_is_followed_through_moves_and_found_without_trailers(project):
    vault = project.store.vault("team")
    first, second, third = (vault.path / f"memories/{name}.md" for name in "abc")
    first.write_text("---\nid: adr-1\n---\nLint with ruff\n")
    for step in (lambda: first.rename(second), lambda: second.rename(third)):
        vault.commit_hand_edits()
        step()
    vault.commit_hand_edits()
    assert len(project.history.log("adr-1")) == 3
    third.unlink()
    project.history.revert("adr-1")
    assert project.get("adr-1").path == "memories/c.md"
    assert len(project.history.why("adr-1").events) == 5


def test_a_forgotten_id_is_not_taken_for_the_start_of_a_present_one(project):
    for id in ("adr-1", "adr-10"):
        (project.store.paths["team"] / f"memories/{id}.md").write_text(f"---\nid: {id}\n---\nAbout {id}\n")
    project.forget("adr-1")
    assert project.team.purgeable("adr-1") == project.history.why("adr-1").memory.id == "adr-1"
    assert project.team.purgeable("adr") == "adr-10"


@pytest.mark.parametrize("by_commit", [False, True])
def test_undoing_a_share_makes_the_memory_private_again(project, by_commit):
    memory = project.add("Lint with ruff", scope="private")
    project.team.share(memory.id)
    project.history.revert("HEAD" if by_commit else memory.id)
    assert project.memories() == [memory]


def test_a_shared_memory_that_was_forgotten_returns_to_the_team(project, on):
    on(1)
    memory = project.add("Lint with ruff", scope="private")
    project.team.share(memory.id)
    project.forget(memory.id)
    project.history.revert(memory.id)
    assert project.get(memory.id).scope == "team"


def test_as_of_ignores_hand_edits_and_later_replacements(past):
    project, old, _, new = past
    Path(project.get(new).file).write_text(f"---\nid: {new}\n---\nTyped since")
    assert [memory.body for memory in project.memories(as_of="2026-03-10")] == ["Releases are continuous"]
    assert [memory.id for memory in project.memories(as_of="2026-03-05")] == [old]


def test_log_reads_in_batches_and_gives_a_title_once(project, cli):
    vault = project.store.vault("team")
    for number in range(33):
        with vault.change(f"Add fact: Note {number}.") as change:
            change.add(Memory(title=f"Note {number}."))
    assert [line.partition("fact: ")[2] for line in cli("log").out.splitlines()] == [
        f"Note {number}." for number in reversed(range(33))
    ]
    assert len(project.history.log(limit=31)) == 31


def test_why_shows_when_a_memory_came_up_again(project, cli):
    memory = project.add("Open pull requests as drafts.")
    with open_sightings(project.store.state) as sightings:
        said = [Sighting("said", f"make it a draft {n}", f"c{n}", "1", f"2024-01-0{n}", {}) for n in (1, 2)]
        sightings.attach([sightings.add(one).row for one in said], memory.id)
    shown = cli("why", memory.id).out
    assert "2 times in 2 conversations" in shown and "2024-01-02  said    make it a draft 2" in shown


def test_diff_gives_what_a_branch_decided(project, cli):
    project.add("Queues use NATS.", type="decision", scope="private", source={"branch": "queues"})
    project.add("Prices are cents.", type="decision")
    notes = cli("diff", "--branch", "queues").out
    assert "NATS" in notes and "cents" not in notes


def test_the_cache_of_changes_never_changes_an_answer(past, monkeypatch):
    project, old, *_ = past
    vault = project.store.vault("team")
    expected = project.history.log(), project.history.why(old)
    monkeypatch.setattr(changelists, "_WORTH_CACHING", 0)
    monkeypatch.setattr(changelists, "_LONG_HISTORY", 1)
    monkeypatch.setattr(facade, "_WORTH_THE_CATALOGUE", 0)
    for _ in ("fills it", "reads it"):
        assert (project.history.log(), project.history.why(old)) == expected
        assert changelists.has_cache(vault.git)
    (vault.path / changelists._CACHE).write_text("damaged" * 100)
    assert (project.history.log(), project.history.why(old)) == expected
    assert "-Deploys go out on Friday" in project.history.log(patch=True)[3].changes[0].patch


def test_a_secret_in_a_files_name_is_masked(project, person):
    vault, token = project.store.paths["team"], fake_token()
    (vault / f"memories/{token}.md").write_text("Lint with ruff")
    person.git(vault, "add", "--all")
    person.git(vault, "commit", "--no-verify", "-m", "Add a note")
    assert [change.path for change in project.history.log()[0].changes] == ["memories/[REDACTED:github-token].md"]
