"""Check every link of the loop by trying it, and mend those that are safe to mend. No model is called."""

import os
import shlex
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from memvault import llm as model
from memvault.api.doctor.agents import FAILED, OK, PYTHON, WARNING, Result, agent_checks
from memvault.errors import InvalidInputError, MemvaultError
from memvault.memory.record import FOLDER
from memvault.system import log, projects
from memvault.system.git import Git
from memvault.team.remote import Remote
from memvault.text import plural
from memvault.vault.guard import hooks as git_hooks

if TYPE_CHECKING:
    from memvault.api.project import Project
    from memvault.vault.repository import Vault

__all__ = ["FAILED", "OK", "WARNING", "Check", "diagnose"]


class Check(NamedTuple):
    """How one part stands. When it isn't `ok`, `detail` gives the cause and then the next step."""

    name: str
    state: str
    detail: str
    fixable: bool = False
    fixed: bool = False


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


def _mend(fix: Callable[[], Any], check: Callable[[], Result]) -> Result:
    fix()
    return check()


def _guarded(project: "Project", check: Callable[[], Result]) -> Result:
    try:
        return check()
    except MemvaultError as error:
        return Result(FAILED, str(error))
    except OSError as error:
        return Result(FAILED, f"{error}: check that it exists and is yours to write")
    except Exception as error:  # people come here after a crash, and the other checks may show why
        place = log.failure(project.store.home, "a check failed", error)
        return Result(FAILED, f"it raised {type(error).__name__}: report it with the details in {place}")


def _checks(project: "Project") -> Iterator[tuple[str, Callable[[], Result]]]:
    yield "git", lambda: Result(OK, Git(Path()).run("--version"))
    yield "settings", partial(_settings, project)
    yield "project", partial(_project, project)
    yield from agent_checks(project)
    if project.store.record:
        yield "extractor", partial(_extractor, project)
        yield "queue", partial(_queue, project)
    yield "index", partial(_index, project)
    yield "files", partial(_files, project)
    vaults = [vault for vault in project.store.vaults.values() if vault.exists()]
    if vaults:
        yield "git hooks", partial(_git_hooks, vaults)
        yield "remote", partial(_remotes, project, vaults)


def _settings(project: "Project") -> Result:
    store = project.store
    if paused := [kind for kind in projects.SWITCHES if store.settings and not store.is_on(kind)]:
        return Result(WARNING, f"{' and '.join(paused)} off: run `memvault resume`, or unset MEMVAULT_DISABLE")
    return Result(OK, str(store.home / "config.toml"))


def _project(project: "Project") -> Result:
    record = project.store.require_project()
    for scope, vault in project.store.vaults.items():
        if not vault.exists():  # not mended: it may be on a disk that isn't mounted
            return Result(FAILED, f"the {scope} vault is not at {vault.path}: put it back, or run `memvault init`")
        vault.check_format()
        vault.git.run("status", "--porcelain")
        if step := vault.unfinished():
            return Result(FAILED, f"{vault.path} is in the middle of a {step}: finish it, or run `memvault sync`")
    for path in project.store.read_only.values():
        if not (path / FOLDER).is_dir():
            return Result(WARNING, f"`vaults.read` names {path}, which holds no vault: correct the setting")
    return Result(OK, f"{record.name}, with its {len(project.store.vaults)} vaults")


def _extractor(project: "Project") -> Result:
    chosen = model.for_store(project.store)
    if chosen is None:
        return Result(OK, "rules, which needs no model")
    chosen.check()
    spent = project.capture.status()["spending"]
    today = f"${spent['dollars']:.2f} of ${spent['cap']:.2f} spent today"
    return Result(OK, f"{project.store.settings.extractor} with {chosen.name}; {today}")


def _queue(project: "Project") -> Result:
    status = project.capture.status()
    if not status["pending"]:
        return Result(OK, "nothing is waiting")
    work = project.capture.work if status["extractor"] == "rules" else None  # the others cost money
    waiting = f"{plural(status['pending'], 'job')} waiting"
    if status["problems"]:
        return Result(FAILED, f"{waiting}, because {'; '.join(status['problems'])}", work)
    return Result(WARNING, f"{waiting}: if that lasts, run `memvault ingest`", work)


def _index(project: "Project") -> Result:
    store = project.store
    rebuild = Result(FAILED, "search finds nothing: run `memvault reindex`", project.reindex)
    for newest in store.memories(limit=1):
        if any(map(str.isalnum, newest.title)) and not store.search(newest.text[:200], semantic=False):
            return rebuild
    status = store.searcher.status()
    if status["model_state"] in ("not-downloaded", "broken"):
        cause = f"the embedding model is {status['model_state'].replace('-', ' ')}, so search goes by keywords"
        return Result(WARNING, f"{cause}: run `memvault reindex`")
    if status["vectors_pending"]:
        detail = f"{plural(status['vectors_pending'], 'memory')} not yet embedded: run `memvault reindex`"
        return Result(WARNING, detail, project.catch_up)
    return Result(OK, f"keywords and {status['model']}" if status["model_state"] == "ready" else "keywords only")


def _files(project: "Project") -> Result:
    if problems := project.problems():
        others = f" (`memvault lint` lists {len(problems) - 1} more)" if len(problems) > 1 else ""
        return Result(WARNING, f"{problems[0]}{others}")
    return Result(OK, "all are readable")


def _git_hooks(vaults: list["Vault"]) -> Result:
    if bare := [vault for vault in vaults if not git_hooks.installed(vault)]:
        detail = f"nothing scans your own commits to {' and '.join(vault.scope for vault in bare)}: run `memvault init`"
        return Result(FAILED, detail, lambda: list(map(git_hooks.install, bare)))
    if stale := [vault for vault in vaults if not _hooks_run_this_python(vault)]:
        detail = "they run another memvault, and refuse your commits if that one is gone: run `memvault init`"
        return Result(WARNING, detail, lambda: list(map(git_hooks.install, stale)))
    return Result(OK, "commits and pushes are scanned for secrets")


def _hooks_run_this_python(vault: "Vault") -> bool:
    folder = vault.path / vault.git.as_user.run("rev-parse", "--git-path", "hooks")
    python = os.fsencode(shlex.quote(PYTHON))
    return any(python in hook.read_bytes() for hook in folder.glob("pre-commit*"))


def _remotes(project: "Project", vaults: list["Vault"]) -> Result:
    remotes = {vault.scope: remote for vault in vaults if (remote := Remote.of(vault))}
    for remote in remotes.values():
        remote.reach()
    try:
        if project.name and (unjoined := project.team.suggested_remote()):
            return Result(WARNING, f"the project's team memory at {unjoined} isn't joined: run `memvault init`")
    except InvalidInputError as error:
        return Result(WARNING, str(error))
    reached = "; ".join(f"{scope}: reached {remote.label}" for scope, remote in remotes.items())
    return Result(OK, reached or "none, so memories stay on this machine")
