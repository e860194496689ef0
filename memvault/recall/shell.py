"""The memories that a shell command or an error calls up."""

from collections.abc import Iterable

from memvault.index import triggers
from memvault.index.filter import Filter
from memvault.memory.record import Memory
from memvault.recall.likelihood import is_rule
from memvault.text.failures import failure_line
from memvault.vault.store import Store

Found = list[tuple[Memory, str]]  # each memory with the key that it answers to

_MOST_OF_A_KEY = 20
_MOST_NAMED = 2  # of the memories that only name a command in their text
_RARE = 3  # a name in more memories than this identifies no error
_EXPLANATIONS = Filter(types=("gotcha", "fact"))


def about_command(store: Store, line: str) -> Found:
    """Those whose `commands` the line runs, then the closest and most needed of those whose text names it."""
    keys = store.catalogue.targets
    keyed = _linked(store, triggers.COMMAND, triggers.run_by(line, keys(triggers.COMMAND)))
    if named := _linked(store, triggers.NAMED_COMMAND, triggers.run_by(line, keys(triggers.NAMED_COMMAND))):
        uses = store.usage.many(memory.id for memory, _ in named)
        named.sort(key=lambda found: (len(found[1].split()), is_rule(found[0]), uses[found[0].id].needs), reverse=True)
    return keyed + named[:_MOST_NAMED]


def stopping(store: Store, line: str) -> Found:
    """Those marked `stop` whose command the line runs, with all of its options."""
    keys = store.catalogue.targets
    return [
        (memory, key)
        for kind in (triggers.COMMAND, triggers.NAMED_COMMAND)
        for memory, key in _linked(store, kind, triggers.run_by(line, keys(kind)), None)
        if memory.stop and not memory.elsewhere
    ]


def about_output(store: Store, output: str, *, failed: bool = False, pasted: bool = False) -> Found:
    """Those whose `errors` stand in the text. After a failure, also those that quote it or have a rare name from it."""
    keys = store.catalogue.targets
    found = _linked(store, triggers.ERROR, triggers.shown_in(output, keys(triggers.ERROR)))
    quoted = triggers.shown_in(output, keys(triggers.QUOTED_ERROR))
    if quoted and (failed or pasted or failure_line(output)):
        found += _linked(store, triggers.QUOTED_ERROR, quoted)
    for name in triggers.names_in_failure(output, failed=failed):
        found += [(m, name) for m in store.searcher.holding(name, _EXPLANATIONS, _RARE) if not m.errors]
    return found


def _linked(store: Store, kind: str, keys: Iterable[str], most: int | None = _MOST_OF_A_KEY) -> Found:
    found: dict[str, tuple[Memory, str]] = {}
    for key in keys:
        for memory in store.catalogue.linked(kind, [key], limit=most):
            found.setdefault(memory.id, (memory, key))
    return list(found.values())
