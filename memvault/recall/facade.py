"""Recall: the blocks that hooks inject, and search that knows when cited code has changed."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from memvault.index.filter import ACTIVE, EVERYTHING, Filter
from memvault.memory.record import Memory
from memvault.recall import conflicts, places, shell
from memvault.recall.block import OWN, Block, BlockEntry, Layout, vouched_by
from memvault.recall.conversation import Conversation, Told
from memvault.vault.feature import Feature

if TYPE_CHECKING:
    from memvault.index.searcher import Hit
    from memvault.recall.stats import Stats

_STALE_WEIGHT = 0.85
_HANDOFF_WEIGHT = 0.5  # a hand-off mentions many subjects and answers few questions
_MOST_HANDOFFS = 2
_SPARE = 5  # hits fetched beyond the limit, to move up if others turn out stale
_MOST_CHECKED = 30  # memories whose citations one call checks
_STOPPED = "This command was not run. If it is still right after reading this, run it again and it will pass:"
_NO_HANDOFFS = Filter(handoffs=False)


class Recall(Feature):
    """The `for_` methods and `briefing` give a `Block`. Given a `Conversation`, they leave out what it was told."""

    def conversation(
        self, id: str = "", instructions_from: Path | None = None, reading: Path | None = None
    ) -> Conversation:
        """The notes on what one conversation was told. Without an id, nothing is noted.

        It also knows the CLAUDE.md files of the folder `instructions_from`, and the rules for the file it is `reading`.
        """
        return Conversation(self.store.state, id, instructions_from, reading)

    def briefing(
        self,
        conversation: Conversation | None = None,
        *,
        limit: int | None = None,
        folder: Path | None = None,
        after: str = "",
    ) -> Block:
        """What a conversation that starts in `folder` should know, in at most `limit` memories.

        `after` is the id of a conversation that it goes on from. One that resumes gets only what has since
        entered the briefing.
        """
        from memvault.recall.briefing import for_conversation

        package = self._package(folder)
        if not (conversation and conversation.was_briefed()):
            return for_conversation(self.store, lambda found: self._sift(found, conversation), package, limit, after)
        now = for_conversation(self.store, self._checked, package, limit, after)
        reasons = dict(zip((memory.id for memory in now.memories), now.reasons, strict=True))
        news = [(memory, reasons[memory.id]) for memory in conversation.unheard(now.memories)]
        return self._listing(news, "start", None, limit=len(news))

    def for_subagent(
        self, conversation: Conversation | None = None, task: Sequence[str] = (), *, folder: Path | None = None
    ) -> Block:
        """The pinned memories, the standing rules, and those with the ids in `task`."""
        from memvault.recall.briefing import for_subagent

        return for_subagent(self.store, lambda found: self._sift(found, conversation), self._package(folder), task)

    def for_prompt(self, prompt: str, conversation: Conversation | None = None, *, semantic: bool = True) -> Block:
        """The memories that are clearly relevant to a prompt, or explain an error pasted into it; usually none."""
        from memvault.recall import prompts

        found = [(memory, "a pasted error") for memory, _ in shell.about_output(self.store, prompt, pasted=True)]
        found += [(memory, "fits the prompt") for memory in self.relevant(prompt, semantic=semantic)]
        if prompts.refers_to_earlier_work(prompt):
            found += [(memory, "earlier work") for memory in self._handoffs(prompt, conversation, semantic)]
        return self._listing(found, "prompt", conversation)

    def relevant(self, task: str, *, semantic: bool = True) -> list[Memory]:
        """The memories that pass the gate for a task or a question, best first. Hand-offs and digests never do."""
        from memvault.recall.prompts import subject

        top_k = self.store.settings.top_k
        hits = self.store.searcher.relevant(subject(task), _NO_HANDOFFS, top_k + _SPARE, semantic=semantic)
        return [hit.memory for hit in self._demote_stale(hits) if "digest" not in hit.memory.tags][:top_k]

    def for_query(self, query: str, limit: int | None = None) -> Block:
        """The best matches for a query, however weak."""
        limit = self.store.settings.top_k if limit is None else limit
        found = [(hit.memory, "fits the query") for hit in self.search(query, ACTIVE, limit)]
        return self._listing(found, "prompt", None, limit=limit)

    def for_file(self, file: Path, conversation: Conversation | None = None) -> Block:
        """The memories whose `paths` or `cites` name a file of the checkout."""
        path = self.store.checkout.relative(file) if self.store.checkout else None
        fresh_first = sorted(self._checked(places.about(self.store, [path])), key=lambda m: m.stale) if path else []
        return self._listing([(memory, path or "") for memory in fresh_first], "file", conversation, "About this file:")

    def for_command(self, line: str, conversation: Conversation | None = None) -> Block:
        """The memories about a shell command. If one is marked `stop`, the block `stops` the command, but only once."""
        if conversation and (stopping := shell.stopping(self.store, line)):
            fresh = conversation.unheard_at(["stop"], [memory for memory, _ in stopping])
            if fresh and conversation.can_note():  # a refusal that can't be noted would be repeated for ever
                found = [(memory, key) for memory, key in stopping if memory in fresh]
                return self._listing(found, "stop", None, _STOPPED, limit=len(found))
        return self._listing(shell.about_command(self.store, line), "command", conversation, "About this command:")

    def for_output(self, output: str, conversation: Conversation | None = None, *, failed: bool = False) -> Block:
        """The memories that explain an error in a command's output, even those that the briefing gave to no avail."""
        found = shell.about_output(self.store, output, failed=failed)
        fresh = [memory for memory, _ in found]
        fresh = conversation.unheard_at(["error", "stop", "command"], fresh) if conversation else fresh
        return self._listing([(memory, "its error appeared") for memory in fresh], "error", None, "About this error:")

    def delivered(self, block: Block, conversation: Conversation) -> None:
        """Note that a conversation has a block. That a memory's error appeared is a sign that it is needed."""
        conversation.note(block)
        if block.moment == "error" and block.memories:
            self.store.usage.used(memory.id for memory in block.memories)

    def told(self, conversation: str) -> list[tuple[Told, Memory]]:
        """What the conversation with this id was told, when and why, oldest first. Deleted memories are left out."""
        told = self.conversation(conversation).told()
        memories = {memory.id: memory for memory in self.store.catalogue.with_ids(one.id for one in told)}
        return [(one, memories[one.id]) for one in told if one.id in memories]

    def stats(self) -> "Stats":
        """What recall has done lately, from local state alone."""
        from memvault.recall.stats import stats

        return stats(self.store)

    def search(self, query: str, filter: Filter = ACTIVE, limit: int = 10) -> list["Hit"]:
        """Search. A memory whose cited code has changed is marked and ranked lower, and so, unasked, is a hand-off."""
        searches = self.store.searcher.search_each(query, [filter, filter._replace(handoffs=False)], limit + _SPARE)
        hits = next(searches)
        handoffs = [hit for hit in hits if hit.memory.is_handoff]
        if handoffs and not (filter.types or filter.tags or filter.branch or filter.conversation):
            lowered = [hit._replace(score=round(hit.score * _HANDOFF_WEIGHT, 4)) for hit in handoffs[:_MOST_HANDOFFS]]
            hits = next(searches) + lowered
        return self._demote_stale(hits)[:limit]

    def details(self, memory: Memory) -> dict[str, str]:
        """What is known about a memory besides its text, in words. Empty keys are left out."""
        catalogue = self.store.catalogue
        memory = self._checked([memory])[0]
        source = ", ".join(f"{key} {value}" for key, value in memory.source.items())
        rivals = [*memory.disputes, *(other.id for other in catalogue.linked("disputes", [memory.id], EVERYTHING))]
        described = {
            "id": memory.id,
            "type": memory.type,
            "scope": memory.scope,
            "status": ", ".join(memory.marks) or "active",
            "pinned": "yes" if memory.pinned else "",
            "priority": str(memory.priority or ""),
            **{key: ", ".join(getattr(memory, key)) for key in ("tags", "keywords", "paths", "commands", "supersedes")},
            "errors": "; ".join(memory.errors),
            "stop": "yes" if memory.stop else "",
            "cites": ", ".join(cite.place for cite in memory.cites),
            "replaced by": ", ".join(newer.id for newer in catalogue.linked("supersedes", [memory.id], EVERYTHING)),
            "disputes": ", ".join(rivals) if memory.disputed else "",
            **{key: getattr(memory, key) for key in ("due", "expires", "created", "updated", "author")},
            "source": source,
        }
        return {key: value for key, value in described.items() if value}

    def _listing(
        self,
        found: shell.Found,
        moment: str,
        conversation: Conversation | None,
        heading: str = "",
        *,
        limit: int | None = None,
    ) -> Block:
        """A block of these memories in this order, each beside those that it may conflict with."""
        if not found:
            return Block(moment=moment)
        reasons = {memory.id: reason for memory, reason in reversed(found)}
        memories = conflicts.with_rivals(self.store, list({memory.id: memory for memory, _ in found}.values()))
        memories = conversation.unheard(memories, fuller=True) if conversation else memories
        groups = conflicts.grouped(self._checked(memories))
        layout = Layout(self.store.settings.max_memory_tokens)
        for group in groups[: self.store.settings.top_k if limit is None else limit]:
            entries = []
            for memory in group:
                notes = [] if vouched_by(memory) == OWN else [vouched_by(memory)]
                notes += [f"in {package}"] if (package := memory.origin("package")) else []
                notes += conflicts.notes(memory, group)
                entries.append(BlockEntry(memory, reasons.get(memory.id, conflicts.REASON), heading, tuple(notes)))
            layout.place(*entries)
        return layout.finish(len(memories), moment)

    def _handoffs(self, prompt: str, conversation: Conversation | None, semantic: bool) -> list[Memory]:
        """The hand-off of the work that a prompt names or, if it names none, the last one."""
        from memvault.recall import prompts, work

        hits = self.store.searcher.relevant(prompts.subject(prompt), Filter(types=("summary",)), 2, semantic=semantic)
        own = conversation.id if conversation else None
        others = [hit.memory for hit in hits if hit.memory.origin("conversation") != own]
        return others[:1] or work.last_handoff(self.store, own)

    def _package(self, folder: Path | None) -> str:
        return self.store.checkout.package_of(folder) if folder and self.store.checkout else ""

    def _sift(self, memories: Sequence[Memory], conversation: Conversation | None) -> list[Memory]:
        return self._checked(conversation.unheard(memories) if conversation else memories)

    def _checked(self, memories: Sequence[Memory]) -> list[Memory]:
        """The memories, marked where the code that they cite has changed."""
        citing = [memory for memory in memories if memory.cites and memory.scope != "global"][:_MOST_CHECKED]
        if not (citing and self.store.checkout):
            return list(memories)
        from memvault.memory.citations import Verifier

        verifier = Verifier(self.store.checkout.root, self.store.cache)
        stale = {memory.id for memory in citing if not all(map(verifier.still_there, memory.cites[:10]))}
        return [memory._replace(stale=True) if memory.id in stale else memory for memory in memories]

    def _demote_stale(self, hits: Sequence["Hit"]) -> list["Hit"]:
        checked = self._checked([hit.memory for hit in hits])
        weighed = [
            hit._replace(memory=memory, score=round(hit.score * _STALE_WEIGHT, 4)) if memory.stale else hit
            for hit, memory in zip(hits, checked, strict=True)
        ]
        return sorted(weighed, key=lambda hit: -hit.score)
