"""What was said on a branch: for its pull request, and for when it is gone."""

from memvault.errors import InvalidInputError
from memvault.index.filter import ACTIVE, Filter
from memvault.memory.record import Memory
from memvault.vault.store import Store

_HEADINGS = {"decision": "Decisions", "fact": "Facts", "gotcha": "Gotchas", "todo": "Still to do"}


def stranded(store: Store) -> list[Memory]:
    """The memories whose branch was deleted with no sign of a merge."""
    away, verdicts = store.catalogue.away, store.branches.verdicts()
    ended = [name for name in away if name in verdicts and (verdicts[name].gone or verdicts[name].abandoned)]
    marked = (memory for memory in store.catalogue.linked("source.branch", ended, ACTIVE) if memory.elsewhere)
    return [memory for memory in marked if verdicts[memory.elsewhere].has_lost(memory.created)]


def markdown(store: Store, branch: str | None) -> str:
    """A branch's decisions, facts, gotchas and open to-dos, oldest first. Empty if it has none."""
    branch = branch or store.require_checkout().branch
    if not branch:
        raise InvalidInputError("no branch is checked out: name one")
    said = store.memories(Filter(types=tuple(_HEADINGS), branch=branch))[::-1]
    # Seen from another branch, what this one replaced is still active.
    withdrawn = {id for memory in said for id in memory.supersedes}
    current = [memory for memory in said if memory.id not in withdrawn]
    sections = {kind: [_item(store, memory) for memory in current if memory.type == kind] for kind in _HEADINGS}
    return "\n".join(f"### {_HEADINGS[kind]}\n\n{''.join(items)}" for kind, items in sections.items() if items)


def _item(store: Store, memory: Memory) -> str:
    """Of what it replaces, only the team's memories are named, since the text is meant for others."""
    text = memory.body if memory.text == memory.body else f"**{memory.title}**\n{memory.body}".rstrip()
    shared = [old for old in store.catalogue.with_ids(memory.supersedes) if old.scope == "team"]
    lines = (f"{text}\n\nReplaces: {shared[0].title}" if shared else text).split("\n")
    return f"- {'[ ] ' * (memory.type == 'todo')}" + "\n".join(f"  {line}".rstrip() for line in lines).lstrip() + "\n"
