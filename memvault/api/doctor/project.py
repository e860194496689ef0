"""Doctor's checks of a project: its settings, vaults, capture, index and remotes."""

import os
import shlex
from pathlib import Path

from memvault import llm
from memvault.agents.setup.launch import Launch
from memvault.api.doctor.trouble import WARNING, Checks, TroubleError
from memvault.api.project import Project
from memvault.errors import InvalidInputError
from memvault.system.git import Git
from memvault.system.home import MEMORIES
from memvault.system.projects import SWITCHES
from memvault.team.remote import Remote
from memvault.text import plural
from memvault.vault.guard import hooks
from memvault.vault.repository import Vault


class ProjectChecks:
    """Each check returns what it found, or raises."""

    def __init__(self, project: Project) -> None:
        self._project, self._store = project, project.store
        self._present = [vault for vault in self._store.vaults.values() if vault.exists()]

    def basic(self) -> Checks:
        """The checks that all the others depend on."""
        return {"git": lambda: Git(Path()).run("--version"), "settings": self._settings}

    def parts(self) -> Checks:
        """The checks of the parts that this project has."""
        capture = {"extractor": self._extractor, "queue": self._queue} if self._store.record else {}
        sharing = {"git hooks": self._git_hooks, "remote": self._remotes} if self._present else {}
        return {**capture, "index": self._index, "files": self._files, **sharing}

    def vaults(self) -> str:
        """Check that each vault is in its place, and that git can use it."""
        name = self._project.require_project()
        for scope, vault in self._store.vaults.items():
            if not vault.exists():  # not mended: it may be on a disk that isn't mounted
                raise TroubleError(f"the {scope} vault is not at {vault.path}: put it back, or run `memvault init`")
            vault.check_format()
            vault.git.run("status", "--porcelain")
            if step := vault.unfinished():
                raise TroubleError(f"{vault.path} is in the middle of a {step}: finish it, or run `memvault sync`")
        for path in self._store.read_only.values():
            if not (path / MEMORIES).is_dir():
                raise _warning(f"`vaults.read` names {path}, which holds no vault: correct the setting")
        return f"{name}, with its {len(self._store.vaults)} vaults"

    def _settings(self) -> str:
        _ = self._store.settings  # a damaged file raises
        if paused := [kind for kind in SWITCHES if not self._store.is_on(kind)]:
            raise _warning(f"{' and '.join(paused)} off: run `memvault resume`, or unset MEMVAULT_DISABLE")
        return str(self._store.home / "config.toml")

    def _extractor(self) -> str:
        model = llm.for_store(self._store)
        if model is None:
            return "rules, which needs no model"
        model.check()
        spent = self._project.capture.status()["spending"]
        today = f"${spent['dollars']:.2f} of ${spent['cap']:.2f} spent today"
        return f"{self._store.settings.extractor} with {model.name}; {today}"

    def _queue(self) -> str:
        status = self._project.capture.status()
        if not status["pending"]:
            return "nothing is waiting"
        work = self._project.capture.work if status["extractor"] == "rules" else None  # the others cost money
        waiting = f"{plural(status['pending'], 'job')} waiting"
        if status["problems"]:
            raise TroubleError(f"{waiting}, because {'; '.join(status['problems'])}", work)
        raise TroubleError(f"{waiting}: if that lasts, run `memvault ingest`", work, WARNING)

    def _index(self) -> str:
        for newest in self._store.memories(limit=1):
            if any(map(str.isalnum, newest.title)) and not self._store.search(newest.text[:200], semantic=False):
                raise TroubleError("search finds nothing: run `memvault reindex`", self._project.reindex)
        status = self._store.searcher.status()
        if status["model_state"] in ("not-downloaded", "broken"):
            state = status["model_state"].replace("-", " ")
            raise _warning(f"the embedding model is {state}, so search goes by keywords: run `memvault reindex`")
        if status["vectors_pending"]:
            detail = f"{plural(status['vectors_pending'], 'memory')} not yet embedded: run `memvault reindex`"
            raise TroubleError(detail, self._project.catch_up, WARNING)
        return f"keywords and {status['model']}" if status["model_state"] == "ready" else "keywords only"

    def _files(self) -> str:
        if problems := self._project.problems():
            others = f" (`memvault lint` lists {len(problems) - 1} more)" if len(problems) > 1 else ""
            raise _warning(f"{problems[0]}{others}")
        return "all are readable"

    def _git_hooks(self) -> str:
        def install() -> None:
            for vault in self._present:
                hooks.install(vault)

        if bare := [vault.scope for vault in self._present if not hooks.installed(vault)]:
            raise TroubleError(f"nothing scans your own commits to {' and '.join(bare)}: run `memvault init`", install)
        if not all(map(self._hooks_run_this_python, self._present)):
            detail = "they run another memvault, and refuse your commits if that one is gone: run `memvault init`"
            raise TroubleError(detail, install, WARNING)
        return "commits and pushes are scanned for secrets"

    def _hooks_run_this_python(self, vault: Vault) -> bool:
        folder = vault.path / vault.git.as_user.run("rev-parse", "--git-path", "hooks")
        python = os.fsencode(shlex.quote(Launch(self._store.home).program[0]))
        return any(python in hook.read_bytes() for hook in folder.glob("pre-commit*"))

    def _remotes(self) -> str:
        remotes = {vault.scope: remote for vault in self._present if (remote := Remote.of(vault))}
        for remote in remotes.values():
            remote.reach()
        try:
            unjoined = self._project.name and self._project.team.suggested_remote()
        except InvalidInputError as error:
            raise _warning(str(error)) from None
        if unjoined:
            raise _warning(f"the project's team memory at {unjoined} isn't joined: run `memvault init`")
        reached = "; ".join(f"{scope}: reached {remote.label}" for scope, remote in remotes.items())
        return reached or "none, so memories stay on this machine"


def _warning(detail: str) -> TroubleError:
    return TroubleError(detail, state=WARNING)
