"""How memories lead to each other: by a `[[link]]` in the body, and along a chain of replacements."""

import posixpath
import unicodedata
from collections.abc import Callable, Iterable
from typing import TypeVar

from memvault.memory.record import Memory
from memvault.text import one_line

WIKI_LINK = r"\[\[([^\[\]|#\n]{1,200})(?:#[^\[\]|\n]{0,200})?(?:\|([^\[\]\n]{1,200}))?\]\]"  # name, then label

_Node = TypeVar("_Node")


def name_key(name: str) -> str:
    """A name without what a link may spell differently."""
    return one_line(unicodedata.normalize("NFKC", name).casefold()).removesuffix(".md")


def by_name(memories: Iterable[Memory]) -> dict[str, Memory]:
    """Memories by the `name_key` of each id, title, alias and path. An id wins, then the current, then the newer."""
    names = {}
    ranked = sorted(memories, key=lambda memory: (memory.status == "active", memory.created, memory.id))
    for memory in ranked:
        aliases = memory.extra.get("aliases") or []
        given = [memory.title, memory.extra.get("name"), *(aliases if isinstance(aliases, list) else [aliases])]
        located = [posixpath.basename(memory.path), memory.path, memory.path.partition("/")[2]]
        names.update({name_key(str(name)): memory for name in given + located if name})
    return names | {memory.id: memory for memory in ranked}


def reachable(starts: Iterable[_Node], following: Callable[[_Node], Iterable[_Node]]) -> list[_Node]:
    """The starts and all that they lead to, each once and the nearest first. Files written by hand can form a loop."""
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for node in found:
        fresh = [other for other in dict.fromkeys(following(node)) if other not in seen]
        seen.update(fresh)
        found += fresh
    return found
