"""Two people with clones of the code import the same rules into one team vault."""

import itertools

import pytest

from memvault import Project
from tests.support.people import Person

OLD = "- The API uses port 8080 for all traffic.\n- Deploys are frozen on Friday afternoons.\n"
NEW = "- The API uses port 9090 for all traffic.\n- Never edit the ledger table by hand.\n"


class Clone:
    def __init__(self, person, origin, vault, clock):
        self.folder, self._person, self._clock = person.folder / "shop", person, clock
        person.git(person.folder, "clone", "--quiet", origin, self.folder)
        self.project = Project.init(self.folder, path=vault, home=person.home)

    def git(self, *arguments):
        self._clock()
        return self._person.git(self.folder, *arguments)

    def write(self, text, name="CLAUDE.md", *, commit=True):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)
        if commit:
            self.git("add", ".")
            self.git("commit", "--quiet", "--message", "Change the rules")

    def imports(self, name="CLAUDE.md", **options):
        """The files that were refused."""
        return [skipped.file for skipped in self.project.exchange.import_(self.folder / name, **options).skipped]

    def rules(self):
        return sorted(f"- {memory.body}\n" for memory in self.project.memories())


def lines(text):
    return sorted(text.splitlines(keepends=True))


@pytest.fixture
def pair(person, checkout, write, tmp_path, monkeypatch):
    write({"CLAUDE.md": OLD, ".claude/rules/a.md": "# A\nOne rule."}, track=True)
    person.git(tmp_path, "clone", "--quiet", "--bare", checkout, "code.git")
    times = itertools.count(int(person.git(checkout, "log", "-1", "--format=%ct")) + 600, 600)

    def clock():
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"{next(times)} +0000")

    return [Clone(Person(tmp_path / n, n), tmp_path / "code.git", tmp_path / "vault", clock) for n in ("Ann", "Bob")]


@pytest.mark.parametrize("state", ["uncommitted", "committed", "pushed"])
def test_a_checkout_that_is_behind_changes_nothing(pair, state):
    ann, bob = pair
    ann.imports()
    ann.write(NEW, commit=state != "uncommitted")
    if state == "pushed":
        ann.git("push", "--quiet")
    assert ann.imports() == []
    assert (bob.imports(), bob.rules()) == (["CLAUDE.md"], lines(NEW))
    assert (bob.imports(force=True), bob.rules()) == ([], lines(OLD))


def test_a_later_commit_on_an_old_base_is_still_behind_until_it_is_merged(pair):
    ann, bob = pair
    ann.write(NEW)
    ann.git("push", "--quiet")
    ann.imports()
    bob.write(OLD + (more := "- Logs are kept for thirty days.\n"))
    assert bob.imports() == ["CLAUDE.md"]
    bob.git("fetch", "--quiet")
    bob.git("merge", "--quiet", "--strategy=ours", "--no-commit", "origin/main")
    bob.write(NEW + more)
    assert (bob.imports(), bob.rules()) == ([], lines(NEW + more))
    assert ann.imports() == ["CLAUDE.md"]


def test_one_person_can_edit_freely_but_an_old_branch_is_behind(pair):
    ann, _ = pair
    ann.git("branch", "old")
    for text in (OLD, NEW.replace("9090", "7070"), NEW, OLD):
        ann.write(text, commit=False)
        assert (ann.imports(), ann.rules()) == ([], lines(text))
    ann.write(NEW)
    ann.imports()
    ann.git("switch", "--quiet", "old")
    assert (ann.imports(), ann.rules()) == (["CLAUDE.md"], lines(NEW))


def test_a_version_that_a_squash_dropped_holds_nobody_back(pair):
    ann, bob = pair
    ann.git("switch", "--quiet", "--create", "work")
    ann.write(NEW.replace("9090", "7070"))
    ann.imports(force=True)
    bob.write(NEW)
    assert (bob.imports(), bob.rules()) == ([], lines(NEW))


def test_a_file_that_has_not_arrived_is_not_taken_for_removed(pair):
    ann, bob = pair
    ann.write("# B\nAnother rule.", ".claude/rules/b.md")
    ann.git("rm", "--quiet", ".claude/rules/a.md")
    bob.imports(".claude/rules")
    ann.git("commit", "--quiet", "--message", "Drop a rule")
    assert ann.imports(".claude/rules") == []
    assert bob.imports(".claude/rules") == [".claude/rules/a.md", ".claude/rules/b.md"]
    assert bob.rules() == ["- B: Another rule.\n"]


@pytest.mark.parametrize("commit", [True, False])
@pytest.mark.parametrize("start", [("--create", "spike"), ("--detach",)])
def test_unmerged_rules_are_not_the_teams_and_main_takes_back_forced_ones(pair, start, commit):
    ann, _ = pair
    ann.imports()
    ann.git("switch", "--quiet", *start)
    assert ann.imports() == []
    ann.write(NEW, commit=commit)
    assert (ann.imports(), ann.rules()) == (["CLAUDE.md"], lines(OLD))
    assert (ann.imports(force=True), ann.rules()) == ([], lines(NEW))
    ann.git("switch", "--quiet", "--discard-changes", "main")
    assert (ann.imports(), ann.rules()) == ([], lines(OLD))


def test_a_branchs_rules_come_once_it_is_merged(pair):
    ann, _ = pair
    ann.git("switch", "--quiet", "--create", "work")
    ann.write(NEW)
    assert (ann.imports(), ann.rules()) == (["CLAUDE.md"], [])
    ann.git("branch", "--force", "main")
    assert (ann.imports(), ann.rules()) == ([], lines(NEW))


def test_a_branch_that_drops_a_file_or_its_import_archives_nothing(pair):
    ann, _ = pair
    ann.write(OLD, "more.md")
    ann.write("@more.md\n")
    ann.imports()
    ann.imports(".claude/rules")
    before = ann.rules()
    ann.git("switch", "--quiet", "--create", "spike")
    (ann.folder / ".claude/rules/a.md").unlink()
    ann.write(NEW)
    assert (ann.imports(), ann.imports(".claude/rules"), ann.rules()) == (["CLAUDE.md"], [".claude/rules/a.md"], before)
