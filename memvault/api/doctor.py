"""Check every link of the loop by trying it, and mend those that are safe to mend. No model is called."""

import os
import shlex
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from memvault import log, model, projects
from memvault.checkout import Checkout
from memvault.claude.settings import ClientSettings
from memvault.errors import MemvaultError
from memvault.git import Git
from memvault.guard import hooks as git_hooks
from memvault.setup import trial
from memvault.setup.agents import AGENTS, CLAUDE_CODE
from memvault.setup.launch import home_of_hook, home_of_server
from memvault.team.remote import Remote
from memvault.text import plural

if TYPE_CHECKING:
    from memvault.api.project import Project
    from memvault.vault import Vault

OK, WARNING, FAILED = "ok", "warning", "failed"

_PYTHON = Path(sys.executable).as_posix()


class Check(NamedTuple):
    """How one part stands. When it isn't `ok`, `detail` gives the cause and then the next step."""

    name: str
    state: str
    detail: str
    fixable: bool = False
    fixed: bool = False


class _Result(NamedTuple):
    state: str
    detail: str
    fix: Callable[[], Any] | None = None


def diagnose(project: "Project", *, fix: bool = False) -> Iterator[Check]:
    """Each check, as it finishes. With `fix`, one that can be mended safely is, and is then run again."""
    for name, check in _checks(project):
        result = _guarded(project, check)
        if fix and result.fix:
            after = _guarded(project, partial(_mend, result.fix, check))
            yield Check(name, after.state, after.detail, fixed=after.state == OK)
        else:
            yield Check(name, result.state, result.detail, fixable=result.fix is not None)
        if name in ("git", "settings") and result.state == FAILED:
            return  # all the others would fail for the same reason


def _mend(fix: Callable[[], Any], check: Callable[[], _Result]) -> _Result:
    fix()
    return check()


def _guarded(project: "Project", check: Callable[[], _Result]) -> _Result:
    try:
        return check()
    except MemvaultError as error:
        return _Result(FAILED, str(error))
    except OSError as error:
        return _Result(FAILED, f"{error}: check that it exists and is yours to write")
    except Exception as error:  # people come here after a crash, and the other checks may show why
        place = log.failure(project.store.home, "a check failed", error)
        return _Result(FAILED, f"it raised {type(error).__name__}: report it with the details in {place}")


def _checks(project: "Project") -> Iterator[tuple[str, Callable[[], _Result]]]:
    yield "git", lambda: _Result(OK, Git(Path()).run("--version"))
    yield "settings", partial(_settings, project)
    yield "project", partial(_project, project)
    for agent in [name for name in AGENTS if _is_set_up(project, name)] or [CLAUDE_CODE]:
        prefix = "" if agent == CLAUDE_CODE else f"{agent} "
        yield f"{prefix}hooks", partial(_hooks, project, agent)
        yield f"{prefix}mcp", partial(_server, project, agent)
    if project.store.record:
        yield "extractor", partial(_extractor, project)
        yield "queue", partial(_queue, project)
    yield "index", partial(_index, project)
    yield "files", partial(_files, project)
    vaults = [vault for vault in project.store.vaults.values() if vault.exists()]
    if vaults:
        yield "git hooks", partial(_git_hooks, vaults)
        yield "remote", partial(_remotes, vaults)


def _settings(project: "Project") -> _Result:
    store = project.store
    if paused := [kind for kind in projects.SWITCHES if store.settings and not store.is_on(kind)]:
        return _Result(WARNING, f"{' and '.join(paused)} off: run `memvault resume`, or unset MEMVAULT_DISABLE")
    return _Result(OK, str(store.home / "config.toml"))


def _project(project: "Project") -> _Result:
    record = project.store.require_project()
    for scope, vault in project.store.vaults.items():
        if not vault.exists():  # not mended: it may be on a disk that isn't mounted
            return _Result(FAILED, f"the {scope} vault is not at {vault.path}: put it back, or run `memvault init`")
        vault.check_format()
        vault.git.run("status", "--porcelain")
        if step := vault.unfinished():
            return _Result(FAILED, f"{vault.path} is in the middle of a {step}: finish it, or run `memvault sync`")
    return _Result(OK, f"{record.name}, with its {len(project.store.vaults)} vaults")


def _is_set_up(project: "Project", agent: str) -> bool:
    try:
        installed = project.setup.installed(agent)
    except MemvaultError:
        return agent == CLAUDE_CODE
    return bool(installed.hooks or installed.server)


def _reinstall(project: "Project", agent: str, cause: str, *, is_safe: bool = True) -> _Result:
    command = "memvault install" + ("" if agent == CLAUDE_CODE else f" --agent {agent}")
    return _Result(FAILED, f"{cause}: run `{command}`", partial(project.setup.install, agent) if is_safe else None)


def _elsewhere(project: "Project", agent: str, home: Path) -> _Result | None:
    """Pointing the agent away from a home that exists would cut the user off from the memories there."""
    if home.resolve() == project.store.home.resolve():
        return None
    cause = f"the agent uses the memories in {home}, not those in {project.store.home}"
    return _reinstall(project, agent, cause, is_safe=not (home / "projects").exists())


