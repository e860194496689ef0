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

ORIGIN = "capture"  # what the vault's history names as the maker of a change
_FRESH_FOR = timedelta(days=14)


def draft(store: Store, candidate: Candidate, turn: Turn) -> Memory:
    """The memory that a candidate proposes."""
    redact, checkout = store.scanner.redact, _checkout(store, turn)
    package = checkout.package_of(turn.cwd) if checkout else ""
    return Memory(
        type=candidate.type,
        title=redact(candidate.title),
        body=redact(candidate.body, after=candidate.title),
        tags=tuple(map(redact, candidate.tags)),
        keywords=tuple(map(redact, candidate.keywords)),
        paths=tuple(filter(is_relative, candidate.paths)),
        commands=tuple(map(redact, candidate.commands)),
        errors=tuple(map(redact, candidate.errors)),
        cites=_cites(checkout, candidate, turn) if checkout else (),
        pinned=candidate.pinned,
        expires=expiry(turn.said_at) if candidate.type == "todo" and not candidate.explicit else "",
        created=turn.said_at,
        source=source_of(turn) | ({"package": package} if package else {}),
        scope=changes.scope_for(store, candidate.type, by_agent=True),
    )


def source_of(turn: Turn) -> dict[str, str]:
    """The `source` of a memory that is drawn from a turn."""
    source = {"agent": turn.agent, "conversation": turn.conversation, "turn": turn.id, "time": turn.time or now()}
    return source | ({"branch": turn.branch} if turn.branch else {})


def expiry(mentioned: str) -> str:
    """The last day in recall of a captured to-do or a hand-off that was last mentioned at this time."""
    return (date.fromisoformat(mentioned[:10]) + _FRESH_FOR).isoformat()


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
            if cite.lines and now((checkout.root / cite.path).stat().st_mtime) <= turn.said_at:
                cites.append(cite)
    return tuple(cites)


def is_relative(path: str) -> bool:
    """Whether a path from a transcript or a model stays below the folder that it is relative to."""
    return not path.startswith(("/", "~", "\\")) and path[1:2] != ":" and ".." not in PurePosixPath(path).parts
