"""From `claude plugin install` in a home without memvault to a shared memory, without leaving the client."""

import subprocess

from memvault import Project, __version__
from tests.plugin.terminal import Terminal, wait_until
from tests.support.mock_api import strings_in

TOOL = "mcp__plugin_memvault_memvault__"


def built(client, version="*"):
    assert not [failure.read_text() for failure in client.config.glob("plugins/data/*/failed")]
    return list(client.config.glob(f"plugins/data/*/venv-{version}/ready"))


def answer(terminal, option):
    """Choose the option at this position in a dialog's only field, and accept."""
    terminal.press("Right", *["Down"] * option, "Space", "Enter", "Enter")


def test_install_set_up_recall_review_share_and_update(client, slow_line, person, checkout, marketplace, tmp_path):
    with Terminal(client, "--permission-mode", "manual") as terminal:
        terminal.wait_for("installing itself in the background")
        terminal.enter("hello")
        terminal.wait_for("still installing")
        terminal.wait_for("Done.")  # the prompt didn't wait
        slow_line.unlink()
        wait_until(lambda: built(client))
        assert Project.open().name is None

        def has_tools():
            asked = len(client.mock.bodies)
            terminal.enter("ready?")
            wait_until(lambda: len(client.mock.bodies) > asked)
            return f"{TOOL}setup" in strings_in(client.mock.bodies[asked:])

        wait_until(has_tools)
        client.mock.script = [{"when": "`setup` tool", "tool": f"{TOOL}setup"}, {"when": "is set up", "text": "Ready."}]
        terminal.enter("/memvault:setup")
        assert "…" not in terminal.wait_for("at list prices").partition("requests your input")[2]
        terminal.press("Down", "Down", "Enter")
        terminal.wait_for("Also learn from the 1 conversation")
        terminal.press("Left", "Enter")
        terminal.wait_for("Ready.")

        person.git(tmp_path, "init", "--quiet", "--bare", "remote.git")
        Project.open().team.join(str(tmp_path / "remote.git"))
        Project.open().team.sync(True)
        remember = {"tool": f"{TOOL}remember", "input": {"text": "Refund webhooks retry for three days"}}
        client.mock.script = [{"when": "Save to memvault", **remember}, {"when": "Saved [", "text": "Noted."}]
        terminal.enter("/memvault:save")
        terminal.wait_for("Noted.")  # in manual mode, and no permission was asked
        terminal.enter("how long do refund webhooks retry?")
        terminal.wait_for("memvault: recalled “Refund webhooks retry for three days”")

        client.mock.script = [{"when": "`review` tool", "tool": f"{TOOL}review"}, {"when": "Pushed", "text": "Shared."}]
        terminal.enter("/memvault:review")
        terminal.wait_for("Decide later")
        answer(terminal, 1)
        terminal.wait_for("that you just shared")
        answer(terminal, 1)
        terminal.wait_for("Shared.")
    assert "three days" in person.git(tmp_path / "remote.git", "log", "--all", "--patch")
    assert not list(client.config.glob("plugins/**/memories/*/*.md"))

    for file in (marketplace / ".claude-plugin" / "plugin.json", marketplace / "memvault" / "__init__.py"):
        file.write_text(file.read_text().replace(f'"{__version__}"', '"99.0.0"'))
    slow_line.touch()
    assert client.run("plugin", "update", "memvault@memvault").returncode == 0
    assert "three days" in client.run("-p", "hello").sent(0)  # the last version serves meanwhile
    slow_line.unlink()
    wait_until(lambda: built(client, "99.0.0"))
    run = client.run(
        "-p", "hello", "--allowedTools", "Bash", script=[{"tool": "Bash", "input": {"command": "memvault --version"}}]
    )
    assert "memvault 99.0.0" in run.sent(-1)
    (earlier,) = client.config.glob(f"plugins/data/*/venv-{__version__}")
    wait_until(lambda: client.run("-p", "hello") and earlier.is_symlink(), 60)
    assert b"99.0.0" in subprocess.check_output([earlier / "bin" / "python", "-P", "-m", "memvault", "--version"])
