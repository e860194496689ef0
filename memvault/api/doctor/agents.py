"""Doctor's checks of how agents are connected. Each runs what the agent would run."""

import shlex
from functools import partial
from pathlib import Path

from memvault.agents.setup import trial
from memvault.agents.setup.agents import AGENTS, CLAUDE_CODE
from memvault.agents.setup.launch import Launch, home_of_hook, home_of_server, plain_hook
from memvault.api.doctor.trouble import FAILED, WARNING, Checks, TroubleError
from memvault.api.project import Project
from memvault.errors import MemvaultError
from memvault.system import files, log
from memvault.system.checkout import Checkout
from memvault.system.claude import plugin
from memvault.system.claude.settings import ClientSettings
from memvault.text import plural


def agent_checks(project: Project) -> Checks:
    """The checks of each agent that is set up. With none, those of Claude Code."""
    claude = _Connection(project, CLAUDE_CODE)
    found = [agent for name in AGENTS if (agent := _Connection(project, name)).is_set_up()]
    checks: Checks = {}
    if not claude.is_set_up() and (enabled := plugin.enabled(claude.client_settings.plugins())):
        checks["plugin"] = partial(claude.plugin, enabled)
    for agent in found if found or checks else [claude]:
        prefix = "" if agent.name == CLAUDE_CODE else f"{agent.name} "
        if project.setup.agent(agent.name).parts:
            checks |= {f"{prefix}hooks": agent.hooks, f"{prefix}mcp": agent.server}
        else:
            checks[f"{prefix}plugin"] = partial(agent.check_current, "it runs this memvault")
    return checks


class _Connection:
    """One agent's connection to a project. Each check returns what it found, or raises."""

    def __init__(self, project: Project, name: str) -> None:
        self.name, self._project, self._home = name, project, project.store.home
        checkout = project.store.checkout or Checkout(Path.cwd(), Path.cwd())
        self._folder = checkout.folder
        self.client_settings = ClientSettings(checkout.folder, checkout)
        self._installed = partial(project.setup.installed, name)
        self._python = Launch(self._home).program[0]

    def is_set_up(self) -> bool:
        try:
            installed = self._installed()
        except MemvaultError:
            return self.name == CLAUDE_CODE
        return bool(installed.hooks or installed.server or (installed.own_files and self.name != CLAUDE_CODE))

    def plugin(self, found: plugin.Plugin) -> str:
        shell, script = "/bin/sh", str(found.root / "plugin" / "run.sh")
        variables = {"CLAUDE_PLUGIN_DATA": str(found.data), "MEMVAULT_HOME": str(self._home)}
        context = trial.run_hook(shlex.join([shell, script, "SessionStart"]), self._folder, variables)
        try:
            tools = trial.call_server({"command": shell, "args": [script, "mcp"], "env": variables}, self._folder)
        except trial.TrialError:
            if (found.data / "failed").exists():
                reason = files.read_text(found.data / "failed").strip()
                raise TroubleError(f"it couldn't install itself: {reason}") from None
            if (found.data / "building").exists():
                detail = f"it is still installing itself: see {found.data / 'build.log'}"
                raise TroubleError(detail, state=WARNING) from None
            raise
        self._check_recall([context])
        return f"its hook ran, and its server has {plural(len(tools), 'tool')}"

    def hooks(self) -> str:
        installed = self._installed()
        commands = set(map(plain_hook, installed.hooks.values()))
        if not commands:
            raise self._reinstall("they are not installed")
        for command in commands:
            self._check_home(home_of_hook(command))
        try:
            self._check_recall([trial.run_hook(command, self._folder) for command in commands])
        except trial.TrialError as error:
            raise self._reinstall(str(error)) from None
        if installed.missing_events:
            raise self._reinstall(f"there is no hook for {', '.join(installed.missing_events)}", WARNING)
        worked = f"{plural(len(installed.hooks), 'event')}; the command ran"
        return (
            self.check_current(worked) if installed.server and installed.server["command"] == self._python else worked
        )

    def server(self) -> str:
        entry = self._installed().server
        if entry is None:
            raise self._reinstall("the server is not registered")
        self._check_home(home_of_server(entry))
        try:
            tools = trial.call_server(entry, self._folder)
        except trial.TrialError as error:
            raise self._reinstall(str(error)) from None
        if entry["command"] != self._python:
            raise self._reinstall(f"the agent runs another memvault, {entry['command']}", WARNING, is_safe=False)
        return f"{plural(len(tools), 'tool')}; the handshake and a search worked"

    def check_current(self, detail: str) -> str:
        if outdated := self._installed().outdated:
            raise self._reinstall(f"not up to date ({', '.join(outdated)})", WARNING)
        return detail

    def _check_home(self, home: Path) -> None:
        """Pointing the agent away from a home that has projects would cut the user off from the memories there."""
        if home.resolve() != self._home.resolve():
            cause = f"the agent uses the memories in {home}, not those in {self._home}"
            raise self._reinstall(cause, is_safe=not (home / "projects").exists())

    def _check_recall(self, contexts: list[str]) -> None:
        """Hooks that run may still give the agent nothing."""
        if self.name == CLAUDE_CODE and (switch := self.client_settings.hooks_disabled_by()):
            raise TroubleError(f"Claude Code's {switch} setting keeps hooks from running: turn it off")
        recall = self._project.recall
        here = recall.conversation(instructions_from=self._folder)
        if not all(contexts) and self._project.is_on("recall") and recall.briefing(here).text:
            raise TroubleError(f"the hook runs but recalls nothing: see {self._home / log.NAME}")

    def _reinstall(self, cause: str, state: str = FAILED, *, is_safe: bool = True) -> TroubleError:
        command = "memvault install" + ("" if self.name == CLAUDE_CODE else f" --agent {self.name}")
        fix = partial(self._project.setup.install, self.name) if is_safe else None
        return TroubleError(f"{cause}: run `{command}`", fix, state)
