"""The things that we add to an agent's settings. Each can be added again, or taken out, without harm."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from memvault.setup.launch import HOME_VARIABLE, Launch, is_our_hook, is_our_server
from memvault.setup.settings_file import SettingsFile

SERVER_NAME = "memvault"


class Event(NamedTuple):
    """A hook event that we listen to."""

    name: str
    timeout: int
    matcher: str = ""


class Hooks(NamedTuple):
    """One hook for each event. Claude Code and Codex share the schema."""

    file: Path
    events: tuple[Event, ...]

    @property
    def name(self) -> str:
        """What to call it in messages."""
        return "hooks"

    def add(self, settings: SettingsFile, launch: Launch) -> None:
        """Add ours after the user's, or bring the one that is there up to date, in its place."""
        for event in self.events:
            groups = _child(settings, list, "hooks", event.name)
            if ours := _our_hooks(groups):
                ours[0]["command"] = launch.hook_command()
                _drop(groups, ours[1:])
            else:
                hook = {"type": "command", "command": launch.hook_command(), "timeout": event.timeout}
                groups.append(({"matcher": event.matcher} if event.matcher else {}) | {"hooks": [hook]})

    def remove(self, settings: SettingsFile) -> None:
        """Take ours out of every event, including any that another version listened to."""
        for groups in _peek(settings.document, dict, "hooks").values():
            _drop(groups, _our_hooks(groups))

    def commands(self, settings: SettingsFile) -> dict[str, str]:
        """Our command for each event that has one."""
        events = _peek(settings.document, dict, "hooks")
        return {name: hook["command"] for name, groups in events.items() for hook in _our_hooks(groups)}


class Server(NamedTuple):
    """The MCP server's entry in `table`, with the keys that this client wants besides the command."""

    file: Path
    table: str
    defaults: Mapping[str, Any]

    @property
    def name(self) -> str:
        """What to call it in messages."""
        return "MCP server"

    def add(self, settings: SettingsFile, launch: Launch) -> None:
        """Set the command and the home folder. Other keys and variables that the user gave the entry stay."""
        servers = _child(settings, dict, self.table)
        if SERVER_NAME not in servers:
            servers[SERVER_NAME] = {**self.defaults, **launch.server()}
            return
        entry = servers[SERVER_NAME]
        if not is_our_server(entry):
            raise settings.refusal(f'has an MCP server named "{SERVER_NAME}" that runs another program')
        entry.update((key, value) for key, value in launch.server().items() if key != "env")
        if launch.environment:
            _child(settings, dict, self.table, SERVER_NAME, "env").update(launch.environment)
        else:
            _peek(entry, dict, "env").pop(HOME_VARIABLE, None)

    def remove(self, settings: SettingsFile) -> None:
        """Take the entry out, if it is ours."""
        if self.entry(settings):
            del settings.document[self.table][SERVER_NAME]

    def entry(self, settings: SettingsFile) -> dict[str, Any] | None:
        """Our entry as the agent will read it."""
        entry = _peek(settings.document, dict, self.table, SERVER_NAME)
        return entry if is_our_server(entry) else None


class AllowRule(NamedTuple):
    """Claude Code's permission to call our tools without asking each time."""

    file: Path
    rule: str = f"mcp__{SERVER_NAME}"

    @property
    def name(self) -> str:
        """What to call it in messages."""
        return "tool permission"

    def add(self, settings: SettingsFile, _launch: Launch) -> None:
        """Add the rule. A `deny` or `ask` rule of the user's still wins over it."""
        allowed = _child(settings, list, "permissions", "allow")
        if self.rule not in allowed:
            allowed.append(self.rule)

    def remove(self, settings: SettingsFile) -> None:
        """Take the rule out."""
        allowed = _peek(settings.document, list, "permissions", "allow")
        allowed[:] = [rule for rule in allowed if rule != self.rule]


Part = Hooks | Server | AllowRule


def _child(settings: SettingsFile, kind: type, *keys: str) -> Any:
    """The list or table at `keys`, made if it is missing."""
    value = settings.document
    for depth, key in enumerate(keys, 1):
        wanted = kind if depth == len(keys) else dict
        if key not in value:
            value[key] = wanted()
        value = value[key]
        if not isinstance(value, wanted):
            raise settings.refusal(
                f"should have {'a list' if wanted is list else 'an object'} at {'.'.join(keys[:depth])}"
            )
    return value


def _peek(value: Any, kind: type, *keys: str) -> Any:
    """The list or table at `keys`, or an empty one that belongs to no document."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, kind) else kind()


def _our_hooks(groups: Any) -> list[dict[str, Any]]:
    return [hook for group in _peek(groups, list) for hook in _peek(group, list, "hooks") if is_our_hook(hook)]


def _drop(groups: Any, unwanted: list[dict[str, Any]]) -> None:
    """Remove these very hooks, and each group that they leave empty."""
    for hook in unwanted:
        for position, group in enumerate(groups):
            hooks = _peek(group, list, "hooks")
            if any(other is hook for other in hooks):
                hooks[:] = [other for other in hooks if other is not hook]
                if not hooks:
                    del groups[position]
                break
