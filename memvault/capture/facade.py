"""The Python API of capture."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, closing, nullcontext
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from memvault.capture import auto_memory, pauses, queue
from memvault.capture.ledger import LEDGER, Ledger, reasons
from memvault.llm.budget import Budget
from memvault.system import projects
from memvault.vault.archive import Archive, Passage
from memvault.vault.feature import Feature
from memvault.vault.store import Store

if TYPE_CHECKING:
    from memvault.capture.ingest import Report
    from memvault.capture.plan import Plan
    from memvault.memory.record import Memory

AGENTS = ("claude-code", "codex")  # whose past conversations a backfill can find
Progress = Callable[[list[Any], str], AbstractContextManager[Iterable[Any]]]  # given the items and a label


def _quietly(items: list[Any], label: str) -> AbstractContextManager[Iterable[Any]]:
    return nullcontext(items)


class Capture(Feature):
    """Turning conversations into memories. `ingest` does it in one step; a `plan` shows the cost first."""

    def __init__(self, store: Store, import_notes: auto_memory.Importer | None = None) -> None:
        super().__init__(store)
        self._import_notes = import_notes

    def ingest(self, *sources: str | PathLike[str] | BinaryIO) -> "Report":
        """Capture what is new in files or binary streams, and whatever else is queued."""
        return self.run(self.plan(*sources))

    def plan(self, *sources: str | PathLike[str] | BinaryIO, progress: Progress = _quietly) -> "Plan":
        """Read transcripts, exports or plain text, and estimate the work."""
        from memvault.capture import ingest

        given = [Path(source) if isinstance(source, str | PathLike) else source for source in sources]
        with progress(given, "Reading") as items:
            return ingest.plan_sources(self.store, items)

    def plan_backfill(self, progress: Progress = _quietly, agents: Iterable[str] = AGENTS) -> "Plan":
        """Read this project's conversations with these agents, in all worktrees and from before `init` too."""
        from memvault.capture import ingest

        return ingest.plan_backfill(self.store, progress, agents)

    def has_history(self) -> bool:
        """Whether there are transcripts that a backfill would read. It doesn't read them."""
        from memvault.capture import backfill

        return bool(backfill.unread(self.store, backfill.roots(self.store), AGENTS))

    def plan_again(self, *conversations: str) -> "Plan":
        """Plan to extract archived conversations once more: those whose ids start so, or all."""
        from memvault.capture import ingest

        return ingest.plan_again(self.store, conversations)

    def preview(self, plan: "Plan") -> list["Memory"]:
        """What `rules` finds in a plan's turns. Nothing is saved, and no model is called."""
        from memvault.capture import ingest

        return ingest.preview(self.store, plan)

    def run(self, plan: "Plan", progress: Progress = _quietly, *, by_rules: bool = False) -> "Report":
        """Carry out a plan, `by_rules` whatever the extractor. What fails stays queued, and the report says why."""
        from memvault.capture import ingest

        return ingest.run(self.store, plan, progress, by_rules=by_rules)

    def work(self) -> None:
        """Deal with what hooks have queued, unless another process is doing so, and follow Auto Memory."""
        from memvault.capture.worker import Worker

        self.store.require_project()
        with closing(Worker(self.store)) as worker:
            worker.serve_urgent()
            if self._import_notes:
                auto_memory.follow(self.store, self._import_notes)
            worker.empty_queue()

    def pause(self, *kinds: str, everywhere: bool = False) -> None:
        """Turn "capture", "recall" or both off. What is said meanwhile is never captured."""
        pauses.switch(self.store, kinds, on=False, everywhere=everywhere)

    def resume(self, *kinds: str, everywhere: bool = False) -> None:
        """Undo `pause`."""
        pauses.switch(self.store, kinds, on=True, everywhere=everywhere)

    def why_off(self, kind: str) -> str:
        """What keeps "capture" or "recall" off: a pause "everywhere" or "here", or the "environment". Empty if on."""
        store = self.store
        owners = {"everywhere": None, "here": store.name}
        paused = (where for where, owner in owners.items() if projects.pause_marker(store.home, owner, kind).exists())
        return "" if store.is_on(kind) else next(paused, "environment")

    def shell_hook(self, shell: str) -> str:
        """The code that makes "bash" or "zsh" report each command to `note_command`."""
        from memvault.capture.shell import hook_script

        return hook_script(shell, self.store.home)

    def note_command(self, command: str, exit_code: int, folder: Path, finished: float | None = None) -> None:
        """Keep a command that the user typed in their own shell, as context for a model extractor."""
        from memvault.capture import shell

        shell.note(self.store, command, exit_code, folder, finished)

    def search(self, query: str, limit: int = 10) -> list[Passage]:
        """The archived turns that best match plain text."""
        self.store.require_project()
        return Archive(self.store).search(query, limit)

    def status(self) -> dict[str, Any]:
        """The extractor, the jobs `pending` (queued or running), the `problems` that hold them up, and `spending`."""
        store, settings = self.store, self.store.settings
        queued = {job.transcript for job in queue.jobs(store)}  # first: a job is deleted only once it is in the ledger
        due = []
        if (store.state / LEDGER).exists():
            with closing(Ledger(store.state)) as ledger:
                due = ledger.due()
        return {
            "extractor": settings.extractor,
            "model": None if settings.extractor == "rules" else settings.model,
            "pending": len(queued) + len(due),
            "problems": reasons(due),
            "spending": Budget(store.home, settings.daily_cap).today(),
        }
