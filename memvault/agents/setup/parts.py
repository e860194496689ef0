"""The things that we add to an agent's settings. Each can be added again, or taken out, without harm."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from memvault.agents.setup.launch import HOME_VARIABLE, Launch, is_our_hook, is_our_server, wrapped_by
from memvault.agents.setup.settings_file import SettingsFile

SERVER_NAME = "memvault"

_EARLIER_MATCHER = "Read|Edit|Write|MultiEdit|NotebookEdit"  # what version 0.1 wrote


class HookEvent(NamedTuple):
    """A hook event that we listen to."""

    name: str
    timeout: int
    matcher: str = ""
    relayed: bool = False  # the shell first offers it to the client's server


@dataclass
class Hooks:
    """One hook for each event. Most agents keep hooks in groups that have a matcher; Cursor's list is flat."""

    file: Path
    events: tuple[HookEvent, ...]
    options: tuple[str, ...] = ()
    is_flat: bool = False

    name = "hooks"

    def add(self, settings: SettingsFile, launch: Launch) -> None:
        """Add ours after the user's, or bring the one that is there up to date, in its place."""
        if self.is_flat:
            settings.document.setdefault("version", 1)
        for event in self.events:
            groups = _child(settings, list, "hooks", event.name)
            hook, *spare = _our_hooks(groups) or [{"type": "command", "command": "", "timeout": event.timeout}]
            hook["command"] = launch.hook_command(*self.options, relayed=event.relayed)
            _drop(groups, spare)
            if hook in _our_hooks([group for group in groups if _peek(group, str, "matcher") == _EARLIER_MATCHER]):
                _drop(groups, [hook])
            if not _our_hooks(groups):
                matcher = {"matcher": event.matcher} if event.matcher else {}
                groups.append(hook | matcher if self.is_flat else matcher | {"hooks": [hook]})

    def remove(self, settings: SettingsFile) -> None:
        """Take ours out of every event, including any that another version listened to."""
        events = _peek(settings.document, dict, "hooks")
        had_ours = bool(self.commands(settings))
        for groups in events.values():
            _drop(groups, _our_hooks(groups))
        if self.is_flat and had_ours and not any(events.values()) and set(settings.document) == {"version", "hooks"}:
            del settings.document["version"]

    def commands(self, settings: SettingsFile) -> dict[str, str]:
        """Our command for each event that has one."""
        events = _peek(settings.document, dict, "hooks")
        return {name: hook["command"] for name, groups in events.items() for hook in _our_hooks(groups)}


@dataclass
class ServerEntry:
    """The MCP server's entry in `table`, with the keys that this client wants besides the command."""

    file: Path
    table: str
    defaults: Mapping[str, Any]

    name = "MCP server"

    def add(self, settings: SettingsFile, launch: Launch) -> None:
        """Set the command and the home folder. Other keys and variables that the user gave the entry stay."""
        servers = _child(settings, dict, self.table)
        command = {key: value for key, value in launch.server().items() if key != "env"}
        entry = servers.setdefault(SERVER_NAME, command)
        if not is_our_server(entry):
            raise settings.refusal(f'has an MCP server named "{SERVER_NAME}" that runs another program')
        entry.update(command | {key: value for key, value in self.defaults.items() if key not in entry})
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


@dataclass
class AllowRule:
    """Claude Code's permission to call our tools without asking each time."""

    file: Path

    rule = f"mcp__{SERVER_NAME}"

    name = "tool permission"

    def add(self, settings: SettingsFile, _launch: Launch) -> None:
        """Add the rule. A `deny` or `ask` rule of the user's still wins over it."""
        allowed = _child(settings, list, "permissions", "allow")
        if self.rule not in allowed:
            allowed.append(self.rule)

    def remove(self, settings: SettingsFile) -> None:
        """Take the rule out."""
        allowed = _peek(settings.document, list, "permissions", "allow")
        allowed[:] = [rule for rule in allowed if rule != self.rule]


@dataclass
class StatusLine:
    """Claude Code's status line, which runs the user's own command and then adds memvault's count."""

    file: Path
    is_wanted: bool = False  # otherwise it is only kept up to date, where it is there already

    name = "status line"

    def add(self, settings: SettingsFile, launch: Launch) -> None:
        """Wrap the user's command, or bring the wrapping up to date."""
        if not (self.is_wanted or self.is_added(settings)):
            return
        present = self._command(settings)
        theirs = (wrapped_by(present) or "") if self.is_added(settings) else present
        settings.document.setdefault("statusLine", {"type": "command"})
        _child(settings, dict, "statusLine")["command"] = command = launch.status_line(theirs)
        if wrapped_by(command) != theirs:
            raise settings.refusal("has a status line whose quotes can't be wrapped on this system")

    def remove(self, settings: SettingsFile) -> None:
        """Give the user's command back."""
        if theirs := wrapped_by(self._command(settings)):
            settings.document["statusLine"]["command"] = theirs
        elif theirs is not None:
            del settings.document["statusLine"]

    def is_added(self, settings: SettingsFile) -> bool:
        """Whether the status line runs memvault."""
        return wrapped_by(self._command(settings)) is not None

    def _command(self, settings: SettingsFile) -> str:
        return str(_peek(settings.document, str, "statusLine", "command"))


Part = Hooks | ServerEntry | AllowRule | StatusLine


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
    found = (hook for group in _peek(groups, list) for hook in _peek(group, list, "hooks") or [group])
    return list(filter(is_our_hook, found))


def _drop(groups: Any, unwanted: list[dict[str, Any]]) -> None:
    """Remove these very hooks, and each group that they leave empty."""
    for hook in unwanted:
        for position, group in enumerate(groups):
            hooks = _peek(group, list, "hooks") or [group]
            if any(other is hook for other in hooks):
                hooks[:] = [other for other in hooks if other is not hook]
                if not hooks:
                    del groups[position]
                break
