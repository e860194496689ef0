"""What recall has done lately, and where it falls short."""

from collections import Counter
from typing import Any, NamedTuple

from memvault.index.filter import EVERYTHING, Filter
from memvault.memory.record import Memory
from memvault.memory.usage import Use
from memvault.recall.conversation import KEPT_DAYS, MOMENTS, everything_told
from memvault.vault.store import Store


class Moment(NamedTuple):
    """How many memories were given at one kind of moment, and in how many tokens."""

    memories: int
    tokens: int


class Recalled(NamedTuple):
    """One memory, how often it was given at each moment, and the signs that it was needed."""

    memory: Memory
    moments: dict[str, int]
    use: Use

    @property
    def times(self) -> int:
        """How often it was given."""
        return sum(self.moments.values())

    def to_json(self) -> dict[str, Any]:
        """What `stats --json` prints for it."""
        names = {key: getattr(self.memory, key) for key in ("id", "type", "title")}
        use = {key: value if value != "" else None for key, value in self.use._asdict().items()}
        return names | {"recalled": self.times, "moments": self.moments} | use


class Stats(NamedTuple):
    """The conversations of the last `days` that were told anything. Hand-offs count only in `moments`."""

    days: int
    conversations: int
    moments: dict[str, Moment]
    recalled: list[Recalled]  # most often first
    repeated: list[Recalled]  # said or hit again although in memory, most often first
    unused: list[Memory]  # active, not given in these days, and never opened or said again; oldest first

    @property
    def tokens(self) -> int:
        """All that recall added to these conversations."""
        return sum(moment.tokens for moment in self.moments.values())

    def to_json(self) -> dict[str, Any]:
        """What `stats --json` prints."""
        return self._asdict() | {
            "tokens": self.tokens,
            "moments": {name: moment._asdict() for name, moment in self.moments.items()},
            "recalled": [one.to_json() for one in self.recalled],
            "repeated": [one.to_json() for one in self.repeated],
            "unused": [{key: getattr(m, key) for key in ("id", "type", "title", "created")} for m in self.unused],
        }


def stats(store: Store) -> Stats:
    """Count up the notes on conversations and the use of memories."""
    conversations = [told for told in everything_told(store.state).values() if told]
    counts, tokens = Counter[str](), Counter[str]()
    given: dict[str, Counter[str]] = {}
    for told in (told for conversation in conversations for told in conversation):
        counts[told.moment] += 1
        tokens[told.moment] += told.tokens
        given.setdefault(told.id, Counter())[told.moment] += 1
    memories = store.memories(Filter(statuses=EVERYTHING.statuses, handoffs=False))
    uses = store.usage.many(memory.id for memory in memories)
    every = [Recalled(memory, dict(given.get(memory.id, {})), uses[memory.id]) for memory in memories]
    active = [one for one in every if one.memory.status == "active"]
    return Stats(
        KEPT_DAYS,
        len(conversations),
        {moment: Moment(counts[moment], tokens[moment]) for moment in MOMENTS},
        sorted((one for one in every if one.times), key=lambda one: -one.times),
        sorted((one for one in active if one.use.times_seen), key=lambda one: -one.use.times_seen),
        [one.memory for one in reversed(active) if not (one.times or one.use.needs)],
    )
