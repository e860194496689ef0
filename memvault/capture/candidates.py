"""What an extractor proposes to keep from a conversation, and what becomes of it."""

from typing import Literal, NamedTuple

from memvault.capture.dialogue import Turn
from memvault.memory.record import Memory

Action = Literal[
    "new",
    "seen",  # `targets` say the same already
    "supersedes",  # replaces `targets`
    "closes",  # the to-dos in `targets` are done
    "forget",  # drop `targets` or, without any, the memories that say what `body` says
]


class Candidate(NamedTuple):
    """A proposed memory, or a proposed change to existing ones."""

    type: str
    title: str
    body: str
    quote: str = ""  # the evidence, word for word from `turn.text`
    turn: Turn | None = None
    tags: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    errors: tuple[str, ...] = ()
    cites: tuple[str, ...] = ()  # each as FILE:A-B
    pinned: bool = False
    action: Action = "new"
    targets: tuple[str, ...] = ()  # memory ids
    explicit: bool = False  # the person asked for it: "remember…", "记住…", "forget…"
    reverses: tuple[str, ...] = ()  # bodies that `rules` drew from `earlier` turns and that this one overturns
    sightings: tuple[int, ...] = ()  # the rows of the sightings that bear it out


class Handoff(NamedTuple):
    """Where a conversation's work stands, for whoever picks it up."""

    goal: str = ""
    decisions: tuple[str, ...] = ()
    details: tuple[str, ...] = ()
    state: str = ""
    next_steps: tuple[str, ...] = ()


class Kept(NamedTuple):
    """One effect of capture. `outcome` is "new", "corrected", "seen", "closed", "forgotten" or "handoff"."""

    outcome: str
    memory: Memory
    similar: tuple[Memory, ...] = ()  # may clash with it, and were left as they are
