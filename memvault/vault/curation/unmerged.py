"""Keeping what an agent says on a branch to that branch, on this machine and on the user's others."""

import json

from memvault.memory import in_force
from memvault.memory.record import Memory
from memvault.text import plural
from memvault.text.clock import now
from memvault.vault.store import Store


def is_waiting(store: Store, memory: Memory) -> bool:
    """Whether a memory is part of a branch's unmerged work, even if that branch is checked out."""
    branch = in_force.branch_of(memory)
    verdict = store.branches.verdicts().get(branch) if branch else None
    return verdict is not None and verdict.is_waiting(memory.created or now())


def must_wait(store: Store, memory: Memory, branch: str) -> bool:
    """Whether saying or changing this on a branch is work that may never be merged."""
    if memory.scope not in ("private", "team") or not in_force.is_work(memory._replace(scope="private")):
        return False
    verdict = store.branches.notice(branch)
    return verdict.unmerged or bool(verdict.tip and not verdict.gone)


def placed(store: Store, draft: Memory) -> Memory:
    """An agent's draft with its branch. While that branch is unmerged the draft is private, whatever the settings."""
    if draft.scope == "global":
        return draft
    if branch := store.branches.name_for(draft.origin("branch"), draft.created):
        draft = draft._replace(source={**draft.source, "branch": branch})
    return marked(store, draft._replace(scope="private")) if must_wait(store, draft, branch) else draft


def marked(store: Store, memory: Memory) -> Memory:
    """The memory with its unmerged branch's last commit, by which a machine without the branch can tell a merge."""
    verdict = store.branches.notice(in_force.branch_of(memory))
    if not verdict.unmerged or (memory.created or now()) <= verdict.merged_until:
        return memory
    return memory._replace(source={**memory.source, in_force.UNMERGED: verdict.tip})


def update_marks(store: Store, origin: str) -> None:
    """Record in each memory's file whether its branch is unmerged or merged, for the user's other machines.

    They can't work that out, since only a clone that has the branch can recognise a squash.
    """
    if not store.catalogue.branches:
        return
    verdicts = {name: verdict for name, verdict in store.branches.verdicts().items() if not verdict.is_hearsay}
    waiting = {name: [(each.merged_until, now())] for name, each in verdicts.items() if each.unmerged}
    merged = {name: [("", each.merged_until)] for name, each in verdicts.items() if each.merged_until}
    with store.vault("private").locked():
        sources = [(memory, marked(store, memory).source) for memory in _said(store, waiting, is_marked=False)]
        for memory in _said(store, merged, is_marked=True):
            if not verdicts[in_force.branch_of(memory)].is_waiting(memory.created):
                source = {key: value for key, value in memory.source.items() if key != in_force.UNMERGED}
                sources.append((memory, source | {in_force.EVERYWHERE: "true"}))
        if sources:
            subject = f"Note the branch of {plural(len(sources), 'memory')}"
            with store.vault("private").change(subject, origin) as change:
                for memory, changed in sources:
                    change.update(memory, source=changed)


def _said(store: Store, spans: dict[str, list[tuple[str, str]]], *, is_marked: bool) -> list[Memory]:
    """The memories that were said on these branches in these spans of time, with or without the mark of `marked`."""
    sql = f"SELECT id FROM memory WHERE branch != '' AND (unmerged != '') = :is_marked AND {in_force.ELSEWHERE}"
    rows = store.catalogue.query(sql, {"is_marked": is_marked, "away": json.dumps(spans)}) if spans else []
    return list(filter(in_force.branch_of, store.catalogue.with_ids(id for (id,) in rows)))
