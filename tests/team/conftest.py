"""Teammates: each has a home, a checkout and a project of their own, and they share one bare repository."""

from pathlib import Path

import pytest

from memvault import Project
from tests.support.people import Person


class Mate:
    def __init__(self, folder, name):
        self.person = Person(folder, name)
        self.checkout = self.person.make_checkout()
        with Project.init(self.checkout, home=self.person.home) as project:
            self.vault = project.store.paths["team"]
        self.git("config", "user.name", name)
        self.project = Project.open(self.checkout, home=self.person.home)
        self.team = self.project.team

    def cli(self, *arguments, **options):
        return self.person(*arguments, cwd=self.checkout, **options)

    def git(self, *arguments, check=True):
        return self.person.git(self.vault, *arguments, check=check)

    def sync(self, **options):
        return self.team.sync(True, **options)[0]

    def bodies(self):
        return sorted(memory.body for memory in self.project.memories())

    def commit_by_hand(self, path, text):
        """Commit as someone without memvault would."""
        (self.vault / path).parent.mkdir(parents=True, exist_ok=True)
        (self.vault / path).write_text(text)
        self.git("add", "--force", "--", path)
        self.git("commit", "--no-verify", "--message", "Edit by hand")

    def replace(self, memory, old, new):
        file = Path(self.project.get(memory.id).file)
        file.write_text(file.read_text().replace(old, new))


@pytest.fixture
def remote(person, tmp_path):
    person.git(tmp_path, "init", "--quiet", "--bare", "remote.git")
    return tmp_path / "remote.git"


@pytest.fixture
def everything_in(person):
    """The text of every object in a repository, reachable or not."""

    def read(repository):
        from memvault.system.git import Git

        return Git(repository).run("cat-file", "--batch-all-objects", "--batch")

    return read


@pytest.fixture
def mate(tmp_path):
    return lambda name: Mate(tmp_path / name, name)


@pytest.fixture
def ann(mate, remote):
    """She has published one memory, `ann.memory`."""
    ann = mate("Ann")
    ann.memory = ann.project.add("Prices are cents.\n\nRefunds round down.", title="Money", type="decision")
    ann.team.join(str(remote))
    ann.sync()
    return ann


@pytest.fixture
def bo(mate, remote, ann):
    bo = mate("Bo")
    bo.team.join(str(remote))
    return bo
