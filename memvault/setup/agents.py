"""The agents that we can set up, and what each one needs."""

import os
from pathlib import Path
from typing import NamedTuple

from memvault.claude import paths
from memvault.errors import InvalidInputError
from memvault.setup.parts import AllowRule, Event, Hooks, Part, Server

CLAUDE_CODE = "claude-code"
CODEX = "codex"
AGENTS = (CLAUDE_CODE, CODEX)

# Claude Code 2.1.50 knows all of these. One event that a client doesn't know disables every hook in the file.
_CLAUDE_EVENTS = (
    Event("SessionStart", 20),
    Event("UserPromptSubmit", 10),
    Event("PreToolUse", 10, "Bash|Agent|Task"),
    Event("PostToolUse", 10, "Read|Edit|Write|MultiEdit|NotebookEdit|Bash"),
    Event("PostToolUseFailure", 10, "Bash"),
    Event("SubagentStart", 10),
    Event("Stop", 10),
    Event("PreCompact", 10),
    Event("SessionEnd", 10),
)
_CODEX_EVENTS = (Event("SessionStart", 20), Event("UserPromptSubmit", 10), Event("Stop", 10), Event("SessionEnd", 3))


class Agent(NamedTuple):
    """An agent's settings on this machine."""

    title: str
    hooks: Hooks
    server: Server
    others: tuple[Part, ...]
    next_step: str

    @property
    def parts(self) -> tuple[Part, ...]:
        """Everything that `install` adds."""
        return (self.hooks, self.server, *self.others)


def find_agent(name: str) -> Agent:
    """The agent with this name. It need not be installed yet."""
    if name == CLAUDE_CODE:
        return Agent(
            "Claude Code",
            Hooks(paths.settings_file(), _CLAUDE_EVENTS),
            # Without alwaysLoad, a first prompt that comes before the server is up is sent with none of its tools.
            Server(paths.state_file(), "mcpServers", {"type": "stdio", "alwaysLoad": True}),
            (AllowRule(paths.settings_file()),),
            "Restart any Claude Code that is running.",
        )
    if name == CODEX:
        folder = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex").absolute()
        return Agent(
            "Codex",
            Hooks(folder / "hooks.json", _CODEX_EVENTS),
            Server(folder / "config.toml", "mcp_servers", {}),
            (),
            "Start Codex and trust the new hooks when it asks: they don't run until you do.",
        )
    raise InvalidInputError(f"{name!r} is not an agent that memvault can set up: use {' or '.join(AGENTS)}")
