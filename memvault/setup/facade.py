"""Install memvault into an agent's user-level settings, and take it out again."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from memvault.config import make_home
from memvault.files import read_json, write_json
from memvault.setup.agents import CLAUDE_CODE, Agent, find_agent
from memvault.setup.launch import Launch
from memvault.setup.parts import SERVER_NAME, Part
from memvault.setup.settings_file import SettingsFile, locked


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


class Setup:
    """The set-up of this user's agents for one memvault home. It is the same for every project."""

    def __init__(self, home: Path) -> None:
        self._launch = Launch(home)
        # The lists and tables that were in a file, empty, before we came: `uninstall` leaves those.
        self._record = home / "installed.json"

    def install(self, agent: str = CLAUDE_CODE) -> list[Step]:
        """Add our hooks and MCP server, or bring them up to date. If one file can't be used, none is changed."""
        found = find_agent(agent)
        with _editing(found) as files:
            steps = _apply(found, files, lambda part, file: part.add(file, self._launch))
            _check_saveable(files)
            self._note_empty_places(files)
            for file in files.values():
                if file.is_changed:
                    file.save()
        return steps

    def uninstall(self, agent: str = CLAUDE_CODE) -> list[Step]:
        """Take out what `install` added. Memories stay."""
        found = find_agent(agent)
        steps = _apply(found, _read(found), lambda part, file: part.remove(file))
        if not any(step.changed for step in steps):
            return steps
        with _editing(found) as files:
            steps = _apply(found, files, lambda part, file: part.remove(file))
            _check_saveable(files)
            record = read_json(self._record)
            for file in files.values():
                _save_without_leftovers(file, record.pop(str(file.path), []))
            if self._record.exists():
                write_json(self._record, record)
        return steps

    def installed(self, agent: str = CLAUDE_CODE) -> Installed:
        """Our commands as the agent will run them, which may be those of another installation."""
        found = find_agent(agent)
        files = _read(found)
        hooks = found.hooks.commands(files[found.hooks.file])
        return Installed(
            hooks,
            [event.name for event in found.hooks.events if event.name not in hooks],
            found.server.entry(files[found.server.file]),
        )

    def snippet(self) -> dict[str, Any]:
        """The MCP configuration to paste into any other client."""
        return {"mcpServers": {SERVER_NAME: self._launch.server()}}

    def _note_empty_places(self, files: dict[Path, SettingsFile]) -> None:
        record = read_json(self._record)
        for path, file in files.items():
            known = record.get(str(path), [])
            new = [keys for keys in _empty_places(file.original) if keys not in known]
            if new and file.is_changed and path.exists():
                record[str(path)] = known + new
                make_home(self._launch.home)
                write_json(self._record, record)


def _read(agent: Agent) -> dict[Path, SettingsFile]:
    return {path: SettingsFile(path) for path in {part.file for part in agent.parts}}


@contextmanager
def _editing(agent: Agent) -> Iterator[dict[Path, SettingsFile]]:
    with ExitStack() as locks:
        for path in sorted({part.file for part in agent.parts}):
            locks.enter_context(locked(path))
        yield _read(agent)


def _apply(agent: Agent, files: dict[Path, SettingsFile], edit: Callable[[Part, SettingsFile], None]) -> list[Step]:
    steps = []
    for part in agent.parts:
        file = files[part.file]
        before = repr(file.document)
        edit(part, file)
        steps.append(Step(part.name, part.file, repr(file.document) != before))
    return steps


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
