"""The team's vault as teammates see it, for whom nothing of this user's supersedes, disputes or hides a memory."""

from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from memvault.index.catalogue import Problem
from memvault.index.filter import EVERYTHING
from memvault.memory.record import Memory
from memvault.vault.store import Store


def team_alone(store: Store) -> tuple[list[Memory], list[Problem]]:
    """The team's memories of every status, and the problems of its files."""
    memories, problems = store.catalogue.memories(EVERYTHING), store.catalogue.problems()
    is_teams = {memory.id: memory.scope == "team" for memory in memories}
    links = ((memory.id, id) for memory in memories for id in (*memory.supersedes, *memory.disputes))
    is_linked = any(is_teams[one] != is_teams.get(other, is_teams[one]) for one, other in links)
    # A file that is skipped, or that shares an id, isn't among the memories but can hide one.
    if not is_linked and all(problem.scope == "team" and problem.kind != "duplicate-id" for problem in problems):
        return [memory for memory in memories if memory.scope == "team"], problems
    vault = store.vault("team").path
    with TemporaryDirectory() as scratch, closing(Store.of_vault(store.home, vault, Path(scratch))) as alone:
        alone.scanner = store.scanner
        with alone.one_call():
            return alone.memories(EVERYTHING), alone.problems()
