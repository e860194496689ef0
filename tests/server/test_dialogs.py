"""Only a person's answer in a dialog sets a project up, shares or pushes."""

import io
import random
import unicodedata

import anyio
import pytest
from mcp import Client, StdioServerParameters, types

from memvault import Project
from memvault.agents.server.dialog import pages
from memvault.system import files
from tests.support.mcp_client import McpClient

SHARE = {"action": "shared"}


@pytest.fixture
def mcp(person, checkout):
    with McpClient(person.environment(), dialogs=True) as client:
        yield client


@pytest.fixture
def remote(project, person, tmp_path):
    person.git(tmp_path, "init", "--quiet", "--bare", "remote.git")
    project.team.join(str(tmp_path / "remote.git"))
    project.team.sync(True)
    return lambda: person.git(tmp_path / "remote.git", "log", "--all", "--patch")


def captured(project, text, **keys):
    return project.add(text, by_agent=True, **keys)


def shown(mcp):
    return " ".join(" ".join(question["message"] for question in mcp.questions).split())


def test_nothing_starts_before_the_person_accepts(mcp, checkout):
    assert "nothing was changed" in mcp.call("setup")
    assert Project.open().name is None
    mcp.answers = [{"extractor": "rules"}]
    assert "shop is set up" in mcp.call("setup")
    assert "$1.00 a day" in shown(mcp)
    assert "Saved" in mcp.call("remember", text="In time")


def test_a_team_remote_is_named_and_joined_only_on_a_yes(mcp, checkout, person, tmp_path):
    (checkout / ".memvault.toml").write_text('remote = "https://git.example.com/shop/memory.git"\n')
    mcp.answers = [{"extractor": "rules"}, None]
    assert "didn't join" in mcp.call("setup")
    assert "https://git.example.com/shop/memory.git" in shown(mcp)
    assert Project.open().team.remotes() == {}
    person.git(tmp_path, "init", "--quiet", "--bare", "memory.git")
    person.git(tmp_path, "config", "--global", f"url.{tmp_path}/.insteadOf", "https://git.example.com/shop/")
    mcp.answers = [{"extractor": "rules"}, {}]
    assert "Joined" in mcp.call("setup")
    assert person.git(tmp_path / "memory.git", "for-each-ref") == ""  # nothing was sent


def test_the_exchange_a_similar_pair_and_a_lost_branch_are_put_to_the_person(project, mcp, person, checkout):
    person.git(checkout, "checkout", "--quiet", "-b", "spike")
    person.git(checkout, "commit", "--quiet", "--allow-empty", "--message", "Try it")
    lost = captured(project, "We drop Python 3.10", type="decision")
    person.git(checkout, "checkout", "--quiet", "main")
    person.git(checkout, "branch", "-D", "spike")
    older = project.add("Nginx listens on port 80 in staging", created="2020-01-01")
    project.capture.ingest(
        io.BytesIO(b"User: Remember that Nginx listens on port 443 in staging.\n\nAssistant: Noted, sir.")
    )
    mcp.answers = [{"action": "dropped"}, {"action": "replaced"}, {"page": "on"}, {"action": "shown"}, {"then": "back"}]
    mcp.call("review")
    assert all(text in shown(mcp) for text in ("spike, is gone", "Older: Nginx", "Noted, sir.")), shown(mcp)
    assert {lost.id, older.id}.isdisjoint(memory.id for memory in project.memories())


def test_each_answer_is_carried_out_and_only_what_was_shown_is_pushed(project, remote, mcp):
    texts = ["Prices are integer cents", "My laptop needs the VPN", "Zebras graze at dawn", "Deploys happen on Mondays"]
    by_text = {text: captured(project, text) for text in texts}
    answers = dict(zip(texts, ["shared", "kept private", "dropped", "reworded"], strict=True))

    def answer():
        if "text" in mcp.questions[-1]["requestedSchema"]["properties"]:
            return {"text": "Releases go out on Tuesdays"}
        first_line = mcp.questions[-1]["message"].splitlines()[0]
        return {"action": "now" if first_line.startswith("Push the 2") else answers.get(first_line, "shared")}

    mcp.answers = [answer] * 7
    assert "Pushed to" in mcp.call("review")
    assert [word in remote() for word in ("cents", "Tuesdays", "VPN", "Zebras", "Mondays")] == [True] * 2 + [False] * 3
    assert project.get(by_text[texts[1]].id).scope == "private"
    assert sorted(memory.body for memory in project.memories()) == [texts[1], texts[0], "Releases go out on Tuesdays"]


def test_a_closed_dialog_or_a_text_that_changed_meanwhile_shares_nothing(project, mcp):
    memory = captured(project, "Prices are integer cents")
    assert "closed the dialog" in mcp.call("review")

    def change_then_share():
        project.update(memory.id, body="Prices are floats", by_agent=True)
        return SHARE

    mcp.answers = [change_then_share, None]
    mcp.call("review")
    assert "floats" in mcp.questions[-1]["message"]
    assert {memory.scope for memory in project.memories()} == {"private"}


def test_all_of_a_long_memory_and_of_other_unpushed_work_is_shown(project, remote, mcp):
    words = [f"step{number}" for number in range(90)]
    captured(project, " ".join(words), title="Releasing", commands=["make release"])
    project.add("Typed by hand and never pushed", scope="team")

    def read_on_and_share():
        fields = mcp.questions[-1]["requestedSchema"]["properties"]
        return {"page": "on"} if "page" in fields else {"action": fields["action"]["oneOf"][1]["const"]}

    mcp.answers = [read_on_and_share] * 20
    assert "Pushed to" in mcp.call("review")
    assert all(text in shown(mcp) for text in (*words, "make release", "Typed by hand and never pushed"))


def test_a_client_without_dialogs_is_sent_to_the_terminal(project, person):
    captured(project, "Prices are integer cents")
    with McpClient(person.environment()) as mcp:
        assert "memvault review" in mcp.call("review", fails=True)


def test_the_protocol_that_calls_a_tool_again_gets_the_same_dialogs(project, person):
    captured(project, "Prices are integer cents")
    captured(project, " ".join(f"word{number}" for number in range(400)), title="More pages than one call may ask")

    async def share(_context, _question):
        return types.ElicitResult(action="accept", content=SHARE)

    async def converse():
        server = StdioServerParameters(
            command=files.COMMAND[0], args=[*files.COMMAND[1:], "mcp"], env=person.environment()
        )
        async with Client(server, elicitation_callback=share) as client:
            return client.protocol_version, [(await client.call_tool("review")).content[0].text for _ in range(2)]

    version, (first, second) = anyio.run(converse)
    assert (version >= "2026-07-28", "isn't finished" in first, "2 shared" in second) == (True, True, True)


def test_pages_hold_every_character_and_fit_the_dialog():
    chance = random.Random(1)
    for _ in range(200):
        letters = [chr(0x4E00 + number) if chance.random() < 0.5 else chr(0x100 + number) for number in range(400)]
        text = "".join(letter + chance.choice(["", "", "", " ", "\n" * (chance.random() < 0.1)]) for letter in letters)
        text = text[: chance.randrange(1, len(text))]
        assert set("".join(pages(text))) - set(" \n") == set(text) - set(" \n")
        for lines in map(str.splitlines, pages(text)):
            widths = [sum(1 + (unicodedata.east_asian_width(c) == "W") for c in line) for line in lines]
            assert (len(lines) <= 4, max(widths) <= 73) == (True, True)
