"""Each conversation's one hand-off: finding it, and keeping it from repeating what was forgotten or corrected."""

from collections.abc import Iterable
from itertools import count

from memvault.memory.record import Memory, derived_id
from memvault.text.similarity import CLAUSE_END, words
from memvault.vault.store import Store

UNTITLED = "Hand-off"
_RESTATED = 0.7  # the share of a memory's words that a line must hold


def locate(store: Store, conversation: str) -> tuple[str, Memory | None]:
    """The id of a conversation's hand-off, and the hand-off if it has one.

    The id is derived, so a crash can't leave two. Once one is shared, archived or compacted, the next id takes over.
    """
    for generation in count():
        id = derived_id(f"hand-off {generation} {conversation}")
        memory = next(iter(store.catalogue.with_ids([id])), None)
        if memory is None or (memory.scope == "private" and memory.status in ("active", "expired")):
            break
    return id, memory


def withdraw(store: Store, memories: Iterable[Memory], origin: str) -> None:
    """Take these memories' statements out of the hand-offs of the conversations that they came from."""
    for memory in memories:
        conversation = memory.source.get("conversation")
        if not conversation or memory.type == "summary" or not store.record:
            continue
        with store.vault("private").locked():
            handoff = locate(store, str(conversation))[1]
            if handoff is None:
                continue
            body = _without_bare_headings([line for line in handoff.body.split("\n") if not restates(line, memory)])
            title = UNTITLED if _opens(memory, handoff.title) or restates(handoff.title, memory) else handoff.title
            with store.vault("private").change(f"Drop {memory.id} from a hand-off", origin) as change:
                if body:
                    change.update(handoff, title=title, body=body)
                else:
                    change.remove(handoff.path, handoff.id)


def restates(line: str, memory: Memory) -> bool:
    """Whether a line says what a memory says. One with another number says something else."""
    held = set(words(line))
    for text in (memory.title, memory.body):
        said = {word for word in words(text) if word != CLAUSE_END}
        missing = said - held
        if said and len(missing) <= (1 - _RESTATED) * len(said) and not any(map(str.isdigit, missing)):
            return True
    return False


def _opens(memory: Memory, title: str) -> bool:
    """Whether a hand-off's title, which is a label and a shortened goal, ends in a piece of the memory's text."""
    return len(title) > len(UNTITLED) + 20 and title.rstrip("…")[-20:].casefold() in memory.body.casefold()


def _without_bare_headings(lines: list[str]) -> str:
    blocks = (block.strip() for block in "\n".join(lines).split("\n\n"))
    return "\n\n".join(block for block in blocks if block and not block.endswith((":**", "：**")))
