"""Extraction by a model: what it is shown, and what is believed of its reply."""

from collections.abc import Sequence
from typing import Any, cast

from memvault.capture import chunks, grounding, prompt, rules, shell
from memvault.capture.candidates import Action, Candidate, Extraction, Handoff
from memvault.capture.dialogue import Turn
from memvault.index.filter import Filter
from memvault.memory.record import Memory
from memvault.model import Model, ModelError
from memvault.store import Store
from memvault.text import one_line, printable

_STATEMENTS = Filter(types=prompt.TYPES)
_MOST_KNOWN = 30
_MOST_QUERIES = 40
_MOST_OF_A_KIND = 10
_MOST_COMMANDS = 20
_MOST_MEMORIES = 20  # from one reply
_LONGEST_BODY = 2000
_LONGEST_LINE = 300


def extract(
    store: Store,
    model: Model,
    turns: Sequence[Turn],
    earlier: Sequence[Turn],
    handoff: str,
    repeated: Sequence[Candidate] = (),
) -> Extraction:
    """Ask the model about new turns. Raises ModelError."""
    known, context = _known(store, turns), chunks.context(earlier)
    text = prompt.request_text(turns, context, known, handoff, _commands(store, turns, earlier))
    reply = model.ask(prompt.SYSTEM, text, prompt.SCHEMA)
    if not isinstance(reply["memories"], list):
        raise ModelError("the model's reply holds no list of memories: try another `model`", billed=True)
    ids = {memory.id for memory in known}
    proposed = [_candidate(fields, ids) for fields in reply["memories"][:_MOST_MEMORIES] if isinstance(fields, dict)]
    kept = [found for candidate in proposed if candidate and (found := grounding.ground(candidate, [*context, *turns]))]
    if len(kept) < len(proposed):
        store.log(f"capture: dropped {len(proposed) - len(kept)} of {len(proposed)} memories for want of evidence")
    kept += [candidate for candidate in repeated if candidate.action == "seen"]
    return Extraction(_with_requests(kept, rules.explicit_requests(turns, earlier)), _handoff(reply["handoff"]))


def _known(store: Store, turns: Sequence[Turn]) -> list[Memory]:
    """What this conversation gave before, open to-dos, and the best matches for each thing said."""
    with store.steady():
        recent = store.memories(_STATEMENTS, 500)
        own = [memory for memory in recent if memory.source.get("conversation") == turns[0].conversation]
        todos = [memory for memory in recent if memory.type == "todo"]
        by_person_first = sorted((turn for turn in turns if turn.words), key=lambda turn: turn.role != "user")
        hits = [store.search(turn.words[:500], _STATEMENTS, 4) for turn in by_person_first[:_MOST_QUERIES]]
    matches = [found[rank].memory for rank in range(4) for found in hits if rank < len(found)]
    ordered = [*own[:_MOST_OF_A_KIND], *matches[:_MOST_OF_A_KIND], *todos[:_MOST_OF_A_KIND], *matches]
    return list({memory.id: memory for memory in ordered}.values())[:_MOST_KNOWN]


def _commands(store: Store, turns: Sequence[Turn], earlier: Sequence[Turn]) -> list[str]:
    """What the person ran in their own shell meanwhile."""
    times = [turn.time for turn in (*earlier[-1:], *turns) if turn.time]
    ran = shell.recent(store, times[0], times[-1]) if times else []
    return [f"$ {one_line(one.command, 200)}  (exit {one.exit_code})" for one in ran[-_MOST_COMMANDS:]]


def _candidate(fields: dict[str, Any], known: set[str]) -> Candidate | None:
    """Not every server enforces the schema, and a model can name an id that it was never shown."""
    action = _text(fields.get("action")) or "new"
    targets = tuple(id for id in _lines(fields.get("targets"), _MOST_KNOWN) if id in known)
    if action not in prompt.ACTIONS or (action in ("closes", "forget") and not targets):
        return None
    if not targets:
        action = "new"
    title, body = one_line(_text(fields.get("title")), 100), _text(fields.get("body"))[:_LONGEST_BODY]
    if action in ("new", "supersedes") and not (title or body):
        return None
    return Candidate(
        type=fields["type"] if fields.get("type") in prompt.TYPES else "fact",
        title=title,
        body=body or title,
        quote=_text(fields.get("quote"))[:_LONGEST_BODY],
        tags=_lines(fields.get("tags"), 3),
        keywords=_lines(fields.get("keywords"), 12),
        paths=_lines(fields.get("paths"), 8),
        cites=_lines(fields.get("cites"), 3),
        pinned=fields.get("pinned") is True,
        action=cast(Action, action),
        targets=() if action == "new" else targets,
    )


def _with_requests(found: list[Candidate], requests: list[Candidate]) -> tuple[Candidate, ...]:
    """The person's "remember…" and "forget…" hold even if the model overlooked them."""
    for request in requests:
        answering = [at for at, candidate in enumerate(found) if _answers(candidate, request)]
        for at in answering:
            found[at] = found[at]._replace(explicit=True)
        if not answering:
            found.append(request)
    return tuple(found)


def _answers(candidate: Candidate, request: Candidate) -> bool:
    same_place = grounding.holds(request.quote, candidate.quote) or grounding.holds(candidate.quote, request.quote)
    return same_place and (candidate.action == "forget") == (request.action == "forget")


def _handoff(fields: Any) -> Handoff | None:
    if not isinstance(fields, dict):
        return None
    lists = {key: _lines(fields.get(key), 8) for key in ("decisions", "details", "next_steps")}
    goal, state = (one_line(_text(fields.get(key)), 2 * _LONGEST_LINE) for key in ("goal", "state"))
    return Handoff(goal, lists["decisions"], lists["details"], state, lists["next_steps"]) if goal or state else None


def _text(value: Any) -> str:
    return printable(value).strip() if isinstance(value, str) else ""


def _lines(value: Any, most: int) -> tuple[str, ...]:
    lines = (one_line(_text(item), _LONGEST_LINE) for item in (value if isinstance(value, list) else [value]))
    return tuple(dict.fromkeys(filter(None, lines)))[:most]
