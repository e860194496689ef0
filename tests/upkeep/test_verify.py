import shutil

import pytest

from memvault.errors import InvalidInputError
from tests.support.fake_secrets import Fakes, fake_token
from tests.support.people import Person

CODE = """import os


def total(items):
    cents = sum(item.cents for item in items)
    return cents


def describe(order):
    lines = [f"{item.name}: {item.cents}" for item in order.items]
    return "\\n".join(lines)
"""
EDITED = "# Payments\n\n" + CODE.replace("    return cents", "    cents += FEE\n    return cents")


@pytest.fixture
def commit(person, checkout):
    def commit(files):
        for name, text in files.items():
            (checkout / name).unlink() if text is None else (checkout / name).write_text(text)
        person.git(checkout, "add", "--all")
        person.git(checkout, "commit", "--quiet", "--message", "Work")

    return commit


@pytest.fixture
def memory(project, commit):
    commit({"pay.py": CODE})
    return project.add("Totals are integer cents.", cites=["pay.py:4-6"])


def test_verify_shows_a_change_and_confirm_accepts_it(cli, memory, commit):
    assert [(each["id"], each["state"]) for each in cli.json("verify")] == [(memory.id, "fresh")]
    commit({"pay.py": EDITED})
    shown = cli("verify", code=1)
    assert "pay.py:4-6 changed; in its place is pay.py:6-9" in shown.out
    assert "+    cents += FEE" in shown.out
    assert f"memvault confirm {memory.id}" in shown.err
    assert cli.json("confirm", memory.id[:5])["cites"][0]["lines"] == "6-9"
    assert cli.json("verify")[0]["state"] == "fresh"


def test_a_teammates_shallow_crlf_clone_needs_no_set_up(person, store, memory, commit, checkout, tmp_path):
    commit({"pay.py": None, "money.py": "# Money\n" + CODE})
    ci = Person(tmp_path / "ci", "Runner")
    shutil.rmtree(ci.home)
    code, vault = tmp_path / "code", tmp_path / "vault"
    ci.git(tmp_path, "clone", "--quiet", "--depth=1", "--config=core.autocrlf=true", checkout.as_uri(), code)
    ci.git(tmp_path, "clone", "--quiet", store.paths["team"], vault)
    (verdict,) = ci.json("verify", "--vault", vault, cwd=code)
    assert (verdict["state"], verdict["citations"][0]["now"]) == ("moved", "money.py:5-7")
    (code / "money.py").unlink()
    assert ci.json("verify", "--vault", vault, cwd=code, code=1)[0]["state"] == "gone"
    assert ci.json("lint", "--vault", vault, cwd=code) == []
    assert not ci.home.exists()
    assert all("run init" in ci(command, cwd=code, code=1).err for command in ("verify", "lint"))


def test_since_lists_what_a_branch_touches(person, project, memory, commit, checkout):
    commit({"tax.py": "RATE = 20\n", "ship.py": "DAYS = 3\n"})
    tax = project.add("VAT is a fifth.", cites=["tax.py:1"])
    project.add("Shipping takes three days.", cites=["ship.py:1"])
    docs = project.add("Write the manual in plain English.", paths=["*.md"])
    person.git(checkout, "switch", "--quiet", "--create", "feature")
    person.git(checkout, "switch", "--quiet", "main")
    commit({"ship.py": "DAYS = 3\nFREE = True\n"})
    person.git(checkout, "switch", "--quiet", "feature")
    commit({"tax.py": None, "vat.py": "RATE = 20\n", "guide.md": "Hello\n"})
    (checkout / "pay.py").write_text(EDITED)
    states = {verdict.memory.id: verdict.state for verdict in project.upkeep.verify(since="main")}
    assert states == {memory.id: "changed", tax.id: "moved", docs.id: "fresh"}
    with pytest.raises(InvalidInputError, match="no commit"):
        project.upkeep.verify(since="--output=made")
    assert not (checkout / "made").exists()


def test_a_memory_is_as_bad_as_its_worst_citation(project, commit, memory):
    both = project.add("Orders list their items.", cites=["pay.py:9-11", "README.md"])
    commit({"README.md": None})
    assert [(verdict.memory.id, verdict.state) for verdict in project.upkeep.verify()] == [
        (both.id, "gone"),
        (memory.id, "fresh"),
    ]


