"""Doctor's checks of how agents are connected. Each runs what the agent would run."""

import shlex
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from memvault.agents.setup import trial
from memvault.agents.setup.agents import AGENTS, CLAUDE_CODE
from memvault.agents.setup.launch import home_of_hook, home_of_server, plain_hook
from memvault.errors import MemvaultError
from memvault.system import files
from memvault.system.checkout import Checkout
from memvault.system.claude import plugin
from memvault.system.claude.settings import ClientSettings
from memvault.text import plural

if TYPE_CHECKING:
    from memvault.api.project import Project

OK, WARNING, FAILED = "ok", "warning", "failed"

PYTHON = Path(sys.executable).as_posix()


class Result(NamedTuple):
    """What a check found and, if it is safe to, how to mend it."""

    state: str
    detail: str
    fix: Callable[[], Any] | None = None


def agent_checks(project: "Project") -> Iterator[tuple[str, Callable[[], Result]]]:
    """The checks, by name, of each agent that is set up. With none, those of Claude Code."""
    agents = [name for name in AGENTS if _is_set_up(project, name)]
    if CLAUDE_CODE not in agents and (found := plugin.enabled(_settings(project).plugins())):
        yield "plugin", partial(_plugin, project, found)
    elif not agents:
        agents = [CLAUDE_CODE]
    for agent in agents:
        prefix = "" if agent == CLAUDE_CODE else f"{agent} "
        if project.setup.agent(agent).parts:
            yield f"{prefix}hooks", partial(_hooks, project, agent)
            yield f"{prefix}mcp", partial(_server, project, agent)
        else:
            yield f"{prefix}plugin", partial(_is_current, project, agent, "it runs this memvault")


def _is_set_up(project: "Project", agent: str) -> bool:
    try:
        installed = project.setup.installed(agent)
    except MemvaultError:
        return agent == CLAUDE_CODE
    return bool(installed.hooks or installed.server or (installed.own_files and agent != CLAUDE_CODE))


def _plugin(project: "Project", found: plugin.Plugin) -> Result:
    entry = ["/bin/sh", str(found.root / "plugin" / "run.sh")]
    variables = {"CLAUDE_PLUGIN_DATA": str(found.data), "MEMVAULT_HOME": str(project.store.home)}
    context = trial.run_hook(shlex.join([*entry, "SessionStart"]), _folder(project), variables)
    try:
        tools = trial.call_server({"command": entry[0], "args": [entry[1], "mcp"], "env": variables}, _folder(project))
    except trial.TrialError:
        if (found.data / "failed").exists():
            return Result(FAILED, f"it couldn't install itself: {files.read_text(found.data / 'failed').strip()}")
        if (found.data / "building").exists():
            return Result(WARNING, f"it is still installing itself: see {found.data / 'build.log'}")
        raise
    worked = f"its hook ran, and its server has {plural(len(tools), 'tool')}"
    return _silence(project, CLAUDE_CODE, [context]) or Result(OK, worked)


def _reinstall(project: "Project", agent: str, cause: str, *, is_safe: bool = True, state: str = FAILED) -> Result:
    command = "memvault install" + ("" if agent == CLAUDE_CODE else f" --agent {agent}")
    return Result(state, f"{cause}: run `{command}`", partial(project.setup.install, agent) if is_safe else None)


def _elsewhere(project: "Project", agent: str, home: Path) -> Result | None:
    """Pointing the agent away from a home that exists would cut the user off from the memories there."""
    if home.resolve() == project.store.home.resolve():
        return None
    cause = f"the agent uses the memories in {home}, not those in {project.store.home}"
    return _reinstall(project, agent, cause, is_safe=not (home / "projects").exists())


def _hooks(project: "Project", agent: str) -> Result:
    installed = project.setup.installed(agent)
    commands = set(map(plain_hook, installed.hooks.values()))
    if not commands:
        return _reinstall(project, agent, "they are not installed")
    for command in commands:
        if elsewhere := _elsewhere(project, agent, home_of_hook(command)):
            return elsewhere
    try:
        contexts = [trial.run_hook(command, _folder(project)) for command in commands]
    except trial.TrialError as error:
        return _reinstall(project, agent, str(error))
    if silence := _silence(project, agent, contexts):
        return silence
    if installed.missing_events:
        return _reinstall(project, agent, f"there is no hook for {', '.join(installed.missing_events)}", state=WARNING)
    worked = f"{plural(len(installed.hooks), 'event')}; the command ran"
    is_ours = installed.server is not None and installed.server["command"] == PYTHON
    return _is_current(project, agent, worked) if is_ours else Result(OK, worked)


def _is_current(project: "Project", agent: str, detail: str) -> Result:
    if outdated := project.setup.installed(agent).outdated:
        return _reinstall(project, agent, f"not up to date ({', '.join(outdated)})", state=WARNING)
    return Result(OK, detail)


def _silence(project: "Project", agent: str, contexts: list[str]) -> Result | None:
    """Why hooks that run would give the agent nothing, if they would."""
    from memvault.recall.conversation import Conversation

    if agent == CLAUDE_CODE and (switch := _settings(project).hooks_disabled_by()):
        return Result(FAILED, f"Claude Code's {switch} setting keeps hooks from running: turn it off")
    here = Conversation(project.store.state, instructions_from=_folder(project))
    if not all(contexts) and project.store.is_on("recall") and project.recall.briefing(here).text:
        return Result(FAILED, f"the hook runs but recalls nothing: see {project.store.home / 'memvault.log'}")
    return None


def _server(project: "Project", agent: str) -> Result:
    entry = project.setup.installed(agent).server
    if entry is None:
        return _reinstall(project, agent, "the server is not registered")
    if elsewhere := _elsewhere(project, agent, home_of_server(entry)):
        return elsewhere
    try:
        tools = trial.call_server(entry, _folder(project))
    except trial.TrialError as error:
        return _reinstall(project, agent, str(error))
    if entry["command"] != PYTHON:
        cause = f"the agent runs another memvault, {entry['command']}"
        return _reinstall(project, agent, cause, is_safe=False, state=WARNING)
    return Result(OK, f"{plural(len(tools), 'tool')}; the handshake and a search worked")


def _settings(project: "Project") -> ClientSettings:
    folder = _folder(project)
    return ClientSettings(folder, project.store.checkout or Checkout(folder, folder))


def _folder(project: "Project") -> Path:
    return project.store.checkout.folder if project.store.checkout else Path.cwd()
