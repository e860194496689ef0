import re

import pytest

from memvault import Project
from memvault.errors import InvalidInputError, SecretError
from tests.support.fake_secrets import Fakes, fake_token

TOKEN = fake_token()


def test_scan_needs_no_project_and_makes_no_home(cli, tmp_path):
    folder, home = tmp_path / "notes", tmp_path / "no-home"
    folder.mkdir()
    (folder / "a.md").write_text(f"fine\n{TOKEN}\n")
    (tmp_path / "outside.md").write_text(TOKEN)
    (folder / "link.md").symlink_to(tmp_path / "outside.md")
    (found,) = cli.json("scan", cwd=folder, env={"MEMVAULT_HOME": home}, code=1)
    assert (found["path"], found["line"], found["rule"]) == ("a.md", 2, "github-token")
    assert not home.exists()
    assert cli.json("scan", "-", stdin="nothing here", cwd=folder) == []
    assert "does not exist" in cli("scan", "missing.md", cwd=folder, code=1).err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_files_as_people_save_them(tmp_path, encoding):
    file = tmp_path / "note.txt"
    file.write_bytes(f"Café\r\nthe password is {Fakes().password()}\r\n".encode(encoding))
    assert [(leak.line, leak.rule) for leak in Project.open(tmp_path).guard.scan(file)] == [(2, "password")]


def test_staged_content_and_history(project, person, cli):
    vault = project.store.paths["team"]
    assert project.guard.scan() == project.guard.scan_history() == []
    for text in (TOKEN, f"{TOKEN}\nmore", "gone"):
        (vault / "memories/a.md").write_text(text)
        person.git(vault, "add", "--all")
        assert len(project.guard.scan_staged(vault)) == (text != "gone")
        person.git(vault, "commit", "--no-verify", "-m", "Edit")
    assert project.guard.scan() == []
    (found,) = cli.json("scan", "--history", code=1)
    assert found["commit"] == person.git(vault, "rev-parse", "HEAD~2")


def test_a_refused_text_can_be_allowed_and_its_fingerprint_travels_only_with_it(project, person):
    vault, text = project.store.paths["team"], f"The sample in the manual is {TOKEN}"
    with pytest.raises(SecretError) as refused:
        project.add(text)
    name = re.search(r"--allow (\w+)", str(refused.value))[1]
    assert project.guard.allow(name) == []
    project.add("Something else")
    assert name not in person.git(vault, "ls-files")
    memory = project.add(text)
    assert project.get(memory.id).body == text
    assert f".allowed/{name}" in person.git(vault, "ls-files")
    assert project.guard.scan_history() == []
    with pytest.raises(SecretError):
        project.add(f"Another is {fake_token(2)}")


def test_allowing_releases_a_hand_edit(project, person):
    vault = project.store.paths["team"]
    (vault / "memories/sample.md").write_text(f"Sample\n\n{TOKEN}")
    assert project.memories() == []
    assert project.guard.allow(project.guard.scan()[0].fingerprint) == ["team"]
    assert [memory.title for memory in project.memories()] == ["Sample"]
    assert person.git(vault, "status", "--porcelain") == ""
    with pytest.raises(InvalidInputError, match="never the value"):
        project.guard.allow(TOKEN)
