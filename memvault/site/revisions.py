"""A memory's history as a reader may see it.

Commit messages are never shown, since they quote titles that may have been changed for a reason.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from posixpath import basename, splitext
from typing import NamedTuple

from markupsafe import Markup

from memvault.memory.record import Memory
from memvault.secrets import Scanner, drop_private
from memvault.site.diffs import GAP_HTML, diff_html, surviving
from memvault.text import one_line, printable

_PLAIN_KEYS = ("type", "status", "priority", "due", "expires")  # their values can't hold anything private
_FREE_KEYS = {"tags": "tags", "keywords": "keywords", "paths": "paths", "cites": "citations", "author": "author"}
_STATUS_VERBS = {"done": "Completed", "archived": "Archived", "active": "Reopened"}
_REWORDED = "wording changed"
_ADDRESS = re.compile(r"<[^<>]*@[^<>]*>|@[\w-]+(\.[\w-]+)+")


class CommittedEdit(NamedTuple):
    """One commit's change to one memory. `before` is None when the commit added it."""

    commit: str
    author: str
    time: str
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
    def is_partial(self) -> bool:
        """Whether some of its wording is withheld."""
        return GAP_HTML in self.diff or _REWORDED in self.notes


def revisions(memory: Memory, edits: Sequence[CommittedEdit], scanner: Scanner, removed_text: bool) -> list[Revision]:
    """The history of a memory, in the order of `edits`.

    `removed_text` shows old wording too, except in a memory from which something sensitive was ever taken.
    """
    texts = {version.text for edit in edits if edit.before for version in (edit.before, edit.after)}
    sensitive = any(_is_sensitive(printable(text), scanner) for text in texts)

    @cache
    def shown(text: str) -> str:
        if removed_text and not sensitive:
            return printable(text)
        return surviving(printable(text), memory.text, keep_corrections=not sensitive)

    return [_revision(edit, memory, shown, scanner) for edit in edits]


@lru_cache(maxsize=1000)
def person(name: str, scanner: Scanner) -> str:
    """An author's name without any e-mail address."""
    return "Someone" if scanner.scan(name) else one_line(_ADDRESS.sub("", printable(name)))


def may_show_file_name(memory: Memory, edits: Sequence[CommittedEdit], scanner: Scanner) -> bool:
    """Files keep the name that their first title gave them, so a name can hold words that were since removed."""
    stem = splitext(basename(memory.path))[0].lower()
    text = memory.text.lower()
    lost = [word for word in re.findall(r"[^\W_]+", stem.removesuffix(memory.id)) if word not in text]
    if lost and stem.endswith(memory.id):
        return False
    earlier = [version.text.lower() for edit in edits for version in (edit.before, edit.after) if version]
    return not any(word in old for word in lost for old in earlier) and not scanner.scan(memory.path)


def _is_sensitive(text: str, scanner: Scanner) -> bool:
    return "[REDACTED" in text or drop_private(text) != text or bool(scanner.scan(text, personal=True))


def _revision(edit: CommittedEdit, current: Memory, shown: Callable[[str], str], scanner: Scanner) -> Revision:
    before, after = edit.before, edit.after
    added = Revision(edit.commit, person(edit.author, scanner), edit.time, "Added", [], Markup())
    if before is None:
        return added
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
    for key, name in _FREE_KEYS.items():
        old, new = getattr(before, key), getattr(after, key)
        if key == "tags" and set(old) < set(new) <= {*old, *current.tags}:
            yield "tagged " + ", ".join(tag for tag in new if tag not in old)
        elif old != new:
            yield f"{name} changed"
