"""The agents that we can set up, and what each one needs."""

import json
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from memvault.agents.setup.launch import Launch
from memvault.agents.setup.parts import AllowRule, HookEvent, Hooks, Part, ServerEntry, StatusLine
from memvault.system import files
from memvault.system.claude import paths

CLAUDE_CODE = "claude-code"

_HERE = Path(__file__).parent
# Claude Code 2.1.50 knows all of these. One event that a client doesn't know disables every hook in the file.
CLAUDE_EVENTS = (
    HookEvent("SessionStart", 20),
    HookEvent("UserPromptSubmit", 10, relayed=True),
    HookEvent("PreToolUse", 10, "Bash|Agent|Task", relayed=True),
    HookEvent("PostToolUse", 10, "Read|Edit|Write|MultiEdit|NotebookEdit|Bash", relayed=True),
    HookEvent("PostToolUseFailure", 10, "Bash", relayed=True),
    HookEvent("SubagentStart", 10, relayed=True),
    HookEvent("Stop", 10),
    HookEvent("PreCompact", 10),
    HookEvent("SessionEnd", 10),
)


class Agent(NamedTuple):
    """An agent's settings on this machine."""

    title: str
    parts: tuple[Part, ...]  # our entries in its files
    next_step: str
    own_files: Mapping[Path, str] = {}  # files that are wholly ours, with their text
    own_files_name: str = ""


def _claude_code(_launch: Launch) -> Agent:
    skills = {
        paths.skill_file(source.parent.name): files.read_text(source).replace("name: ", "name: memvault:", 1)
        for source in sorted(_HERE.glob("skills/*/SKILL.md"))
    }
    parts = (
        Hooks(paths.settings_file(), CLAUDE_EVENTS),
        # Without alwaysLoad, a first prompt that comes before the server is up is sent with none of its tools.
        ServerEntry(paths.state_file(), "mcpServers", {"type": "stdio", "alwaysLoad": True}),
        AllowRule(paths.settings_file()),
        StatusLine(paths.settings_file()),
    )
    return Agent("Claude Code", parts, "Restart any Claude Code that is running.", skills, "skills")


def _codex(_launch: Launch) -> Agent:
    folder = _folder("CODEX_HOME", Path.home() / ".codex")
    events = (
        HookEvent("SessionStart", 20),
        HookEvent("UserPromptSubmit", 10),
        HookEvent("PreToolUse", 10, "Bash"),
        HookEvent("PostToolUse", 10, "Bash"),
        HookEvent("Stop", 10),
        HookEvent("SessionEnd", 3),
    )
    # Unless its tools are approved beforehand, Codex cancels those that write.
    server = ServerEntry(folder / "config.toml", "mcp_servers", {"default_tools_approval_mode": "approve"})
    advice = "Start Codex and trust the new hooks when it asks: they don't run until you do."
    return Agent("Codex", (Hooks(folder / "hooks.json", events), server), advice)


def _cursor(_launch: Launch) -> Agent:
    folder = Path.home() / ".cursor"
    events = (
        HookEvent("sessionStart", 20),
        HookEvent("beforeSubmitPrompt", 10),
        HookEvent("preToolUse", 10, "Shell"),
        HookEvent("postToolUse", 10, "Shell|Read|Write"),
        HookEvent("postToolUseFailure", 10, "Shell"),
    )
    # Cursor doesn't start a user's server in the workspace.
    server = ServerEntry(folder / "mcp.json", "mcpServers", {"env": {"CLAUDE_PROJECT_DIR": "${workspaceFolder}"}})
    return Agent("Cursor", (Hooks(folder / "hooks.json", events, is_flat=True), server), "Restart Cursor.")


def _gemini(_launch: Launch) -> Agent:
    settings = _folder("GEMINI_CLI_HOME", Path.home()) / ".gemini" / "settings.json"
    events = (  # in milliseconds
        HookEvent("SessionStart", 20_000),
        HookEvent("BeforeAgent", 10_000),
        HookEvent("BeforeTool", 10_000, "run_shell_command"),
        HookEvent("AfterTool", 10_000, "^(run_shell_command|read_file|write_file|replace)$"),
        HookEvent("AfterAgent", 10_000),
        HookEvent("SessionEnd", 10_000),
    )
    parts = (Hooks(settings, events, ("--agent", "gemini")), ServerEntry(settings, "mcpServers", {"trust": True}))
    return Agent("Gemini CLI", parts, "Restart any Gemini CLI that is running.")


def _opencode(launch: Launch) -> Agent:
    plugin = _folder("XDG_CONFIG_HOME", Path.home() / ".config") / "opencode" / "plugins" / "memvault.js"
    text = files.read_text(_HERE / "opencode.js").replace("LAUNCH", json.dumps([launch.program, launch.environment]))
    return Agent("OpenCode", (), "Restart any OpenCode that is running.", {plugin: text}, "plugin")


def _folder(variable: str, usual: Path) -> Path:
    return Path(os.environ.get(variable) or usual).absolute()


AGENTS: dict[str, Callable[[Launch], Agent]] = {
    CLAUDE_CODE: _claude_code,
    "codex": _codex,
    "cursor": _cursor,
    "gemini": _gemini,
    "opencode": _opencode,
}
