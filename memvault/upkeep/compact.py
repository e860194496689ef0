"""Fold old hand-offs and finished detail into digests, and archive the originals."""

import time
from collections.abc import Iterable
from typing import Any, NamedTuple

from memvault.index.filter import EVERYTHING
from memvault.llm import Model, ModelError, for_store
from memvault.memory.record import SCOPES, Memory
from memvault.secrets import drop_private
from memvault.text import count_tokens, one_line, plural, printable
from memvault.text.clock import now
from memvault.upkeep import digests
from memvault.upkeep.topics import by_topic
from memvault.vault.curation.copies import FOLDS
from memvault.vault.store import Store

DIGEST_TAG = "digest"
_MOST_ORIGINALS = 20
_MOST_KEYWORDS = 20
_REPLY_TOKENS = 700


class Fold(NamedTuple):
    """Memories of one scope and topic, oldest first. Once it is done, also their digest and the commit."""

    scope: str
    topic: str
    originals: list[Memory]
    digest: Memory | None = None
    commit: str = ""

    @property
    def title(self) -> str:
        """The digest's title."""
        span = " to ".join(dict.fromkeys((self.originals[0].date, self.originals[-1].date)))
        return f"Digest: {one_line(printable(self.topic), 60) or 'earlier work'} ({span})"

    def to_json(self) -> dict[str, Any]:
        """What `--json` prints."""
        ids = [memory.id for memory in self.originals]
        done = {"digest": self.digest.to_json() if self.digest else None, "commit": self.commit or None}
        return {"scope": self.scope, "topic": self.topic, "title": self.title, "ids": ids, **done}


def plan(store: Store, days: int, scopes: Iterable[str]) -> list[Fold]:
    """What would be folded. Reads only, and calls no model."""
    cutoff = now(max(0, time.time() - days * 86400))
    everything = store.memories(EVERYTHING)
    scope_of = {memory.id: memory.scope for memory in everything}
    ready = [
        memory
        for memory in reversed(everything)
        if _is_finished(memory) and max(memory.created, memory.updated) <= cutoff
        # A private replacement of a team memory is waiting for review.
        if all(scope_of.get(id, memory.scope) == memory.scope for id in memory.supersedes)
    ]
    return [
        Fold(scope, topic, group[start : start + _MOST_ORIGINALS])
        for scope in dict.fromkeys(scopes) or SCOPES
        for topic, group in by_topic([memory for memory in ready if memory.scope == scope])
        for start in range(0, len(group), _MOST_ORIGINALS)
    ]


def cost(store: Store, folds: Iterable[Fold]) -> float | None:
    """About how many US dollars the model would charge for these digests; None without a model."""
    model = for_store(store)
    sent = (count_tokens(digests.SYSTEM + digests.question(fold.originals)) for fold in folds)
    return sum(model.cost(tokens, _REPLY_TOKENS) for tokens in sent) if model else None


def apply(store: Store, folds: Iterable[Fold], *, use_model: bool) -> list[Fold]:
    """Write the digests and archive their originals, in one commit for each vault."""
    model = for_store(store) if use_model else None
    drafts = []
    for fold in folds:  # before any lock is taken, since a model is slow
        body, model = _body(store, fold, model)
        drafts.append((fold, _draft(fold, store.scanner.redact(drop_private(body), after=fold.title))))
    done = []
    for scope in dict.fromkeys(fold.scope for fold, _ in drafts):
        done += _commit(store, scope, [(fold, draft) for fold, draft in drafts if fold.scope == scope])
    return done


def _is_finished(memory: Memory) -> bool:
    if memory.pinned or memory.disputed or memory.type in ("decision", "preference") or FOLDS in memory.extra:
        return False
    return memory.status == "done" or (memory.status in ("active", "expired") and memory.is_handoff)


def _body(store: Store, fold: Fold, model: Model | None) -> tuple[str, Model | None]:
    """The digest's text, and the model if it is still worth asking."""
    if model:
        try:
            return digests.written(model, fold.originals), model
        except ModelError as error:
            store.warn(f"the remaining digests are made without the model, since {error}")
    return digests.extracted(fold.originals), None


def _draft(fold: Fold, body: str) -> Memory:
    keywords = dict.fromkeys(word for memory in fold.originals for word in (*memory.keywords, *memory.tags))
    tags = (DIGEST_TAG, fold.topic) if fold.topic in fold.originals[0].tags else (DIGEST_TAG,)
    return Memory(
        type="summary",
        title=fold.title,
        body=body,
        tags=tags,
        keywords=tuple(word for word in keywords if word not in (*tags, "handoff"))[:_MOST_KEYWORDS],
        created=fold.originals[-1].created,  # or old news would rank, and be injected, as the latest
        extra={FOLDS: [memory.id for memory in fold.originals]},
    )


def _commit(store: Store, scope: str, drafts: list[tuple[Fold, Memory]]) -> list[Fold]:
    vault = store.vault(scope)
    done = []
    with vault.locked():
        with vault.change("Compact", "compact") as change:
            current = {memory.id: memory for memory in store.memories(EVERYTHING._replace(scopes=(scope,)))}
            for fold, draft in drafts:
                if any(current.get(memory.id) != memory for memory in fold.originals):
                    store.warn(f"{fold.title} is skipped, since its memories changed meanwhile: run compact again")
                    continue
                done.append(fold._replace(digest=change.add(draft)))
                for memory in fold.originals:
                    change.update(memory, status="archived")
            folded = sum(len(fold.originals) for fold in done)
            change.subject = f"Compact {plural(folded, 'memory')} into {plural(len(done), 'digest')}"
        commit = vault.git.run("rev-parse", "--short=12", "HEAD")
    return [fold._replace(commit=commit) for fold in done]