def _hooks(project: "Project", agent: str) -> _Result:
    installed, folder = project.setup.installed(agent), _folder(project)
    commands = set(installed.hooks.values())
    for command in commands:
        if elsewhere := _elsewhere(project, agent, home_of_hook(command)):
            return elsewhere
    if installed.missing_events:
        missing = f"there is no hook for {', '.join(installed.missing_events)}"
        return _reinstall(project, agent, missing if commands else "they are not installed")
    try:
        contexts = [trial.run_hook(command, folder) for command in commands]
    except trial.TrialError as error:
        return _reinstall(project, agent, str(error))
    settings = ClientSettings(folder, project.store.checkout or Checkout(folder, folder))
    if agent == CLAUDE_CODE and (switch := settings.hooks_disabled_by()):
        return _Result(FAILED, f"Claude Code's {switch} setting keeps them from running: turn it off")
    if not all(contexts) and project.store.is_on("recall") and _has_briefing(project, folder):
        return _Result(FAILED, f"the hook runs but recalls nothing: see {project.store.home / 'memvault.log'}")
    return _Result(OK, f"{plural(len(installed.hooks), 'event')}; the command ran")


def _has_briefing(project: "Project", folder: Path) -> bool:
    from memvault.recall.conversation import Conversation

    return bool(project.recall.briefing(Conversation(project.store.state, instructions_from=folder)).text)


def _server(project: "Project", agent: str) -> _Result:
    entry = project.setup.installed(agent).server
    if entry is None:
        return _reinstall(project, agent, "the server is not registered")
    if elsewhere := _elsewhere(project, agent, home_of_server(entry)):
        return elsewhere
    try:
        tools = trial.call_server(entry, _folder(project))
    except trial.TrialError as error:
        return _reinstall(project, agent, str(error))
    if entry["command"] != _PYTHON:
        result = _reinstall(project, agent, f"the agent runs another memvault, {entry['command']}", is_safe=False)
        return result._replace(state=WARNING)
    return _Result(OK, f"{plural(len(tools), 'tool')}; the handshake and a search worked")


def _folder(project: "Project") -> Path:
    return project.store.checkout.root if project.store.checkout else Path.cwd()


def _extractor(project: "Project") -> _Result:
    chosen = model.for_store(project.store)
    if chosen is None:
        return _Result(OK, "rules, which needs no model")
    chosen.check()
    spent = project.capture.status()["spending"]
    today = f"${spent['dollars']:.2f} of ${spent['cap']:.2f} spent today"
    return _Result(OK, f"{project.store.settings.extractor} with {chosen.name}; {today}")


def _queue(project: "Project") -> _Result:
    status = project.capture.status()
    if not status["pending"]:
        return _Result(OK, "nothing is waiting")
    work = project.capture.work if status["extractor"] == "rules" else None  # the others cost money
    waiting = f"{plural(status['pending'], 'job')} waiting"
    if status["problems"]:
        return _Result(FAILED, f"{waiting}, because {'; '.join(status['problems'])}", work)
    return _Result(WARNING, f"{waiting}: if that lasts, run `memvault ingest`", work)


def _index(project: "Project") -> _Result:
    store = project.store
    rebuild = _Result(FAILED, "search finds nothing: run `memvault reindex`", project.reindex)
    for newest in store.memories(limit=1):
        if any(map(str.isalnum, newest.title)) and not store.search(newest.text[:200], semantic=False):
            return rebuild
    status = store.searcher.status()
    if status["model_state"] in ("not-downloaded", "broken"):
        cause = f"the embedding model is {status['model_state'].replace('-', ' ')}, so search goes by keywords"
        return _Result(WARNING, f"{cause}: run `memvault reindex`")
    if status["vectors_pending"]:
        detail = f"{plural(status['vectors_pending'], 'memory')} not yet embedded: run `memvault reindex`"
        return _Result(WARNING, detail, project.catch_up)
    return _Result(OK, f"keywords and {status['model']}" if status["model_state"] == "ready" else "keywords only")


def _files(project: "Project") -> _Result:
    if problems := project.problems():
        others = f" (`memvault lint` lists {len(problems) - 1} more)" if len(problems) > 1 else ""
        return _Result(WARNING, f"{problems[0]}{others}")
    return _Result(OK, "all are readable")


def _git_hooks(vaults: list["Vault"]) -> _Result:
    if bare := [vault for vault in vaults if not git_hooks.installed(vault)]:
        detail = f"nothing scans your own commits to {' and '.join(vault.scope for vault in bare)}: run `memvault init`"
        return _Result(FAILED, detail, lambda: list(map(git_hooks.install, bare)))
    if stale := [vault for vault in vaults if not _hooks_run_this_python(vault)]:
        detail = "they run another memvault, and refuse your commits if that one is gone: run `memvault init`"
        return _Result(WARNING, detail, lambda: list(map(git_hooks.install, stale)))
    return _Result(OK, "commits and pushes are scanned for secrets")


def _hooks_run_this_python(vault: "Vault") -> bool:
    folder = vault.path / vault.git.run("rev-parse", "--git-path", "hooks")
    python = os.fsencode(shlex.quote(_PYTHON))
    return any(python in hook.read_bytes() for hook in folder.glob("pre-commit*"))


def _remotes(vaults: list["Vault"]) -> _Result:
    remotes = {vault.scope: remote for vault in vaults if (remote := Remote.of(vault))}
    for remote in remotes.values():
        remote.reach()
    reached = "; ".join(f"{scope}: reached {remote.label}" for scope, remote in remotes.items())
    return _Result(OK, reached or "none, so memories stay on this machine")
