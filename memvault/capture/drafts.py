"""The memory that a candidate proposes: redacted, dated, and with where it was said."""

from contextlib import suppress
from datetime import date, timedelta
from pathlib import Path, PurePosixPath

from memvault.capture.candidates import Candidate
from memvault.capture.dialogue import Turn
from memvault.errors import InvalidInputError
from memvault.memory.record import Cite, Memory
from memvault.system import projects
from memvault.system.checkout import Checkout
from memvault.text.clock import now
from memvault.vault.curation import changes
from memvault.vault.store import Store

_TODO_DAYS = 14  # a captured to-do that nobody mentions again for so long leaves recall


def draft(store: Store, candidate: Candidate, turn: Turn) -> Memory:
    """The memory that a candidate proposes."""
    redact, checkout = store.scanner.redact, _checkout(store, turn)
    source = {"agent": turn.agent, "conversation": turn.conversation, "turn": turn.id, "time": turn.time or now()}
    place = {"branch": turn.branch, "package": checkout.package_of(turn.cwd) if checkout else ""}
    return Memory(
        type=candidate.type,
        title=redact(candidate.title),
        body=redact(candidate.body, after=candidate.title),
        tags=tuple(map(redact, candidate.tags)),
        keywords=tuple(map(redact, candidate.keywords)),
        paths=tuple(filter(_is_inside, candidate.paths)),
        commands=tuple(map(redact, candidate.commands)),
        errors=tuple(map(redact, candidate.errors)),
        cites=_cites(checkout, candidate, turn) if checkout else (),
        pinned=candidate.pinned,
        expires=todo_expiry(turn) if candidate.type == "todo" and not candidate.explicit else "",
        created=said_at(turn),
        source=source | {key: value for key, value in place.items() if value},
        scope=changes.scope_for(store, candidate.type, by_agent=True),
    )


def said_at(turn: Turn) -> str:
    """When a turn was said. A wrong clock can't put it in the future, where nothing could correct it."""
    return min(turn.time or now(), now())


def todo_expiry(turn: Turn) -> str:
    """The last day of a to-do that was mentioned in this turn."""
    return (date.fromisoformat(said_at(turn)[:10]) + timedelta(_TODO_DAYS)).isoformat()


def _checkout(store: Store, turn: Turn) -> Checkout | None:
    """The working copy that a turn was said in, if it is this project's."""
    record, checkout = projects.locate(store.home, Path(turn.cwd)) if turn.cwd else (None, None)
    return checkout if record and record.name == store.name else None


def _cites(checkout: Checkout, candidate: Candidate, turn: Turn) -> tuple[Cite, ...]:
    """Line numbers hold only for the file as it was, so one changed since the conversation isn't cited."""
    cites = []
    for place in candidate.cites:
        from memvault.memory.citations import make_cite

        with suppress(InvalidInputError, OSError):
            cite = make_cite(checkout.root, place, Path(turn.cwd))
            if cite.lines and now((checkout.root / cite.path).stat().st_mtime) <= said_at(turn):
                cites.append(cite)
    return tuple(cites)


def _is_inside(path: str) -> bool:
    return not path.startswith(("/", "~", "\\")) and path[1:2] != ":" and ".." not in PurePosixPath(path).parts
