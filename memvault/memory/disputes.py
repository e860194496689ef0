"""Finding the memories that two people each wrote in place of the same one."""

from collections.abc import Callable, Iterable, Iterator
from itertools import combinations

from memvault.memory.record import Memory


def _have_two_authors(one: Memory, other: Memory) -> bool:
    return one.author != other.author  # one person may well split a memory in two


def rivals(
    memories: Iterable[Memory], are_apart: Callable[[Memory, Memory], bool] = _have_two_authors
) -> Iterator[tuple[Memory, Memory]]:
    """Pairs, older first, that each replace one memory, were written apart, and aren't yet marked as disputed."""
    everyone = sorted(memories, key=lambda memory: (memory.created, memory.id))
    replaced = {old for memory in everyone for old in memory.supersedes}
    replacements: dict[str, list[Memory]] = {}
    for memory in everyone:
        if memory.status == "active" and memory.id not in replaced and not memory.conflict:
            for old in memory.supersedes:
                replacements.setdefault(old, []).append(memory)
    pairs = {(pair[0].id, pair[1].id): pair for group in replacements.values() for pair in combinations(group, 2)}
    for older, newer in pairs.values():
        is_marked = older.id in newer.disputes or newer.id in older.disputes
        if not is_marked and older.text != newer.text and are_apart(older, newer):
            yield older, newer
