"""What sharing a private memory would do, in fields and in words, and which memories may be shared in bulk."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from memvault.errors import InvalidInputError
from memvault.index.filter import Filter
from memvault.memory.record import STATUSES, Memory
from memvault.system import projects
from memvault.team.pending import found, unreviewed
from memvault.team.privacy import for_others, personal_details, pictures_of
from memvault.text import one_line, printable
from memvault.vault.archive import Archive, plain
from memvault.vault.curation.replacements import nameable
from memvault.vault.curation.unmerged import is_waiting
from memvault.vault.store import Store

_EFFECTS = {"replace": "replaces", "update": "changes the keys of", "forget": "forgets"}
_SHOWN_KEYS = ("tags", "keywords", "paths", "commands", "errors", "stop", "due", "expires")
_LONGEST_QUOTE = 800


class Offer(NamedTuple):
    """What sharing a private memory would do.

    `action` is "add", "replace" (it supersedes `affects`), "update" (it changes their keys but not their text) or
    "forget" (an agent forgot them). `concerns` are reasons to look at it first.
    """

    memory: Memory
    draft: Memory  # as the team would see it
    action: str
    affects: tuple[Memory, ...]
    concerns: tuple[str, ...]

    @property
    def effects(self) -> list[str]:
        """What it does to each of the team's memories, as in "replaces ID"."""
        return [f"{_EFFECTS[self.action]} {memory.id}" for memory in self.affects]


class Selection(NamedTuple):
    """The unreviewed memories that may be shared together, and the others by the reason why not."""

    chosen: list[Offer]
    left_out: dict[str, list[Offer]]
    held: list[Offer]  # those with concerns, which `force` lets through


def offers_for(store: Store, memories: Iterable[Memory]) -> list[Offer]:
    """What sharing each of these would do. Raises InvalidInputError if one can't be shared."""
    checkouts = [*projects.checkouts(store.require_project()), *filter(None, [store.checkout])]
    roots = list({checkout.root for checkout in checkouts})
    return [_offer(store, memory, roots) for memory in memories]


def _offer(store: Store, memory: Memory, roots: list[Path]) -> Offer:
    if memory.scope != "private":
        raise InvalidInputError(f"{memory.id} is in the {memory.scope} vault: only private memories are shared")
    if memory.status == "superseded":
        raise InvalidInputError(f"{memory.id} has been replaced: share the newer one, which `memvault why` names")
    chain = found(store, memory.supersedes, "team")
    older = {id for replaced in chain for id in replaced.supersedes}
    affects = tuple(replaced for replaced in chain if replaced.id not in older)
    known = older | set(nameable(store, memory.supersedes, "team"))
    draft = for_others(memory, roots)._replace(
        scope="team",
        disputes=(),
        supersedes=tuple(id for id in memory.supersedes if id in known),
        distinct_from=nameable(store, memory.distinct_from, "team"),
    )
    concerns = [str(flag) for flag in personal_details(store.scanner, draft)]
    concerns += [
        f"{memory.id} was written before the team last changed {replaced.id}, and would undo that"
        for replaced in affects
        if replaced.updated > memory.created
    ]
    action = "replace" if affects else "add"
    if affects and memory.status == "archived":
        action = "forget"
    elif len(affects) == 1 and (affects[0].title, affects[0].body) == (memory.title, memory.body):
        action = "update"
    if action == "replace" and not draft.stop:
        concerns += [f"{memory.id} would lift the `stop` of the team's {old.id}" for old in affects if old.stop]
    return Offer(memory, draft, action, affects, tuple(concerns))


def select(store: Store, filter: Filter, *, force: bool) -> Selection:
    """Sort the unreviewed memories that pass a filter."""
    filter = filter._replace(statuses=STATUSES)
    selection = Selection([], {}, [])
    for one in offers_for(store, (memory for memory in unreviewed(store) if filter.accepts(memory))):
        if reason := _reason_to_leave_out(store, one, filter):
            selection.left_out.setdefault(reason, []).append(one)
        else:
            (selection.held if one.concerns and not force else selection.chosen).append(one)
    return selection


def describe(store: Store, one: Offer) -> str:
    """All that the team would get, what that does to theirs, and the words it came from. No sentence is said twice."""
    draft = one.draft
    values = {key: getattr(draft, key) for key in _SHOWN_KEYS} | {"pictures": pictures_of(draft)}
    values |= {"cites": [cite.path for cite in draft.cites], **draft.extra}
    keys = [f"  {key}: {in_words(value)}" for key, value in values.items() if value]
    lines = [] if one.action == "forget" else [*draft.text.splitlines(), *keys]
    for memory in one.affects:
        is_same = one.action == "update"
        lines.append(f"Sharing it {_EFFECTS[one.action]} the team's {memory.id}{'.' if is_same else ':'}")
        lines += [] if is_same else _indented(memory.text)
    if is_waiting(store, one.memory):
        lines.append(
            f"The work on {one.memory.origin('branch')} isn't merged. Once shared, this holds on every branch."
        )
    if evidence := Archive(store).evidence(one.memory.id):
        said = ", ".join(filter(None, (evidence.role, evidence.agent, evidence.time[:10])))
        if plain(evidence.quote) in plain(draft.text):
            lines.append(f"Said in these words ({said}).")
        else:
            lines.append(f"Drawn from these words ({said}), which stay on this machine:")
            lines += _indented(one_line(evidence.quote, _LONGEST_QUOTE))
    return printable("\n".join([*lines, *(f"warning: {concern}" for concern in one.concerns)]))


def in_words(value: object) -> str:
    """A key's value as plain text."""
    return ", ".join(map(str, value)) if isinstance(value, list | tuple) else "" if value is None else str(value)


def _reason_to_leave_out(store: Store, one: Offer, filter: Filter) -> str | None:
    if one.action == "forget":
        return "deleting a team memory takes `memvault share ID` or `memvault review`"
    if one.memory.type == "preference" and not filter.types:
        return "preferences are your own, unless you give --type preference"
    if not filter.branch and is_waiting(store, one.memory):
        return "unmerged work waits for its merge, unless you give --branch"
    return None


def _indented(text: str) -> Iterable[str]:
    return [f"    {line}".rstrip() for line in text.splitlines()]