@pytest.mark.parametrize("committed_later", [True, False])
def test_code_that_was_cited_before_any_commit_is_followed(project, checkout, commit, committed_later):
    (checkout / "pay.py").write_text(CODE)
    memory = project.add("Totals are integer cents.", cites=["pay.py:4-6"])
    if committed_later:
        commit({})
    (checkout / "pay.py").write_text("\n\n\n" + CODE.replace("return cents", "return -cents"))
    (citation,) = project.upkeep.verify()[0].citations
    assert citation.now == "pay.py:7-9"
    assert ("-    return cents" in citation.diff) == committed_later
    assert project.upkeep.confirm(memory.id).cites[0].lines == "7-9"


def test_confirm_follows_a_file_that_was_renamed_and_edited(project, memory, commit):
    commit({"pay.py": None, "money.py": EDITED})
    assert project.upkeep.confirm(memory.id).cites[0][:2] == ("money.py", "6-9")


@pytest.mark.parametrize("has_history", [True, False])
@pytest.mark.parametrize("rest", [CODE[CODE.index("def describe") :], "class Other:\n    a = 1\n    b = 2\n"])
def test_confirm_never_settles_on_unrelated_code(project, memory, commit, checkout, rest, has_history):
    commit({"pay.py": "import os\n\n\n" + rest})
    if not has_history:
        shutil.rmtree(checkout / ".git" / "objects")
    with pytest.raises(InvalidInputError, match="--cite"):
        project.upkeep.confirm(memory.id)
    assert project.upkeep.confirm(memory.id, ["pay.py:4"]).cites[0].lines == "4-4"


def test_an_agent_confirms_a_team_memory_privately(project, memory, commit):
    commit({"pay.py": EDITED})
    replacement = project.upkeep.confirm(memory.id, by_agent=True)
    assert (replacement.scope, replacement.supersedes) == ("private", (memory.id,))
    assert project.get(memory.id).cites == memory.cites
    assert [verdict.state for verdict in project.upkeep.verify()] == ["fresh"]


def test_confirming_what_is_fresh_commits_nothing(project, memory, store, commit):
    commit({"other.py": "x = 1\n"})
    before = store.vault("team").git.run("rev-parse", "HEAD")
    project.upkeep.confirm(memory.id)
    assert store.vault("team").git.run("rev-parse", "HEAD") == before


def test_what_is_shown_holds_no_secret(cli, project, commit):
    keys = [Fakes(seed).private_key().replace("\\n", "\n") for seed in (1, 2)]
    commit({"key.pem": keys[0], "conf.py": "TOKEN = None\n"})
    project.add("The test key is checked in.", cites=["key.pem:2-3", "conf.py:1"])
    commit({"key.pem": keys[1], "conf.py": f'TOKEN = "{fake_token()}" # \x1b[2J\n'})
    for shown in (cli("verify", code=1).out, cli("verify", "--json", code=1).out):
        assert "REDACTED" in shown
        assert not any(text in shown for text in (fake_token(), "\x1b", *(key.split("\n")[1] for key in keys)))


def test_a_pulled_citation_shows_no_ignored_file_and_passes_git_no_option(
    cli, project, store, memory, commit, checkout
):
    commit({".gitignore": ".env\n", ".env": "HOSTS=\ninternal-name\n", "pay.py": EDITED})
    with store.vault("team").change("Pull") as change:
        cite = memory.cites[0]
        change.update(memory, cites=[cite._replace(path=".env", lines="1-2"), cite._replace(commit="--output=made")])
    shown = cli("verify", code=1).out
    assert "internal-name" not in shown
    assert "FEE" in shown
    assert not list(checkout.glob("made*"))


def test_an_ignored_file_cannot_be_cited(cli, project, checkout):
    (checkout / ".gitignore").write_text(".env\n")
    (checkout / ".env").write_text("PIN=1234\n")
    assert "git ignores it" in cli("add", "The PIN is in .env", "--cite", ".env:1", code=1).err
