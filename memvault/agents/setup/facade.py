"""Install memvault into an agent's user-level settings, and take it out again."""

import os
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, NamedTuple

from memvault.agents.setup.agents import AGENTS, CLAUDE_CODE, Agent
from memvault.agents.setup.launch import Launch
from memvault.agents.setup.parts import SERVER_NAME, Hooks, Part, ServerEntry, StatusLine
from memvault.agents.setup.settings_file import Keys, SettingsFile, locked
from memvault.errors import InvalidInputError
from memvault.system.claude import paths, plugin
from memvault.system.config import default_home, make_home
from memvault.system.files import read_json, write_atomic, write_json


class Step(NamedTuple):
    """What became of one part of an agent's set-up."""

    part: str
    file: Path
    changed: bool


class Installed(NamedTuple):
    """What an agent's settings say now."""

    hooks: dict[str, str]  # our command for each event
    missing_events: list[str]
    server: dict[str, Any] | None
    own_files: list[Path]
    outdated: list[str]  # the parts that `install` would change


class Setup:
    """The set-up of this user's agents for one memvault home. It is the same for every project."""

    def __init__(self, home: Path | None = None) -> None:
        self.home = home or default_home()
        self._launch = Launch(self.home)

    def agent(self, name: str = CLAUDE_CODE) -> Agent:
        """What `install` adds to an agent, which need not be on this machine yet."""
        if name not in AGENTS:
            raise InvalidInputError(
                f"{name!r} is not an agent that memvault can set up: use one of {', '.join(AGENTS)}"
            )
        return AGENTS[name](self._launch)

    def install(self, agent: str = CLAUDE_CODE) -> list[Step]:
        """Add our hooks, MCP server and skills, or bring them up to date. If one file can't be used, none is changed.

        Where the plugin connects Claude Code and nothing else does, there is nothing to do, and no steps are returned.
        """
        found = self.agent(agent)
        if agent == CLAUDE_CODE and self._is_left_to_plugin():
            return []
        steps, stale = self._edit(found.parts, adding=True), _stale_files(found)
        for path in stale:
            write_atomic(path, found.own_files[path], durable=False)
        return steps + _own_files_step(found, stale)

    def uninstall(self, agent: str = CLAUDE_CODE) -> list[Step]:
        """Take out what `install` added, and the status line. Memories stay."""
        found = self.agent(agent)
        steps = self._apply(found.parts, _read(found.parts), adding=False)
        if any(step.changed for step in steps):  # taking the locks would make folders for an agent that isn't there
            steps = self._edit(found.parts, adding=False)
        present = [path for path in found.own_files if path.exists()]
        for path in present:
            path.unlink()
            with suppress(OSError):  # unless they hold something else
                path.parent.rmdir()
                if path.parent.parent.name == "skills":
                    path.parent.parent.rmdir()
        return steps + _own_files_step(found, present)

    def installed(self, agent: str = CLAUDE_CODE) -> Installed:
        """Our commands as the agent will run them, which may be those of another installation."""
        found = self.agent(agent)
        files = _read(found.parts)
        hooks, missing, server = {}, [], None
        for part in found.parts:
            if isinstance(part, Hooks):
                hooks = part.commands(files[part.file])
                missing = [event.name for event in part.events if event.name not in hooks]
            elif isinstance(part, ServerEntry):
                server = part.entry(files[part.file])
        steps = _own_files_step(found, _stale_files(found))
        with suppress(InvalidInputError):  # `install` gives the reason
            steps = self._apply(found.parts, _read(found.parts), adding=True) + steps
        present = [path for path in found.own_files if path.exists()]
        return Installed(hooks, missing, server, present, [step.part for step in steps if step.changed])

    def can_add_status_line(self) -> bool:
        """Whether Claude Code is in use, and its status line doesn't show memvault yet."""
        file = paths.settings_file()
        with suppress(InvalidInputError):
            return file.exists() and not StatusLine(file).is_added(SettingsFile(file))
        return False

    def add_status_line(self) -> Step:
        """Show how many memories a conversation was given, after whatever Claude Code's status line shows now."""
        return self._edit([StatusLine(paths.settings_file(), is_wanted=True)], adding=True)[0]

    def snippet(self) -> dict[str, Any]:
        """The MCP configuration to paste into any other client."""
        return {"mcpServers": {SERVER_NAME: self._launch.server()}}

    def _is_left_to_plugin(self) -> bool:
        is_enabled = plugin.enabled(SettingsFile(paths.settings_file()).document.get("enabledPlugins"))
        return plugin.runs_this_python() or (is_enabled is not None and not self.installed().hooks)

    def _apply(self, parts: Sequence[Part], files: dict[Path, SettingsFile], *, adding: bool) -> list[Step]:
        """Add the parts to the files' documents, or remove them. Nothing is saved."""
        steps = []
        for part in parts:
            file = files[part.file]
            before = repr(file.document)
            part.add(file, self._launch) if adding else part.remove(file)
            is_changed = repr(file.document) != before
            if is_changed or not isinstance(part, StatusLine) or part.is_wanted:
                steps.append(Step(part.name, part.file, is_changed))
        return steps

    def _edit(self, parts: Sequence[Part], *, adding: bool) -> list[Step]:
        """Apply the parts and save the files: all of them, or none if one can't be."""
        with ExitStack() as locks:
            for path in sorted({part.file for part in parts}):
                locks.enter_context(locked(path))
            files = _read(parts)
            steps = self._apply(parts, files, adding=adding)
            changed = [file for file in files.values() if file.is_changed]
            for file in changed:
                file.new_text()
            for file in changed:
                file.save(keep=self._empty_before_us(file, adding=adding))
        return steps

    def _empty_before_us(self, file: SettingsFile, *, adding: bool) -> list[Keys]:
        """The lists and tables that the user had in a file, empty. They are noted so that `uninstall` leaves them."""
        place, name = self.home / "installed.json", str(file.path)
        record = read_json(place)
        known: list[Keys] = record.get(name, [])
        wanted = known + [keys for keys in file.empty_places() if keys not in known] if adding else []
        if wanted != known:
            make_home(self.home)
            write_json(place, {path: places for path, places in (record | {name: wanted}).items() if places})
        return known


def _read(parts: Sequence[Part]) -> dict[Path, SettingsFile]:
    return {path: SettingsFile(path) for path in {part.file for part in parts}}


def _stale_files(agent: Agent) -> list[Path]:
    return [path for path, text in agent.own_files.items() if not path.exists() or path.read_bytes() != text.encode()]


def _own_files_step(agent: Agent, changed: list[Path]) -> list[Step]:
    if not agent.own_files:
        return []
    return [Step(agent.own_files_name, Path(os.path.commonpath(list(agent.own_files))), bool(changed))]
