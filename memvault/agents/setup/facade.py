"""Install memvault into an agent's user-level settings, and take it out again."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from memvault.agents.setup import status_line
from memvault.agents.setup.agents import CLAUDE_CODE, Agent, find_agent
from memvault.agents.setup.launch import Launch
from memvault.agents.setup.parts import SERVER_NAME, Hooks, Part, ServerEntry
from memvault.agents.setup.settings_file import SettingsFile, locked
from memvault.errors import InvalidInputError
from memvault.system.claude import paths, plugin
from memvault.system.config import default_home, make_home
from memvault.system.files import read_json, write_atomic, write_json

_STATUS_LINE = "status line"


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
        # The lists and tables that were in a file, empty, before we came: `uninstall` leaves those.
        self._record = self.home / "installed.json"

    def agent(self, name: str = CLAUDE_CODE) -> Agent:
        """What `install` adds to an agent."""
        return find_agent(name, self._launch)

    def install(self, agent: str = CLAUDE_CODE) -> list[Step]:
        """Add our hooks, MCP server and skills, or bring them up to date. If one file can't be used, none is changed.

        Where the plugin connects Claude Code and nothing else does, there is nothing to do, and no steps are returned.
        """
        found = self.agent(agent)
        if agent == CLAUDE_CODE and self._is_left_to_plugin():
            return []
        with _editing(found.parts) as files:
            steps = _apply(found, files, lambda part, file: part.add(file, self._launch))
            if (line := files.get(paths.settings_file())) and status_line.is_added(line):
                status_line.add(line, self._launch)
            self._save(files)
        stale = _stale_files(found)
        for path in stale:
            write_atomic(path, found.own_files[path], durable=False)
        return steps + _own_files_step(found, bool(stale))

    def uninstall(self, agent: str = CLAUDE_CODE) -> list[Step]:
        """Take out what `install` added, and the status line. Memories stay."""
        found = self.agent(agent)
        steps = _remove(found, _read(found.parts))
        if any(step.changed for step in steps):
            with _editing(found.parts) as files:
                steps = _remove(found, files)
                _check_saveable(files)
                record = read_json(self._record)
                for file in files.values():
                    _save_without_leftovers(file, record.pop(str(file.path), []))
                if self._record.exists():
                    write_json(self._record, record)
        present = [path for path in found.own_files if path.exists()]
        for path in present:
            path.unlink()
            with suppress(OSError):  # unless they hold something else
                path.parent.rmdir()
                if path.parent.parent.name == "skills":
                    path.parent.parent.rmdir()
        return steps + _own_files_step(found, bool(present))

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
        steps = []
        with suppress(InvalidInputError):  # `install` gives the reason
            steps = _apply(found, _read(found.parts), lambda part, file: part.add(file, self._launch))
        steps += _own_files_step(found, bool(_stale_files(found)))
        present = [path for path in found.own_files if path.exists()]
        return Installed(hooks, missing, server, present, [step.part for step in steps if step.changed])

    def can_add_status_line(self) -> bool:
        """Whether Claude Code is in use, and its status line doesn't show memvault yet."""
        with suppress(InvalidInputError):
            return paths.settings_file().exists() and not status_line.is_added(SettingsFile(paths.settings_file()))
        return False

    def add_status_line(self) -> Step:
        """Show how many memories a conversation was given, after whatever Claude Code's status line shows now."""
        with locked(paths.settings_file()):
            settings = SettingsFile(paths.settings_file())
            status_line.add(settings, self._launch)
            self._save({settings.path: settings})
        return Step(_STATUS_LINE, settings.path, settings.is_changed)

    def snippet(self) -> dict[str, Any]:
        """The MCP configuration to paste into any other client."""
        return {"mcpServers": {SERVER_NAME: self._launch.server()}}

    def _is_left_to_plugin(self) -> bool:
        is_enabled = plugin.enabled(SettingsFile(paths.settings_file()).document.get("enabledPlugins"))
        return plugin.runs_this_python() or (is_enabled is not None and not self.installed().hooks)

    def _save(self, files: dict[Path, SettingsFile]) -> None:
        _check_saveable(files)
        self._note_empty_places(files)
        for file in files.values():
            if file.is_changed:
                file.save()

    def _note_empty_places(self, files: dict[Path, SettingsFile]) -> None:
        record = read_json(self._record)
        for path, file in files.items():
            known = record.get(str(path), [])
            new = [keys for keys in _empty_places(file.original) if keys not in known]
            if new and file.is_changed and path.exists():
                record[str(path)] = known + new
                make_home(self._launch.home)
                write_json(self._record, record)


def _read(parts: Sequence[Part]) -> dict[Path, SettingsFile]:
    return {path: SettingsFile(path) for path in {part.file for part in parts}}


@contextmanager
def _editing(parts: Sequence[Part]) -> Iterator[dict[Path, SettingsFile]]:
    with ExitStack() as locks:
        for path in sorted({part.file for part in parts}):
            locks.enter_context(locked(path))
        yield _read(parts)


def _apply(agent: Agent, files: dict[Path, SettingsFile], edit: Callable[[Part, SettingsFile], None]) -> list[Step]:
    steps = []
    for part in agent.parts:
        file = files[part.file]
        before = repr(file.document)
        edit(part, file)
        steps.append(Step(part.name, part.file, repr(file.document) != before))
    return steps


def _remove(agent: Agent, files: dict[Path, SettingsFile]) -> list[Step]:
    steps = _apply(agent, files, lambda part, file: part.remove(file))
    if (settings := files.get(paths.settings_file())) and status_line.is_added(settings):
        status_line.remove(settings)
        steps.append(Step(_STATUS_LINE, settings.path, True))
    return steps


def _stale_files(agent: Agent) -> list[Path]:
    return [path for path, text in agent.own_files.items() if not path.exists() or path.read_bytes() != text.encode()]


def _own_files_step(agent: Agent, changed: bool) -> list[Step]:
    return (
        [Step(agent.own_files_name, Path(os.path.commonpath(list(agent.own_files))), changed)]
        if agent.own_files
        else []
    )


def _check_saveable(files: dict[Path, SettingsFile]) -> None:
    for file in files.values():
        if file.is_changed:
            file.new_text()


def _empty_places(value: Any, keys: tuple[str, ...] = ()) -> Iterator[list[str]]:
    """The keys of each empty list and table, as deep as we ever add one."""
    if value in ([], {}):
        yield list(keys)
    elif isinstance(value, dict) and len(keys) < 2:
        for key, child in value.items():
            yield from _empty_places(child, (*keys, key))


def _save_without_leftovers(file: SettingsFile, keep: list[list[str]]) -> None:
    if not file.is_changed:
        return
    _prune(file.original, file.document, keep, [])
    if file.document or [] in keep or file.path.is_symlink():
        file.save()
    else:
        file.path.unlink()


def _prune(before: dict[str, Any], after: dict[str, Any], keep: list[list[str]], keys: list[str]) -> None:
    """Remove the lists and tables that held nothing but our entries."""
    for key in [key for key in after if after[key] != before[key]]:
        if isinstance(after[key], dict):
            _prune(before[key], after[key], keep, [*keys, key])
        if not after[key] and [*keys, key] not in keep:
            del after[key]
