"""A memory's history as a reader may see it.

Commit messages are never shown, since they quote titles that may have been changed for a reason.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from markupsafe import Markup

from memvault.memory.record import Memory
from memvault.secrets import Scanner, drop_private
from memvault.site.diffs import GAP_HTML, diff_html, surviving
from memvault.text import one_line, printable
from memvault.vault.history.commits import Commit
from memvault.vault.history.edits import read_edits
from memvault.vault.repository import Vault

_PLAIN_KEYS = ("type", "status", "priority", "due", "expires")  # their values can't hold anything private
_FREE_KEYS = ("tags", "keywords", "paths", "commands", "errors", "cites", "author")
_STATUS_VERBS = {"done": "Completed", "archived": "Archived", "active": "Reopened"}
_REWORDED = "wording changed"
_ADDRESS = re.compile(r"<[^<>]*@[^<>]*>|@[\w-]+(\.[\w-]+)+")


class CommittedEdit(NamedTuple):
    """One commit's change to one memory. `before` is None when the commit added it."""

    commit: Commit
    before: Memory | None
    after: Memory


class Revision(NamedTuple):
    """An edit, with only what is safe to show."""

    commit: str
    author: str
    time: str
    verb: str
    notes: list[str]
    diff: Markup

    @property
    def day(self) -> str:
        """Its date."""
        return self.time[:10]

    @property
    def is_partial(self) -> bool:
        """Whether some of its wording is withheld."""
        return GAP_HTML in self.diff or _REWORDED in self.notes


def edits_by_id(vault: Vault, memories: Sequence[Memory]) -> dict[str, list[CommittedEdit]]:
    """Each memory's edits, the oldest first. They follow its id, and start afresh if it is added again."""
    edits: dict[str, list[CommittedEdit]] = defaultdict(list)
    forgotten: set[str] = set()
    for step in reversed(read_edits(vault)):
        for id, _, before, after in step.edits:
            if after is None:
                forgotten.add(id)
            elif after.memory:
                if before is None and id in forgotten and not step.commit.parents[1:]:
                    edits[id].clear()
                    forgotten.remove(id)
                edits[id].append(CommittedEdit(step.commit, before.memory if before else None, after.memory))
    # A merge keeps what one side forgot and the other edited. A text that was never committed is a new memory.
    for memory in memories:
        if memory.id in forgotten and all(edit.after.text != memory.text for edit in edits[memory.id]):
            del edits[memory.id]
    return edits


def revisions(memory: Memory, edits: Sequence[CommittedEdit], scanner: Scanner, removed_text: bool) -> list[Revision]:
    """The history of a memory, the newest first. A merge only joins edits that others made, so it is left out.

    `removed_text` shows old wording too, except in a memory from which something sensitive was ever taken.
    """
    texts = {version.text for edit in edits if edit.before for version in (edit.before, edit.after)}
    sensitive = any(_is_sensitive(printable(text), scanner) for text in texts)

    @cache
    def shown(text: str) -> str:
        if removed_text and not sensitive:
            return printable(text)
        return surviving(printable(text), memory.text, keep_corrections=not sensitive)

    return [_revision(edit, memory, shown, scanner) for edit in reversed(edits) if not edit.commit.parents[1:]]


@lru_cache(maxsize=1000)
def person(name: str, scanner: Scanner) -> str:
    """An author's name without any e-mail address."""
    return "Someone" if scanner.scan(name) else one_line(_ADDRESS.sub("", printable(name)))


def _is_sensitive(text: str, scanner: Scanner) -> bool:
    return "[REDACTED" in text or drop_private(text) != text or bool(scanner.scan(text, personal=True))


def _revision(edit: CommittedEdit, current: Memory, shown: Callable[[str], str], scanner: Scanner) -> Revision:
    commit, before, after = edit
    added = Revision(commit.hash, person(commit.author, scanner), commit.time, "Added", [], Markup())
    if before is None:
        agent = person(str(after.source.get("agent") or ""), scanner)
        return added._replace(verb="Captured", author=f"{agent} for {added.author}") if agent else added
    notes, diff = list(_key_changes(before, after, current)), Markup()
    if before.text != after.text and not (diff := diff_html(shown(before.text), shown(after.text))):
        notes.append(_REWORDED)
    verb = _STATUS_VERBS[after.status] if before.status != after.status else "Edited"
    return added._replace(verb=verb, notes=notes, diff=diff)


def _key_changes(before: Memory, after: Memory, current: Memory) -> Iterator[str]:
    for key in _PLAIN_KEYS:
        if (old := getattr(before, key)) != (new := getattr(after, key)):
            yield f"{key}: {old or 'none'} → {new or 'none'}"
    if before.pinned != after.pinned:
        yield "pinned" if after.pinned else "unpinned"
    if before.stop != after.stop:
        yield "stops its commands" if after.stop else "no longer stops its commands"
    for key in _FREE_KEYS:
        old, new = getattr(before, key), getattr(after, key)
        if key == "tags" and set(old) < set(new) <= {*old, *current.tags}:
            yield "tagged " + ", ".join(tag for tag in new if tag not in old)
        elif old != new:
            yield "citations changed" if key == "cites" else f"{key} changed"
