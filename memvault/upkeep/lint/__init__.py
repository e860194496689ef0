"""Find what is wrong with a project's memories, and fix what can be fixed without losing anything."""

from collections.abc import Iterator, Sequence

from memvault.index.filter import EVERYTHING
from memvault.memory.record import Memory
from memvault.text import plural
from memvault.text.clock import now
from memvault.upkeep.lint import clashes, references
from memvault.upkeep.lint.finding import Finding, about
from memvault.vault.store import Store

__all__ = ["Finding", "lint"]


def lint(store: Store, *, fix: bool) -> list[Finding]:
    """Every finding, failures first. With `fix`, those that were repaired come first, marked `fixed`."""
    if store.checkout and "team" not in store.paths:  # a CI job that lacks --vault must not pass
        store.require_project()
    findings = _find(store)
    repairable = [finding for finding in findings if finding.repair]
    if not fix or not repairable:
        return findings
    for scope in dict.fromkeys(finding.scope for finding in repairable):
        own = [finding for finding in repairable if finding.scope == scope]
        with store.vault(scope).change(f"Fix {plural(len(own), 'lint finding')}", "lint") as change:
            for finding in own:
                if finding.repair:
                    finding.repair(change)
    return [finding._replace(fixed=True) for finding in repairable] + _find(store)


def _find(store: Store) -> list[Finding]:
    everything, problems = store.memories(EVERYTHING), store.problems()
    active = [memory for memory in everything if memory.status == "active"]
    findings = [
        *(Finding(problem.kind, problem.message, problem.scope, problem.file) for problem in problems),
        *references.chains(store, everything),
        *references.broken_links(active, everything, store),
        *clashes.find(store, active),
        *_overdue(active),
    ]
    shared_ids = {problem.file for problem in problems if problem.kind == "duplicate-id"}
    # A repair names memories by id, so it waits until each id is one file's.
    findings = [found._replace(repair=None) if shared_ids else found for found in findings]
    return sorted(findings, key=lambda finding: not finding.fails)


def _overdue(active: Sequence[Memory]) -> Iterator[Finding]:
    moment = now()
    for memory in active:
        if memory.type == "todo" and "" < memory.due < moment[: len(memory.due)]:
            advice = f"run `memvault done {memory.id}`, or `memvault edit {memory.id} --due WHEN`"
            yield about("overdue", [memory], f"it was due on {memory.due[:10]}: {advice}")
